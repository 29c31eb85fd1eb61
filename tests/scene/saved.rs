//! A game's folder as people's editors and systems save it.

use grandstand::render::{Painter, Picture};
use tiny_skia::Pixmap;

use super::*;

const ART: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>
<!-- café -->
<svg viewBox=\"0 0
  10 10\">
  <path fill=\"#f80\" d=\"M0 0
  H10 V10z\"/>
</svg>
";
const VIEW: &str = "local caption = require('légende')
return { draw = function(scene)
  scene.field({ width = 10, height = 10 }) -- café
  scene.sprite({ art = 'café 絵', x = 5, y = 5 })
  scene.text({ text = caption, x = 5, y = 8, size = 2 })
end }
";
/// macOS spells the accent in a file's name apart from its letter.
const ART_PATH: &str = "art/cafe\u{301} 絵.svg";

/// Writes each file as `save` gives it, from its path and its text.
fn picture(save: impl Fn(&str, &str) -> Vec<u8>) -> anyhow::Result<Pixmap> {
    let home = tempfile::Builder::new().prefix("Jeux de Zoë ").tempdir()?;
    let folder = home.path().join("鬼ごっこ");
    std::fs::create_dir_all(folder.join("art"))?;
    let caption = "-- café\nreturn [[\né\n]]\n";
    for (path, text) in [("rules.lua", RULES), ("view.lua", VIEW), ("légende.lua", caption), (ART_PATH, ART)] {
        std::fs::write(folder.join(path), save(path, text))?;
    }
    let stage = staged(&Catalog::new(Some(home.path()))?.load("鬼ごっこ")?, 1);
    assert_eq!(stage.frame().view_error, None);
    assert_eq!(of_kind(stage.frame(), Kind::Text)[0].text(), "é\n");
    Ok(Painter::new().paint(&Picture::new(stage.frame(), stage.assets(), 40, 40)))
}

#[test]
fn marks_line_ends_and_tabs_change_nothing() {
    let clean = picture(|_, text| text.into()).unwrap();
    assert_eq!(clean.pixel(30, 10).unwrap().red(), 255);
    let editors: [fn(&str) -> String; 5] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace("  ", "\t"),
        |text| text.trim_end().into(),
    ];
    for editor in editors {
        assert!(picture(|_, text| editor(text).into()).unwrap() == clean, "{:?}", editor(VIEW));
    }
}

#[test]
fn another_encoding_is_named_with_its_file() {
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [(Encode, &str); 3] = [
        (|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16"),
        (|text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(), "UTF-16"),
        (|text| text.chars().map(|character| character as u8).collect(), "Latin-1"),
    ];
    for (file, (encode, name)) in ["légende.lua", ART_PATH].iter().flat_map(|file| encodings.map(|it| (file, it))) {
        let error = picture(|path, text| if path == *file { encode(text) } else { text.into() }).unwrap_err();
        let (error, stem) = (format!("{error:#}"), file.trim_start_matches("art/"));
        assert!(error.contains(stem) && error.contains(name) && error.contains("as UTF-8"), "{error}");
    }
}
