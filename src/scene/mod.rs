//! What a tick looks like: the view API, the frames that it yields, their wire format, cameras and sounds.

mod assets;
mod calls;
mod camera;
mod color;
mod declare;
mod frame;
mod moment;
mod node;
mod points;
mod read;
#[cfg(test)]
mod reference;
mod sound;
mod stage;
mod svg;
mod tiles;
mod vector;
pub mod wire;

pub use assets::{Art, Assets, Face, Library, Mesh};
pub use calls::FUNCTIONS;
pub use camera::{Camera, Lens, Projection, Shot, Spot, Subject, in_shot};
pub use color::{Color, seat_color};
pub use frame::{Ending, Field, Frame, Head, Line, SeatLine};
pub use moment::{Moment, Posed};
pub use node::{Kind, Node, Slot};
pub use sound::SAMPLE_RATE;
pub use stage::{LINGER_SECONDS, Stage};
pub use svg::{Effort, tree as svg_tree};
pub use tiles::Tile;
pub use vector::{Axes, Vector};
pub use wire::{Decoder, Encoder, WIRE_VERSION};

/// Type definitions of the view API, for lua-language-server.
pub const STUBS: &str = include_str!("view.d.lua");
