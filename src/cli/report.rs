//! How a match's results and its scripts' remarks are shown.

use anyhow::Result;
use comfy_table::{CellAlignment, Table};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output;
use crate::analysis::estimate::Estimate;
use crate::analysis::roster::same_name;
use crate::model::{GameInfo, HolderKind, Params, ResultLine, Tick};
use crate::replay::Header;
use crate::script::Print;
use crate::sim::Sim;

/// Sends Lua's `print` and the failures of NPCs in the last tick to standard error.
pub fn remarks(sim: &mut Sim) {
    prints(&sim.take_prints());
    let failures: Vec<_> = sim.npc_failures().collect();
    for alike in failures.chunk_by(|(_, a), (_, b)| a == b) {
        let seats = alike.iter().map(|(seat, _)| seat.to_string()).collect::<Vec<_>>().join(", ");
        let (noun, error) = (if alike.len() == 1 { "seat" } else { "seats" }, alike[0].1);
        output::note(format!("warning: the NPC in {noun} {seats} failed, and presses nothing from now on: {error}"));
    }
}

pub fn prints(prints: &[Print]) {
    prints.iter().for_each(|print| output::note(format!("[{}t {}] {}", print.tick, print.source, print.text)));
}

/// The best first. Teams, and the times of stays, are shown only if there are any.
pub fn results(lines: &[ResultLine], team_scores: &[f64], header: &Header) -> Result<()> {
    let tick_rate = header.tick_rate;
    let (teams, stays) = (!team_scores.is_empty(), changed_hands(lines));
    let shown = [true, true, true, teams, true, stays];
    let keep = |cells: [String; 6]| cells.into_iter().zip(shown).filter_map(|(cell, shown)| shown.then_some(cell));
    let mut table = output::table(keep(["rank", "seat", "holder", "team", "score", "held"].map(String::from)));
    let mut lines: Vec<_> = lines.iter().collect();
    lines.sort_by_key(|line| line.rank);
    for line in lines {
        let holder = match (&line.npc, line.kind) {
            (Some(npc), _) => format!("{} ({npc})", line.name),
            (_, HolderKind::Bot) => format!("{} (bot)", line.name),
            _ => line.name.clone(),
        };
        let index = line.team.and_then(|team| usize::from(team).checked_sub(1));
        let team = index.and_then(|index| header.teams.get(index).zip(team_scores.get(index)));
        let team = team.map(|(name, score)| output::one_line(&format!("{name} ({score})")));
        let (rank, seat) = (line.rank.to_string(), line.seat.to_string());
        table.add_row(keep([
            rank,
            seat,
            output::one_line(&holder),
            team.unwrap_or_default(),
            line.score.to_string(),
            held(line, tick_rate),
        ]));
    }
    align_right(&mut table, [0, 1, 3 + usize::from(teams)]);
    output::say(table.trim_fmt())
}

/// Whether anyone sat down in mid-match.
pub fn changed_hands(lines: &[ResultLine]) -> bool {
    lines.iter().any(|line| line.from > Tick(1))
}

pub fn held(line: &ResultLine, tick_rate: u32) -> String {
    format!("{}–{}", line.from.clock(tick_rate), line.to.clock(tick_rate))
}

/// What follows a holder's name if it is that of `--player`.
pub fn you(name: &str, player: Option<&str>) -> &'static str {
    if player.is_some_and(|player| same_name(player, name)) { " (you)" } else { "" }
}

/// A game's parameters with their values in a match, or else their defaults.
pub fn parameters(info: &GameInfo, values: Option<&Params>) -> Table {
    let mut table = output::table(["parameter", values.map_or("default", |_| "value"), "range", ""]);
    for (name, spec) in &info.params {
        let value = values.and_then(|values| values.get(name)).unwrap_or(&spec.default);
        let restart = if spec.restart { " (not in mid-match)" } else { "" };
        let cells = [name.clone(), value.to_string(), spec.range(), format!("{}{restart}", spec.doc)];
        table.add_row(cells.map(|cell| output::one_line(&cell)));
    }
    table
}

pub fn align_right(table: &mut Table, columns: impl IntoIterator<Item = usize>) {
    for index in columns {
        table.column_mut(index).into_iter().for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    }
}

/// `1 match`, `2 matches`.
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// On standard error, and only if that is a terminal.
pub fn progress_bar(length: u64, unit: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("a sound template");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// `31% (25–37)`.
pub fn percent(share: Estimate) -> String {
    format!("{:.0}% ({:.0}–{:.0})", share.value * 100.0, share.low * 100.0, share.high * 100.0)
}
