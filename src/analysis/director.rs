//! Where the camera should look, in any game, judged from its events.
//!
//! The overlay runs behind the match, so the director knows what is about to happen on screen. It frames every
//! dramatic event before it comes. When it has cut too recently to cut again, it pulls back instead. Between dramas it
//! follows whoever is busiest, and now and then it shows the whole field.

use std::collections::VecDeque;

use crate::model::{Buttons, GameInfo, Seat, Tick};
use crate::scene::{Field, Shot, Subject};
use crate::sim::Sim;

/// A shot starts this many seconds before the tick that announces it.
pub const LOOK_AHEAD: f64 = 2.0;
/// The least seconds between two cuts.
pub const HOLD: f64 = 3.0;
/// An event with this much drama must be in shot. A lesser one only draws the eye.
pub const DRAMATIC: f64 = 0.5;

/// Seconds that the camera stays on a drama after it.
const LINGER: f64 = 1.0;
/// Seconds that a move takes, with a breath after it.
const MOVE: f64 = 1.0;
/// Seconds after which a seat has been followed for long enough.
const TIRED: f64 = 8.0;
/// Seconds of close shots after which the audience needs the whole field again.
const LOST: f64 = 18.0;
/// Seconds after a death in which a seat may be nowhere to be seen.
const MOURNING: f64 = 4.0;
/// How far a subject may be from the middle of the picture, where 1 is the edge: when framing, and before reframing.
const COMFORTABLE: f64 = 0.6;
const SAFE: f64 = 0.85;
/// A zoom below this is not worth leaving the whole field for.
const SLIGHT: f64 = 1.15;
/// In 3D: the closest that the field's camera comes, and a chase from further back than the pilot's, to show the fight.
const DEEP_ZOOM: f64 = 5.0;
const CHASE_ZOOM: f64 = 0.65;
/// Bounds what a flood of events can cost.
const MAX_BEATS: usize = 256;

type Place = [f64; 3];

#[derive(Clone, Copy)]
struct Beat {
    /// In seconds, as all times here.
    at: f64,
    drama: f64,
    place: Option<Place>,
    doer: Option<Seat>,
    /// Who is there: the one who suffers it, or else the one who does it.
    present: Option<Seat>,
    fatal: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Framing {
    subject: Subject,
    zoom: f64,
}

const WIDE: Framing = Framing { subject: Subject::Field, zoom: 1.0 };

pub struct Director {
    tick_rate: u32,
    field: Field,
    /// From [`MOURNING`] before what is on screen, up to the match's present.
    beats: VecDeque<Beat>,
    framing: Framing,
    /// When, on screen, the camera last cut, last did anything, and last showed the whole field.
    cut_at: f64,
    moved_at: f64,
    wide_at: f64,
}

impl Director {
    pub fn new(info: &GameInfo, field: Field) -> Director {
        let (tick_rate, beats) = (info.tick_rate, VecDeque::new());
        Director { tick_rate, field, beats, framing: WIDE, cut_at: 0.0, moved_at: 0.0, wide_at: 0.0 }
    }

    /// Call it after every step.
    pub fn observe(&mut self, sim: &Sim) -> Option<Shot> {
        let urgent = self.take_notes(sim);
        let start = Tick(sim.tick().0.checked_sub((LOOK_AHEAD * f64::from(self.tick_rate)) as u32)?);
        if !urgent && !start.0.is_multiple_of(self.tick_rate.div_ceil(6)) {
            return None;
        }
        let now = start.seconds(self.tick_rate);
        while self.beats.pop_front_if(|beat| beat.at < now - MOURNING).is_some() {}
        if self.framing == WIDE {
            self.wide_at = now;
        }

        let dramas: Vec<Beat> =
            self.beats.iter().filter(|beat| beat.drama >= DRAMATIC && beat.at >= now - LINGER).copied().collect();
        let (framing, cut) = if dramas.is_empty() { self.fill(sim, now)? } else { self.cover(&dramas, now)? };
        if framing == self.framing {
            return None;
        }
        (self.framing, self.moved_at) = (framing, now);
        if cut {
            self.cut_at = now;
        }
        Some(Shot { start, subject: framing.subject, zoom: framing.zoom, cut })
    }

