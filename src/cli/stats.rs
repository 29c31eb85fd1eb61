//! `grandstand stats`.

/// Show each holder's statistics
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`stats` is not built yet")
}
