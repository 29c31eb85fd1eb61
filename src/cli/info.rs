//! `grandstand info`.

/// Describe a replay
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`info` is not built yet")
}
