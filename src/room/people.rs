//! Everyone in a room who plays or wants to: their seats, the queue, and what each is told.

use std::collections::HashSet;
use std::net::IpAddr;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::player::Link;
use super::{Closure, Notice, Release, names};
use crate::model::{Buttons, Holder, HolderKind, ResultLine, Seat};

/// How long a lost connection keeps its place.
pub const RECONNECT: Duration = Duration::from_secs(10);
/// How much play without a button brings a warning, and how much more loses the seat.
pub const IDLE: Duration = Duration::from_secs(60);
pub const IDLE_GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum PersonKind {
    #[default]
    Person,
    Bot,
    /// Lends their name to an NPC.
    Chatter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// The name awaits approval.
    Pending,
    #[default]
    Queued,
    Seated,
    Watching,
}

/// One stay in one seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stay(i64);

#[derive(Default)]
pub(super) struct Person {
    pub id: u64,
    pub kind: PersonKind,
    pub name: String,
    pub look: String,
    /// Their session, or a chatter's account.
    pub key: String,
    pub invite: Option<String>,
    pub trusted: bool,
    pub address: Option<IpAddr>,
    pub place: Place,
    pub seat: Option<Seat>,
    /// Orders the queue, and the seated by how long they have sat.
    pub turn: i64,
    pub link: Option<Link>,
    pub away_since: Option<Instant>,
    pub buttons: Buttons,
    pub idle: Duration,
    /// The last that they were told of their place.
    pub told: Option<Notice>,
}

impl Person {
    pub fn holder(&self) -> Holder {
        let kind = match self.kind {
            PersonKind::Person => HolderKind::Person,
            PersonKind::Bot => HolderKind::Bot,
            PersonKind::Chatter => HolderKind::Npc,
        };
        Holder { kind, name: self.name.clone() }
    }

    pub fn plays(&self) -> bool {
        self.kind != PersonKind::Chatter
    }

    pub fn stay(&self) -> Stay {
        Stay(self.turn)
    }

    pub fn tell(&self, notice: Notice) -> bool {
        self.link.as_ref().is_some_and(|link| link.tell(notice))
    }

    pub fn connect(&mut self, link: Link) {
        self.tell(Closure::Replaced.notice());
        link.tell(Notice::Welcome { session: self.key.clone(), name: self.name.clone() });
        (self.link, self.away_since, self.told) = (Some(link), None, None);
        self.press(Buttons::NONE);
    }

    pub fn press(&mut self, buttons: Buttons) {
        if self.idle >= IDLE {
            self.tell(Notice::Active);
        }
        (self.buttons, self.idle) = (buttons, Duration::ZERO);
    }
}

#[derive(Default)]
pub(super) struct People {
    all: Vec<Person>,
    counter: i64,
    /// Those who have yet to hear that they lost their seat.
    released: Vec<(u64, Seat, Stay, Release)>,
}

impl People {
    pub fn iter(&self) -> impl Iterator<Item = &Person> {
        self.all.iter()
    }

    pub fn find(&mut self, wanted: impl Fn(&Person) -> bool) -> Option<&mut Person> {
        self.all.iter_mut().find(|person| wanted(person))
    }

    pub fn in_seat(&self, seat: Seat) -> Option<&Person> {
        self.all.iter().find(|person| person.seat == Some(seat))
    }

    /// Who is in each seat.
    pub fn seated(&self, seats: usize) -> Vec<Option<&Person>> {
        Seat::all(seats).map(|seat| self.in_seat(seat)).collect()
    }

    /// The players, or else the chatters, who wait for a seat. Guests with an invite go first.
    pub fn queue(&self, players: bool) -> Vec<&Person> {
        let waits = |person: &&Person| person.place == Place::Queued && person.plays() == players;
        let mut queue: Vec<&Person> = self.all.iter().filter(waits).collect();
        queue.sort_by_key(|person| (person.invite.is_none(), person.turn));
        queue
    }

    fn next_number(&mut self) -> i64 {
        self.counter += 1;
        self.counter
    }

