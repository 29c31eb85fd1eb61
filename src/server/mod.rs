//! Routes, access and sockets.
