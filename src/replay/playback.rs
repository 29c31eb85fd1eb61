//! Runs a recorded match again, and checks that it goes as it went.

use anyhow::Result;

use super::{Cursor, Replay};
use crate::model::{Checksum, Problem, Tick};
use crate::script::ScriptError;
use crate::sim::Sim;

pub struct Playback {
    pub sim: Sim,
    cursor: Cursor,
}

impl Playback {
    pub fn start(replay: &Replay) -> Result<Playback> {
        Ok(Playback { sim: Sim::start_recorded(&replay.game()?, &replay.setup(), false)?, cursor: replay.cursor() })
    }

    pub fn replay(&self) -> &Replay {
        self.cursor.replay()
    }

    /// Plays the next tick, or returns false at the end.
    pub fn step(&mut self) -> Result<bool> {
        if !step(&mut self.sim, &mut self.cursor)? {
            return Ok(false);
        }
        if self.sim.tick() == self.replay().ticks() && self.replay().complete() && self.replay().failure().is_none() {
            self.sim.finish();
        }
        Ok(true)
    }

    /// Goes to this tick, or to the end if that comes first. The way back is to start again.
    pub fn seek(&mut self, tick: Tick) -> Result<()> {
        if tick < self.sim.tick() {
            *self = Playback::start(self.replay())?;
        }
        while self.sim.tick() < tick && self.step()? {}
        Ok(())
    }

    /// Goes on in a longer copy of the same file.
    pub fn extend(&mut self, replay: &Replay) {
        self.cursor.extend(replay);
    }
}

fn mismatch(what: String) -> anyhow::Error {
    Problem::new(format!("the replay does not verify: {what}"))
        .help("the file was altered after it was recorded, or Grandstand has a fault that is worth reporting")
        .into()
}

/// Plays the cursor's next tick, if it has one.
pub(super) fn step(sim: &mut Sim, cursor: &mut Cursor) -> Result<bool> {
    let Some((changes, inputs)) = cursor.advance() else { return Ok(false) };
    sim.step_recorded(changes, inputs)?;
    let tick = cursor.tick();
    if sim.tick() != tick {
        return Err(mismatch(format!("it goes on after its rules finish, at tick {}", sim.tick())));
    }
    let Some(recorded) = cursor.checksum() else { return Ok(true) };
    // A failed tick spoils the state before the chunk that leads up to it can be given a checksum.
    let excused = recorded.is_none()
        && tick == cursor.replay().ticks()
        && cursor.replay().footer().is_none_or(|footer| footer.error.is_some());
    if excused || sim.checksum().ok() == recorded {
        Ok(true)
    } else {
        Err(mismatch(format!("its checksum differs at tick {tick}")))
    }
}

/// What running a replay to its end showed.
pub struct Verdict {
    pub ticks: Tick,
    pub checksum: Checksum,
    /// The error that the match ended in. Unless it was a limit, it has just happened again.
    pub error: Option<ScriptError>,
}

/// Runs the whole match again, and compares every checksum, the results, and any error.
pub fn verify(replay: &Replay) -> Result<Verdict> {
    let mut playback = Playback::start(replay)?;
    playback.seek(replay.ticks())?;
    let Playback { mut sim, .. } = playback;
    let (ticks, checksum) = (sim.tick(), sim.checksum().ok());
    let Some((inputs, recorded)) = replay.failure() else {
        let agrees = |footer: &super::Footer| {
            checksum.is_none_or(|checksum| checksum == footer.checksum)
                && sim.results() == footer.results
                && sim.team_scores() == footer.team_scores
        };
        if !replay.footer().is_none_or(agrees) {
            return Err(mismatch("its results are not what the match gives".into()));
        }
        return Ok(Verdict { ticks, checksum: checksum.unwrap_or_default(), error: None });
    };
    if !recorded.limit && sim.step_recorded(replay.changes_at(ticks.next()), inputs).is_ok() {
        return Err(mismatch(format!("the error that it records at tick {} does not happen", ticks.next())));
    }
    let checksum = replay.footer().map(|footer| footer.checksum).or(checksum).unwrap_or_default();
    Ok(Verdict { ticks, checksum, error: Some(recorded.clone()) })
}
