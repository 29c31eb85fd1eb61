//! Admits an SVG file as art. A replay carries its art, so this may be a stranger's.

mod effort;
mod references;
pub mod tree;

use std::sync::LazyLock;

pub use effort::Effort;
use moka::sync::Cache;
use references::References;
use resvg::usvg::roxmltree::{Document, Node, ParsingOptions};

use super::Art;
use crate::model::Problem;

const NAMESPACE: &str = "http://www.w3.org/2000/svg";
const MAX_SIDE: f64 = 8192.0;
const MAX_ELEMENTS: usize = 2000;
const MAX_ATTRIBUTES: usize = 256;
const MAX_SELECTORS: usize = 500;
/// Of all of a game's art.
const MAX_PARTS: u32 = 5 * effort::MAX_PARTS;
const REMEMBERED_BYTES: u64 = 16 << 20;

/// Those that both painters draw alike, in a time that `Effort` bounds.
const ELEMENTS: &str = "svg g defs symbol use title desc metadata style path rect circle ellipse line polyline polygon \
    text tspan linearGradient radialGradient stop pattern marker clipPath mask filter feGaussianBlur feOffset feFlood \
    feBlend feColorMatrix feComposite feMerge feMergeNode feDropShadow";

/// Adds a file to a game's art.
pub fn add(all: &mut Vec<Art>, name: &str, source: &str) -> Result<(), Problem> {
    // Each match and each seek reads the same files again.
    static ADMITTED: LazyLock<Cache<String, Art>> = LazyLock::new(|| {
        Cache::builder().max_capacity(REMEMBERED_BYTES).weigher(|_, art: &Art| 2 * art.svg.len() as u32).build()
    });
    let art = ADMITTED.try_get_with_by_ref(source, || read(source)).map_err(|problem| Problem::clone(&problem))?;
    all.push(Art { name: name.into(), ..art });
    if all.iter().map(|art| art.effort.parts).sum::<u32>() > MAX_PARTS {
        return Err(Problem::new(format!("the game's art has more than {MAX_PARTS} points")).help("simplify its paths"));
    }
    Ok(())
}

fn read(source: &str) -> Result<Art, Problem> {
    check_before_parsing(source)?;
    let document = Document::parse_with_options(source, ParsingOptions { allow_dtd: true, ..Default::default() })
        .map_err(|error| format!("it is not well-formed XML: {error}"))?;
    let root = document.root_element();
    if root.tag_name().name() != "svg" {
        return Err("it does not start with `<svg>`".into());
    }
    for element in root.descendants().filter(Node::is_element) {
        check_element(element).map_err(|problem| {
            let line = document.text_pos_at(element.range().start).row;
            Problem { message: format!("line {line}: {}", problem.message), ..problem }
        })?;
    }
    let sheets = root.descendants().filter(|node| node.tag_name().name() == "style").flat_map(|style| style.children());
    check_sheet(&sheets.filter_map(|child| child.text()).collect::<String>(), &References::check(root)?)?;

    let view_box @ [_, _, width, height] = view_box(root)
        .ok_or_else(|| Problem::new("it has no size").help("give `<svg>` a `viewBox`, such as \"0 0 32 32\""))?;
    if ![width, height].iter().all(|side| (0.01..=MAX_SIDE).contains(side)) {
        return Err(format!("it is {width} by {height}; a side may be up to {MAX_SIDE}").into());
    }
    let svg = stretchable(source, root, view_box);
    let effort = Effort::of(&tree::to_measure(&svg).map_err(|error| format!("it cannot be drawn: {error}"))?)?;
    Ok(Art { name: String::new(), svg, width, height, frames: 1, effort })
}

/// The parser recurses, and compares each attribute with every other.
fn check_before_parsing(source: &str) -> Result<(), Problem> {
    if source.contains("<!ENTITY") {
        return Err(Problem::new("it declares XML entities").help("save it as plain SVG"));
    }
    if source.matches('<').count() - source.matches("</").count() > MAX_ELEMENTS {
        return Err(format!("it has more than {MAX_ELEMENTS} elements").into());
    }
    if source.split('<').any(|tag| tag.matches('=').count() > MAX_ATTRIBUTES) {
        return Err(format!("an element has more than {MAX_ATTRIBUTES} attributes").into());
    }
    Ok(())
}

