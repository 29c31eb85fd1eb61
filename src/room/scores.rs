//! Who has done best: of all time, from the replays, and this evening, from a room's results.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::status::as_lua_prints;
use super::{Standing, names};
use crate::model::{Holder, HolderKind, ResultLine, Seat, Tick};
use crate::replay::Summary;

const TOP_SCORES: usize = 30;
const STANDINGS_SHOWN: usize = 20;
const STANDINGS_KEPT: usize = 5000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TopScore {
    /// From 1. Ties share a rank, and the earlier match comes first.
    pub rank: usize,
    pub name: String,
    #[serde(serialize_with = "as_lua_prints")]
    pub score: f64,
    #[schema(value_type = u8)]
    pub seat: Seat,
    /// The replay's id.
    pub replay: String,
    /// When in it they sat down.
    #[schema(value_type = u32)]
    pub from: Tick,
    /// When the match began, in Unix milliseconds.
    pub started: u64,
}

/// People's best scores in a game, from matches under default parameters that were neither forked nor reloaded.
pub fn top_scores<'a>(replays: impl IntoIterator<Item = &'a Summary>, game: &str) -> Vec<TopScore> {
    let mut lines = Vec::new();
    for Summary { header, footer, .. } in replays.into_iter().filter(|replay| replay.header.game == game) {
        let results = footer.iter().filter(|footer| !footer.modified).flat_map(|footer| &footer.results);
        lines.extend(results.filter(|line| line.kind == HolderKind::Person).map(|line| (header, line)));
    }
    lines.sort_by(|a, b| b.1.score.total_cmp(&a.1.score).then((a.0.started, a.1.from).cmp(&(b.0.started, b.1.from))));
    let top = lines.iter().take(TOP_SCORES).map(|(header, line)| TopScore {
        rank: 1 + lines.partition_point(|(_, other)| other.score > line.score),
        name: line.name.clone(),
        score: line.score,
        seat: line.seat,
        replay: header.id.clone(),
        from: line.from,
        started: header.started,
    });
    top.collect()
}

/// The evening's table: most wins first, then most points.
#[derive(Default)]
pub(super) struct Standings(Vec<(String, Standing)>);

impl Standings {
    pub fn count(&mut self, results: &[ResultLine]) {
        // Someone who sat down twice still played one match.
        let mut played: HashMap<String, Standing> = HashMap::new();
        for line in results.iter().filter(|line| line.name != Holder::npc(line.seat).name) {
            let standing = played.entry(names::look(&line.name)).or_default();
            standing.name.clone_from(&line.name);
            standing.matches = 1;
            standing.wins |= u32::from(line.rank == 1);
            standing.score += line.score;
        }
        for (look, standing) in &mut self.0 {
            if let Some(Standing { name, matches, wins, score }) = played.remove(look) {
                let (matches, wins) = (standing.matches + matches, standing.wins + wins);
                *standing = Standing { name, matches, wins, score: standing.score + score };
            }
        }
        self.0.extend(played);
        self.0
            .sort_by(|(_, a), (_, b)| b.wins.cmp(&a.wins).then(b.score.total_cmp(&a.score)).then(a.name.cmp(&b.name)));
        self.0.truncate(STANDINGS_KEPT);
    }

    pub fn forget(&mut self, name: &str) {
        let gone = names::look(name);
        self.0.retain(|(look, _)| *look != gone);
    }

    pub fn top(&self) -> Vec<Standing> {
        self.0.iter().take(STANDINGS_SHOWN).map(|(_, standing)| standing.clone()).collect()
    }
}
