//! One thread's running replays. It answers requests first, and in between draws ahead.

use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::turns::Turn;
use super::{Stores, segment_key};
use crate::feed::{Rerun, segment_ticks};
use crate::model::Tick;
use crate::replay::Replay;
use crate::scene::Assets;
use crate::server::error::{Answer, Refusal};
use crate::server::library::Recorded;
use crate::sim::Change;

/// Replays that each thread keeps running, ready for their next segment.
const RUNS_A_THREAD: usize = 4;
/// A replay is drawn ahead for this long after a request, and kept running for three times as long.
const INTEREST: Duration = Duration::from_secs(20);
/// Drawing ahead waits this long after a segment: a browser on the same machine needs the cores to show it.
const REST: Duration = Duration::from_millis(80);
const MOST_LANES: u32 = 4;
/// In segments. A shorter lane would save less than it takes to start.
const SHORTEST_LANE: u32 = 10;

pub type Job = Box<dyn FnOnce(&mut Worker) + Send>;

pub struct Worker {
    stores: Stores,
    /// The one asked for last is first.
    runs: VecDeque<Run>,
    rests_until: Instant,
    turn: Turn,
}

struct Run {
    recorded: Recorded,
    seeker: Rerun,
    asked_at: Instant,
    /// None until it is worth drawing ahead: one segment is only a preview.
    lanes: Option<Vec<Lane>>,
}

/// A part of a replay that is yet to be drawn ahead.
///
/// Playing is several times as quick as drawing. So every lane first plays up to its start, and from then on a seek
/// finds either its segment ready or a lane close behind it.
struct Lane {
    segments: Range<u32>,
    rerun: Option<Rerun>,
}

impl Lane {
    fn all(replay: &Replay) -> Vec<Lane> {
        let segments = replay.ticks().0 / segment_ticks(replay.header().tick_rate) + 1;
        let count = (segments / SHORTEST_LANE).clamp(1, MOST_LANES);
        let start = |lane| segments * lane / count;
        (0..count).map(|lane| Lane { segments: start(lane)..start(lane + 1), rerun: None }).collect()
    }

    fn is_in_place(&self) -> bool {
        self.rerun.as_ref().and_then(|rerun| rerun.ticks_before(self.segments.start)) == Some(0)
    }

    /// Does a segment's worth of work at most, so that a request never waits for long.
    fn advance(&mut self, recorded: &Recorded, stores: &Stores) -> anyhow::Result<()> {
        let (number, in_place) = (self.segments.start, self.is_in_place());
        let key = segment_key(recorded, number);
        match &mut self.rerun {
            _ if stores.answers.peek(&key).is_some() => self.segments.start += 1,
            None => self.rerun = Some(Rerun::start(&recorded.replay)?),
            Some(rerun) if !in_place => drop(rerun.approach(number)?),
            Some(rerun) => {
                rerun.segment(number)?.into_iter().for_each(|bytes| stores.answers.put(key.clone(), bytes));
                stores.keep_assets(rerun);
                self.segments.start += 1;
            }
        }
        Ok(())
    }
}

impl Run {
    fn draw_ahead(&mut self) {
        self.lanes.get_or_insert_with(|| Lane::all(&self.recorded.replay));
    }

    /// Makes the seeker whichever playback is closest behind a segment.
    fn take_nearest(&mut self, number: u32) {
        let distance = |rerun: &Rerun| rerun.ticks_before(number).unwrap_or(u32::MAX);
        let reruns = self.lanes.iter_mut().flatten().filter_map(|lane| lane.rerun.as_mut());
        let nearest = reruns.min_by_key(|rerun| distance(rerun));
        if let Some(nearest) = nearest.filter(|nearest| distance(nearest) < distance(&self.seeker)) {
            std::mem::swap(nearest, &mut self.seeker);
        }
    }
}

impl Worker {
    pub fn new(stores: Stores, turn: Turn) -> Worker {
        Worker { stores, runs: VecDeque::new(), rests_until: Instant::now(), turn }
    }

