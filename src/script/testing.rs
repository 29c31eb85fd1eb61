//! Runs a rule test inside a match's VM, so that it can arrange the real state.

use std::sync::LazyLock;

use serde_json::Value as Json;

use super::compile::compile_trusted;
use super::datum::Datum;
use super::machine::Machine;
use super::match_api::{add, seal};
use super::sandbox::{ENGINE_CHUNK, Party, Sandbox, fail};
use super::stack::{Returns, Stack, native};
use super::{Game, ScriptError};
use crate::model::Problem;

pub enum TestStep {
    /// The test waits for the engine to carry out this command: an object with one key.
    Command(Json),
    Passed,
}

/// Loads `tests/{file}.lua`, and pushes the runner that knows its tests.
fn load(sandbox: &Sandbox, file: &str) -> Result<(), ScriptError> {
    static RUNNER: LazyLock<Vec<u8>> = LazyLock::new(|| compile_trusted(include_str!("testing.lua")));
    let (stack, host) = (sandbox.stack, &sandbox.host);
    sandbox.push_helper(c"trusted_globals");
    stack.load(ENGINE_CHUNK, &RUNNER, -1, false)?;
    stack.replace(-2);
    stack.push_table(0, 6);
    stack.set_native(c"fail", native!(fail), host);
    stack.set_native(c"show", native!(show), host);
    stack.set_native(c"seal", native!(seal_table), host);
    stack.set_native(c"place", native!(place), host);
    stack.set_native(c"score", native!(score), host);
    stack.set_native(c"score_team", native!(score_team), host);
    stack.push_globals();
    sandbox.call(Party::Test, 2, 1)?;
    stack.push_field(-1, c"globals");
    host.test_globals.set(Some(stack.pop_ref()));
    sandbox.require(Party::Test, &format!("tests.{file}")).map(|()| stack.pop(1))
}

fn show(stack: Stack) -> Returns {
    let value = stack.get(1);
    let text =
        value.table().and_then(|_| value.to_json().ok()).map_or_else(|| value.describe(), |json| json.to_string());
    stack.push_text(&format!("{text:.400}"));
    Ok(1)
}

/// The test's current line, as the start of an error's text.
fn place(stack: Stack) -> Returns {
    let place = stack.frames().next().map(|frame| format!("{}:{}: ", frame.file, frame.line));
    stack.push_text(&place.unwrap_or_default());
    Ok(1)
}

fn score(stack: Stack) -> Returns {
    add(stack, "the seat", &mut stack.host().board.borrow_mut().seats)
}

fn score_team(stack: Stack) -> Returns {
    add(stack, "the team", &mut stack.host().board.borrow_mut().teams)
}

fn seal_table(stack: Stack) -> Returns {
    let complaint = stack.get(2).text().unwrap_or_default().to_owned();
    stack.set_top(1);
    seal(stack, stack.host(), &complaint, &[]);
    Ok(1)
}

impl Game {
    /// The name and options of each test in `tests/{file}.lua`, as a list of pairs.
    pub fn list_tests(&self, file: &str) -> Result<Json, ScriptError> {
        let sandbox = Sandbox::new(self.program.clone(), 0, false);
        load(&sandbox, file)?;
        sandbox.stack.push_field(-1, c"list");
        sandbox.call(Party::Test, 0, 1)?;
        Ok(sandbox.stack.get(-1).to_json().map_err(Problem::new)?)
    }
}

impl Machine {
    /// Readies the test at `index`, from 0, in `tests/{file}.lua`.
    pub fn begin_test(&mut self, file: &str, index: usize) -> Result<(), ScriptError> {
        let stack = self.sandbox.stack;
        load(&self.sandbox, file)?;
        stack.push_field(-1, c"begin");
        stack.replace(-2);
        stack.push_number((index + 1) as f64);
        stack.push_ref(self.state);
        stack.push_ref(self.tables.for_readers);
        self.sandbox.call(Party::Test, 3, 1)?;
        self.test = Some(stack.pop_ref());
        Ok(())
    }

    /// Runs the test on, with the answer to its last command. A problem is raised at that command's line.
    pub fn resume_test(&mut self, answer: Result<Json, Problem>) -> Result<TestStep, ScriptError> {
        self.thaw();
        let stack = self.sandbox.stack;
        stack.push_ref(self.test.ok_or_else(|| Problem::new("no test has begun"))?);
        stack.push_json(answer.as_ref().unwrap_or(&Json::Null));
        answer.err().map_or_else(|| stack.push(Datum::Nil), |problem| stack.push_text(&problem.to_string()));
        self.sandbox.call(Party::Test, 2, 1)?;
        let command = stack.get(-1).to_json();
        stack.pop(1);
        Ok(match command.map_err(Problem::new)? {
            Json::Null => TestStep::Passed,
            command => TestStep::Command(command),
        })
    }
}
