//! A feed's records, indexed by tick, in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Reach, Segment};
use crate::model::Tick;
use crate::scene::{Assets, Line};

/// Past these, the oldest go.
const MAX_BYTES: usize = 16 << 20;
pub const MAX_MARKERS: usize = 10_000;
const MAX_ASSETS: usize = 32;

/// A keyframe, and the deltas that follow it up to the end of its segment.
struct Run {
    first: u32,
    segment_ticks: u32,
    bytes: Vec<u8>,
    /// Where the record of each tick from `first` on ends.
    ends: Vec<u32>,
}

impl Run {
    fn new(first: u32, segment_ticks: u32, keyframe: &[u8]) -> Run {
        Run { first, segment_ticks, bytes: keyframe.into(), ends: vec![keyframe.len() as u32] }
    }

    fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.ends[..])
    }

    fn last(&self) -> u32 {
        self.first + (self.ends.len() as u32 - 1)
    }

    fn number(&self) -> u32 {
        self.first / self.segment_ticks
    }

    fn full(&self) -> bool {
        self.last() / self.segment_ticks > self.number()
    }

    fn end_of(&self, tick: u32) -> usize {
        self.ends[(tick.min(self.last()) - self.first) as usize] as usize
    }
}

pub struct Store {
    /// Never empty, and with no tick missing.
    runs: VecDeque<Run>,
    /// Of all runs.
    size: usize,
    pub ending: Option<Vec<u8>>,
    /// Each with the tick that brought it.
    pub markers: VecDeque<(Tick, Line)>,
    pub assets: VecDeque<Arc<Assets>>,
}

impl Store {
    pub fn new(first: Tick, segment_ticks: u32, keyframe: &[u8]) -> Store {
        let run = Run::new(first.0, segment_ticks, keyframe);
        Store { size: run.size(), runs: [run].into(), ending: None, markers: VecDeque::new(), assets: VecDeque::new() }
    }

    fn newest(&self) -> &Run {
        self.runs.back().expect("a store starts with a keyframe")
    }

    /// As much of `reach` as there is.
    pub fn within(&self, reach: Reach) -> Reach {
        let newest = Tick(self.newest().last());
        Reach { tick: reach.tick.min(newest), over: reach.over && reach.tick >= newest && self.ending.is_some() }
    }

    /// Adds the next tick. It comes with its keyframe if it starts a segment.
    pub fn add_tick(&mut self, delta: &[u8], keyframe: Option<&[u8]>) {
        let run = self.runs.back_mut().expect("a store starts with a keyframe");
        self.size -= run.size();
        run.bytes.extend_from_slice(delta);
        run.ends.push(run.bytes.len() as u32);
        self.size += run.size();
        if let Some(keyframe) = keyframe {
            run.bytes.shrink_to_fit();
            let next = Run::new(run.last(), run.segment_ticks, keyframe);
            self.size += next.size();
            self.runs.push_back(next);
        }
        while self.size > MAX_BYTES && self.runs.len() > 2 {
            self.size -= self.runs.pop_front().map_or(0, |run| run.size());
        }
    }

    pub fn add_markers(&mut self, tick: Tick, lines: &[Line]) {
        self.markers.extend(lines.iter().map(|line| (tick, line.clone())));
        self.markers.drain(..self.markers.len().saturating_sub(MAX_MARKERS));
    }

    pub fn add_assets(&mut self, assets: Arc<Assets>) {
        self.assets.retain(|known| known.id() != assets.id());
        self.assets.push_back(assets);
        self.assets.drain(..self.assets.len().saturating_sub(MAX_ASSETS));
    }

    /// The index of the last run that starts at or before `tick`, if that run has the tick.
    fn run_at(&self, tick: Tick) -> Option<usize> {
        let index = self.runs.partition_point(|run| run.first <= tick.0).checked_sub(1)?;
        (tick.0 <= self.runs[index].last()).then_some(index)
    }

    fn with_ending(&self, mut records: Vec<u8>, to: Reach) -> Vec<u8> {
        records.extend(self.ending.iter().filter(|_| to.over).flatten());
        records
    }

    /// The shortest way in to `to`: a keyframe, and the deltas from there.
    pub fn entry(&self, to: Reach) -> Option<Vec<u8>> {
        let run = &self.runs[self.run_at(to.tick)?];
        Some(self.with_ending(run.bytes[..run.end_of(to.tick.0)].into(), to))
    }

    /// The deltas after `from`. None if the oldest of them have gone.
    pub fn deltas(&self, from: Tick, to: Reach) -> Option<Vec<u8>> {
        let mut records = Vec::new();
        for run in self.runs.range(self.run_at(from)?..).take_while(|run| run.first <= to.tick.0) {
            records.extend_from_slice(&run.bytes[run.end_of(from.0.max(run.first))..run.end_of(to.tick.0)]);
        }
        Some(self.with_ending(records, to))
    }

    pub fn segment(&self, number: u32, reach: Reach) -> Segment {
        let to = self.within(reach);
        if number > to.tick.0 / self.newest().segment_ticks {
            return Segment::NotYet;
        }
        let index = self.runs.partition_point(|run| run.number() < number);
        let Some(run) = self.runs.get(index).filter(|run| run.number() == number && run.first <= to.tick.0) else {
            return Segment::Gone;
        };
        // A match that ends where two segments meet has its results in both.
        let ends_match = to.over && run.last() == to.tick.0;
        let records = self.with_ending(run.bytes[..run.end_of(to.tick.0)].into(), Reach { over: ends_match, ..to });
        let whole =
            run.first.is_multiple_of(run.segment_ticks) && (ends_match || (run.full() && run.last() <= to.tick.0));
        if whole { Segment::Whole(records.into()) } else { Segment::Partial(records.into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_segments_go_when_a_feed_outgrows_its_memory() {
        let (keyframe, delta) = (&[0; 10][..], vec![0; 1 << 18]);
        let mut store = Store::new(Tick(0), 4, keyframe);
        for tick in 1..2 * MAX_BYTES / delta.len() {
            store.add_tick(&delta, tick.is_multiple_of(4).then_some(keyframe));
        }
        let held: usize = store.runs.iter().map(|run| run.bytes.len()).sum();
        assert!((MAX_BYTES * 9 / 10..=MAX_BYTES).contains(&held), "{held}");
        let (oldest, end) = (store.runs[0].number(), store.within(Reach::ALL));
        assert_eq!(store.segment(oldest - 1, Reach::ALL), Segment::Gone);
        assert!(matches!(store.segment(oldest, Reach::ALL), Segment::Whole(_)));
        assert!(store.deltas(Tick(0), end).is_none() && store.entry(end).is_some(), "a late reader skips ahead");
    }
}
