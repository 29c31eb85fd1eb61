//! Reads a replay's bytes, trusting none of them. It runs no Lua.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use crc32fast::Hasher;
use rmp_serde::decode::Error as DecodeError;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_bytes::ByteBuf;

use super::format::{self, Chunk, FORMAT, Footer, Header, MAX_FILE_BYTES, Reload, Stored, VERSION, decode, kind};
use super::summary::{footer_length, read_footer};
use crate::model::{Buttons, Checksum, MAX_SEATS, Problem, Tick};
use crate::script::{Files, Game, ScriptError};
use crate::sim::{Change, MAX_SECONDS, Setup};

/// For the first files and all reloads together.
const MAX_INFLATED_BYTES: u64 = 64 << 20;
const MAX_RELOADS: usize = 2000;
const MAX_CHANGES: usize = 200_000;
const MAX_RECORD_BYTES: usize = 16 << 20;

/// A replay whose every record has passed its CRC. Cheap to clone.
#[derive(Clone)]
pub struct Replay(Arc<Contents>);

struct Contents {
    bytes: Vec<u8>,
    header: Header,
    files: Files,
    /// Each with its last tick.
    chunks: Vec<(Tick, Chunk)>,
    /// Each with its tick, in order.
    change_ticks: Vec<Tick>,
    changes: Vec<Change>,
    failure: Option<(Vec<Buttons>, ScriptError)>,
    footer: Option<Footer>,
}

fn damaged(why: impl std::fmt::Display) -> Problem {
    Problem::new(format!("the replay is damaged: {why}")).help("copy or download it again")
}

fn newer(what: impl std::fmt::Display) -> Problem {
    Problem::new(format!("the replay is from a newer version of Grandstand ({what})")).help("update Grandstand")
}

fn ran_out(error: &DecodeError) -> bool {
    matches!(error, DecodeError::InvalidMarkerRead(_) | DecodeError::InvalidDataRead(_))
}

/// Reads the header off the front of a file's bytes.
pub(super) fn read_header(bytes: &mut &[u8]) -> Result<Header, Problem> {
    #[derive(serde::Deserialize)]
    struct Label {
        format: String,
        version: u64,
    }
    if bytes.is_empty() {
        return Err(Problem::new("the file is empty").help("a replay is written by `serve`, or by `run -o FILE`"));
    }
    let start = &bytes[..bytes.len().min(32)];
    let looks_like_ours = start.windows(FORMAT.len()).any(|window| window == FORMAT.as_bytes()) && start[0] >= 0x80;
    match decode::<Label>(&mut &bytes[..bytes.len().min(MAX_RECORD_BYTES)]) {
        Ok(label) if label.format == FORMAT && label.version > VERSION.into() => {
            return Err(newer(format!("format {}; this one reads up to {VERSION}", label.version)));
        }
        Ok(label) if label.format == FORMAT && label.version == u64::from(VERSION) => {}
        Err(error) if looks_like_ours && ran_out(&error) => return Err(damaged("it is cut off inside its header")),
        _ if looks_like_ours => return Err(damaged("its header cannot be read")),
        _ => return Err(Problem::new("this is not a Grandstand replay").help("give a .gsr file")),
    }
    let header: Header = decode(bytes).map_err(damaged)?;
    let sound = (1..=240).contains(&header.tick_rate) && (1..=MAX_SEATS).contains(&header.seats.into());
    if sound { Ok(header) } else { Err(damaged("its tick rate or number of seats is impossible")) }
}

/// Splits the bytes after the header into records.
struct Records<'a> {
    file: &'a [u8],
    at: usize,
    crc: Hasher,
    hashed: usize,
}

impl<'a> Records<'a> {
    /// The next record's kind and payload; none if the file ends first.
    fn next(&mut self) -> Result<Option<(u8, &'a [u8])>, Problem> {
        let start = self.at;
        let broken = || damaged(format!("the record at byte {start} fails its check"));
        let (items, kind, payload) = match &self.file[start..] {
            [items @ (0x93 | 0x95), kind @ 0..=0x7f, payload @ ..] => (*items, *kind, payload),
            [] | [0x93 | 0x95] => return Ok(None),
            _ => return Err(broken()),
        };
        let mut rest = payload;
        let stored_crc = decode::<IgnoredAny>(&mut rest).and_then(|_| {
            let payload = &payload[..payload.len() - rest.len()];
            Ok((payload, decode::<u32>(&mut rest)?))
        });
        let (payload, stored_crc) = match stored_crc {
            Ok(read) => read,
            Err(error) if ran_out(&error) => return Ok(None),
            Err(_) => return Err(broken()),
        };
        let covered = start + 2 + payload.len();
        self.crc.update(&self.file[self.hashed..covered]);
        (self.hashed, self.at) = (covered, self.file.len() - rest.len());
        let sound = self.crc.clone().finalize() == stored_crc && (items == 0x95) == (kind == kind::FOOTER);
        if sound && payload.len() <= MAX_RECORD_BYTES { Ok(Some((kind, payload))) } else { Err(broken()) }
    }
}

