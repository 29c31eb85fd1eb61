//! What a replay is, from the two small pieces at the ends of its file.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::format::{Footer, Header};
use super::framing::{footer_length, read_footer, read_header};
use super::reader::{Replay, open_file};
use crate::model::Tick;

/// Enough for the header and the footer of nearly every match.
const PIECE_BYTES: u64 = 2048;

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub path: PathBuf,
    pub size: u64,
    pub header: Header,
    /// Missing if the file is cut off, or still being written.
    pub footer: Option<Footer>,
    pub ticks: Tick,
}

impl Summary {
    pub fn read(path: &Path) -> anyhow::Result<Summary> {
        let (mut file, metadata) = open_file(path)?;
        let size = metadata.len();
        let mut piece = |from: u64, length: u64| {
            let mut bytes = vec![0; length.min(size.checked_sub(from)?) as usize];
            file.seek(SeekFrom::Start(from)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
        };
        let mut ends = || {
            let head = piece(0, PIECE_BYTES)?;
            let mut rest = &head[..];
            let header = read_header(&mut rest).ok()?;
            let mut tail = piece(size.saturating_sub(PIECE_BYTES), PIECE_BYTES)?;
            let length = footer_length(&tail)?;
            if length > tail.len() {
                tail = piece(size.checked_sub(length as u64)?, length as u64)?;
            }
            Some((header, read_footer(&head[..head.len() - rest.len()], &tail[tail.len() - length..])?))
        };
        Ok(match ends() {
            Some((header, footer)) => {
                Summary { path: path.into(), size, header, ticks: footer.ticks, footer: Some(footer) }
            }
            None => Summary::of(&Replay::open(path)?, path),
        })
    }

    pub fn of(replay: &Replay, path: &Path) -> Summary {
        let (header, footer) = (replay.header().clone(), replay.footer().cloned());
        Summary { path: path.into(), size: replay.bytes().len() as u64, header, footer, ticks: replay.ticks() }
    }
}
