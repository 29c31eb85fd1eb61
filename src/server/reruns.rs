//! Runs replays again for their segments, assets and events: on a few threads of its own, into a bounded cache.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use moka::sync::Cache;
use tokio::sync::{Semaphore, oneshot};

use super::error::{Answer, Refusal};
use super::library::Recorded;
use super::limits;
use super::memo::Memo;
use crate::feed::{Rerun, segment_ticks};
use crate::model::Tick;
use crate::replay::Replay;
use crate::scene::Assets;
use crate::sim::Change;

/// Replays that each thread keeps running, ready for their next segment.
const RUNS_A_THREAD: usize = 4;
/// A replay is drawn ahead for this long after a request, and kept running for three times as long.
const INTEREST: Duration = Duration::from_secs(20);

type Job = Box<dyn FnOnce(&mut Worker) + Send>;

pub struct Reruns {
    /// A running replay cannot change threads, so each has its own queue.
    queues: Vec<Sender<Job>>,
    spread: RandomState,
    stores: Stores,
    analyses: Arc<Semaphore>,
    waiting: Semaphore,
}

#[derive(Clone)]
struct Stores {
    answers: Memo,
    assets: Cache<String, Arc<Assets>>,
}

impl Reruns {
    pub fn start() -> std::io::Result<Reruns> {
        let threads = std::thread::available_parallelism().map_or(2, |cores| (cores.get() / 2).clamp(2, 8));
        let stores = Stores { answers: Memo::new(limits::FEED_CACHE_BYTES), assets: Cache::new(64) };
        let spawn = |_| {
            let (queue, jobs) = crossbeam_channel::bounded(limits::WAITING_RERUNS);
            let stores = stores.clone();
            let work = move || Worker { stores, runs: VecDeque::new() }.run(&jobs);
            std::thread::Builder::new()
                .name("rerun".into())
                .stack_size(crate::room::STACK_BYTES)
                .spawn(work)
                .map(|_| queue)
        };
        Ok(Reruns {
            queues: (0..threads).map(spawn).collect::<Result<_, _>>()?,
            spread: RandomState::new(),
            stores,
            analyses: Arc::new(Semaphore::new(threads / 2)),
            waiting: Semaphore::new(limits::WAITING_RERUNS),
        })
    }

    pub async fn segment(&self, recorded: &Recorded, number: u32) -> Answer<Bytes> {
        let work = self.ask(recorded, move |worker, recorded| worker.segment(recorded, number));
        self.stores.answers.get(&segment_key(recorded, number), work).await
    }

    pub async fn assets(&self, recorded: &Recorded, id: &str) -> Answer<Arc<Assets>> {
        if let Some(assets) = self.stores.assets.get(id) {
            return Ok(assets);
        }
        let id = id.to_owned();
        self.ask(recorded, move |worker, recorded| worker.assets(recorded, &id)).await
    }

    pub async fn sound(&self, assets: Arc<Assets>, index: usize) -> Answer<Bytes> {
        let key = format!("{} sound {index}", assets.id());
        let synthesise = move || assets.wav(index).ok_or_else(|| Refusal::not_found("the match has no such sound"));
        self.stores.answers.get(&key, async { tokio::task::spawn_blocking(synthesise).await? }).await
    }

    /// What `analyse` makes of the whole replay, as JSON. `name` tells it from other analyses.
    pub async fn analysis<T: serde::Serialize>(
        &self,
        recorded: &Recorded,
        name: &str,
        analyse: impl FnOnce(&Replay) -> anyhow::Result<T> + Send + 'static,
    ) -> Answer<Bytes> {
        let replay = recorded.replay.clone();
        let work = self.block(move || Ok(serde_json::to_vec(&analyse(&replay)?)?.into()));
        self.stores.answers.get(&format!("{} {name}", recorded.key), work).await
    }

    /// Does work that runs a replay from its start, when its turn comes.
    pub async fn block<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
    ) -> Answer<T> {
        let _waiting = self.waiting.try_acquire().map_err(|_| busy())?;
        let turn = self.analyses.clone().acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        done.await?.map_err(Refusal::unplayable)
    }

    async fn ask<T: Send + 'static>(
        &self,
        recorded: &Recorded,
        work: impl FnOnce(&mut Worker, &Recorded) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let queue = &self.queues[self.spread.hash_one(&recorded.key) as usize % self.queues.len()];
        let (reply, answer) = oneshot::channel();
        let recorded = recorded.clone();
        // Someone who scrubs a timeline gives up most of their requests.
        let job = move |worker: &mut Worker| {
            if !reply.is_closed() {
                let _ = reply.send(work(worker, &recorded));
            }
        };
        queue.try_send(Box::new(job)).map_err(|_| busy())?;
        answer.await.map_err(|_| Refusal::unplayable(anyhow::anyhow!("the server failed to run that replay")))?
    }
}

fn busy() -> Refusal {
    Refusal::busy("too many requests are waiting for replays")
}

fn segment_key(recorded: &Recorded, number: u32) -> String {
    format!("{} {number}", recorded.key)
}

struct Worker {
    stores: Stores,
    /// The one asked for last is first.
    runs: VecDeque<Run>,
}

struct Run {
    recorded: Recorded,
    seeker: Rerun,
    asked_at: Instant,
    filler: Filler,
}

