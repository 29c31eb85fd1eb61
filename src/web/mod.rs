//! The browser's files, embedded in the binary.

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

/// The file at `path` under `src/web`. A debug build reads it afresh, from the folder in `GRANDSTAND_WEB` if that is set.
pub fn file(path: &str) -> Option<File> {
    let plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if !path.split('/').all(plain) || path.to_ascii_lowercase().ends_with(".rs") {
        return None;
    }
    let file = match std::env::var_os("GRANDSTAND_WEB").filter(|_| cfg!(debug_assertions)) {
        Some(folder) => rust_embed::utils::read_file_from_fs(&std::path::Path::new(&folder).join(path)).ok()?,
        None => Embedded::get(path)?,
    };
    let media_type = match file.metadata.mimetype() {
        text if text.starts_with("text/") => format!("{text}; charset=utf-8"),
        other => other.into(),
    };
    Some(File { bytes: file.data, media_type })
}
