//! Writes a new game's folder, with what an editor needs to complete and check the API.

use std::path::Path;

use anyhow::{Context, Result};

use crate::model::Problem;
use crate::script::{Catalog, Game, STUBS, is_plain_name};

#[derive(rust_embed::Embed)]
#[folder = "src/workshop/starter/"]
struct Starter;

const EDITOR_SETTINGS: &str = r#"{
  "runtime.version": "Lua 5.1",
  "runtime.builtin": { "io": "disable", "os": "disable", "debug": "disable" },
  "workspace.library": [".types"],
  "workspace.checkThirdParty": false
}
"#;

/// Writes the starter game, or a copy of `original`, and returns the paths written inside `folder`.
pub fn create_game(folder: &Path, original: Option<&Game>, force: bool) -> Result<Vec<String>> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    if !name.split(' ').all(is_plain_name) || name == "lib" {
        let given = if name.is_empty() { folder.to_string_lossy() } else { name };
        let problem = Problem::new(format!("`{given}` cannot be a game's name"));
        return Err(problem.help("use letters, digits, spaces, `-` and `_`; `lib` is for shared modules").into());
    }
    if !force
        && folder.symlink_metadata().is_ok()
        && folder.read_dir().map_or(true, |mut entries| entries.next().is_some())
    {
        let problem = Problem::new(format!("{} exists already", folder.display()));
        return Err(problem.help("choose another name, or pass --force to overwrite its files").into());
    }
    let library = Catalog::built_in_library();
    let original = original.cloned().map_or_else(starter, Ok)?;
    let (old_title, new_title) = (title_line(&original.info().title), title_line(&title_of(&name)));
    let own = original.files().iter().filter(|(path, text)| library.get(path) != Some(text));
    let retitled = |(path, text): (&str, &str)| match path {
        "rules.lua" => (path.into(), text.replacen(&old_title, &new_title, 1)),
        _ => (path.into(), text.into()),
    };
    let mut files: Vec<(String, String)> = own.map(retitled).collect();
    let stubs = [("api.d.lua", STUBS), ("view.d.lua", crate::scene::STUBS)].into_iter().chain(library.iter());
    files.extend(stubs.map(|(path, text)| (format!(".types/{path}"), text.into())));
    files.push((".luarc.json".into(), EDITOR_SETTINGS.into()));
    for (path, text) in &files {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().expect("a folder was joined"))
            .and_then(|()| std::fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(files.into_iter().map(|(path, _)| path).collect())
}

fn starter() -> Result<Game> {
    let text = |path: &str| String::from_utf8_lossy(&Starter::get(path).expect("a listed file").data).into_owned();
    Game::new("starter", Starter::iter().map(|path| (path.to_string(), text(&path))).collect())
}

fn title_of(name: &str) -> String {
    let mut letters = name.chars();
    let title: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    title.replace(['_', '-'], " ")
}

fn title_line(title: &str) -> String {
    format!("title = \"{title}\"")
}
