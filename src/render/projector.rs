//! A replay as scenes to look at, in any order: what the exporter and the terminal player share.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::model::{Buttons, Seat, Tick};
use crate::replay::{Playback, Replay};
use crate::scene::{Assets, Camera, Color, Frame, Kind, LINGER_SECONDS, Slot, Stage};

use super::Picture;

/// One tick, with all that it takes to paint it on any thread.
pub struct Still {
    pub frame: Frame,
    pub assets: Arc<Assets>,
    /// What each seat holds.
    pub buttons: Vec<Buttons>,
}

/// A tick, or a point between two.
#[derive(Clone)]
pub struct Moment {
    pub still: Arc<Still>,
    /// The tick before, and how far on from it, from 0 to 1.
    before: Option<(Arc<Still>, f64)>,
}

/// Where the camera looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Viewpoint {
    Field,
    Follow(Seat),
    Director,
}

pub struct Projector {
    playback: Playback,
    stage: Stage,
    /// Consecutive ticks up to the playback's own, so that going back a little needs no re-run.
    recent: VecDeque<Arc<Still>>,
    keep: u32,
}

impl Projector {
    /// It remembers `keep` ticks before the newest.
    pub fn start(replay: &Replay, keep: u32) -> anyhow::Result<Projector> {
        let (playback, stage) = (Playback::start(replay)?, Stage::new(&replay.header().id));
        Ok(Projector { playback, stage, recent: VecDeque::new(), keep: keep.max(1) })
    }

    /// Carries on with the same file, which has grown.
    pub fn extend(&mut self, replay: &Replay) {
        self.playback.extend(replay);
    }

    /// The moment at a fractional tick, which is clamped to the replay. None if `give_up` says so on the way there;
    /// the next call then carries on.
    pub fn moment(&mut self, at: f64, mut give_up: impl FnMut() -> bool) -> anyhow::Result<Option<Moment>> {
        let at = at.clamp(0.0, f64::from(self.playback.replay().ticks().0));
        let (first, last) = (at.floor() as u32, at.ceil() as u32);
        if first < self.recent.front().map_or(self.playback.sim.tick(), |still| still.frame.tick).0 {
            *self = Projector::start(self.playback.replay(), self.keep)?;
        }
        let draw_from = last.saturating_sub(self.keep + LINGER_SECONDS * self.playback.replay().header().tick_rate);
        loop {
            let tick = self.playback.sim.tick();
            if tick.0 < draw_from {
                self.recent.clear();
            } else if self.recent.back().is_none_or(|still| still.frame.tick != tick) {
                self.draw();
            }
            if tick.0 >= last {
                break;
            }
            if give_up() {
                return Ok(None);
            }
            anyhow::ensure!(self.playback.step()?, "the replay ends early, at tick {tick}");
        }
        let still = |tick| self.recent.iter().rfind(|still| still.frame.tick == Tick(tick)).cloned();
        let before = still(first).filter(|_| first < last).map(|before| (before, at.fract()));
        Ok(still(last).map(|still| Moment { still, before }))
    }

    fn draw(&mut self) {
        let frame = self.stage.draw(&mut self.playback.sim).clone();
        let buttons = self.playback.sim.seats().iter().map(|seat| seat.input).collect();
        if self.recent.len() > self.keep as usize {
            self.recent.pop_front();
        }
        self.recent.push_back(Arc::new(Still { frame, assets: self.stage.assets().clone(), buttons }));
    }
}

impl Moment {
    pub fn picture<'a>(&'a self, camera: &'a Camera, width: u32, height: u32) -> Picture<'a> {
        let before = self.before.as_ref().map(|(still, blend)| (&still.frame, *blend));
        Picture { camera, before, ..Picture::new(&self.still.frame, &self.still.assets, width, height) }
    }
}

impl Still {
    /// The seats by score, best first.
    fn standings(&self) -> Vec<Seat> {
        let scores = &self.frame.scores;
        let mut seats: Vec<Seat> = Seat::all(self.frame.seats.len()).collect();
        seats.sort_by(|a, b| scores[b.index()].total_cmp(&scores[a.index()]));
        seats
    }

    /// As many of the standings as fit, with `always` among them.
    pub fn leaders(&self, room: usize, always: Option<Seat>) -> Vec<Seat> {
        let mut seats = self.standings();
        let left_out = always.filter(|seat| seats.get(room..).is_some_and(|rest| rest.contains(seat)));
        seats.truncate(room.saturating_sub(usize::from(left_out.is_some())));
        seats.extend(left_out);
        seats
    }

    /// Red, green and blue.
    pub fn color(&self, seat: Option<Seat>) -> Option<[u8; 3]> {
        Color::parse(self.frame.seats.get(seat?.index())?.color.as_bytes()).map(Color::channels)
    }
}

impl Viewpoint {
    /// What the browser would choose for the holder of `you`, or for a spectator.
    pub fn usual(frame: &Frame, you: Option<Seat>) -> Viewpoint {
        let follows = frame.nodes.iter().any(|node| node.kind == Kind::Field && node.is(Slot::Follow));
        match you {
            Some(seat) if follows => Viewpoint::Follow(seat),
            _ if frame.field().deep() => Viewpoint::Director,
            _ => Viewpoint::Field,
        }
    }
}
