//! Which stretches of a match an export shows, and how fast.

use crate::analysis::highlights::{highlights_of, reel};
use crate::model::{Problem, Tick};
use crate::replay::Replay;

/// A film of a moment starts and ends this many seconds around it.
const AROUND: (u32, u32) = (4, 2);

/// A stretch of the match.
pub struct Clip {
    pub from: Tick,
    pub to: Tick,
    pub caption: Option<String>,
}

/// Clips in the order of the match, and how fast they go by.
pub struct Film {
    pub clips: Vec<Clip>,
    pub speed: f64,
    pub fps: u32,
}

impl Clip {
    pub fn new(from: Tick, to: Tick) -> Clip {
        Clip { from, to, caption: None }
    }

    pub fn around(at: Tick, replay: &Replay) -> Clip {
        let rate = replay.header().tick_rate;
        Clip::new(Tick(at.0.saturating_sub(AROUND.0 * rate)), Tick(at.0 + AROUND.1 * rate).min(replay.ticks()))
    }

    /// The reel that fits in `seconds` of the match, or without them the peak of the best moment. At least one.
    pub fn best(replay: &Replay, player: Option<&str>, seconds: Option<f64>) -> anyhow::Result<Vec<Clip>> {
        let all = highlights_of(replay, player)?;
        let best = all.first().ok_or_else(|| {
            let whose = player.map_or_else(String::new, |name| format!(" to {name}"));
            Problem::new(format!("nothing dramatic happened{whose} in this match"))
                .help("choose a stretch with --from and --to")
        })?;
        let Some(seconds) = seconds else {
            return Ok(vec![Clip::new(best.at, best.at)]);
        };
        let mut chosen = reel(&all, replay.header().tick_rate, seconds);
        if chosen.is_empty() {
            chosen.push(best.clone());
        }
        Ok(chosen.into_iter().map(|best| Clip { from: best.from, to: best.to, caption: Some(best.reason) }).collect())
    }
}

impl Film {
    pub(super) fn ticks_a_frame(&self, tick_rate: u32) -> f64 {
        self.speed * f64::from(tick_rate) / f64::from(self.fps)
    }

    pub(super) fn frames_of(&self, clip: &Clip, tick_rate: u32) -> u64 {
        (f64::from(clip.to.0 - clip.from.0) / self.ticks_a_frame(tick_rate)).round().max(1.0) as u64
    }

    pub fn frames(&self, tick_rate: u32) -> u64 {
        self.clips.iter().map(|clip| self.frames_of(clip, tick_rate)).sum()
    }
}
