//! Frames as a GIF. Each stores only the pixels that changed, with a palette of its own.

use std::fs::File;
use std::io::{BufWriter, Write};

use quantette::PaletteSize;
use quantette::color_map::IndexedColorMap;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use rayon::prelude::*;
use tiny_skia::{Pixmap, PremultipliedColorU8};

pub struct Writer<'a> {
    encoder: gif::Encoder<BufWriter<&'a File>>,
    fps: u64,
    frames: u64,
    previous: Option<Pixmap>,
    /// It is written once the next change tells how long it lasts.
    pending: Option<gif::Frame<'static>>,
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a File, (width, height): (u32, u32), fps: u32) -> anyhow::Result<Writer<'a>> {
        let mut encoder = gif::Encoder::new(BufWriter::new(file), width.try_into()?, height.try_into()?, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Writer { encoder, fps: fps.into(), frames: 0, previous: None, pending: None })
    }

    pub fn write(&mut self, mut frames: Vec<Pixmap>) -> anyhow::Result<()> {
        let before = |index: usize| index.checked_sub(1).map_or(self.previous.as_ref(), |index| frames.get(index));
        let changes: Vec<_> =
            frames.par_iter().enumerate().map(|(index, frame)| change(before(index), frame)).collect();
        self.previous = frames.pop();
        for change in changes {
            // Delays are whole hundredths of a second: rounding the running total keeps the film to time.
            let [start, end] = [self.frames, self.frames + 1].map(|frame| (frame * 100 + self.fps / 2) / self.fps);
            let delay = (end - start) as u16;
            self.frames += 1;
            match (change, &mut self.pending) {
                (None, Some(pending)) if pending.delay < u16::MAX - delay => pending.delay += delay,
                (change, pending) => {
                    let next = change.or_else(|| pending.clone()).map(|frame| gif::Frame { delay, ..frame });
                    std::mem::replace(pending, next)
                        .iter()
                        .try_for_each(|frame| self.encoder.write_lzw_pre_encoded_frame(frame))?;
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.pending.iter().try_for_each(|frame| self.encoder.write_lzw_pre_encoded_frame(frame))?;
        Ok(self.encoder.into_inner()?.flush()?)
    }
}

/// The compressed rectangle that turns `before` into `frame`, if they differ.
fn change(before: Option<&Pixmap>, frame: &Pixmap) -> Option<gif::Frame<'static>> {
    let width = frame.width() as usize;
    let (mut colors, mut places) = (Vec::new(), Vec::new());
    let (mut left, mut right) = (width, 0);
    for (y, row) in frame.pixels().chunks_exact(width).enumerate() {
        let old: Option<&[PremultipliedColorU8]> = before.map(|before| &before.pixels()[y * width..][..width]);
        for (x, pixel) in row.iter().enumerate().filter(|(x, pixel)| old.is_none_or(|old| old[*x] != **pixel)) {
            colors.push(Srgb::new(pixel.red(), pixel.green(), pixel.blue()));
            places.push([x as u16, y as u16]);
            (left, right) = (left.min(x), right.max(x));
        }
    }
    let (top, bottom) = (usize::from(places.first()?[1]), usize::from(places.last()?[1]));
    let (width, height) = (right - left + 1, bottom - top + 1);

    let histogram = WuU8x3::run_slice(&colors, BinnerU8x3::<32, 32, 32>::new()).ok()?;
    let map = histogram.color_map(PaletteSize::from_u8_clamped(255));
    let unchanged = map.palette().len() as u8;
    let mut indices = vec![unchanged; width * height];
    for (color, [x, y]) in colors.iter().zip(places) {
        indices[(usize::from(y) - top) * width + usize::from(x) - left] = map.palette_index(color);
    }
    let palette = map.palette().iter().flat_map(|color| [color.red, color.green, color.blue]).chain([0; 3]);
    let mut change = gif::Frame {
        left: left as u16,
        top: top as u16,
        width: width as u16,
        height: height as u16,
        palette: Some(palette.collect()),
        transparent: Some(unchanged),
        buffer: indices.into(),
        ..gif::Frame::default()
    };
    change.make_lzw_pre_encoded();
    Some(change)
}
