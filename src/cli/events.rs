//! `grandstand events`.

/// List what happened in a replay
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`events` is not built yet")
}
