//! `grandstand events`.

use std::collections::BTreeSet;

use super::options::Json;
use super::source::Source;
use super::{output, report};
use crate::analysis::roster::same_name;
use crate::model::{Event, Seat, did_you_mean};
use crate::replay::Playback;
use crate::sim::Sim;

/// List what happened in a replay
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand events match.gsr
  grandstand events latest --player Ada --kind kill --json")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Only events of these kinds
    #[arg(long, value_name = "KIND[,KIND…]", value_delimiter = ',')]
    kind: Vec<String>,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let replay = args.source.open()?;
    args.source.seat(&replay, None)?;
    let mut playback = Playback::start(&replay)?;
    let mut events = Vec::new();
    // A game may emit kinds that it does not declare.
    let mut kinds: BTreeSet<String> = playback.sim.info().events.keys().cloned().collect();
    loop {
        kinds.extend(playback.sim.events().iter().map(|event| event.kind.clone()));
        for event in playback.sim.events().iter().filter(|event| args.wants(event, &playback.sim)) {
            if args.format.json { events.push(event.clone()) } else { output::say(describe(event, &playback.sim))? }
        }
        report::remarks(&mut playback.sim);
        if !playback.step()? {
            break;
        }
    }
    for kind in args.kind.iter().filter(|kind| !kinds.contains(*kind)) {
        let help = did_you_mean(kind, kinds.iter().map(String::as_str));
        output::note(format!("note: this match has no kind of event `{kind}`; {help}"));
    }
    if args.format.json { output::json(&events) } else { Ok(()) }
}

impl Args {
    fn wants(&self, event: &Event, sim: &Sim) -> bool {
        let involves = |player: &str| {
            let named = event.fields.get("name").and_then(|name| name.as_str()).map(String::from);
            let holders = [event.seat(), event.target()].into_iter().flatten().map(|seat| name_of(sim, seat));
            holders.chain(named).any(|name| same_name(&name, player))
        };
        (self.kind.is_empty() || self.kind.contains(&event.kind))
            && self.source.library.player.as_deref().is_none_or(involves)
    }
}

fn name_of(sim: &Sim, seat: Seat) -> String {
    sim.seats()[seat.index()].holder.name.clone()
}

fn describe(event: &Event, sim: &Sim) -> String {
    let field = |(name, value): (&String, &serde_json::Value)| match (name.as_str(), event.seat(), event.target()) {
        ("seat", Some(seat), _) | ("target", _, Some(seat)) => format!("{name}={}", name_of(sim, seat)),
        _ => format!(
            "{name}={}",
            value.as_f64().map_or_else(|| value.to_string(), |number| ((number * 100.0).round() / 100.0).to_string())
        ),
    };
    let fields = || event.fields.iter().map(field).collect::<Vec<_>>().join("  ");
    let text = sim.info().describe(event, |seat| name_of(sim, seat)).unwrap_or_else(fields);
    output::one_line(format!("{:>9}  {:<10} {text}", event.tick.clock(sim.info().tick_rate), event.kind).trim_end())
}
