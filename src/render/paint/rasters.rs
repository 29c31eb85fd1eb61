//! Art and text as pixels, made with resvg and kept for the next frame.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, LazyLock};

use parking_lot::RwLock;
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree, fontdb};
use rustc_hash::{FxBuildHasher, FxHashMap};
use tiny_skia::{Pixmap, Transform};

use crate::scene::{Assets, Color};

pub const MAX_RASTER_SIDE: f64 = 2048.0;
/// Of each cache.
const MAX_BYTES: usize = 24 << 20;
const FONT: &[u8] = include_bytes!("barlow-semi-condensed-700.ttf");
const FAMILY: &str = "Barlow Semi Condensed";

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
    /// `make` also gives the value's size in bytes.
    fn get(&self, key: K, make: impl FnOnce() -> (V, usize)) -> V {
        if let Some(value) = self.0.read().0.get(&key) {
            return value.clone();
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
    /// A pixel is linear in `currentColor`, so any tint lies between the art in black and in white.
    pub fn art(&self, assets: &Assets, look: Look, size: [u32; 2]) -> Raster {
        let (id, art) = (FxBuildHasher.hash_one(assets.id()), assets.library().art.get(look.art)?);
        let look = Look { tint: look.tint.or(Some(Color::WHITE)), ..look };
        let make = || {
            let (tint, tintable) = (look.tint?, art.svg.contains("currentColor"));
            if tint == Color::WHITE || (tint == Color::BLACK && tintable) {
                let parsed =
                    || (parse(&art.svg.replace("currentColor", &tint.to_string())).map(Arc::new), 8 * art.svg.len());
                let tree = self.trees.get((id, look.art, tint), parsed)?;
                let (mut pixmap, [width, height]) = (Pixmap::new(size[0], size[1])?, size.map(|side| side as f32));
                let scale = Transform::from_scale(width / art.width as f32, height / art.height as f32);
                resvg::render(&tree, scale.post_translate(-f32::from(look.frame) * width, 0.0), &mut pixmap.as_mut());
                return Some(pixmap);
            }
            let in_color = |color| self.art(assets, Look { tint: Some(color), ..look }, size);
            let mut pixmap = Pixmap::clone(&*in_color(Color::WHITE)?);
            let dark = if tintable { in_color(Color::BLACK) } else { None };
            let shares = tint.channels().map(u32::from);
            for (at, light) in pixmap.data_mut().iter_mut().enumerate().filter(|(at, _)| at % 4 != 3) {
                let dark = dark.as_ref().map_or(0, |dark| u32::from(dark.data()[at]));
                *light = ((u32::from(*light) * shares[at % 4] + dark * (255 - shares[at % 4])) / 255) as u8;
            }
            Some(pixmap)
        };
        self.art.get((id, look, size), || weighed(make()))
    }

    /// The text is in the middle of the raster.
    pub fn text(&self, text: &str, size: f64, color: Color, rim: bool) -> Raster {
        let halves = (size.min(MAX_RASTER_SIDE / 4.0) * 2.0).round() as u32;
        let make = || {
            let size = halves as f32 / 2.0;
            let length = self.text_width(text) * size;
            let [width, height] = [(length + size).min(4.0 * MAX_RASTER_SIDE as f32), size * 1.6].map(f32::ceil);
            let rim = if rim { r##"stroke="#10121c" stroke-width="26" stroke-linejoin="round""## } else { "" };
            let tree = parse(&text_svg(text, &format!(r#"fill="{color}" paint-order="stroke" {rim}"#)))?;
            let mut pixmap = Pixmap::new(width as u32, height as u32)?;
            let transform = Transform::from_scale(size / 100.0, size / 100.0);
            resvg::render(
                &tree,
                transform.post_translate((width - length) / 2.0, height / 2.0 + size * 0.35),
                &mut pixmap.as_mut(),
            );
            Some(pixmap)
        };
        self.text.get((text.into(), halves, color, rim), || weighed(make()))
    }

    /// At a size of 1.
    pub fn text_width(&self, text: &str) -> f32 {
        let measure = || Some(parse(&text_svg(text, ""))?.root().children().first()?.bounding_box()?.right() / 100.0);
        self.widths.get(text.into(), || (measure().unwrap_or(0.0), text.len()))
    }
}

/// At a size of 100, from the origin.
fn text_svg(text: &str, attributes: &str) -> String {
    let allowed = |character: &char| !character.is_control() && !matches!(character, '\u{fffe}' | '\u{ffff}');
    let text = text
        .chars()
        .filter(allowed)
        .collect::<String>()
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let font = format!(r#"font-family="{FAMILY}" font-weight="700" font-size="100" xml:space="preserve""#);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"><text {font} {attributes}>{text}</text></svg>"#
    )
}

fn fonts(with_system: bool) -> FontdbResolver {
    FontdbResolver::new(move || {
        let mut fonts = fontdb::Database::new();
        fonts.load_font_data(FONT.into());
        if with_system {
            for face in system_faces() {
                fonts.push_face_info(face);
            }
        }
        fonts.set_serif_family(FAMILY);
        fonts
    })
}

/// The first face that has a missing letter supplies it, so those most like our own come first.
fn system_faces() -> Vec<fontdb::FaceInfo> {
    let mut system = fontdb::Database::new();
    system.load_system_fonts();
    let mut faces: Vec<_> = system.faces().cloned().collect();
    faces.sort_by_cached_key(|face| {
        let (name, slanted) = (face.post_script_name.clone(), face.style != fontdb::Style::Normal);
        (slanted, face.monospaced, !name.contains("Sans"), face.weight.0.abs_diff(700), name)
    });
    faces
}

fn parse(svg: &str) -> Option<Tree> {
    // Listing the system's fonts takes a while, so only text that may need them pays for it.
    static OWN: LazyLock<FontdbResolver> = LazyLock::new(|| fonts(false));
    static ALL: LazyLock<FontdbResolver> = LazyLock::new(|| fonts(true));
    let font = if svg.chars().all(|character| character <= 'ÿ') { &*OWN } else { &*ALL };
    Tree::from_str(svg, &Options::default(), &Resolvers { font, ..Resolvers::default() }).ok()
}
