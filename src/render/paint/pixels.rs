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

fn lay(row: &mut [Pixel], ink: Ink, source: &[Pixel]) {
    let opacity = (ink.alpha.min(1.0) * 256.0) as u16;
    if opacity == 256 && !ink.glow && source.iter().fold(255, |alpha, pixel| alpha & pixel[3]) == 255 {
        let length = row.len().min(source.len());
        return row[..length].copy_from_slice(&source[..length]);
    }
    let scaled = |channel: u8, share: u16| ((u16::from(channel) * share) >> 8) as u8;
    for (below, above) in row.iter_mut().zip(source).filter(|(_, above)| above[3] != 0) {
        let through = if ink.glow { 256 } else { 256 - u16::from(scaled(above[3], opacity)) };
        for (below, above) in below.iter_mut().zip(above) {
            *below = scaled(*above, opacity).saturating_add(scaled(*below, through));
        }
    }
}

/// Pixel for pixel, from a top left corner.
pub fn stamp(picture: &mut Pixmap, ink: Ink, raster: &Pixmap, corner: Point) {
    let [left, top] = corner.map(|edge| edge as isize);
    let skipped = |start: isize| start.min(0).unsigned_abs();
    for (row, source) in rows_mut(picture).skip(top.max(0) as usize).zip(rows(raster).skip(skipped(top))) {
        if let (Some(row), Some(source)) = (row.get_mut(left.max(0) as usize..), source.get(skipped(left)..)) {
            lay(row, ink, source);
        }
    }
}

/// Two neighbours in a raster, and how many 256ths of each make one pixel of the picture.
#[derive(Clone, Copy)]
struct Tap {
    at: [usize; 2],
    shares: [u16; 2],
}

/// Along one axis: the picture's first pixel that is touched, and a tap for each from there on.
fn taps(center: f64, length: f64, in_picture: u32, in_raster: u32) -> (usize, impl Iterator<Item = Tap>) {
    let (start, end, last) = (center - length / 2.0, center + length / 2.0, in_raster as usize - 1);
    let [first, beyond] = [start, end.ceil()].map(|edge| (edge as usize).min(in_picture as usize));
    let scale = f64::from(in_raster) / length;
    let tap = move |pixel: usize| {
        let edge = pixel as f64;
        let at = ((edge + 0.5 - start) * scale - 0.5).clamp(0.0, last as f64);
        let covered = ((edge + 1.0).min(end) - edge.max(start)) * 256.0;
        let second = ((at - at as usize as f64) * covered) as u16;
        Tap { at: [at as usize, last.min(at as usize + 1)], shares: [(covered + 0.5) as u16 - second, second] }
    };
    (first, (first..beyond).map(tap))
}

/// A row of a raster, at the width that it has in the picture.
#[derive(Default)]
struct Line {
    row: Option<usize>,
    pixels: Vec<Pixel>,
}

impl Line {
    fn show(&mut self, raster: &Pixmap, row: usize, across: &[Tap]) {
        if self.row.replace(row) == Some(row) {
            return;
        }
        let source = rows(raster).nth(row).expect("a tap is within the raster");
        let mix = |Tap { at, shares }: &Tap| {
            // Two channels to a multiplication.
            const EVEN: u32 = 0x00ff_00ff;
            let part = |side: usize, shift: u32| {
                (u32::from_le_bytes(source[at[side]]) >> shift & EVEN) * u32::from(shares[side])
            };
            ((part(0, 0) + part(1, 0)) >> 8 & EVEN | (part(0, 8) + part(1, 8)) & !EVEN).to_le_bytes()
        };
        self.pixels.clear();
        self.pixels.extend(across.iter().map(mix));
    }
}

/// To any size, with bilinear filtering.
pub fn stretch(picture: &mut Pixmap, ink: Ink, raster: &Pixmap, Placing { center, size, .. }: Placing) {
    let (left, across) = taps(center[0], size[0], picture.width(), raster.width());
    let (top, down) = taps(center[1], size[1], picture.height(), raster.height());
    let across: Vec<Tap> = across.collect();
    let (mut upper, mut lower, mut mixed) = (Line::default(), Line::default(), vec![[0; 4]; across.len()]);
    for (row, Tap { at, shares }) in rows_mut(picture).skip(top).zip(down) {
        if lower.row == Some(at[0]) {
            std::mem::swap(&mut upper, &mut lower);
        }
        upper.show(raster, at[0], &across);
        lower.show(raster, at[1], &across);
        let channels = upper.pixels.as_flattened().iter().zip(lower.pixels.as_flattened());
        for (mixed, (upper, lower)) in mixed.as_flattened_mut().iter_mut().zip(channels) {
            *mixed = ((u16::from(*upper) * shares[0] + u16::from(*lower) * shares[1]) >> 8) as u8;
        }
        lay(&mut row[left..], ink, &mixed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Color;

    /// The opacity of each pixel of a picture one pixel high, with a white raster stretched over part of it.
    fn covered(left: f64, right: f64) -> Vec<u8> {
        let (mut picture, mut raster) = (Pixmap::new(5, 1).unwrap(), Pixmap::new(3, 3).unwrap());
        raster.fill(tiny_skia::Color::WHITE);
        let placing = Placing { center: [(left + right) / 2.0, 0.5], size: [right - left, 1.0], angle: 0.0 };
        stretch(&mut picture, Ink { color: Color::WHITE, alpha: 1.0, glow: false }, &raster, placing);
        picture.pixels().iter().map(|pixel| pixel.alpha()).collect()
    }

    #[test]
    fn a_stretched_raster_covers_each_pixel_by_its_share() {
        assert_eq!(covered(1.0, 4.0), [0, 255, 255, 255, 0]);
        assert_eq!(covered(0.5, 3.25), [127, 255, 255, 63, 0]);
        assert_eq!(covered(2.25, 2.75), [0, 0, 127, 0, 0]);
        assert_eq!(covered(-90.0, 90.0), [255; 5]);
        assert_eq!([covered(-9.0, -1.0), covered(7.0, 9.0)], [[0; 5]; 2]);
    }
}
