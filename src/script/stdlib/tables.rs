//! `table`, `#` and `next`, with a length and an order that depend on a table's contents alone.

use super::{Functions, give, number_argument, whole_arguments, wrong_argument};
use crate::model::Problem;
use crate::script::datum::{Datum, Table};
use crate::script::stack::{Returns, Stack, native};

/// Luau's loop over a range cannot be interrupted.
const MAX_MOVED: f64 = 4_000_000.0;

pub const FUNCTIONS: Functions = &[
    (c"concat", native!(|stack| up_to_length(stack, 3))),
    (c"create", native!(|stack| whole_arguments(stack, 1..=1))),
    (c"find", native!(|stack| whole_arguments(stack, 3..=3))),
    (c"getn", native!(length)),
    (c"insert", native!(insert)),
    (c"move", native!(move_range)),
    (c"remove", native!(remove)),
    (c"unpack", native!(unpack)),
];

#[inline]
fn table<'a>(stack: Stack) -> Result<Table<'a>, Problem> {
    stack.get(1).table().ok_or_else(|| wrong_argument(stack, 1, "a table"))
}

#[inline]
fn writable<'a>(stack: Stack) -> Result<Table<'a>, Problem> {
    Some(table(stack)?).filter(|table| !table.0.frozen()).ok_or_else(|| "attempt to modify a readonly table".into())
}

pub fn length(stack: Stack) -> Returns {
    match stack.get(1) {
        Datum::Table(table) => give(stack, table.len() as f64),
        Datum::Text(bytes) => give(stack, bytes.len() as f64),
        other => Err(format!("attempt to get length of a {} value", other.type_name()).into()),
    }
}

/// For a function whose range, from the argument at `first`, ends at the table's length by default.
fn up_to_length(stack: Stack, first: i32) -> Returns {
    let length = table(stack)?.len();
    stack.set_top(first + 1);
    if stack.get(first + 1).is_nil() {
        stack.push_number(length as f64);
        stack.replace(first + 1);
    }
    whole_arguments(stack, first..=first + 1)
}

pub fn unpack(stack: Stack) -> Returns {
    up_to_length(stack, 2)
}

fn move_range(stack: Stack) -> Returns {
    if number_argument(stack, 3)? - number_argument(stack, 2)? > MAX_MOVED {
        return Err(format!("table.move takes at most {MAX_MOVED} items").into());
    }
    whole_arguments(stack, 2..=4)
}

/// Moves the items `from..=to` of the first argument to start at `destination`, one place away.
fn shift(stack: Stack, list: Table, from: usize, to: usize, destination: usize) -> Result<(), Problem> {
    if from > to || list.0.move_within_array(from, to, destination) {
        return Ok(());
    }
    if (to - from) as f64 > MAX_MOVED {
        return Err(format!("a list of over {MAX_MOVED} items cannot be shifted").into());
    }
    for step in 0..=to - from {
        let source = if destination < from { from + step } else { to - step };
        stack.push_index(1, source);
        stack.set_index(1, source + destination - from);
    }
    Ok(())
}

fn insert(stack: Stack) -> Returns {
    let list = writable(stack)?;
    let length = list.len();
    let position = match stack.top() {
        2 => length + 1,
        3 => number_argument(stack, 2)? as usize,
        _ => return Err("table.insert takes a list, perhaps a position, and a value".into()),
    };
    if !(1..=length + 1).contains(&position) {
        return Err(wrong_argument(stack, 2, &format!("a position from 1 to {}", length + 1)));
    }
    if position <= length {
        stack.push_index(1, length);
        stack.set_index(1, length + 1);
        shift(stack, list, position, length - 1, position + 1)?;
    }
    stack.set_index(1, position);
    Ok(0)
}

fn remove(stack: Stack) -> Returns {
    let list = writable(stack)?;
    let length = list.len();
    let position = if stack.get(2).is_nil() { length } else { number_argument(stack, 2)? as usize };
    if !(1..=length).contains(&position) {
        stack.push(Datum::Nil);
        return Ok(1);
    }
    stack.push_index(1, position);
    shift(stack, list, position + 1, length, position)?;
    stack.push(Datum::Nil);
    stack.set_index(1, length);
    Ok(1)
}

#[cold]
fn unordered(key: Datum) -> Problem {
    Problem::new(format!("a table with a {} as a key has no order to go through", key.type_name()))
        .help("use a number or a string as the key, such as an id, or keep a list beside it")
}

/// A key as it is handed back: whether a table kept -0 or 0 depends on its layout.
fn push_key(stack: Stack, key: Datum) {
    stack.push(key.number().map_or(key, |number| Datum::Number(number + 0.0)));
}

/// A table's keys in order, or false if they are 1..n; how many there are; the table; and whether it has no metatable.
pub fn ordered_keys(stack: Stack) -> Returns {
    let subject = stack.get(1);
    let subject =
        subject.table().ok_or_else(|| format!("`pairs` and `for` take a table, not {}", subject.describe()))?;
    let count = subject.count();
    if subject.is_list_of(count) {
        stack.push(Datum::Bool(false));
    } else {
        let mut keys: Vec<Datum> = Vec::with_capacity(count);
        keys.extend(subject.entries().map(|(key, _)| key));
        keys.sort_unstable_by(|a, b| a.key_order(*b));
        if let Some(key) = keys.last().filter(|key| !key.is_ordered()) {
            return Err(unordered(*key));
        }
        // The table, which is on the stack, keeps these keys alive.
        stack.push_list(keys, |key| push_key(stack, key));
    }
    stack.push_number(count as f64);
    stack.push_copy(1);
    stack.push(Datum::Bool(subject.0.metatable().is_none()));
    Ok(4)
}

pub fn next(stack: Stack) -> Returns {
    let (subject, after) = (table(stack)?, stack.get(2));
    let follows = |key: &Datum| after.is_nil() || key.key_order(after).is_gt();
    let passed = after.number().map_or(0, |index| index as usize);
    let listed = subject.0.array().iter().enumerate().skip(passed).find(|(_, value)| !value.is_nil());
    let mut first = listed.map(|(index, _)| Datum::Number((index + 1) as f64)).filter(follows);
    for key in subject.0.used_nodes().map(|node| Datum::of(&node.key)) {
        if !key.is_ordered() {
            return Err(unordered(key));
        }
        if follows(&key) && first.is_none_or(|first| key.key_order(first).is_lt()) {
            first = Some(key);
        }
    }
    let Some(key) = first else {
        stack.push(Datum::Nil);
        return Ok(1);
    };
    push_key(stack, key);
    stack.push_copy(-1);
    stack.get_entry(1);
    Ok(2)
}