    /// Adds someone, under a name that nobody here could be taken for.
    pub fn add(&mut self, person: Person) -> &mut Person {
        let taken: HashSet<&str> = self.all.iter().map(|person| person.look.as_str()).collect();
        let name = names::unique(person.name.clone(), |look| taken.contains(look));
        let turn = self.next_number();
        self.all.push(Person { id: turn as u64, turn, look: names::look(&name), name, ..person });
        self.all.last_mut().expect("it was just added")
    }

    pub fn remove(&mut self, leaves: impl Fn(&Person) -> bool, why: Option<Closure>) -> Vec<Person> {
        let gone: Vec<Person> = self.all.extract_if(.., |person| leaves(person)).collect();
        for (person, why) in gone.iter().zip(why.into_iter().cycle()) {
            person.tell(why.notice());
        }
        gone
    }

    /// Moves someone to a seat, or to the back of the queue or another place.
    pub fn put(&mut self, id: u64, place: Place, seat: Option<Seat>) {
        let turn = self.next_number();
        if let Some(person) = self.find(|person| person.id == id) {
            (person.place, person.seat, person.turn, person.idle) = (place, seat, turn, Duration::ZERO);
            person.told = None;
        }
    }

    fn put_first_in_queue(&mut self, id: u64) {
        self.put(id, Place::Queued, None);
        self.find(|person| person.id == id).into_iter().for_each(|person| person.turn = -person.turn);
    }

    /// Takes a seat from whoever has it.
    pub fn release(&mut self, seat: Seat, why: Release) {
        let Some((id, kind, stay)) = self.in_seat(seat).map(|person| (person.id, person.kind, person.stay())) else {
            return;
        };
        self.released.push((id, seat, stay, why));
        match (why, kind) {
            (Release::Invite | Release::Seats, _) => self.put_first_in_queue(id),
            (Release::Rotated, _) | (Release::Out, PersonKind::Bot) => self.put(id, Place::Queued, None),
            // A bot reads no notices, and would wait for ever.
            (Release::Idle, PersonKind::Bot) => drop(self.remove(|person| person.id == id, Some(Closure::Idle))),
            (Release::Out | Release::Idle | Release::Left, _) => self.put(id, Place::Watching, None),
        }
    }

    /// Seats a player, in place of any chatter's name.
    pub fn seat(&mut self, id: u64, seat: Seat) {
        self.release(seat, Release::Invite);
        self.put(id, Place::Seated, Some(seat));
    }

    /// The seats that NPCs play, those without a chatter's name first.
    fn free_seats(&self, seats: usize) -> Vec<Seat> {
        let mut free: Vec<Seat> =
            Seat::all(seats).filter(|seat| !self.in_seat(*seat).is_some_and(Person::plays)).collect();
        free.sort_by_key(|seat| self.in_seat(*seat).is_some());
        free
    }

    /// Gives free seats to the queue, but leaves `reserved` of them for guests who have yet to come.
    pub fn seat_players(&mut self, seats: usize, reserved: usize) {
        let present = self.queue(true).into_iter().filter(|person| person.link.is_some());
        let queue: Vec<_> = present.map(|person| (person.id, person.invite.is_some(), person.trusted)).collect();
        let mut free = self.free_seats(seats);
        for (id, invited, trusted) in queue {
            let latecomer = || {
                let uninvited = self.all.iter().filter(|person| person.seat.is_some() && person.invite.is_none());
                uninvited.max_by_key(|person| (!person.trusted, person.turn))?.seat
            };
            let kept = if invited || trusted { 0 } else { reserved };
            let seat = if free.len() > kept { Some(free.remove(0)) } else { invited.then(latecomer).flatten() };
            seat.into_iter().for_each(|seat| self.seat(id, seat));
        }
    }

    pub fn seat_chatters(&mut self, seats: usize) {
        let empty: Vec<Seat> = Seat::all(seats).filter(|seat| self.in_seat(*seat).is_none()).collect();
        let queue: Vec<u64> = self.queue(false).iter().map(|person| person.id).collect();
        queue.into_iter().zip(empty).for_each(|(id, seat)| self.put(id, Place::Seated, Some(seat)));
    }

