//! `grandstand sim`.

/// Play many matches on all cores, and sum them up
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`sim` is not built yet")
}
