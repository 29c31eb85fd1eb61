//! `grandstand check`.

/// Vet a game with short seeded matches
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`check` is not built yet")
}
