//! A replay's events as CSV, with a column for each field.

use std::collections::BTreeSet;
use std::io::Write;
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::{Progress, stopped};
use crate::analysis::sheet;
use crate::model::{Event, Problem, Seat, Tick};
use crate::replay::{Playback, Replay};
use crate::sim::Sim;

const COLUMNS: [&str; 8] = ["tick", "seconds", "kind", "seat", "seat_name", "target", "target_name", "line"];
const MOST_FIELDS: usize = 1000;

/// Returns how many events there were. It runs the match twice, first to learn the columns, and so keeps none.
pub fn csv(
    replay: &Replay,
    range: RangeInclusive<Tick>,
    mut file: impl Write,
    progress: Progress,
) -> anyhow::Result<u64> {
    let (mut fields, mut count) = (BTreeSet::new(), 0);
    each_event(replay, &range, progress, |_, event| {
        fields.extend(event.fields.keys().filter(|field| !matches!(field.as_str(), "seat" | "target")).cloned());
        count += 1;
        let too_many = || {
            Problem::new(format!("the events have over {MOST_FIELDS} different fields"))
                .help("use `grandstand events --json`")
        };
        if fields.len() > MOST_FIELDS { Err(too_many().into()) } else { Ok(()) }
    })?;

    let own = fields
        .iter()
        .map(|field| if COLUMNS.contains(&field.as_str()) { format!("event.{field}") } else { field.clone() });
    file.write_all(&sheet::csv([COLUMNS.map(String::from).into_iter().chain(own).map(Value::from).collect()]))?;
    each_event(replay, &range, progress, |sim, event| {
        let name = |seat: Seat| sim.seats().get(seat.index()).map(|seat| seat.holder.name.clone()).unwrap_or_default();
        let field = |field: &str| event.fields.get(field).cloned().unwrap_or_default();
        let mut row = vec![
            json!(event.tick),
            json!((event.tick.seconds(sim.info().tick_rate) * 1000.0).round() / 1000.0),
            json!(event.kind),
            field("seat"),
            // By the time of a `leave`, the seat has its next holder.
            if event.kind == "leave" { field("name") } else { json!(event.seat().map(name)) },
            field("target"),
            json!(event.target().map(name)),
            json!(sim.info().describe(event, name)),
        ];
        row.extend(fields.iter().map(|name| field(name)));
        Ok(file.write_all(&sheet::csv([row]))?)
    })?;
    file.flush()?;
    Ok(count)
}

fn each_event(
    replay: &Replay,
    range: &RangeInclusive<Tick>,
    progress: Progress,
    mut visit: impl FnMut(&Sim, &Event) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut playback = Playback::start(replay)?;
    while progress(0).is_continue() {
        let sim = &playback.sim;
        sim.events().iter().filter(|event| range.contains(&event.tick)).try_for_each(|event| visit(sim, event))?;
        if sim.tick() >= *range.end() || !playback.step()? {
            return Ok(());
        }
    }
    Err(stopped().into())
}
