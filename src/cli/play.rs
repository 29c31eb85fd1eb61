//! `grandstand play`.

/// Watch a replay in the terminal or the browser
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`play` is not built yet")
}
