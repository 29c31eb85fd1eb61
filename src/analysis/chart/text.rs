//! A chart in box-drawing characters, with each line's name at its end.

use ratatui::crossterm::style::Stylize;
use ratatui::style::Color;
use unicode_width::UnicodeWidthStr;

use super::{Chart, Line};
use crate::model::{one_line, printable};

const ROWS_A_MARK: usize = 3;
/// More lines than this cannot be told apart.
const MOST_LINES: usize = 8;

impl Chart {
    /// The first few lines, `width` columns wide and safe to print. `colored` adds escape sequences.
    pub fn text(&self, width: usize, colored: bool) -> String {
        let lines = &self.lines[..self.lines.len().min(MOST_LINES)];
        let names: Vec<String> = lines.iter().map(|line| one_line(&line.name)).collect();
        let up = self.y_ruler(5);
        let margin = up.marks.iter().map(|mark| mark.1.width()).max().unwrap_or(0) + 1;
        let longest = names.iter().map(|name| name.width()).max().unwrap_or(0);
        let columns = width.saturating_sub(margin + longest + 4).max(20);
        let rows = (up.marks.len().max(4) - 1) * ROWS_A_MARK + 1;
        let across = self.x_ruler(columns / 8);
        let row_of = |value| ((1.0 - up.share(value)) * (rows - 1) as f64).round() as usize;
        let column_of = |value| (across.share(value) * (columns - 1) as f64).round() as usize;

        let mut cells = vec![vec![None; columns]; rows];
        for (index, line) in lines.iter().enumerate().rev() {
            trace(line, column_of, row_of, |row, column, glyph| cells[row][column] = Some((glyph, index)));
        }
        let named = name_rows(lines, row_of);

        let tint = |text: String, line: usize| match self.color(line).parse() {
            Ok(Color::Rgb(red, green, blue)) if colored => text.with((red, green, blue).into()).to_string(),
            _ => text,
        };
        let name_at = |row: usize| {
            named.get(row).copied().flatten().map_or(String::new(), |line| tint(names[line].clone(), line))
        };
        let mut text = Vec::new();
        for (row, cells) in cells.iter().enumerate() {
            let mark = up.marks.iter().find(|mark| row_of(mark.0) == row);
            let (label, axis) = mark.map_or(("", '│'), |mark| (&mark.1, '┤'));
            let runs = cells.chunk_by(|a, b| a.map(|cell| cell.1) == b.map(|cell| cell.1)).map(|run| match run[0] {
                Some((_, line)) => tint(run.iter().flatten().map(|cell| cell.0).collect(), line),
                None => " ".repeat(run.len()),
            });
            text.push(format!("{label:>margin$} {axis}{} {}", runs.collect::<String>(), name_at(row)));
        }
        let mut axis = vec!['─'; columns];
        let mut labels = String::new();
        for (value, label) in &across.marks {
            let start = (margin + 2 + column_of(*value)).saturating_sub(label.width() / 2);
            if let Some(gap @ 1..) = start.checked_sub(labels.width()) {
                axis[column_of(*value)] = '┬';
                labels += &format!("{:gap$}{}", "", printable(label));
            }
        }
        text.push(format!("{:margin$} └{} {}", "", String::from_iter(axis), name_at(rows)));
        let gap = (margin + columns + 2).saturating_sub(labels.width());
        text.push(format!("{labels}{:gap$} {}", "", name_at(rows + 1)));
        text.extend((rows + 2..named.len()).map(|row| format!("{:1$}{2}", "", margin + columns + 3, name_at(row))));
        text.iter().map(|row| row.trim_end()).collect::<Vec<_>>().join("\n")
    }
}

/// For each row, the line whose name it has: at the line's end, or else below those that end higher.
fn name_rows(lines: &[Line], row_of: impl Fn(f64) -> usize) -> Vec<Option<usize>> {
    let end = |line: &Line| line.drawable().next_back().map_or(0.0, |point| point.y);
    let mut ends: Vec<(usize, f64)> = lines.iter().map(end).enumerate().collect();
    ends.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut named = Vec::new();
    for (line, end) in ends {
        named.resize(named.len().max(row_of(end)), None);
        named.push(Some(line));
    }
    named
}

/// Calls `put` with the row, column and character of each cell on the line.
fn trace(
    line: &Line,
    column_of: impl Fn(f64) -> usize,
    row_of: impl Fn(f64) -> usize,
    mut put: impl FnMut(usize, usize, char),
) {
    let places: Vec<_> = line.drawable().map(|point| (column_of(point.x), row_of(point.y))).collect();
    let Some(&(mut next, mut row)) = places.first() else { return };
    for same_column in places.chunk_by(|a, b| a.0 == b.0) {
        let (column, to) = same_column[same_column.len() - 1];
        (next..=column).for_each(|column| put(row, column, '─'));
        if to != row {
            (row.min(to)..row.max(to)).for_each(|row| put(row, column, '│'));
            let (leaving, arriving) = if to < row { ('╯', '╭') } else { ('╮', '╰') };
            put(row, column, leaving);
            put(to, column, arriving);
        }
        (next, row) = (column + 1, to);
    }
}
