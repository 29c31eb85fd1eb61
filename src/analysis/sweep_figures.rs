//! A sweep's reports side by side: as a table, as the rows of a spreadsheet, and as charts.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::chart::{Axis, Chart, Line, Point, Scale};
use super::estimate::Estimate;
use super::sweep::{Report, Standing};

type Figure = fn(&Standing) -> Estimate;

/// Each seat and team of a report, by name.
fn sides(report: &Report) -> impl Iterator<Item = (String, &Standing)> {
    let seats = report.seats.iter().map(|seat| {
        let npc = seat.npc.as_ref().map(|npc| format!(" ({npc})"));
        (format!("seat {}{}", seat.seat, npc.unwrap_or_default()), &seat.standing)
    });
    seats.chain(report.teams.iter().map(|team| (format!("team {}", team.name), &team.standing)))
}

fn event_kinds(reports: &[Report]) -> BTreeSet<&String> {
    reports.iter().flat_map(|report| report.events_per_minute.keys()).collect()
}

fn event_rate(report: &Report, kind: &str) -> Estimate {
    report.events_per_minute.get(kind).copied().unwrap_or_default()
}

/// A header, then a row for each set of parameters: its length, its fairness and its events a minute.
pub fn overview(reports: &[Report], swept: &[&str]) -> Vec<Vec<String>> {
    let kinds = event_kinds(reports);
    let has_teams = reports.iter().any(|report| !report.teams.is_empty());
    let figures = ["seconds", if has_teams { "teams win" } else { "seats win" }];
    let header = swept.iter().copied().chain(figures).chain(kinds.iter().map(|kind| kind.as_str()));
    let row = |report: &Report| {
        let rates: Vec<f64> = match has_teams {
            true => report.teams.iter().map(|team| 100.0 * team.standing.win_rate.value).collect(),
            false => report.seats.iter().map(|seat| 100.0 * seat.standing.win_rate.value).collect(),
        };
        let (least, most) = (rates.iter().copied().fold(100.0, f64::min), rates.iter().copied().fold(0.0, f64::max));
        let figures = [format!("{:.0}", report.seconds.value), format!("{least:.0}–{most:.0}%")];
        let events = kinds.iter().map(|kind| format!("{:.1}", event_rate(report, kind).value));
        swept.iter().map(|name| report.params[*name].to_string()).chain(figures).chain(events).collect()
    };
    std::iter::once(header.map(Into::into).collect()).chain(reports.iter().map(row)).collect()
}

/// A header, then a row for each figure under each set of parameters.
pub fn rows(reports: &[Report], swept: &[&str]) -> Vec<Vec<Value>> {
    let mut rows = vec![
        swept.iter().chain(&["matches", "figure", "of", "value", "low", "high"]).map(|name| json!(name)).collect(),
    ];
    for report in reports {
        let mut add = |figure: &str, of: &str, Estimate { value, low, high }| {
            let cells = [json!(report.matches), json!(figure), json!(of), json!(value), json!(low), json!(high)];
            rows.push(swept.iter().map(|name| json!(report.params[*name])).chain(cells).collect());
        };
        for (side, standing) in sides(report) {
            add("win_rate", &side, standing.win_rate);
            add("score", &side, standing.score);
        }
        add("seconds", "match", report.seconds);
        report.events_per_minute.iter().for_each(|(kind, rate)| add("events_per_minute", kind, *rate));
    }
    rows
}

fn point(x: usize, estimate: Estimate) -> Point {
    Point { x: x as f64, y: estimate.value, band: Some((estimate.low, estimate.high)) }
}

/// Win rate, score, length and event rates over the swept values or, without a sweep, over the seats.
pub fn charts(reports: &[Report], swept: &[&str]) -> Vec<Chart> {
    let chart = |title: &str, scale, x_label: &str, categories: Vec<String>, lines| Chart {
        title: format!("{title}, with 95% intervals"),
        x: Axis { label: x_label.into(), scale: Scale::Categories(categories) },
        y: Axis { label: String::new(), scale },
        lines,
    };
    let figures: [(&str, Scale, Figure); 2] = [
        ("Win rate", Scale::Percent, |standing| standing.win_rate),
        ("Mean score", Scale::Number, |standing| standing.score),
    ];
    if let [report] = reports {
        let over_sides = |(title, scale, figure): (&str, _, Figure)| {
            let points = sides(report).enumerate().map(|(x, (_, standing))| point(x, figure(standing))).collect();
            chart(
                title,
                scale,
                "",
                sides(report).map(|(name, _)| name).collect(),
                vec![Line { name: title.into(), points, ..Line::default() }],
            )
        };
        return figures.into_iter().map(over_sides).collect();
    }
    let label =
        |report: &Report| swept.iter().map(|name| report.params[*name].to_string()).collect::<Vec<_>>().join(", ");
    let over_sweep =
        |title: &str, scale, lines| chart(title, scale, &swept.join(", "), reports.iter().map(label).collect(), lines);
    let line = |name: &str, figure: &dyn Fn(&Report) -> Option<Estimate>| Line {
        name: name.into(),
        points: reports.iter().enumerate().filter_map(|(x, report)| Some(point(x, figure(report)?))).collect(),
        ..Line::default()
    };
    let names: Vec<String> = reports
        .iter()
        .max_by_key(|report| report.seats.len())
        .into_iter()
        .flat_map(sides)
        .map(|(name, _)| name)
        .collect();
    let mut charts = Vec::new();
    for (title, scale, figure) in figures {
        let of_side = |name: &String| {
            line(name, &|report| sides(report).find(|(side, _)| side == name).map(|(_, standing)| figure(standing)))
        };
        charts.push(over_sweep(title, scale, names.iter().map(of_side).collect()));
    }
    charts.push(over_sweep("Seconds a match", Scale::Number, vec![line("length", &|report| Some(report.seconds))]));
    let of_kind = |kind: &String| line(kind, &|report| Some(event_rate(report, kind)));
    charts.push(over_sweep("Events a minute", Scale::Number, event_kinds(reports).into_iter().map(of_kind).collect()));
    charts
}
