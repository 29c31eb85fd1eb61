//! `grandstand completions`.

/// Print a shell's completion script
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("`completions` is not built yet")
}
