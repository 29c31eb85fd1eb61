//! `grandstand games`.

/// List the games with their NPCs and parameters
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`games` is not built yet")
}
