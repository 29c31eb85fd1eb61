//! One Luau VM, shared by a match's rules, view and NPCs, and the limits that each call into it runs under.

use std::cell::{Cell, RefCell, RefMut};
use std::ffi::CStr;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use mlua::{Lua, LuaOptions, StdLib, VmState};
use serde::Serialize;

use super::advice::advise;
use super::compile::compile_trusted;
use super::datum::Datum;
use super::files::module_path;
use super::game::Program;
use super::match_api::Board;
use super::random::Random;
use super::stack::{Frame, Ref, Returns, Stack, native};
use super::view::CanvasSlot;
use super::watchdog::Stopwatch;
use super::{ScriptError, stdlib};
use crate::model::{MAX_SEATS, Problem, Seat, Tick};

/// The name of the engine's own Lua in Luau's messages.
pub const ENGINE_CHUNK: &str = "engine";
const CALL_TIME: Duration = Duration::from_secs(1);
/// How far the heap may grow in one call, garbage included. The limits that matter apply after a collection.
const HEADROOM_BYTES: usize = 256 << 20;
const MAX_PENDING_PRINTS: usize = 1000;
const MAX_TRACEBACK_FRAMES: usize = 12;
/// Where the message handler sits on the main stack.
const HANDLER: i32 = 1;

/// Who is running. Each has its own modules, generator, and account of time and memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Party {
    Rules,
    View,
    Test,
    Npc(Seat),
}

const PARTIES: usize = 3 + MAX_SEATS;

impl Party {
    #[inline]
    pub fn index(self) -> usize {
        match self {
            Party::Rules => 0,
            Party::View => 1,
            Party::Test => 2,
            Party::Npc(seat) => 3 + seat.index(),
        }
    }

    pub fn name(self) -> String {
        match self {
            Party::Rules => "rules".into(),
            Party::View => "view".into(),
            Party::Test => "test".into(),
            Party::Npc(seat) => format!("NPC {:03}", seat.number()),
        }
    }

    fn memory_limit(self) -> usize {
        if matches!(self, Party::Npc(_)) { 16 << 20 } else { 64 << 20 }
    }
}

/// A line from Lua's `print`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Print {
    pub tick: Tick,
    /// `rules`, `view`, `test`, or an NPC's name.
    pub source: String,
    pub text: String,
}

/// What native functions share with the engine.
pub struct Host {
    pub program: RefCell<Arc<Program>>,
    pub party: Cell<Party>,
    pub tick: Cell<Tick>,
    /// How much CPU time each party may have had by now, less a share for each tick played.
    pub budget: Cell<(Duration, Duration)>,
    pub board: RefCell<Board>,
    pub canvas: CanvasSlot,
    pub test_globals: Cell<Option<Ref>>,
    generators: RefCell<Vec<Random>>,
    time_used: RefCell<[Duration; PARTIES]>,
    prints: RefCell<Vec<Print>>,
    limit_hit: RefCell<Option<Problem>>,
    failed_in: RefCell<Vec<Frame>>,
    stopwatch: Stopwatch,
    native_code: bool,
}

impl Host {
    /// The generator of whoever is running.
    #[inline]
    pub fn random(&self) -> RefMut<'_, Random> {
        self.generator(self.party.get())
    }

    pub fn generator(&self, party: Party) -> RefMut<'_, Random> {
        RefMut::map(self.generators.borrow_mut(), |generators| &mut generators[party.index()])
    }

    pub fn wants_prints(&self) -> bool {
        self.prints.borrow().len() <= MAX_PENDING_PRINTS
    }

    pub fn print(&self, text: String) {
        let mut prints = self.prints.borrow_mut();
        let text = match prints.len() {
            ..MAX_PENDING_PRINTS => text,
            MAX_PENDING_PRINTS => format!("(over {MAX_PENDING_PRINTS} lines at once: the rest are dropped)"),
            _ => return,
        };
        prints.push(Print { tick: self.tick.get(), source: self.party.get().name(), text });
    }

    pub fn take_prints(&self) -> Vec<Print> {
        self.prints.take()
    }

    /// Ends the call for good: no `pcall` catches the error that this returns.
    pub fn hit_limit(&self, problem: Problem) -> Problem {
        self.limit_hit.borrow_mut().get_or_insert(problem).clone()
    }

    fn interrupt(&self) -> mlua::Result<VmState> {
        let sample = self.stopwatch.sample();
        let used = &mut self.time_used.borrow_mut()[self.party.get().index()];
        *used += sample.weight;
        let (grace, per_tick) = self.budget.get();
        if sample.this_call >= CALL_TIME {
            self.hit_limit(Problem::new("this call ran for over 1 s").help("look for a loop that never ends"));
        } else if *used > grace + per_tick * self.tick.get().0 {
            let problem = Problem::new("this script keeps taking longer than the match lasts");
            self.hit_limit(problem.help("do less in each tick"));
        }
        self.limit_hit.borrow().as_ref().map_or(Ok(VmState::Continue), |_| Err(mlua::Error::runtime("limit")))
    }
}

