//! A match's encoded ticks, cut into segments.
