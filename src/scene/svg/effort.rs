//! How much work it is to turn art into pixels. Painters count it against a picture's budget.

use resvg::usvg::{ClipPath, Group, Mask, Node, Paint, Path, Rect, Transform, Tree};
use serde::{Deserialize, Serialize};

use crate::model::Problem;

const MAX_LAYERS: f32 = 1024.0;
pub const MAX_PARTS: u32 = 100_000;
/// How many plain fills each of these costs as much as.
const FILTER_STEP: f32 = 16.0;
const PATTERN: f32 = 4.0;
/// More than it takes in time, because a pattern's tile is held in memory.
const TILE: f32 = 16.0;
/// Under a filter, resvg paints up to five times as wide and high as the art.
const FILTER_AREA: f32 = 25.0;
/// A path's edge costs as much as a band this share of the art's side wide.
const EDGE: f32 = 1.0 / 64.0;
/// A path's edges may all cross, so each point counts once more for so many others.
const TANGLE: f32 = 20_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    /// How many times its area is painted over.
    pub layers: u32,
    /// Points, dashes and groups.
    pub parts: u32,
}

impl Effort {
    pub(super) fn of(tree: &Tree) -> Result<Effort, Problem> {
        let mut tally = Tally::default();
        let unit_square = Transform::from_scale(1.0 / tree.size().width(), 1.0 / tree.size().height());
        tally.group(tree.root(), unit_square, 1.0)?;
        // Rounded coarsely, so that the last bits of a sine cannot change the assets' id from machine to machine.
        let [layers, parts] = [tally.layers, tally.parts].map(|count| (count as u32 + 1).next_multiple_of(4));
        Ok(Effort { layers, parts })
    }
}

/// In each method, `to_art` leads to where the art is a square of side 1, and `most` is the area that is painted on.
#[derive(Default)]
struct Tally {
    layers: f32,
    parts: f32,
}

fn area(rect: Rect, to_art: Transform, most: f32) -> f32 {
    rect.transform(to_art).map_or(most, |rect| (rect.width() * rect.height()).min(most))
}

/// The most that a length is multiplied by.
fn stretch(transform: Transform) -> f32 {
    [transform.sx, transform.kx, transform.ky, transform.sy].into_iter().fold(0.0, f32::hypot)
}

impl Tally {
    fn add(&mut self, layers: f32, parts: f32) -> Result<(), Problem> {
        (self.layers, self.parts) = (self.layers + layers, self.parts + parts);
        if self.layers.is_nan() || self.layers > MAX_LAYERS {
            let problem = Problem::new(format!("drawing it paints its area more than {MAX_LAYERS} times over"));
            return Err(problem.help("use fewer or smaller filters, patterns and overlapping shapes"));
        }
        if self.parts.is_nan() || self.parts > MAX_PARTS as f32 {
            let problem =
                Problem::new(format!("it has over {MAX_PARTS} points and dashes, or a third as many in one path"));
            return Err(problem.help("simplify its paths"));
        }
        Ok(())
    }

    fn group(&mut self, group: &Group, to_art: Transform, most: f32) -> Result<(), Problem> {
        let (to_art, steps) = (to_art.pre_concat(group.transform()), group.filters().iter());
        let steps = steps.map(|filter| filter.nodes().len()).sum::<usize>() as f32;
        let most = if steps > 0.0 { most.max(FILTER_AREA) } else { most };
        let layer = group.layer_bounding_box().map_or(0.0, |bounds| area(bounds.to_rect(), to_art, most));
        let layers = if group.should_isolate() { 2.0 + steps * FILTER_STEP } else { 0.0 };
        self.add(layer * layers, 1.0 + steps * FILTER_STEP)?;
        let clips = std::iter::successors(group.clip_path(), |clip| clip.clip_path());
        let clips = clips.map(|clip: &ClipPath| (clip.root(), to_art.pre_concat(clip.transform())));
        let masks = std::iter::successors(group.mask(), |mask| mask.mask()).map(|mask: &Mask| (mask.root(), to_art));
        for (root, to_art) in clips.chain(masks) {
            self.add(2.0 * layer, 1.0)?;
            self.group(root, to_art, layer)?;
        }
        group.children().iter().try_for_each(|child| match child {
            Node::Group(group) => self.group(group, to_art, most),
            Node::Text(text) => self.group(text.flattened(), to_art, most),
            Node::Path(path) => self.path(path, to_art, most),
            Node::Image(_) => Ok(()),
        })
    }

    fn path(&mut self, path: &Path, to_art: Transform, most: f32) -> Result<(), Problem> {
        let points = path.data().points();
        let edges = || points.windows(2).map(|ends| ends[0].distance(ends[1]));
        let width = path.stroke().map_or(0.0, |stroke| stroke.width().get());
        let seen = |length: f32| (length * stretch(to_art)).min(2.0 * most.sqrt());
        let dashes = path
            .stroke()
            .and_then(|stroke| stroke.dasharray())
            .map_or(0.0, |dashes| edges().sum::<f32>() / dashes.iter().sum::<f32>() * dashes.len() as f32);
        let outline = edges().map(|length| seen(length + width)).sum::<f32>() + dashes * seen(width);
        let parts = points.len() as f32 + dashes;
        self.add(outline * EDGE, parts * (1.0 + parts / TANGLE))?;

        let covered = path.stroke_bounding_box().map_or(0.0, |bounds| area(bounds, to_art, most));
        let fill = path.fill().map(|fill| (fill.paint(), covered));
        let stroke = path.stroke().map(|stroke| (stroke.paint(), covered.min(outline * seen(width))));
        fill.into_iter().chain(stroke).try_for_each(|(paint, covered)| self.paint(paint, covered, to_art))
    }

    fn paint(&mut self, paint: &Paint, covered: f32, to_art: Transform) -> Result<(), Problem> {
        let stops = match paint {
            Paint::Color(_) => 0,
            Paint::LinearGradient(gradient) => gradient.stops().len(),
            Paint::RadialGradient(gradient) => gradient.stops().len(),
            Paint::Pattern(pattern) => {
                // resvg paints a whole tile, however little of it shows.
                let (scale, rect) = (stretch(to_art.pre_concat(pattern.transform())), pattern.rect());
                let tile = (rect.width().max(rect.height()) * scale).powi(2);
                self.add(covered * PATTERN + tile * TILE, 1.0)?;
                return self.group(pattern.root(), Transform::from_scale(scale, scale), tile);
            }
        } as f32;
        self.add(covered * (1.0 + stops / 4.0), stops)
    }
}
