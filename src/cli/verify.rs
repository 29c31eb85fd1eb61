//! `grandstand verify`.

use rayon::prelude::*;
use serde::Serialize;

use super::options::Json;
use super::source::Library;
use super::{output, report};
use crate::model::{Checksum, Problem, Tick};
use crate::script::ScriptError;

/// Run replays again and compare their checksums
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand verify match.gsr
  grandstand verify replays/*.gsr --json")]
pub struct Args {
    /// .gsr files, ids, URLs or `latest`
    #[arg(value_name = "FILE", required = true)]
    files: Vec<String>,
    #[command(flatten)]
    library: Library,
    #[command(flatten)]
    format: Json,
}

#[derive(Default, Serialize)]
struct Line<'a> {
    file: &'a str,
    ok: bool,
    complete: bool,
    ticks: Tick,
    checksum: Option<Checksum>,
    /// Why it does not verify.
    error: Option<String>,
    /// What the match itself ended in.
    script_error: Option<ScriptError>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let lines: Vec<Line> = args.files.par_iter().map(|file| verify(file, &args.library)).collect();
    if args.format.json {
        output::json(&lines)?;
    } else {
        lines.iter().try_for_each(|line| output::say(describe(line)))?;
    }
    let failed: Vec<&Line> = lines.iter().filter(|line| !line.ok).collect();
    match failed[..] {
        [] => Ok(()),
        [line] => Err(Problem::new(line.error.clone().unwrap_or_default()).into()),
        _ => {
            failed
                .iter()
                .for_each(|line| output::note(format!("error: {}", line.error.as_deref().unwrap_or_default())));
            Err(Problem::new(format!("{} do not verify", report::count(failed.len(), "replay", "replays"))).into())
        }
    }
}

fn verify<'a>(file: &'a str, library: &Library) -> Line<'a> {
    let mut line = Line { file, ..Line::default() };
    let verdict = library.open_quietly(file).and_then(|replay| {
        (line.complete, line.ticks) = (replay.complete(), replay.ticks());
        crate::replay::verify(&replay).map_err(|error| error.context(file.to_owned()))
    });
    match verdict {
        Ok(verdict) => Line { ok: true, checksum: Some(verdict.checksum), script_error: verdict.error, ..line },
        Err(error) => Line { error: Some(format!("{error:#}")), ..line },
    }
}

fn describe(line: &Line) -> String {
    let Some(checksum) = line.checksum else { return format!("FAIL {}", line.file) };
    let cut = if line.complete { "" } else { " (cut off: it plays this far)" };
    let ending = line.script_error.as_ref().map(|error| format!("\n     the match ends in an error: {error}"));
    format!("ok   {}: {} ticks, checksum {checksum}{cut}{}", line.file, line.ticks, ending.unwrap_or_default())
}
