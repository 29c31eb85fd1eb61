//! Reviewing replays from the command line, as a player would.

mod export;
mod finding;
mod fixture;
mod forks;
mod stats;
mod terminal;
mod walk;
