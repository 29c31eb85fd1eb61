//! Paths and lines.

use std::f64::consts::PI;

use super::brush::{Placing, Point};
use super::{Easel, Item};
use crate::scene::{Color, Slot, Vector};

/// Lines are drawn in so many shades, by their distance.
const SHADES: usize = 8;
const MAX_RIBS: f64 = 2000.0;

/// A cut across a path.
#[derive(Clone, Copy)]
struct Rib {
    center: Point,
    /// Which way the head lies.
    angle: f64,
    /// Its share of the path's thickness.
    girth: f64,
}

impl Rib {
    /// The point at `reach` from its centre, in the direction `turn` from the head's.
    fn at(&self, turn: f64, reach: f64) -> Point {
        let (sin, cos) = (self.angle + turn).sin_cos();
        [self.center[0] + cos * reach, self.center[1] + sin * reach]
    }
}

/// Evenly spaced from the head, so that a pattern moves with the body. `points` start at the head.
fn ribs(points: &[Point], thickness: f64, taper: bool) -> Vec<Rib> {
    let lengths: Vec<f64> =
        points.windows(2).map(|ends| (ends[1][0] - ends[0][0]).hypot(ends[1][1] - ends[0][1])).collect();
    let total: f64 = lengths.iter().sum();
    let spacing = (thickness / 2.0).max(total / MAX_RIBS).max(0.5);
    let (mut centers, mut walked) = (vec![points[0]], 0.0);
    for (ends, length) in points.windows(2).zip(lengths) {
        while centers.len() as f64 * spacing < walked + length {
            let share = (centers.len() as f64 * spacing - walked) / length;
            centers.push([0, 1].map(|axis| ends[0][axis] + (ends[1][axis] - ends[0][axis]) * share));
        }
        walked += length;
    }
    centers.push(points[points.len() - 1]);
    let narrowing = (total * 0.6).min(thickness * 8.0).max(1.0);
    let rib = |index: usize| {
        let (ahead, behind) = (centers[index.saturating_sub(1)], centers[(index + 1).min(centers.len() - 1)]);
        let ahead = if index + 1 == centers.len() { centers[index.saturating_sub(2)] } else { ahead };
        let left = ((total - index as f64 * spacing) / narrowing).clamp(0.0, 1.0);
        let girth = if taper { 0.25 + 0.75 * left * (2.0 - left) } else { 1.0 };
        Rib { center: centers[index], angle: (ahead[1] - behind[1]).atan2(ahead[0] - behind[0]), girth }
    };
    (0..centers.len()).map(rib).collect()
}

/// The outline round some ribs, `rim` further out than their radius. With `caps`, its ends are round.
fn outline(ribs: &[Rib], radius: f64, rim: f64, caps: bool) -> Vec<Point> {
    let edge = |rib: &Rib, turn: f64| rib.at(turn, radius * rib.girth + rim);
    let cap = |rib: Rib, from: f64| {
        (1..if caps { 8 } else { 1 }).map(move |step| edge(&rib, from + PI * f64::from(step) / 8.0))
    };
    let right = ribs.iter().map(|rib| edge(rib, PI / 2.0));
    let left = ribs.iter().rev().map(|rib| edge(rib, -PI / 2.0));
    right.chain(cap(ribs[ribs.len() - 1], PI / 2.0)).chain(left).chain(cap(ribs[0], -PI / 2.0)).collect()
}

impl Easel<'_> {
    /// In pixels.
    pub(super) fn thickness(&self, item: &Item) -> f64 {
        item.node.get(Slot::Thickness)
            * if item.projection.eye.is_some() { self.lens.unit } else { item.projection.scale }
    }

    pub(super) fn path(&mut self, item: &Item) {
        let (node, ink, thickness) = (&item.node, item.ink, self.thickness(item));
        let spots: Vec<_> = node.points().rev().map_while(|point| item.projection.spot(point)).collect();
        let points: Vec<Point> = spots.iter().map(|spot| [spot.x, spot.y]).collect();
        let Some(head) = spots.first() else { return };
        let (rim, rim_ink) = (thickness * 0.14, node.color(Slot::Accent).map(|color| ink.colored(color)));
        let shine = node.is(Slot::Shine).then(|| ink.colored(Color::WHITE).faded(node.get(Slot::Shine)));
        let patterned = node.is(Slot::Taper) || node.is(Slot::Stripes);
        let ribs =
            if patterned || node.is(Slot::Asset) { ribs(&points, thickness, node.is(Slot::Taper)) } else { Vec::new() };

        if node.is(Slot::Fill) {
            self.brush.polygons(ink, &[&points]);
            rim_ink.inspect(|ink| self.brush.strokes(*ink, &[&points], thickness, true));
        } else if patterned {
            let radius = thickness / 2.0;
            rim_ink.inspect(|ink| self.brush.polygons(*ink, &[outline(&ribs, radius, rim, true)]));
            self.brush.polygons(ink, &[outline(&ribs, radius, 0.0, true)]);
            if let Some(color) = node.color(Slot::Stripes) {
                let bands: Vec<_> =
                    ribs.windows(2).skip(3).step_by(3).map(|band| outline(band, radius, 0.0, false)).collect();
                self.brush.polygons(ink.colored(color), &bands);
            }
            shine.inspect(|ink| self.brush.polygons(*ink, &[outline(&ribs, radius * 0.35, 0.0, true)]));
        } else {
            for (ink, thickness) in
                [(rim_ink, thickness + 2.0 * rim), (Some(ink), thickness), (shine, thickness * 0.35)]
            {
                ink.inspect(|ink| self.brush.strokes(*ink, &[&points], thickness, node.is(Slot::Closed)));
            }
        }
        if let Some((look, size)) = self.art_of(item) {
            let placing = Placing { center: points[0], size: size.map(|side| side * head.scale), angle: ribs[0].angle };
            self.brush.image(ink, look, placing, false);
        }
    }

    pub(super) fn lines(&mut self, item: &Item, lines: impl Iterator<Item = (Vector, Vector)>) {
        let mut shades: [Vec<[Point; 2]>; SHADES] = Default::default();
        for [from, to] in lines.filter_map(|(from, to)| item.projection.line(from, to)) {
            let clearness = (self.lens.haze * 2.0 / (from.depth + to.depth)).clamp(0.25, 1.0);
            shades[(clearness * SHADES as f64).ceil() as usize - 1].push([[from.x, from.y], [to.x, to.y]]);
        }
        for (index, lines) in shades.iter().enumerate() {
            self.brush.strokes(item.ink.faded((index + 1) as f64 / SHADES as f64), lines, self.thickness(item), false);
        }
    }
}
