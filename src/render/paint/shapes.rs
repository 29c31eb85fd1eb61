//! Sprites, rectangles, circles, text, tile maps and dots.

use std::f64::consts::TAU;

use super::brush::{Ink, Placing, Point};
use super::rasters::Look;
use super::{Align, Easel, Item};
use crate::scene::{Art, Slot, Tile};

/// How far the light of a glowing disc reaches, in radii.
const HALO: f64 = 3.2;
/// In pixels: a far disc stays in sight.
const SMALLEST_RADIUS: f64 = 0.6;
/// In pixels: a sprite this large is laid on whole pixels if it can be, because resampling it would take most of a frame.
const BACKDROP: f64 = 200.0;

impl<'a> Easel<'a> {
    /// `frame` counts from 0.
    pub(super) fn look(&self, item: &Item, art: usize, frame: f64) -> Option<(&'a Art, Look)> {
        let found = self.library.art.get(art)?;
        let frame =
            (frame + (self.moment.seconds() * item.node.get(Slot::Fps)).floor()).rem_euclid(found.frames.into());
        Some((found, Look { art, frame: frame as u8, tint: item.tint }))
    }

    /// How a node's art looks now, and its width and height in units.
    pub(super) fn art_of(&self, item: &Item) -> Option<(Look, [f64; 2])> {
        let node = &item.node;
        let (art, look) = self.look(item, node.asset()?, node.get(Slot::Frame) - 1.0)?;
        let size = match (node.get(Slot::Width), node.get(Slot::Height)) {
            (0.0, 0.0) => [art.width, art.height],
            (width, 0.0) => [width, width * art.height / art.width],
            (0.0, height) => [height * art.width / art.height, height],
            (width, height) => [width, height],
        };
        Some((look, size.map(|side| side * node.get(Slot::Scale))))
    }

    /// Each place has its own phase, so that things do not throb as one.
    fn swell(&self, item: &Item) -> f64 {
        let place = item.node.place();
        1.0 + item.node.get(Slot::Pulse) * (self.moment.seconds() * TAU * 0.8 + place.x * 0.05 + place.y * 0.07).sin()
    }

    pub(super) fn sprite(&mut self, item: &Item) {
        let (Some(spot), Some((look, size))) = (item.projection.spot(item.node.place()), self.art_of(item)) else {
            return;
        };
        let size = size.map(|side| side * spot.scale * self.swell(item));
        let placing = Placing { center: [spot.x, spot.y], size, angle: item.node.get(Slot::Angle) };
        let plain = placing.angle == 0.0 && !item.node.is(Slot::Flip) && !item.node.is(Slot::Pulse);
        if self.steady && plain && size[0].min(size[1]) >= BACKDROP {
            let [across, down] = size.map(f64::round);
            let (left, top) = ((spot.x - across / 2.0).round(), (spot.y - down / 2.0).round());
            return self.brush.tile(item.ink, look, [left, top, left + across, top + down]);
        }
        self.brush.image(item.ink, look, placing, item.node.is(Slot::Flip));
    }

    pub(super) fn rect(&mut self, item: &Item) {
        let Some(spot) = item.projection.spot(item.node.place()) else { return };
        let [width, height, corner, thickness] =
            [Slot::Width, Slot::Height, Slot::Radius, Slot::Thickness].map(|slot| item.node.get(slot) * spot.scale);
        let placing = Placing { center: [spot.x, spot.y], size: [width, height], angle: item.node.get(Slot::Angle) };
        self.brush.rect(item.ink, placing, corner, thickness);
    }

    pub(super) fn circle(&mut self, item: &Item) {
        let Some(spot) = item.projection.spot(item.node.place()) else { return };
        let radius = item.node.get(Slot::Radius) * spot.scale * self.swell(item);
        match item.node.get(Slot::Thickness) {
            0.0 => self.dot(item.ink, [spot.x, spot.y], radius),
            thickness => self.brush.disc(item.ink, [spot.x, spot.y], radius, thickness * spot.scale),
        }
    }

    pub(super) fn dot(&mut self, ink: Ink, center: Point, radius: f64) {
        if radius > 0.0 {
            let radius = radius.max(SMALLEST_RADIUS);
            if ink.glow {
                self.brush.halo(ink, center, radius * HALO);
            }
            self.brush.disc(ink, center, radius, 0.0);
        }
    }

    pub(super) fn dots(&mut self, item: &Item) {
        for spot in item.node.points().filter_map(|point| item.projection.spot(point)) {
            self.dot(item.ink, [spot.x, spot.y], item.node.get(Slot::Radius) * spot.scale);
        }
    }

    pub(super) fn text(&mut self, item: &Item) {
        let node = &item.node;
        let Some(spot) = item.projection.spot(node.place()) else { return };
        let holder = node.seat(Slot::Seat).and_then(|seat| self.moment.frame.seats.get(seat.index()));
        let text = holder.map_or_else(|| node.text(), |holder| node.text().replace("{name}", &holder.name));
        let align = match node.raw(Slot::Align) {
            1 => Align::Left,
            3 => Align::Right,
            _ => Align::Center,
        };
        self.brush.text(item.ink, &text, [spot.x, spot.y], node.get(Slot::Size) * spot.scale, align, true);
    }

    pub(super) fn tiles(&mut self, item: &Item) {
        let Some(corner) = item.projection.spot(item.node.place()) else { return };
        let (side, columns) = (item.node.get(Slot::Size) * corner.scale, item.node.raw(Slot::Columns).max(1) as usize);
        // On whole pixels, so that no seam shows between cells.
        let edge = |start: f64, index: usize| (start + side * index as f64 + 0.5).floor();
        for (index, cell) in item.node.data.iter().enumerate() {
            let (column, row) = (index % columns, index / columns);
            let edges =
                [edge(corner.x, column), edge(corner.y, row), edge(corner.x, column + 1), edge(corner.y, row + 1)];
            match Tile::from_data(*cell) {
                _ if !self.brush.sees([edges[0], edges[1]], side + 1.0) => {}
                Tile::Empty => {}
                Tile::Color(color) => self.brush.block(item.ink.colored(color), edges),
                Tile::Art { art, frame } => {
                    if let Some((_, look)) = self.look(item, art, frame.into()) {
                        self.brush.tile(item.ink, look, edges);
                    }
                }
            }
        }
    }
}
