//! The command line. Each command has a file that parses, calls the library and prints.

mod check;
mod completions;
mod diff;
mod events;
mod export;
mod games;
mod highlights;
mod info;
mod interrupt;
mod list;
mod new;
mod options;
mod output;
mod play;
mod report;
mod run;
mod serve;
mod sim;
mod source;
mod state;
mod stats;
mod test;
mod tournament;
mod verify;
mod whatif;

use std::process::ExitCode;

use clap::Parser;

use crate::model::{Problem, printable};

/// Multiplayer arcade matches with rules in Lua: played live, recorded as replays, and streamed to browsers
#[derive(Parser)]
#[command(name = "grandstand", version, max_term_width = 110)]
pub enum Command {
    Serve(serve::Args),
    Run(run::Args),
    Verify(verify::Args),
    Info(info::Args),
    List(list::Args),
    State(state::Args),
    Events(events::Args),
    Stats(stats::Args),
    Highlights(highlights::Args),
    Play(play::Args),
    Export(export::Args),
    Whatif(whatif::Args),
    Diff(diff::Args),
    Games(games::Args),
    New(new::Args),
    Check(check::Args),
    Test(test::Args),
    Sim(sim::Args),
    Tournament(tournament::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Command::Serve(args) => serve::run(args),
            Command::Run(args) => run::run(args),
            Command::Verify(args) => verify::run(args),
            Command::Info(args) => info::run(args),
            Command::List(args) => list::run(args),
            Command::State(args) => state::run(args),
            Command::Events(args) => events::run(args),
            Command::Stats(args) => stats::run(args),
            Command::Highlights(args) => highlights::run(args),
            Command::Play(args) => play::run(args),
            Command::Export(args) => export::run(args),
            Command::Whatif(args) => whatif::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Games(args) => games::run(args),
            Command::New(args) => new::run(args),
            Command::Check(args) => check::run(args),
            Command::Test(args) => test::run(args),
            Command::Sim(args) => sim::run(args),
            Command::Tournament(args) => tournament::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}

/// Wrong usage ends the process here, but for the likeliest mistake of someone who was sent a replay.
fn parse() -> anyhow::Result<Command> {
    match std::env::args_os().nth(1).filter(|first| output::extension(first.as_ref()) == "gsr") {
        Some(file) => {
            let play = options::command_line(["play", &file.to_string_lossy()]);
            Err(Problem::usage("a command must come before the file").help(format!("to watch it: {play}")).into())
        }
        None => Ok(Command::parse()),
    }
}

pub fn main() -> ExitCode {
    let Err(error) = parse().and_then(Command::run) else { return ExitCode::SUCCESS };
    if error.is::<output::PipeClosed>() {
        return ExitCode::SUCCESS;
    }
    output::note(format!("error: {}", printable(&format!("{error:#}"))));
    let usage = error.downcast_ref::<Problem>().is_some_and(|problem| problem.usage);
    ExitCode::from(if usage { 2 } else { 1 })
}
