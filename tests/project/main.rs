//! The project as a whole: its games, sample replays, docs and layers.

mod api_reference;
mod docs;
mod games;
mod layers;

use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

/// Every file below a folder of the project's that has this extension.
fn files(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let entries = root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| if path.is_dir() { files(path, extension) } else { vec![path] };
    entries.flat_map(below).filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}
