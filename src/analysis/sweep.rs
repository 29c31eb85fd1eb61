//! Many seeded matches, summed up with confidence intervals.

use std::collections::BTreeMap;

use serde::Serialize;

use super::estimate::{Estimate, Sums};
use super::series::{Failure, Outcome, nth_seed, play_all};
use crate::model::{GameInfo, ParamValue, Params, Seat, Tick};
use crate::script::Game;
use crate::sim::Setup;

const MAX_LISTED_FAILURES: usize = 10;
const MAX_EVENT_KINDS: usize = 256;

/// Every combination of the swept values, the last sweep changing fastest.
pub fn combinations(base: &Params, sweeps: &[(String, Vec<ParamValue>)]) -> Vec<Params> {
    sweeps.iter().fold(vec![base.clone()], |all, (name, values)| {
        let with = |params: &Params, value: &ParamValue| {
            params.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
        };
        all.iter().flat_map(|params| values.iter().map(move |value| with(params, value))).collect()
    })
}

#[derive(Clone, Default)]
struct Side {
    wins: u64,
    score: Sums,
}

/// How a seat or a team did. A shared first place is a win for each that shares it.
#[derive(Serialize)]
pub struct Standing {
    pub wins: u64,
    pub win_rate: Estimate,
    pub mean_score: f64,
    pub score: Estimate,
}

#[derive(Serialize)]
pub struct SeatStanding {
    pub seat: Seat,
    pub npc: Option<String>,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Serialize)]
pub struct TeamStanding {
    pub team: usize,
    pub name: String,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Clone, Copy, Serialize)]
pub struct Extreme {
    pub seed: u64,
    /// Points between first and second for a rout, and seconds for a lull.
    pub amount: f64,
}

/// The matches under one set of parameters.
#[derive(Serialize)]
pub struct Report {
    /// Those that were set or swept.
    pub params: Params,
    pub matches: u64,
    /// Over all of the matches.
    pub ticks: u64,
    /// Matches that ended in an error. The estimates leave them out.
    pub failed: u64,
    /// Matches in which an NPC failed, and pressed nothing from then on.
    pub npc_failed: u64,
    pub seconds: Estimate,
    pub seats: Vec<SeatStanding>,
    pub teams: Vec<TeamStanding>,
    pub events_per_minute: BTreeMap<String, Estimate>,
    /// The first few of either kind.
    pub failures: Vec<Failure>,
    pub biggest_rout: Option<Extreme>,
    pub longest_lull: Option<Extreme>,
}

fn keep_largest(largest: &mut Option<Extreme>, seed: u64, amount: f64) {
    if largest.is_none_or(|so_far| amount > so_far.amount) {
        *largest = Some(Extreme { seed, amount });
    }
}

fn winning_margin(outcome: &Outcome) -> f64 {
    let seat_scores = || outcome.results.iter().map(|line| line.score).collect();
    let mut scores = if outcome.team_scores.len() > 1 { outcome.team_scores.clone() } else { seat_scores() };
    scores.sort_by(|a, b| b.total_cmp(a));
    scores[0] - scores.get(1).unwrap_or(&0.0)
}

/// The sums of the matches so far.
#[derive(Default)]
struct Tally {
    ticks: u64,
    failed: u64,
    npc_failed: u64,
    failures: Vec<Failure>,
    /// Each with its NPC.
    seats: Vec<(Option<String>, Side)>,
    teams: Vec<Side>,
    seconds: Sums,
    events_per_minute: BTreeMap<String, Sums>,
    biggest_rout: Option<Extreme>,
    longest_lull: Option<Extreme>,
}

impl Tally {
    fn add(&mut self, info: &GameInfo, setup: &Setup, outcome: &Outcome) {
        self.ticks += u64::from(outcome.ticks.0);
        self.npc_failed += u64::from(!outcome.npc_errors.is_empty());
        let error = outcome.error.as_ref().or(outcome.npc_errors.first().map(|(_, error)| error));
        if let Some(error) = error.filter(|_| self.failures.len() < MAX_LISTED_FAILURES) {
            self.failures.push(Failure::new(setup, error));
        }
        if outcome.error.is_some() {
            self.failed += 1;
            return;
        }
        self.add_results(outcome);
        let length = outcome.ticks.seconds(info.tick_rate);
        self.seconds.add(length);
        for (kind, count) in outcome.events.iter().filter(|_| length > 0.0) {
            if self.events_per_minute.len() < MAX_EVENT_KINDS || self.events_per_minute.contains_key(kind) {
                self.events_per_minute.entry(kind.clone()).or_default().add(*count as f64 * 60.0 / length);
            }
        }
        keep_largest(&mut self.biggest_rout, setup.seed, winning_margin(outcome));
        keep_largest(&mut self.longest_lull, setup.seed, Tick(outcome.longest_lull).seconds(info.tick_rate));
    }

    fn add_results(&mut self, outcome: &Outcome) {
        for (line, (npc, side)) in outcome.results.iter().zip(&mut self.seats) {
            npc.clone_from(&line.npc);
            side.wins += u64::from(line.rank == 1);
            side.score.add(line.score);
        }
        for ((team, side), score) in (1..).zip(&mut self.teams).zip(&outcome.team_scores) {
            side.wins += u64::from(outcome.results.iter().any(|line| line.rank == 1 && line.team == Some(team)));
            side.score.add(*score);
        }
    }

    fn report(self, info: &GameInfo, params: Params, matches: u64) -> Report {
        let counted = matches - self.failed;
        let standing = |Side { wins, score }: Side| {
            let score = score.mean(counted);
            Standing { wins, win_rate: Estimate::share(wins, counted), mean_score: score.value, score }
        };
        let seat = |(index, (npc, side))| SeatStanding { seat: Seat::from_index(index), npc, standing: standing(side) };
        let team = |(index, side): (usize, _)| TeamStanding {
            team: index + 1,
            name: info.teams[index].name.clone(),
            standing: standing(side),
        };
        let rates = self.events_per_minute.into_iter().map(|(kind, sums)| (kind, sums.mean(counted)));
        Report {
            params,
            matches,
            ticks: self.ticks,
            failed: self.failed,
            npc_failed: self.npc_failed,
            seconds: self.seconds.mean(counted),
            seats: self.seats.into_iter().enumerate().map(seat).collect(),
            teams: self.teams.into_iter().enumerate().map(team).collect(),
            events_per_minute: rates.collect(),
            failures: self.failures,
            biggest_rout: self.biggest_rout,
            longest_lull: self.longest_lull,
        }
    }
}

/// Plays `matches` matches, with seeds counting up from the setup's.
pub fn simulate(
    game: &Game,
    setup: &Setup,
    matches: u64,
    most_ticks: Option<u32>,
    progress: &(dyn Fn() + Sync),
) -> Report {
    let info = game.info();
    let mut tally = Tally {
        seats: vec![Default::default(); info.seat_count(&setup.params)],
        teams: vec![Side::default(); info.teams.len()],
        ..Tally::default()
    };
    let setups = (0..matches).map(|index| Setup { seed: nth_seed(setup.seed, index), ..setup.clone() });
    play_all(game, setups, most_ticks, progress, |setup, outcome| tally.add(info, setup, &outcome));
    tally.report(info, setup.params.clone(), matches)
}
