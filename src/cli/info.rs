//! `grandstand info`.

use serde_json::json;

use super::options::Json;
use super::source::Source;
use super::{output, report};
use crate::analysis::results::results;
use crate::replay::Ending;

/// Describe a replay
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand info match.gsr
  grandstand info latest --json")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let replay = args.source.open()?;
    args.source.seat(&replay, None)?;
    let (header, footer) = (replay.header(), replay.footer());
    let (results, team_scores) = results(&replay)?;
    let files: Vec<&str> = replay.files().iter().map(|(path, _)| path).collect();
    if args.format.json {
        let mut json = json!(header);
        let more = json!({
            "ticks": replay.ticks(),
            "complete": replay.complete(),
            "checksum": footer.map(|footer| footer.checksum),
            "ending": footer.map(|footer| footer.ending),
            "error": footer.and_then(|footer| footer.error.as_ref()),
            "results": results,
            "team_scores": team_scores,
            "size": replay.bytes().len(),
            "files": files,
        });
        more.as_object().into_iter().flatten().for_each(|(name, value)| json[name] = value.clone());
        return output::json(&json);
    }
    let ending = match footer.map(|footer| footer.ending) {
        Some(Ending::Finished) => "",
        Some(Ending::Stopped) => ", stopped early",
        Some(Ending::Failed) => ", ended by an error",
        None => ", cut off",
    };
    let started = jiff::Timestamp::from_millisecond(header.started as i64).unwrap_or_default();
    let params: Vec<String> = header.params.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let facts = [
        ("game", format!("{} ({})", header.title, header.game)),
        ("match", header.id.clone()),
        (
            "fork of",
            header
                .parent
                .as_ref()
                .map_or(String::new(), |parent| format!("{} at {}", parent.id, parent.tick.clock(header.tick_rate))),
        ),
        ("room", header.room.clone().unwrap_or_default()),
        (
            "started",
            started.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S %Z").to_string(),
        ),
        (
            "length",
            format!(
                "{} ({} ticks at {} a second){ending}",
                replay.ticks().clock(header.tick_rate),
                replay.ticks(),
                header.tick_rate
            ),
        ),
        ("seed", header.seed.to_string()),
        ("set", params.join(" ")),
        (
            "size",
            format!(
                "{:.1} KB, with {}",
                replay.bytes().len() as f64 / 1000.0,
                report::count(files.len(), "game file", "game files")
            ),
        ),
    ];
    for (name, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
        output::say(format!("{name:<8} {}", output::one_line(fact)))?;
    }
    output::say("")?;
    report::results(&results, &team_scores, header)?;
    footer
        .and_then(|footer| footer.error.as_ref())
        .iter()
        .try_for_each(|error| output::say(format!("\nerror: {error}")))
}
