//! `grandstand games`.

use serde_json::json;

use super::options::{Json, Scripts};
use super::{output, report};
use crate::script::Game;

/// List the games, or show one's NPCs and parameters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand games
  grandstand games bomber")]
pub struct Args {
    /// Games by name or folder [default: all]
    games: Vec<String>,
    #[command(flatten)]
    scripts: Scripts,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let catalog = args.scripts.catalog()?;
    let games: Vec<Game> = if args.games.is_empty() {
        // One broken game does not hide the others.
        let warn = |name: &str, error| output::note(format!("warning: {name} does not load: {error:#}"));
        catalog.names().iter().filter_map(|name| catalog.load(name).map_err(|error| warn(name, error)).ok()).collect()
    } else {
        args.games.iter().map(|name| catalog.load(name)).collect::<Result<_, _>>()?
    };
    if args.format.json {
        let describe = |game: &Game| {
            let mut json = json!(game.info());
            json["npcs"] = json!(game.npcs());
            json
        };
        return output::json(&games.iter().map(describe).collect::<Vec<_>>());
    }
    if args.games.is_empty() {
        return output::say(format!("{}\n\n`grandstand games NAME` shows a game's parameters.", overview(&games)));
    }
    output::say(games.iter().map(describe).collect::<Vec<_>>().join("\n\n"))
}

fn npc_list(game: &Game) -> String {
    Some(game.npcs().join(", ")).filter(|npcs| !npcs.is_empty()).unwrap_or_else(|| "none".into())
}

fn overview(games: &[Game]) -> String {
    let mut table = output::table(["game", "title", "seats", "NPCs", "buttons"]);
    for game in games {
        let info = game.info();
        let seats = info.params["seats"].default.to_string();
        table.add_row([info.name.clone(), info.title.clone(), seats, npc_list(game), info.buttons.join(", ")]);
    }
    table.trim_fmt()
}

fn describe(game: &Game) -> String {
    let info = game.info();
    let table = report::parameters(info, None);
    let (npcs, buttons, rate) = (npc_list(game), info.buttons.join(", "), info.tick_rate);
    format!("{}: {}\n{rate} ticks/s. Buttons: {buttons}. NPCs: {npcs}.\n{}", info.name, info.title, table.trim_fmt())
}
