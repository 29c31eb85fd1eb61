//! Which SVG files are admitted as art.

use grandstand::render::{Painter, Picture};

use super::*;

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
        (svg("<pattern/>"), "<pattern>"),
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
    let picture = |source: &str| {
        let view = view_of("scene.field({ width = 10, height = 10 }) scene.sprite({ art = 'a', x = 5, y = 5 })");
        let stage = staged(&game_with(&[("view.lua", &view), ("art/a.svg", source)]), 0);
        assert_eq!(stage.frame().view_error, None);
        Painter::new().paint(&Picture::new(stage.frame(), stage.assets(), 40, 40))
    };
    let clean = picture(&svg(r##"<circle cx="5" cy="5" r="4" fill="#f80"/>"##));
    assert_eq!(clean.pixel(20, 20).unwrap().red(), 255);
    assert!(picture(&saved.replace('\n', "\r\n")) == clean);
}
