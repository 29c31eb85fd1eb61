//! `grandstand tournament`.

use super::options::{Json, Lineup, Series};
use super::{output, report};
use crate::analysis::tournament::tournament;
use crate::model::Problem;
use crate::sim::Setup;

/// Rate a game's NPCs against each other
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand tournament bomber
  grandstand tournament snake --npc ace,classic,./mine.lua --matches 300")]
pub struct Args {
    #[command(flatten)]
    lineup: Lineup,
    #[command(flatten)]
    series: Series,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (game, base) = args.lineup.load(args.series.seed)?;
    let bar = report::progress_bar(args.series.matches, "matches");
    let rated = tournament(&game, &base, args.series.matches, args.series.ticks, &|| bar.inc(1))?;
    drop(bar);
    for (npc, failure) in rated.iter().filter_map(|entrant| Some((&entrant.npc, entrant.failure.as_ref()?))) {
        let command = args.lineup.reproduce(
            "run",
            &Setup { seed: failure.seed, npcs: failure.npcs.clone(), ..base.clone() },
            &[],
        );
        output::note(format!("warning: in a match of {npc}'s, {}\n  {command}", failure.error));
    }
    if rated.iter().all(|entrant| entrant.matches == 0) {
        return Err(Problem::new("every match ended in an error").into());
    }
    if args.format.json {
        return output::json(&rated);
    }
    let mut table = output::table(["NPC", "rating", "wins", "matches", "win rate (95%)", "mean score"]);
    for entrant in &rated {
        table.add_row([
            entrant.npc.clone(),
            format!("{:.1} ± {:.1}", entrant.rating, entrant.uncertainty),
            entrant.wins.to_string(),
            entrant.matches.to_string(),
            report::percent(entrant.win_rate),
            format!("{:.1}", entrant.mean_score),
        ]);
    }
    report::align_right(&mut table, 1..6);
    output::say(table.trim_fmt())
}