    pub fn run(mut self, jobs: &Receiver<Job>) {
        loop {
            self.runs.retain(|run| run.asked_at.elapsed() < INTEREST * 3);
            let wait =
                self.take_place().map_or(INTEREST, |_| self.rests_until.saturating_duration_since(Instant::now()));
            let job: Job = match jobs.recv_timeout(wait) {
                Ok(job) => {
                    self.turn.wish(Some(Instant::now()));
                    job
                }
                Err(RecvTimeoutError::Timeout) => Box::new(Worker::fill),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if catch_unwind(AssertUnwindSafe(|| job(&mut self))).is_err() {
                self.runs.clear();
            }
        }
    }

    fn unfilled(&self) -> Option<usize> {
        let has_lanes = |run: &Run| run.lanes.as_ref().is_some_and(|lanes| !lanes.is_empty());
        self.runs.iter().position(|run| has_lanes(run) && run.asked_at.elapsed() < INTEREST)
    }

    /// Tells the other threads which run this one would draw ahead, and returns its index.
    fn take_place(&self) -> Option<usize> {
        let index = self.unfilled();
        self.turn.wish(index.map(|index| self.runs[index].asked_at));
        index
    }

    fn fill(&mut self) {
        let Some(run) = self.take_place().map(|index| &mut self.runs[index]) else { return };
        if !self.turn.has_come() {
            self.rests_until = Instant::now() + REST;
            return;
        }
        let Some(lanes) = &mut run.lanes else { return };
        // The last lane goes first: it is the one that saves most, and on its way it passes the others.
        let index = lanes.iter().rposition(|lane| !lane.is_in_place()).unwrap_or(0);
        // Whoever asks for a segment that cannot be made is told why.
        if lanes[index].advance(&run.recorded, &self.stores).is_err() || lanes[index].segments.is_empty() {
            lanes.remove(index);
        }
    }

    /// Does `work` with the replay's run, which is dropped if it fails.
    fn with_run<T>(&mut self, recorded: &Recorded, work: impl FnOnce(&mut Run) -> anyhow::Result<T>) -> Answer<T> {
        let known = self.runs.iter().position(|run| run.recorded.key == recorded.key);
        let mut run = match known.and_then(|index| self.runs.remove(index)) {
            Some(mut run) => {
                run.draw_ahead();
                run
            }
            None => {
                let seeker = Rerun::start(&recorded.replay).map_err(Refusal::unplayable)?;
                Run { recorded: recorded.clone(), seeker, asked_at: Instant::now(), lanes: None }
            }
        };
        let done = work(&mut run).map_err(Refusal::unplayable)?;
        self.stores.keep_assets(&run.seeker);
        self.runs.push_front(Run { asked_at: Instant::now(), ..run });
        self.runs.truncate(RUNS_A_THREAD);
        Ok(done)
    }

    pub fn prepare(&mut self, recorded: &Recorded) {
        let _ = self.with_run(recorded, |run| {
            run.draw_ahead();
            Ok(())
        });
    }

    pub fn anticipate(&mut self, recorded: &Recorded, number: u32) {
        let key = segment_key(recorded, number);
        if self.stores.answers.peek(&key).is_none()
            && let Ok(bytes) = self.segment(recorded, number)
        {
            self.stores.answers.put(key, bytes);
            self.prepare(recorded);
        }
    }

    pub fn segment(&mut self, recorded: &Recorded, number: u32) -> Answer<Bytes> {
        let filled = self.stores.answers.peek(&segment_key(recorded, number));
        let segment = self.with_run(recorded, |run| {
            if filled.is_some() {
                return Ok(filled);
            }
            run.take_nearest(number);
            run.seeker.segment(number)
        })?;
        self.rests_until = Instant::now() + REST;
        segment.ok_or_else(|| Refusal::not_found(format!("the match ends before segment {number}")))
    }

    pub fn assets(&mut self, recorded: &Recorded, id: &str) -> Answer<Arc<Assets>> {
        let found = self.with_run(recorded, |Run { seeker: rerun, .. }| {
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
    use moka::sync::Cache;

    use super::*;
    use crate::model::ParamValue;
    use crate::replay::Recording;
    use crate::script::Catalog;
    use crate::server::memo::Memo;
    use crate::sim::Setup;

    /// A worker, a match of bomber, and its segments as one playback makes them in order.
    fn fixture(seconds: f64) -> (Worker, Recorded, Vec<Bytes>) {
        let setup = Setup { params: [("duration".into(), ParamValue::Number(seconds))].into(), ..Setup::default() };
        let mut recording = Recording::start(&Catalog::built_in().load("bomber").unwrap(), &setup, None).unwrap();
        while !recording.sim.finished() {
            recording.step().unwrap();
        }
        let recorded = Recorded { key: "match".into(), replay: recording.replay() };
        let mut rerun = Rerun::start(&recorded.replay).unwrap();
        let segments = (0..).map_while(|number| rerun.segment(number).unwrap()).collect();
        let stores = Stores { answers: Memo::new(1 << 20), assets: Cache::new(1) };
        (Worker::new(stores, Turn::all(1, 1).next().unwrap()), recorded, segments)
    }

    fn assert_fills(worker: &mut Worker, recorded: &Recorded, segments: &[Bytes]) {
        (0..500).for_each(|_| worker.fill());
        assert_eq!(worker.unfilled(), None);
        for (number, bytes) in (0..).zip(segments) {
            assert_eq!(worker.stores.answers.peek(&segment_key(recorded, number)).as_ref(), Some(bytes), "{number}");
        }
    }

    #[test]
    fn drawing_ahead_stops_even_if_a_match_ends_where_two_segments_meet() {
        let (mut worker, recorded, segments) = fixture(8.0);
        assert_eq!(segments.len(), 3);
        assert!(worker.segment(&recorded, 0).is_ok());
        assert_eq!(worker.unfilled(), None, "a preview draws nothing ahead");
        assert!(worker.segment(&recorded, 0).is_ok());
        assert_fills(&mut worker, &recorded, &segments);
    }

    #[test]
    fn drawing_ahead_waits_while_another_thread_has_a_newer_replay_to_draw() {
        let ((mut older, left, left_segments), (mut newer, opened, segments)) = (fixture(8.0), fixture(9.0));
        let mut turns = Turn::all(2, 1);
        (older.turn, newer.turn) = (turns.next().unwrap(), turns.next().unwrap());
        older.prepare(&left);
        newer.prepare(&opened);
        older.runs[0].asked_at -= REST;
        newer.fill();
        (0..500).for_each(|_| older.fill());
        assert_eq!(older.stores.answers.peek(&segment_key(&left, 0)), None);
        assert_fills(&mut newer, &opened, &segments);
        assert_fills(&mut older, &left, &left_segments);
    }

    #[test]
    fn an_anticipated_segment_is_ready_and_one_past_the_end_is_not_made() {
        let (mut worker, recorded, segments) = fixture(8.0);
        for number in [1, 3] {
            worker.anticipate(&recorded, number);
            let ready = worker.stores.answers.peek(&segment_key(&recorded, number));
            assert_eq!(ready.as_ref(), segments.get(number as usize));
        }
    }

    #[test]
    fn seeks_take_over_lanes_wherever_those_are_and_get_the_same_bytes() {
        let (mut worker, recorded, segments) = fixture(170.0);
        worker.prepare(&recorded);
        for (work, number) in [(9, 8), (3, 2), (7, 9), (1, 40), (50, 21), (0, 20), (2, 42), (60, 33), (5, 10)] {
            (0..work).for_each(|_| worker.fill());
            assert_eq!(worker.segment(&recorded, number).ok().as_ref(), Some(&segments[number as usize]), "{number}");
        }
        assert_fills(&mut worker, &recorded, &segments);
    }

    #[test]
    fn before_anything_is_drawn_ahead_every_segment_has_a_playback_close_behind_it() {
        let (mut worker, recorded, segments) = fixture(170.0);
        worker.prepare(&recorded);
        while !worker.runs[0].lanes.iter().flatten().all(Lane::is_in_place) {
            worker.fill();
        }
        assert_eq!(worker.stores.answers.peek(&segment_key(&recorded, 0)), None);
        let run = &mut worker.runs[0];
        for number in 0..segments.len() as u32 {
            run.take_nearest(number);
            assert!(run.seeker.ticks_before(number).unwrap() <= recorded.replay.ticks().0 / 4, "{number}");
        }
    }
}
