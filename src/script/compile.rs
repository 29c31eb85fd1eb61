//! Turns a script into bytecode that behaves the same on every machine.

use std::sync::{Arc, LazyLock};

use mlua::chunk::Compiler;
use moka::sync::Cache;
use xxhash_rust::xxh3::xxh3_128;

use super::files::MAX_LUA_BYTES;
use super::{ScriptError, rewrite, stdlib};
use crate::model::Problem;

/// Luau refuses nesting past 1,000 levels, and full_moon recurses on each with large frames.
const PARSER_STACK_BYTES: usize = 256 << 20;
const CACHE_BYTES: u64 = 16 << 20;

pub struct Compiled {
    pub bytecode: Vec<u8>,
    /// The paths of the modules that it requires.
    pub requires: Vec<String>,
}

/// Rooms, seeks and reloads meet the same text again and again.
static CACHE: LazyLock<Cache<u128, Arc<Compiled>>> = LazyLock::new(|| {
    let weight = |_: &u128, script: &Arc<Compiled>| script.bytecode.len() as u32 + 200;
    Cache::builder().max_capacity(CACHE_BYTES).weigher(weight).build()
});

pub fn compile(path: &str, source: &str) -> Result<Arc<Compiled>, ScriptError> {
    if source.len() > MAX_LUA_BYTES {
        return Err(Problem::new(format!("{path} is over the limit of {} KiB", MAX_LUA_BYTES >> 10)).into());
    }
    let key = xxh3_128(source.as_bytes());
    if let Some(compiled) = CACHE.get(&key) {
        return Ok(compiled);
    }
    let compiled = std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES);
        let parser = parser.spawn_scoped(scope, || compile_text(source));
        let parser = parser.map_err(|error| (1, Problem::new(format!("cannot start the parser: {error}"))))?;
        parser.join().unwrap_or_else(|_| Err((1, "the parser cannot read this file".into())))
    });
    let compiled = Arc::new(compiled.map_err(|(line, problem)| ScriptError::from(problem).at(path, line, source))?);
    CACHE.insert(key, compiled.clone());
    Ok(compiled)
}

fn compile_text(source: &str) -> Result<Compiled, (u32, Problem)> {
    let luau = |compiler: Compiler, text: &str| compiler.compile(text).map_err(|error| syntax_error(&error, source));
    luau(Compiler::new().set_optimization_level(0), source)?;
    let rewritten = rewrite::rewrite(source)?;
    // A builtin is compiled to an instruction that never looks at the global, so ours would be bypassed.
    let compiler = Compiler::new()
        .set_optimization_level(2)
        .set_disabled_builtins(stdlib::replaced_builtins())
        .set_mutable_globals(["vector", "buffer", "integer"]);
    Ok(Compiled { bytecode: luau(compiler, &rewritten.source)?, requires: rewritten.requires })
}

/// For the engine's own Lua, which is trusted with the raw operators. It has no line numbers to leak into messages.
pub fn compile_trusted(source: &str) -> Vec<u8> {
    Compiler::new().set_optimization_level(2).set_debug_level(0).compile(source).expect("the engine's Lua compiles")
}

fn syntax_error(error: &mlua::Error, source: &str) -> (u32, Problem) {
    let mlua::Error::SyntaxError { message, .. } = error else { return (1, error.to_string().into()) };
    let (line, message) = message.trim_start_matches(':').split_once(": ").unwrap_or(("1", message));
    let line: u32 = line.parse().unwrap_or(1);
    let text = source.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
    (line, Problem { help: dialect_help(text.split("--").next().unwrap_or_default()), ..Problem::new(message) })
}

/// Help for a line in the syntax of Lua 5.4 or of another language.
fn dialect_help(code: &str) -> Option<String> {
    const NO_GOTO: &str = "Luau has no `goto`: use `continue`, `break` or a function that returns";
    const NO_ATTRIBUTES: &str = "Luau has no `<const>` or `<close>`: leave it out";
    const HINTS: [(&str, &str); 14] = [
        ("goto ", NO_GOTO),
        ("<const>", NO_ATTRIBUTES),
        ("<close>", NO_ATTRIBUTES),
        ("::", NO_GOTO),
        ("!=", "write `~=` for \"not equal\""),
        ("&&", "write `and`"),
        ("||", "write `or`"),
        ("&", "Luau has no `&`: use `bit32.band(a, b)`"),
        ("|", "Luau has no `|`: use `bit32.bor(a, b)`"),
        ("<<", "Luau has no `<<`: use `bit32.lshift(a, n)`"),
        (">>", "Luau has no `>>`: use `bit32.rshift(a, n)`"),
        ("~", "Luau has no `~`: use `bit32.bxor(a, b)` or `bit32.bnot(a)`"),
        ("\u{201c}", "use straight quotes: \""),
        ("\u{3000}", "this line has a full-width space: use an ordinary one"),
    ];
    let code = code.replace("~=", "");
    HINTS.iter().find(|(sign, _)| code.contains(sign)).map(|(_, help)| (*help).into())
}
