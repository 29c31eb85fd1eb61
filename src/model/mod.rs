//! The words that every layer shares.

mod event;
mod game;
mod holder;
mod params;
mod problem;
mod text;
mod units;

pub use event::{Event, Fields};
pub use game::{EventSpec, GameInfo, Team};
pub use holder::{Holder, HolderKind, ResultLine};
pub use params::{ParamSpec, ParamValue, Params};
pub use problem::{Problem, closest, did_you_mean};
pub use text::{clock_text, one_line, printable, score_text};
pub use units::{Buttons, Checksum, MAX_BUTTONS, MAX_SEATS, MAX_SEED, Seat, Tick, Time};
