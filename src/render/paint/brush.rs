//! The few marks that every picture is made of, in pixels, on tiny-skia.

use std::sync::Arc;

use tiny_skia::{
    BlendMode, FillRule, FilterQuality, GradientStop, LineCap, LineJoin, Paint, Path, PathBuilder, Pattern, Pixmap,
    RadialGradient, Rect, SpreadMode, Stroke, Transform,
};

use super::budget::Budget;
use super::rasters::{Look, MAX_RASTER_SIDE, MAX_TEXT_SIZE, Rasters};
use super::{Align, pixels};
use crate::scene::{Assets, Color};

pub type Point = [f64; 2];

/// A smaller disc is drawn as a square of the same area.
const SPECK: f64 = 1.3;
/// Art with a longer side than this is dear to rasterise and to sample.
const LARGE: f64 = 256.0;

#[derive(Clone, Copy)]
pub struct Ink {
    pub color: Color,
    pub alpha: f64,
    pub glow: bool,
}

impl Ink {
    pub fn colored(self, color: Color) -> Ink {
        Ink { color, ..self }
    }

    pub fn faded(self, share: f64) -> Ink {
        Ink { alpha: self.alpha * share, ..self }
    }

    fn skia_color(self) -> tiny_skia::Color {
        let [red, green, blue] = self.color.channels();
        tiny_skia::Color::from_rgba8(red, green, blue, (self.alpha * 255.0 + 0.5) as u8)
    }

    fn paint(self) -> Paint<'static> {
        let mut paint =
            Paint { blend_mode: if self.glow { BlendMode::Plus } else { BlendMode::SourceOver }, ..Paint::default() };
        paint.set_color(self.skia_color());
        paint
    }
}

/// A box about a centre, turned clockwise.
#[derive(Clone, Copy)]
pub struct Placing {
    pub center: Point,
    pub size: [f64; 2],
    pub angle: f64,
}

impl Placing {
    fn transform(&self) -> Transform {
        Transform::from_rotate(self.angle.to_degrees() as f32)
            .post_translate(self.center[0] as f32, self.center[1] as f32)
    }
}

pub struct Brush<'a> {
    pub pixmap: &'a mut Pixmap,
    pub rasters: &'a Rasters,
    pub assets: Option<&'a Assets>,
    /// Larger art is drawn at this size, and magnified.
    pub largest_raster: f64,
    pub budget: Budget,
}

fn trace<L: AsRef<[Point]>>(lines: &[L], closed: bool) -> Option<Path> {
    let mut path = PathBuilder::new();
    for (first, rest) in lines.iter().filter_map(|line| line.as_ref().split_first()) {
        path.move_to(first[0] as f32, first[1] as f32);
        rest.iter().for_each(|[x, y]| path.line_to(*x as f32, *y as f32));
        if closed {
            path.close();
        }
    }
    path.finish()
}

