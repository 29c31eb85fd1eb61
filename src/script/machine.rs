//! The Lua side of one match: calls into its rules and NPCs, and readings of its state.

use std::cell::RefMut;
use std::ffi::CStr;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value as Json;
use xxhash_rust::xxh3::xxh3_64;

use super::datum::{Datum, Table};
use super::freeze::Freezer;
use super::layout::RawTable;
use super::match_api::{Effects, MatchTables, Score};
use super::random::Random;
use super::sandbox::{Party, Print, Sandbox};
use super::stack::Ref;
use super::state::{self, Fault};
use super::view::View;
use super::{Game, Likeness, ScriptError};
use crate::model::{Buttons, Checksum, GameInfo, Params, Problem, Seat, Tick};

/// Turning native code off changes nothing but speed; tests prove that with this variable.
static NATIVE_CODE: LazyLock<bool> = LazyLock::new(|| std::env::var_os("GRANDSTAND_INTERPRET").is_none());

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A new match: each script may take 10 s of CPU, and as long again as the match has lasted.
    Play,
    /// A recorded one, perhaps on a slower machine: three times that.
    Rerun,
}

pub struct Machine {
    pub(super) seed: u64,
    pub(super) tables: MatchTables,
    pub(super) state: Ref,
    pub(super) view: View,
    pub(super) test: Option<Ref>,
    state_table: RawTable,
    rules: Ref,
    freezer: Freezer,
    /// Each seat's NPC, once it has sat down: the function that it thinks with.
    npcs: Vec<Option<Ref>>,
    encoded: Vec<u8>,
    pub(super) sandbox: Sandbox,
}

impl Machine {
    /// Loads the rules and runs `Game.init`. `humans` has an entry for each seat.
    pub fn start(
        game: &Game,
        seed: u64,
        params: &Params,
        humans: &[bool],
        purpose: Purpose,
    ) -> Result<Machine, ScriptError> {
        let sandbox = Sandbox::new(game.program.clone(), seed, *NATIVE_CODE);
        let (stack, scale) = (sandbox.stack, if purpose == Purpose::Play { 1 } else { 3 });
        sandbox
            .host
            .budget
            .set((Duration::from_secs(10) * scale, Duration::from_secs(1) * scale / game.info().tick_rate));
        let tables = MatchTables::new(&sandbox, game.info(), humans.len());
        tables.set_params(stack, params);
        Seat::all(humans.len()).for_each(|seat| tables.set_human(seat, humans[seat.index()]));
        let rules = load_rules(&sandbox)?;
        stack.push_ref(rules);
        stack.push_field(-1, c"init");
        stack.replace(-2);
        stack.push_ref(tables.for_rules);
        sandbox.call(Party::Rules, 1, 1)?;
        let Some(state) = stack.get(-1).table().filter(|state| !state.0.frozen()) else {
            let problem = Problem::new("Game.init returns no table").help("end it with `return state`");
            return Err(ScriptError::from(problem).near("rules.lua", &["init"], game.files()));
        };
        Ok(Machine {
            seed,
            tables,
            state_table: state.0,
            state: stack.pop_ref(),
            view: View::Unloaded,
            test: None,
            rules,
            freezer: Freezer::new(&sandbox),
            npcs: vec![None; humans.len()],
            encoded: Vec::new(),
            sandbox,
        })
    }

    pub fn set_params(&self, params: &Params) {
        self.tables.set_params(self.sandbox.stack, params);
    }

    pub fn set_human(&self, seat: Seat, human: bool) {
        self.tables.set_human(seat, human);
    }

    #[inline]
    pub fn set_input(&mut self, seat: Seat, held: Buttons, pressed: Buttons) {
        self.tables.set_input(self.sandbox.stack, seat, held, pressed);
    }

    /// Tells the rules of a new holder, whose score starts at 0.
    pub fn join(&mut self, seat: Seat, reset_score: bool) -> Result<(), ScriptError> {
        if reset_score {
            self.sandbox.host.board.borrow_mut().seats[seat.index()].set(0.0);
        }
        self.call_rules(c"join", Some(seat))
    }

    #[inline]
    pub fn tick(&mut self, tick: Tick) -> Result<(), ScriptError> {
        self.tables.set_tick(&self.sandbox, tick);
        self.call_rules(c"tick", None)
    }

    /// Swaps in new files. The state stays, and every module, NPC and the view start again.
    pub fn reload(&mut self, game: &Game, params: &Params) -> Result<(), ScriptError> {
        self.thaw();
        self.drop_readers();
        self.sandbox.run_helper(c"forget_all");
        self.sandbox.host.program.replace(game.program.clone());
        self.set_params(params);
        let rules = load_rules(&self.sandbox)?;
        self.sandbox.stack.release(std::mem::replace(&mut self.rules, rules));
        self.call_rules(c"reload", None)
    }

