//! Options that several commands share.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use super::output::{Destination, extension};
use crate::model::{GameInfo, MAX_SEED, Params, Problem};
use crate::script::{Catalog, Game};
use crate::sim::Setup;

#[derive(clap::Args)]
pub struct Scripts {
    /// The folder of games, which win by name over the built-in ones [default: ./scripts]
    #[arg(long, value_name = "DIR")]
    pub scripts: Option<PathBuf>,
}

impl Scripts {
    pub fn catalog(&self) -> Result<Catalog> {
        Catalog::new(self.scripts.as_deref())
    }
}

#[derive(clap::Args)]
pub struct Settings {
    /// Set a parameter; repeat it for more. `grandstand games GAME` lists them
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_value)]
    pub set: Vec<(String, String)>,
}

impl Settings {
    pub fn params(&self, info: &GameInfo) -> Result<Params, Problem> {
        self.set.iter().map(|(name, text)| Ok((name.clone(), info.parse_param(name, text)?))).collect()
    }
}

pub fn key_value(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write it as KEY=VALUE, such as duration=60")?;
    Ok((name.trim().into(), value.into()))
}

pub fn seed(text: &str) -> Result<u64, String> {
    text.parse()
        .ok()
        .filter(|seed| *seed <= MAX_SEED)
        .ok_or_else(|| format!("a seed is a whole number from 0 to {MAX_SEED}"))
}

#[derive(clap::Args)]
pub struct Json {
    /// Print one JSON document
    #[arg(long)]
    pub json: bool,
}

/// A file that a command can also write. The command says what goes in it, with [`output_help`].
#[derive(clap::Args)]
pub struct Save {
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Overwrite OUT if it exists
    #[arg(long)]
    force: bool,
}

/// For `#[command(mut_arg("output", …))]`.
pub fn output_help(help: &'static str) -> impl FnOnce(clap::Arg) -> clap::Arg {
    move |arg| arg.help(help)
}

impl Save {
    /// Where a replay is to go, if anywhere.
    pub fn replay(&self) -> Result<Option<Destination<'_>>> {
        if let Some(path) = self.with_extension(&["png", "gif", "mp4", "csv", "svg"]) {
            let unfit = Problem::usage(format!("this command saves a replay, which {} cannot hold", path.display()));
            return Err(unfit
                .help("end the name in .gsr; `grandstand export` turns that into a picture or a film")
                .into());
        }
        self.destination()
    }

    /// Where a table or a chart is to go, if anywhere. [`Save::is_chart`] says which.
    pub fn figures(&self) -> Result<Option<Destination<'_>>> {
        if let (Some(path), None) = (&self.output, self.with_extension(&["csv", "svg"])) {
            let unknown = Problem::usage(format!("cannot tell what to write to {}", path.display()));
            return Err(unknown.help("end the name in .csv or .svg, for a table or a chart").into());
        }
        self.destination()
    }

    pub fn is_chart(&self) -> bool {
        self.with_extension(&["svg"]).is_some()
    }

    fn with_extension(&self, extensions: &[&str]) -> Option<&Path> {
        self.output.as_deref().filter(|path| extensions.contains(&extension(path).as_str()))
    }

    fn destination(&self) -> Result<Option<Destination<'_>>> {
        self.output.as_deref().map(|path| Destination::check(path, self.force)).transpose()
    }
}

/// A game, with the parameters and NPCs that it is to be played with.
#[derive(clap::Args)]
pub struct Lineup {
    /// A game's name or folder
    pub game: String,
    #[command(flatten)]
    pub settings: Settings,
    /// NPCs by name, or paths to their .lua files; they repeat over the seats
    #[arg(long, value_name = "NAME[,NAME…]", value_delimiter = ',')]
    pub npc: Vec<String>,
    #[command(flatten)]
    pub scripts: Scripts,
    /// What each of `npc` is called, once loaded.
    #[arg(skip)]
    names: OnceLock<Vec<String>>,
}

impl Lineup {
    pub fn load(&self, seed: u64) -> Result<(Game, Setup)> {
        let catalog = self.scripts.catalog()?;
        let (mut game, mut npcs) = (catalog.load(&self.game)?, Vec::new());
        for npc in self.npc.iter().map(|npc| npc.trim()) {
            if npc.ends_with(".lua") {
                let (with_npc, name) = catalog.add_npc(&game, &self.game, Path::new(npc))?;
                game = with_npc;
                npcs.push(name);
            } else {
                npcs.push(npc.into());
            }
        }
        self.names.get_or_init(|| npcs.clone());
        let setup = Setup { seed, params: self.settings.params(game.info())?, npcs, ..Setup::default() };
        setup.check(&game)?;
        Ok((game, setup))
    }

    /// The command line on which `command` plays this match of the game.
    pub fn reproduce(&self, command: &str, setup: &Setup, more: &[&str]) -> String {
        let mut words = vec![command.into(), self.game.clone()];
        words.extend(self.scripts.scripts.iter().flat_map(|folder| ["--scripts".into(), folder.display().to_string()]));
        words.extend(["--seed".into(), setup.seed.to_string()]);
        words.extend(setup.params.iter().flat_map(|(name, value)| ["--set".into(), format!("{name}={value}")]));
        if !setup.npcs.is_empty() {
            // An NPC from a file goes by another name inside the match.
            let names = self.names.get().into_iter().flatten();
            let as_given = |name: &String| {
                names.clone().position(|known| known == name).map_or(name.clone(), |at| self.npc[at].clone())
            };
            words.extend(["--npc".into(), setup.npcs.iter().map(as_given).collect::<Vec<_>>().join(",")]);
        }
        command_line(words.iter().map(String::as_str).chain(more.iter().copied()))
    }
}

/// A command line that can be pasted into a shell, whatever its words hold.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./=,:+".contains(c) || (cfg!(windows) && c == '\\');
    let quote = |word: &str| match () {
        _ if !word.is_empty() && word.chars().all(plain) => word.into(),
        _ if cfg!(windows) => format!("'{}'", word.replace('\'', "''")),
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    };
    std::iter::once("grandstand").chain(words).map(quote).collect::<Vec<String>>().join(" ")
}

/// How many matches to play, and from which seed.
#[derive(clap::Args)]
pub struct Series {
    /// How many matches
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    pub matches: u64,
    /// The first match's seed; the others count up from it
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = seed)]
    pub seed: u64,
    /// Stop each match after this many ticks
    #[arg(long, value_name = "N")]
    pub ticks: Option<u32>,
}
