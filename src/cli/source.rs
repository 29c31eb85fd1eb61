//! Finding the replay that FILE names, and a moment and a seat in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;

use super::output;
use crate::analysis::roster::{Roster, same_name};
use crate::model::{Problem, Seat, Tick, Time};
use crate::replay::{Folder, Replay, Summary};

/// Far more than an hour of 64 seats takes.
const LARGEST_DOWNLOAD: u64 = 256 << 20;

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
    #[arg(long, value_name = "DIR", default_value = "replays")]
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
        Ok(Some(by_id.unwrap_or_else(|| file.into())))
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
            Problem::new(format!("{} holds no finished replay{of}", self.replays.display()))
                .help("`grandstand list` shows what there is, and --replays DIR looks in another folder")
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

/// Whether a holder of this name is in the results.
pub fn played(summary: &Summary, name: &str) -> bool {
    let results = summary.footer.iter().flat_map(|footer| &footer.results).map(|line| &line.name);
    results.chain(summary.header.holders.values().map(|holder| &holder.name)).any(|held| same_name(held, name))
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

fn download(url: &str) -> anyhow::Result<Replay> {
    #[expect(deprecated, reason = "its successor, aws-lc, is a far larger build")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider.into());
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_global(Some(Duration::from_secs(120)));
    let bytes = (config.build().new_agent().get(file_url(url)).call())
        .and_then(|mut response| response.body_mut().with_config().limit(LARGEST_DOWNLOAD).read_to_vec())
        .map_err(|error| {
            Problem::new(format!("cannot fetch {url}: {error}")).help(match error {
                ureq::Error::StatusCode(_) => "check the link; a match has a replay only once it has ended",
                _ => "check the link, and that its server is running",
            })
        })?;
    Replay::parse(&bytes).with_context(|| format!("cannot read {url}"))
}

/// A replay's page, `…/replay/ID?t=…`, has its file at `…/api/replays/ID`. Any other URL is taken to be the file.
fn file_url(url: &str) -> String {
    let path = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
    match path.rsplit_once("/replay/") {
        Some((base, id)) if !id.contains(['/', '.']) => format!("{base}/api/replays/{id}"),
        _ => url.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_leads_to_its_file() {
        assert_eq!(file_url("https://x.test/arcade/replay/ab-1?t=1:23#top"), "https://x.test/arcade/api/replays/ab-1");
        for url in ["http://x.test/api/replays/ab-1", "http://x.test/replay/final.gsr?key=1"] {
            assert_eq!(file_url(url), url);
        }
    }
}
