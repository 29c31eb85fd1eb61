//! Chat's votes on the next game and its predictions of the winner, in bounded memory.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use super::Leader;

/// Chatters beyond these many in one match are not counted.
const MAX_BALLOTS: usize = 50_000;
const MAX_LEADERS_KEPT: usize = 5000;
const NAMES_SHOWN: usize = 10;

/// A command from chat.
#[derive(Clone, Debug, PartialEq)]
pub struct Chat {
    /// The account's id or login, which stays when the name changes.
    pub user: String,
    pub name: String,
    pub ask: Ask,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ask {
    Join,
    Leave,
    /// A game's name, or its number in the playlist.
    Vote(String),
    /// A seat's number, its holder's name, or a team's name.
    Predict(String),
}

/// One choice for each account, of which the last counts.
#[derive(Default)]
struct Poll {
    ballots: HashMap<u64, Ballot>,
    counts: Vec<u32>,
}

struct Ballot {
    choice: usize,
    order: usize,
    /// Absent if it may not be shown.
    name: Option<Box<str>>,
}

impl Poll {
    fn cast(&mut self, account: u64, choice: usize, name: Option<&str>) {
        let order = self.ballots.len();
        if order >= MAX_BALLOTS && !self.ballots.contains_key(&account) {
            return;
        }
        self.counts.resize(self.counts.len().max(choice + 1), 0);
        self.counts[choice] += 1;
        if let Some(earlier) = self.ballots.insert(account, Ballot { choice, order, name: name.map(Into::into) }) {
            self.counts[earlier.choice] -= 1;
        }
    }

    fn count(&self, choice: usize) -> u32 {
        self.counts.get(choice).copied().unwrap_or(0)
    }
}

#[derive(Default)]
pub(super) struct Audience {
    hasher: RandomState,
    votes: Poll,
    predictions: Poll,
    /// The first few who predicted the last match, and how many did.
    pub winners: Vec<String>,
    pub right: usize,
    /// Best first.
    leaders: Vec<(u64, Leader)>,
}

impl Audience {
    pub fn vote(&mut self, account: &str, game: usize) {
        self.votes.cast(self.hasher.hash_one(account), game, None);
    }

    pub fn predict(&mut self, account: &str, name: Option<&str>, pick: usize) {
        self.predictions.cast(self.hasher.hash_one(account), pick, name);
    }

    pub fn votes_for(&self, game: usize) -> u32 {
        self.votes.count(game)
    }

    pub fn predictions_for(&self, pick: usize) -> u32 {
        self.predictions.count(pick)
    }

    pub fn resolve(&mut self, winning: &[usize]) {
        let right = self.predictions.ballots.iter().filter(|(_, ballot)| winning.contains(&ballot.choice));
        self.right = right.clone().count();
        let mut named: Vec<_> =
            right.filter_map(|(account, it)| Some((it.order, *account, it.name.as_deref()?))).collect();
        named.sort();
        self.winners = named.iter().take(NAMES_SHOWN).map(|(.., name)| name.to_string()).collect();

        let places: HashMap<u64, usize> = self.leaders.iter().map(|(account, _)| *account).zip(0..).collect();
        for (_, account, name) in named {
            match places.get(&account) {
                Some(place) => self.leaders[*place].1.right += 1,
                None => self.leaders.push((account, Leader { name: name.into(), right: 1 })),
            }
        }
        self.leaders.sort_by_key(|(_, leader)| Reverse(leader.right));
        self.leaders.truncate(MAX_LEADERS_KEPT);
    }

    pub fn leaders(&self) -> Vec<Leader> {
        self.leaders.iter().take(NAMES_SHOWN).map(|(_, leader)| leader.clone()).collect()
    }

    pub fn forget(&mut self, account: &str) {
        let account = self.hasher.hash_one(account);
        self.leaders.retain(|(leader, _)| *leader != account);
        self.predictions.ballots.entry(account).and_modify(|ballot| ballot.name = None);
    }

    pub fn reset_leaders(&mut self) {
        self.leaders.clear();
    }

    pub fn reset_votes(&mut self) {
        self.votes = Poll::default();
    }

    pub fn reset_predictions(&mut self) {
        (self.predictions, self.winners, self.right) = Default::default();
    }
}

/// The option that a chatter means: by its number from 1, its name, or the start of only one name.
pub(super) fn choose(text: &str, options: &[String]) -> Option<usize> {
    let text = text.trim().trim_start_matches(['@', '#']).to_lowercase();
    if let Some(number) = text.parse::<usize>().ok().filter(|number| (1..=options.len()).contains(number)) {
        return Some(number - 1);
    }
    let options: Vec<String> = options.iter().map(|option| option.to_lowercase()).collect();
    let mut begun = (0..options.len()).filter(|index| !text.is_empty() && options[*index].starts_with(&text));
    options.iter().position(|option| *option == text).or_else(|| begun.next().filter(|_| begun.next().is_none()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_accounts_is_counted_up_to_the_limit() {
        let mut audience = Audience::default();
        (0..MAX_BALLOTS + 100).for_each(|account| audience.predict(&account.to_string(), Some("name"), 1));
        audience.resolve(&[1]);
        assert_eq!((audience.right, audience.predictions.ballots.len()), (MAX_BALLOTS, MAX_BALLOTS));
        assert_eq!(audience.leaders.len(), MAX_LEADERS_KEPT);
    }
}
