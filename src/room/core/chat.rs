//! What chat's commands do in a room.

use super::Core;
use crate::model::{ResultLine, Seat, Tick};
use crate::room::audience::choose;
use crate::room::{Ask, Chat, ChatStatus, Clock, Pick, Prediction, Votes, names};

/// Predictions close after this many seconds of play, or at half-time if that is sooner.
const PREDICTION_SECONDS: u32 = 45;
const NEXT_SHOWN: usize = 5;
const MAX_ACCOUNT_BYTES: usize = 64;

impl Core {
    /// Chat gets no answers, so what cannot be done is let pass.
    pub(super) fn hear(&mut self, Chat { user, name, ask }: Chat) {
        if user.len() > MAX_ACCOUNT_BYTES {
            return;
        }
        let name = names::clean(&names::shorten(&name)).ok().flatten();
        match (ask, name) {
            (Ask::Join, Some(name)) => self.unsettled |= self.door.admit_chatter(&mut self.people, user, name),
            (Ask::Join, None) => {}
            (Ask::Leave, _) => {
                self.unsettled |= !self.people.remove(|it| !it.plays() && it.key == user, None).is_empty()
            }
            (Ask::Vote(text), _) => {
                choose(&text, &self.playlist.candidates()).into_iter().for_each(|game| self.audience.vote(&user, game));
            }
            (Ask::Predict(text), name) => {
                // Chat answers what it sees, which is behind by the delay.
                let seen = self.room.position_at(Clock::Public, self.now).filter(|seen| seen.id == self.live.id);
                let open = seen.is_some_and(|seen| self.predictions_open(seen.tick));
                let picks: Vec<String> = self.picks().into_iter().map(|pick| pick.name).collect();
                if let Some(pick) = choose(&text, &picks).filter(|_| open) {
                    self.audience.predict(&user, name.filter(|name| self.door.may_air(&user, name)).as_deref(), pick);
                }
            }
        }
    }

    /// Someone seated in a match's last quarter would use up their turn for little.
    pub(super) fn worth_a_chatters_turn(&self) -> bool {
        !self.live.over() && self.live.sim().end_tick().is_none_or(|end| self.live.tick.0 <= end.0 / 4 * 3)
    }

    fn predictions_open(&self, tick: Tick) -> bool {
        let half_time = self.live.sim().end_tick().map_or(u32::MAX, |end| end.0 / 2);
        !self.live.over() && tick.0 < half_time.min(PREDICTION_SECONDS * self.live.tick_rate())
    }

    fn picks(&self) -> Vec<Pick> {
        let teams = self.live.sim().info().teams.iter().zip(1..).map(|(it, team)| (it.name.clone(), None, Some(team)));
        let mut picks: Vec<_> = teams.collect();
        if picks.is_empty() {
            let seats = self.live.seat_statuses(&self.people).into_iter().zip(Seat::all(self.live.seats()));
            picks.extend(seats.map(|(it, seat)| (it.name, Some(seat), None)));
        }
        let pick = |(index, (name, seat, team))| Pick { name, seat, team, votes: self.audience.predictions_for(index) };
        picks.into_iter().enumerate().map(pick).collect()
    }

    pub(super) fn resolve_predictions(&mut self, results: &[ResultLine]) {
        let pick = |line: &ResultLine| line.team.map_or(line.seat.index(), |team| usize::from(team) - 1);
        self.audience.resolve(&results.iter().filter(|line| line.rank == 1).map(pick).collect::<Vec<_>>());
    }

    pub(super) fn chat_status(&self) -> Option<ChatStatus> {
        let channel = self.room.config().channel.clone()?;
        let queue = self.people.queue(false);
        let votes = |(index, game)| Votes { game, votes: self.audience.votes_for(index) };
        Some(ChatStatus {
            channel,
            waiting: queue.len(),
            next: queue.iter().take(NEXT_SHOWN).map(|person| person.name.clone()).collect(),
            votes: self.playlist.candidates().into_iter().enumerate().map(votes).collect(),
            prediction: Prediction {
                open: self.predictions_open(self.live.tick),
                picks: self.picks(),
                winners: self.audience.winners.clone(),
                right: self.audience.right,
            },
            leaders: self.audience.leaders(),
        })
    }
}
