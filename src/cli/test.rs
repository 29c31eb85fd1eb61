//! `grandstand test`.

/// Run a game's rule tests
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`test` is not built yet")
}
