//! Turns a FILE argument into a replay.