fn payload<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T, Problem> {
    decode(&mut bytes).map_err(|error| match error {
        DecodeError::Syntax(why) if why.starts_with("unknown variant") => newer("it has a kind of change that is new"),
        error => damaged(error),
    })
}

impl Contents {
    fn read(bytes: &[u8]) -> Result<Contents, Problem> {
        let mut rest = bytes;
        let header = read_header(&mut rest)?;
        let header_bytes = &bytes[..bytes.len() - rest.len()];
        let footer = footer_length(bytes)
            .and_then(|length| read_footer(header_bytes, bytes.get(bytes.len().checked_sub(length)?..)?));
        // A power cut can leave zeros where the last writes should be.
        let written = if footer.is_some() {
            bytes.len()
        } else {
            bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)
        };
        let read = |end: usize| {
            Contents::read_records(
                &bytes[..end.max(header_bytes.len())],
                header.clone(),
                header_bytes.len(),
                footer.clone(),
            )
        };
        read(bytes.len()).or_else(|problem| if written < bytes.len() { read(written) } else { Err(problem) })
    }

    fn read_records(file: &[u8], header: Header, at: usize, footer: Option<Footer>) -> Result<Contents, Problem> {
        let mut records = Records { file, at, crc: Hasher::new(), hashed: 0 };
        let mut allowance = MAX_INFLATED_BYTES;
        let files = match records.next()? {
            Some((kind::FILES, bytes)) => format::inflate(&payload::<ByteBuf>(bytes)?, &mut allowance)
                .map_err(|problem| damaged(problem.message))?,
            Some(_) => return Err(damaged("it has no scripts")),
            None => return Err(damaged("it is cut off inside its scripts")),
        };
        let (chunks, change_ticks, changes) = Default::default();
        let mut contents =
            Contents { bytes: Vec::new(), header, files, chunks, change_ticks, changes, failure: None, footer: None };
        let (mut files, mut reloads) = (contents.files.clone(), 0);
        while let Some((kind, bytes)) = records.next()? {
            match kind {
                kind::FOOTER => return contents.close(footer, file.len() - records.at),
                _ if contents.failure.is_some() => return Err(damaged("it goes on after its failure")),
                kind::CHUNK => contents.add_chunk(payload(bytes)?)?,
                kind::CHANGE => payload(bytes).and_then(|(tick, stored)| contents.add_change(tick, restore(stored)))?,
                kind::MARK => payload(bytes)
                    .and_then(|(tick, at, label)| contents.add_change(tick, Change::Mark { at, label }))?,
                kind::RELOAD if reloads == MAX_RELOADS => {
                    return Err(format!("the replay has over {MAX_RELOADS} reloads").into());
                }
                kind::RELOAD => {
                    let Reload(tick, changed, gone) = payload(bytes)?;
                    let gone: std::collections::BTreeSet<String> = gone.into_iter().collect();
                    files.retain(|path, _| !gone.contains(path));
                    files
                        .append(format::inflate(&changed, &mut allowance).map_err(|problem| damaged(problem.message))?);
                    files.check().map_err(|problem| damaged(problem.message))?;
                    contents.add_change(tick, Change::Reload { files: files.clone() })?;
                    reloads += 1;
                }
                kind::FAILURE => contents.failure = Some(payload(bytes)?),
                _ if kind >= kind::FIRST_ANNOTATION => {}
                _ => return Err(newer(format!("it has a record of kind {kind}"))),
            }
        }
        // With a sound footer at its end, a file was not cut: some length in it is wrong.
        if footer.is_some() {
            Err(damaged(format!("the record at byte {} fails its check", records.at)))
        } else {
            Ok(contents)
        }
    }

    fn ticks(&self) -> Tick {
        self.chunks.last().map_or(Tick(0), |(last, _)| *last)
    }

    fn add_chunk(&mut self, chunk: Chunk) -> Result<(), Problem> {
        let (Chunk(ticks, inputs, _), rate) = (&chunk, self.header.tick_rate);
        let places: u64 = inputs.iter().step_by(2).map(|skipped| u64::from(*skipped) + 1).sum();
        let fits = (1..=rate).contains(ticks)
            && inputs.len().is_multiple_of(2)
            && places <= u64::from(*ticks) * u64::from(self.header.seats);
        if !fits || self.ticks().0 + ticks > MAX_SECONDS * rate || self.chunks.len() > 2 * MAX_SECONDS as usize {
            return Err(damaged("a chunk claims more ticks than there can be"));
        }
        self.chunks.push((Tick(self.ticks().0 + ticks), chunk));
        Ok(())
    }

    fn add_change(&mut self, tick: Tick, change: Change) -> Result<(), Problem> {
        if tick <= self.ticks() || self.change_ticks.last().is_some_and(|last| tick < *last) {
            return Err(damaged("its changes are out of order"));
        }
        if self.changes.len() == MAX_CHANGES {
            return Err(format!("the replay has over {MAX_CHANGES} joins and other changes").into());
        }
        self.change_ticks.push(tick);
        self.changes.push(change);
        Ok(())
    }

    /// `left` bytes follow the footer's CRC.
    fn close(mut self, footer: Option<Footer>, left: usize) -> Result<Contents, Problem> {
        match (footer, left) {
            (None, ..format::FOOTER_TAIL_BYTES) => {}
            (Some(footer), format::FOOTER_TAIL_BYTES) if footer.ticks == self.ticks() => self.footer = Some(footer),
            _ => return Err(damaged("its footer fails its check, or something follows it")),
        }
        Ok(self)
    }
}

