//! All the rooms of a process, each on a thread of its own, so that none can stall another.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use parking_lot::{Mutex, RwLock};
use tokio::sync::broadcast;

use super::disk::Disk;
use super::games::Games;
use super::handle::Request;
use super::{Clock, Core, Position, Room, RoomConfig, marker, secret};
use crate::model::{Problem, Seat, Tick};
use crate::replay::Replay;
use crate::script::Catalog;

pub const MAX_TAKE_OVERS: usize = 16;
/// With more rooms than this, those that nobody plays in save processor time by playing several ticks in one go.
const CROWD: usize = 32;
/// Lua's limits on nesting assume the stack of a main thread. Only the part that is used costs memory.
pub const STACK_BYTES: usize = 8 << 20;

/// What rooms share.
#[derive(Clone)]
pub(super) struct Services {
    pub games: Arc<Games>,
    pub disk: Disk,
}

struct Inner {
    services: Services,
    replays: PathBuf,
    crowded: bool,
    public: RwLock<Vec<Room>>,
    private: RwLock<Vec<Room>>,
    /// Those that are open, and those that are still being forked.
    take_overs: Arc<AtomicUsize>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

/// Cheap to clone. The rooms shut down when the last clone goes.
#[derive(Clone)]
pub struct Rooms(Arc<Inner>);

impl Rooms {
    /// Checks the configuration and the replay folder, and returns when every room is playing.
    pub fn open(catalog: Catalog, replays: &Path, configs: Vec<RoomConfig>) -> anyhow::Result<Rooms> {
        let mut names = HashSet::new();
        if let Some(twice) = configs.iter().find(|config| !names.insert(&config.name)) {
            let problem = Problem::new(format!("two rooms are called `{}`", twice.name));
            return Err(problem.help("name each game once, or name the rooms in grandstand.toml").into());
        }
        let rooms = Rooms(Arc::new(Inner {
            services: Services { games: Games::new(catalog), disk: Disk::open(replays)? },
            replays: replays.into(),
            crowded: configs.len() > CROWD,
            public: RwLock::default(),
            private: RwLock::default(),
            take_overs: Arc::default(),
            threads: Mutex::default(),
        }));
        // All are checked before any plays, so that a mistake in the last leaves no replay of the first.
        configs.iter().try_for_each(|config| rooms.0.services.games.check(config).map(drop))?;
        // One by one, which also spreads the ends of their matches.
        for config in configs {
            let (name, services) = (config.name.clone(), rooms.0.services.clone());
            let room = rooms.spawn(&name, move || Core::open(config, services, Instant::now()), ())?;
            rooms.0.public.write().push(room);
        }
        Ok(rooms)
    }

    /// A room with no thread, which the caller drives with [`Core::turn`], at times of its own choosing.
    pub fn open_by_hand(&self, config: RoomConfig, now: Instant) -> anyhow::Result<Core> {
        let core = Core::open(config, self.0.services.clone(), now)?;
        self.0.public.write().push(core.room().clone());
        Ok(core)
    }

    /// Likewise for [`Rooms::take_over`].
    pub fn take_over_by_hand(&self, replay: &Replay, at: Tick, seat: Seat, now: Instant) -> anyhow::Result<Core> {
        Core::take_over(&secret(), (replay, at, seat), self.0.services.clone(), now)
    }

    /// Forks a replay into a private room, whose first person takes `seat`. Blocks while the match is run up to `at`.
    pub fn take_over(&self, replay: &Replay, at: Tick, seat: Seat) -> anyhow::Result<Room> {
        let slot = Slot(self.0.take_overs.clone());
        if slot.0.fetch_add(1, Ordering::Relaxed) >= MAX_TAKE_OVERS {
            let problem = Problem::new(format!("{MAX_TAKE_OVERS} take-overs are already running"));
            return Err(problem.help("try again when one has ended").into());
        }
        let (replay, services) = (replay.clone(), self.0.services.clone());
        let open =
            move || Core::take_over(&format!("take-over-{}", secret()), (&replay, at, seat), services, Instant::now());
        let room = self.spawn("take-over", open, slot)?;
        let mut private = self.0.private.write();
        private.retain(|room| !room.closed());
        private.push(room.clone());
        Ok(room)
    }

