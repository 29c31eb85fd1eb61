//! Who gets into a room: invites, the lock, bans and the approval of names.

use std::collections::HashSet;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::people::{People, Person};
use super::player::Link;
use super::{Closure, JoinRequest, PersonKind, Place, names, secret};
use crate::model::{Problem, did_you_mean};

/// How many players a room knows at once, seated or not; and as many chatters.
pub const MAX_PEOPLE: usize = 500;
const MAX_INVITES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Invite {
    /// The code in the link.
    pub invite: String,
    pub name: Option<String>,
    pub used: bool,
}

struct Ban {
    name: String,
    look: String,
    key: String,
    address: Option<IpAddr>,
}

#[derive(Default)]
pub(super) struct Door {
    pub locked: bool,
    pub approval: bool,
    /// A seat sees past the delay, so a delayed room is not open to all.
    pub invite_only: bool,
    pub invites: Vec<Invite>,
    approved: HashSet<String>,
    bans: Vec<Ban>,
}

impl Door {
    pub fn new(approval: bool, invite_only: bool) -> Door {
        Door { approval, invite_only, ..Door::default() }
    }

    /// Lets a connection in, as someone new or as someone who was here. Returns their id.
    pub fn admit(&mut self, people: &mut People, request: JoinRequest, link: Link) -> Result<u64, Problem> {
        let JoinRequest { name, bot, session, invite, address, trusted } = request;
        let kind = if bot { PersonKind::Bot } else { PersonKind::Person };
        let invite = invite.filter(|code| !code.is_empty());
        let proven = |person: &Person| {
            person.kind == kind
                && (session.as_ref() == Some(&person.key) || (invite.is_some() && invite == person.invite))
        };
        if let Some(person) = people.find(proven) {
            person.connect(link);
            return Ok(person.id);
        }

        let invite = invite.map(|code| self.invite_index(&code)).transpose()?;
        if self.invite_only && invite.is_none() && !trusted {
            return Err(
                Problem::new("this room is delayed, so playing needs an invite").help("ask the host for a link")
            );
        }
        let given = invite.and_then(|index| self.invites[index].name.clone());
        let typed = names::clean(&name)?.or(given.clone());
        let vetted = trusted || typed.is_none() || typed == given;
        let name = typed.unwrap_or_else(|| if bot { "Bot" } else { "Player" }.into());
        let look = names::look(&name);

        // A bot reads no welcome, so it chooses its own session.
        let key = session.filter(|session| bot && !session.is_empty()).unwrap_or_else(secret);
        let code = invite.map(|index| self.invites[index].invite.clone());
        let person = Person { kind, name, look, key, invite: code, trusted, address, ..Person::default() };
        let person = self.let_in(people, person, vetted)?;
        person.connect(link);
        invite.into_iter().for_each(|index| self.invites[index].used = true);
        Ok(person.id)
    }

    /// True if they are new here, and got in.
    pub fn admit_chatter(&self, people: &mut People, account: String, name: String) -> bool {
        if people.find(|person| !person.plays() && person.key == account).is_some() {
            return false;
        }
        let look = names::look(&name);
        let person = Person { kind: PersonKind::Chatter, name, look, key: account, ..Person::default() };
        self.let_in(people, person, false).is_ok()
    }

    fn let_in<'a>(&self, people: &'a mut People, person: Person, vetted: bool) -> Result<&'a mut Person, Problem> {
        if !person.trusted && person.invite.is_none() {
            if self.is_banned(&person.look, &person.key, person.address) {
                return Err(Problem::new("the host has banned you from this room"));
            }
            if self.locked {
                return Err(Problem::new("the host has locked this room").help("you can watch, or ask for an invite"));
            }
            if people.iter().filter(|other| other.plays() == person.plays()).count() >= MAX_PEOPLE {
                return Err(Problem::new("the room and its queue are full").help("you can watch, and try again later"));
            }
        }
        let airs = vetted || !self.approval || self.approved.contains(&person.name);
        Ok(people.add(Person { place: if airs { Place::Queued } else { Place::Pending }, ..person }))
    }

    fn is_banned(&self, look: &str, key: &str, address: Option<IpAddr>) -> bool {
        self.bans.iter().any(|ban| ban.look == look || ban.key == key || (address.is_some() && ban.address == address))
    }

    /// Whether a chatter's name may be shown beside their prediction.
    pub fn may_air(&self, account: &str, name: &str) -> bool {
        (!self.approval || self.approved.contains(name)) && !self.is_banned(&names::look(name), account, None)
    }

    pub fn approve(&mut self, people: &mut People, id: u64) {
        if let Some(person) = people.find(|person| person.id == id && person.place == Place::Pending) {
            self.approved.insert(person.name.clone());
            person.place = Place::Queued;
        }
    }

    pub fn ban(&mut self, people: &mut People, id: u64) {
        for person in people.remove(|person| person.id == id, Some(Closure::Banned)) {
            self.invites.retain(|invite| Some(&invite.invite) != person.invite.as_ref());
            // Everyone behind a tunnel or a proxy on this machine shares its address.
            let address = person.address.filter(|address| !address.to_canonical().is_loopback());
            self.bans.push(Ban { name: person.name, look: person.look, key: person.key, address });
        }
    }

    pub fn unban(&mut self, name: &str) -> Result<(), Problem> {
        let look = names::look(name);
        if self.bans.extract_if(.., |ban| ban.look == look).count() == 0 {
            return Err(Problem::usage(format!("`{name}` is not banned")).help(did_you_mean(name, self.banned())));
        }
        Ok(())
    }

    pub fn banned(&self) -> impl Iterator<Item = &str> {
        self.bans.iter().map(|ban| ban.name.as_str())
    }

    /// Returns the new invite's code.
    pub fn invite(&mut self, name: &str) -> Result<String, Problem> {
        if self.invites.len() >= MAX_INVITES {
            return Err(Problem::new(format!("this room has {MAX_INVITES} invites")).help("revoke some first"));
        }
        let invite = secret();
        self.invites.push(Invite { invite: invite.clone(), name: names::clean(name)?, used: false });
        Ok(invite)
    }

    pub fn revoke(&mut self, people: &mut People, code: &str) -> Result<(), Problem> {
        self.invites.remove(self.invite_index(code)?);
        let guest = |person: &Person| person.invite.as_deref() == Some(code);
        if self.invite_only {
            people.remove(guest, Some(Closure::Kicked));
        }
        people.find(guest).into_iter().for_each(|person| person.invite = None);
        Ok(())
    }

    fn invite_index(&self, code: &str) -> Result<usize, Problem> {
        let index = self.invites.iter().position(|invite| invite.invite == code);
        index.ok_or_else(|| Problem::usage("that invite is not valid any more").help("the host can make a new one"))
    }

    /// How many seats wait for guests who have yet to come.
    pub fn reserved(&self) -> usize {
        self.invites.iter().filter(|invite| !invite.used).count()
    }
}
