//! Strangers' text made safe to show, and scores and times as a scoreboard shows them.

use std::borrow::Cow;

use super::Tick;

/// Text from a script, a replay or a person, made safe for a terminal. Line breaks and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

/// Likewise for a cell or a line of its own, where a line break could fake another row.
pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// In whole seconds.
pub fn clock_text(tick: Tick, tick_rate: u32) -> String {
    tick.clock(tick_rate).split('.').next().unwrap_or_default().into()
}

pub fn score_text(score: f64) -> String {
    if score.abs() < 1e9 { ((score * 100.0).round() / 100.0 + 0.0).to_string() } else { format!("{score:.2e}") }
}
