//! Follows an SVG's references without drawing it. A few nested ones can make billions of elements.

use std::collections::HashMap;

use resvg::usvg::roxmltree::{Node, NodeId};

use crate::model::Problem;

const MAX_DEPTH: usize = 32;
const MAX_ELEMENTS: usize = 10_000;
const MAX_BYTES: usize = 4 << 20;
/// What a character of text counts as: laying it out is dear.
const CHARACTER_BYTES: usize = 1024;

/// Each `url(…)` in a text: what comes before it, and what it points at.
pub fn urls(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let padding = |character: char| character.is_whitespace() || "\"'".contains(character);
    let pieces = text.split("url(");
    pieces.clone().zip(pieces.skip(1)).map(move |(before, rest)| (before, plain(rest.trim_start_matches(padding))))
}

/// An id, as far as every parser of references would read it.
fn plain(id: &str) -> &str {
    id.split(|character: char| character.is_whitespace() || "\"')".contains(character)).next().unwrap_or("")
}

/// Each property of an element that refers to something, and its target.
pub fn of<'a>(element: Node<'a, '_>) -> impl Iterator<Item = (&'a str, &'a str)> {
    element.attributes().flat_map(|attribute| {
        let (name, value) = (attribute.name(), attribute.value());
        let property = move |before: &'a str| match name {
            "style" => before.rsplit(';').next().unwrap_or("").trim().trim_end_matches(':'),
            _ => name,
        };
        let link = (name == "href").then(|| (name, plain(value)));
        urls(value).map(move |(before, target)| (property(before), target)).chain(link)
    })
}

/// Patterns and markers are drawn again for each shape that has them, or inherits them.
pub fn repeats(element: &Node) -> bool {
    matches!(element.tag_name().name(), "pattern" | "marker")
}

/// What it takes to draw an element, with its references followed.
#[derive(Clone, Copy)]
struct Size {
    elements: usize,
    /// Of attributes and text.
    bytes: usize,
    /// At most.
    corners: usize,
}

impl Size {
    fn own(element: Node) -> Size {
        let length = |name| element.attribute(name).map_or(0, str::len);
        let lettered = matches!(element.tag_name().name(), "text" | "tspan");
        let texts = element.children().filter(|child| lettered && child.is_text()).filter_map(|child| child.text());
        let characters: usize = texts.map(|text| text.trim().chars().count()).sum();
        Size {
            elements: 1,
            bytes: element.attributes().map(|it| it.value().len()).sum::<usize>() + characters * CHARACTER_BYTES,
            corners: 8 + (length("d") + length("points")) / 2,
        }
    }

    fn plus(self, other: Size, times: usize) -> Result<Size, Problem> {
        let sum = |own: usize, other: usize| own.saturating_add(other.saturating_mul(times));
        let (elements, bytes) = (sum(self.elements, other.elements), sum(self.bytes, other.bytes));
        if elements > MAX_ELEMENTS {
            return Err(format!("its references draw more than {MAX_ELEMENTS} elements").into());
        }
        if bytes > MAX_BYTES {
            let problem = Problem::new(format!("its paths and text come to more than {} MiB", MAX_BYTES >> 20));
            return Err(problem.help("simplify its paths; a character of text counts as 1 KiB"));
        }
        Ok(Size { elements, bytes, corners: sum(self.corners, other.corners) })
    }
}

pub struct References<'a, 'input> {
    by_id: HashMap<&'a str, Vec<Node<'a, 'input>>>,
    sizes: HashMap<NodeId, Size>,
}

impl<'a, 'input> References<'a, 'input> {
    pub fn check(root: Node<'a, 'input>) -> Result<References<'a, 'input>, Problem> {
        let mut references = References { by_id: HashMap::new(), sizes: HashMap::new() };
        for (id, node) in root.descendants().filter_map(|node| Some((node.attribute("id")?, node))) {
            references.by_id.entry(plain(id)).or_default().push(node);
        }
        references.size(root, 0).map(|_| references)
    }

    /// The elements that `#id` may mean.
    pub fn targets(&self, reference: &str) -> Vec<Node<'a, 'input>> {
        reference.strip_prefix('#').and_then(|id| self.by_id.get(id)).cloned().unwrap_or_default()
    }

    fn size(&mut self, element: Node<'a, 'input>, depth: usize) -> Result<Size, Problem> {
        if depth > MAX_DEPTH {
            return Err(format!("its groups and references go round, or nest more than {MAX_DEPTH} deep").into());
        }
        if let Some(size) = self.sizes.get(&element.id()) {
            return Ok(*size);
        }
        let mut size = Size::own(element);
        for child in element.children().filter(Node::is_element) {
            size = size.plus(self.size(child, depth + 1)?, 1)?;
        }
        for (_, reference) in of(element) {
            for target in self.targets(reference).into_iter().filter(|target| !repeats(target)) {
                size = size.plus(self.size(target, depth + 1)?, 1)?;
            }
        }
        // The contents of these inherit from where they stand, and not from whatever uses them.
        let stands_alone = repeats(&element) || matches!(element.tag_name().name(), "mask" | "clipPath");
        let shapes = size;
        for (property, reference) in element.ancestors().take(if stands_alone { MAX_DEPTH } else { 1 }).flat_map(of) {
            for target in self.targets(reference).into_iter().filter(repeats) {
                let times = match property {
                    "href" => 1,
                    "marker-start" | "marker-end" => shapes.elements,
                    // A marker can be painted with its shape's pattern.
                    _ if target.tag_name().name() == "pattern" => size.elements,
                    _ => shapes.corners,
                };
                size = size.plus(self.size(target, depth + 1)?, times)?;
            }
        }
        self.sizes.insert(element.id(), size);
        Ok(size)
    }
}
