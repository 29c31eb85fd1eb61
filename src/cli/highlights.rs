//! `grandstand highlights`.

/// Rank a replay's best moments
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`highlights` is not built yet")
}
