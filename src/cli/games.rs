//! `grandstand games`.

use serde_json::json;

use super::options::{Json, Scripts};
use super::{output, report};
use crate::script::Game;

/// List the games with their NPCs and parameters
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
    output::say(games.iter().map(describe).collect::<Vec<_>>().join("\n\n"))
}

fn describe(game: &Game) -> String {
    let info = game.info();
    let table = report::parameters(info, None);
    let npcs = Some(game.npcs().join(", ")).filter(|npcs| !npcs.is_empty()).unwrap_or_else(|| "none".into());
    let (buttons, rate) = (info.buttons.join(", "), info.tick_rate);
    format!("{}: {}\n{rate} ticks/s. Buttons: {buttons}. NPCs: {npcs}.\n{}", info.name, info.title, table.trim_fmt())
}
