//! Starting, vetting and testing a game.
