//! Which game a room plays now and next, and with which parameters.

use std::collections::BTreeMap;

use super::RoomConfig;
use super::audience::Audience;
use crate::model::Params;
use crate::script::Game;
use crate::sim::Setup;

/// A game as the room knows it.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    /// Its name or folder.
    pub source: String,
    pub name: String,
}

pub(super) struct Playlist {
    pub entries: Vec<Entry>,
    /// The entries as they were configured.
    pub known: Vec<Entry>,
    pub current: Entry,
    /// The host's choice for the next match.
    pub chosen: Option<Entry>,
    /// The entry played last. A game from outside the list does not move it.
    place: usize,
    /// For each game that has been played, the parameters that are set.
    params: BTreeMap<String, Params>,
}

impl Playlist {
    /// `entries` is not empty.
    pub fn new(entries: Vec<Entry>) -> Playlist {
        Playlist {
            current: entries[0].clone(),
            known: entries.clone(),
            entries,
            chosen: None,
            place: 0,
            params: BTreeMap::new(),
        }
    }

    /// The host's choice, else chat's, else the next in turn, which also settles a tie.
    pub fn next(&self, audience: &Audience) -> &Entry {
        let in_turn = (1..=self.entries.len()).map(|step| (self.place + step) % self.entries.len());
        let voted = in_turn.rev().max_by_key(|index| audience.votes_for(self.ballot(*index)));
        self.chosen.as_ref().unwrap_or(&self.entries[voted.unwrap_or(0)])
    }

    /// The games that chat can vote for, each once. None if there is no choice.
    pub fn candidates(&self) -> Vec<String> {
        let first = |(index, entry): &(usize, &Entry)| !self.entries[..*index].contains(entry);
        let names: Vec<String> = self.entries.iter().enumerate().filter(first).map(|(_, it)| it.name.clone()).collect();
        if names.len() > 1 { names } else { Vec::new() }
    }

    /// An entry's place among the candidates.
    fn ballot(&self, index: usize) -> usize {
        self.candidates().iter().position(|name| *name == self.entries[index].name).unwrap_or(0)
    }

    pub fn go_to(&mut self, entry: Entry) {
        let in_turn = (1..=self.entries.len()).map(|step| (self.place + step) % self.entries.len());
        match (in_turn.clone().find(|index| self.entries[*index] == entry), &mut self.entries[..]) {
            (Some(index), _) => self.place = index,
            // A room of one game keeps to the game that it is changed to.
            (None, [only]) => *only = entry.clone(),
            (None, _) => {}
        }
        (self.current, self.chosen) = (entry, None);
    }

    /// The parameters set for the current game, less any that this version of it does not allow.
    pub fn params(&mut self, config: &RoomConfig, game: &Game) -> &mut Params {
        let params = self.params.entry(self.current.source.clone()).or_insert_with(|| config.params.clone());
        params.retain(|name, value| game.info().check_param(name, value).is_ok());
        params
    }

    pub fn setup(&mut self, config: &RoomConfig, game: &Game, seed: u64) -> Setup {
        let npcs = config.npcs.iter().filter(|name| game.npcs().contains(&name.as_str())).cloned().collect();
        Setup { seed, params: self.params(config, game).clone(), npcs, holders: BTreeMap::new() }
    }
}
