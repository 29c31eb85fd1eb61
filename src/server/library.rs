//! The replays that the server can play: those in its folder, and those opened from a file.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use super::error::{Answer, Refusal};
use super::limits;
use crate::model::Problem;
use crate::replay::{Folder, Replay, Summary};
use crate::room::{Clock, Rooms};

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
            parsed: Cache::builder()
                .max_capacity(limits::PARSED_REPLAY_BYTES)
                .weigher(|_, replay: &Replay| u32::try_from(replay.bytes().len()).unwrap_or(u32::MAX))
                .eviction_policy(EvictionPolicy::lru())
                .time_to_idle(Duration::from_secs(120))
                .build(),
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
        let mut recorded = self.find(id).await;
        let is_whole = recorded.as_ref().is_ok_and(|recorded| recorded.replay.complete());
        if !is_whole && self.rooms.find_match(id, Clock::Live).is_some_and(|position| position.over) {
            // It has only just ended, and its last bytes are on their way to the disk.
            let rooms = self.rooms.clone();
            spawn_blocking(move || rooms.flush()).await?;
            recorded = self.find(id).await;
        }
        // By its own id, since a link or a file system that ignores case finds a file under others.
        let own_id = recorded.as_ref().map_or(id, |recorded| &recorded.replay.header().id).to_owned();
        let rooms = self.rooms.clone();
        if !secrets && spawn_blocking(move || rooms.is_secret(&own_id)).await? {
            return Err(Refusal::not_found("that match is still on the air").help("its replay comes when it has ended"));
        }
        recorded
    }

    async fn find(&self, id: &str) -> Answer<Recorded> {
        if let Some(opened) = self.opened.lock().iter().find(|opened| opened.replay.header().id == id) {
            return Ok(opened.clone());
        }
        if let Some(recorded) = self.read(self.folder.path_of(id)).await? {
            return Ok(recorded);
        }
        let listed = self.shelf(Duration::from_secs(1)).await?.paths.get(id).cloned();
        let missing = || Refusal::not_found(format!("there is no replay `{id}`")).help("/api/replays lists them");
        self.read(listed).await?.ok_or_else(missing)
    }

    async fn read(&self, path: Option<PathBuf>) -> Answer<Option<Recorded>> {
        let Some(path) = path else { return Ok(None) };
        let parsed = self.parsed.clone();
        let read = move || {
            let Some(key) = stamp(&path) else { return Ok(None) };
            let replay = parsed.try_get_with(key.clone(), || parse(&path)).map_err(Arc::unwrap_or_clone)?;
            Ok(Some(Recorded { key, replay }))
        };
        spawn_blocking(read).await?
    }
}

/// A key for the file's present contents.
fn stamp(path: &Path) -> Option<Arc<str>> {
    let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let modified = metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let key = format!("{} {} {}", path.display(), metadata.len(), modified.as_nanos());
    Some(key.into())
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
