//! A game's files, the Lua sandbox and its API.

mod advice;
mod catalog;
mod compile;
mod datum;
mod declaration;
mod error;
mod files;
mod freeze;
mod game;
mod layout;
mod likeness;
mod machine;
mod match_api;
mod random;
mod rewrite;
mod sandbox;
mod stack;
mod state;
mod stdlib;
mod testing;
mod view;
mod watchdog;

pub use catalog::{Catalog, read_text};
pub use datum::{Datum, Table, json_number};
pub use error::ScriptError;
pub use files::{Files, is_plain_name};
pub use game::Game;
pub use likeness::Likeness;
pub use machine::{Machine, Purpose};
pub use match_api::Effects;
pub use sandbox::Print;
pub use testing::TestStep;
pub use view::Canvas;

/// The API's LuaLS declarations. `docs/api.md` is made from them.
pub const STUBS: &str = include_str!("api.d.lua");
