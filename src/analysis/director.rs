//! Where the camera should look.
