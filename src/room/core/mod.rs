//! A room's logic. It reads no clock and starts no thread: whoever drives it says what time it is.

mod chat;
mod control;
mod edit;
mod matches;
mod report;
mod requests;

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

pub use report::{Desk, DeskPerson};

use super::audience::Audience;
use super::door::Door;
use super::handle::Joining;
use super::history::AHEAD;
use super::live::Live;
use super::pace::Pace;
use super::people::People;
use super::playlist::{Entry, Playlist};
use super::rooms::Services;
use super::scores::Standings;
use super::studio::Log;
use super::{Closure, LogKind, Phase, Room, RoomConfig, Show};
use crate::model::{Problem, Seat, Tick};
use crate::replay::{Recording, Replay};
use crate::script::{Game, ScriptError};
use crate::sim::Setup;

/// How often the tick and the scores in the status are brought up to date.
const REFRESH: Duration = Duration::from_millis(250);
/// How long a take-over's room waits for its person.
const TAKE_OVER_WAIT: Duration = Duration::from_secs(120);

pub struct Core {
    room: Room,
    services: Services,
    now: Instant,

    phase: Phase,
    /// When a countdown or the results end.
    until: Instant,
    pace: Pace,
    speed: f64,
    awake_until: Instant,
    attended_at: Instant,
    /// Until then, a failed match waits for a save.
    edited_until: Instant,
    studio_until: Instant,
    /// Makes this a private room, whose first person gets this seat.
    take_over: Option<Seat>,

    playlist: Playlist,
    /// The newest version of the current game. The match may run an older one.
    game: Game,
    live: Live,
    notice: Option<String>,
    error: Option<ScriptError>,
    log: Log,

    people: People,
    /// Those who wait to be let in.
    joining: VecDeque<Joining>,
    door: Door,
    hold: bool,
    rotate: bool,
    standings: Standings,
    audience: Audience,

    show: Show,
    caption_until: Option<Instant>,
    replay_until: Instant,
    /// How many instant replays there have been.
    replays: u64,

    /// The people, or what they should be told, changed in this turn.
    unsettled: bool,
    /// The status is published when this comes.
    report_at: Instant,
}

impl Core {
    /// A room that plays its playlist, starting at once.
    pub(super) fn open(config: RoomConfig, services: Services, now: Instant) -> anyhow::Result<Core> {
        let games = services.games.check(&config)?;
        let room = Room::new(config);
        let config = room.config();
        services.games.follow(&config.playlist[0], &room)?;
        let entry = |(source, game): (&String, &Game)| Entry { source: source.clone(), name: game.info().name.clone() };
        let mut playlist = Playlist::new(config.playlist.iter().zip(&games).map(entry).collect());
        let setup = playlist.setup(config, &games[0], Setup::random_seed());
        let recording = Recording::start(&games[0], &setup, Some(&config.name))?;
        let mut core = Core::new(room, services, now, playlist, Live::new(recording, Some(&People::default())));
        if !core.hold {
            core.enter(Phase::Playing);
        }
        core.turn(now);
        Ok(core)
    }

    /// A private room, forked from a replay, that waits for someone to take `seat`.
    pub(super) fn take_over(
        name: &str,
        (replay, at, seat): (&Replay, Tick, Seat),
        services: Services,
        now: Instant,
    ) -> anyhow::Result<Core> {
        if at >= replay.ticks() {
            let length = replay.ticks().clock(replay.header().tick_rate);
            return Err(Problem::usage("the match is over by then")
                .help(format!("pick a moment before {length}"))
                .into());
        }
        let live = Live::fork(replay, at, None)?;
        let seats = live.seats();
        if seat.index() >= seats {
            return Err(Problem::usage(format!("there is no seat {seat}"))
                .help(format!("seats go from 1 to {seats}"))
                .into());
        }
        let game = &replay.header().game;
        let playlist = Playlist::new(vec![Entry { source: game.clone(), name: game.clone() }]);
        let config =
            RoomConfig { name: name.into(), params: live.sim().params().clone(), ..RoomConfig::for_game(game) };
        let room = Room::new(RoomConfig { results: Duration::from_secs(30), ..config });
        let mut core = Core::new(room, services, now, playlist, live);
        (core.take_over, core.until) = (Some(seat), now + TAKE_OVER_WAIT);
        core.turn(now);
        Ok(core)
    }

    fn new(room: Room, services: Services, now: Instant, playlist: Playlist, live: Live) -> Core {
        let config = room.config();
        let mut core = Core {
            services,
            now,
            phase: Phase::Held,
            until: now,
            pace: Pace::new(now),
            speed: 1.0,
            awake_until: now,
            attended_at: now,
            edited_until: now,
            studio_until: now,
            take_over: None,
            playlist,
            game: live.sim().game().clone(),
            live,
            notice: None,
            error: None,
            log: Log::default(),
            people: People::default(),
            joining: VecDeque::new(),
            door: Door::new(config.approve, !config.delay.is_zero()),
            hold: config.hold,
            rotate: config.rotate,
            standings: Standings::default(),
            audience: Audience::default(),
            show: Show::default(),
            caption_until: None,
            replay_until: now,
            replays: 0,
            unsettled: false,
            report_at: now,
            room,
        };
        core.air();
        core
    }

