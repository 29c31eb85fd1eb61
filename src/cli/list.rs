//! `grandstand list`.

/// List the replays in a folder
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`list` is not built yet")
}
