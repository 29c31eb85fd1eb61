//! A feed's records, indexed by tick, in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Reach, Segment};
use crate::model::{Problem, Tick};
use crate::scene::wire::{KeyframeHeader, Record, RecordKind};
use crate::scene::{Assets, Decoder, Line};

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

#[derive(Default)]
pub struct Store {
    runs: VecDeque<Run>,
    /// Of all runs.
    size: usize,
    ending: Option<Vec<u8>>,
    /// Each with the tick that brought it.
    pub markers: VecDeque<(Tick, Line)>,
    pub assets: VecDeque<Arc<Assets>>,
    decoder: Option<Decoder>,
}

impl Store {
    pub fn new(decoder: Option<Decoder>) -> Store {
        Store { decoder, ..Store::default() }
    }

    fn newest(&self) -> Option<u32> {
        self.runs.back().map(Run::last)
    }

    /// As much of `reach` as there is.
    pub fn within(&self, reach: Reach) -> Option<Reach> {
        let newest = Tick(self.newest()?);
        Some(Reach { tick: reach.tick.min(newest), over: reach.over && reach.tick >= newest && self.ending.is_some() })
    }

    pub fn append(&mut self, after: Option<Tick>, mut records: &[u8]) -> Result<(), Problem> {
        let mut at = after.map(|tick| tick.0);
        while self.ending.is_none()
            && let Some(record) = Record::take(&mut records)?
        {
            let in_step = at.is_some() && at == self.newest();
            match record.kind {
                RecordKind::Keyframe => {
                    let (header, _) = record.keyframe()?;
                    at = Some(header.tick.0);
                    if self.runs.back().is_none_or(|run| header.tick.0 >= run.last() + u32::from(!run.full())) {
                        self.inspect(record)?;
                        self.start_run(header, record.bytes);
                    }
                }
                RecordKind::Delta => {
                    at = at.and_then(|tick| tick.checked_add(1)).filter(|tick| *tick < u32::MAX);
                    if in_step && at.is_some() {
                        self.extend_run(record)?;
                    }
                }
                RecordKind::Ending if in_step => {
                    self.inspect(record)?;
                    self.ending = Some(record.bytes.into());
                }
                RecordKind::Ending => {}
            }
            while self.size > MAX_BYTES && self.runs.len() > 2 {
                self.size -= self.runs.pop_front().map_or(0, |run| run.bytes.len() + 4 * run.ends.len());
            }
        }
        Ok(())
    }

    /// On a relay, decodes a record that is about to be kept.
    fn inspect(&mut self, record: Record) -> Result<(), Problem> {
        let newest = self.newest();
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        let frame = decoder.record(record)?;
        if frame.tick.0 == u32::MAX {
            return Err("the feed is damaged: it has too many ticks".into());
        }
        if Some(frame.tick.0) > newest {
            let (tick, lines) = (frame.tick, frame.lines.clone());
            self.add_markers(tick, &lines);
        }
        Ok(())
    }

    fn start_run(&mut self, header: KeyframeHeader, keyframe: &[u8]) {
        if let Some(run) = self.runs.back_mut() {
            run.bytes.shrink_to_fit();
        }
        let KeyframeHeader { tick, segment_ticks } = header;
        self.size += keyframe.len() + 4;
        self.runs.push_back(Run {
            first: tick.0,
            segment_ticks,
            bytes: keyframe.into(),
            ends: vec![keyframe.len() as u32],
        });
    }

    fn extend_run(&mut self, delta: Record) -> Result<(), Problem> {
        if self.runs.back().is_some_and(Run::full) {
            return Err("the feed is damaged: a segment lacks its keyframe".into());
        }
        self.inspect(delta)?;
        if let Some(run) = self.runs.back_mut() {
            run.bytes.extend_from_slice(delta.bytes);
            run.ends.push(run.bytes.len() as u32);
            self.size += delta.bytes.len() + 4;
        }
        Ok(())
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

    /// The records after `from`. None if some are missing.
    pub fn deltas(&self, from: Tick, to: Reach, keyframes: bool) -> Option<Vec<u8>> {
        let (mut records, mut at) = (Vec::new(), from.0);
        for run in self.runs.range(self.run_at(from)?..).take_while(|run| run.first <= to.tick.0) {
            if run.first > at {
                return None;
            }
            let start = if keyframes && run.first > from.0 { 0 } else { run.end_of(at) };
            records.extend_from_slice(&run.bytes[start..run.end_of(to.tick.0)]);
            at = run.last();
        }
        (at >= to.tick.0).then(|| self.with_ending(records, to))
    }

    pub fn segment(&self, number: u32, reach: Reach) -> Segment {
        let (Some(to), Some(newest)) = (self.within(reach), self.runs.back()) else { return Segment::NotYet };
        if number > to.tick.0 / newest.segment_ticks {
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
    use crate::scene::{Encoder, Frame, Head};

    #[test]
    fn the_oldest_segments_go_when_a_feed_outgrows_its_memory() {
        let head = Arc::new(Head { tick_rate: 1, ..Head::default() });
        let mut store = Store::new(None);
        // A delta of 256 KiB. A store without a decoder reads only its length.
        let delta = [&[0x80, 0x80, 0x40][..], &[0; 1 << 18]].concat();
        for tick in 0..(2 * MAX_BYTES / delta.len()) as u32 {
            let mut records = if tick > 0 { delta.clone() } else { Vec::new() };
            if tick.is_multiple_of(crate::feed::segment_ticks(1)) {
                let frame = Frame { tick: Tick(tick), head: head.clone(), ..Frame::default() };
                Encoder::default().keyframe(&frame, &mut records);
            }
            store.append(tick.checked_sub(1).map(Tick), &records).unwrap();
        }
        let held: usize = store.runs.iter().map(|run| run.bytes.len()).sum();
        assert!((MAX_BYTES * 9 / 10..=MAX_BYTES).contains(&held), "{held}");
        let (oldest, end) = (store.runs[0].number(), store.within(Reach::ALL).unwrap());
        assert_eq!(store.segment(oldest - 1, Reach::ALL), Segment::Gone);
        assert!(matches!(store.segment(oldest, Reach::ALL), Segment::Whole(_)));
        assert!(store.deltas(Tick(0), end, false).is_none() && store.entry(end).is_some(), "a late reader skips ahead");
    }
}