fn restore(stored: Stored) -> Change {
    match stored {
        Stored::Join { seat, holder } => Change::Join { seat, holder },
        Stored::Leave { seat } => Change::Leave { seat },
        Stored::TakeOver { seat, holder } => Change::TakeOver { seat, holder },
        Stored::Rename { seat, name } => Change::Rename { seat, name },
        Stored::Set { params } => Change::Set { params },
        Stored::NpcFailed { seat, error } => Change::NpcFailed { seat, error },
    }
}

/// Opens a replay's file, with a message for each way in which that goes wrong.
pub(super) fn open_file(path: &Path) -> anyhow::Result<(std::fs::File, std::fs::Metadata)> {
    if path.is_dir() {
        let problem = Problem::new(format!("{} is a folder", path.display()));
        return Err(problem.help("give a .gsr file; `grandstand list FOLDER` shows those in a folder").into());
    }
    let file = std::fs::File::open(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => Problem::new(format!("there is no file {}", path.display()))
            .help("check the path; `grandstand list` shows the replays in ./replays"),
        _ => Problem::new(format!("cannot read {}: {error}", path.display())),
    })?;
    let metadata = file.metadata()?;
    if metadata.len() > MAX_FILE_BYTES {
        return Err(Problem::new(format!(
            "{} is over the {} MiB that a replay may be",
            path.display(),
            MAX_FILE_BYTES >> 20
        ))
        .into());
    }
    Ok((file, metadata))
}

impl Replay {
    pub fn open(path: &Path) -> anyhow::Result<Replay> {
        let mut bytes = Vec::new();
        open_file(path)?
            .0
            .take(MAX_FILE_BYTES)
            .read_to_end(&mut bytes)
            .with_context(|| format!("cannot read {}", path.display()))?;
        Replay::parse(&bytes).with_context(|| path.display().to_string())
    }

    pub fn parse(bytes: &[u8]) -> Result<Replay, Problem> {
        Contents::read(bytes).map(|contents| Replay(Arc::new(Contents { bytes: bytes.into(), ..contents })))
    }

    /// The file that it was read from.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub fn header(&self) -> &Header {
        &self.0.header
    }

    pub fn footer(&self) -> Option<&Footer> {
        self.0.footer.as_ref()
    }

    /// False if it is cut off, or still being written.
    pub fn complete(&self) -> bool {
        self.0.footer.is_some()
    }

    /// The last tick that it can play to.
    pub fn ticks(&self) -> Tick {
        self.0.ticks()
    }

    pub fn setup(&self) -> Setup {
        let Header { seed, params, npcs, holders, .. } = self.header().clone();
        Setup { seed, params, npcs, holders }
    }

    /// The files that the match started with.
    pub fn files(&self) -> &Files {
        &self.0.files
    }

    /// Compiles those files, and runs `rules.lua` for its declaration.
    pub fn game(&self) -> anyhow::Result<Game> {
        let (header, game) = (self.header(), Game::new(&self.header().game, self.files().clone())?);
        if game.info().tick_rate != header.tick_rate
            || game.info().seat_count(&header.params) != usize::from(header.seats)
        {
            return Err(damaged("its header does not match its rules").into());
        }
        Ok(game)
    }

    /// The changes that took effect as this tick began.
    pub fn changes_at(&self, tick: Tick) -> &[Change] {
        let ticks = &self.0.change_ticks;
        &self.0.changes[ticks.partition_point(|at| *at < tick)..ticks.partition_point(|at| *at <= tick)]
    }

    /// The inputs of the tick after the last, and the error that it ended in.
    pub fn failure(&self) -> Option<(&[Buttons], &ScriptError)> {
        self.0.failure.as_ref().map(|(inputs, error)| (&inputs[..], error))
    }

    pub fn cursor(&self) -> Cursor {
        let inputs = vec![Buttons::NONE; self.header().seats.into()];
        Cursor { replay: self.clone(), tick: Tick(0), chunk: 0, pair: 0, place: 0, inputs }
    }
}

/// Goes through a replay's record of each tick.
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
    /// The next tick's changes, and each seat's buttons in it.
    pub fn advance(&mut self) -> Option<(&[Change], &[Buttons])> {
        let chunks = &self.replay.0.chunks;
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
        if replay.header() == self.replay.header() && replay.0.chunks.len() >= self.replay.0.chunks.len() {
            self.replay = replay.clone();
        }
    }

    /// At the end of a chunk: its checksum, which is missing only where the state had none.
    pub(super) fn checksum(&self) -> Option<Option<Checksum>> {
        self.replay.0.chunks.get(self.chunk).filter(|(last, _)| *last == self.tick).map(|(_, chunk)| chunk.2)
    }
}
