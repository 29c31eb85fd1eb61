//! Reading Lua values in place, with no copy.

use std::cmp::Ordering;
use std::marker::PhantomData;

use mlua::ffi;
use serde_json::Value as Json;

use super::layout::{RawTable, Value};

/// A Lua value. It is lent only while Lua stands still.
#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    Text(&'a [u8]),
    Table(Table<'a>),
    /// A function or a coroutine, by the name of its type.
    Other(&'static str),
}

#[derive(Clone, Copy)]
pub struct Table<'a>(pub(super) RawTable, PhantomData<&'a ()>);

/// Whole numbers have no fraction, and the infinities, which JSON lacks, are strings.
pub fn json_number(number: f64) -> Json {
    if number.is_infinite() {
        Json::from(if number > 0.0 { "Infinity" } else { "-Infinity" })
    } else if number == (number as i64) as f64 && number.abs() < 9e15 {
        Json::from(number as i64)
    } else {
        Json::from(number)
    }
}

impl<'a> Datum<'a> {
    #[inline]
    pub(super) fn of(value: &'a Value) -> Datum<'a> {
        if let Some(number) = value.number() {
            Datum::Number(number)
        } else if let Some(text) = value.text() {
            Datum::Text(text)
        } else if let Some(table) = value.table() {
            Datum::Table(Table::new(table))
        } else if let Some(boolean) = value.boolean() {
            Datum::Bool(boolean)
        } else {
            Datum::of_kind(value.kind())
        }
    }

    fn of_kind(kind: i32) -> Datum<'a> {
        match kind {
            ffi::LUA_TNIL => Datum::Nil,
            ffi::LUA_TFUNCTION => Datum::Other("function"),
            ffi::LUA_TTHREAD => Datum::Other("coroutine"),
            _ => Datum::Other("userdata"),
        }
    }

    pub fn type_name(self) -> &'static str {
        match self {
            Datum::Nil => "nil",
            Datum::Bool(_) => "boolean",
            Datum::Number(_) => "number",
            Datum::Text(_) => "string",
            Datum::Table(_) => "table",
            Datum::Other(name) => name,
        }
    }

    #[inline]
    pub fn is_nil(self) -> bool {
        matches!(self, Datum::Nil)
    }

    #[inline]
    pub fn truthy(self) -> bool {
        !matches!(self, Datum::Nil | Datum::Bool(false))
    }

    #[inline]
    pub fn number(self) -> Option<f64> {
        if let Datum::Number(number) = self { Some(number) } else { None }
    }

    #[inline]
    pub fn text(self) -> Option<&'a str> {
        if let Datum::Text(bytes) = self { std::str::from_utf8(bytes).ok() } else { None }
    }

    #[inline]
    pub fn table(self) -> Option<Table<'a>> {
        if let Datum::Table(table) = self { Some(table) } else { None }
    }

    /// The value for a message: a short one itself, any other by its type.
    pub fn describe(self) -> String {
        match self {
            Datum::Nil => "nil".into(),
            Datum::Bool(value) => value.to_string(),
            Datum::Number(number) if number.is_nan() => "NaN".into(),
            Datum::Number(number) if number.abs() >= 1e15 => format!("{number:e}"),
            Datum::Number(number) => number.to_string(),
            Datum::Text(bytes) if bytes.len() <= 64 => format!("\"{}\"", String::from_utf8_lossy(bytes)),
            other => format!("a {}", other.type_name()),
        }
    }

    /// The value as JSON, in the same encoding as a match's state.
    pub fn to_json(self) -> Result<Json, String> {
        super::state::to_json(self, "it").map_err(|fault| fault.problem.message)
    }

    /// Bytes that are the same for equal values. They stop short at anything that is not plain data.
    pub fn encoded(self) -> Vec<u8> {
        // Room for a usual node of a scene.
        let mut bytes = Vec::with_capacity(256);
        match self {
            Datum::Table(table) => drop(super::state::encode(table, &mut bytes)),
            other => bytes.extend(other.describe().bytes()),
        }
        bytes
    }

    /// Whether `pairs` can put this key in an order that does not depend on addresses.
    pub(super) fn is_ordered(self) -> bool {
        matches!(self, Datum::Number(_) | Datum::Text(_) | Datum::Bool(_))
    }

    /// The order of keys: numbers ascending, then strings by their bytes, then false and true.
    #[inline]
    pub(super) fn key_order(self, other: Datum) -> Ordering {
        let class = |key| match key {
            Datum::Number(_) => 0,
            Datum::Text(_) => 1,
            Datum::Bool(false) => 2,
            Datum::Bool(true) => 3,
            _ => 4,
        };
        match (self, other) {
            (Datum::Number(a), Datum::Number(b)) => a.partial_cmp(&b).unwrap_or(Ordering::Equal),
            (Datum::Text(a), Datum::Text(b)) => a.first().cmp(&b.first()).then_with(|| a.cmp(b)),
            _ => class(self).cmp(&class(other)),
        }
    }
}

