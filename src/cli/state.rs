//! `grandstand state`.

use super::options::Json;
use super::source::{self, Source};
use super::{output, report};
use crate::model::Time;
use crate::replay::Playback;

/// Print a replay's state as JSON
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand state match.gsr --at 1:23.5
  grandstand state latest --at 2004t | jq .players")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// As 83.5, 1:23.5 or, in ticks, 2004t [default: the end]
    #[arg(long, value_name = "TIME")]
    at: Option<Time>,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let replay = args.source.open()?;
    let tick = args.at.map_or(Ok(replay.ticks()), |time| source::tick(&replay, time))?;
    let mut playback = Playback::start(&replay)?;
    let reached = playback.seek(tick);
    report::remarks(&mut playback.sim);
    reached?;
    output::json(&playback.sim.state()?)
}
