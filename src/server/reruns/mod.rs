//! Runs replays again for their segments, assets and events: on a few threads of its own, into a bounded cache.

mod turns;
mod worker;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use bytes::Bytes;
use crossbeam_channel::Sender;
use moka::sync::Cache;
use tokio::sync::{Semaphore, oneshot};

use self::turns::Turn;
use self::worker::{Job, Worker};
use super::error::{Answer, Refusal};
use super::library::Recorded;
use super::limits;
use super::memo::Memo;
use crate::replay::Replay;
use crate::scene::Assets;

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
        let half_the_cores = std::thread::available_parallelism().map_or(1, |cores| (cores.get() / 2).max(1));
        let threads = half_the_cores.clamp(2, 8);
        let stores = Stores { answers: Memo::new(limits::FEED_CACHE_BYTES), assets: Cache::new(64) };
        let spawn = |turn| {
            let (queue, jobs) = crossbeam_channel::bounded(limits::WAITING_RERUNS);
            let stores = stores.clone();
            let work = move || Worker::new(stores, turn).run(&jobs);
            std::thread::Builder::new()
                .name("rerun".into())
                .stack_size(crate::room::STACK_BYTES)
                .spawn(work)
                .map(|_| queue)
        };
        Ok(Reruns {
            queues: Turn::all(threads, half_the_cores).map(spawn).collect::<Result<_, _>>()?,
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

    /// Starts to draw a replay ahead, for someone who is about to seek in it.
    pub fn prepare(&self, recorded: &Recorded) {
        let job = recorded.clone();
        // A full queue has better things to do.
        let _ = self.queue(recorded).try_send(Box::new(move |worker| worker.prepare(&job)));
    }

    /// Makes a segment that a page will ask for once it has loaded, unless requests are waiting.
    pub fn anticipate(&self, recorded: &Recorded, number: u32) {
        let (queue, job) = (self.queue(recorded), recorded.clone());
        if queue.is_empty() {
            let _ = queue.try_send(Box::new(move |worker| worker.anticipate(&job, number)));
        }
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

    fn queue(&self, recorded: &Recorded) -> &Sender<Job> {
        &self.queues[self.spread.hash_one(&recorded.key) as usize % self.queues.len()]
    }

    async fn ask<T: Send + 'static>(
        &self,
        recorded: &Recorded,
        work: impl FnOnce(&mut Worker, &Recorded) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let queue = self.queue(recorded);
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