    /// Gives the seats held longest to the queue. A guest makes way only for another guest.
    pub fn rotate(&mut self) {
        let seated = self.all.iter().filter(|person| person.plays());
        let mut seated: Vec<_> = seated.filter_map(|it| Some((it.invite.is_some(), it.turn, it.seat?))).collect();
        seated.sort();
        let present = self.queue(true).into_iter().filter(|person| person.link.is_some());
        let queue: Vec<_> = present.map(|person| (person.id, person.invite.is_some())).collect();
        for ((id, invited), (guest, _, seat)) in queue.into_iter().zip(seated) {
            if invited || !guest {
                self.release(seat, Release::Rotated);
                self.seat(id, seat);
            }
        }
    }

    /// Chatters have had their match.
    pub fn dismiss_seated_chatters(&mut self) {
        self.remove(|person| !person.plays() && person.seat.is_some(), None);
    }

    /// Fits everyone into a match that may have fewer seats.
    pub fn fit(&mut self, seats: usize) {
        let beyond = self.all.iter().filter_map(|person| Some((person.seat?, person.id, person.plays())));
        let mut beyond: Vec<_> = beyond.filter(|(seat, ..)| seat.index() >= seats).collect();
        beyond.sort();
        for (seat, id, plays) in beyond {
            match self.free_seats(seats).first().filter(|_| plays) {
                Some(free) => self.seat(id, *free),
                None => self.release(seat, Release::Seats),
            }
        }
    }

    pub fn let_go_of_buttons(&mut self) {
        self.all.iter_mut().for_each(|person| person.buttons = Buttons::NONE);
    }

    /// Counts time played. True if someone lost their seat by it.
    pub fn count_idle(&mut self, played: Duration) -> bool {
        let mut expired = Vec::new();
        for person in self.all.iter_mut().filter(|person| person.seat.is_some() && person.plays()) {
            if person.idle < IDLE && person.idle + played >= IDLE {
                person.tell(Notice::Idle { seconds: IDLE_GRACE.as_secs() });
            }
            person.idle += played;
            expired.extend(person.seat.filter(|_| person.idle >= IDLE + IDLE_GRACE));
        }
        expired.iter().for_each(|seat| self.release(*seat, Release::Idle));
        !expired.is_empty()
    }

    /// True if someone has been away for too long, and is now gone.
    pub fn forget_the_lost(&mut self, now: Instant) -> bool {
        !self.remove(|person| person.away_since.is_some_and(|since| now >= since + RECONNECT), None).is_empty()
    }

    /// Tells each player what has changed for them.
    pub fn announce(&mut self, match_id: &str, result_of: impl Fn(Seat, Stay) -> Option<ResultLine>) {
        // First, so that no tick from ahead of the delay follows the news of a lost seat.
        self.all.iter().for_each(|person| person.link.iter().for_each(|link| link.set_seat(person.seat)));
        for (id, seat, stay, why) in std::mem::take(&mut self.released) {
            self.find(|person| person.id == id).map(|person| person.tell(why.notice(result_of(seat, stay))));
        }
        let queue: Vec<u64> = self.queue(true).iter().map(|person| person.id).collect();
        for person in &mut self.all {
            let Some(link) = &person.link else { continue };
            let notice = match (person.seat, person.place) {
                (Some(seat), _) => Notice::Seated { seat, match_id: match_id.into() },
                (_, Place::Pending) => Notice::Pending,
                (_, Place::Queued) => {
                    let place = 1 + queue.iter().take_while(|id| **id != person.id).count();
                    Notice::Queued { place, message: format!("The room is full. You are number {place} in the queue.") }
                }
                _ => continue,
            };
            if person.told.as_ref() != Some(&notice) && link.tell(notice.clone()) {
                person.told = Some(notice);
            }
        }
    }
}
