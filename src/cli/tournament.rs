//! `grandstand tournament`.

/// Rate a game's NPCs against each other
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`tournament` is not built yet")
}
