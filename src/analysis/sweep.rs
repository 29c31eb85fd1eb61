//! Many seeded matches, summed up with confidence intervals.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use crate::model::{MAX_SEED, ParamValue, Params, ResultLine, Seat, Tick};
use crate::script::{Game, ScriptError};
use crate::sim::{Setup, Sim};

/// Matches are played this many at a time and summed in order, so memory is flat and no sum depends on the threads.
const BATCH: usize = 512;
/// For 95% intervals.
const Z: f64 = 1.96;
const MAX_LISTED_FAILURES: usize = 10;
const MAX_EVENT_KINDS: usize = 256;

/// What is kept of one match.
pub struct Outcome {
    pub ticks: Tick,
    pub results: Vec<ResultLine>,
    pub team_scores: Vec<f64>,
    /// The error that ended it. Its results then mean nothing.
    pub error: Option<String>,
    /// Each NPC that failed, by name, with its error.
    pub npc_errors: Vec<(String, String)>,
    events: BTreeMap<String, u64>,
    longest_lull: u32,
}

fn play(game: &Game, setup: &Setup, most_ticks: Option<u32>) -> Outcome {
    let (events, results, team_scores) = Default::default();
    let mut outcome =
        Outcome { ticks: Tick(0), results, team_scores, error: None, npc_errors: Vec::new(), events, longest_lull: 0 };
    let mut sim = match Sim::start(game, setup) {
        Ok(sim) => sim,
        Err(error) => return Outcome { error: Some(ScriptError::from_any(error).headline()), ..outcome },
    };
    // A lull is a time without drama or, in a game that declares none, without any event.
    let has_drama = game.info().events.values().any(|spec| spec.drama > 0.0);
    let mut last_action = Tick(0);
    loop {
        for event in sim.events() {
            match outcome.events.get_mut(&event.kind) {
                Some(count) => *count += 1,
                None => drop(outcome.events.insert(event.kind.clone(), 1)),
            }
            last_action = if !has_drama || sim.info().drama(event) > 0.0 { event.tick } else { last_action };
        }
        outcome.longest_lull = outcome.longest_lull.max(sim.tick().0 - last_action.0);
        for (seat, error) in sim.npc_failures() {
            outcome.npc_errors.push((sim.seats()[seat.index()].npc.clone().unwrap_or_default(), error.headline()));
        }
        if sim.finished() || most_ticks.is_some_and(|most| sim.tick().0 >= most) || sim.step().is_err() {
            break;
        }
    }
    let error = sim.error().map(|error| error.headline());
    Outcome { ticks: sim.tick(), results: sim.results(), team_scores: sim.team_scores().into(), error, ..outcome }
}

/// Plays the matches on all cores, and hands them to `take` in order. `progress` is called as each one ends.
pub fn play_all(
    game: &Game,
    mut setups: impl Iterator<Item = Setup>,
    most_ticks: Option<u32>,
    progress: &(dyn Fn() + Sync),
    mut take: impl FnMut(&Setup, Outcome),
) {
    loop {
        let batch: Vec<Setup> = setups.by_ref().take(BATCH).collect();
        if batch.is_empty() {
            return;
        }
        let play_one = |setup| (play(game, setup, most_ticks), progress()).0;
        let outcomes: Vec<Outcome> = batch.par_iter().with_max_len(1).map(play_one).collect();
        batch.iter().zip(outcomes).for_each(|(setup, outcome)| take(setup, outcome));
    }
}

/// The seed of the match at `index` in a series that starts at `first`.
pub fn nth_seed(first: u64, index: u64) -> u64 {
    first.wrapping_add(index) & MAX_SEED
}

/// Every combination of the swept values, the last sweep changing fastest.
pub fn combinations(base: &Params, sweeps: &[(String, Vec<ParamValue>)]) -> Vec<Params> {
    sweeps.iter().fold(vec![base.clone()], |all, (name, values)| {
        let with = |params: &Params, value: &ParamValue| {
            params.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
        };
        all.iter().flat_map(|params| values.iter().map(move |value| with(params, value))).collect()
    })
}

