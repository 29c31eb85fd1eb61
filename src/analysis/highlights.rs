//! A match's best moments.
