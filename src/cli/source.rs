//! Finding the replay that FILE names, and a moment and a seat in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::output;
use crate::analysis::listing::played;
use crate::analysis::roster::Roster;
use crate::model::{Problem, Seat, Tick, Time, closest};
use crate::replay::{Folder, Replay, Summary, download};

pub const DEFAULT_FOLDER: &str = "replays";

/// One replay, as every command takes it.
#[derive(clap::Args)]
pub struct Source {
    /// A .gsr file, a replay's id or URL, or `latest`: the newest finished replay
    pub file: String,
    #[command(flatten)]
    pub library: Library,
}

/// Where `latest` and ids are looked up.
#[derive(clap::Args)]
pub struct Library {
    /// Your name in the match: picks your seat, and your latest replay
    #[arg(long, value_name = "NAME")]
    pub player: Option<String>,
    /// The folder that holds `latest`
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    pub replays: PathBuf,
}

impl Source {
    pub fn open(&self) -> anyhow::Result<Replay> {
        self.library.open(&self.file)
    }

    /// The seat that `--player` held at that tick, or else longest.
    pub fn seat(&self, replay: &Replay, at: Option<Tick>) -> anyhow::Result<Option<Seat>> {
        let seat = self.library.player.as_deref().map(|name| Roster::of(replay).seat_of(name, at));
        Ok(seat.transpose()?)
    }
}

impl Library {
    /// Says on standard error if the replay is cut off.
    pub fn open(&self, file: &str) -> anyhow::Result<Replay> {
        let replay = self.open_quietly(file)?;
        if !replay.complete() {
            let end = replay.ticks().clock(replay.header().tick_rate);
            output::note(format!("note: {file} is cut off or still being written, and goes as far as {end}"));
        }
        Ok(replay)
    }

    pub fn open_quietly(&self, file: &str) -> anyhow::Result<Replay> {
        self.locate(file)?.map_or_else(|| download(file), |path| Replay::open(&path))
    }

    /// The file on this machine that `file` stands for. A URL has none.
    pub fn locate(&self, file: &str) -> anyhow::Result<Option<PathBuf>> {
        if file.starts_with("http://") || file.starts_with("https://") {
            return Ok(None);
        }
        if file == "latest" {
            return self.latest().map(Some);
        }
        let by_id = Folder::new(&self.replays).path_of(file).filter(|path| !Path::new(file).exists() && path.exists());
        let path = by_id.unwrap_or_else(|| file.into());
        if !path.exists()
            && let Some(meant) = likely_meant(&path)
        {
            return Err(Problem::new(format!("there is no file {file}"))
                .help(format!("did you mean {}?", meant.display()))
                .into());
        }
        Ok(Some(path))
    }

    /// The files, with each folder replaced by the finished replays in it, and whether each was named by itself.
    pub fn expand(&self, files: &[String]) -> anyhow::Result<Vec<(String, bool)>> {
        let mut expanded = Vec::new();
        for file in files {
            if Path::new(file).is_dir() {
                let replays = list(Path::new(file))?.into_iter().filter(|summary| self.wants(summary));
                expanded.extend(replays.map(|summary| (summary.path.display().to_string(), false)));
            } else {
                expanded.push((file.clone(), true));
            }
        }
        Ok(expanded)
    }

    fn wants(&self, summary: &Summary) -> bool {
        summary.footer.is_some() && self.player.as_deref().is_none_or(|name| played(summary, name))
    }

    fn latest(&self) -> anyhow::Result<PathBuf> {
        let replays = if self.replays.is_dir() { Folder::new(&self.replays).list()?.replays } else { Vec::new() };
        let latest = replays.iter().find(|summary| self.wants(summary)).ok_or_else(|| {
            let of = self.player.as_ref().map_or(String::new(), |name| format!(" in which {name} played"));
            let help = match replays.is_empty() && replays_lie_here() {
                true => "this folder has replays: give one's name, or add `--replays .`",
                false => "`grandstand list` shows what there is, and --replays DIR looks in another folder",
            };
            Problem::new(format!("{} holds no finished replay{of}", self.replays.display())).help(help)
        })?;
        Ok(latest.path.clone())
    }
}

/// A folder's replays, newest first. Damaged files are noted on standard error.
pub fn list(folder: &Path) -> anyhow::Result<Vec<Arc<Summary>>> {
    let listing = Folder::new(folder).list()?;
    for (path, reason) in &listing.damaged {
        output::note(format!("note: skipped {}: {reason}", path.display()));
    }
    Ok(listing.replays)
}

/// Whether the current folder has any, as it does for someone who was sent a file.
pub fn replays_lie_here() -> bool {
    Folder::new(".").list().is_ok_and(|listing| !listing.replays.is_empty())
}

/// The replay beside a missing file whose name is nearly the same.
fn likely_meant(missing: &Path) -> Option<PathBuf> {
    let replays = Folder::new(missing.with_file_name(".")).list().ok()?.replays;
    let names = replays.iter().filter_map(|summary| summary.path.file_stem()?.to_str());
    let name = closest(missing.file_stem()?.to_str()?, names)?;
    Some(missing.with_file_name(format!("{name}.gsr"))).filter(|meant| meant.exists())
}

/// The tick that `time` stands for, if the replay goes that far.
pub fn tick(replay: &Replay, time: Time) -> Result<Tick, Problem> {
    let (rate, end) = (replay.header().tick_rate, replay.ticks());
    let tick = time.tick(rate);
    if tick > end {
        let past = Problem::new(format!("{} is past the end of this replay", tick.clock(rate)));
        return Err(past.help(format!("it ends at {} ({end}t)", end.clock(rate))));
    }
    Ok(tick)
}

/// Reads the value of `--speed`.
pub fn speed(text: &str) -> Result<f64, String> {
    let speed = text.trim_end_matches(['x', '×']).parse().ok().filter(|speed| (0.05..=64.0).contains(speed));
    speed.ok_or_else(|| "a speed is a number from 0.05 to 64, such as 0.5 or 4".into())
}
