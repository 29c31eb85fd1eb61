//! The standard library that games see: Luau's, less whatever could differ between machines or leave the sandbox.

mod maths;
mod tables;
mod text;

use std::ffi::CStr;

use super::datum::Datum;
use super::sandbox::Host;
use super::stack::{Native, Returns, Stack, native};
use crate::model::{Problem, closest};

pub use tables::{length, next, ordered_keys};

type Functions = &'static [(&'static CStr, Native)];

/// Each library: its name, what is kept of Luau's as it is, and what is ours. Anything else is removed.
const LIBRARIES: [(&CStr, &str, Functions); 6] = [
    (c"math", "abs ceil clamp deg floor fmod huge max min modf pi rad round sign sqrt", maths::FUNCTIONS),
    (c"table", "clear clone maxn pack sort", tables::FUNCTIONS),
    (c"string", "gmatch len lower reverse upper", text::FUNCTIONS),
    (c"coroutine", "close create isyieldable resume running status wrap yield", &[]),
    (c"bit32", "", maths::BIT32),
    (c"utf8", "charpattern codes", text::UTF8),
];

const KEPT_GLOBALS: &str = "assert bit32 coroutine getmetatable ipairs math next pairs pcall rawequal rawget rawset require \
    setmetatable string table type typeof utf8 xpcall __gs_iter __gs_rawget";

const GLOBALS: Functions = &[
    (c"error", native!(|stack| whole_arguments(stack, 2..=2))),
    (c"print", native!(text::print)),
    (c"rawlen", native!(length)),
    (c"select", native!(|stack| whole_arguments(stack, 1..=1))),
    (c"tonumber", native!(|stack| whole_arguments(stack, 2..=2))),
    (c"tostring", native!(text::tostring)),
    (c"unpack", native!(tables::unpack)),
    (c"__gs_keys_of", native!(ordered_keys)),
    (c"__gs_len", native!(length)),
    (c"__gs_mod", native!(maths::modulo)),
    (c"__gs_pow", native!(maths::power)),
];

/// The functions that the compiler must call by their globals, which are ours or gone.
pub fn replaced_builtins() -> impl Iterator<Item = String> {
    let ours = LIBRARIES.iter().flat_map(|(library, _, functions)| {
        functions.iter().map(move |(name, _)| format!("{}.{}", library.to_string_lossy(), name.to_string_lossy()))
    });
    let others = ["getmetatable", "setmetatable", "math.isnan", "math.isinf", "math.isfinite"].map(String::from);
    ours.chain(GLOBALS.iter().map(|(name, _)| name.to_string_lossy().into())).chain(others)
}

/// Turns Luau's globals, with the prelude's already among them, into a game's.
pub fn install(stack: Stack, host: &Host) {
    stack.push_globals();
    for (library, kept, ours) in LIBRARIES {
        stack.push_field(-1, library);
        curate(stack, host, kept, ours);
        stack.raw_table(-1).set_frozen(true);
        stack.pop(1);
    }
    curate(stack, host, KEPT_GLOBALS, GLOBALS);
    stack.push_table(0, 2);
    stack.set_native(c"__index", native!(read_undeclared), host);
    stack.set_native(c"__newindex", native!(write_undeclared), host);
    stack.set_metatable(-2);
    stack.seal(-1);
    stack.pop(1);
}

fn curate(stack: Stack, host: &Host, kept: &str, ours: Functions) {
    let wanted = |name: &str| {
        kept.split(' ').any(|kept| kept == name) || ours.iter().any(|(own, _)| own.to_bytes() == name.as_bytes())
    };
    let names = stack.get(-1).table().expect("a library").entries().filter_map(|(name, _)| name.text());
    for name in names.filter(|name| !wanted(name)).map(String::from).collect::<Vec<_>>() {
        stack.push(Datum::Nil);
        stack.set_field(-2, &name);
    }
    for (name, function) in ours {
        stack.set_native(name, *function, host);
    }
}

fn read_undeclared(stack: Stack) -> Returns {
    let name = stack.get(2).text().unwrap_or_default();
    let known =
        stack.get(1).table().into_iter().flat_map(|globals| globals.sorted()).filter_map(|(name, _)| name.text());
    let help = match name {
        "os" | "tick" | "time" => "a match has no clock but `match.tick`".into(),
        "io" | "debug" | "package" | "load" | "loadstring" | "dofile" | "loadfile" | "getfenv" | "setfenv" | "_G"
        | "collectgarbage" | "gcinfo" | "newproxy" | "buffer" | "vector" => format!("games run without `{name}`"),
        _ => closest(name, known).map_or_else(
            || "check its spelling, or declare it with `local` above this line".into(),
            |best| format!("did you mean `{best}`?"),
        ),
    };
    Err(Problem::new(format!("`{name}` is not declared")).help(help))
}

fn write_undeclared(stack: Stack) -> Returns {
    let name = stack.get(2).text().unwrap_or_default();
    let help = format!("write `local {name}`, or keep it in the state");
    Err(Problem::new(format!("`{name}` is not declared, and games have no globals of their own")).help(help))
}

/// Runs Luau's own function once these arguments fit a C `int`: what C makes of larger ones depends on the CPU.
#[inline]
fn whole_arguments(stack: Stack, positions: std::ops::RangeInclusive<i32>) -> Returns {
    const LARGEST: f64 = i32::MAX as f64;
    for position in *positions.start()..=stack.top().min(*positions.end()) {
        match stack.to_number(position) {
            Some(number) if number.is_nan() => return Err(format!("argument {position} is NaN").into()),
            Some(number) if number.abs() > LARGEST => {
                stack.push_number(LARGEST.copysign(number));
                stack.replace(position);
            }
            _ => {}
        }
    }
    stack.run_original()
}

#[inline]
fn number_argument(stack: Stack, position: i32) -> Result<f64, Problem> {
    stack.to_number(position).ok_or_else(|| wrong_argument(stack, position, "a number"))
}

#[cold]
fn wrong_argument(stack: Stack, position: i32, wanted: &str) -> Problem {
    format!("argument {position} must be {wanted}, not {}", stack.get(position).describe()).into()
}

#[inline]
fn give(stack: Stack, number: f64) -> Returns {
    stack.push_number(number);
    Ok(1)
}
