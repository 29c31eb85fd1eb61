//! Walks a match's state in one fixed order: to check that it is plain data, to digest it, and to encode it as JSON.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::datum::{Datum, Table, json_number};
use super::layout::{RawTable, Value};
use crate::model::Problem;

const MAX_DEPTH: u32 = 500;
/// A string counts as one value for each 16 of its bytes.
const MAX_VALUES: usize = 2_000_000;
const USUAL_TABLE_BYTES: usize = 128;

/// Why a value is not plain data.
pub struct Fault {
    pub problem: Problem,
    /// The keys that lead to it.
    pub keys: Vec<String>,
    /// A function, whose line is worth naming.
    pub function: Option<Value>,
}

/// A table, at the place nearest to the root where it is found.
struct Home<'a> {
    table: Table<'a>,
    parent: usize,
    key: Datum<'a>,
    depth: u32,
    is_list: OnceCell<bool>,
}

impl<'a> Home<'a> {
    fn new(table: Table<'a>, parent: usize, key: Datum<'a>, depth: u32) -> Home<'a> {
        Home { table, parent, key, depth, is_list: OnceCell::new() }
    }

    fn is_list(&self) -> bool {
        *self.is_list.get_or_init(|| self.table.is_list())
    }
}

struct Walk<'a> {
    name: &'a str,
    homes: Vec<Home<'a>>,
    numbers: FxHashMap<RawTable, usize>,
}

impl<'a> Walk<'a> {
    /// Goes breadth first, and appends to `bytes` an encoding that is the same for equal states.
    fn run(root: Table<'a>, name: &'a str, bytes: &mut Vec<u8>) -> Result<Walk<'a>, Fault> {
        // A buffer that is used again tells how large the state was before.
        let tables = bytes.capacity() / USUAL_TABLE_BYTES;
        let numbers = FxHashMap::with_capacity_and_hasher(tables, Default::default());
        let mut walk = Walk { name, homes: Vec::with_capacity(tables), numbers };
        walk.number(Home::new(root, 0, Datum::Nil, 0));
        let (mut entries, mut size, mut at) = (Vec::new(), 0, 0);
        while let Some(&Home { table, depth, .. }) = walk.homes.get(at) {
            // The engine's own tables, such as a seat's `input`, have frozen metatables.
            if table.0.metatable().is_some_and(|metatable| !metatable.frozen()) {
                return Err(walk.fault(at, None, "has a metatable", PLAIN_DATA));
            }
            if depth > MAX_DEPTH {
                return Err(walk.fault(
                    0,
                    None,
                    &format!("is nested over {MAX_DEPTH} deep"),
                    "keep long chains in a list",
                ));
            }
            if let Some(count) = encode_numbers(table, bytes).filter(|count| size + count <= MAX_VALUES) {
                (size, at) = (size + count, at + 1);
                continue;
            }
            entries.clear();
            // `extend` would go through the chained parts item by item, which is slower.
            table.entries().for_each(|entry| entries.push(entry));
            entries.sort_unstable_by(|a, b| a.0.key_order(b.0));
            bytes.extend((entries.len() as u32).to_le_bytes());
            for &(key, value) in &entries {
                size += 1 + (text_length(key) + text_length(value)) / 16;
                if size > MAX_VALUES {
                    let limit = format!("holds over {MAX_VALUES} values");
                    return Err(walk.fault(0, None, &limit, "drop what the rules no longer need"));
                }
                if !encode_scalar(key, bytes) {
                    let what = format!("has a {} as a key", key.type_name());
                    return Err(walk.fault(at, None, &what, "use a number or a string as the key, such as an id"));
                }
                if let Datum::Table(table) = value {
                    let number = walk.number(Home::new(table, at, key, depth + 1));
                    bytes.push(b't');
                    bytes.extend((number as u32).to_le_bytes());
                } else if !encode_scalar(value, bytes) {
                    return Err(walk.bad_value(at, key, value));
                }
            }
            at += 1;
        }
        Ok(walk)
    }

    fn number(&mut self, home: Home<'a>) -> usize {
        *self.numbers.entry(home.table.0).or_insert_with(|| {
            self.homes.push(home);
            self.homes.len() - 1
        })
    }

    fn keys_to(&self, mut at: usize) -> Vec<(usize, Datum<'a>)> {
        let mut keys = Vec::new();
        while at != 0 {
            keys.push((self.homes[at].parent, self.homes[at].key));
            at = self.homes[at].parent;
        }
        keys.reverse();
        keys
    }

    fn fault(&self, at: usize, last: Option<Datum>, what: &str, help: &str) -> Fault {
        let keys: Vec<Datum> = self.keys_to(at).into_iter().map(|(_, key)| key).chain(last).collect();
        let step =
            |key: &Datum| key.text().map_or_else(|| format!("[{}]", key.describe()), |name| format!(".{name:.64}"));
        let path: String = keys.iter().map(step).collect();
        let keys = keys.iter().filter_map(|key| key.text().map(Into::into)).collect();
        Fault { problem: Problem::new(format!("{}{path} {what}", self.name)).help(help), keys, function: None }
    }

    fn bad_value(&self, at: usize, key: Datum, value: Datum) -> Fault {
        if value.number().is_some() {
            return self.fault(at, Some(key), "is NaN", "look for 0/0, the root of a negative number, or `% 0`");
        }
        let table = self.homes[at].table.0;
        let values = table.array().iter().chain(table.used_nodes().map(|node| &node.value));
        let function = values.copied().find(|raw| matches!(Datum::of(raw), Datum::Other("function")));
        Fault { function, ..self.fault(at, Some(key), &format!("is a {}", value.type_name()), PLAIN_DATA) }
    }

    fn json(&self, at: usize) -> Json {
        let entries = self.homes[at].table.sorted();
        let value = |&(key, value): &(Datum, Datum)| match value {
            Datum::Table(child) => {
                let number = self.numbers[&child.0];
                let home = &self.homes[number];
                let at_home = number != 0 && home.parent == at && home.key.key_order(key).is_eq();
                if at_home { self.json(number) } else { serde_json::json!({ "$ref": self.pointer(number) }) }
            }
            scalar => scalar_json(scalar),
        };
        if self.homes[at].is_list() {
            return entries.iter().map(value).collect();
        }
        let mut object = Map::new();
        for entry in &entries {
            let mut name = json_key(entry.0);
            // `t[1]` and `t["1"]` are two entries.
            while object.contains_key(&name) {
                name = format!("\"{name}\"");
            }
            object.insert(name, value(entry));
        }
        Json::Object(object)
    }

    /// A JSON Pointer, such as `#/players/0`.
    fn pointer(&self, at: usize) -> String {
        let step = |(parent, key): (usize, Datum)| match key {
            Datum::Number(index) if self.homes[parent].is_list() => format!("/{}", index - 1.0),
            _ => format!("/{}", json_key(key).replace('~', "~0").replace('/', "~1")),
        };
        std::iter::once("#".into()).chain(self.keys_to(at).into_iter().map(step)).collect::<Vec<String>>().concat()
    }
}