    /// Says whether a drama is among the tick's events.
    fn take_notes(&mut self, sim: &Sim) -> bool {
        let mut urgent = false;
        for event in sim.events().iter().filter(|event| !matches!(event.kind.as_str(), "mark" | "leave")) {
            let (drama, victim) = (sim.info().drama(event), sim.info().victim(event));
            let room = if drama >= DRAMATIC { MAX_BEATS } else { MAX_BEATS / 2 };
            if (drama > 0.0 || victim.is_some()) && self.beats.len() < room {
                let seated = |seat: &Seat| seat.index() < sim.seats().len();
                let (doer, present) = (event.seat().filter(seated), event.target().or(event.seat()).filter(seated));
                let at = sim.tick().seconds(self.tick_rate);
                self.beats.push_back(Beat { at, drama, place: event.place(), doer, present, fatal: victim.is_some() });
                urgent |= drama >= DRAMATIC;
            }
        }
        urgent
    }

    /// The shot for dramas that are coming or have just been, and whether to cut to it.
    fn cover(&self, dramas: &[Beat], now: f64) -> Option<(Framing, bool)> {
        let best = self.frame(dramas, None);
        let coming = || dramas.iter().filter(|beat| beat.at >= now);
        // A cut just before a drama or just after it would hide it.
        let may_cut = now - self.cut_at >= HOLD && dramas.iter().all(|beat| beat.at > now + MOVE);
        if coming().any(|beat| !self.shows(self.framing, beat)) {
            return Some(match self.framing.subject {
                _ if may_cut => (best, true),
                Subject::Place(centre) => (self.frame(dramas, Some(centre)), false),
                Subject::Seat(seat) if self.deep() => (self.pull_back(seat, dramas, now), false),
                _ => (WIDE, false),
            });
        }
        match self.framing.subject {
            // Stay on the spot where a followed seat dies, rather than jump with it when it comes back.
            Subject::Seat(seat) if !self.deep() => {
                let death = dramas.iter().find(|beat| beat.fatal && beat.present == Some(seat))?;
                let zoom = self.framing.zoom;
                (death.at <= now + MOVE).then_some((Framing { subject: Subject::Place(death.place?), zoom }, false))
            }
            Subject::Seat(_) => None,
            _ if matches!(best.subject, Subject::Seat(_)) => may_cut.then_some((best, true)),
            _ => {
                let time = now - self.moved_at >= MOVE && coming().any(|beat| beat.at > now + MOVE / 2.0);
                (time && best.zoom > self.framing.zoom * 1.25).then_some((best, false))
            }
        }
    }

    /// From a chase to a view of the chased seat and `dramas`. The seat is somewhere near its nearest event.
    fn pull_back(&self, seat: Seat, dramas: &[Beat], now: f64) -> Framing {
        let near = |beat: &&Beat| beat.present == Some(seat) && (beat.at - now).abs() <= LOOK_AHEAD;
        let Some(place) = self.beats.iter().filter(near).find_map(|beat| beat.place) else { return WIDE };
        let framing = self.frame(dramas, Some(place));
        Framing { zoom: framing.zoom.min(DEEP_ZOOM / 2.0), ..framing }
    }

    /// The shot for a lull, if the present one has had its time.
    fn fill(&self, sim: &Sim, now: f64) -> Option<(Framing, bool)> {
        let held = now - self.moved_at;
        let busiest = self.busiest(sim, now);
        let due = match self.framing.subject {
            Subject::Field => held >= HOLD,
            Subject::Place(_) => held >= MOVE,
            Subject::Seat(seat) if self.gone(seat, now) => true,
            Subject::Seat(seat) => {
                let idle = self.heat(seat, now - LOOK_AHEAD) == 0.0;
                held >= TIRED
                    || (held >= 1.5 * HOLD && idle && busiest.is_some_and(|other| self.heat(other, now) > 0.0))
            }
        };
        if !due {
            return None;
        }
        // In 3D the whole field is a few specks, so it is shown less.
        let lost = now - self.wide_at >= if self.deep() { 2.0 * LOST } else { LOST };
        let zoom = if self.deep() { CHASE_ZOOM } else { 1.0 + (self.field.zoom - 1.0) * 0.6 };
        match busiest.filter(|_| !lost && (self.deep() || zoom >= SLIGHT)) {
            None => Some((WIDE, false)),
            Some(seat) if self.framing == WIDE && !self.deep() => {
                Some((Framing { subject: Subject::Seat(seat), zoom }, false))
            }
            Some(seat) if now - self.cut_at >= HOLD => Some((Framing { subject: Subject::Seat(seat), zoom }, true)),
            Some(_) => (!matches!(self.framing.subject, Subject::Place(_))).then_some((WIDE, false)),
        }
    }