    /// A match cannot move between threads, so `open` runs on the new one. `held` lives as long as the room.
    fn spawn(
        &self,
        name: &str,
        open: impl FnOnce() -> anyhow::Result<Core> + Send + 'static,
        held: impl Send + 'static,
    ) -> anyhow::Result<Room> {
        let (opened, outcome) = crossbeam_channel::bounded(1);
        let crowded = self.0.crowded;
        let run = move || {
            let _held = held;
            let mut core = match open() {
                Ok(core) => core,
                Err(error) => return drop(opened.send(Err(error))),
            };
            let _ = opened.send(Ok(core.room().clone()));
            while !core.room().closed() {
                core.room().0.inbox.wait(core.next_turn());
                core.turn(Instant::now());
                if crowded {
                    core.run_ahead(Instant::now);
                }
            }
        };
        let thread = thread::Builder::new().name(format!("room {name}")).stack_size(STACK_BYTES).spawn(run)?;
        let mut threads = self.0.threads.lock();
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread);
        drop(threads);
        outcome.recv()?
    }

    /// The public rooms, in the order of the configuration.
    pub fn list(&self) -> Vec<Room> {
        self.0.public.read().clone()
    }

    /// A private room too, since its name cannot be guessed.
    pub fn get(&self, name: &str) -> Option<Room> {
        self.0.find(|room| (room.name() == name && !room.closed()).then(|| room.clone()))
    }

    /// A match that a room still holds, as far as `clock` may see it.
    pub fn find_match(&self, id: &str, clock: Clock) -> Option<Position> {
        let now = Instant::now();
        self.0.find(|room| room.0.history.read().find(id, clock, now))
    }

    /// Whether a match runs, or its end is ahead of its room's delay, here or on another server with the same replay
    /// folder. May read the disk.
    pub fn is_secret(&self, id: &str) -> bool {
        let now = Instant::now();
        let known = |room: &Room| room.0.history.read().secrecy(now).find(|(held, _)| *held == id).map(|it| it.1);
        self.0.find(known).unwrap_or_else(|| marker::is_marked(&self.0.replays, id))
    }

    /// The ids of all secret matches, those of other servers on the same replay folder included. Reads the disk.
    pub fn secrets(&self) -> HashSet<String> {
        let mut secrets: HashSet<String> = marker::marked(&self.0.replays).collect();
        let now = Instant::now();
        self.0.find(|room| {
            for (id, secret) in room.0.history.read().secrecy(now) {
                let _ = if secret { secrets.insert(id.into()) } else { secrets.remove(id) };
            }
            None::<()>
        });
        secrets
    }

    /// Each replay, once it is whole on disk. It may still be secret.
    pub fn saved(&self) -> broadcast::Receiver<PathBuf> {
        self.0.services.disk.saved()
    }

    /// Why replays are waiting in memory.
    pub fn disk_error(&self) -> Option<String> {
        self.0.services.disk.error()
    }

    /// Blocks until all that has been recorded is on disk, or has failed to get there once more.
    pub fn flush(&self) {
        self.0.services.disk.flush();
    }

    /// Ends each match cleanly, sends the players away, and blocks until the replays are written.
    pub fn shutdown(&self) {
        self.0.shutdown();
    }
}

impl Inner {
    fn find<T>(&self, found: impl FnMut(&Room) -> Option<T>) -> Option<T> {
        self.public.read().iter().chain(self.private.read().iter()).find_map(found)
    }

    fn shutdown(&self) {
        self.public.read().iter().chain(self.private.read().iter()).for_each(|room| room.send(Request::Close));
        for thread in std::mem::take(&mut *self.threads.lock()) {
            // A panic has been reported already.
            let _ = thread.join();
        }
        self.services.disk.close();
        marker::sweep(&self.replays);
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.shutdown();
    }
}

/// One of the take-overs that may run at once.
struct Slot(Arc<AtomicUsize>);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
