//! Chat messages as room commands.