impl<'a> Brush<'a> {
    /// One for text and shapes, which has no art.
    pub fn new(pixmap: &'a mut Pixmap, rasters: &'a Rasters) -> Brush<'a> {
        let budget = Budget::new(pixmap.width(), pixmap.height());
        Brush { pixmap, rasters, assets: None, largest_raster: MAX_RASTER_SIDE, budget }
    }

    pub fn size(&self) -> [f64; 2] {
        [self.pixmap.width().into(), self.pixmap.height().into()]
    }

    pub fn sees(&self, [x, y]: Point, reach: f64) -> bool {
        let [width, height] = self.size();
        x + reach > 0.0 && y + reach > 0.0 && x - reach < width && y - reach < height
    }

    /// Sets whole pixels, from left and top to right and bottom. No colour is transparent.
    pub fn clear(&mut self, [left, top, right, bottom]: [f64; 4], color: Option<Color>) {
        let ink = Ink { color: color.unwrap_or(Color::BLACK), alpha: color.is_some().into(), glow: false };
        let (pixel, width) = (ink.skia_color().premultiply().to_color_u8(), self.pixmap.width() as usize);
        for row in self.pixmap.pixels_mut().chunks_exact_mut(width).take(bottom as usize).skip(top as usize) {
            row[(left.min(right) as usize).min(width)..(right as usize).min(width)].fill(pixel);
        }
    }

    /// Fills the path, or with a thickness, draws along it.
    fn mark(&mut self, ink: Ink, path: Option<Path>, thickness: f64, transform: Transform) {
        let Some(path) = path else { return };
        if thickness > 0.0 {
            let stroke = Stroke {
                width: thickness as f32,
                line_cap: LineCap::Round,
                line_join: LineJoin::Round,
                ..Stroke::default()
            };
            self.pixmap.stroke_path(&path, &ink.paint(), &stroke, transform, None);
        } else {
            self.pixmap.fill_path(&path, &ink.paint(), FillRule::Winding, transform, None);
        }
    }

    pub fn polygons<L: AsRef<[Point]>>(&mut self, ink: Ink, outlines: &[L]) {
        if self.budget.lines(outlines, 0.0) {
            self.mark(ink, trace(outlines, true), 0.0, Transform::identity());
        }
    }

    pub fn strokes<L: AsRef<[Point]>>(&mut self, ink: Ink, lines: &[L], thickness: f64, closed: bool) {
        if thickness > 0.0 && self.budget.lines(lines, thickness) {
            self.mark(ink, trace(lines, closed), thickness, Transform::identity());
        }
    }

    pub fn disc(&mut self, ink: Ink, [x, y]: Point, radius: f64, thickness: f64) {
        if !self.sees([x, y], radius + thickness) {
            return;
        }
        if radius < SPECK && thickness == 0.0 {
            let half = radius * 0.886;
            return self.block(ink, [x - half, y - half, x + half, y + half]);
        }
        if self.budget.around([x, y], [2.0 * radius + thickness; 2], 0.0) {
            self.mark(
                ink,
                PathBuilder::from_circle(x as f32, y as f32, radius as f32),
                thickness,
                Transform::identity(),
            );
        }
    }

    /// An upright rectangle, from left and top to right and bottom.
    pub fn block(&mut self, ink: Ink, edges: [f64; 4]) {
        let [left, top, right, bottom] = edges.map(|edge| edge as f32);
        if let Some(rect) = Rect::from_ltrb(left, top, right, bottom).filter(|_| self.budget.block(edges)) {
            self.pixmap.fill_rect(rect, &ink.paint(), Transform::identity(), None);
        }
    }

    /// Light that fades from the centre outwards.
    pub fn halo(&mut self, ink: Ink, [x, y]: Point, radius: f64) {
        if !self.sees([x, y], radius) || !self.budget.around([x, y], [2.0 * radius; 2], 0.0) {
            return;
        }
        let center = tiny_skia::Point::from_xy(x as f32, y as f32);
        let stops = [(0.0, 0.55), (0.45, 0.16), (1.0, 0.0)]
            .map(|(at, share)| GradientStop::new(at, ink.faded(share).skia_color()));
        let shader = RadialGradient::new(
            center,
            0.0,
            center,
            radius as f32,
            stops.into(),
            SpreadMode::Pad,
            Transform::identity(),
        );
        let square =
            Rect::from_xywh((x - radius) as f32, (y - radius) as f32, 2.0 * radius as f32, 2.0 * radius as f32);
        if let (Some(shader), Some(square)) = (shader, square) {
            self.pixmap.fill_rect(
                square,
                &Paint { shader, anti_alias: false, ..ink.paint() },
                Transform::identity(),
                None,
            );
        }
    }

    pub fn rect(&mut self, ink: Ink, placing: Placing, corner: f64, thickness: f64) {
        if !self.budget.around(placing.center, placing.size.map(|side| side + thickness), placing.angle) {
            return;
        }
        let [x, y] = placing.size.map(|side| side as f32 / 2.0);
        let radius = (corner as f32).min(x).min(y);
        // How far from a corner a cubic curve's handles lie, for it to be a quarter of a circle.
        let handle = radius * 0.4477;
        let mut path = PathBuilder::new();
        path.move_to(radius - x, -y);
        for (across, down, from_top_or_bottom) in
            [(1.0, -1.0, true), (1.0, 1.0, false), (-1.0, 1.0, true), (-1.0, -1.0, false)]
        {
            let inset = |by: f32, along_x: bool| {
                if along_x { (across * (x - by), down * y) } else { (across * x, down * (y - by)) }
            };
            let [start, first] = [radius, handle].map(|by| inset(by, from_top_or_bottom));
            let [second, end] = [handle, radius].map(|by| inset(by, !from_top_or_bottom));
            path.line_to(start.0, start.1);
            path.cubic_to(first.0, first.1, second.0, second.1, end.0, end.1);
        }
        path.close();
        self.mark(ink, path.finish(), thickness, placing.transform());
    }

    fn raster(&mut self, look: Look, size: [u32; 2]) -> Option<Arc<Pixmap>> {
        self.rasters.art(self.assets?, look, size, &mut self.budget)
    }

    pub fn image(&mut self, ink: Ink, look: Look, placing: Placing, flip: bool) {
        let [width, height] = placing.size;
        if width < 0.1 || height < 0.1 || !self.sees(placing.center, (width + height) / 2.0) {
            return;
        }
        if !self.budget.around(placing.center, placing.size, placing.angle) {
            return;
        }
        // Three sizes to an octave: near enough to be sharp, and few enough to keep while a camera zooms. Large ones
        // are dear, so they have one.
        let size = placing.size.map(|side| {
            let sizes = if side > LARGE { 1.0 } else { 3.0 };
            ((side.log2() * sizes).ceil() / sizes).exp2().ceil().min(self.largest_raster) as u32
        });
        let Some(raster) = self.raster(look, size) else { return };
        if placing.angle == 0.0 && !flip {
            return pixels::stretch(self.pixmap, ink, &raster, placing);
        }
        let [across, down] = size.map(|side| side as f32);
        let mirror = if flip { -1.0 } else { 1.0 };
        let transform = placing.transform().pre_scale(mirror * width as f32 / across, height as f32 / down);
        let shader = Pattern::new(
            Pixmap::as_ref(&raster),
            SpreadMode::Pad,
            FilterQuality::Bilinear,
            ink.alpha as f32,
            Transform::identity(),
        );
        if let Some(rect) = Rect::from_xywh(0.0, 0.0, across, down) {
            self.pixmap.fill_rect(
                rect,
                &Paint { shader, ..ink.paint() },
                transform.pre_translate(-across / 2.0, -down / 2.0),
                None,
            );
        }
    }

    /// Art that fills whole pixels, from left and top to right and bottom.
    pub fn tile(&mut self, ink: Ink, look: Look, [left, top, right, bottom]: [f64; 4]) {
        let size = [right - left, bottom - top];
        if size[0].max(size[1]) > MAX_RASTER_SIDE {
            let center = [(left + right) / 2.0, (top + bottom) / 2.0];
            return self.image(ink, look, Placing { center, size, angle: 0.0 }, false);
        }
        if self.budget.block([left, top, right, bottom])
            && let Some(raster) = self.raster(look, size.map(|side| side as u32))
        {
            pixels::stamp(self.pixmap, ink, &raster, [left, top]);
        }
    }

    pub fn text(&mut self, ink: Ink, text: &str, [x, y]: Point, size: f64, align: Align, rim: bool) {
        if !self.budget.text(text.chars().count(), size.min(MAX_TEXT_SIZE)) {
            return;
        }
        let width = self.text_width(text, size);
        let left = x - width * f64::from(align as u8) / 2.0;
        if self.sees([left + width / 2.0, y], width / 2.0 + size)
            && let Some(raster) = self.rasters.text(text, size, ink.color, rim)
        {
            let (across, down) = (f64::from(raster.width()), f64::from(raster.height()));
            pixels::stamp(self.pixmap, ink, &raster, [left - (across - width) / 2.0, y - down / 2.0].map(f64::round));
        }
    }

    pub fn text_width(&self, text: &str, size: f64) -> f64 {
        f64::from(self.rasters.text_width(text)) * size
    }
}
