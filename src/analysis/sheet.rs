//! Rows of values as CSV that is safe to open in a spreadsheet or print in a terminal.

use serde_json::Value;

use crate::model::printable;

/// Numbers stay numbers, null is an empty cell, and a list or an object is its JSON.
pub fn csv(rows: impl IntoIterator<Item = Vec<Value>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(cell)).expect("a Vec takes any write");
    }
    writer.into_inner().expect("a Vec takes any write")
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => inert(text),
        Value::Number(number) => {
            number.as_f64().filter(|_| number.is_f64()).map_or(number.to_string(), |n| n.to_string())
        }
        other => inert(&other.to_string()),
    }
}

/// Spreadsheets run a cell that starts with one of these signs, or with its full-width form, as a formula.
fn inert(text: &str) -> String {
    let runs =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) || text.starts_with(['\t', '\n']);
    format!("{}{}", if runs { "'" } else { "" }, printable(text))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_cannot_run_and_numbers_stay_numbers() {
        let row = json!(["=1+1", " @SUM(A1)", "-x", "\u{1b}[2J", "a,\"b\"", "桜", -5, 2.0, 0.5, null, [1]]);
        let text = String::from_utf8(csv([row.as_array().unwrap().clone()])).unwrap();
        assert_eq!(text, "'=1+1,' @SUM(A1),'-x,\u{fffd}[2J,\"a,\"\"b\"\"\",桜,-5,2,0.5,,[1]\n");
    }
}
