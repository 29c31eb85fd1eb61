//! Cameras, as closed-form functions of a moment. `web/draw/camera.js` does the same.

use serde::{Deserialize, Serialize};

use super::{Axes, Frame, Kind, Moment, Slot, Vector};
use crate::model::{Seat, Tick};

/// The shorter side of a picture, in HUD units.
const HUD_SIDE: f64 = 480.0;
const EASE_SECONDS: f64 = 0.8;
/// Nothing nearer to the eye than this is drawn.
const NEAR: f64 = 4.0;

/// One of the director's decisions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    /// May be up to 2 s before the tick that announces it.
    pub start: Tick,
    pub subject: Subject,
    /// In a flat game, 1 shows the whole field. In 3D it divides the distance of the chase or the field camera.
    pub zoom: f64,
    /// If not, the camera eases over from wherever it is.
    pub cut: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Field,
    Seat(Seat),
    Place([f64; 3]),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Camera {
    Field,
    Follow(Seat),
    /// In the order of their starts.
    Shots(Vec<Shot>),
}

/// Where a camera stands. A flat one has only a target and a span.
#[derive(Clone, Copy)]
struct Pose {
    target: Vector,
    /// The share of the field in view.
    span: f64,
    eye: Vector,
    up: Vector,
    follow: Option<Seat>,
}

impl Pose {
    fn of(moment: &Moment, subject: Subject, zoom: f64) -> Pose {
        let setting = |slot| moment.field_node().map_or(0.0, |field| field.get(slot));
        let from_afar = |target: Vector, zoom: f64| {
            let distance = Vector::from(moment.field.size).length() * 0.5 / half_fov(moment).sin() / zoom;
            let orbit = Axes::turned(0.5 + moment.seconds() * 0.04, -0.35, 0.0);
            Pose {
                target,
                span: 1.0 / zoom.max(1.0),
                eye: target - orbit.forward * distance,
                up: Vector::UP,
                follow: None,
            }
        };
        match subject {
            Subject::Field => from_afar(moment.field.center(), zoom),
            Subject::Place(place) => from_afar(place.into(), zoom),
            Subject::Seat(seat) => {
                let Some(figure) = moment.figure(seat) else { return from_afar(moment.field.center(), 1.0) };
                let (target, axes) = (figure.head(), figure.axes());
                let offset = axes.outward(Vector::new(0.0, setting(Slot::Rise), -setting(Slot::Distance)));
                Pose {
                    target,
                    span: 1.0 / zoom.max(1.0),
                    eye: target + offset * (1.0 / zoom),
                    up: axes.up,
                    follow: Some(seat),
                }
            }
        }
    }

    fn directed(moment: &Moment, shots: &[Shot]) -> Pose {
        let ease = EASE_SECONDS * f64::from(moment.frame.head.tick_rate);
        let age = |shot: &Shot| moment.tick() - f64::from(shot.start.0);
        let begun = &shots[..shots.partition_point(|shot| age(shot) >= 0.0)];
        let settled = begun.iter().rposition(|shot| shot.cut || age(shot) >= ease).unwrap_or(0);
        begun[settled..].iter().fold(Pose::of(moment, Subject::Field, 1.0), |from, shot| {
            let to = Pose::of(moment, shot.subject, shot.zoom.max(0.1));
            let time = if shot.cut { 1.0 } else { (age(shot) / ease).min(1.0) };
            let share = time * time * (3.0 - 2.0 * time);
            Pose {
                target: from.target.mix(to.target, share),
                span: from.span + (to.span - from.span) * share,
                eye: from.eye.mix(to.eye, share),
                up: from.up.mix(to.up, share),
                follow: to.follow.filter(|_| time == 1.0 || to.follow == from.follow),
            }
        })
    }
}

fn half_fov(moment: &Moment) -> f64 {
    moment.field_node().map_or(60.0, |field| field.get(Slot::Fov)).to_radians() / 2.0
}

/// A point as the picture has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub x: f64,
    pub y: f64,
    /// Pixels a unit, at that depth.
    pub scale: f64,
    pub depth: f64,
}

/// Takes points to pixels.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    /// Where the origin lands; in 3D, where the line of sight does.
    pub x: f64,
    pub y: f64,
    /// Pixels a unit; in 3D, at a depth of 1.
    pub scale: f64,
    /// In 3D: where the eye is, and how it faces.
    pub eye: Option<(Vector, Axes)>,
}