    /// The seat most worth following: busy, a person rather than an NPC unless they are idle, and high in the scores.
    fn busiest(&self, sim: &Sim, now: f64) -> Option<Seat> {
        let worth = |seat: Seat| {
            let state = &sim.seats()[seat.index()];
            let fresh = if self.framing.subject == Subject::Seat(seat) { 0.5 } else { 1.0 };
            let heat = self.heat(seat, now);
            let appeal = match state.holder.human() {
                true if heat > 0.0 || state.input != Buttons::NONE => 0.3,
                true => 0.0,
                false => 0.02,
            };
            (fresh * (heat + appeal), state.score)
        };
        let seats = Seat::all(sim.seats().len()).filter(|seat| !self.gone(*seat, now));
        seats
            .map(|seat| (worth(seat), seat))
            .max_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(_, seat)| seat)
    }

    fn heat(&self, seat: Seat, since: f64) -> f64 {
        let involved = |beat: &&Beat| beat.at >= since && (beat.doer == Some(seat) || beat.present == Some(seat));
        self.beats.iter().filter(involved).map(|beat| beat.drama).sum()
    }

    fn gone(&self, seat: Seat, now: f64) -> bool {
        self.beats.iter().any(|beat| beat.fatal && beat.present == Some(seat) && beat.at <= now)
    }

    fn deep(&self) -> bool {
        self.field.size[2] > 0.0
    }

    /// The closest shot that shows all of `beats`, and `also`.
    fn frame(&self, beats: &[Beat], also: Option<Place>) -> Framing {
        let closest = if self.deep() { DEEP_ZOOM } else { self.field.zoom };
        let alone = beats[0].present.filter(|seat| beats.iter().all(|beat| beat.present == Some(*seat)));
        let places: Option<Vec<Place>> = beats.iter().map(|beat| beat.place).chain(also.map(Some)).collect();
        match (alone.filter(|_| also.is_none()), places) {
            (Some(seat), _) if self.deep() => Framing { subject: Subject::Seat(seat), zoom: CHASE_ZOOM },
            (Some(seat), None) => Framing { subject: Subject::Seat(seat), zoom: closest },
            (None, None) => WIDE,
            (_, Some(places)) => {
                let middle = [0, 1, 2].map(|axis| {
                    let along = || places.iter().map(|place| place[axis]);
                    f64::midpoint(along().fold(f64::MAX, f64::min), along().fold(f64::MIN, f64::max))
                });
                let reach = places.iter().map(|place| self.offset(middle, *place)).fold(0.0, f64::max);
                let zoom = (1.0 / (reach + (1.0 - COMFORTABLE) / closest)).min(closest);
                if zoom >= SLIGHT { Framing { subject: Subject::Place(middle), zoom } } else { WIDE }
            }
        }
    }

    fn shows(&self, framing: Framing, beat: &Beat) -> bool {
        match framing.subject {
            Subject::Field => true,
            Subject::Seat(seat) => beat.present == Some(seat),
            Subject::Place(centre) => beat.place.is_some_and(|place| self.offset(centre, place) * framing.zoom <= SAFE),
        }
    }

    /// How far from the middle `place` is in a picture of the field's size around `centre`, where 1 is the edge.
    fn offset(&self, centre: Place, place: Place) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| 2.0 * (place[axis] - centre[axis]).abs() / self.field.size[axis].max(1.0));
        if self.deep() { (x * x + y * y + z * z).sqrt() } else { x.max(y) }
    }
}
