//! The browser's files, embedded in the binary.
