//! Choosing and ordering replays by what their summaries say.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::roster::same_name;
use crate::model::ResultLine;
use crate::replay::Summary;

pub struct Query<'a> {
    pub game: Option<&'a str>,
    pub player: Option<&'a str>,
    /// The first and the last day, in `zone`.
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub zone: &'a TimeZone,
    pub order: Order,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Order {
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

impl Query<'_> {
    /// `all` must be newest first.
    pub fn select<'a>(&self, all: &'a [Arc<Summary>]) -> Vec<&'a Summary> {
        let mut replays: Vec<&Summary> = all.iter().map(AsRef::as_ref).filter(|summary| self.wants(summary)).collect();
        let score = |summary| best(summary, self.player).map_or(f64::MIN, |line| line.score);
        match self.order {
            Order::Date => {}
            Order::Game => replays.sort_by_key(|summary| &summary.header.game),
            Order::Length => replays.sort_by(|a, b| seconds(b).total_cmp(&seconds(a))),
            Order::Score => replays.sort_by(|a, b| score(b).total_cmp(&score(a))),
            Order::Size => replays.sort_by_key(|summary| Reverse(summary.size)),
        }
        replays
    }

    fn wants(&self, summary: &Summary) -> bool {
        let day = started(summary, self.zone).date();
        self.game.is_none_or(|game| summary.header.game.eq_ignore_ascii_case(game))
            && self.player.is_none_or(|name| played(summary, name))
            && self.since.is_none_or(|since| day >= since)
            && self.until.is_none_or(|until| day <= until)
    }
}

/// Whether a holder of this name is in the results.
pub fn played(summary: &Summary, name: &str) -> bool {
    let names = results(summary).iter().map(|line| &line.name);
    names.chain(summary.header.holders.values().map(|holder| &holder.name)).any(|held| same_name(held, name))
}

pub fn started(summary: &Summary, zone: &TimeZone) -> jiff::civil::DateTime {
    zone.to_datetime(jiff::Timestamp::from_millisecond(summary.header.started as i64).unwrap_or_default())
}

fn seconds(summary: &Summary) -> f64 {
    summary.ticks.seconds(summary.header.tick_rate)
}

pub fn results(summary: &Summary) -> &[ResultLine] {
    summary.footer.as_ref().map_or(&[], |footer| &footer.results)
}

/// The player's best line, or the winner's.
pub fn best<'a>(summary: &'a Summary, player: Option<&str>) -> Option<&'a ResultLine> {
    let lines = results(summary).iter().filter(|line| player.is_none_or(|name| same_name(&line.name, name)));
    lines.min_by_key(|line| line.rank)
}
