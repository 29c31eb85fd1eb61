//! `grandstand export`.

/// Save a replay as PNG, GIF, MP4 or CSV
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`export` is not built yet")
}
