//! Who held which seat when, read from a replay without running it.

use unicode_normalization::UnicodeNormalization;

use crate::model::{Holder, Problem, Seat, Tick, did_you_mean};
use crate::replay::Replay;
use crate::sim::Change;

pub struct Roster {
    seats: usize,
    /// In order of arrival.
    stays: Vec<Stay>,
}

struct Stay {
    seat: Seat,
    name: String,
    from: Tick,
    to: Tick,
}

/// Whether a name as typed means a holder's name: case, and the width of Japanese letters, do not matter.
pub fn same_name(a: &str, b: &str) -> bool {
    a.nfkc().flat_map(char::to_lowercase).eq(b.nfkc().flat_map(char::to_lowercase))
}

impl Roster {
    pub fn of(replay: &Replay) -> Roster {
        let mut roster = Roster { seats: replay.header().seats.into(), stays: Vec::new() };
        let end = replay.ticks();
        for seat in Seat::all(roster.seats) {
            let holder = replay.header().holders.get(&seat).cloned().unwrap_or(Holder::npc(seat));
            roster.stays.push(Stay { seat, name: holder.name, from: Tick(0), to: end });
        }
        let mut current: Vec<usize> = (0..roster.seats).collect();
        let (mut cursor, mut tick) = (replay.cursor(), Tick(0));
        while let Some((changes, _)) = cursor.advance() {
            for change in changes {
                let (seat, name) = match change {
                    Change::Join { seat, holder } | Change::TakeOver { seat, holder } => (*seat, holder.name.clone()),
                    Change::Leave { seat } => (*seat, Holder::npc(*seat).name),
                    Change::Rename { seat, name } => (*seat, name.clone()),
                    _ => continue,
                };
                let Some(stay) = current.get_mut(seat.index()) else { continue };
                roster.stays[*stay].to = tick;
                *stay = roster.stays.len();
                roster.stays.push(Stay { seat, name, from: tick.next(), to: end });
            }
            tick = tick.next();
        }
        // The rules can send a person away too, which only the results show.
        let results = replay.footer().map_or(&[][..], |footer| &footer.results);
        for stay in &mut roster.stays {
            let line = results.iter().rfind(|line| line.seat == stay.seat && line.from <= stay.from);
            stay.to = line.map_or(stay.to, |line| line.to.min(stay.to));
        }
        roster
    }

    /// The seat that `name` held at the tick, or else the one that they held longest.
    pub fn seat_of(&self, name: &str, at: Option<Tick>) -> Result<Seat, Problem> {
        let theirs = self.stays.iter().filter(|stay| same_name(&stay.name, name));
        let then = |stay: &Stay| at.is_some_and(|at| (stay.from..=stay.to).contains(&at));
        let stay = theirs.max_by_key(|stay| (then(stay), stay.to.0.saturating_sub(stay.from.0)));
        stay.map(|stay| stay.seat).ok_or_else(|| {
            let mut names: Vec<&str> = self.stays.iter().map(|stay| stay.name.as_str()).collect();
            names.sort_unstable();
            names.dedup();
            Problem::new(format!("nobody called {name} played in this match")).help(did_you_mean(name, names))
        })
    }

    pub fn held(&self, name: &str, seat: Seat, at: Tick) -> bool {
        self.stays
            .iter()
            .any(|stay| stay.seat == seat && (stay.from..=stay.to).contains(&at) && same_name(&stay.name, name))
    }

    /// A name as its holder spelled it.
    pub fn spelling(&self, name: &str) -> Option<&str> {
        self.stays.iter().map(|stay| stay.name.as_str()).find(|held| same_name(held, name))
    }

    /// A seat as people type it: its number, or its holder's name.
    pub fn seat(&self, text: &str, at: Option<Tick>) -> Result<Seat, Problem> {
        self.seat_by_number(text).map_or_else(|| self.seat_of(text, at), Ok).map_err(|problem| {
            if text.parse::<u64>().is_err() {
                return problem;
            }
            Problem::new(format!("this match has no seat {text}")).help(format!("its seats are 1 to {}", self.seats))
        })
    }

    fn seat_by_number(&self, text: &str) -> Option<Seat> {
        Seat::from_number(text.parse().ok()?).filter(|seat| seat.index() < self.seats)
    }
}
