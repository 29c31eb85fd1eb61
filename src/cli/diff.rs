//! `grandstand diff`.

/// Find where two replays part
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`diff` is not built yet")
}
