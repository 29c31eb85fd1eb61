//! Turns what a match did into the bytes of its replay.

use crc32fast::Hasher;
use serde::Serialize;

use super::format::{
    Chunk, FOOTER_TAIL_BYTES, Footer, Header, MAX_CHANGES, MAX_CHUNKS, MAX_FILE_BYTES, MAX_INFLATED_BYTES, MAX_RELOADS,
    Reload, Stored, deflate, kind,
};
use crate::model::{Buttons, Checksum, Tick};
use crate::script::{Files, ScriptError};
use crate::sim::Change;

pub struct Writer {
    bytes: Vec<u8>,
    /// How many of them end with a whole chunk.
    whole: usize,
    header_bytes: usize,
    crc: Hasher,
    hashed: usize,
    files: Files,
    inputs: Vec<Buttons>,
    chunk: Chunk,
    /// Places in the chunk since its last changed input.
    skipped: u16,
    used: Used,
}

/// How much there is of each thing that a reader limits.
#[derive(Default)]
struct Used {
    chunks: usize,
    changes: usize,
    reloads: usize,
    inflated_bytes: u64,
}

impl Writer {
    pub fn new(header: &Header, files: Files) -> Writer {
        let bytes = rmp_serde::to_vec_named(header).expect("a header encodes");
        let mut writer = Writer {
            whole: 0,
            header_bytes: bytes.len(),
            bytes,
            crc: Hasher::new(),
            hashed: 0,
            files: Files::default(),
            inputs: vec![Buttons::NONE; header.seats.into()],
            chunk: Chunk(0, Vec::new(), None),
            skipped: 0,
            used: Used::default(),
        };
        writer.record(kind::FILES, &deflate(&files));
        (writer.files, writer.whole) = (files, writer.bytes.len());
        writer
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.whole]
    }

    /// Whether the file is half way to a limit of the reader's. The other half is for the last tick and the footer.
    pub fn is_full(&self) -> bool {
        let Used { chunks, changes, reloads, inflated_bytes } = self.used;
        chunks >= MAX_CHUNKS / 2
            || changes >= MAX_CHANGES / 2
            || reloads >= MAX_RELOADS / 2
            || inflated_bytes >= MAX_INFLATED_BYTES / 2
            || self.bytes.len() as u64 >= MAX_FILE_BYTES / 2
    }

    /// Whether ticks have been added since the last chunk.
    pub fn has_ticks(&self) -> bool {
        self.chunk.0 > 0
    }

    pub fn add_tick(&mut self, tick: Tick, changes: &[Change], inputs: impl Iterator<Item = Buttons>) {
        changes.iter().for_each(|change| self.add_change(tick, change.clone()));
        for (last, input) in self.inputs.iter_mut().zip(inputs) {
            if std::mem::replace(last, input) == input {
                self.skipped += 1;
            } else {
                self.chunk.1.extend([std::mem::take(&mut self.skipped), input.0]);
            }
        }
        self.chunk.0 += 1;
    }

    fn add_change(&mut self, tick: Tick, change: Change) {
        self.used.changes += 1;
        let stored = match change {
            Change::Join { seat, holder } => Stored::Join { seat, holder },
            Change::Leave { seat } => Stored::Leave { seat },
            Change::TakeOver { seat, holder } => Stored::TakeOver { seat, holder },
            Change::Rename { seat, name } => Stored::Rename { seat, name },
            Change::Set { params } => Stored::Set { params },
            Change::NpcFailed { seat, error } => Stored::NpcFailed { seat, error },
            Change::Mark { at, label } => return self.record(kind::MARK, &(tick, at, label)),
            Change::Reload { files } => {
                let mut changed = files.clone();
                changed.retain(|path, text| self.files.get(path) != Some(text));
                let gone = self.files.iter().filter(|(path, _)| files.get(path).is_none()).map(|(path, _)| path.into());
                let reload = Reload(tick, deflate(&changed), gone.collect());
                self.used.reloads += 1;
                self.used.inflated_bytes +=
                    changed.iter().map(|(path, text)| (path.len() + text.len()) as u64).sum::<u64>();
                self.files = files;
                return self.record(kind::RELOAD, &reload);
            }
        };
        self.record(kind::CHANGE, &(tick, stored));
    }

    pub fn end_chunk(&mut self, checksum: Option<Checksum>) {
        let Chunk(ticks, inputs, _) = std::mem::replace(&mut self.chunk, Chunk(0, Vec::with_capacity(64), None));
        self.record(kind::CHUNK, &Chunk(ticks, inputs, checksum));
        (self.skipped, self.whole) = (0, self.bytes.len());
        self.used.chunks += 1;
    }

    /// Records the tick that failed, which no chunk holds.
    pub fn fail(&mut self, tick: Tick, changes: &[Change], inputs: Vec<Buttons>, error: &ScriptError) {
        changes.iter().for_each(|change| self.add_change(tick, change.clone()));
        self.record(kind::FAILURE, &(inputs, error));
    }

    /// Besides the chain, a footer has a CRC of the header and itself, and its length: a listing reads nothing else.
    pub fn finish(&mut self, footer: &Footer) {
        let start = self.bytes.len();
        self.write_record(5, kind::FOOTER, footer);
        let own_crc = crc32fast::hash(&[&self.bytes[..self.header_bytes], &self.bytes[start..]].concat());
        let length = (self.bytes.len() - start + FOOTER_TAIL_BYTES) as u32;
        [own_crc, length].into_iter().for_each(|number| self.write_fixed(number));
        self.whole = self.bytes.len();
    }

    fn record(&mut self, kind: u8, payload: &impl Serialize) {
        self.write_record(3, kind, payload);
    }

    /// Each record's CRC covers the whole file up to it.
    fn write_record(&mut self, items: u32, kind: u8, payload: &impl Serialize) {
        rmp::encode::write_array_len(&mut self.bytes, items).expect("writing to memory");
        rmp::encode::write_pfix(&mut self.bytes, kind).expect("writing to memory");
        rmp_serde::encode::write_named(&mut self.bytes, payload).expect("writing to memory");
        self.crc.update(&self.bytes[self.hashed..]);
        self.hashed = self.bytes.len();
        self.write_fixed(self.crc.clone().finalize());
    }

    fn write_fixed(&mut self, number: u32) {
        rmp::encode::write_u32(&mut self.bytes, number).expect("writing to memory");
    }
}
