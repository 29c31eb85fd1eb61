//! Art and text as pixels, made with resvg and kept for the next frame.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use parking_lot::RwLock;
use resvg::usvg::Tree;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tiny_skia::{Pixmap, Transform};
use unicode_segmentation::UnicodeSegmentation;

use super::budget::Budget;
use crate::scene::svg_tree::{FAMILY, to_paint};
use crate::scene::{Assets, Color, Effort};

pub const MAX_RASTER_SIDE: f64 = 2048.0;
pub const MAX_TEXT_SIZE: f64 = 512.0;
/// Of mixing a tint.
const TINTING: Effort = Effort { layers: 1, parts: 1 };
/// Of each cache.
const MAX_BYTES: usize = 24 << 20;

/// One frame of a piece of art, in one colour.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Look {
    pub art: usize,
    pub frame: u8,
    pub tint: Option<Color>,
}

/// Forgets everything when it is full: a picture needs few entries, and they come back at once.
struct Cache<K, V>(RwLock<(FxHashMap<K, V>, usize)>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    fn find(&self, key: &K) -> Option<V> {
        self.0.read().0.get(key).cloned()
    }

    /// `make` also gives the value's size in bytes.
    fn get(&self, key: K, make: impl FnOnce() -> (V, usize)) -> V {
        if let Some(value) = self.find(&key) {
            return value;
        }
        let (value, bytes) = make();
        let (entries, total) = &mut *self.0.write();
        if *total > MAX_BYTES {
            (*entries, *total) = Default::default();
        }
        *total += bytes + 256;
        entries.insert(key, value.clone());
        value
    }
}

type Raster = Option<Arc<Pixmap>>;

fn weighed(pixmap: Option<Pixmap>) -> (Raster, usize) {
    let bytes = pixmap.as_ref().map_or(0, |pixmap| pixmap.data().len());
    (pixmap.map(Arc::new), bytes)
}

#[derive(Default)]
pub struct Rasters {
    /// By a hash of the assets' id.
    art: Cache<(u64, Look, [u32; 2]), Raster>,
    trees: Cache<(u64, usize, Color), Option<Arc<Tree>>>,
    /// By size in half pixels, colour, and whether it has a rim.
    text: Cache<(String, u32, Color, bool), Raster>,
    widths: Cache<String, f32>,
}

impl Rasters {
    /// None if it is not at hand, and `budget` cannot afford it.
    pub fn art(&self, assets: &Assets, look: Look, size: [u32; 2], budget: &mut Budget) -> Raster {
        let (id, art) = (FxBuildHasher.hash_one(assets.id()), assets.library().art.get(look.art)?);
        let tint = look.tint.unwrap_or(Color::WHITE);
        let key = (id, Look { tint: Some(tint), ..look }, size);
        if let Some(raster) = self.art.find(&key) {
            return raster;
        }
        let tintable = art.svg.contains("currentColor");
        let pixmap = if tint == Color::WHITE || (tint == Color::BLACK && tintable) {
            budget.raster(art.effort, art.frames, size).then_some(())?;
            let tree = self.trees.get((id, look.art, tint), || {
                let tree = to_paint(&art.svg.replace("currentColor", &tint.to_string()));
                (tree.map(Arc::new), 8 * art.svg.len() + 64 * art.effort.parts as usize)
            })?;
            let (mut pixmap, [width, height]) = (Pixmap::new(size[0], size[1])?, size.map(|side| side as f32));
            let scale = Transform::from_scale(width / art.width as f32, height / art.height as f32);
            resvg::render(&tree, scale.post_translate(-f32::from(look.frame) * width, 0.0), &mut pixmap.as_mut());
            pixmap
        } else {
            budget.raster(TINTING, 1, size).then_some(())?;
            let mut in_color = |color| self.art(assets, Look { tint: Some(color), ..look }, size, budget);
            let (light, dark) = (in_color(Color::WHITE)?, if tintable { Some(in_color(Color::BLACK)?) } else { None });
            tinted(&light, dark.as_deref(), tint)
        };
        self.art.get(key, || weighed(Some(pixmap)))
    }