impl<'a> Table<'a> {
    #[inline]
    pub(super) fn new(raw: RawTable) -> Table<'a> {
        Table(raw, PhantomData)
    }

    /// Keys and values, in an order that may differ between runs.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (Datum<'a>, Datum<'a>)> {
        let listed = self.0.array().iter().enumerate().filter(|(_, value)| !value.is_nil());
        let listed = listed.map(|(index, value)| (Datum::Number((index + 1) as f64), Datum::of(value)));
        listed.chain(self.0.used_nodes().map(|node| (Datum::of(&node.key), Datum::of(&node.value))))
    }

    /// Keys and values, in the order of `pairs`.
    pub fn sorted(self) -> Vec<(Datum<'a>, Datum<'a>)> {
        let mut entries: Vec<_> = self.entries().collect();
        entries.sort_unstable_by(|a, b| a.0.key_order(b.0));
        entries
    }

    /// `t[index]`, counted from 1.
    #[inline]
    pub fn at(self, index: usize) -> Datum<'a> {
        Datum::of(self.0.at(index))
    }

    /// `t[index]` if it is a number: the quickest way through a list of coordinates.
    #[inline]
    pub fn number_at(self, index: usize) -> Option<f64> {
        self.0.at(index).number()
    }

    /// `t[1]`, `t[2]`, … up to `#t`.
    pub fn items(self) -> impl Iterator<Item = Datum<'a>> {
        (1..=self.len().min(self.0.array().len() + self.0.nodes().len())).map(move |index| self.at(index))
    }

    /// `#t`. With holes it is still a function of the contents alone: double until a nil, then bisect.
    #[inline]
    pub fn len(self) -> usize {
        let (mut present, mut absent) = (0, 1);
        while absent < 1 << 30 && !self.0.at(absent).is_nil() {
            (present, absent) = (absent, absent * 2);
        }
        while absent - present > 1 {
            let middle = (present + absent) / 2;
            (present, absent) = if self.0.at(middle).is_nil() { (present, middle) } else { (middle, absent) };
        }
        present
    }

    /// How many entries it has, with keys of any kind.
    #[inline]
    pub fn count(self) -> usize {
        self.0.array().iter().filter(|value| !value.is_nil()).count() + self.0.used_nodes().count()
    }

    /// Whether its keys are 1..n.
    pub fn is_list(self) -> bool {
        self.is_list_of(self.count())
    }

    #[inline]
    pub(super) fn is_list_of(self, count: usize) -> bool {
        (1..count + 1).all(|index| !self.0.at(index).is_nil())
    }

    pub fn is_empty(self) -> bool {
        self.entries().next().is_none()
    }

    /// `t.name`, by a search through all of its fields.
    #[inline]
    pub fn field(self, name: &str) -> Datum<'a> {
        let node = self.0.used_nodes().find(|node| node.key.text() == Some(name.as_bytes()));
        node.map_or(Datum::Nil, |node| Datum::of(&node.value))
    }
}
