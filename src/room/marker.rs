//! Tells other servers that share a replay folder which of its files are still secret.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

const FOLDER: &str = ".live";

/// A locked file in `.live`, named like the replay. If the process dies, the system unlocks it.
pub(super) struct Marker {
    path: PathBuf,
    _lock: File,
}

impl Marker {
    /// Call it before the replay is created.
    pub fn new(replay: &Path) -> io::Result<Marker> {
        fs::create_dir_all(replay.with_file_name(FOLDER))?;
        let path = path_for(replay);
        let file = File::create(&path)?;
        // A file system without locks must still record.
        let _ = file.lock();
        Ok(Marker { path, _lock: file })
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn path_for(replay: &Path) -> PathBuf {
    replay.with_file_name(FOLDER).join(replay.file_stem().unwrap_or_default())
}

fn locked(marker: &Path) -> bool {
    File::open(marker).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub(super) fn is_marked(replay: &Path) -> bool {
    locked(&path_for(replay))
}

/// The ids of the replays that some living process has marked.
pub(super) fn marked(replays: &Path) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(replays.join(FOLDER)).into_iter().flatten().flatten();
    entries.filter(|entry| locked(&entry.path())).filter_map(|entry| entry.file_name().into_string().ok())
}

/// Removes the markers that crashes have left, and their folder if no other server is using it.
pub(super) fn sweep(replays: &Path) {
    let folder = replays.join(FOLDER);
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        if File::open(entry.path()).is_ok_and(|file| file.try_lock_shared().is_ok()) {
            let _ = fs::remove_file(entry.path());
        }
    }
    let _ = fs::remove_dir(folder);
}