pub struct Sandbox {
    pub stack: Stack,
    /// A list of one item, for [`Stack::push_raw`].
    pub scratch: Ref,
    helpers: Ref,
    /// The heap's size when its cap was last set.
    capped_at: Cell<usize>,
    // The VM goes first, since its native functions point to the host.
    lua: Lua,
    pub host: Rc<Host>,
}

impl Sandbox {
    pub fn new(program: Arc<Program>, seed: u64, native_code: bool) -> Sandbox {
        static PRELUDE: LazyLock<Vec<u8>> = LazyLock::new(|| compile_trusted(include_str!("prelude.lua")));
        let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH;
        let lua = Lua::new_with(libraries, LuaOptions::default()).expect("a new Luau VM");
        let host = Rc::new(Host {
            program: RefCell::new(program),
            party: Cell::new(Party::Rules),
            tick: Cell::default(),
            budget: Cell::new((Duration::from_secs(10), Duration::ZERO)),
            board: RefCell::default(),
            canvas: CanvasSlot::default(),
            test_globals: Cell::default(),
            generators: RefCell::new(vec![Random::new(seed, 0, Tick(0)); PARTIES]),
            time_used: RefCell::new([Duration::ZERO; PARTIES]),
            prints: RefCell::default(),
            limit_hit: RefCell::default(),
            failed_in: RefCell::default(),
            stopwatch: Stopwatch::new(),
            native_code,
        });
        let interrupted = host.clone();
        host.stopwatch.watch(lua.set_interrupt_oneshot(move |_| interrupted.interrupt()));

        let stack = Stack(lua.state());
        stack.set_top(0);
        stack.reserve(64);
        stack.push(Datum::Nil);
        stack.push_native(c"traceback", native!(note_traceback), &host);
        stack.push_table(1, 0);
        let scratch = stack.pop_ref();
        let helpers = run_prelude(stack, &host, &PRELUDE);
        let sandbox = Sandbox { stack, scratch, helpers, capped_at: Cell::default(), lua, host };
        sandbox.cap_heap();
        sandbox
    }

    pub fn push_helper(&self, name: &CStr) {
        self.stack.push_ref(self.helpers);
        self.stack.push_field(-1, name);
        self.stack.replace(-2);
    }

    /// Runs a helper of the prelude's that cannot fail.
    pub fn run_helper(&self, name: &CStr) {
        self.push_helper(name);
        self.run_trusted(0);
    }

    fn run_trusted(&self, arguments: i32) {
        self.host.limit_hit.take();
        // A late interrupt may yet land here, and must find no account that is overdrawn.
        let budget = self.host.budget.replace((Duration::from_secs(u32::MAX.into()), Duration::ZERO));
        if !self.stack.protected_call(arguments, 0, 0) {
            self.stack.pop(1);
        }
        self.host.budget.set(budget);
    }

    /// Drops a party's modules, and its account of time.
    pub fn forget(&self, party: Party) {
        self.push_helper(c"forget_party");
        self.stack.push_number(party.index() as f64);
        self.run_trusted(1);
        self.host.time_used.borrow_mut()[party.index()] = Duration::ZERO;
    }

    /// Pushes what the module returns to this party.
    pub fn require(&self, party: Party, module: &str) -> Result<(), ScriptError> {
        self.push_helper(c"require");
        self.stack.push_text(module);
        self.call(party, 1, 1)
    }

    /// Calls the function under the arguments on the stack. An error leaves none of them there.
    #[inline]
    pub fn call(&self, party: Party, arguments: i32, results: i32) -> Result<(), ScriptError> {
        self.host.party.set(party);
        self.stack.set_memory_category(party.index());
        self.host.stopwatch.toggle();
        let succeeded = self.stack.protected_call(arguments, results, HANDLER);
        self.host.stopwatch.toggle();
        if self.stack.bytes_used(None).abs_diff(self.capped_at.get()) > HEADROOM_BYTES / 32 {
            self.cap_heap();
        }
        if succeeded { Ok(()) } else { Err(self.take_error(party)) }
    }

    fn cap_heap(&self) {
        self.capped_at.set(self.stack.bytes_used(None));
        self.lua.set_memory_limit(self.lua.used_memory() + HEADROOM_BYTES).expect("mlua's own allocator");
    }

    /// Fails if what the party holds, garbage apart, is over its limit.
    #[inline]
    pub fn check_memory(&self, party: Party) -> Result<(), ScriptError> {
        let over = || self.stack.bytes_used(Some(party.index())) > party.memory_limit();
        if over() {
            self.run_helper(c"forget_readers_code");
            self.collect_garbage();
        }
        if !over() {
            return Ok(());
        }
        let problem =
            Problem::new(format!("the {} script holds over {} MiB", party.name(), party.memory_limit() >> 20));
        let mut error = ScriptError::from(problem.help("look for a table that only grows"));
        error.limit = true;
        Err(error.at_tick(self.host.tick.get()))
    }

    pub fn collect_garbage(&self) {
        self.stack.collect_garbage();
        self.cap_heap();
    }

