//! `grandstand highlights`.

use super::options::Json;
use super::output;
use super::source::Source;
use crate::analysis::highlights::highlights_of;

/// Rank a replay's best moments, with the reason for each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand highlights latest
  grandstand highlights match.gsr --top 3 --json
  grandstand highlights latest --player Ada")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Show at most this many
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=200))]
    top: u16,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let replay = args.source.open()?;
    let mut ranked = highlights_of(&replay, args.source.library.player.as_deref())?;
    ranked.truncate(args.top.into());
    if args.format.json {
        return output::json(&ranked);
    }
    if ranked.is_empty() {
        return output::say(
            "No highlights: they come from marks, changes of the lead, and events that have a `drama`.",
        );
    }
    let rate = replay.header().tick_rate;
    let mut table = output::table(["#", "from", "to", "why"]);
    for (rank, highlight) in (1..).zip(ranked) {
        let reason = output::one_line(&highlight.reason);
        table.add_row([format!("{rank}"), highlight.from.clock(rate), highlight.to.clock(rate), reason]);
    }
    output::say(table.trim_fmt())
}
