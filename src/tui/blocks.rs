//! A picture in half blocks: two pixels a cell.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use tiny_skia::{Pixmap, PremultipliedColorU8};

/// How many times finer than the cells, each way, to paint. Small terminals need it most.
pub fn oversampling(area: Rect) -> u32 {
    (480 / u32::from(area.width.max(1))).clamp(2, 6)
}

/// `picture` has `oversampling(area)` pixels a column, and twice that a row. Its last row may be half a row.
pub fn draw(picture: &Pixmap, area: Rect, buffer: &mut Buffer) {
    let side = oversampling(area) as usize;
    let sample = picture.pixels().iter().step_by(7).map(channels);
    let count = sample.len() as u64;
    let usual = sample
        .fold([0; 3], |sums, pixel| [0, 1, 2].map(|channel| sums[channel] + pixel[channel]))
        .map(|sum| sum / count);
    for place in area.positions() {
        let (x, y) = (usize::from(place.x - area.x) * side, usize::from(place.y - area.y) * side * 2);
        let cell = &mut buffer[place];
        let [upper, lower] = [y, y + side].map(|y| shrink(picture, [x, y], side, usual).unwrap_or(cell.bg));
        cell.set_char(if upper == lower { ' ' } else { '▀' }).set_fg(upper).set_bg(lower);
    }
}

fn channels(pixel: &PremultipliedColorU8) -> [u64; 3] {
    [pixel.red(), pixel.green(), pixel.blue()].map(u64::from)
}

/// One colour for a square of pixels. Those unlike the usual colour count for more: in a plain mean, a thin snake on
/// a dark field and a black bomb on a bright one would both fade away.
fn shrink(picture: &Pixmap, [x, y]: [usize; 2], side: usize, usual: [u64; 3]) -> Option<Color> {
    let (mut sums, mut total) = ([0u64; 3], 0);
    for row in picture.pixels().chunks_exact(picture.width() as usize).skip(y).take(side) {
        for pixel in row[x..x + side].iter().map(channels) {
            let weight = 1024 + (0..3).map(|channel| pixel[channel].abs_diff(usual[channel]).pow(2)).sum::<u64>();
            sums = [0, 1, 2].map(|channel| sums[channel] + pixel[channel] * weight);
            total += weight;
        }
    }
    // Coarser colours change less often, which is less to send over SSH.
    let [red, green, blue] = sums.map(|sum| (sum / total.max(1)) as u8 & !3);
    (total > 0).then_some(Color::Rgb(red, green, blue))
}

/// The nearest of the 256 colours that every terminal has: a cube of 6 levels, and 24 greys.
pub fn to_palette(color: Color) -> Color {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let Color::Rgb(red, green, blue) = color else { return color };
    let wanted = [red, green, blue];
    let cube =
        wanted.map(|value| (0..6u8).min_by_key(|level| LEVELS[usize::from(*level)].abs_diff(value)).unwrap_or(0));
    let grey = ((wanted.map(u32::from).iter().sum::<u32>() / 3).saturating_sub(3) / 10).min(23) as u8;
    let error =
        |shown: [u8; 3]| (0..3).map(|channel| u32::from(shown[channel].abs_diff(wanted[channel])).pow(2)).sum::<u32>();
    if error([8 + grey * 10; 3]) < error(cube.map(|level| LEVELS[usize::from(level)])) {
        Color::Indexed(232 + grey)
    } else {
        Color::Indexed(16 + cube[0] * 36 + cube[1] * 6 + cube[2])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_find_their_place_in_the_palette() {
        for ((red, green, blue), index) in
            [((0, 0, 0), 16), ((255, 0, 0), 196), ((95, 135, 175), 67), ((28, 30, 28), 234)]
        {
            assert_eq!(to_palette(Color::Rgb(red, green, blue)), Color::Indexed(index));
        }
    }
}