    /// An error that Lua did not raise, placed by the words that its line is likely to have.
    pub fn error_near(&self, problem: Problem, file: &str, words: &[&str]) -> ScriptError {
        ScriptError::from(problem).near(file, words, &self.host.program.borrow().files).at_tick(self.host.tick.get())
    }

    #[cold]
    fn take_error(&self, party: Party) -> ScriptError {
        let (frames, limit) = (self.host.failed_in.take(), self.host.limit_hit.take());
        let text = match (&limit, self.stack.get(-1)) {
            (Some(problem), _) => problem.to_string(),
            (_, Datum::Text(bytes)) => String::from_utf8_lossy(&bytes[..bytes.len().min(8000)]).into(),
            (_, other) => format!("error: {}", other.describe()),
        };
        self.stack.pop(1);
        let place = frames.first().map(|frame| (frame.file.as_str(), frame.line));
        let mut error = ScriptError::from_lua(&text, place, &self.host.program.borrow().files);
        let describe = |Frame { file, line, function }: &Frame| match function {
            Some(name) => format!("{file}:{line} in {name:.64}"),
            None => format!("{file}:{line}"),
        };
        error.traceback = frames.iter().map(describe).collect();
        error.limit = limit.is_some() || text.contains("not enough memory");
        if text.contains("not enough memory") {
            error.message = format!("not enough memory: one call may take {} MiB", HEADROOM_BYTES >> 20);
            self.collect_garbage();
        } else if error.message == "attempt to modify a readonly table" {
            error.help = Some(
                match party {
                    Party::Rules => "`match` and the libraries are read-only: keep your own data in the state",
                    Party::Test => {
                        "a test changes the fields of `t.state`, and calls `t.set`, `t.score` or `t.score_team`"
                    }
                    _ => "only the rules change the state: keep notes in a local table, or copy with `table.clone`",
                }
                .into(),
            );
        } else {
            error.help = advise(&error, &self.host.program.borrow().files);
        }
        error.at_tick(self.host.tick.get())
    }
}

/// Runs the prelude with Luau's own library, swaps that for the games', and returns the prelude's helpers.
fn run_prelude(stack: Stack, host: &Host, prelude: &[u8]) -> Ref {
    // The prelude's imports are resolved as it loads, against a copy of the globals that games never see.
    stack.push_globals();
    stack.clone_table(-1);
    for library in [c"table", c"string", c"math", c"coroutine"] {
        stack.push_field(-1, library);
        stack.clone_table(-1);
        stack.set_field(-3, &library.to_string_lossy());
        stack.pop(1);
    }
    stack.seal(-1);
    stack.load(ENGINE_CHUNK, prelude, -1, host.native_code).expect("the prelude loads");
    stack.push_table(0, 8);
    stack.set_native(c"length", native!(stdlib::length), host);
    stack.set_native(c"ordered_keys", native!(stdlib::ordered_keys), host);
    stack.set_native(c"next", native!(stdlib::next), host);
    stack.set_native(c"fail", native!(fail), host);
    stack.set_native(c"limit_hit", native!(limit_hit), host);
    stack.set_native(c"party", native!(party), host);
    stack.set_native(c"load", native!(load), host);
    stack.push_globals();
    assert!(stack.protected_call(2, 1, 0), "the prelude runs: {}", stack.get(-1).describe());
    stack.push_copy(-2);
    stack.set_field(-2, "trusted_globals");
    let helpers = stack.pop_ref();
    stack.pop(2);
    stdlib::install(stack, host);
    helpers
}

fn note_traceback(stack: Stack) -> Returns {
    *stack.host().failed_in.borrow_mut() = stack.frames().take(MAX_TRACEBACK_FRAMES).collect();
    Ok(1)
}

pub fn fail(stack: Stack) -> Returns {
    Err(Problem { help: stack.get(2).text().map(Into::into), ..stack.get(1).text().unwrap_or_default().into() })
}

fn limit_hit(stack: Stack) -> Returns {
    stack.push(Datum::Bool(stack.host().limit_hit.borrow().is_some()));
    Ok(1)
}

/// The party that is running, and its role. All NPCs have one role, and so share their compiled code.
fn party(stack: Stack) -> Returns {
    let index = stack.host().party.get().index();
    stack.push_number(index as f64);
    stack.push_number(index.min(Party::Npc(Seat::from_index(0)).index()) as f64);
    Ok(2)
}

fn load(stack: Stack) -> Returns {
    let (host, name) = (stack.host(), stack.get(1).text().unwrap_or_default());
    let (program, path) = (host.program.borrow().clone(), module_path(name).unwrap_or_default());
    let Some(script) = program.scripts.get(&path) else {
        let problem = Problem::new(format!("there is no module `{name}`"));
        return Err(problem.help(format!("it would be the file {path} in the game's folder")));
    };
    match host.test_globals.get().filter(|_| host.party.get() == Party::Test) {
        Some(globals) => {
            stack.push_ref(globals);
            stack.load(&path, &script.bytecode, -1, false)?;
        }
        None => stack.load(&path, &script.bytecode, 0, host.native_code)?,
    }
    Ok(1)
}
