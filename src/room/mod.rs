//! Live rooms: match after match on a clock, with people in the seats. Commands go in; a feed, a status and replay
//! files come out. There is no HTTP here.
//!
//! [`Rooms`] runs each room's [`Core`] on a thread of its own, and hands out a [`Room`] to reach it by.

mod audience;
mod command;
mod config;
mod core;
mod disk;
mod door;
mod games;
mod handle;
mod history;
mod inbox;
mod live;
mod marker;
mod metrics;
mod names;
mod pace;
mod people;
mod player;
mod playlist;
mod rooms;
mod scores;
mod status;
mod studio;

pub use audience::{Ask, Chat};
pub use command::{CameraMode, Command, Reply};
pub use config::{Config, MAX_DELAY, RoomConfig, apply_settings};
pub use door::{Invite, MAX_PEOPLE};
pub use handle::{Attendance, Room};
pub use history::{Clock, OVERLAY_LAG, Position};
pub use metrics::{Histogram, Metrics};
pub use names::MAX_NAME;
pub use people::{IDLE, IDLE_GRACE, PersonKind, Place, RECONNECT};
pub use player::{Closure, FromPlayer, JoinRequest, Notice, Player, Release, ToPlayer};
pub(crate) use rooms::STACK_BYTES;
pub use rooms::{MAX_TAKE_OVERS, Rooms};
pub use scores::{TopScore, top_scores};
pub use status::{
    Camera, ChatStatus, InstantReplay, Leader, Phase, Pick, Prediction, SeatStatus, Show, Standing, Status, Votes,
};
pub use studio::{LogEntry, LogKind, NpcTiming, State, Studio, Timings};

pub use self::core::{Core, Desk, DeskPerson};

/// Text that nobody can guess, for a token, a session, an invite or a private room.
pub(crate) fn secret() -> String {
    let random = || getrandom::u64().expect("the system's random numbers");
    format!("{:016x}{:016x}", random(), random())
}