    fn call_rules(&mut self, hook: &CStr, seat: Option<Seat>) -> Result<(), ScriptError> {
        self.thaw();
        let stack = self.sandbox.stack;
        stack.push_ref(self.rules);
        stack.push_field(-1, hook);
        stack.replace(-2);
        if hook != c"tick" && stack.get(-1).is_nil() {
            stack.pop(1);
            return Ok(());
        }
        stack.push_ref(self.state);
        seat.iter().for_each(|seat| stack.push_number(seat.number()));
        stack.push_ref(self.tables.for_rules);
        self.sandbox.call(Party::Rules, 2 + i32::from(seat.is_some()), 0)?;
        self.sandbox.check_memory(Party::Rules).or_else(|_| {
            // What NPCs or the view hoard of past states is counted as the rules', but must not end the match.
            self.drop_readers();
            self.sandbox.check_memory(Party::Rules)
        })
    }

    fn drop_readers(&mut self) {
        self.drop_view();
        Seat::all(self.npcs.len()).for_each(|seat| self.drop_npc(seat));
    }

    /// The seat's NPC loses its memory, and sits down anew if it is next asked to think.
    pub fn drop_npc(&mut self, seat: Seat) {
        self.npcs[seat.index()].take().into_iter().for_each(|think| self.sandbox.stack.release(think));
        self.sandbox.forget(Party::Npc(seat));
    }

    /// Asks the NPC `name`, in this seat, which buttons to hold and for how many ticks.
    pub fn think(&mut self, seat: Seat, name: &str, info: &GameInfo) -> Result<(Buttons, u32), ScriptError> {
        self.freeze();
        let think = match self.npcs[seat.index()] {
            Some(think) => think,
            None => self.seat_npc(seat, name)?,
        };
        let stack = self.sandbox.stack;
        stack.push_ref(think);
        stack.push_ref(self.state);
        self.sandbox.call(Party::Npc(seat), 1, 2)?;
        let answer = read_answer(stack.get(-2), stack.get(-1), info);
        stack.pop(2);
        self.sandbox.check_memory(Party::Npc(seat))?;
        answer.map_err(|(problem, word)| {
            // NPCs often share a module that does their thinking.
            stack.push_ref(think);
            let file = stack.definition().map_or_else(|| format!("npc/{name}.lua"), |frame| frame.file);
            stack.pop(1);
            self.sandbox.error_near(problem, &file, &[&word])
        })
    }

    fn seat_npc(&mut self, seat: Seat, name: &str) -> Result<Ref, ScriptError> {
        let (sandbox, stack, party) = (&self.sandbox, self.sandbox.stack, Party::Npc(seat));
        *sandbox.host.generator(party) = Random::new(self.seed, party.index() as u64, sandbox.host.tick.get());
        require_npc(sandbox, seat, name)?;
        stack.push_number(seat.number());
        stack.push_ref(self.tables.for_readers);
        sandbox.call(party, 2, 1)?;
        expect_npc_function(sandbox, name, "the NPC's function returns no function")?;
        Ok(*self.npcs[seat.index()].insert(stack.pop_ref()))
    }

