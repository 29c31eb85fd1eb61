//! `grandstand new`.

use std::path::{Path, PathBuf};

use super::options::{Json, command_line};
use super::output;
use crate::replay::Replay;
use crate::script::Catalog;
use crate::workshop;

/// Start a game of your own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand new tag                     a small game to build on, in scripts/tag
  grandstand new blaster --from bomber   a copy of bomber")]
pub struct Args {
    /// The game's name, or the path of its new folder
    name: String,
    /// Copy this game (a name, a folder or a .gsr file) instead of the starter
    #[arg(long, value_name = "GAME")]
    from: Option<String>,
    /// The folder of games to put it in [default: ./scripts]
    #[arg(long, value_name = "DIR")]
    scripts: Option<PathBuf>,
    /// Overwrite files if the folder exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let scripts = args.scripts.as_deref().unwrap_or(Path::new("scripts"));
    let is_path = args.name.contains(std::path::is_separator);
    let folder = if is_path { PathBuf::from(&args.name) } else { scripts.join(&args.name) };
    let catalog = Catalog::new(Some(scripts).filter(|scripts| scripts.is_dir()))?;
    let load = |game: &str| match game.ends_with(".gsr") {
        true => Replay::open(Path::new(game))?.game(),
        false => catalog.load_with_tests(game),
    };
    let original = args.from.as_deref().map(load).transpose()?;
    let files = workshop::create_game(&folder, original.as_ref(), args.force)?;
    if args.from.is_none() && Catalog::built_in().names().contains(&args.name) {
        let name = &args.name;
        output::note(format!(
            "note: this starter hides the built-in {name}; `--from {name} --force` copies that instead"
        ));
    }
    if args.format.json {
        return output::json(&serde_json::json!({ "folder": folder.to_string_lossy(), "files": files }));
    }
    let game = if args.scripts.is_some() { folder.display().to_string() } else { args.name };
    let next = [
        ("serve", "watch and play; saved files apply at once"),
        ("test", "run its tests"),
        ("check", "look for faults"),
    ];
    output::say(format!("created {}\n", folder.display()))?;
    next.iter()
        .try_for_each(|(command, why)| output::say(format!("  {:<28}  # {why}", command_line([*command, &game]))))
}
