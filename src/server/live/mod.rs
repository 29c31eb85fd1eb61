//! A room's stream on its way to sockets.

pub mod audience;
pub mod player;
pub mod socket;
pub mod spectator;
pub mod tap;
