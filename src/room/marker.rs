//! Tells other servers that share a replay folder which of its files are still secret.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::replay::Folder;

const FOLDER: &str = ".live";
/// Of a marker that lists other replays.
const KIN: &str = "kin";

/// A locked file in `.live`. If the process dies, the system unlocks it.
pub(super) struct Marker {
    path: PathBuf,
    lock: File,
}

impl Marker {
    /// Call it before the replay is created.
    pub fn new(replays: &Path, id: &str) -> io::Result<Marker> {
        fs::create_dir_all(replays.join(FOLDER))?;
        let path = replays.join(FOLDER).join(id);
        let lock = File::create(&path)?;
        // A file system without locks must still record.
        let _ = lock.lock();
        Ok(Marker { path, lock })
    }

    /// Marks the earlier replays that have the seed of the match `heir`.
    pub fn of_kin(replays: &Path, heir: &str, kin: &[Arc<str>]) -> io::Result<Marker> {
        let mut marker = Marker::new(replays, &format!("{heir}.{KIN}"))?;
        marker.lock.write_all(kin.join("\n").as_bytes()).map(|()| marker)
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn locked(marker: &Path) -> bool {
    File::open(marker).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn lists_kin(marker: &Path) -> bool {
    marker.extension().is_some_and(|extension| extension == KIN)
}

fn markers(replays: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(replays.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The ids that a marker keeps secret, if its process is alive.
fn ids(marker: PathBuf) -> Vec<String> {
    match locked(&marker) {
        true if lists_kin(&marker) => fs::read_to_string(marker).unwrap_or_default().lines().map(Into::into).collect(),
        true => marker.file_name().map(|name| name.to_string_lossy().into()).into_iter().collect(),
        false => Vec::new(),
    }
}

pub(super) fn is_marked(replays: &Path, id: &str) -> bool {
    // In this order, because a list of kin appears before a replay's own marker goes.
    (Folder::new(replays).path_of(id).is_some() && locked(&replays.join(FOLDER).join(id)))
        || markers(replays).filter(|marker| lists_kin(marker)).flat_map(ids).any(|marked| marked == id)
}

pub(super) fn marked(replays: &Path) -> impl Iterator<Item = String> {
    markers(replays).flat_map(ids)
}

/// Removes the markers that crashes have left, and their folder if no other server is using it.
pub(super) fn sweep(replays: &Path) {
    for marker in markers(replays) {
        if File::open(&marker).is_ok_and(|file| file.try_lock_shared().is_ok()) {
            let _ = fs::remove_file(marker);
        }
    }
    let _ = fs::remove_dir(replays.join(FOLDER));
}