/// The root element alone, set to fill whatever size it is drawn at.
fn stretchable(source: &str, root: Node, [x, y, width, height]: [f64; 4]) -> String {
    let range = root.range();
    let mut svg = source[range.clone()].to_owned();
    let replaced =
        root.attributes().filter(|it| matches!(it.name(), "width" | "height" | "viewBox" | "preserveAspectRatio"));
    for attribute in replaced.rev() {
        svg.replace_range(attribute.range().start - range.start..attribute.range().end - range.start, "");
    }
    let namespace = if root.default_namespace().is_none() { format!(r#" xmlns="{NAMESPACE}""#) } else { String::new() };
    let size =
        format!(r#"viewBox="{x} {y} {width} {height}" width="{width}" height="{height}" preserveAspectRatio="none""#);
    let after_name = svg.find([' ', '\t', '\r', '\n', '/', '>']).unwrap_or(svg.len());
    svg.insert_str(after_name, &format!("{namespace} {size}"));
    svg
}

fn view_box(root: Node) -> Option<[f64; 4]> {
    let number =
        |text: &str| text.trim().trim_end_matches("px").parse::<f64>().ok().filter(|number| number.is_finite());
    match root.attribute("viewBox") {
        Some(text) => {
            let parts = text.split([' ', ',', '\t', '\n']).filter(|part| !part.is_empty());
            parts.map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
        }
        None => Some([0.0, 0.0, number(root.attribute("width")?)?, number(root.attribute("height")?)?]),
    }
}

fn check_element(element: Node) -> Result<(), Problem> {
    let name = element.tag_name().name();
    if name == "script" || element.attributes().any(|it| it.namespace().is_none() && it.name().starts_with("on")) {
        return Err("art cannot have scripts".into());
    }
    // What editors add in their own namespaces is never drawn.
    if element.tag_name().namespace().is_some_and(|namespace| namespace != NAMESPACE) {
        return Ok(());
    }
    if !ELEMENTS.split(' ').any(|allowed| allowed == name) {
        let help = match name {
            "image" => "trace the picture into paths; in Inkscape, Path > Trace Bitmap",
            _ => "turn it into paths; in Inkscape, Path > Object to Path",
        };
        return Err(Problem::new(format!("art cannot have `<{name}>`")).help(help));
    }
    references::of(element).try_for_each(|(_, target)| check_inside(target))
}

fn check_inside(target: &str) -> Result<(), Problem> {
    let outside = || Problem::new("art cannot refer to other files").help("references must start with `#`");
    target.starts_with('#').then_some(()).ok_or_else(outside)
}

fn check_sheet(sheet: &str, references: &References) -> Result<(), Problem> {
    let targets = || references::urls(sheet).map(|(_, target)| target);
    targets().chain(sheet.matches("@import")).try_for_each(check_inside)?;
    // `References` cannot follow these through a style sheet.
    let repeated = targets().any(|target| references.targets(target).iter().any(references::repeats));
    let property = ["mask", "filter", "clip-path"].into_iter().find(|property| sheet.contains(property));
    if let Some(what) = property.map(|name| format!("`{name}`")).or(repeated.then(|| "a pattern or marker".into())) {
        return Err(Problem::new(format!("{what} cannot be set in `<style>`")).help("make it an attribute"));
    }
    // Each selector is tried on each element, and each further word of it on each ancestor.
    let (before, comments) = sheet.split_once("/*").unwrap_or((sheet, ""));
    let after = comments.split("/*").map(|rest| rest.split_once("*/").map_or(rest, |(_, rules)| rules));
    let rules = [before].into_iter().chain(after).collect::<Vec<_>>().join(" ");
    let selectors = rules.split('}').filter_map(|rule| rule.split_once('{')).flat_map(|(list, _)| list.split(','));
    if selectors.enumerate().any(|(index, selector)| index == MAX_SELECTORS || selector.split_whitespace().count() > 3)
    {
        let problem = Problem::new(format!("`<style>` has over {MAX_SELECTORS} selectors, or one of over 3 words"));
        return Err(problem.help("use attributes instead"));
    }
    Ok(())
}
