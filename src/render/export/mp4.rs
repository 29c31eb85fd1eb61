//! Frames as an MP4, through `ffmpeg`: the video first, from a pipe, and then the sound beside it.
//!
//! Two runs need only one pipe, which is all that every platform offers.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::Context;
use tempfile::TempDir;
use tiny_skia::Pixmap;

use crate::model::Problem;
use crate::scene::SAMPLE_RATE;

/// H.264 as phones and browsers play it, with its colours labelled so that they come out as painted.
const VIDEO: &str = "-vf scale=out_color_matrix=bt709,format=yuv420p -colorspace bt709 -color_primaries bt709 \
                     -color_trc iec61966-2-1 -c:v libx264 -preset veryfast -crf 20";
/// Each thread and each frame of look-ahead costs memory, and left to itself x264 takes more of both the more cores
/// there are. With these, ffmpeg needs about 110 MB at 720p.
const FRUGAL: &str = "-filter_threads 1 -threads 2 -x264-params rc-lookahead=4:sync-lookahead=0:bframes=0";

pub struct Writer {
    ffmpeg: Child,
    /// ffmpeg runs in here, so that no name of the user's reaches its command line.
    folder: TempDir,
    path: PathBuf,
}

impl Writer {
    pub fn start(path: &Path, (width, height): (u32, u32), fps: u32) -> anyhow::Result<Writer> {
        if width % 2 == 1 || height % 2 == 1 {
            let odd = Problem::usage(format!("an MP4 cannot be {width}x{height}"));
            return Err(odd.help("give --size an even width and height").into());
        }
        let folder = tempfile::Builder::new().prefix(".grandstand-").tempdir_in(path.with_file_name("."))?;
        let input = format!("-threads 1 -f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {fps} -i -");
        let ffmpeg = ffmpeg(folder.path(), &format!("{input} {VIDEO} {FRUGAL} video.mp4"))?;
        Ok(Writer { ffmpeg, folder, path: path.into() })
    }

    /// Where the mixer writes.
    pub fn sound_file(&self) -> anyhow::Result<File> {
        Ok(File::create(self.folder.path().join("sound.raw"))?)
    }

    pub fn write(&mut self, frames: &[Pixmap]) -> anyhow::Result<()> {
        let pipe = self.ffmpeg.stdin.as_mut().context("ffmpeg has no input")?;
        let written = frames.iter().try_for_each(|frame| pipe.write_all(frame.data()));
        // If the pipe broke, ffmpeg knows why.
        written.or_else(|error| self.wait().and(Err(error).context("ffmpeg stopped reading")))
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.wait()?;
        let inputs = format!("-i video.mp4 -f s16le -ar {SAMPLE_RATE} -ac 1 -i sound.raw");
        let output = "-c:v copy -c:a aac -aac_coder fast -b:a 96k -movflags +faststart film.mp4";
        self.ffmpeg = ffmpeg(self.folder.path(), &format!("{inputs} {output}"))?;
        self.wait()?;
        std::io::copy(&mut File::open(self.folder.path().join("film.mp4"))?, &mut File::create(&self.path)?)?;
        Ok(())
    }

    fn wait(&mut self) -> anyhow::Result<()> {
        let status = self.ffmpeg.wait()?;
        if status.success() {
            return Ok(());
        }
        let log = std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        let failed = Problem::new(format!("ffmpeg failed ({status}): {}", log.trim()));
        Err(failed.help("MP4 needs an ffmpeg with the libx264 and aac encoders; .gif needs nothing").into())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}

fn ffmpeg(folder: &Path, arguments: &str) -> anyhow::Result<Child> {
    let mut command = Command::new("ffmpeg");
    command.current_dir(folder).args(["-loglevel", "error", "-y"]).args(arguments.split_whitespace());
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(File::create(folder.join("log"))?);
    command.spawn().map_err(|error| {
        let cause = if error.kind() == ErrorKind::NotFound {
            "is not on the PATH".into()
        } else {
            format!("does not start: {error}")
        };
        let help = "install it (apt install ffmpeg, brew install ffmpeg, winget install ffmpeg), or export a .gif";
        Problem::new(format!("an MP4 needs ffmpeg, which {cause}")).help(help).into()
    })
}
