//! Rates a game's NPCs by playing them against each other in every seat.

use serde::Serialize;
use skillratings::MultiTeamOutcome;
use skillratings::weng_lin::{WengLinConfig, WengLinRating, weng_lin_multi_team};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::estimate::Estimate;
use super::series::{Failure, Outcome, nth_seed, play_all};
use crate::model::{Problem, ResultLine};
use crate::script::Game;
use crate::sim::Setup;

#[derive(Serialize)]
pub struct Rated {
    pub npc: String,
    /// Weng-Lin; everyone starts at 25.
    pub rating: f64,
    /// One standard deviation of the rating.
    pub uncertainty: f64,
    /// Matches in which no rival's seats did better on average.
    pub wins: u64,
    pub matches: u64,
    pub win_rate: Estimate,
    pub mean_score: f64,
    /// The first match in which it failed, or that the rules did.
    pub failure: Option<Failure>,
}

#[derive(Default)]
struct Entrant {
    rating: WengLinRating,
    wins: u64,
    matches: u64,
    total_score: f64,
    failure: Option<Failure>,
}

/// A round has a match for each entrant: one seed, one drawn order, and each time one seat further along.
fn lineup(base: &Setup, entrants: &[String], places: usize, index: u64) -> Setup {
    let (round, turn) = (index / entrants.len() as u64, index as usize % entrants.len());
    let mut order = entrants.to_vec();
    order.sort_by_key(|name| xxh3_64_with_seed(name.as_bytes(), round));
    order.rotate_left(turn);
    order.truncate(places);
    Setup { seed: nth_seed(base.seed, round), npcs: order, ..base.clone() }
}

/// The mean rank and the mean score of an NPC's seats.
fn performance(npc: &str, outcome: &Outcome) -> (f64, f64) {
    let lines: Vec<_> = outcome.results.iter().filter(|line| line.npc.as_deref() == Some(npc)).collect();
    let mean = |of: fn(&ResultLine) -> f64| lines.iter().map(|line| of(line)).sum::<f64>() / lines.len() as f64;
    (mean(|line| line.rank.into()), mean(|line| line.score))
}

/// The setup's NPCs enter, or all of the game's. The best comes first.
pub fn tournament(
    game: &Game,
    base: &Setup,
    matches: u64,
    most_ticks: Option<u32>,
    progress: &(dyn Fn() + Sync),
) -> Result<Vec<Rated>, Problem> {
    let mut names = game.npcs_or_all(&base.npcs);
    names.sort();
    names.dedup();
    let seats = game.info().seat_count(&base.params);
    if names.len() < 2 {
        return Err(Problem::new("a tournament needs two different NPCs")
            .help("add one to the game's `npc` folder, or name a file with --npc"));
    }
    if seats < 2 {
        return Err(Problem::new("a tournament needs two seats")
            .help("set more with --set seats=2, or compare NPCs with `sim`"));
    }
    let mut entrants: Vec<Entrant> = names.iter().map(|_| Entrant::default()).collect();
    // NPCs and teams both repeat over the seats, so with one entrant for each team, nobody has a rival for a team-mate.
    let teams = game.info().teams.len();
    let places = if teams > 1 { teams.min(seats) } else { seats };
    let setups = (0..matches).map(|index| lineup(base, &names, places, index));
    play_all(game, setups, most_ticks, progress, |setup, outcome| {
        let playing: Vec<usize> = setup.npcs.iter().filter_map(|npc| names.binary_search(npc).ok()).collect();
        for &index in &playing {
            let own = outcome.npc_errors.iter().find(|(npc, _)| *npc == names[index]).map(|(_, error)| error);
            let failure = outcome.error.as_ref().or(own).map(|error| Failure::new(setup, error));
            entrants[index].failure = entrants[index].failure.take().or(failure);
        }
        if outcome.error.is_none() {
            let performances: Vec<_> = setup.npcs.iter().map(|npc| performance(npc, &outcome)).collect();
            rate(&mut entrants, &playing, &performances);
        }
    });
    let rated = |(npc, entrant): (String, Entrant)| Rated {
        npc,
        rating: entrant.rating.rating,
        uncertainty: entrant.rating.uncertainty,
        wins: entrant.wins,
        matches: entrant.matches,
        win_rate: Estimate::share(entrant.wins, entrant.matches),
        mean_score: entrant.total_score / entrant.matches.max(1) as f64,
        failure: entrant.failure,
    };
    let mut table: Vec<Rated> = names.into_iter().zip(entrants).map(rated).collect();
    table.sort_by(|a, b| b.rating.total_cmp(&a.rating));
    Ok(table)
}

fn rate(entrants: &mut [Entrant], playing: &[usize], performances: &[(f64, f64)]) {
    let place = |(rank, _): &(f64, f64)| performances.iter().filter(|(other, _)| other < rank).count() + 1;
    let before: Vec<[WengLinRating; 1]> = playing.iter().map(|index| [entrants[*index].rating]).collect();
    let ranked: Vec<_> =
        before.iter().zip(performances).map(|(team, done)| (&team[..], MultiTeamOutcome::new(place(done)))).collect();
    let after = weng_lin_multi_team(&ranked, &WengLinConfig::new());
    for ((index, done), team) in playing.iter().zip(performances).zip(after) {
        let entrant = &mut entrants[*index];
        entrant.rating = team[0];
        entrant.wins += u64::from(place(done) == 1);
        entrant.matches += 1;
        entrant.total_score += done.1;
    }
}