/// A mean or a share, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// Wilson's interval, which stays sound near 0 and 1.
    pub fn share(hits: u64, trials: u64) -> Estimate {
        let (n, value) = (trials.max(1) as f64, hits as f64 / trials.max(1) as f64);
        let (centre, scale) = (value + Z * Z / (2.0 * n), 1.0 + Z * Z / n);
        let reach = Z * (value * (1.0 - value) / n + Z * Z / (4.0 * n * n)).sqrt();
        Estimate {
            value,
            low: ((centre - reach) / scale).clamp(0.0, value),
            high: ((centre + reach) / scale).clamp(value, 1.0),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    total: f64,
    squares: f64,
}

impl Sums {
    fn add(&mut self, value: f64) {
        (self.total, self.squares) = (self.total + value, self.squares + value * value);
    }

    /// Over `count` matches, of which those that added nothing count as 0.
    fn mean(self, count: u64) -> Estimate {
        let n = count.max(1) as f64;
        let value = self.total / n;
        let variance = (self.squares - self.total * value).max(0.0) / (n - 1.0).max(1.0);
        let reach = Z * (variance / n).sqrt();
        Estimate { value, low: value - reach, high: value + reach }
    }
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

#[derive(Serialize)]
pub struct Failure {
    pub seed: u64,
    pub npcs: Vec<String>,
    pub error: String,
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

/// Plays `matches` matches, with seeds counting up from the setup's.
pub fn simulate(
    game: &Game,
    setup: &Setup,
    matches: u64,
    most_ticks: Option<u32>,
    progress: &(dyn Fn() + Sync),
) -> Report {
    let info = game.info();
    let mut seats = vec![(None, Side::default()); info.seat_count(&setup.params)];
    let mut teams = vec![Side::default(); info.teams.len()];
    let (mut seconds, mut events) = (Sums::default(), BTreeMap::<String, Sums>::new());
    let (mut ticks, mut failed, mut npc_failed, mut failures) = (0, 0, 0, Vec::new());
    let (mut biggest_rout, mut longest_lull) = (None, None);
    let setups = (0..matches).map(|index| Setup { seed: nth_seed(setup.seed, index), ..setup.clone() });
    play_all(game, setups, most_ticks, progress, |&Setup { seed, .. }, outcome| {
        ticks += u64::from(outcome.ticks.0);
        npc_failed += u64::from(!outcome.npc_errors.is_empty());
        let error = outcome.error.clone().or(outcome.npc_errors.first().map(|(_, error)| error.clone()));
        failures.extend(error.filter(|_| failures.len() < MAX_LISTED_FAILURES).map(|error| Failure {
            seed,
            npcs: setup.npcs.clone(),
            error,
        }));
        if outcome.error.is_some() {
            return failed += 1;
        }
        for (line, (npc, side)) in outcome.results.iter().zip(&mut seats) {
            npc.clone_from(&line.npc);
            side.wins += u64::from(line.rank == 1);
            side.score.add(line.score);
        }
        for ((team, side), score) in (1..).zip(&mut teams).zip(&outcome.team_scores) {
            side.wins += u64::from(outcome.results.iter().any(|line| line.rank == 1 && line.team == Some(team)));
            side.score.add(*score);
        }
        let length = outcome.ticks.seconds(info.tick_rate);
        seconds.add(length);
        for (kind, count) in outcome.events.iter().filter(|_| length > 0.0) {
            if events.len() < MAX_EVENT_KINDS || events.contains_key(kind) {
                events.entry(kind.clone()).or_default().add(*count as f64 * 60.0 / length);
            }
        }
        keep_largest(&mut biggest_rout, seed, winning_margin(&outcome));
        keep_largest(&mut longest_lull, seed, Tick(outcome.longest_lull).seconds(info.tick_rate));
    });
    let counted = matches - failed;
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
    Report {
        params: setup.params.clone(),
        matches,
        ticks,
        failed,
        npc_failed,
        seconds: seconds.mean(counted),
        seats: seats.into_iter().enumerate().map(seat).collect(),
        teams: teams.into_iter().enumerate().map(team).collect(),
        events_per_minute: events.into_iter().map(|(kind, sums)| (kind, sums.mean(counted))).collect(),
        failures,
        biggest_rout,
        longest_lull,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_worked_examples() {
        let share = Estimate::share(81, 263);
        assert!((share.low - 0.2553).abs() < 1e-4 && (share.high - 0.3662).abs() < 1e-4, "{share:?}");
        let mut sums = Sums::default();
        [2.0, 4.0, 6.0, 8.0].into_iter().for_each(|value| sums.add(value));
        let mean = sums.mean(4);
        assert!(mean.value == 5.0 && (mean.high - 7.5303).abs() < 1e-4, "{mean:?}");
    }
}
