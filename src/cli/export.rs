//! `grandstand export`.

use std::io::BufWriter;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Context;
use indicatif::{HumanBytes, ProgressBar};
use serde_json::json;

use super::interrupt::Interrupt;
use super::options::Json;
use super::output::{self, OutputFile, extension};
use super::report;
use super::source::{self, Source};
use crate::analysis::roster::Roster;
use crate::model::{Problem, Tick, Time};
use crate::render::export::{Clip, Exporter, Film, Size, Style, events};
use crate::render::projector::Viewpoint;
use crate::replay::Replay;

/// Make a picture, a film or a spreadsheet of a replay
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand export latest -o moment.png --at 1:23.5
  grandstand export match.gsr -o kill.gif --from 1:20 --to 1:26 --follow 2 --speed 0.5
  grandstand export match.gsr -o reel.mp4 --highlights --size 1080p
  grandstand export match.gsr -o events.csv")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The file to write: .png, .gif, .mp4 (needs ffmpeg), or .csv for the events
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// One moment, as 83.5, 1:23.5 or 2004t: a .png of it (by default, of the end), or else the six seconds around it
    #[arg(long, value_name = "TIME", conflicts_with_all = ["from", "to", "highlights"])]
    at: Option<Time>,
    /// Start here [default: the start]
    #[arg(long, value_name = "TIME", conflicts_with = "highlights")]
    from: Option<Time>,
    /// End here [default: the end]
    #[arg(long, value_name = "TIME", conflicts_with = "highlights")]
    to: Option<Time>,
    /// The highlight reel: the best moments that fit in this many seconds, or with --player only theirs. A .png shows the very best
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "30", value_parser = clap::value_parser!(u32).range(1..))]
    highlights: Option<u32>,
    /// A height (480), 16:9 (720p), or both sides (1080x1920) [default: 720 for .png, 480 for .gif, 720p for .mp4]
    #[arg(long)]
    size: Option<Size>,
    /// From 0.05 to 64; below 1 is slow motion
    #[arg(long, default_value = "1", value_parser = source::speed)]
    speed: f64,
    /// Frames a second, up to 50 in a .gif [default: the tick rate, kept within 24 to 25 in a .gif and 30 in an .mp4]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=120))]
    fps: Option<u32>,
    /// Follow a seat, by its number or its holder's name
    #[arg(long, value_name = "SEAT", conflicts_with = "camera")]
    follow: Option<String>,
    /// The camera [default: the whole field; the director's in a 3D game and in an .mp4 reel]
    #[arg(long, value_enum)]
    camera: Option<Camera>,
    /// Only the field: no scoreboard or event lines
    #[arg(long)]
    bare: bool,
    /// Overwrite OUT if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Camera {
    Field,
    Director,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Gif,
    Mp4,
    Csv,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let format = args.output_format()?;
    let replay = args.source.open()?;
    let rate = replay.header().tick_rate;
    let fps = args.fps.unwrap_or(rate.clamp(24, if format == Format::Gif { 25 } else { 30 }));
    let film = Film { clips: args.clips(&replay, format)?, speed: args.speed, fps };
    let (from, to) = (film.clips[0].from, film.clips[film.clips.len() - 1].to);
    let style = args.style(&replay, format, from)?;

    let interrupt = Interrupt::catch()?;
    let file = OutputFile::create(&args.output, args.force)?;
    let moving = matches!(format, Format::Gif | Format::Mp4);
    let bar = if moving { report::progress_bar(film.frames(rate), "frames") } else { ProgressBar::hidden() };
    let progress = |done| {
        if done != bar.position() {
            bar.set_position(done);
        }
        if interrupt.happened() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };

    let mut facts = json!({ "file": args.output.to_string_lossy(), "from": from, "to": to });
    let mut words = Vec::new();
    if format == Format::Csv {
        let count = events::csv(&replay, from..=to, BufWriter::new(file.partial.as_file()), &progress)?;
        facts["events"] = json!(count);
        words.push(format!("{count} events"));
    } else {
        let mut exporter = Exporter::new(&replay, &style)?;
        match format {
            Format::Gif => exporter.gif(&film, file.partial.as_file(), &progress),
            Format::Mp4 => exporter.mp4(&film, file.partial.path(), &progress),
            _ => exporter.png(from, file.partial.as_file(), &progress),
        }
        .with_context(|| format!("cannot export {}", args.output.display()))?;
        bar.finish_and_clear();
        exporter.view_error().iter().for_each(|error| output::note(format!("note: the game's view failed: {error}")));
        let (width, height) = exporter.size();
        (facts["width"], facts["height"]) = (json!(width), json!(height));
        words.push(format!("{width}x{height}"));
    }
    if moving {
        let seconds = film.frames(rate) as f64 / f64::from(fps);
        (facts["frames"], facts["seconds"]) = (json!(film.frames(rate)), json!(seconds));
        words.push(format!("{seconds:.1} s"));
    }
    file.finish()?;
    let bytes = args.output.metadata()?.len();
    facts["bytes"] = json!(bytes);
    if args.format.json {
        return output::json(&facts);
    }
    output::say(format!("saved {}: {}, {}", args.output.display(), words.join(", "), HumanBytes(bytes)))
}

