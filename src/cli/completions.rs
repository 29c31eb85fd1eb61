//! `grandstand completions`.

use clap::CommandFactory;

use super::{Command, output};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand completions bash > ~/.local/share/bash-completion/completions/grandstand
  grandstand completions powershell | Out-String | Invoke-Expression")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Command::command(), "grandstand", &mut script);
    output::raw(String::from_utf8(script)?.trim_end())
}
