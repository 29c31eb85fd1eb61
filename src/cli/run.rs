//! `grandstand run`.

/// Play one all-NPC match at full speed
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`run` is not built yet")
}
