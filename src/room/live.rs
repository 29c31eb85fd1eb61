//! One match on air: its recording, its feed, its file, and who is in its seats.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::disk::Disk;
use super::people::{People, Person, Stay};
use super::{NpcTiming, Position, SeatStatus, Timings};
use crate::feed;
use crate::model::{Buttons, Holder, MAX_SEATS, Params, Problem, ResultLine, Seat, Tick};
use crate::replay::{Playback, Recording, Replay};
use crate::scene::Line;
use crate::script::ScriptError;
use crate::sim::{Change, Sim};

pub(super) struct Live {
    pub id: Arc<str>,
    pub recording: Recording,
    /// The last good tick.
    pub tick: Tick,
    /// The parameters that have been set in this match, queued changes included.
    pub set: Params,
    /// The matches before it that had its seed. Their replays would give it away.
    kin: Vec<Arc<str>>,
    feed: feed::Writer,
    /// Whose stay the match has in each seat. The room's people may be ahead of it, until the next tick.
    stays: Vec<Option<Stay>>,
    /// What people pressed before the match had them in their seats.
    early_taps: [Buttons; MAX_SEATS],
    /// A fork that has yet to step: whoever sits down takes the seat as it is.
    inherits: bool,
    /// The people have changed since the last tick.
    pub reseat: bool,
    /// A match that never ran leaves no file.
    pub keep: bool,
    /// How many of the recording's bytes have gone to the disk.
    saved: usize,
    last_good_state: Option<Value>,
    /// Ticks since the timings were taken, while calls are timed.
    timed_ticks: Option<u32>,
    timings: Timings,
}

impl Live {
    /// `people` are those in a new match's setup. A fork has none.
    pub fn new(mut recording: Recording, people: Option<&People>) -> Live {
        let id: Arc<str> = recording.header().id.as_str().into();
        let stay = |seat| people?.in_seat(seat).filter(|person| person.plays()).map(Person::stay);
        let sim = &recording.sim;
        let mut set = sim.params().clone();
        set.retain(|name, value| sim.setup().params.contains_key(name) || sim.info().params[name].default != *value);
        Live {
            feed: feed::Writer::start(&mut recording.sim, &id),
            tick: recording.sim.tick(),
            set,
            stays: Seat::all(recording.sim.seats().len()).map(stay).collect(),
            id,
            recording,
            kin: Vec::new(),
            early_taps: [Buttons::NONE; MAX_SEATS],
            inherits: people.is_none(),
            reseat: true,
            keep: false,
            saved: 0,
            last_good_state: None,
            timed_ticks: None,
            timings: Timings::default(),
        }
    }

    /// A new match that has played as `replay` did up to `at`.
    pub fn fork(replay: &Replay, at: Tick, room: Option<&str>) -> anyhow::Result<Live> {
        let mut markers = Vec::new();
        let recording = Recording::fork_with(replay, at, room, |sim| {
            markers.extend(Line::of(sim).filter(|_| sim.tick() < at).map(|line| (sim.tick(), line)));
        })?;
        let mut live = Live::new(recording, None);
        live.feed.inherit_markers(markers);
        Ok(live)
    }

    pub fn sim(&self) -> &Sim {
        &self.recording.sim
    }

    pub fn seats(&self) -> usize {
        self.stays.len()
    }

    pub fn tick_rate(&self) -> u32 {
        self.sim().info().tick_rate
    }

    pub fn over(&self) -> bool {
        self.sim().finished()
    }

    pub fn position(&self) -> Position {
        Position {
            id: self.id.clone(),
            feed: self.feed.feed().clone(),
            tick: self.tick,
            tick_rate: self.tick_rate(),
            over: self.over(),
        }
    }

    pub fn view_error(&self) -> Option<&ScriptError> {
        self.feed.frame().view_error.as_ref()
    }

    pub fn step(&mut self, people: &People) -> Result<(), ScriptError> {
        if std::mem::take(&mut self.reseat) {
            self.seat(people)?;
        }
        (self.inherits, self.keep) = (false, true);
        let stepped = self.recording.step();
        self.feed.push(&mut self.recording.sim);
        self.timed_ticks = self.timed_ticks.map(|ticks| ticks + 1);
        stepped.map(|()| self.tick = self.recording.sim.tick())
    }

    pub fn finish(&mut self) {
        if !self.over() {
            self.recording.finish();
            self.feed.push(&mut self.recording.sim);
        }
    }

