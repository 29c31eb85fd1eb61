//! A replay's results, and two matches' results side by side.

use crate::model::ResultLine;
use crate::replay::{Playback, Replay};

/// The holders' results and the teams' scores. A cut-off replay has none of its own, so it is played for them.
pub fn results(replay: &Replay) -> anyhow::Result<(Vec<ResultLine>, Vec<f64>)> {
    if let Some(footer) = replay.footer() {
        return Ok((footer.results.clone(), footer.team_scores.clone()));
    }
    let mut playback = Playback::start(replay)?;
    playback.seek(replay.ticks())?;
    Ok((playback.sim.results(), playback.sim.team_scores().into()))
}

/// Each stay's result before and after, in the order of the new ranks. A stay may be in only one of the matches.
pub fn paired<'a>(before: &'a [ResultLine], after: &'a [ResultLine]) -> Vec<[Option<&'a ResultLine>; 2]> {
    let mut unpaired: Vec<&ResultLine> = before.iter().collect();
    let mut take = |new: &ResultLine| {
        let index = unpaired.iter().position(|old| (old.seat, &old.name) == (new.seat, &new.name))?;
        Some(unpaired.remove(index))
    };
    let mut pairs: Vec<_> = after.iter().map(|new| [take(new), Some(new)]).collect();
    pairs.sort_by_key(|[_, new]| new.map(|line| line.rank));
    pairs.extend(unpaired.into_iter().map(|old| [Some(old), None]));
    pairs
}
