//! Where commands write: standard output, standard error, and files that appear whole or not at all.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use comfy_table::{ContentArrangement, Table, presets};
use tempfile::NamedTempFile;

pub use crate::model::one_line;
use crate::model::{Problem, printable};

/// The reader of standard output has gone, as `head` does. That is no failure.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub struct PipeClosed;

/// Prints text that is already safe for a terminal.
pub fn raw(text: impl Display) -> anyhow::Result<()> {
    match io::stdout().lock().write_all(format!("{text}\n").as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(PipeClosed.into()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints text, which may come from a stranger's replay, with its control characters defused.
pub fn say(text: impl Display) -> anyhow::Result<()> {
    raw(printable(&text.to_string()))
}

pub fn json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    // JSON leaves DEL and the C1 controls unescaped, and terminals obey them.
    let text = serde_json::to_string_pretty(value)?;
    let obeyed = |c: char| ('\u{7f}'..='\u{9f}').contains(&c);
    if !text.contains(obeyed) {
        return raw(text);
    }
    let escape = |c: char| if obeyed(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    raw(text.chars().map(escape).collect::<String>())
}

/// A remark on standard error.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

/// A table in the house style. Print it with [`say`].
pub fn table(header: impl IntoIterator<Item = impl ToString>) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(header.into_iter().map(|name| name.to_string()));
    table
}

/// In lower case, without the dot.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file that takes its name only once it is whole. Create it before the work, so that a bad path fails early.
pub struct OutputFile {
    path: PathBuf,
    force: bool,
    pub partial: NamedTempFile,
}

impl OutputFile {
    pub fn create(path: &Path, force: bool) -> anyhow::Result<OutputFile> {
        if path.is_dir() {
            return Err(Problem::new(format!("{} is a folder", path.display())).help("give a file name").into());
        }
        if !force && path.symlink_metadata().is_ok() {
            let exists = Problem::new(format!("{} exists already", path.display()));
            return Err(exists.help("pass --force to overwrite it, or choose another name").into());
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let create = |path: &Path| std::fs::File::create_new(path);
        let partial = tempfile::Builder::new().prefix(".grandstand-").make_in(folder, create).map_err(|error| {
            Problem::new(format!("cannot write {}: {error}", path.display()))
                .help(format!("check that the folder {} exists and can be written", folder.display()))
        })?;
        Ok(OutputFile { path: path.into(), force, partial })
    }

    pub fn finish(self) -> anyhow::Result<()> {
        let OutputFile { path, force, partial } = self;
        let kept = if force { partial.persist(&path) } else { partial.persist_noclobber(&path) };
        kept.map(drop).map_err(|failure| failure.error).with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Where a result is to go once it is ready. Until then there is no partial file for Ctrl-C to leave behind.
pub struct Destination<'a> {
    path: &'a Path,
    force: bool,
}

impl Destination<'_> {
    /// Fails at once if the file could not be written.
    pub fn check(path: &Path, force: bool) -> anyhow::Result<Destination<'_>> {
        OutputFile::create(path, force).map(|_| Destination { path, force })
    }

    pub fn write(self, bytes: &[u8]) -> anyhow::Result<()> {
        let mut file = OutputFile::create(self.path, self.force)?;
        file.partial.write_all(bytes).with_context(|| format!("cannot write {}", self.path.display()))?;
        file.finish()
    }
}
