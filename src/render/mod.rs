//! Scenes as pixels and as files.

pub mod export;
pub mod outline;
mod paint;
pub mod projector;
pub mod theme;

pub use paint::{Align, Caption, Painter, Picture};
