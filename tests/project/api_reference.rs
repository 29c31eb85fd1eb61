//! `docs/api.md` is made from the type stubs that `grandstand new` writes.

use grandstand::script::STUBS;

use crate::{read, root};

/// Splits `TYPE words…` after the type, which may have spaces inside brackets and after `:` or `,`.
fn split_type(text: &str) -> (&str, &str) {
    let (mut depth, mut last) = (0, ' ');
    let end = text.find(|c: char| {
        depth += i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c));
        let ends = c == ' ' && depth == 0 && !":,".contains(last);
        last = c;
        ends
    });
    text.split_at(end.unwrap_or(text.len()))
}

/// A paragraph of a stub declares one class, alias or function.
fn section(paragraph: &str) -> Option<String> {
    let (mut title, mut prose, mut rows) = (None, String::new(), String::new());
    let mut row = |name: &str, rest: &str| {
        let (kind, doc) = split_type(rest);
        rows += &format!("| {name} | `{}` | {} |\n", kind.replace('|', "\\|"), doc.trim().trim_start_matches("# "));
    };
    for line in paragraph.lines() {
        match line.strip_prefix("---@").and_then(|tag| tag.split_once(' ')) {
            Some(("class", name)) => title = Some(name.to_owned()),
            Some(("alias", rest)) => {
                let (name, kind) = rest.split_once(' ')?;
                title = Some(name.into());
                row("", kind);
            }
            Some(("field" | "param", rest)) => {
                rest.split_once(' ').map(|(name, rest)| row(&format!("`{name}`"), rest))?
            }
            Some(("return", rest)) => row("returns", rest),
            Some(_) => {}
            None => match line.strip_prefix("function ") {
                Some(signature) => title = Some(format!("`{}`", signature.trim_end_matches(" end"))),
                None => prose.extend(
                    line.strip_prefix("---").filter(|text| !text.starts_with('@')).map(|text| format!("{text}\n")),
                ),
            },
        }
    }
    let gap = if prose.is_empty() { "" } else { "\n" };
    let table = if rows.is_empty() { String::new() } else { format!("| | type | |\n|---|---|---|\n{rows}") };
    Some(format!("\n## {}\n\n{prose}{gap}{table}", title?))
}

#[test]
fn the_api_reference_is_current() {
    let mut page = "# Lua API\n\n<!-- Made from src/script/api.d.lua by `UPDATE=1 cargo test --test project api_reference`. -->\n\n\
        A `?` marks what may be left out. [scripting.md](scripting.md) explains how these fit together, and\n\
        [view.md](view.md#reference) has the functions of `scene`.\n"
        .to_owned();
    page.extend(STUBS.split("\n\n").filter_map(section));
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(root().join("docs/api.md"), &page).unwrap();
    }
    assert!(read("docs/api.md") == page, "run this test with UPDATE=1");
}
