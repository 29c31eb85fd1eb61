//! Match after match: starting one, its ticks, and each way in which it ends.

use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;

use super::Core;
use crate::model::{Problem, Seat};
use crate::replay::Recording;
use crate::room::live::Live;
use crate::room::playlist::Entry;
use crate::room::{Camera, LogKind, PersonKind, Phase, Release};
use crate::script::ScriptError;
use crate::sim::Setup;

/// However short the results are, a game that always fails is not started in a tight loop.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(3);
/// A match with no time limit may never end by itself, so it is ended when nobody has been there for this long.
const ABANDONED: Duration = Duration::from_secs(300);

impl Core {
    pub(super) fn next_match(&mut self) {
        if self.rotate {
            self.people.rotate();
        }
        self.change_game(self.playlist.next(&self.audience).clone());
    }

    pub(super) fn change_game(&mut self, entry: Entry) {
        self.audience.reset_votes();
        self.playlist.go_to(entry);
        match self.services.games.follow(&self.playlist.current.source, &self.room) {
            Ok(game) => {
                self.game = game;
                self.start_match(Setup::random_seed(), None);
            }
            Err(error) => self.fail(ScriptError::from_any(error)),
        }
    }

    /// Ends any match that runs, and starts one of the current game with the people who are seated.
    pub(super) fn start_match(&mut self, seed: u64, notice: Option<String>) {
        let mut setup = self.playlist.setup(self.room.config(), &self.game, seed);
        let seats = self.game.info().seat_count(&setup.params);
        self.people.dismiss_seated_chatters();
        self.people.fit(seats);
        self.people.seat_players(seats, self.door.reserved());
        setup.holders = self.people.iter().filter_map(|person| Some((person.seat?, person.holder()))).collect();
        self.unsettled = true;
        match Recording::start(&self.game, &setup, Some(self.room.name())) {
            Ok(recording) => {
                self.audience.reset_predictions();
                self.replace_match(Live::new(recording, Some(&self.people)));
                notice.iter().for_each(|notice| self.note(LogKind::Note, notice));
                self.notice = notice;
                self.enter(Phase::Playing);
            }
            Err(error) => self.fail(ScriptError::from_any(error)),
        }
    }

    pub(super) fn replace_match(&mut self, mut live: Live) {
        live.succeed(&self.live, &self.services.disk);
        self.stop_match();
        (self.live, self.notice, self.error) = (live, None, None);
        self.air();
    }

    /// Puts a new match on air.
    pub(super) fn air(&mut self) {
        if self.room.play(self.live.sim().game()) {
            self.people.let_go_of_buttons();
        }
        if matches!(self.show.camera, Camera::Follow { seat } if seat.index() >= self.live.seats()) {
            self.show.camera = Camera::Director;
        }
        self.room.0.metrics.lock().matches += 1;
        self.unsettled = true;
        self.read_scripts_output(None);
        self.publish_tick();
    }

    /// Ends the match from outside, if it still runs.
    pub(super) fn stop_match(&mut self) {
        if !self.live.over() {
            self.live.finish();
            self.publish_tick();
        }
    }

    /// The history comes first: a file that it does not know of would not be kept secret.
    fn publish_tick(&mut self) {
        self.room.0.history.write().advance(self.now, self.live.position(), self.live.sim().setup().seed);
        self.room.0.ticks.send_replace(());
        self.live.save(&self.services.disk, self.room.config().delay);
    }

    pub(super) fn timed_tick(&mut self, late: Duration) {
        let started = ThreadTime::now();
        self.tick();
        let cost = started.elapsed();
        let budget = Duration::from_secs(1) / self.live.tick_rate();
        let mut metrics = self.room.0.metrics.lock();
        metrics.ticks += 1;
        metrics.overruns += u64::from(cost > budget);
        metrics.tick_time.observe(cost);
        metrics.lateness.observe(late);
        drop(metrics);

        self.unsettled |= self.people.count_idle(self.pace.period());
        if self.attended() {
            self.attended_at = self.now;
        }
        if self.live.over() {
            return;
        }
        if !self.pace.afford(cost, budget) {
            let message = format!("the match was ended, because its ticks kept taking longer than {budget:.1?}");
            let help = "the studio shows whether the time goes to the rules, an NPC or the view";
            self.fail(Problem::new(message).help(help).into());
        } else if self.live.sim().end_tick().is_none() && self.now >= self.attended_at + ABANDONED {
            self.stop_match();
            self.show_results();
        }
    }

    pub(super) fn tick(&mut self) {
        let view_error = self.live.view_error().map(ScriptError::headline);
        self.live.time_calls(self.now < self.studio_until);
        let stepped = self.live.step(&self.people);
        self.publish_tick();
        self.read_scripts_output(view_error);
        if let Err(error) = stepped {
            return self.fail(error);
        }
        self.show_bots();
        if self.live.over() {
            let results = self.live.sim().results();
            self.standings.count(&results);
            self.resolve_predictions(&results);
            return self.show_results();
        }
        for seat in self.live.sim().released() {
            self.people.release(*seat, Release::Out);
            self.unsettled = true;
        }
    }

    /// Logs what was printed, and the errors that do not end a match.
    fn read_scripts_output(&mut self, last_view_error: Option<String>) {
        for print in self.live.recording.sim.take_prints() {
            self.write_log(LogKind::Print, print.source, print.text, None);
        }
        let mut errors: Vec<ScriptError> = self.live.sim().npc_failures().map(|(_, error)| error.clone()).collect();
        errors.dedup();
        errors.extend(self.live.view_error().filter(|error| Some(error.headline()) != last_view_error).cloned());
        errors.iter().for_each(|error| self.log_error(error));
    }

    fn show_bots(&mut self) {
        let mut state: Option<Arc<str>> = None;
        for bot in self.people.iter().filter(|person| person.kind == PersonKind::Bot) {
            let Some((link, seat)): Option<(_, Seat)> = bot.link.as_ref().zip(bot.seat) else { continue };
            if state.is_none() {
                state = self.live.state().ok().map(|state| state.to_string().into());
            }
            state.iter().for_each(|state| link.show_state(self.live.tick, seat, state));
        }
    }

    /// With a designer at work, the room waits for their fix. Without one, the show goes on.
    pub(super) fn fail(&mut self, error: ScriptError) {
        self.stop_match();
        self.log_error(&error);
        self.error = Some(error);
        if self.now < self.edited_until && self.take_over.is_none() {
            self.enter(Phase::Failed);
        } else {
            self.show_results();
        }
    }

    pub(super) fn show_results(&mut self) {
        let shortest = if self.error.is_some() { PAUSE_AFTER_FAILURE } else { Duration::ZERO };
        self.until = self.now + self.room.config().results.max(shortest);
        self.enter(Phase::Results);
    }
}
