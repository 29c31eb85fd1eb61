//! `grandstand new`.

/// Start a game of your own
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`new` is not built yet")
}
