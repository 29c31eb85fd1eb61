//! Admits an SVG file as art. A replay carries its art, so this may be a stranger's.

use std::collections::HashMap;

use resvg::usvg::roxmltree::{Document, Node, NodeId, ParsingOptions};

use super::Art;
use crate::model::Problem;

const NAMESPACE: &str = "http://www.w3.org/2000/svg";
const MAX_SIDE: f64 = 8192.0;
const MAX_ELEMENTS: usize = 2000;
const MAX_DEPTH: usize = 32;
/// Elements drawn, with every reference followed.
const MAX_DRAWN: usize = 10_000;

/// Those that both painters draw alike, in a time that their size bounds.
const ELEMENTS: &str = "svg g defs symbol use title desc metadata style path rect circle ellipse line polyline polygon \
    text tspan linearGradient radialGradient stop clipPath mask filter feGaussianBlur feOffset feFlood feBlend \
    feColorMatrix feComposite feMerge feMergeNode feDropShadow";

pub fn read(name: &str, source: &str) -> Result<Art, Problem> {
    if source.contains("<!ENTITY") {
        return Err(Problem::new("it declares XML entities").help("save it as plain SVG"));
    }
    // Before parsing, because the parser recurses.
    if source.matches('<').count() - source.matches("</").count() > MAX_ELEMENTS {
        return Err(format!("it has more than {MAX_ELEMENTS} elements").into());
    }
    let document = Document::parse_with_options(source, ParsingOptions { allow_dtd: true, ..Default::default() })
        .map_err(|error| format!("it is not well-formed XML: {error}"))?;
    let root = document.root_element();
    if root.tag_name().name() != "svg" {
        return Err("it does not start with `<svg>`".into());
    }
    for element in root.descendants().filter(Node::is_element) {
        check(element).map_err(|problem| {
            let line = document.text_pos_at(element.range().start).row;
            Problem { message: format!("line {line}: {}", problem.message), ..problem }
        })?;
    }
    let mut by_id: HashMap<&str, Vec<Node>> = HashMap::new();
    root.descendants()
        .filter_map(|node| Some((node.attribute("id")?, node)))
        .for_each(|(id, node)| by_id.entry(id).or_default().push(node));
    drawn(root, &by_id, &mut HashMap::new(), 0)?;

    let [x, y, width, height] = view_box(root)
        .ok_or_else(|| Problem::new("it has no size").help("give `<svg>` a `viewBox`, such as \"0 0 32 32\""))?;
    if ![width, height].iter().all(|side| (0.01..=MAX_SIDE).contains(side)) {
        return Err(format!("it is {width} by {height}; a side may be up to {MAX_SIDE}").into());
    }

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
    Ok(Art { name: name.into(), svg, width, height, frames: 1 })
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

/// What the `url(…)`s in a text point at.
fn urls(text: &str) -> impl Iterator<Item = &str> {
    text.split("url(").skip(1).map(|rest| rest.split(')').next().unwrap_or("").trim_matches([' ', '"', '\'']))
}

fn references<'a>(element: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    element.attributes().flat_map(|it| urls(it.value()).chain((it.name() == "href").then_some(it.value())))
}

fn check(element: Node) -> Result<(), Problem> {
    let name = element.tag_name().name();
    if name == "script" || element.attributes().any(|it| it.namespace().is_none() && it.name().starts_with("on")) {
        return Err("art cannot have scripts".into());
    }
    // What editors add in their own namespaces is never drawn.
    if element.tag_name().namespace().is_some_and(|namespace| namespace != NAMESPACE) {
        return Ok(());
    }
    if !ELEMENTS.split(' ').any(|allowed| allowed == name) {
        return Err(Problem::new(format!("art cannot have `<{name}>`")).help("turn it into shapes and gradients"));
    }
    let sheet: String = element.children().filter(|_| name == "style").filter_map(|child| child.text()).collect();
    if sheet.contains("@import") || references(element).chain(urls(&sheet)).any(|target| !target.starts_with('#')) {
        return Err(Problem::new("art cannot refer to other files").help("references must start with `#`"));
    }
    // `drawn` cannot follow these through a style sheet.
    if let Some(property) = ["mask", "filter", "clip-path"].iter().find(|property| sheet.contains(*property)) {
        return Err(Problem::new(format!("`{property}` cannot be set in `<style>`")).help("make it an attribute"));
    }
    Ok(())
}

/// How many elements it takes to draw this one. A few nested references can make that billions.
fn drawn(
    element: Node,
    by_id: &HashMap<&str, Vec<Node>>,
    known: &mut HashMap<NodeId, usize>,
    depth: usize,
) -> Result<usize, Problem> {
    if depth > MAX_DEPTH {
        return Err(format!("its groups and references go round, or nest more than {MAX_DEPTH} deep").into());
    }
    if let Some(count) = known.get(&element.id()) {
        return Ok(*count);
    }
    let targets = references(element).filter_map(|target| by_id.get(target.strip_prefix('#')?)).flatten().copied();
    let mut count = 1;
    for part in element.children().filter(Node::is_element).chain(targets) {
        count += drawn(part, by_id, known, depth + 1)?;
        if count > MAX_DRAWN {
            return Err(format!("its references draw more than {MAX_DRAWN} elements").into());
        }
    }
    known.insert(element.id(), count);
    Ok(count)
}
