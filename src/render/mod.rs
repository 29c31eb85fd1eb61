//! Scenes as pixels and as files.

mod paint;

pub use paint::{Align, Caption, Painter, Picture};
