//! `grandstand diff`.

use serde_json::Value;

use super::options::Json;
use super::output;
use super::source::Library;
use crate::analysis::diff::{Diff, diff};

const LONGEST_VALUE: usize = 100;

/// Find where two replays part, and why
///
/// The exit status is 0 whether or not they differ.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand diff match.gsr whatif.gsr
  grandstand diff latest friend.gsr --json")]
pub struct Args {
    /// A .gsr file, a replay's id or URL, or `latest`
    a: String,
    /// The one to compare it with
    b: String,
    #[command(flatten)]
    library: Library,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (a, b) = (args.library.open(&args.a)?, args.library.open(&args.b)?);
    let diff = diff(&a, &b)?;
    if args.format.json {
        return output::json(&diff);
    }
    let games = [&a, &b].map(|replay| output::one_line(&replay.header().game));
    // A copy of a game under another name is worth comparing, and has the same parameters.
    if games[0] != games[1] && diff.params.iter().any(|param| param.a.is_null() || param.b.is_null()) {
        return output::say(format!("They are matches of different games: {} and {}.", games[0], games[1]));
    }
    output::say(parting(&diff, [&args.a, &args.b], a.header().tick_rate))?;

    let mut table = output::table(["what differed", &args.a, &args.b]);
    for (kind, things) in [("", &diff.setup), ("parameter ", &diff.params), ("script ", &diff.scripts)] {
        table.add_rows(things.iter().map(|thing| [format!("{kind}{}", thing.name), brief(&thing.a), brief(&thing.b)]));
    }
    let held = |buttons: &[String]| if buttons.is_empty() { "(none)".into() } else { buttons.join(" + ") };
    for inputs in &diff.inputs {
        table.add_row([
            format!("buttons of seat {} at {}t", inputs.seat, inputs.tick),
            held(&inputs.a),
            held(&inputs.b),
        ]);
    }
    if table.is_empty() { Ok(()) } else { output::say(format!("\n{}", table.trim_fmt())) }
}

/// Where the two matches, called `names`, first differ, in words.
pub fn parting(diff: &Diff, names: [&str; 2], tick_rate: u32) -> String {
    let Some(tick) = diff.tick else {
        return format!("The two are the same match, over all {} ticks.", diff.ticks[0]);
    };
    let Some(path) = &diff.path else {
        let first = usize::from(diff.ticks[1] < diff.ticks[0]);
        let end = diff.ticks[first];
        return format!("They are the same until {} ends, at {} ({end}t).", names[first], end.clock(tick_rate));
    };
    let moment = format!("They part at {} ({tick}t), in {path}", tick.clock(tick_rate));
    if diff.a == diff.b {
        return format!("{moment}, though the state stays the same.");
    }
    let width = names.map(|name| name.chars().count()).into_iter().max().unwrap_or(0);
    format!("{moment}:\n  {:width$}  {}\n  {:width$}  {}", names[0], brief(&diff.a), names[1], brief(&diff.b))
}

fn brief(value: &Value) -> String {
    let text = match value {
        Value::Null => "(absent)".into(),
        Value::String(text) => output::one_line(text),
        other => other.to_string(),
    };
    match text.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
