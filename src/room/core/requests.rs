//! Answers what comes through the room's handle.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::Core;
use crate::model::{Buttons, Problem};
use crate::room::handle::{Joining, Request};
use crate::room::player::{Input, Link};
use crate::room::{JoinRequest, Phase, Place, Release, State};
use crate::script::ScriptError;

const KEEP_AWAKE: Duration = Duration::from_secs(30);
const COUNTDOWN: Duration = Duration::from_secs(3);
/// A studio page in a hidden tab may ask only once a minute.
const STUDIO_OPEN: Duration = Duration::from_secs(65);

impl Core {
    /// Whoever asked may have gone, so an answer that cannot be sent is no error.
    pub(super) fn answer(&mut self, request: Request) {
        match request {
            Request::Join(joining) => self.joining.push_back(joining),
            Request::Input { link, input } => self.input(link, input),
            Request::Command(command, answer) => {
                let reply = self.command(command);
                self.unsettled = true;
                self.publish();
                let _ = answer.send(reply);
            }
            Request::Desk(answer) => drop(answer.send(Ok(self.desk()))),
            Request::Studio { since, answer } => {
                self.studio_until = self.now + STUDIO_OPEN;
                self.edited_until = self.edited_until.max(self.studio_until);
                self.awake_until = self.now + KEEP_AWAKE;
                let _ = answer.send(Ok(self.studio(since)));
            }
            Request::State(answer) => {
                let (match_id, tick) = (self.live.id.to_string(), self.live.tick);
                let state = self.live.state().map_err(|error| Problem::new(ScriptError::from_any(error).headline()));
                let _ = answer.send(state.map(|state| State { match_id, tick, state }));
            }
            Request::Chat(chat) => {
                self.room.0.waiting_chat.fetch_sub(1, Ordering::Relaxed);
                self.hear(chat);
            }
            Request::Saved { source, loaded } if source == self.playlist.current.source => self.saved(loaded),
            Request::Saved { .. } | Request::Wake => {}
            Request::KeepAwake => self.awake_until = self.now + KEEP_AWAKE,
            Request::Close => self.close(),
        }
    }

    /// So that whoever gets an answer finds the status already changed.
    fn publish(&mut self) {
        self.settle();
        self.report();
    }

    /// One a turn. A join is dear in a crowded room, and a storm of them must not keep a tick or a button waiting.
    pub(super) fn admit_next(&mut self) {
        if let Some(Joining { request, link, answer }) = self.joining.pop_front() {
            let joined = self.join(request, link);
            self.publish();
            let _ = answer.send(joined);
        }
    }

    fn join(&mut self, request: JoinRequest, link: Link) -> Result<(), Problem> {
        let id = self.door.admit(&mut self.people, request, link)?;
        self.unsettled = true;
        if let (Some(seat), Phase::Held) = (self.take_over, self.phase) {
            self.people.seat(id, seat);
            self.until = self.now + COUNTDOWN;
            self.enter(Phase::Countdown);
        }
        Ok(())
    }

    fn input(&mut self, link: u64, input: Input) {
        let Some(person) = self.people.find(|person| person.link.as_ref().is_some_and(|it| it.id == link)) else {
            // A connection can be lost before its turn to join.
            return self.joining.retain(|joining| joining.link.id != link);
        };
        let id = person.id;
        match (input, person.place, person.seat) {
            (Input::Hold(buttons), ..) => {
                person.press(buttons);
                return self.live.hold(person);
            }
            (Input::Lost, ..) => {
                (person.link, person.away_since, person.buttons) = (None, Some(self.now), Buttons::NONE)
            }
            (Input::Quit, ..) | (Input::Leave, Place::Pending, _) => drop(self.people.remove(|it| it.id == id, None)),
            (Input::Join, Place::Watching, _) => self.people.put(id, Place::Queued, None),
            (Input::Leave, _, Some(seat)) => self.people.release(seat, Release::Left),
            (Input::Leave, Place::Queued, _) => {
                person.tell(Release::Left.notice(None));
                self.people.put(id, Place::Watching, None);
            }
            (Input::Join | Input::Leave, ..) => return,
        }
        self.unsettled = true;
    }
}
