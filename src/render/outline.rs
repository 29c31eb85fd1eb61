//! A replay's event lines and the director's shots, from a run that draws nothing and so can be far ahead.

use super::projector::Viewpoint;
use crate::analysis::director::{Director, LOOK_AHEAD};
use crate::model::{Seat, Tick};
use crate::replay::{Playback, Replay};
use crate::scene::{Camera, Field, Frame, Line, Shot};

/// For how many seconds an event's line stands out.
const FRESH: u32 = 4;

/// The run that makes an outline.
pub struct Outliner {
    pub outline: Outline,
    playback: Playback,
    director: Director,
}

#[derive(Default)]
pub struct Outline {
    /// In order of tick.
    notes: Vec<Note>,
    shots: Vec<Shot>,
}

/// An event that has a line on screen or a victim.
#[derive(Clone)]
pub struct Note {
    pub tick: Tick,
    pub text: String,
    pub seat: Option<Seat>,
    /// Who died, and their name at the time.
    pub victim: Option<(Seat, String)>,
}

impl Note {
    /// Whether it has only just happened.
    pub fn is_fresh(&self, now: &Frame) -> bool {
        now.tick.0.saturating_sub(self.tick.0) < FRESH * now.head.tick_rate
    }
}

impl Outliner {
    pub fn start(replay: &Replay, field: Field) -> anyhow::Result<Outliner> {
        let playback = Playback::start(replay)?;
        let director = Director::new(playback.sim.info(), field);
        let mut outliner = Outliner { outline: Outline::default(), playback, director };
        outliner.observe();
        Ok(outliner)
    }

    pub fn extend(&mut self, replay: &Replay) {
        self.playback.extend(replay);
    }

    /// Runs on until all that bears on `tick` is known, and says if it got there before `give_up` stopped it.
    pub fn cover(&mut self, tick: Tick, mut give_up: impl FnMut() -> bool) -> anyhow::Result<bool> {
        let until = tick.0.saturating_add((LOOK_AHEAD * f64::from(self.playback.sim.info().tick_rate)) as u32);
        while self.playback.sim.tick().0 <= until && self.playback.step()? {
            self.observe();
            if give_up() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn observe(&mut self) {
        let (sim, Outline { notes, shots }) = (&self.playback.sim, &mut self.outline);
        shots.extend(self.director.observe(sim));
        for line in Line::of(sim) {
            let victim = line.victim.and_then(|seat| Some((seat, sim.seats().get(seat.index())?.holder.name.clone())));
            let Some(text) = line.text.or(victim.as_ref().map(|(_, name)| format!("{name}: {}", line.kind))) else {
                continue;
            };
            // A mark is made after the moment that it marks.
            let place = notes.partition_point(|note| note.tick <= line.tick);
            notes.insert(place, Note { tick: line.tick, text, seat: line.seat.or(line.target), victim });
        }
    }
}

impl Outline {
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Up to and including `tick`.
    pub fn notes_until(&self, tick: Tick) -> &[Note] {
        &self.notes[..self.notes.partition_point(|note| note.tick <= tick)]
    }

    pub fn camera(&self, viewpoint: Viewpoint, tick: Tick) -> Camera {
        match viewpoint {
            Viewpoint::Field => Camera::Field,
            Viewpoint::Follow(seat) => Camera::Follow(seat),
            Viewpoint::Director => {
                let begun = self.shots.partition_point(|shot| shot.start <= tick);
                Camera::Shots(self.shots[begun.saturating_sub(3)..begun].to_vec())
            }
        }
    }
}
