//! A game: its files, compiled, and what its rules declare.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::compile::{Compiled, compile};
use super::sandbox::Sandbox;
use super::{Files, ScriptError, declaration};
use crate::model::{GameInfo, Problem, did_you_mean};

/// A game's files with the bytecode of each script.
pub struct Program {
    pub files: Files,
    pub scripts: BTreeMap<String, Arc<Compiled>>,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Game {
    pub(super) program: Arc<Program>,
    info: Arc<GameInfo>,
}

impl Game {
    pub fn new(name: &str, files: Files) -> anyhow::Result<Game> {
        Ok(Game::build(name, files)?)
    }

    pub(crate) fn build(name: &str, files: Files) -> Result<Game, ScriptError> {
        files.check()?;
        let scripts = files.iter().filter(|(path, _)| path.ends_with(".lua"));
        let scripts = scripts.map(|(path, text)| Ok((path.to_owned(), compile(path, text)?)));
        let program = Arc::new(Program { scripts: scripts.collect::<Result<_, ScriptError>>()?, files });
        let info = declaration::read(name, &Sandbox::new(program.clone(), 0, false))?;
        Ok(Game { program, info: Arc::new(info) })
    }

    pub fn info(&self) -> &GameInfo {
        &self.info
    }

    pub fn files(&self) -> &Files {
        &self.program.files
    }

    pub fn npcs(&self) -> Vec<&str> {
        self.files().scripts_in("npc").collect()
    }

    /// `classic`, or else the first by name.
    pub fn default_npc(&self) -> Option<&str> {
        self.npcs().into_iter().min_by_key(|name| (*name != "classic", *name))
    }

    pub fn check_npc(&self, name: &str) -> Result<(), Problem> {
        if self.npcs().contains(&name) {
            return Ok(());
        }
        Err(Problem::new(format!("{} has no NPC `{name}`", self.info.name)).help(did_you_mean(name, self.npcs())))
    }

    pub fn has_view(&self) -> bool {
        self.files().get("view.lua").is_some()
    }

    /// These NPCs or, if none is named, all of the game's.
    pub fn npcs_or_all(&self, named: &[String]) -> Vec<String> {
        if named.is_empty() { self.npcs().into_iter().map(Into::into).collect() } else { named.into() }
    }

    /// Whether a file is art, the view, or a module that the view requires.
    pub fn draws_with(&self, path: &str) -> bool {
        path.starts_with("art/") || self.with_requirements(vec!["view.lua".into()]).contains(path)
    }

    /// What a replay carries: rules, view, art, these NPCs, and the modules that they require.
    pub fn bundle<'a>(&self, npcs: impl IntoIterator<Item = &'a str>) -> Files {
        let npcs = npcs.into_iter().map(|name| format!("npc/{name}.lua"));
        let used = self.with_requirements(npcs.chain(["rules.lua".into(), "view.lua".into()]).collect());
        let mut files = self.files().clone();
        files.retain(|path, _| used.contains(path) || !path.ends_with(".lua"));
        files
    }

    fn with_requirements(&self, mut wanted: Vec<String>) -> BTreeSet<String> {
        let mut used = BTreeSet::new();
        while let Some(path) = wanted.pop() {
            if let Some(script) = self.program.scripts.get(&path).filter(|_| used.insert(path.clone())) {
                wanted.extend(script.requires.iter().cloned());
            }
        }
        used
    }
}
