//! The browser's files, embedded in the binary.

mod link;

use std::borrow::Cow;

use rust_embed::Embed;

#[derive(Embed)]
#[folder = "src/web"]
#[exclude = "*.rs"]
struct Embedded;

pub struct File {
    pub bytes: Cow<'static, [u8]>,
    pub media_type: String,
}

/// The file at `path` under `src/web`. A page's script comes with all that it imports.
pub fn file(path: &str) -> Option<File> {
    let file = read(path)?;
    if !(path.starts_with("pages/") && path.ends_with(".js")) {
        return Some(file);
    }
    let script = link::link(path, &|path| String::from_utf8(read(path)?.bytes.into()).ok())
        .unwrap_or_else(|error| format!("throw new Error({:?});", format!("{error:#}")));
    Some(File { bytes: script.into_bytes().into(), ..file })
}

/// A debug build reads the file afresh.
fn read(path: &str) -> Option<File> {
    let plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if !path.split('/').all(plain) || path.to_ascii_lowercase().ends_with(".rs") {
        return None;
    }
    let file = Embedded::get(path)?;
    let media_type = match file.metadata.mimetype() {
        text if text.starts_with("text/") => format!("{text}; charset=utf-8"),
        other => other.into(),
    };
    Some(File { bytes: file.data, media_type })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_s_script_links() {
        let scripts: Vec<_> =
            Embedded::iter().filter(|path| path.starts_with("pages/") && path.ends_with(".js")).collect();
        assert!(!scripts.is_empty());
        for path in scripts {
            let script = String::from_utf8(file(&path).unwrap().bytes.into()).unwrap();
            assert!(script.starts_with("const modules"), "{script}");
        }
    }
}
