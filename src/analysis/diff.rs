//! Where two replays part.
