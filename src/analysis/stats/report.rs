//! Statistics as charts and as a spreadsheet.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Counts, Figures, HolderStats, MatchStats, Total};
use crate::analysis::chart::{Axis, Chart, Line, Point, Scale};
use crate::analysis::roster::same_name;
use crate::analysis::sheet;
use crate::model::{ResultLine, clock_text};

/// One for each game, in the order of `totals`: the scores through its match, or from match to match.
/// The lines of `player` come first, so they are drawn on top and never left out.
pub fn charts(matches: &[MatchStats], totals: &[Total], player: Option<&str>) -> Vec<Chart> {
    let chart =
        |totals: &[Total]| match matches.iter().filter(|stats| stats.game == totals[0].game).collect::<Vec<_>>()[..] {
            [only] => through_a_match(only, player),
            ref many => from_match_to_match(many, totals, player),
        };
    totals.chunk_by(|a, b| a.game == b.game).map(chart).collect()
}

fn player_first<'a, T>(
    all: &'a [T],
    player: Option<&str>,
    name: fn(&T) -> &str,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|one| player.is_none_or(|player| !same_name(name(one), player)));
    all.into_iter()
}

fn through_a_match(stats: &MatchStats, player: Option<&str>) -> Chart {
    // A name that sat down twice has two lines.
    let label = |line: &ResultLine| match stats.holders.iter().filter(|other| other.result.name == line.name).count() {
        1 => line.name.clone(),
        _ => format!("{} from {}", line.name, clock_text(line.from, stats.tick_rate)),
    };
    let line = |holder: &HolderStats| Line {
        name: label(&holder.result),
        color: Some(holder.color.clone()),
        points: holder
            .scores
            .iter()
            .map(|(tick, score)| Point { x: tick.seconds(stats.tick_rate), y: *score, band: None })
            .collect(),
        steps: true,
    };
    Chart {
        title: stats.title.clone(),
        x: Axis { label: "Time".into(), scale: Scale::Clock },
        y: Axis { label: "Score over time".into(), scale: Scale::Number },
        lines: player_first(&stats.holders, player, |holder| &holder.result.name).map(line).collect(),
    }
}

fn from_match_to_match(matches: &[&MatchStats], totals: &[Total], player: Option<&str>) -> Chart {
    let line = |total: &Total| {
        let points = matches.iter().enumerate().filter_map(|(index, stats)| {
            let lines = stats.holders.iter().map(|holder| &holder.result).filter(|line| total.is_of(line));
            Some(Point { x: index as f64, y: lines.map(|line| line.score).reduce(|a, b| a + b)?, band: None })
        });
        Line { name: total.label(), points: points.collect(), ..Line::default() }
    };
    let numbers = (1..=matches.len()).map(|number| number.to_string());
    Chart {
        title: format!("{}, {} matches", matches[0].title, matches.len()),
        x: Axis { label: "Match, oldest first".into(), scale: Scale::Categories(numbers.collect()) },
        y: Axis { label: "Score in each match".into(), scale: Scale::Number },
        lines: player_first(totals, player, |total| &total.name).map(line).collect(),
    }
}

/// A row for each holder of each match, with a column for each kind of event made and suffered.
pub fn csv(matches: &[MatchStats]) -> Vec<u8> {
    type Part = fn(&Figures) -> &Counts;
    let holders = || matches.iter().flat_map(|stats| stats.holders.iter().map(move |holder| (stats, holder)));
    let parts: [(&str, Part); 2] = [("made", |figures| &figures.made), ("suffered", |figures| &figures.suffered)];
    let kinds = |of: Part| holders().flat_map(move |(_, holder)| of(&holder.figures).keys()).collect::<BTreeSet<_>>();
    let counted: Vec<_> =
        parts.into_iter().flat_map(|(name, of)| kinds(of).into_iter().map(move |kind| (name, of, kind))).collect();

    let header = "match game seat name kind npc team rank score seconds actions actions_a_minute deaths beat";
    let header =
        header.split(' ').map(Value::from).chain(counted.iter().map(|(part, _, kind)| json!(format!("{part} {kind}"))));
    let rows = holders().map(|(stats, HolderStats { result, figures, .. })| {
        let beat: Vec<String> = figures.beat.iter().map(|(name, times)| format!("{name}: {times}")).collect();
        let mut row =
            vec![json!(stats.id), json!(stats.game), json!(result.seat), json!(result.name), json!(result.kind)];
        row.extend([json!(result.npc), json!(result.team), json!(result.rank), json!(result.score)]);
        row.extend([
            json!((figures.seconds * 1000.0).round() / 1000.0),
            json!(figures.actions),
            json!(figures.actions_a_minute),
        ]);
        row.extend([json!(figures.deaths), json!(beat.join("; "))]);
        row.extend(counted.iter().map(|(_, of, kind)| json!(of(figures).get(*kind).unwrap_or(&0))));
        row
    });
    sheet::csv([header.collect()].into_iter().chain(rows))
}