    /// The text is in the middle of the raster.
    pub fn text(&self, text: &str, size: f64, color: Color, rim: bool) -> Raster {
        let halves = (size.min(MAX_TEXT_SIZE) * 2.0).round() as u32;
        let make = || {
            let size = halves as f32 / 2.0;
            let length = self.text_width(text) * size;
            let [width, height] =
                [(length + size).min(4.0 * MAX_RASTER_SIDE as f32), (size * 0.8).ceil() * 2.0].map(f32::ceil);
            let rim = if rim { r##"stroke="#10121c" stroke-width="26" stroke-linejoin="round""## } else { "" };
            let tree = to_paint(&text_svg(text, &format!(r#"fill="{color}" paint-order="stroke" {rim}"#)))?;
            let mut pixmap = Pixmap::new(width as u32, height as u32)?;
            let transform = Transform::from_scale(size / 100.0, size / 100.0);
            resvg::render(
                &tree,
                transform.post_translate((width - length) / 2.0, (height / 2.0 + size * 0.35).round()),
                &mut pixmap.as_mut(),
            );
            Some(pixmap)
        };
        self.text.get((text.into(), halves, color, rim), || weighed(make()))
    }

    /// At a size of 1.
    pub fn text_width(&self, text: &str) -> f32 {
        let measure =
            || Some(to_paint(&text_svg(text, ""))?.root().children().first()?.bounding_box()?.right() / 100.0);
        self.widths.get(text.into(), || (measure().unwrap_or(0.0), text.len()))
    }
}

/// A pixel is linear in `currentColor`, so any tint lies between the art in black and in white.
fn tinted(light: &Pixmap, dark: Option<&Pixmap>, tint: Color) -> Pixmap {
    let (mut pixmap, shares) = (light.clone(), tint.channels().map(u32::from));
    for (at, light) in pixmap.data_mut().iter_mut().enumerate().filter(|(at, _)| at % 4 != 3) {
        let dark = dark.map_or(0, |dark| u32::from(dark.data()[at]));
        *light = ((u32::from(*light) * shares[at % 4] + dark * (255 - shares[at % 4])) / 255) as u8;
    }
    pixmap
}

/// Which kind of font a letter is likely to come from.
#[derive(Clone, Copy, PartialEq)]
enum Font {
    Own,
    Emoji,
    Other,
}

impl Font {
    /// A space stays in a run of other letters, so that right-to-left words keep their order.
    fn then(self, grapheme: &str) -> Font {
        match grapheme.chars().next().unwrap_or_default() {
            ' ' if self == Font::Other => Font::Other,
            '\u{1f000}'..'\u{20000}' => Font::Emoji,
            _ if grapheme.contains('\u{fe0f}') => Font::Emoji,
            ..'\u{250}' | '\u{1e00}'..'\u{1f00}' => Font::Own,
            _ => Font::Other,
        }
    }
}

/// At a size of 100, from the origin.
fn text_svg(text: &str, attributes: &str) -> String {
    let allowed = |character: &char| !character.is_control() && !matches!(character, '\u{fffe}' | '\u{ffff}');
    let plain: String = text.chars().filter(allowed).collect();
    let mut font = Font::Own;
    let with_font = |grapheme| {
        font = font.then(grapheme);
        (font, grapheme)
    };
    let graphemes: Vec<(Font, &str)> = plain.graphemes(true).map(with_font).collect();
    // resvg cannot mix fonts within a run that has ligatures, as flags and Arabic do. A `y` starts a new run.
    let runs = graphemes.chunk_by(|a, b| a.0 == b.0).map(|run| run.iter().map(|(_, text)| *text).collect());
    let escape = |run: String| run.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let text: String = runs.map(|run| format!(r#"<tspan y="0">{}</tspan>"#, escape(run))).collect();
    let font = format!(r#"font-family="{FAMILY}" font-weight="700" font-size="100" xml:space="preserve""#);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"><text {font} {attributes}>{text}</text></svg>"#
    )
}