/// Draws a replay from its start while its thread has nothing else to do, so that later seeks find their segments ready.
enum Filler {
    /// One segment is only a preview: the second request starts it.
    Waiting,
    /// With the number of the segment that it makes next.
    Running(Option<Box<Rerun>>, u32),
    Done,
}

impl Worker {
    fn run(mut self, jobs: &Receiver<Job>) {
        loop {
            self.runs.retain(|run| run.asked_at.elapsed() < INTEREST * 3);
            let wait = if self.unfilled().is_some() { Duration::ZERO } else { INTEREST };
            let job: Job = match jobs.recv_timeout(wait) {
                Ok(job) => job,
                Err(RecvTimeoutError::Timeout) => Box::new(Worker::fill),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if catch_unwind(AssertUnwindSafe(|| job(&mut self))).is_err() {
                self.runs.clear();
            }
        }
    }

    fn unfilled(&self) -> Option<usize> {
        self.runs.iter().position(|run| matches!(run.filler, Filler::Running(..)) && run.asked_at.elapsed() < INTEREST)
    }

    fn fill(&mut self) {
        let Some(run) = self.unfilled().map(|index| &mut self.runs[index]) else { return };
        let Filler::Running(rerun, number) = std::mem::replace(&mut run.filler, Filler::Done) else { return };
        let Some(mut rerun) = rerun.or_else(|| Rerun::start(&run.recorded.replay).ok().map(Box::new)) else { return };
        if let Ok(Some(bytes)) = rerun.segment(number) {
            self.stores.answers.put(segment_key(&run.recorded, number), bytes);
            self.stores.keep_assets(&rerun);
            run.filler = Filler::Running(Some(rerun), number + 1);
        }
    }

    /// Does `work` with the replay's run, which is dropped if it fails.
    fn with_run<T>(&mut self, recorded: &Recorded, work: impl FnOnce(&mut Rerun) -> anyhow::Result<T>) -> Answer<T> {
        let known = self.runs.iter().position(|run| run.recorded.key == recorded.key);
        let mut run = match known.and_then(|index| self.runs.remove(index)) {
            Some(run @ Run { filler: Filler::Waiting, .. }) => Run { filler: Filler::Running(None, 0), ..run },
            Some(run) => run,
            None => {
                let seeker = Rerun::start(&recorded.replay).map_err(Refusal::unplayable)?;
                Run { recorded: recorded.clone(), seeker, asked_at: Instant::now(), filler: Filler::Waiting }
            }
        };
        let done = work(&mut run.seeker).map_err(Refusal::unplayable)?;
        self.stores.keep_assets(&run.seeker);
        self.runs.push_front(Run { asked_at: Instant::now(), ..run });
        self.runs.truncate(RUNS_A_THREAD);
        Ok(done)
    }

    fn segment(&mut self, recorded: &Recorded, number: u32) -> Answer<Bytes> {
        let filled = self.stores.answers.peek(&segment_key(recorded, number));
        let segment =
            self.with_run(recorded, |rerun| if filled.is_some() { Ok(filled) } else { rerun.segment(number) })?;
        segment.ok_or_else(|| Refusal::not_found(format!("the match ends before segment {number}")))
    }

    fn assets(&mut self, recorded: &Recorded, id: &str) -> Answer<Arc<Assets>> {
        let found = self.with_run(recorded, |rerun| {
            let find = |rerun: &Rerun| rerun.assets().iter().find(|assets| assets.id() == id).cloned();
            // Those that came with a reload exist once the tick of the reload has been drawn.
            let replay = &recorded.replay;
            let reloads =
                |tick: &u32| replay.changes_at(Tick(*tick)).iter().any(|it| matches!(it, Change::Reload { .. }));
            for tick in (1..=replay.ticks().0).filter(reloads) {
                if find(rerun).is_none() {
                    rerun.segment((tick - 1) / segment_ticks(replay.header().tick_rate))?;
                }
            }
            Ok(find(rerun))
        })?;
        found.ok_or_else(|| Refusal::not_found("the match has no such assets"))
    }
}

impl Stores {
    fn keep_assets(&self, rerun: &Rerun) {
        for assets in rerun.assets() {
            self.assets.insert(assets.id().into(), assets.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ParamValue;
    use crate::replay::Recording;
    use crate::script::Catalog;
    use crate::sim::Setup;

    #[test]
    fn drawing_ahead_stops_even_if_a_match_ends_where_two_segments_meet() {
        let setup = Setup { params: [("duration".into(), ParamValue::Number(8.0))].into(), ..Setup::default() };
        let mut recording = Recording::start(&Catalog::built_in().load("bomber").unwrap(), &setup, None).unwrap();
        while !recording.sim.finished() {
            recording.step().unwrap();
        }
        let recorded = Recorded { key: "match".into(), replay: recording.replay() };
        let stores = Stores { answers: Memo::new(1 << 20), assets: Cache::new(1) };
        let mut worker = Worker { stores, runs: VecDeque::new() };
        assert!(worker.segment(&recorded, 0).is_ok() && worker.segment(&recorded, 0).is_ok());

        (0..4).for_each(|_| worker.fill());
        assert!(matches!(worker.runs[0].filler, Filler::Done));
        assert!((0..3).all(|number| worker.stores.answers.peek(&segment_key(&recorded, number)).is_some()));
    }
}
