//! `grandstand whatif`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::diff::parting;
use super::options::{Json, Save, Settings, output_help};
use super::source::{self, Source};
use super::{output, report};
use crate::analysis::results::{paired, results};
use crate::analysis::whatif::WhatIf;
use crate::model::{Problem, ResultLine, Time, score_text};
use crate::script::{Catalog, Game};

/// Play a recorded match again under other parameters or scripts
///
/// People press the buttons that they pressed, and NPCs react to what happens now. When someone's recorded buttons run out, an NPC takes their seat.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand whatif match.gsr                 list the parameters that there are to change
  grandstand whatif latest --set fuse=48
  grandstand whatif match.gsr --from 1:20 --set reach=4 -o longer-flames.gsr
  grandstand whatif match.gsr --scripts scripts")]
#[command(mut_arg("output", output_help("Save the new match's replay")))]
#[command(mut_arg("set", |arg| arg.help("Set a parameter; repeat it for more. With no change at all, they are listed")))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Change things from here on (83.5, 1:23.5 or 2004t). Only from 0 can the seats, the buttons or a `restart` parameter change
    #[arg(long, alias = "at", value_name = "TIME", default_value = "0")]
    from: Time,
    #[command(flatten)]
    settings: Settings,
    /// Use the scripts in this folder, which is the game's or holds it [default: those in the replay]
    #[arg(long, value_name = "DIR")]
    scripts: Option<PathBuf>,
    #[command(flatten)]
    save: Save,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let replay = args.source.open()?;
    let (header, from) = (replay.header(), source::tick(&replay, args.from)?);
    args.source.seat(&replay, None)?;
    let file = args.save.replay()?;
    let scripts = args.scripts.as_ref().map(|folder| load(folder, &header.game)).transpose()?;
    let WhatIf { mut recording, dropped, diff } =
        WhatIf::play(&replay, from, scripts.as_ref(), |info| Ok(args.settings.params(info)?))?;
    if dropped > 0 {
        output::note(format!("note: {dropped} of the recorded joins, parameter changes and reloads no longer apply"));
    }
    let outcome = recording.replay();
    file.map(|file| file.write(outcome.bytes())).transpose()?;
    if let Some(error) = recording.sim.error() {
        return Err(error.clone().into());
    }

    let diff = diff?;
    let (before, _) = results(&replay)?;
    let after = recording.sim.results();
    if args.format.json {
        return output::json(&json!({
            "game": header.game, "seed": header.seed, "ticks": outcome.ticks(), "checksum": recording.sim.checksum()?,
            "results": after, "diverged_at": diff.tick, "path": diff.path, "from": from,
            "original": { "id": header.id, "ticks": replay.ticks(), "results": before },
        }));
    }
    output::say(parting(&diff, ["the original", "the what-if"], header.tick_rate))?;
    if args.settings.set.is_empty() && scripts.is_none() {
        let parameters = report::parameters(recording.sim.info(), Some(recording.sim.params()));
        output::say(format!(
            "Nothing was changed. --set KEY=VALUE changes one of these:\n\n{}",
            parameters.trim_fmt()
        ))?;
    } else {
        let table = comparison(&before, &after, args.source.library.player.as_deref(), header.tick_rate);
        output::say(format!("\n{}", table.trim_fmt()))?;
    }
    args.save.output.iter().try_for_each(|path| output::say(format!("\nsaved {}", path.display())))
}

fn load(folder: &Path, name: &str) -> anyhow::Result<Game> {
    let catalog = Catalog::new(Some(folder))?;
    let own = [folder.join(name), folder.into()].into_iter().find(|own| own.join("rules.lua").is_file());
    let own = own.ok_or_else(|| {
        Problem::new(format!("{} holds no scripts for {name}", folder.display())).help(format!(
            "it needs rules.lua or {name}/rules.lua; `grandstand new {name} --from FILE.gsr` unpacks a replay's, to edit"
        ))
    })?;
    // A copy under another name still stands in for the replay's game.
    Game::new(name, catalog.load(&own.join("rules.lua").to_string_lossy())?.files().clone())
}

/// Each holder's result in both matches. A name that sat down twice has two rows, told apart by when it held the seat.
fn comparison(before: &[ResultLine], after: &[ResultLine], player: Option<&str>, tick_rate: u32) -> comfy_table::Table {
    let stays = report::changed_hands(after);
    let mut table =
        output::table(["holder", "seat", "rank", "score", "change"].into_iter().chain(stays.then_some("held")));
    for [old, new] in paired(before, after) {
        let Some(line) = new.or(old) else { continue };
        let both = |show: fn(&ResultLine) -> String| match [old, new].map(|line| line.map_or("–".into(), show)) {
            [old, new] if old == new => new,
            [old, new] => format!("{old} → {new}"),
        };
        let gain = old.zip(new).map(|(old, new)| new.score - old.score).filter(|gain| *gain != 0.0);
        let cells = [
            output::one_line(&line.name) + report::you(&line.name, player),
            line.seat.to_string(),
            both(|line| line.rank.to_string()),
            both(|line| score_text(line.score)),
            gain.map_or(String::new(), |gain| format!("{}{}", if gain > 0.0 { "+" } else { "" }, score_text(gain))),
        ];
        table.add_row(cells.into_iter().chain(new.filter(|_| stays).map(|line| report::held(line, tick_rate))));
    }
    table
}
