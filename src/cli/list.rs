//! `grandstand list`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::options::Json;
use super::{output, source};
use crate::analysis::roster::same_name;
use crate::model::{HolderKind, Problem, ResultLine, Tick};
use crate::replay::{Ending, Parent, Summary};

/// List the replays in a folder, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand list
  grandstand list --player Aiko --sort score --limit 5
  grandstand list ~/replays --since yesterday --json")]
pub struct Args {
    /// The folder
    #[arg(default_value = "replays")]
    dir: PathBuf,
    /// Only matches of this game
    #[arg(long)]
    game: Option<String>,
    /// Only matches in which this name played
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Only matches from this day on: 2027-01-31, today or yesterday
    #[arg(long, value_name = "DATE", value_parser = day)]
    since: Option<Date>,
    /// Only matches up to and including this day
    #[arg(long, value_name = "DATE", value_parser = day)]
    until: Option<Date>,
    /// Only matches of this day
    #[arg(long, value_parser = day, conflicts_with_all = ["since", "until"])]
    date: Option<Date>,
    /// The order
    #[arg(long, value_enum, default_value = "date")]
    sort: Order,
    /// Turn the order round
    #[arg(long)]
    reverse: bool,
    /// Show only the first N
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    format: Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    /// Newest first
    Date,
    /// By the game's name
    Game,
    /// Longest first
    Length,
    /// Highest first: the score of --player, or else the best in the match
    Score,
    /// Largest file first
    Size,
}

#[derive(Serialize)]
struct Entry<'a> {
    file: std::borrow::Cow<'a, str>,
    id: &'a str,
    game: &'a str,
    seed: u64,
    started: u64,
    room: Option<&'a str>,
    parent: Option<&'a Parent>,
    ticks: Tick,
    tick_rate: u32,
    size: u64,
    complete: bool,
    results: &'a [ResultLine],
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (since, until) = (args.date.or(args.since), args.date.or(args.until));
    if let Some((since, until)) = since.zip(until).filter(|(since, until)| since > until) {
        return Err(Problem::usage(format!("--since {since} is after --until {until}")).help("swap them").into());
    }
    // Before the first match there is no default folder, and that is no mistake.
    let not_yet = args.dir == Path::new("replays") && !args.dir.exists();
    let all = if not_yet { Vec::new() } else { source::list(&args.dir)? };

    let (zone, player) = (TimeZone::system(), args.player.as_deref());
    let wanted = |summary: &&Summary| {
        let day = started(summary, &zone).date();
        args.game.as_ref().is_none_or(|game| summary.header.game.eq_ignore_ascii_case(game))
            && player.is_none_or(|name| source::played(summary, name))
            && since.is_none_or(|since| day >= since)
            && until.is_none_or(|until| day <= until)
    };
    let mut replays: Vec<&Summary> = all.iter().map(AsRef::as_ref).filter(wanted).collect();
    let score = |summary| best(summary, player).map_or(f64::MIN, |line| line.score);
    match args.sort {
        Order::Date => {}
        Order::Game => replays.sort_by_key(|summary| &summary.header.game),
        Order::Length => replays.sort_by(|a, b| seconds(b).total_cmp(&seconds(a))),
        Order::Score => replays.sort_by(|a, b| score(b).total_cmp(&score(a))),
        Order::Size => replays.sort_by_key(|summary| Reverse(summary.size)),
    }
    if args.reverse {
        replays.reverse();
    }
    replays.truncate(args.limit.unwrap_or(usize::MAX));

    if args.format.json {
        return output::json(&replays.into_iter().map(entry).collect::<Vec<_>>());
    }
    if replays.is_empty() {
        output::note(match all.len() {
            0 => format!("{} holds no replays yet: `grandstand serve` records them", args.dir.display()),
            count => format!("none of the {count} replays in {} fits", args.dir.display()),
        });
        return Ok(());
    }
    let mut table =
        output::table(["started", "game", "length", player.map_or("winner", |_| "result"), "people", "file"]);
    // A path that is wrapped cannot be copied.
    table.set_content_arrangement(comfy_table::ContentArrangement::Disabled);
    table.add_rows(replays.into_iter().map(|summary| row(summary, &zone, player).map(|cell| output::one_line(&cell))));
    output::say(table.trim_fmt())
}

fn day(text: &str) -> Result<Date, String> {
    let today = TimeZone::system().to_datetime(jiff::Timestamp::now()).date();
    match text {
        "today" => Ok(today),
        "yesterday" => today.yesterday(),
        _ => text.parse(),
    }
    .map_err(|_| "a date is 2027-01-31, today or yesterday".into())
}

fn started(summary: &Summary, zone: &TimeZone) -> jiff::civil::DateTime {
    zone.to_datetime(jiff::Timestamp::from_millisecond(summary.header.started as i64).unwrap_or_default())
}

fn seconds(summary: &Summary) -> f64 {
    summary.ticks.seconds(summary.header.tick_rate)
}

fn results(summary: &Summary) -> &[ResultLine] {
    summary.footer.as_ref().map_or(&[], |footer| &footer.results)
}

/// The player's best line, or the winner's.
fn best<'a>(summary: &'a Summary, player: Option<&str>) -> Option<&'a ResultLine> {
    let lines = results(summary).iter().filter(|line| player.is_none_or(|name| same_name(&line.name, name)));
    lines.min_by_key(|line| line.rank)
}

fn row(summary: &Summary, zone: &TimeZone, player: Option<&str>) -> [String; 6] {
    let result = match (summary.footer.as_ref().map(|footer| &footer.ending), best(summary, player)) {
        (Some(Ending::Failed), _) => "(script error)".into(),
        (_, None) => "(unfinished)".into(),
        (_, Some(line)) if player.is_some() => format!("#{} of {}, {}", line.rank, results(summary).len(), line.score),
        (_, Some(line)) => format!("{}, {}", line.name, line.score),
    };
    let mut people: Vec<&str> =
        results(summary).iter().filter(|line| line.kind != HolderKind::Npc).map(|line| line.name.as_str()).collect();
    people.sort_unstable();
    people.dedup();
    let people = match people.split_at_checked(2) {
        Some((first, rest @ [_, ..])) => format!("{} +{}", first.join(", "), rest.len()),
        _ => people.join(", "),
    };
    [
        started(summary, zone).strftime("%Y-%m-%d %H:%M").to_string(),
        summary.header.game.clone() + if summary.header.parent.is_some() { " (fork)" } else { "" },
        summary.ticks.clock(summary.header.tick_rate),
        result,
        people,
        summary.path.display().to_string(),
    ]
}

fn entry(summary: &Summary) -> Entry<'_> {
    let header = &summary.header;
    Entry {
        file: summary.path.to_string_lossy(),
        id: &header.id,
        game: &header.game,
        seed: header.seed,
        started: header.started,
        room: header.room.as_deref(),
        parent: header.parent.as_ref(),
        ticks: summary.ticks,
        tick_rate: header.tick_rate,
        size: summary.size,
        complete: summary.footer.is_some(),
        results: results(summary),
    }
}
