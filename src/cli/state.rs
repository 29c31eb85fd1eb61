//! `grandstand state`.

/// Print a replay's state as JSON
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`state` is not built yet")
}
