//! What each holder did.
