//! `grandstand play`.

use super::interrupt::Interrupt;
use super::options::command_line;
use super::output;
use super::source::{self, DEFAULT_FOLDER, Source};
use crate::analysis::roster::Roster;
use crate::model::{Holder, Seat, Tick, Time};
use crate::server::{self, Showing};
use crate::tui::{self, Graphics, Viewing};

/// The take-over and the what-if that are offered on quitting begin this many seconds earlier, in time to matter.
const RUN_UP: u32 = 5;

/// Watch a replay in the terminal or the browser, or take over a seat in it
///
/// In the terminal, `?` lists the keys. A file that is still being written is followed as it grows.
#[derive(clap::Args)]
#[command(
    alias = "watch",
    after_help = "Examples:
  grandstand play latest --player Aiko
  grandstand play match.gsr --at 1:20 --follow 2 --speed 0.5
  grandstand play match.gsr --web
  grandstand play match.gsr --web --take 2 --at 1:20"
)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Start here: 83.5, 1:23.5 or, in ticks, 2004t
    #[arg(long, value_name = "TIME")]
    at: Option<Time>,
    /// Follow a seat, by its number or its holder's name
    #[arg(long, value_name = "SEAT")]
    follow: Option<String>,
    /// From 0.05 to 64; below 1 is slow motion
    #[arg(long, default_value = "1", value_parser = source::speed, conflicts_with = "web")]
    speed: f64,
    /// Start paused
    #[arg(long, conflicts_with = "web")]
    paused: bool,
    /// How the terminal shows the field
    #[arg(long, value_enum, default_value = "auto", conflicts_with = "web")]
    graphics: Graphics,
    /// Watch in the browser, from a server that runs until Ctrl-C
    #[arg(long)]
    web: bool,
    /// Play on from --at in this seat, with NPCs in the others; the new match is saved in --replays
    #[arg(long, value_name = "SEAT", requires = "web")]
    take: Option<String>,
    /// The server's address [default: a free port on this machine]
    #[arg(long, value_name = "ADDR", requires = "web")]
    listen: Option<String>,
    /// Print the link, and do not open a browser
    #[arg(long, requires = "web")]
    no_open: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Source { file, library } = &args.source;
    let replay = args.source.open()?;
    let at = args.at.map(|time| source::tick(&replay, time)).transpose()?;
    let roster = Roster::of(&replay);
    let seat = |text: &Option<String>| text.as_ref().map(|text| roster.seat(text, at)).transpose();
    let (follow, take, mine) = (seat(&args.follow)?, seat(&args.take)?, args.source.seat(&replay, at)?);

    if args.web {
        let name = library.player.as_ref().or(args.take.as_ref()).and_then(|name| roster.spelling(name));
        let an_npcs = |name: &&str| take.is_some_and(|seat| Holder::npc(seat).name == *name);
        let showing = Showing {
            name: name.filter(|name| !an_npcs(name)).map(String::from),
            replay,
            at,
            follow: follow.or(mine),
            take,
            listen: args.listen,
            replays: library.replays.clone(),
        };
        return server::show(showing, |link: &str| {
            let _ = output::say(
                match take {
                    Some(_) => format!(
                        "Play at {link}\nThe new match goes to the folder {}, as `latest`.",
                        library.replays.display()
                    ),
                    None => format!("Watch at {link}"),
                } + "\nCtrl-C ends it.",
            );
            if !args.no_open && open::that_detached(link).is_err() {
                output::note("note: no browser could be started, so open the link yourself");
            }
        });
    }

    let (tick_rate, end) = (replay.header().tick_rate, replay.ticks());
    let viewing = Viewing {
        replay,
        path: library.locate(file)?,
        at: at.unwrap_or_default(),
        speed: args.speed,
        paused: args.paused,
        follow,
        player: library.player.clone(),
        graphics: args.graphics,
    };
    let interrupt = Interrupt::catch()?;
    let stop = tui::play(viewing, || interrupt.happened())?;
    output::say(format!("Stopped at {} ({stop}t).", stop.clock(tick_rate)))?;
    if stop == Tick(0) || stop >= end {
        return Ok(());
    }
    let earlier = Tick(stop.0.saturating_sub(RUN_UP * tick_rate));
    let seat = follow.or(library.player.as_ref().and_then(|name| roster.seat_of(name, Some(earlier)).ok()));
    output::say(next_steps(&args.source, seat, [earlier, stop].map(|tick| tick.clock(tick_rate))))
}

/// Commands to paste, for the moment at which the viewer stopped.
fn next_steps(source: &Source, seat: Option<Seat>, [earlier, stop]: [String; 2]) -> String {
    let Source { file, library } = source;
    let (folder, seat) = (library.replays.to_string_lossy(), seat.map_or("SEAT".into(), |seat| seat.to_string()));
    let mut source = vec![file.as_str()];
    source.extend(library.player.iter().flat_map(|name| ["--player", name]));
    source.extend(["--replays", &folder].into_iter().filter(|_| folder != DEFAULT_FOLDER));
    let line = |command: &str, options: &[&str]| command_line([&[command], &source[..], options].concat());
    format!(
        "To share it, to change its rules, or to play it yourself:\n  {}\n  {}\n  {}",
        line("export", &["--at", &stop, "-o", "clip.gif"]),
        line("whatif", &["--from", &earlier]),
        line("play", &["--at", &earlier, "--web", "--take", &seat]),
    )
}
