//! Points, directions and orientations in space.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Vector {
    pub const UP: Vector = Vector::new(0.0, 1.0, 0.0);

    pub const fn new(x: f64, y: f64, z: f64) -> Vector {
        Vector { x, y, z }
    }

    pub fn dot(self, other: Vector) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    pub fn cross(self, other: Vector) -> Vector {
        Vector::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The same direction at length 1, if it has one.
    pub fn unit(self) -> Option<Vector> {
        let length = self.length();
        (length > 1e-9).then(|| self * (1.0 / length))
    }

    pub fn mix(self, other: Vector, share: f64) -> Vector {
        self + (other - self) * share
    }
}

impl From<[f64; 3]> for Vector {
    fn from([x, y, z]: [f64; 3]) -> Vector {
        Vector { x, y, z }
    }
}

impl From<Vector> for [f64; 3] {
    fn from(vector: Vector) -> [f64; 3] {
        [vector.x, vector.y, vector.z]
    }
}

impl Add for Vector {
    type Output = Vector;

    fn add(self, other: Vector) -> Vector {
        Vector::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vector {
    type Output = Vector;

    fn sub(self, other: Vector) -> Vector {
        self + other * -1.0
    }
}

impl Mul<f64> for Vector {
    type Output = Vector;

    fn mul(self, factor: f64) -> Vector {
        Vector::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// Which way something faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    pub right: Vector,
    pub up: Vector,
    pub forward: Vector,
}

impl Axes {
    /// Faces `forward`, with its top as near to `up` as that allows.
    pub fn facing(forward: Vector, up: Vector) -> Axes {
        let forward = forward.unit().unwrap_or(Vector::new(0.0, 0.0, 1.0));
        let right = up.cross(forward).unit().unwrap_or(Vector::new(1.0, 0.0, 0.0));
        Axes { right, up: forward.cross(right), forward }
    }

    /// From facing +z: turns right by `yaw`, then up by `pitch`, then rolls to the right.
    pub fn turned(yaw: f64, pitch: f64, roll: f64) -> Axes {
        let ((sin_yaw, cos_yaw), (sin_pitch, cos_pitch)) = (libm::sincos(yaw), libm::sincos(pitch));
        let forward = Vector::new(sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch);
        let right = Vector::new(cos_yaw, 0.0, -sin_yaw);
        Axes { right, up: forward.cross(right), forward }.rolled(roll)
    }

    pub fn rolled(self, roll: f64) -> Axes {
        let (sin, cos) = libm::sincos(roll);
        Axes { right: self.right * cos - self.up * sin, up: self.up * cos + self.right * sin, ..self }
    }

    /// The yaw, pitch and roll that `turned` would need.
    pub fn angles(self) -> [f64; 3] {
        let yaw = libm::atan2(self.forward.x, self.forward.z);
        let pitch = libm::asin(self.forward.y.clamp(-1.0, 1.0));
        let level = Axes::turned(yaw, pitch, 0.0);
        [yaw, pitch, libm::atan2(self.up.dot(level.right), self.up.dot(level.up))]
    }

    /// A direction given along these axes, in the world's.
    pub fn outward(self, local: Vector) -> Vector {
        self.right * local.x + self.up * local.y + self.forward * local.z
    }

    /// A direction in the world, along these axes.
    pub fn inward(self, world: Vector) -> Vector {
        Vector::new(world.dot(self.right), world.dot(self.up), world.dot(self.forward))
    }
}
