//! `grandstand whatif`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::diff::parting;
use super::info::standings;
use super::options::{Json, Settings};
use super::output::{self, Destination};
use super::source::{self, Source};
use crate::analysis::diff::diff;
use crate::analysis::roster::same_name;
use crate::analysis::whatif::WhatIf;
use crate::model::{Problem, ResultLine, Time};
use crate::render::projector::score_text;
use crate::script::{Catalog, Game};

/// Play a recorded match again under other parameters or scripts
///
/// People press the buttons that they pressed, and NPCs react to what happens now.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand whatif latest --set fuse=48
  grandstand whatif match.gsr --from 1:20 --set reach=4 -o longer-flames.gsr
  grandstand whatif match.gsr --scripts scripts")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Change things from here on. Only from 0 can the seats, the buttons or a `restart` parameter change
    #[arg(long, value_name = "TIME", default_value = "0")]
    from: Time,
    #[command(flatten)]
    settings: Settings,
    /// Use the scripts in this folder, which is the game's or holds it [default: those in the replay]
    #[arg(long, value_name = "DIR")]
    scripts: Option<PathBuf>,
    /// Write the new match's replay
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Overwrite FILE
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let replay = args.source.open()?;
    let (header, from) = (replay.header(), source::tick(&replay, args.from)?);
    args.source.seat(&replay, None)?;
    // Only to fail before the work: a file that waited here would be left behind by Ctrl-C.
    args.output.iter().try_for_each(|path| Destination::check(path, args.force).map(drop))?;
    let scripts = args.scripts.as_ref().map(|folder| load(folder, &header.game)).transpose()?;
    let WhatIf { mut recording, dropped, .. } =
        WhatIf::play(&replay, from, scripts.as_ref(), |info| Ok(args.settings.params(info)?))?;
    if dropped > 0 {
        output::note(format!("note: {dropped} of the recorded joins, parameter changes and reloads no longer apply"));
    }
    let outcome = recording.replay();
    if let Some(path) = &args.output {
        Destination::check(path, args.force)?.write(outcome.bytes())?;
    }
    if let Some(error) = recording.sim.error() {
        return Err(error.clone().into());
    }

    let diff = diff(&replay, &outcome)?;
    let (before, _) = standings(&replay)?;
    let after = recording.sim.results();
    if args.format.json {
        return output::json(&json!({
            "game": header.game, "seed": header.seed, "ticks": outcome.ticks(), "checksum": recording.sim.checksum()?,
            "results": after, "diverged_at": diff.tick, "path": diff.path, "from": from,
            "original": { "id": header.id, "ticks": replay.ticks(), "results": before },
        }));
    }
    output::say(parting(&diff, ["the original", "the what-if"], header.tick_rate))?;
    output::say(format!("\n{}", comparison(&before, &after, args.source.library.player.as_deref()).trim_fmt()))?;
    args.output.iter().try_for_each(|path| output::say(format!("\nsaved {}", path.display())))
}

fn load(folder: &Path, name: &str) -> anyhow::Result<Game> {
    let catalog = Catalog::new(Some(folder))?;
    let own = [folder.join(name), folder.into()].into_iter().find(|own| own.join("rules.lua").is_file());
    let own = own.ok_or_else(|| {
        Problem::new(format!("{} holds no scripts for {name}", folder.display())).help(format!(
            "it needs rules.lua or {name}/rules.lua; `grandstand new NAME --from {name}` makes a copy to edit"
        ))
    })?;
    // A copy under another name still stands in for the replay's game.
    Game::new(name, catalog.load(&own.join("rules.lua").to_string_lossy())?.files().clone())
}

/// Each holder's result in both matches. A name that sat down twice has two rows.
fn comparison(before: &[ResultLine], after: &[ResultLine], player: Option<&str>) -> comfy_table::Table {
    let mut unpaired: Vec<&ResultLine> = before.iter().collect();
    let mut pair = |new: &ResultLine| {
        let index = unpaired.iter().position(|old| (old.seat, &old.name) == (new.seat, &new.name))?;
        Some(unpaired.remove(index))
    };
    let mut rows: Vec<_> = after.iter().map(|new| (new, pair(new), Some(new))).collect();
    rows.sort_by_key(|(new, ..)| new.rank);
    rows.extend(unpaired.into_iter().map(|old| (old, Some(old), None)));

    let mut table = output::table(["holder", "seat", "rank", "score", "change"]);
    for (line, old, new) in rows {
        let both = |show: fn(&ResultLine) -> String| match [old, new].map(|line| line.map_or("–".into(), show)) {
            [old, new] if old == new => new,
            [old, new] => format!("{old} → {new}"),
        };
        let gain = old.zip(new).map(|(old, new)| new.score - old.score).filter(|gain| *gain != 0.0);
        table.add_row([
            output::one_line(&line.name)
                + if player.is_some_and(|name| same_name(name, &line.name)) { " (you)" } else { "" },
            line.seat.to_string(),
            both(|line| line.rank.to_string()),
            both(|line| score_text(line.score)),
            gain.map_or(String::new(), |gain| format!("{}{}", if gain > 0.0 { "+" } else { "" }, score_text(gain))),
        ]);
    }
    table
}