    pub fn room(&self) -> &Room {
        &self.room
    }

    /// Answers the requests that wait, and does whatever is due by `now`.
    pub fn turn(&mut self, now: Instant) {
        self.now = self.now.max(now);
        // Only those that wait now, so that a flood cannot keep a tick waiting.
        for request in self.room.0.inbox.take_all() {
            if !self.room.closed() {
                self.answer(request);
            }
        }
        if self.room.closed() {
            return;
        }
        self.admit_next();
        self.unsettled |= self.people.forget_the_lost(self.now);
        self.expire_cues();
        self.settle();
        self.advance();
        self.settle();
        if self.now >= self.report_at {
            self.report();
        }
    }

    /// When the next turn is due, unless a request comes sooner.
    pub fn next_turn(&self) -> Instant {
        match self.phase {
            _ if !self.joining.is_empty() => self.now,
            Phase::Playing => self.pace.due(),
            Phase::Countdown | Phase::Results => self.until.min(self.report_at),
            Phase::Paused | Phase::Held | Phase::Failed => self.report_at,
            Phase::Asleep => self.now + Duration::from_secs(3600),
        }
    }

    /// Plays the next few ticks before they are due, if nobody could tell: spectators see each when it is.
    ///
    /// A tick on a thread that has just woken, with cold caches, costs several times as much as those that follow it.
    pub fn run_ahead(&mut self, clock: impl Fn() -> Instant) {
        let horizon = clock() + AHEAD;
        while self.phase == Phase::Playing && self.pace.due() < horizon && !self.followed_tick_by_tick() {
            self.turn(self.pace.due().max(clock()));
        }
    }

    fn followed_tick_by_tick(&self) -> bool {
        let played = self.people.iter().any(|person| person.plays());
        played || self.now < self.edited_until || self.room.0.ticks.receiver_count() > 0
    }

    fn advance(&mut self) {
        let waited = self.now >= self.until;
        let private = self.take_over.is_some();
        match self.phase {
            Phase::Held | Phase::Results if private && waited => self.close(),
            Phase::Held => {}
            _ if private && self.people.iter().next().is_none() => self.close(),
            Phase::Playing => {
                if let Some(late) = self.pace.take(self.now) {
                    self.timed_tick(late);
                }
            }
            Phase::Countdown if waited => self.enter(Phase::Playing),
            Phase::Results if waited && self.hold => self.enter(Phase::Held),
            Phase::Results if waited && !self.attended() => self.enter(Phase::Asleep),
            Phase::Results if waited => self.next_match(),
            Phase::Asleep if self.hold => self.enter(Phase::Held),
            Phase::Asleep if self.attended() => self.next_match(),
            Phase::Failed if self.now >= self.edited_until => self.show_results(),
            _ => {}
        }
    }

    fn enter(&mut self, phase: Phase) {
        if phase == Phase::Playing {
            self.pace.start(self.now, f64::from(self.live.tick_rate()) * self.speed);
        }
        (self.phase, self.report_at) = (phase, self.now);
    }

    fn attended(&self) -> bool {
        self.room.0.spectators.load(Ordering::Relaxed) > 0
            || self.people.iter().any(|person| person.plays())
            || self.now < self.awake_until
    }

    /// Fills free seats from the queues, and tells everyone where they are.
    fn settle(&mut self) {
        if !std::mem::take(&mut self.unsettled) {
            return;
        }
        self.people.seat_players(self.live.seats(), self.door.reserved());
        if self.worth_a_chatters_turn() {
            self.people.seat_chatters(self.live.seats());
        }
        self.people.announce(&self.live.id, |seat, stay| self.live.result_of(seat, stay));
        (self.live.reseat, self.report_at) = (true, self.now);
    }

    /// Ends the match cleanly, and sends everyone away.
    fn close(&mut self) {
        self.stop_match();
        self.people.remove(|_| true, Some(Closure::Closed));
        self.room.0.inbox.close();
        self.joining.clear();
        self.enter(Phase::Results);
        self.report();
    }

    fn note(&mut self, kind: LogKind, text: impl Into<String>) {
        self.write_log(kind, String::new(), text.into(), None);
    }

    fn log_error(&mut self, error: &ScriptError) {
        self.room.0.metrics.lock().script_errors += 1;
        self.write_log(LogKind::Error, error.file.clone().unwrap_or_default(), error.headline(), Some(error.clone()));
    }

    fn write_log(&mut self, kind: LogKind, source: String, text: String, error: Option<ScriptError>) {
        let (match_id, tick) = (self.live.id.to_string(), self.live.tick);
        self.log.push(
            self.room.name(),
            self.now,
            super::LogEntry { serial: 0, match_id, tick, kind, source, text, error },
        );
    }
}

impl Drop for Core {
    /// Even after a panic, nobody is left waiting on the room.
    fn drop(&mut self) {
        self.room.0.inbox.close();
        self.room.0.ticks.send_replace(());
    }
}
