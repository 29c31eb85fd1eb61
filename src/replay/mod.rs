//! The replay file: its format, recording, playback, forks, and the folder of replays.

mod folder;
mod format;
mod playback;
mod reader;
mod recording;
mod summary;
mod writer;

pub use folder::{Folder, Listing};
pub use format::{Ending, Footer, Header, MAX_FILE_BYTES, Parent};
pub use playback::{Playback, Verdict, verify};
pub use reader::{Cursor, Replay};
pub use recording::Recording;
pub use summary::Summary;
