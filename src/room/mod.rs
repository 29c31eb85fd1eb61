//! A live match: its clock, who sits where, and reloads.
