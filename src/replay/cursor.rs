//! Goes through a replay's record of each tick.

use super::Replay;
use super::format::Chunk;
use crate::model::{Buttons, Checksum, Tick};
use crate::sim::Change;

#[derive(Clone)]
pub struct Cursor {
    replay: Replay,
    tick: Tick,
    chunk: usize,
    /// Where the next changed input is in the chunk's list, and the place after the last one.
    pair: usize,
    place: usize,
    inputs: Vec<Buttons>,
}

impl Cursor {
    pub(super) fn new(replay: &Replay) -> Cursor {
        let inputs = vec![Buttons::NONE; replay.header().seats.into()];
        Cursor { replay: replay.clone(), tick: Tick(0), chunk: 0, pair: 0, place: 0, inputs }
    }

    /// The next tick's changes, and each seat's buttons in it.
    pub fn advance(&mut self) -> Option<(&[Change], &[Buttons])> {
        let chunks = self.replay.chunks();
        if chunks.get(self.chunk)?.0 == self.tick && self.chunk + 1 < chunks.len() {
            (self.chunk, self.pair, self.place) = (self.chunk + 1, 0, 0);
        }
        let (last, Chunk(ticks, pairs, _)) = Some(&chunks[self.chunk]).filter(|(last, _)| *last > self.tick)?;
        self.tick = self.tick.next();
        let seats = self.inputs.len();
        let end = (self.tick.0 + ticks - last.0) as usize * seats;
        while let Some(&[skipped, buttons]) = pairs.get(self.pair..self.pair + 2) {
            let place = self.place + usize::from(skipped);
            if place >= end {
                break;
            }
            self.inputs[place % seats] = Buttons(buttons);
            (self.pair, self.place) = (self.pair + 2, place + 1);
        }
        Some((self.replay.changes_at(self.tick), &self.inputs))
    }

    pub fn tick(&self) -> Tick {
        self.tick
    }

    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// Goes on in a longer copy of the same file.
    pub fn extend(&mut self, replay: &Replay) {
        if replay.header() == self.replay.header() && replay.chunks().len() >= self.replay.chunks().len() {
            self.replay = replay.clone();
        }
    }

    /// At the end of a chunk: its checksum, which is missing only where the state had none.
    pub(super) fn checksum(&self) -> Option<Option<Checksum>> {
        self.replay.chunks().get(self.chunk).filter(|(last, _)| *last == self.tick).map(|(_, chunk)| chunk.2)
    }
}