    /// Queues the changes that bring the match's holders into line with the room's people.
    fn seat(&mut self, people: &People) -> Result<(), Problem> {
        for seat in Seat::all(self.seats()) {
            let person = people.in_seat(seat);
            let wanted = person.map_or_else(|| Holder::npc(seat), Person::holder);
            let stay = person.map(Person::stay);
            let same_stay = std::mem::replace(&mut self.stays[seat.index()], stay) == stay;
            let sim = &mut self.recording.sim;
            // The seat of someone whom the rules released goes to its NPC by itself.
            let released = sim.released().contains(&seat);
            let mut current = if released { Holder::npc(seat) } else { sim.seats()[seat.index()].holder.clone() };
            if wanted.human() || current.human() {
                let holder = if wanted.human() { wanted.clone() } else { Holder::npc(seat) };
                let change = match (self.inherits, wanted.human()) {
                    _ if holder == current && (same_stay || self.inherits) => None,
                    (true, _) => Some(Change::TakeOver { seat, holder: holder.clone() }),
                    (false, true) => Some(Change::Join { seat, holder: holder.clone() }),
                    (false, false) => Some(Change::Leave { seat }),
                };
                change.map_or(Ok(()), |change| sim.change(change))?;
                current = holder;
            }
            if wanted.name != current.name {
                sim.change(Change::Rename { seat, name: wanted.name })?;
            }
            let tapped = std::mem::take(&mut self.early_taps[seat.index()]);
            if let Some(person) = person {
                sim.hold(seat, Buttons(tapped.0 | person.buttons.0));
                sim.hold(seat, person.buttons);
            }
        }
        Ok(())
    }

    /// Passes a person's buttons on as they come, so that a tap between two ticks is not lost.
    pub fn hold(&mut self, person: &Person) {
        match person.seat {
            Some(seat) if self.has(seat, person.stay()) => self.recording.sim.hold(seat, person.buttons),
            Some(seat) => self.early_taps[seat.index()].0 |= person.buttons.0,
            None => {}
        }
    }

    pub fn has(&self, seat: Seat, stay: Stay) -> bool {
        self.stays.get(seat.index()) == Some(&Some(stay))
    }

    pub fn result_of(&self, seat: Seat, stay: Stay) -> Option<ResultLine> {
        self.has(seat, stay).then(|| self.sim().result_of(seat))
    }

    /// The seats as they will be after the next tick, which in a paused room may be a long way off.
    pub fn seat_statuses(&self, people: &People) -> Vec<SeatStatus> {
        let seats = Seat::all(self.seats()).zip(self.sim().seats()).zip(people.seated(self.seats()));
        let status = seats.map(|((seat, state), person)| {
            let Holder { kind, name } = person.map_or_else(|| Holder::npc(seat), Person::holder);
            let player = person.filter(|person| person.plays());
            let carries_on = self.inherits || player.map_or(!state.holder.human(), |it| self.has(seat, it.stay()));
            let away = person.is_some_and(|person| person.away_since.is_some());
            let score = if carries_on { state.score } else { 0.0 };
            SeatStatus { name, human: player.is_some(), score, kind, team: state.team, away }
        });
        status.collect()
    }

    /// Hands the disk whatever chunks have ended.
    pub fn save(&mut self, disk: &Disk, delay: Duration) {
        let bytes = self.recording.bytes();
        if self.keep && bytes.len() > self.saved {
            disk.append(&self.id, &bytes[self.saved..], self.over().then_some(delay));
            self.saved = bytes.len();
        }
        if self.over() && !self.kin.is_empty() {
            disk.reveal(&self.id, delay);
        }
    }

    /// Call it before `last` is stopped, so that a replay with this match's seed is not public for an instant.
    pub fn succeed(&mut self, last: &Live, disk: &Disk) {
        if self.sim().setup().seed == last.sim().setup().seed {
            self.kin = last.kin.iter().chain([&last.id]).cloned().collect();
            disk.conceal(&self.id, &self.kin);
        }
    }

    /// The state at the last good tick.
    pub fn state(&mut self) -> anyhow::Result<Value> {
        if self.sim().error().is_none() {
            return Ok(self.recording.sim.state()?);
        }
        if self.last_good_state.is_none() {
            let mut playback = Playback::start(&self.recording.replay())?;
            playback.seek(self.tick)?;
            self.last_good_state = Some(playback.sim.state()?);
        }
        Ok(self.last_good_state.clone().unwrap_or_default())
    }

    pub fn time_calls(&mut self, on: bool) {
        if on != self.timed_ticks.is_some() {
            self.recording.sim.time_calls(on);
            self.recording.sim.take_timings();
            self.timed_ticks = on.then_some(0);
        }
    }

    /// Takes a new mean once a second has been played, or sooner if no more is coming.
    pub fn timings(&mut self, running: bool) -> Timings {
        let enough = if running && self.timings.budget > 0.0 { self.tick_rate() } else { 1 };
        if let Some(ticks) = self.timed_ticks.filter(|ticks| *ticks >= enough) {
            let mean = |time: Duration| time.as_secs_f64() * 1e6 / f64::from(ticks);
            let taken = self.recording.sim.take_timings();
            let seats = Seat::all(self.seats()).zip(self.sim().seats()).zip(taken.npcs);
            let npcs = seats.filter(|((_, state), _)| !state.holder.human());
            let npcs = npcs.filter_map(|((seat, state), time)| {
                Some(NpcTiming { seat, npc: state.npc.clone()?, micros: mean(time) })
            });
            let budget = 1e6 / f64::from(self.tick_rate());
            self.timings = Timings { rules: mean(taken.rules), view: mean(taken.view), npcs: npcs.collect(), budget };
            self.timed_ticks = Some(0);
        }
        Timings { budget: 1e6 / f64::from(self.tick_rate()), ..self.timings.clone() }
    }
}
