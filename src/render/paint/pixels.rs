//! Lays upright rasters over a picture. Most of its area is this, and tiny-skia's patterns take several times as long.

use tiny_skia::Pixmap;

use super::brush::{Ink, Placing, Point};

/// Premultiplied red, green, blue and alpha.
type Pixel = [u8; 4];

fn rows(raster: &Pixmap) -> std::slice::ChunksExact<'_, Pixel> {
    raster.data().as_chunks().0.chunks_exact(raster.width() as usize)
}

fn rows_mut(picture: &mut Pixmap) -> std::slice::ChunksExactMut<'_, Pixel> {
    let width = picture.width() as usize;
    picture.data_mut().as_chunks_mut().0.chunks_exact_mut(width)
}

fn lay(row: &mut [Pixel], ink: Ink, source: impl Iterator<Item = Pixel>) {
    let opacity = (ink.alpha.min(1.0) * 256.0) as u32;
    for (below, above) in row.iter_mut().zip(source) {
        if above[3] == 255 && opacity == 256 && !ink.glow {
            *below = above;
        } else if above[3] != 0 {
            let through = if ink.glow { 256 } else { 256 - ((u32::from(above[3]) * opacity) >> 8) };
            let mix = |channel: usize| (u32::from(above[channel]) * opacity + u32::from(below[channel]) * through) >> 8;
            *below = [0, 1, 2, 3].map(|channel| mix(channel).min(255) as u8);
        }
    }
}

/// Pixel for pixel, from a top left corner.
pub fn stamp(picture: &mut Pixmap, ink: Ink, raster: &Pixmap, corner: Point) {
    let [left, top] = corner.map(|edge| edge as isize);
    let skipped = |start: isize| start.min(0).unsigned_abs();
    for (row, source) in rows_mut(picture).skip(top.max(0) as usize).zip(rows(raster).skip(skipped(top))) {
        if let (Some(row), Some(source)) = (row.get_mut(left.max(0) as usize..), source.get(skipped(left)..)) {
            lay(row, ink, source.iter().copied());
        }
    }
}

/// `share` 256ths of the way from one pixel to another, two channels to a multiplication.
fn between(from: Pixel, to: Pixel, share: u32) -> Pixel {
    const EVEN: u32 = 0x00ff_00ff;
    let [from, to] = [from, to].map(u32::from_le_bytes);
    let mix = |shift: u32| (((from >> shift & EVEN) * (256 - share) + (to >> shift & EVEN) * share) >> 8) & EVEN;
    (mix(0) | mix(8) << 8).to_le_bytes()
}

/// Along one axis: the picture's first pixel that is covered, and for each, the two of the raster's that it lies between.
fn taps(center: f64, length: f64, in_picture: u32, in_raster: u32) -> (usize, Vec<(usize, usize, u32)>) {
    let (start, last) = (center - length / 2.0, f64::from(in_raster - 1));
    let [first, end] = [start, start + length].map(|edge| (edge.round() as usize).min(in_picture as usize));
    let tap = |pixel: usize| {
        let at = ((pixel as f64 + 0.5 - start) / length * f64::from(in_raster) - 0.5).clamp(0.0, last);
        (at as usize, at.ceil() as usize, (at.fract() * 256.0) as u32)
    };
    (first, (first..end).map(tap).collect())
}

/// To any size, with bilinear filtering.
pub fn stretch(picture: &mut Pixmap, ink: Ink, raster: &Pixmap, Placing { center, size, .. }: Placing) {
    let (left, across) = taps(center[0], size[0], picture.width(), raster.width());
    let (top, down) = taps(center[1], size[1], picture.height(), raster.height());
    let (source, mut line): (Vec<_>, _) = (rows(raster).collect(), Vec::new());
    for (row, (upper, lower, share)) in rows_mut(picture).skip(top).zip(down) {
        line.clear();
        line.extend(source[upper].iter().zip(source[lower]).map(|(upper, lower)| between(*upper, *lower, share)));
        lay(
            &mut row[left..],
            ink,
            across.iter().map(|&(before, after, share)| between(line[before], line[after], share)),
        );
    }
}