impl Projection {
    pub fn spot(&self, point: Vector) -> Option<Spot> {
        let Some((eye, axes)) = self.eye else {
            let (x, y) = (self.x + point.x * self.scale, self.y + point.y * self.scale);
            return Some(Spot { x, y, scale: self.scale, depth: 0.0 });
        };
        let seen = axes.inward(point - eye);
        let scale = self.scale / seen.z;
        (seen.z >= NEAR * 0.99).then_some(Spot {
            x: self.x + seen.x * scale,
            y: self.y - seen.y * scale,
            scale,
            depth: seen.z,
        })
    }

    pub fn depth(&self, point: Vector) -> f64 {
        self.eye.map_or(0.0, |(eye, axes)| (point - eye).dot(axes.forward))
    }

    /// The ends of the part of a line that is in front of the eye.
    pub fn line(&self, from: Vector, to: Vector) -> Option<[Spot; 2]> {
        let crossing = || self.spot(from.mix(to, (NEAR - self.depth(from)) / (self.depth(to) - self.depth(from))));
        match (self.spot(from), self.spot(to)) {
            (None, None) => None,
            (from, to) => Some([from.or_else(crossing)?, to.or_else(crossing)?]),
        }
    }
}

/// A camera at one moment, for a picture of one size.
#[derive(Clone, Copy, Debug)]
pub struct Lens {
    pub world: Projection,
    /// The part of the picture that the field covers: left, top, width and height.
    pub viewport: [f64; 4],
    /// Pixels a HUD unit.
    pub unit: f64,
    /// Lines fade beyond this depth.
    pub haze: f64,
    /// How far the eye is from what it looks at.
    pub focus: f64,
    pub follow: Option<Seat>,
}

impl Lens {
    pub fn new(moment: &Moment, camera: &Camera, width: f64, height: f64) -> Lens {
        let field = moment.field;
        let pose = match camera {
            Camera::Field => Pose::of(moment, Subject::Field, 1.0),
            Camera::Follow(seat) => Pose::of(moment, Subject::Seat(*seat), if field.deep() { 1.0 } else { field.zoom }),
            Camera::Shots(shots) => Pose::directed(moment, shots),
        };
        let (mut world, viewport) = if field.deep() {
            let eye = Some((pose.eye, Axes::facing(pose.target - pose.eye, pose.up)));
            let scale = width.min(height) / 2.0 / half_fov(moment).tan();
            (Projection { x: width / 2.0, y: height / 2.0, scale, eye }, [0.0, 0.0, width, height])
        } else {
            let scale = (width / field.size[0]).min(height / field.size[1]) / pose.span;
            // Along one axis: where the origin lands, and where the field starts and how long it is in the picture.
            let fit = |axis: usize, room: f64, target: f64| {
                let seen = room.min(field.size[axis] * scale);
                let margin = seen / 2.0 / scale;
                let middle =
                    target.min(field.origin[axis] + field.size[axis] - margin).max(field.origin[axis] + margin);
                (room / 2.0 - middle * scale, ((room - seen) / 2.0).round(), seen.round())
            };
            let ((x, left, across), (y, top, down)) = (fit(0, width, pose.target.x), fit(1, height, pose.target.y));
            (Projection { x, y, scale, eye: None }, [left, top, across, down])
        };
        let unit = viewport[2].min(viewport[3]) / HUD_SIDE;
        for shake in moment.frame.nodes.iter().filter(|node| node.kind == Kind::Shake) {
            let age = moment.age(shake);
            let reach = shake.get(Slot::Size) * unit * (1.0 - age / shake.get(Slot::Ticks)).max(0.0);
            world.x += reach * (moment.seconds() * 61.0).sin();
            world.y += reach * (moment.seconds() * 47.0).cos();
        }
        let focus = (pose.target - pose.eye).length();
        let haze = (field.longest_side() * 0.5).max(focus * 0.75);
        Lens { world, viewport, unit, haze, focus, follow: pose.follow }
    }

    /// The projection for a node: the world's, or one pinned to a point of the viewport.
    pub fn projection(&self, hud: i32) -> Projection {
        if hud == 0 {
            return self.world;
        }
        let [left, top, width, height] = self.viewport;
        let (column, row) = (f64::from((hud - 1) % 3), f64::from((hud - 1) / 3));
        Projection { x: left + width * column / 2.0, y: top + height * row / 2.0, scale: self.unit, eye: None }
    }
}

/// Whether a camera sees `place`, in a picture that is `aspect` times as wide as it is high.
pub fn in_shot(frame: &Frame, camera: &Camera, aspect: f64, place: [f64; 3]) -> bool {
    let (width, height) = (1000.0 * aspect, 1000.0);
    let spot = Lens::new(&Moment::new(frame, None), camera, width, height).world.spot(place.into());
    spot.is_some_and(|spot| (0.0..=width).contains(&spot.x) && (0.0..=height).contains(&spot.y))
}
