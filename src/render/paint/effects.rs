//! Particles and stars: many points, each a closed-form function of its number and the time.

use std::f64::consts::TAU;

use super::brush::Placing;
use super::{Easel, Item};
use crate::scene::{Slot, Vector};

/// Four numbers from 0 to 1 that depend on the arguments alone.
fn random(seed: i32, index: i32) -> [f64; 4] {
    [0, 1, 2, 3].map(|draw| {
        let mut bits = (seed as u32).wrapping_mul(0x9e37_79b1).wrapping_add((index * 4 + draw) as u32);
        bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
        bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
        f64::from(bits ^ bits >> 16) / 4_294_967_296.0
    })
}

/// Evenly over a sphere, given two numbers from 0 to 1.
fn direction(around: f64, along: f64) -> Vector {
    let y = 2.0 * along - 1.0;
    let ((sin, cos), ring) = ((around * TAU).sin_cos(), (1.0 - y * y).sqrt());
    Vector::new(cos * ring, y, sin * ring)
}

impl Easel<'_> {
    pub(super) fn particles(&mut self, item: &Item) {
        let node = &item.node;
        let (age, drag) = (self.moment.age(node), node.get(Slot::Drag));
        let life = (age / node.get(Slot::Ticks)).min(1.0);
        let travel = if drag > 0.0 { (1.0 - (1.0 - drag).powf(age)) / drag } else { age };
        let center = node.place() + Vector::UP * (node.get(Slot::Gravity) * age * age / 2.0);
        let color = node.color(Slot::Accent).map_or(item.ink.color, |last| item.ink.color.mix(last, life));
        let ink = item.ink.colored(color).faded((2.5 * (1.0 - life)).min(1.0));
        let seed = node.raw(Slot::Born).wrapping_add(node.raw(Slot::X) * 31).wrapping_add(node.raw(Slot::Y) * 57);
        for index in 0..node.raw(Slot::Count) {
            let [pace, around, along, size] = random(seed.wrapping_add(node.raw(Slot::Count)), index);
            let speed = node.get(Slot::Speed) + (node.get(Slot::TopSpeed) - node.get(Slot::Speed)) * pace;
            let (sin, cos) = (node.get(Slot::Angle) + (around - 0.5) * node.get(Slot::Spread)).sin_cos();
            let heading =
                if item.projection.eye.is_some() { direction(around, along) } else { Vector::new(cos, sin, 0.0) };
            let Some(spot) = item.projection.spot(center + heading * (speed * travel)) else { continue };
            let radius = node.get(Slot::Radius) * (0.7 + 0.6 * size) * (1.0 - 0.5 * life) * spot.scale;
            match node.asset().and_then(|art| self.look(item, art, index.into())) {
                Some((art, look)) => {
                    let size = [2.0 * radius, 2.0 * radius * art.height / art.width];
                    let placing = Placing { center: [spot.x, spot.y], size, angle: around * TAU + (along - 0.5) * age };
                    self.brush.image(ink, look, placing, false);
                }
                None => self.dot(ink, [spot.x, spot.y], radius),
            }
        }
    }

    pub(super) fn stars(&mut self, item: &Item) {
        let (node, field, spread) = (&item.node, self.moment.field, item.node.get(Slot::Spread));
        for index in 0..node.raw(Slot::Count) {
            let [a, b, c, size] = random(node.raw(Slot::Count), index);
            let (place, brightness) = match item.projection.eye {
                None => {
                    (Vector::from(field.origin) + Vector::new(a * field.size[0], b * field.size[1], 0.0), 0.3 + 0.7 * c)
                }
                Some((eye, _)) if spread == 0.0 => (eye + direction(a, b) * 1e7, 0.3 + 0.7 * c),
                Some((eye, _)) => {
                    let nearest = |share: f64, eye: f64| (share * spread - eye).rem_euclid(spread) - spread / 2.0;
                    let offset = Vector::new(nearest(a, eye.x), nearest(b, eye.y), nearest(c, eye.z));
                    (eye + offset, (2.0 - 4.0 * offset.length() / spread).min(1.0))
                }
            };
            if let Some(spot) = item.projection.spot(place).filter(|_| brightness > 0.0) {
                let radius = node.get(Slot::Radius) * self.lens.unit * (0.4 + 0.6 * size * size);
                self.dot(item.ink.faded(brightness), [spot.x, spot.y], radius);
            }
        }
    }
}