impl Args {
    fn output_format(&self) -> Result<Format, Problem> {
        let unfit = |message: &str, help: &str| Err(Problem::usage(message).help(help));
        match extension(&self.output).as_str() {
            "png" if self.from.or(self.to).is_some() => {
                unfit("a .png shows one moment", "use --at TIME, or export a .gif or an .mp4")
            }
            "gif" if self.fps > Some(50) => {
                unfit("browsers slow down a .gif of over 50 frames a second", "lower --fps, or export an .mp4")
            }
            "csv" if self.highlights.is_some() => {
                unfit("a .csv holds events, not a reel", "`grandstand highlights` lists the best moments")
            }
            "png" => Ok(Format::Png),
            "gif" => Ok(Format::Gif),
            "mp4" => Ok(Format::Mp4),
            "csv" => Ok(Format::Csv),
            _ => unfit(
                &format!("cannot tell what to export as {}", self.output.display()),
                "end the name in .png, .gif, .mp4 or .csv",
            ),
        }
    }

    /// At least one.
    fn clips(&self, replay: &Replay, format: Format) -> anyhow::Result<Vec<Clip>> {
        let (rate, end) = (replay.header().tick_rate, replay.ticks());
        if let Some(seconds) = self.highlights {
            let player = self.source.library.player.as_deref();
            return Clip::best(replay, player, (format != Format::Png).then_some(f64::from(seconds) * self.speed));
        }
        let tick = |time: Option<Time>| time.map(|time| source::tick(replay, time)).transpose();
        let (from, to) = match tick(self.at)? {
            at if format == Format::Png => (at.unwrap_or(end), at.unwrap_or(end)),
            Some(at) => return Ok(vec![Clip::around(at, replay)]),
            None => (tick(self.from)?.unwrap_or(Tick(0)), self.to.map_or(end, |to| to.tick(rate))),
        };
        if from > to {
            let reversed = format!("--from {} is after --to {}", from.clock(rate), to.clock(rate));
            return Err(Problem::usage(reversed).help("swap them").into());
        }
        if to > end {
            output::note(format!("note: the replay ends at {}, so the export ends there", end.clock(rate)));
        }
        Ok(vec![Clip::new(from, to.min(end))])
    }

    fn style(&self, replay: &Replay, format: Format, at: Tick) -> anyhow::Result<Style> {
        let follow = self.follow.as_ref().map(|seat| Roster::of(replay).seat(seat, Some(at))).transpose()?;
        let you = self.source.seat(replay, Some(at))?;
        // Under a moving camera every pixel changes, which makes a GIF many times larger.
        let directed = self.highlights.is_some() && format != Format::Gif;
        let camera = self.camera.or(directed.then_some(Camera::Director)).map(|camera| match camera {
            Camera::Field => Viewpoint::Field,
            Camera::Director => Viewpoint::Director,
        });
        let size = self.size.unwrap_or(match format {
            Format::Gif => Size { width: None, height: 480 },
            Format::Mp4 => Size { width: Some(1280), height: 720 },
            _ => Size { width: None, height: 720 },
        });
        Ok(Style { size, viewpoint: follow.map(Viewpoint::Follow).or(camera), you, scoreboard: !self.bare })
    }
}
