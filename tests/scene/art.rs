//! Which SVG files are admitted as art.

use grandstand::render::{Painter, Picture};

use super::*;

const MARKER: &str = r#"<marker id="m"><rect width="1" height="1"/></marker>"#;
const WIDE_BLUR: &str =
    r#"<filter id="f" x="-2" y="-2" width="5" height="5"><feGaussianBlur stdDeviation="9"/></filter>"#;

/// At 4 pixels a unit, on black.
fn picture(source: &str) -> tiny_skia::Pixmap {
    let view =
        view_of("scene.field({ width = 10, height = 10, background = 0 }) scene.sprite({ art = 'a', x = 5, y = 5 })");
    let stage = staged(&game_with(&[("view.lua", &view), ("art/a.svg", source)]), 0);
    assert_eq!(stage.frame().view_error, None);
    Painter::new().paint(&Picture::new(stage.frame(), stage.assets(), 40, 40))
}

fn svg(inside: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10">{inside}</svg>"#)
}

#[test]
fn dangerous_art_is_refused_with_the_cause() {
    let level = |level: usize| {
        format!(r##"<g id="g{level}">{}</g>"##, format!(r##"<use href="#g{}"/>"##, level + 1).repeat(10))
    };
    for (source, wanted) in [
        (svg("<script>alert(1)</script>"), "scripts"),
        (svg(r#"<x:script xmlns:x="http://www.w3.org/1999/xhtml"/>"#), "scripts"),
        (svg(r#"<rect onload="alert(1)"/>"#), "scripts"),
        (svg(r#"<image href="secret.png"/>"#), "<image>"),
        (svg(r#"<x:g xmlns:x="urn:x"><image href="secret.png"/></x:g>"#), "<image>"),
        (svg("<foreignObject/>"), "<foreignObject>"),
        (svg("<animate/>"), "<animate>"),
        (svg(r##"<style>g { fill: url(#p) }</style><pattern id="p"/>"##), "pattern or marker"),
        (svg("<style>g g g g g a { fill: red }</style>"), "over 3 words"),
        (svg(&format!("<style>{}</style>", "a { fill: red }".repeat(501))), "500 selectors"),
        (svg(&format!("<text>{}</text>", "a".repeat(5000))), "paths and text"),
        (svg(&format!(r##"{MARKER}<g marker-mid="url(#m)"><path d="M0 0{}"/></g>"##, "h1".repeat(9000))), "10000"),
        (svg(&format!(r##"<g style="marker: url(#m)">{MARKER}</g>"##)), "go round"),
        (svg(r#"<path d="M0 0H10" stroke="red" stroke-width="0.001" stroke-dasharray="0.00001"/>"#), "dashes"),
        (svg(&format!(r#"<path d="M0 0{}"/>"#, "l.001 .001l-.001 0".repeat(20_000))), "in one path"),
        (svg(&r#"<rect width="10" height="10"/>"#.repeat(1100)), "1024 times over"),
        (
            svg(&format!(r##"{WIDE_BLUR}{}"##, r##"<rect width="9" height="9" filter="url(#f)"/>"##.repeat(9))),
            "times over",
        ),
        (svg(r#"<use href="other.svg#a"/>"#), "other files"),
        (svg(r#"<rect style="fill: url('other.svg#a')"/>"#), "other files"),
        (svg("<style>@import 'other.css';</style>"), "other files"),
        (format!(r#"<!DOCTYPE svg [<!ENTITY a "b">]>{}"#, svg("")), "entities"),
        (r#"<svg width="100000" height="100000"/>"#.into(), "up to 8192"),
        ("<svg/>".into(), "viewBox"),
        ("<svg".into(), "well-formed"),
        (svg(&(0..9).map(level).collect::<String>()), "more than 10000"),
        (svg(r##"<g id="a"><use href="#a"/></g>"##), "go round"),
        (svg(&format!("{}{}", "<g>".repeat(1990), "</g>".repeat(1990))), "32 deep"),
        (svg(&"<g>".repeat(20_000)), "2000 elements"),
    ] {
        let error = failure(&[("view.lua", &view_of("")), ("art/bad.svg", &source)]).to_string();
        assert!(error.contains("art/bad.svg") && error.contains(wanted), "{wanted}: {error}");
    }
}

#[test]
fn an_editors_extras_change_nothing() {
    let saved = r##"<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd">
<!-- 絵 -->
<svg
	width="2.6mm" height="2.6mm" viewBox="0,0,10,10" inkscape:version="1.3" sodipodi:docname="絵.svg"
	xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"
	xmlns:sodipodi="http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
	<sodipodi:namedview id="base" pagecolor="#ffffff"><inkscape:grid type="xygrid"/></sodipodi:namedview>
	<metadata><rdf:RDF><rdf:Description rdf:resource="http://purl.org/dc/dcmitype/StillImage"/></rdf:RDF></metadata>
	<g inkscape:label="Layer 1"><circle cx="5" cy="5" r="4" style="fill:#ff8800"/></g>
</svg>"##;
    let clean = picture(&svg(r##"<circle cx="5" cy="5" r="4" fill="#f80"/>"##));
    assert_eq!(clean.pixel(20, 20).unwrap().red(), 255);
    assert!(picture(&saved.replace('\n', "\r\n")) == clean);
}

#[test]
fn inkscapes_arrowheads_patterns_and_shadows_are_drawn() {
    let drawn = picture(&svg(r##"<defs xmlns:xlink="http://www.w3.org/1999/xlink">
  <marker id="Triangle" style="overflow:visible" refX="0" refY="0" orient="auto-start-reverse" markerWidth="1"
    markerHeight="1" viewBox="0 0 1 1" preserveAspectRatio="xMidYMid">
    <path style="fill:context-stroke;fill-rule:evenodd" d="M 3,0 0,2 V -2 Z"/></marker>
  <pattern id="pattern2" xlink:href="#Strips1_1" patternTransform="scale(2)"/>
  <pattern id="Strips1_1" patternUnits="userSpaceOnUse" width="2" height="1" patternTransform="scale(10,10)">
    <rect style="fill:#00ff00;stroke:none" x="0" y="-0.5" width="1" height="2"/></pattern>
  <filter id="filter9" style="color-interpolation-filters:sRGB" x="-0.1" y="-0.1" width="3" height="1.2">
    <feFlood flood-color="#0000ff" result="flood"/><feComposite in="flood" in2="SourceGraphic" operator="in"/>
    <feGaussianBlur stdDeviation="0.01"/><feOffset dx="3" result="offset"/>
    <feComposite in="SourceGraphic" in2="offset" operator="over"/></filter>
</defs>
<style>/* What other editors write, with their classes */ .cls-1, g > .cls-2 { fill: #fff }</style>
<path style="fill:none;stroke:#ff0000;stroke-width:1;marker:none;marker-end:url(#Triangle)" d="M 0,2 H 6"/>
<rect style="fill:url(#pattern2)" y="5" width="10" height="2"/>
<rect class="cls-1" style="filter:url(#filter9)" y="8" width="2" height="2"/>"##));
    let color = |(x, y)| drawn.pixel(x, y).map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).unwrap();
    let (arrowhead, stripe, gap, shape, shadow) = ((26, 4), (20, 24), (12, 24), (4, 36), (16, 36));
    assert_eq!(
        [arrowhead, stripe, gap, shape, shadow].map(color),
        [[255, 0, 0], [0, 255, 0], [0; 3], [255; 3], [0, 0, 255]]
    );
}
