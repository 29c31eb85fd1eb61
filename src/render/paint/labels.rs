//! Names over the figures, the mark on the viewer's own, and what stands in for a missing view.

use super::brush::Ink;
use super::budget::{Budget, OVERSPENT};
use super::{Align, Easel, Item};
use crate::model::{MAX_SEATS, Seat};
use crate::scene::{Color, Kind, Slot};

/// In HUD units, and the least in pixels.
const NAME_SIZE: f64 = 12.0;
const SMALLEST_NAME: f64 = 9.0;
/// With more seats than this, names are smaller.
const CROWD: usize = 16;
/// A name moves past this many others. In a thicker crowd it is left out.
const MOST_MOVES: usize = 2;

const PLAIN: Ink = Ink { color: Color::WHITE, alpha: 1.0, glow: false };

impl Easel<'_> {
    /// How far a figure reaches above its centre, in units.
    fn reach(&self, item: &Item) -> f64 {
        let node = &item.node;
        let art = self.art_of(item).map_or(0.0, |(_, size)| size[1] / 2.0);
        match node.kind {
            Kind::Mesh => self.mesh_of(item).map_or(0.0, |(mesh, scale)| mesh.radius * scale * 0.7),
            Kind::Sprite => art,
            Kind::Path => art.max(node.get(Slot::Thickness) / 2.0),
            Kind::Rect => node.get(Slot::Height) / 2.0,
            _ => node.get(Slot::Radius) + node.get(Slot::Size) / 2.0,
        }
    }

    /// In a fixed order, so that when two names meet it is always the same one that gives way.
    pub(super) fn labels(&mut self, items: &[Item], you: Option<Seat>) {
        let mut figures: Vec<&Item> =
            items.iter().filter(|item| item.node.is(Slot::Figure) && self.presence(&item.node) > 0.5).collect();
        figures.sort_by_key(|item| (item.node.seat(Slot::Seat) != you, item.node.seat(Slot::Seat)));
        let mut taken = Vec::new();
        figures.into_iter().take(MAX_SEATS).for_each(|item| self.label(item, you, &mut taken));
    }

    /// `taken` has the middle and half the width of each name so far.
    fn label(&mut self, item: &Item, you: Option<Seat>, taken: &mut Vec<[f64; 3]>) {
        let (seats, seat) = (&self.moment.frame.seats, item.node.seat(Slot::Seat));
        let holder = seat.and_then(|seat| seats.get(seat.index()));
        let (Some(holder), Some(spot)) = (holder, item.projection.spot(item.node.head())) else { return };
        if !self.brush.sees([spot.x, spot.y], 0.0) {
            return;
        }
        let [left, top, width, _] = self.lens.viewport;
        let size = (NAME_SIZE * self.lens.unit * if seats.len() > CROWD { 0.7 } else { 1.0 }).max(SMALLEST_NAME);
        let gap = self.reach(item) * spot.scale + size * 0.7;
        // Above the figure, unless that is out of the picture, or where a chased pilot aims.
        let chased = item.projection.eye.is_some() && self.lens.follow == seat;
        let headroom = if seat == you { 2.0 } else { 0.5 };
        let side = if chased || spot.y - gap - size * headroom < top { 1.0 } else { -1.0 };
        let half = self.brush.text_width(&holder.name, size) / 2.0 + size * 0.2;
        let (x, mut y) = (spot.x.min(left + width - half).max(left + half), spot.y + side * gap);
        let mut moves = 0;
        while let Some(other) =
            taken.iter().find(|other| (other[0] - x).abs() < other[2] + half && (other[1] - y).abs() < size * 0.99)
        {
            if moves == MOST_MOVES {
                return;
            }
            (y, moves) = (other[1] + side * size, moves + 1);
        }
        taken.push([x, y, half]);
        let color = seat.and_then(|seat| self.seat_color(seat)).unwrap_or(Color::WHITE);
        let ink = PLAIN.colored(color.mix(Color::WHITE, if seat == you { 1.0 } else { 0.45 }));
        self.brush.text(ink, &holder.name, [x, y], size, Align::Center, true);

        if seat == you && !chased {
            let tip = y + side * size * (0.8 + 0.15 * (self.moment.seconds() * 5.0).sin());
            let base = tip + side * size * 0.9;
            let arrow = [[spot.x, tip], [spot.x - size * 0.6, base], [spot.x + size * 0.6, base]];
            self.brush.strokes(PLAIN, &[arrow], size * 0.28, true);
            self.brush.polygons(PLAIN.colored(color), &[arrow]);
        }
    }

    /// Tells why the rest of the picture is missing.
    pub(super) fn say_overspent(&mut self) {
        let [left, top, width, height] = self.lens.viewport;
        self.brush.budget = Budget::new(self.brush.pixmap.width(), self.brush.pixmap.height());
        let middle = [left + width / 2.0, top + height / 2.0];
        self.brush.text(PLAIN, OVERSPENT, middle, 24.0 * self.lens.unit, Align::Center, true);
    }

    /// As much of a state's JSON as fits.
    pub(super) fn state(&mut self, json: &str) {
        let ([left, top, width, height], size) = (self.lens.viewport, 15.0 * self.lens.unit);
        let characters: Vec<char> = json.replace(',', ", ").replace('"', "").chars().collect();
        let lines = characters.chunks(((width / size - 2.0) * 2.0).max(1.0) as usize);
        for (row, line) in lines.take((height / size / 1.4 - 1.0) as usize).enumerate() {
            let place = [left + size, top + size * 1.4 * (row + 1) as f64];
            self.brush.text(PLAIN, &line.iter().collect::<String>(), place, size, Align::Left, false);
        }
    }
}