const PLAIN_DATA: &str =
    "the state is plain data: tables without metatables, numbers, strings and booleans. Keep functions in a module";

fn text_length(datum: Datum) -> usize {
    if let Datum::Text(bytes) = datum { bytes.len() } else { 0 }
}

/// Most of a large state is lists of numbers, which need no keys and no sorting. Returns the length of such a list.
fn encode_numbers(table: Table, bytes: &mut Vec<u8>) -> Option<usize> {
    table.number_at(1)?;
    let (count, start) = (table.count(), bytes.len());
    bytes.extend((count as u32 | 1 << 31).to_le_bytes());
    bytes.resize(start + 4 + count * 8, 0);
    let places = bytes[start + 4..].as_chunks_mut().0.iter_mut();
    let mut all_numbers = true;
    let mut put = |(place, value): (&mut [u8; 8], &Value)| {
        let item = value.number().unwrap_or(f64::NAN);
        all_numbers &= !item.is_nan();
        *place = (item + 0.0).to_le_bytes();
    };
    match table.0.array().get(..count) {
        Some(array) => places.zip(array).for_each(&mut put),
        None => places.zip((1..).map(|index| table.0.at(index))).for_each(&mut put),
    }
    if !all_numbers {
        bytes.truncate(start);
    }
    all_numbers.then_some(count)
}

#[inline(always)]
fn encode_scalar(datum: Datum, bytes: &mut Vec<u8>) -> bool {
    match datum {
        Datum::Number(number) if !number.is_nan() => {
            let mut encoded = [b'n'; 9];
            // Adding zero makes -0 and 0 one number, as they are as keys.
            encoded[1..].copy_from_slice(&(number + 0.0).to_le_bytes());
            bytes.extend_from_slice(&encoded);
        }
        Datum::Text(text) => {
            bytes.push(b's');
            bytes.extend((text.len() as u32).to_le_bytes());
            bytes.extend_from_slice(text);
        }
        Datum::Bool(value) => bytes.push(value.into()),
        _ => return false,
    }
    true
}

fn scalar_json(datum: Datum) -> Json {
    match datum {
        Datum::Bool(value) => value.into(),
        Datum::Number(number) => json_number(number),
        Datum::Text(bytes) => String::from_utf8_lossy(bytes).into(),
        _ => Json::Null,
    }
}

fn json_key(key: Datum) -> String {
    match key {
        Datum::Text(bytes) => String::from_utf8_lossy(bytes).into(),
        Datum::Number(number) => Datum::Number(number + 0.0).describe(),
        _ => key.describe(),
    }
}

/// Appends an encoding of the state that is the same for equal states, on any machine.
pub fn encode(state: Table, bytes: &mut Vec<u8>) -> Result<(), Fault> {
    Walk::run(state, "state", bytes).map(drop)
}

pub fn to_json(datum: Datum, name: &str) -> Result<Json, Fault> {
    match datum {
        Datum::Table(table) => Ok(Walk::run(table, name, &mut Vec::new())?.json(0)),
        scalar if scalar.is_nil() || encode_scalar(scalar, &mut Vec::new()) => Ok(scalar_json(scalar)),
        other => {
            Err(Fault { problem: format!("{name} is {}", other.describe()).into(), keys: Vec::new(), function: None })
        }
    }
}
