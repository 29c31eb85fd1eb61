//! A room's stream on its way to sockets.

pub mod audience;
pub mod player;
pub mod socket;
mod spectator;
pub mod tap;
