//! Writes the type stubs and the reference in `docs/view.md` from the tables of fields, and tests that both are current.

use std::fmt::Write;

use super::calls::{CALLS, COMMON, Form, Spec};
use super::declare::{Fields, MESH, VIEW, VOICE};

const START: &str =
    "<!-- Written by `UPDATE=1 cargo test --lib reference`, from src/scene/calls.rs and declare.rs. -->\n";

struct Row {
    name: &'static str,
    lua_type: String,
    required: bool,
    doc: String,
}

fn rows_of_call(specs: &[Spec]) -> Vec<Row> {
    let row = |spec: &Spec| {
        let lua_type = match spec.form {
            Form::Number { .. } => "number".into(),
            Form::Flag(_) => "boolean".into(),
            Form::Color(_) => "string|integer|false".into(),
            Form::Seat(_) => "integer|false".into(),
            Form::Choice(_, choices) => {
                choices.iter().map(|choice| format!("{choice:?}")).collect::<Vec<_>>().join("|")
            }
            Form::Blink => "boolean|number".into(),
            Form::Art | Form::Mesh | Form::Sound => "string".into(),
            Form::Key => "number|string".into(),
            Form::Late(_, lua_type) => lua_type.into(),
        };
        let default = match spec.form {
            Form::Number { default, .. } if default != 0.0 => {
                format!(" Default {}.", (default * 100.0).round() / 100.0)
            }
            _ => String::new(),
        };
        Row { name: spec.name, lua_type, required: spec.required, doc: format!("{}{default}", spec.doc) }
    };
    specs.iter().map(row).collect()
}

fn rows_of_declaration(fields: Fields) -> Vec<Row> {
    let row = |(name, lua_type, doc): &(&'static str, &str, &str)| Row {
        name,
        lua_type: (*lua_type).into(),
        required: false,
        doc: (*doc).into(),
    };
    fields.iter().map(row).collect()
}

/// Class name, what it is, and its fields.
fn declarations() -> [(&'static str, &'static str, Vec<Row>); 4] {
    [
        ("View", "What `view.lua` returns.", rows_of_declaration(VIEW)),
        ("Mesh", "An entry of `View.meshes`.", rows_of_declaration(MESH)),
        ("Voice", "One tone or noise of an entry of `View.sounds`.", rows_of_declaration(VOICE)),
        ("Node", "The fields of every call but `field`, `sound` and `shake`.", rows_of_call(COMMON)),
    ]
}

fn class_name(call: &str) -> String {
    format!("{}{}Node", call[..1].to_uppercase(), &call[1..])
}

fn stubs() -> Result<String, std::fmt::Error> {
    let mut text = String::from("---@meta\n");
    let mut class = |name: &str, doc: &str, rows: &[Row]| {
        writeln!(text, "\n---{doc}\n---@class {name}")?;
        rows.iter().try_for_each(|Row { name, lua_type, required, doc }| {
            writeln!(text, "---@field {name}{} {lua_type} {doc}", if *required { "" } else { "?" })
        })
    };
    declarations().iter().try_for_each(|(name, doc, rows)| class(name, doc, rows))?;
    for call in CALLS {
        let parent = if call.common { ": Node" } else { "" };
        class(&format!("{}{parent}", class_name(call.name)), call.doc, &rows_of_call(call.fields))?;
    }
    let functions = CALLS.iter().map(|call| {
        let lua_type =
            format!("fun(node: {}{})", class_name(call.name), if call.name == "sound" { "|string" } else { "" });
        Row { name: call.name, lua_type, required: true, doc: call.doc.into() }
    });
    class("Scene", "What `View.draw` draws with.", &functions.collect::<Vec<_>>())?;
    Ok(text)
}

fn reference() -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    let mut section = |title: &str, doc: &str, rows: &[Row]| {
        writeln!(text, "\n### {title}\n\n{doc}\n\n| Field | Type | Meaning |\n|---|---|---|")?;
        rows.iter().try_for_each(|Row { name, lua_type, required, doc }| {
            let lua_type = if lua_type.starts_with("fun(") { "function" } else { lua_type.trim_end_matches("|false") };
            let lua_type = lua_type.split('|').map(|part| format!("`{part}`")).collect::<Vec<_>>().join(", ");
            writeln!(text, "| `{name}` | {lua_type} | {}{doc} |", if *required { "Required. " } else { "" })
        })
    };
    declarations().iter().try_for_each(|(name, doc, rows)| section(name, doc, rows))?;
    CALLS
        .iter()
        .try_for_each(|call| section(&format!("`scene.{}`", call.name), call.doc, &rows_of_call(call.fields)))?;
    Ok(text)
}

fn assert_current(path: &str, wanted: impl Fn(&str) -> String) {
    let committed = std::fs::read_to_string(path).unwrap();
    let wanted = wanted(&committed);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, wanted).unwrap();
    } else {
        assert!(committed == wanted, "{path} is out of date: run `UPDATE=1 cargo test --lib reference`");
    }
}

#[test]
fn the_stubs_are_current() {
    assert_current("src/scene/view.d.lua", |_| stubs().unwrap());
}

#[test]
fn the_reference_is_current() {
    assert_current("docs/view.md", |page| {
        format!("{}{START}{}", page.split_once(START).unwrap().0, reference().unwrap())
    });
}
