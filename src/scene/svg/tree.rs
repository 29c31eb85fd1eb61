//! SVG as resvg's tree of paths, with the product's own font.

use std::sync::LazyLock;

use resvg::usvg::{Error, FontdbResolver, Options, Resolvers, Tree, fontdb};

const FONT: &[u8] = include_bytes!("barlow-semi-condensed-700.ttf");
pub const FAMILY: &str = "Barlow Semi Condensed";

static OWN: LazyLock<FontdbResolver> = LazyLock::new(|| fonts(false));
static ALL: LazyLock<FontdbResolver> = LazyLock::new(|| fonts(true));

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

fn parse(svg: &str, font: &FontdbResolver) -> Result<Tree, Error> {
    Tree::from_str(svg, &Options::default(), &Resolvers { font, ..Resolvers::default() })
}

/// The same on every machine.
pub(super) fn to_measure(svg: &str) -> Result<Tree, Error> {
    parse(svg, &OWN)
}

/// Listing the system's fonts takes a while, so only text that may need them pays for it.
pub fn to_paint(svg: &str) -> Option<Tree> {
    parse(svg, if svg.chars().all(|character| character <= 'ÿ') { &OWN } else { &ALL }).ok()
}
