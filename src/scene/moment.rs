//! A time between two ticks, and where each node is then. `web/draw/node.js` does the same.

use std::f64::consts::{PI, TAU};
use std::ops::Deref;

use super::node::SMOOTH;
use super::{Axes, Field, Frame, Kind, Node, Slot, Vector};
use crate::model::Seat;

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub frame: &'a Frame,
    pub field: Field,
    before: Option<&'a Frame>,
    blend: f64,
}

impl<'a> Moment<'a> {
    /// `before` is the frame of the tick before, and how far it is from there (0) to `frame` (1).
    pub fn new(frame: &'a Frame, before: Option<(&'a Frame, f64)>) -> Moment<'a> {
        let before = before.filter(|(before, blend)| before.tick.next() == frame.tick && *blend < 1.0);
        let blend = before.map_or(1.0, |(_, blend)| blend.max(0.0));
        Moment { frame, field: frame.field(), before: before.map(|(before, _)| before), blend }
    }

    pub fn tick(&self) -> f64 {
        f64::from(self.frame.tick.0) - 1.0 + self.blend
    }

    pub fn seconds(&self) -> f64 {
        self.tick() / f64::from(self.frame.head.tick_rate.max(1))
    }

    /// In ticks, of a one-shot node.
    pub fn age(&self, node: &Node) -> f64 {
        self.tick() + 1.0 - node.get(Slot::Born)
    }

    pub fn pose(&self, node: &'a Node) -> Posed<'a> {
        let jump = if node.is(Slot::Hud) { 48.0 } else { self.field.longest_side() / 10.0 };
        let near = |old: &&Node| [Slot::X, Slot::Y, Slot::Z].iter().all(|s| (old.get(*s) - node.get(*s)).abs() <= jump);
        let before = self.before.and_then(|before| before.nodes.get(node.origin? as usize)).filter(near);
        Posed { node, before, blend: self.blend, jump }
    }

    pub fn figure(&self, seat: Seat) -> Option<Posed<'a>> {
        let stands_for = |node: &&Node| node.is(Slot::Figure) && node.seat(Slot::Seat) == Some(seat);
        self.frame.nodes.iter().find(stands_for).map(|node| self.pose(node))
    }

    /// The node of `scene.field`, which also holds the cameras' settings.
    pub fn field_node(&self) -> Option<Posed<'a>> {
        Some(self.pose(&self.frame.nodes[self.frame.field_index()?]))
    }
}

/// A node on its way from where it was a tick before.
#[derive(Clone, Copy)]
pub struct Posed<'a> {
    node: &'a Node,
    before: Option<&'a Node>,
    blend: f64,
    /// A longer move than this does not glide.
    jump: f64,
}

impl Deref for Posed<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.node
    }
}

impl Posed<'_> {
    pub fn get(&self, slot: Slot) -> f64 {
        let now = self.node.get(slot);
        let Some(before) = self.before.filter(|_| (slot as usize) < SMOOTH) else { return now };
        let change = now - before.get(slot);
        let change = if slot.is_angle() { (change + PI).rem_euclid(TAU) - PI } else { change };
        now - change * (1.0 - self.blend)
    }

    pub fn place(&self) -> Vector {
        [Slot::X, Slot::Y, Slot::Z].map(|slot| self.get(slot)).into()
    }

    /// Where a name or a camera attaches: the last point of a path, and the place of anything else.
    pub fn head(&self) -> Vector {
        let last = if self.kind == Kind::Path { self.points().next_back() } else { None };
        last.unwrap_or_else(|| self.place())
    }

    /// Mixes directions and not angles, which leap when a mesh points straight up.
    pub fn axes(&self) -> Axes {
        let of = |node: &Node| Axes::turned(node.get(Slot::Angle), node.get(Slot::Pitch), node.get(Slot::Roll));
        let now = of(self.node);
        self.before
            .map(of)
            .map_or(now, |old| Axes::facing(old.forward.mix(now.forward, self.blend), old.up.mix(now.up, self.blend)))
    }

    /// Its points in the world. Counted from the head, each comes from the one that had its number a tick before.
    pub fn points(&self) -> impl DoubleEndedIterator<Item = Vector> {
        let stride = self.stride();
        let point = move |data: &[i32], index: usize| {
            let coordinate = |axis| if axis < stride { f64::from(data[index * stride + axis]) } else { 0.0 };
            Vector::from([0, 1, 2].map(coordinate)) * (1.0 / Slot::X.steps())
        };
        let before = self.before.filter(|old| old.stride() == stride && old.data.len() >= stride);
        let (count, place, (sin, cos)) = (self.data.len() / stride, self.place(), self.get(Slot::Angle).sin_cos());
        (0..count).map(move |index| {
            let now = point(&self.data, index);
            let old = before.map(|old| point(&old.data, (index + old.data.len() / stride).saturating_sub(count)));
            let local =
                old.filter(|old| (*old - now).length() <= self.jump).map_or(now, |old| old.mix(now, self.blend));
            place + Vector::new(local.x * cos - local.y * sin, local.x * sin + local.y * cos, local.z)
        })
    }
}
