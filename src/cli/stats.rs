//! `grandstand stats`.

use std::collections::BTreeSet;
use std::io::IsTerminal;

use anyhow::Context;
use comfy_table::Table;
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde_json::json;

use super::options::{Json, Save, output_help};
use super::output;
use super::report::{align_right, progress_bar, you};
use super::source::Library;
use crate::analysis::chart;
use crate::analysis::roster::same_name;
use crate::analysis::stats::{Counts, Figures, MatchStats, Total, report, totals};
use crate::model::{Problem, did_you_mean, score_text};

/// With more rivals than this, who beat whom is a list and not a grid.
const GRID: usize = 10;

/// Show each holder's score, events, victims and actions a minute, in one replay or many
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand stats latest
  grandstand stats replays --player Aiko
  grandstand stats replays/*.gsr -o season.csv
  grandstand stats match.gsr -o scores.svg")]
#[command(mut_arg(
    "output",
    output_help("Save a .csv with a row for each holder of each match, or the chart as .svg")
))]
pub struct Args {
    /// .gsr files or folders of them, replays' ids or URLs, or `latest`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    #[command(flatten)]
    library: Library,
    #[command(flatten)]
    save: Save,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let file = args.save.figures()?;
    let matches = measure(&args)?;
    let totals = totals(&matches);
    let charts = report::charts(&matches, &totals, args.library.player.as_deref());

    if let Some(file) = file {
        file.write(&if args.save.is_chart() { chart::svg(&charts).into() } else { report::csv(&matches) })?;
    }
    if args.format.json {
        return output::json(&json!({ "matches": matches, "totals": totals }));
    }
    if let Some(path) = &args.save.output {
        return output::say(format!("saved {}", path.display()));
    }
    let terminal = std::io::stdout().is_terminal();
    let width = ratatui::crossterm::terminal::size().ok().filter(|_| terminal).map_or(80, |size| size.0.min(140));
    for (totals, chart) in totals.chunk_by(|a, b| a.game == b.game).zip(&charts) {
        let of_game: Vec<&MatchStats> = matches.iter().filter(|stats| stats.game == totals[0].game).collect();
        let length = of_game[0].ticks.clock(of_game[0].tick_rate);
        let extent = if of_game.len() == 1 { length } else { format!("{} matches", of_game.len()) };
        output::say(format!("{}, {extent}\n", of_game[0].title))?;
        output::say(standings(totals, &of_game, args.library.player.as_deref()).trim_fmt())?;
        for (title, table) in [("Events: made / suffered", events(totals)), ("Who beat whom", victims(totals))] {
            if let Some(table) = table {
                output::say(format!("\n{title}\n{}", table.trim_fmt()))?;
            }
        }
        output::say(format!("\n{}", chart.y.label))?;
        output::raw(format!("{}\n", chart.text(width.into(), terminal)))?;
    }
    Ok(())
}

/// Oldest first. Among many files, one that cannot be read is only noted.
fn measure(args: &Args) -> anyhow::Result<Vec<MatchStats>> {
    let files = args.library.expand(&args.files)?;
    let bar = if files.len() > 1 { progress_bar(files.len() as u64, "replays") } else { ProgressBar::hidden() };
    let of = |(file, named): &(String, bool)| {
        let stats = args
            .library
            .open(file)
            .and_then(|replay| MatchStats::of(&replay).with_context(|| format!("cannot play {file}")));
        bar.inc(1);
        match stats {
            Err(error) if !named => bar.suspend(|| output::note(format!("note: skipped {file}: {error:#}"))),
            stats => return Some(stats),
        }
        None
    };
    let matches: anyhow::Result<Vec<MatchStats>> = files.par_iter().filter_map(of).collect();
    bar.finish_and_clear();
    let mut matches = matches?;
    if let Some(name) = &args.library.player {
        let names =
            |stats: &MatchStats| stats.holders.iter().map(|holder| holder.result.name.clone()).collect::<Vec<_>>();
        let all: BTreeSet<String> = matches.iter().flat_map(names).collect();
        matches.retain(|stats| names(stats).iter().any(|held| same_name(held, name)));
        if matches.is_empty() {
            let absent = Problem::new(format!("nobody called {name} played"));
            return Err(absent.help(did_you_mean(name, all.iter().map(String::as_str))).into());
        }
    }
    if matches.is_empty() {
        return Err(Problem::new(format!("{} holds no replays", args.files.join(", ")))
            .help("give .gsr files, or `latest`")
            .into());
    }
    matches.sort_by_key(|stats| stats.started);
    Ok(matches)
}

/// A table whose first column is names, and the rest figures.
fn figures_table(header: impl IntoIterator<Item = String>, rows: impl Iterator<Item = Vec<String>>) -> Table {
    let mut table = output::table(header);
    table.add_rows(rows.map(|row| row.into_iter().map(|cell| output::one_line(&cell))));
    let figures = 1..table.column_count();
    align_right(&mut table, figures);
    table
}

fn standings(totals: &[Total], matches: &[&MatchStats], player: Option<&str>) -> Table {
    let first = if matches.len() == 1 { ["seat", "rank", "score"] } else { ["matches", "wins", "mean score"] };
    let header = ["holder"].into_iter().chain(first).chain(["beat", "died", "actions/min", "played"]);
    let rows = totals.iter().map(|total| {
        let Figures { seconds, actions_a_minute, deaths, beat, .. } = &total.figures;
        let best = matches[0].holders.iter().map(|holder| &holder.result).find(|line| line.name == total.name);
        let [first, second] = match best.filter(|_| matches.len() == 1) {
            Some(line) => [line.seat.to_string(), line.rank.to_string()],
            None => [total.matches.to_string(), total.wins.to_string()],
        };
        let beaten: u32 = beat.iter().filter(|(name, _)| **name != total.name).map(|(_, times)| times).sum();
        let seconds = seconds.round() as u64;
        vec![
            total.label() + you(&total.name, player),
            first,
            second,
            score_text(total.score / f64::from(total.matches)),
            beaten.to_string(),
            deaths.to_string(),
            format!("{actions_a_minute:.0}"),
            format!("{}:{:02}", seconds / 60, seconds % 60),
        ]
    });
    figures_table(header.map(String::from), rows)
}

fn times(counts: &Counts, key: &str) -> u32 {
    counts.get(key).copied().unwrap_or(0)
}

fn events(totals: &[Total]) -> Option<Table> {
    let kinds = |of: fn(&Figures) -> &Counts| {
        totals.iter().flat_map(move |total| of(&total.figures).keys()).collect::<BTreeSet<_>>()
    };
    let suffered = kinds(|figures| &figures.suffered);
    let all = &kinds(|figures| &figures.made) | &suffered;
    let rows = totals.iter().map(|total| {
        let cells = all.iter().map(|kind| match times(&total.figures.made, kind) {
            made if suffered.contains(kind) => format!("{made} / {}", times(&total.figures.suffered, kind)),
            made => made.to_string(),
        });
        [total.label()].into_iter().chain(cells).collect()
    });
    (!all.is_empty())
        .then(|| figures_table([String::new()].into_iter().chain(all.iter().map(|kind| kind.to_string())), rows))
}

fn victims(totals: &[Total]) -> Option<Table> {
    totals.iter().find(|total| !total.figures.beat.is_empty())?;
    if totals.len() > GRID {
        let mut table = output::table(["holder", "most often beat"]);
        for total in totals.iter().filter(|total| !total.figures.beat.is_empty()) {
            let mut beaten: Vec<_> = total.figures.beat.iter().collect();
            beaten.sort_by_key(|(_, times)| std::cmp::Reverse(**times));
            let beaten: Vec<String> = beaten.iter().take(4).map(|(name, times)| format!("{name} ×{times}")).collect();
            table.add_row([total.label(), beaten.join(", ")].map(|cell| output::one_line(&cell)));
        }
        return Some(table);
    }
    // Columns go by letter, since a row of names is too wide for a terminal.
    let letters = || ('a'..).zip(totals);
    let rows = letters().map(|(letter, total)| {
        let cells = totals.iter().map(|victim| match times(&total.figures.beat, &victim.name) {
            0 => "·".into(),
            times => times.to_string(),
        });
        [format!("{letter}  {}", total.label())].into_iter().chain(cells).collect()
    });
    Some(figures_table(["row beat column".into()].into_iter().chain(letters().map(|(letter, _)| letter.into())), rows))
}
