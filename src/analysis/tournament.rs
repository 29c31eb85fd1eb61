//! Ratings of NPCs.
