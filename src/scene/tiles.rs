//! Reads a tile map from a state's cells and a legend.

use super::calls::Late;
use super::points::item;
use super::read::{LateFields, color, number, text};
use super::{Color, Library, Node, Slot};
use crate::model::Problem;
use crate::script::Datum;

const MAX_SIDE: i64 = 256;
const MAX_LEGEND: usize = 256;

/// What a cell shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tile {
    Empty,
    Color(Color),
    /// The frame counts from 0.
    Art {
        art: usize,
        frame: u8,
    },
}

impl Tile {
    pub fn from_data(value: i32) -> Tile {
        match Color::from_slot(value) {
            Some(color) => Tile::Color(color),
            None if value & 0xff == 0 => Tile::Empty,
            None => Tile::Art { art: (value & 0xff) as usize - 1, frame: (value >> 8) as u8 },
        }
    }

    fn to_data(self) -> i32 {
        match self {
            Tile::Empty => 0,
            Tile::Color(color) => color.to_slot(),
            Tile::Art { art, frame } => (art as i32 + 1) | i32::from(frame) << 8,
        }
    }

    fn read(entry: Datum, library: &Library) -> Result<Tile, Problem> {
        Ok(match entry {
            Datum::Bool(false) => Tile::Empty,
            Datum::Number(_) | Datum::Text([b'#', ..]) => Tile::Color(color("legend[…]", entry)?),
            Datum::Table(pair) => {
                let art = library.find_art(text("legend[…][1]", pair.at(1))?)?;
                let frame = number("legend[…][2]", pair.at(2))? - 1.0;
                Tile::Art { art, frame: frame.rem_euclid(library.art[art].frames.into()) as u8 }
            }
            _ => Tile::Art { art: library.find_art(text("legend[…]", entry)?)?, frame: 0 },
        })
    }
}

fn same(a: Datum, b: Datum) -> bool {
    match (a, b) {
        (Datum::Number(a), Datum::Number(b)) => a == b,
        (Datum::Text(a), Datum::Text(b)) => a == b,
        (Datum::Bool(a), Datum::Bool(b)) => a == b,
        _ => false,
    }
}

pub fn read_tiles(node: &mut Node, late: &LateFields, library: &Library) -> Result<(), Problem> {
    let (Some(cells), Some(entries)) = (late.table(Late::Cells, "cells")?, late.table(Late::Legend, "legend")?) else {
        return Err("it needs `cells` and a `legend`".into());
    };
    let mut legend = Vec::new();
    for (value, entry) in entries.entries() {
        if legend.len() == MAX_LEGEND {
            return Err(format!("a legend has at most {MAX_LEGEND} entries").into());
        }
        legend.push((value, Tile::read(entry, library)?.to_data()));
    }

    let first = late.whole(Late::First, "first")?.unwrap_or(1);
    // Counted from the keys, because a grid that leaves empty cells nil has no length.
    let length = |list: Datum| {
        let indices = list.table().into_iter().flat_map(|list| list.entries()).filter_map(|(index, _)| index.number());
        indices.map(|index| index.clamp(-1e9, 1e9) as i64 - first + 1).max().unwrap_or(0)
    };
    let nested = item(cells, first).table().is_some();
    let columns = match late.whole(Late::Columns, "columns")? {
        Some(columns) => columns,
        None if nested => cells.entries().take(MAX_SIDE as usize).map(|(_, row)| length(row)).max().unwrap_or(0),
        None => return Err("`columns` is missing; it is needed when the cells are in one list".into()),
    };
    let rows = late.whole(Late::Rows, "rows")?.unwrap_or_else(|| match length(Datum::Table(cells)) {
        rows if nested => rows,
        count => (count + columns - 1) / columns.max(1),
    });
    if !(0..=MAX_SIDE).contains(&columns) || !(0..=MAX_SIDE).contains(&rows) {
        return Err(format!("a grid has up to {MAX_SIDE} columns and rows, not {columns} by {rows}").into());
    }

    node.set(Slot::Columns, columns as f64);
    node.data.reserve((columns * rows) as usize);
    for row in 0..rows {
        let (list, start) = if nested { (item(cells, first + row).table(), 0) } else { (Some(cells), row * columns) };
        node.data.extend((0..columns).map(|column| {
            let cell = list.map_or(Datum::Nil, |list| item(list, first + start + column));
            legend.iter().find(|(value, _)| same(*value, cell)).map_or(0, |(_, tile)| *tile)
        }));
    }
    Ok(())
}
