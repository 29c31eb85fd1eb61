//! The replays that the server can play: those in its folder, and those opened from a file.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use moka::sync::Cache;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use super::error::{Answer, Refusal};
use super::limits;
use crate::model::Problem;
use crate::replay::{Folder, Replay, Summary};
use crate::room::Rooms;

/// A replay, with a key that changes whenever its bytes do.
#[derive(Clone)]
pub struct Recorded {
    pub key: Arc<str>,
    pub replay: Replay,
}

/// The folder at one moment.
pub struct Shelf {
    /// Newest first, without those that are secret.
    pub replays: Vec<Arc<Summary>>,
    /// A file need not be named after its match.
    paths: HashMap<String, PathBuf>,
    read_at: Instant,
}

pub struct Library {
    folder: Folder,
    rooms: Rooms,
    shelf: tokio::sync::Mutex<Option<Arc<Shelf>>>,
    /// Files that were reported as damaged.
    damaged: Mutex<HashSet<PathBuf>>,
    parsed: Cache<Arc<str>, Replay>,
    opened: Mutex<VecDeque<Recorded>>,
}

impl Library {
    pub fn new(folder: &Path, rooms: Rooms) -> Library {
        Library {
            folder: Folder::new(folder),
            rooms,
            shelf: Default::default(),
            damaged: Mutex::default(),
            parsed: Cache::builder().max_capacity(32).time_to_idle(Duration::from_secs(120)).build(),
            opened: Mutex::default(),
        }
    }

    /// The folder as it was at most `age` ago. However many ask, it is read by one at a time.
    pub async fn shelf(&self, age: Duration) -> Answer<Arc<Shelf>> {
        let asked_at = Instant::now();
        let mut last = self.shelf.lock().await;
        if let Some(shelf) = last.as_ref().filter(|shelf| shelf.read_at + age >= asked_at) {
            return Ok(shelf.clone());
        }
        let (folder, rooms, read_at) = (self.folder.clone(), self.rooms.clone(), Instant::now());
        let listed = spawn_blocking(move || {
            // A match may end, and another begin, while the folder is read.
            let mut secrets = rooms.secrets();
            let mut listing = folder.list()?;
            secrets.extend(rooms.secrets());
            listing.replays.retain(|summary| !secrets.contains(&summary.header.id));
            Ok(listing)
        });
        let listing = listed.await?.map_err(|error: anyhow::Error| {
            tracing::warn!(error = format!("{error:#}"), "cannot list the replays");
            Refusal::busy("the server cannot read its folder of replays")
        })?;
        for (path, error) in listing.damaged {
            if self.damaged.lock().insert(path.clone()) {
                tracing::warn!(?path, ?error, "a damaged replay is left out of the list");
            }
        }
        let paths = listing.replays.iter().map(|summary| (summary.header.id.clone(), summary.path.clone())).collect();
        Ok(last.insert(Arc::new(Shelf { replays: listing.replays, paths, read_at })).clone())
    }

    /// Keeps a replay that is not in the folder, until newer ones push it out.
    pub fn open(&self, replay: Replay) {
        let key = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(replay.bytes())).into();
        let mut opened = self.opened.lock();
        opened.push_front(Recorded { key, replay });
        opened.truncate(limits::OPENED_REPLAYS);
    }

    /// A replay that anyone may see, or with `secrets` also one that is running or ahead of its delay.
    pub async fn get(&self, id: &str, secrets: bool) -> Answer<Recorded> {
        let missing = || Refusal::not_found(format!("there is no replay `{id}`")).help("/api/replays lists them");
        let (rooms, path) = (self.rooms.clone(), self.folder.path_of(id));
        // The file first: one that is there by then has been marked as secret by then.
        let look = move || (path.and_then(stamp), if secrets { HashSet::new() } else { rooms.secrets() });
        let (file, withheld) = spawn_blocking(look).await?;
        let on_air = || Refusal::not_found("that match is still on the air").help("its replay comes when it has ended");
        if withheld.contains(id) {
            return Err(on_air());
        }
        if let Some(opened) = self.opened.lock().iter().find(|opened| opened.replay.header().id == id) {
            return Ok(opened.clone());
        }
        let file = match file {
            Some(file) => file,
            None => {
                let path = self.shelf(Duration::from_secs(1)).await?.paths.get(id).cloned().ok_or_else(missing)?;
                spawn_blocking(|| stamp(path)).await?.ok_or_else(missing)?
            }
        };
        let (path, key) = file;
        let replay = match self.parsed.get(&key) {
            Some(replay) => replay,
            None => {
                let (parsed, key) = (self.parsed.clone(), key.clone());
                spawn_blocking(move || parsed.try_get_with(key, || parse(&path)))
                    .await?
                    .map_err(Arc::unwrap_or_clone)?
            }
        };
        // A file system that ignores case finds a file under ids that are not its own.
        if withheld.contains(&replay.header().id) { Err(on_air()) } else { Ok(Recorded { key, replay }) }
    }
}

/// The file, with a key for its present contents.
fn stamp(path: PathBuf) -> Option<(PathBuf, Arc<str>)> {
    let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let modified = metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let key = format!("{} {} {}", path.display(), metadata.len(), modified.as_nanos());
    Some((path, key.into()))
}

/// Its errors do not tell a stranger the server's paths.
fn parse(path: &Path) -> Answer<Replay> {
    Replay::open(path).map_err(|error| match error.downcast::<Problem>() {
        Ok(problem) => {
            let message = problem.message.replace(&*path.to_string_lossy(), "the replay");
            Refusal::unplayable(Problem { message, ..problem }.into())
        }
        Err(error) => Refusal::busy(format!("the server cannot read that replay: {}", error.root_cause())),
    })
}
