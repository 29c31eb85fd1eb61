//! `grandstand verify`.

/// Run replays again and compare their checksums
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`verify` is not built yet")
}
