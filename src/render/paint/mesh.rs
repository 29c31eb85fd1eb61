//! Flat-shaded solids.

use super::brush::Point;
use super::{Easel, Item};
use crate::scene::{Color, Mesh, Slot, Vector};

/// Towards the light, as the eye has it: above and behind the left shoulder, so that nothing is ever a silhouette.
const LIGHT: Vector = Vector::new(-0.42, 0.8, -0.43);
/// In pixels. Faces are drawn this much over their edges, or the background would show between them.
const SEAM: f64 = 0.7;

impl<'a> Easel<'a> {
    /// A node's mesh, and the scale that it is drawn at.
    pub(super) fn mesh_of(&self, item: &Item) -> Option<(&'a Mesh, f64)> {
        let mesh = self.library.meshes.get(item.node.asset()?)?;
        let across = item.projection.spot(item.node.place()).map_or(f64::MAX, |spot| 2.0 * mesh.radius * spot.scale);
        Some((mesh, item.node.get(Slot::Scale).max(item.node.get(Slot::MinSize) * self.lens.unit / across)))
    }

    pub(super) fn mesh(&mut self, item: &Item) {
        let (Some((mesh, scale)), Some((eye, view))) = (self.mesh_of(item), item.projection.eye) else { return };
        let (place, axes) = (item.node.place(), item.node.axes().rolled(item.node.get(Slot::Bank)));
        let vertices: Vec<Vector> =
            mesh.vertices.iter().map(|vertex| place + axes.outward((*vertex).into()) * scale).collect();
        let spots: Vec<_> = vertices.iter().map(|vertex| item.projection.spot(*vertex)).collect();

        let faces = mesh.faces.iter().filter_map(|face| {
            let corners = face.corners.iter().map(|index| spots[*index]).collect::<Option<Vec<_>>>()?;
            let depth = corners.iter().map(|spot| spot.depth).sum::<f64>() / corners.len() as f64;
            Some((depth, face, corners.iter().map(|spot| [spot.x, spot.y]).collect::<Vec<Point>>()))
        });
        let mut faces: Vec<_> = faces.collect();
        faces.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, face, outline) in faces {
            let [a, b, c] = [0, 1, 2].map(|corner| vertices[face.corners[corner]]);
            let normal = (b - a).cross(c - a).unit().unwrap_or_default();
            let lit = view.inward(normal).dot(LIGHT) * if normal.dot(eye - a) < 0.0 { -1.0 } else { 1.0 };
            let color = face.color.unwrap_or(item.ink.color);
            let ink = item.ink.colored(match lit {
                _ if face.glow || item.ink.glow => color,
                0.75.. => color.mix(Color::WHITE, lit - 0.75),
                _ => color.mix(Color::BLACK, ((0.75 - lit) * 0.6).min(0.68)),
            });
            self.brush.polygons(ink, &[&outline]);
            if ink.alpha == 1.0 && !ink.glow {
                self.brush.strokes(ink, &[&outline], SEAM, true);
            }
        }
        let lines = mesh.lines.iter().flat_map(|line| line.windows(2));
        self.lines(item, lines.map(|ends| (vertices[ends[0]], vertices[ends[1]])));
    }
}
