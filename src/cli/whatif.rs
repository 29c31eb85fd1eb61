//! `grandstand whatif`.

/// Play a recorded match again under other rules
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`whatif` is not built yet")
}
