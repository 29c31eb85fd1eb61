//! Bounds the work of one picture. Only a painter can: what a node covers depends on the camera.

use super::brush::Point;
use crate::scene::Effort;

pub const OVERSPENT: &str = "The view has too much to draw";
/// How many times a picture may be painted over.
const PICTURES: f64 = 256.0;
/// A smaller picture has the budget of this one.
const SMALLEST_AREA: f64 = 640.0 * 480.0;
/// Art is turned into pixels only once, and zoomed art is far larger than the picture: so it is measured against this.
const RASTER_AREA: f64 = 1920.0 * 1080.0;
/// As a share of the picture: what any mark costs, however small it is.
const PART: f64 = 0.001;
const PARTS_A_POINT: f64 = 0.2;
const PARTS_A_CHARACTER: f64 = 4.0;
/// In pixels: a path's edge costs as much as a band this wide.
const EDGE: f64 = 16.0;
/// A path's edges may all cross, so each point costs a part more for so many others.
const TANGLE: f64 = 4000.0;

/// Each method says whether its mark can be afforded. Once one cannot, none can.
pub struct Budget {
    size: [f64; 2],
    /// In pictures.
    left: f64,
}

impl Budget {
    pub fn new(width: u32, height: u32) -> Budget {
        Budget { size: [width.into(), height.into()], left: PICTURES }
    }

    pub fn overspent(&self) -> bool {
        self.left < 0.0
    }

    fn spend(&mut self, pixels: f64, parts: f64) -> bool {
        self.left -= (pixels / (self.size[0] * self.size[1]).max(SMALLEST_AREA)).max(0.0) + parts * PART;
        !self.overspent()
    }

    fn seen(&self, [left, top, right, bottom]: [f64; 4]) -> f64 {
        (right.min(self.size[0]) - left.max(0.0)).max(0.0) * (bottom.min(self.size[1]) - top.max(0.0)).max(0.0)
    }

    /// From left and top to right and bottom.
    pub fn block(&mut self, edges: [f64; 4]) -> bool {
        self.spend(self.seen(edges), 1.0)
    }

    /// A box about a centre, turned clockwise.
    pub fn around(&mut self, [x, y]: Point, [width, height]: [f64; 2], angle: f64) -> bool {
        let (sin, cos) = (angle.sin().abs(), angle.cos().abs());
        let (across, down) = ((width * cos + height * sin) / 2.0, (width * sin + height * cos) / 2.0);
        self.spend(self.seen([x - across, y - down, x + across, y + down]).min(width * height), 1.0)
    }

    /// Filled, or with a thickness, drawn along.
    pub fn lines<L: AsRef<[Point]>>(&mut self, lines: &[L], thickness: f64) -> bool {
        let (mut bounds, mut length, mut points) = ([f64::MAX, f64::MAX, f64::MIN, f64::MIN], 0.0, 0.0);
        for line in lines.iter().map(AsRef::as_ref) {
            for ([x, y], [next_x, next_y]) in line.iter().zip(line.iter().cycle().skip(1)) {
                bounds = [bounds[0].min(*x), bounds[1].min(*y), bounds[2].max(*x), bounds[3].max(*y)];
                length += ((next_x - x).abs() + (next_y - y).abs() + thickness).min(self.size[0] + self.size[1]);
                points += 1.0;
            }
        }
        let ([left, top, right, bottom], reach) = (bounds, thickness / 2.0);
        let area = self.seen([left - reach, top - reach, right + reach, bottom + reach]);
        let area = if thickness > 0.0 { area.min(length * thickness) } else { area };
        self.spend(area + length * EDGE, points * (PARTS_A_POINT + points / TANGLE))
    }

    pub fn text(&mut self, characters: usize, size: f64) -> bool {
        self.spend(characters as f64 * size * size, characters as f64 * PARTS_A_CHARACTER)
    }

    /// For turning one of `frames` of some art into pixels.
    pub fn raster(&mut self, effort: Effort, frames: u8, [width, height]: [u32; 2]) -> bool {
        let layers = f64::from(effort.layers) * f64::from(frames);
        let pictures = layers * f64::from(width.max(height)).powi(2) / RASTER_AREA;
        self.spend(0.0, pictures / PART + f64::from(effort.parts))
    }
}