    #[inline]
    pub fn effects(&self) -> RefMut<'_, Effects> {
        RefMut::map(self.sandbox.host.board.borrow_mut(), |board| &mut board.effects)
    }

    /// Copies out the scores of seats and teams.
    #[inline]
    pub fn read_scores<'a>(&self, seats: impl Iterator<Item = &'a mut f64>, teams: &mut [f64]) {
        let board = self.sandbox.host.board.borrow();
        seats.zip(&board.seats).for_each(|(into, score)| *into = score.points);
        teams.iter_mut().zip(&board.teams).for_each(|(into, score)| *into = score.points);
    }

    pub fn take_prints(&self) -> Vec<Print> {
        self.sandbox.host.take_prints()
    }

    /// Of the state, the scores and the generator. Fails if the state is not plain data.
    pub fn checksum(&mut self) -> Result<Checksum, ScriptError> {
        self.thaw();
        self.encoded.clear();
        state::encode(Table::new(self.state_table), &mut self.encoded).map_err(|fault| self.explain(fault))?;
        self.encoded.extend(self.scores_and_generator().into_iter().flat_map(u64::to_le_bytes));
        Ok(Checksum(xxh3_64(&self.encoded)))
    }

    /// True only if the two have the same checksum, though not whenever they do.
    pub fn surely_equals(&mut self, other: &mut Machine, likeness: &mut Likeness) -> bool {
        self.thaw();
        other.thaw();
        self.scores_and_generator() == other.scores_and_generator()
            && likeness.proves_equal(self.state_table, other.state_table)
    }

    fn scores_and_generator(&self) -> Vec<u64> {
        let (host, board) = (&self.sandbox.host, self.sandbox.host.board.borrow());
        let scores = board.seats.iter().chain(&board.teams).map(|score: &Score| (score.points + 0.0).to_bits());
        scores.chain([host.generator(Party::Rules).fingerprint()]).collect()
    }

    pub fn state_json(&mut self) -> Result<Json, ScriptError> {
        self.thaw();
        state::to_json(Datum::Table(Table::new(self.state_table)), "state").map_err(|fault| self.explain(fault))
    }

    fn explain(&self, fault: Fault) -> ScriptError {
        let (stack, program) = (self.sandbox.stack, self.sandbox.host.program.borrow());
        let written_at = fault.function.and_then(|function| {
            stack.push_raw(function, self.sandbox.scratch);
            (stack.definition(), stack.pop(1)).0
        });
        let error = ScriptError::from(fault.problem).at_tick(self.sandbox.host.tick.get());
        match (written_at, fault.keys.last()) {
            (Some(frame), _) => error.at(&frame.file, frame.line, program.files.get(&frame.file).unwrap_or_default()),
            (None, Some(key)) if program.files.get("rules.lua").is_some_and(|rules| rules.contains(key)) => {
                error.near("rules.lua", &[key], &program.files)
            }
            _ => error,
        }
    }

    #[inline]
    pub(super) fn freeze(&mut self) {
        self.freezer.freeze(&self.sandbox, self.state_table);
    }

    #[inline]
    pub(super) fn thaw(&mut self) {
        self.freezer.thaw(&self.sandbox);
    }
}

impl Game {
    /// Fails if the view or an NPC does not load. A match would play on without them.
    pub fn vet(&self) -> Result<(), ScriptError> {
        let sandbox = Sandbox::new(self.program.clone(), 0, false);
        if self.has_view() {
            super::view::require(&sandbox, 0)?;
        }
        let load = |name| require_npc(&sandbox, Seat::from_index(0), name).map(|()| sandbox.stack.pop(1));
        self.npcs().into_iter().try_for_each(load)
    }
}

fn load_rules(sandbox: &Sandbox) -> Result<Ref, ScriptError> {
    sandbox.require(Party::Rules, "rules")?;
    match sandbox.stack.get(-1) {
        Datum::Table(_) => Ok(sandbox.stack.pop_ref()),
        _ => Err(sandbox.error_near("rules.lua returns no table".into(), "rules.lua", &[])),
    }
}

/// Pushes the function that an NPC's file returns.
fn require_npc(sandbox: &Sandbox, seat: Seat, name: &str) -> Result<(), ScriptError> {
    sandbox.require(Party::Npc(seat), &format!("npc.{name}"))?;
    expect_npc_function(sandbox, name, &format!("npc/{name}.lua returns no function"))
}

fn expect_npc_function(sandbox: &Sandbox, name: &str, complaint: &str) -> Result<(), ScriptError> {
    if sandbox.stack.get(-1).type_name() == "function" {
        return Ok(());
    }
    sandbox.stack.pop(1);
    let help = "an NPC is `return function(seat, match) return function(state) … end end`";
    Err(sandbox.error_near(Problem::new(complaint).help(help), &format!("npc/{name}.lua"), &[]))
}

/// What an NPC returned; or what is wrong with it, and a word to look for in its source.
fn read_answer(buttons: Datum, ticks: Datum, info: &GameInfo) -> Result<(Buttons, u32), (Problem, String)> {
    let misshapen = |value: Datum| {
        let problem = Problem::new(format!("an NPC returns buttons and a number of ticks, not {}", value.describe()));
        (
            problem.help("write `return { left = true }, 8`, or `return nil` for no button"),
            value.text().unwrap_or("return").into(),
        )
    };
    let mut held = Buttons::NONE;
    if buttons.truthy() {
        for (key, value) in buttons.table().ok_or_else(|| misshapen(buttons))?.entries() {
            let name = key.text().ok_or_else(|| misshapen(value))?;
            let button = info.parse_buttons([name]).map_err(|problem| (problem, name.into()))?;
            held.0 |= if value.truthy() { button.0 } else { 0 };
        }
    }
    match ticks {
        Datum::Nil => Ok((held, 1)),
        Datum::Number(count) if !count.is_nan() => Ok((held, (count as u32).max(1))),
        _ => Err(misshapen(ticks)),
    }
}
