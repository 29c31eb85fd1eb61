//! `grandstand serve`.

/// Run live rooms and serve them to browsers
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`serve` is not built yet")
}
