//! Runs `view.lua` against a canvas, which is all that this module knows of scenes.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;

use super::datum::{Datum, Table};
use super::machine::Machine;
use super::match_api::seal;
use super::random::Random;
use super::sandbox::{Party, Sandbox};
use super::stack::{Ref, Returns, Stack, native};
use super::{Files, ScriptError};
use crate::model::{Event, Problem};

/// The API that a view draws with.
pub trait Canvas {
    /// The names of the functions in the view's `scene` table.
    fn functions(&self) -> &'static [&'static str];
    /// Takes what `view.lua` returned: before the first draw, and again after a reload.
    fn declare(&mut self, view: Table, files: &Files) -> Result<(), Problem>;
    /// A call of `scene.NAME(argument)`. An error is raised in Lua, at the line of the call.
    fn call(&mut self, function: usize, argument: Datum) -> Result<(), Problem>;
}

/// The canvas, while the view is drawing.
#[derive(Default)]
pub struct CanvasSlot(Cell<Option<NonNull<dyn Canvas>>>);

impl CanvasSlot {
    fn lend<T>(&self, canvas: &mut dyn Canvas, during: impl FnOnce() -> T) -> T {
        // SAFETY: only the lifetime changes, and the pointer is gone before the borrow ends.
        let canvas = unsafe { std::mem::transmute::<NonNull<dyn Canvas + '_>, NonNull<dyn Canvas>>(canvas.into()) };
        self.0.set(Some(canvas));
        let result = during();
        self.0.set(None);
        result
    }
}

fn call_canvas(stack: Stack) -> Returns {
    let mut canvas = stack.host().canvas.0.get().ok_or("`scene` works only during View.draw")?;
    if stack.top() > 1 {
        return Err(Problem::new("a function of `scene` takes one table").help("call it with a dot: scene.name({ … })"));
    }
    let function = stack.extra_number() as usize;
    // SAFETY: see `lend`. A canvas cannot run Lua, so this is its only borrow.
    unsafe { canvas.as_mut() }.call(function, stack.get(1)).map(|()| 0)
}

#[derive(Default)]
pub enum View {
    #[default]
    Unloaded,
    Ready {
        draw: Ref,
        scene: Ref,
        declared_to: &'static [&'static str],
    },
    /// It cannot load, or it hit a limit. Trying again each tick would stall the match.
    Broken(ScriptError),
}

impl Machine {
    /// Draws the current tick, whose events are given.
    pub fn draw(&mut self, canvas: &mut dyn Canvas, events: &[Event]) -> Result<(), ScriptError> {
        self.freeze();
        // Another kind of canvas has other functions, and has not seen the declaration.
        if matches!(self.view, View::Ready { declared_to, .. } if declared_to != canvas.functions()) {
            self.drop_view();
        }
        if matches!(self.view, View::Unloaded) {
            self.view = self.load_view(canvas).unwrap_or_else(View::Broken);
        }
        let (draw, scene) = match &self.view {
            View::Ready { draw, scene, .. } => (*draw, *scene),
            View::Broken(error) => return Err(error.clone()),
            View::Unloaded => unreachable!("it was just loaded"),
        };
        let (sandbox, stack) = (&self.sandbox, self.sandbox.stack);
        *sandbox.host.generator(Party::View) =
            Random::new(self.seed, Party::View.index() as u64, sandbox.host.tick.get());
        stack.set_memory_category(Party::View.index());
        [draw, scene, self.state, self.tables.for_readers].into_iter().for_each(|value| stack.push_ref(value));
        stack.push_list(events, |event| {
            stack.push_fields(&event.fields);
            stack.push_text(&event.kind);
            stack.set_field(-2, "kind");
            stack.push_number(event.tick.0);
            stack.set_field(-2, "tick");
        });
        let drawn = sandbox.host.canvas.lend(canvas, || sandbox.call(Party::View, 4, 0));
        let result = sandbox.check_memory(Party::View).and(drawn);
        if let Some(error) = result.as_ref().err().filter(|error| error.limit) {
            self.drop_view();
            self.view = View::Broken(error.clone());
        }
        result
    }

    fn load_view(&self, canvas: &mut dyn Canvas) -> Result<View, ScriptError> {
        let (sandbox, stack) = (&self.sandbox, self.sandbox.stack);
        require(sandbox, self.seed)?;
        let declared =
            canvas.declare(stack.get(-1).table().expect("checked above"), &sandbox.host.program.borrow().files);
        if let Err(problem) = declared {
            stack.pop(1);
            if problem.message.starts_with("art/") {
                return Err(problem.into());
            }
            let quoted: Vec<String> = problem.message.split('`').skip(1).step_by(2).map(Into::into).collect();
            return Err(sandbox.error_near(
                problem,
                "view.lua",
                &quoted.iter().map(String::as_str).collect::<Vec<_>>(),
            ));
        }
        stack.push_field(-1, c"draw");
        let draw = stack.pop_ref();
        stack.pop(1);
        stack.push_table(0, canvas.functions().len());
        for (index, name) in canvas.functions().iter().enumerate() {
            stack.push_number(index as f64);
            stack.push_native(c"scene", native!(call_canvas), &sandbox.host);
            stack.set_field(-2, name);
        }
        seal(stack, &sandbox.host, "`scene` has no", &[]);
        Ok(View::Ready { draw, scene: stack.pop_ref(), declared_to: canvas.functions() })
    }

    pub(super) fn drop_view(&mut self) {
        if let View::Ready { draw, scene, .. } = std::mem::take(&mut self.view) {
            [draw, scene].into_iter().for_each(|value| self.sandbox.stack.release(value));
        }
        self.sandbox.forget(Party::View);
    }
}

/// Pushes the view's module, once it is known to have the right shape.
pub fn require(sandbox: &Sandbox, seed: u64) -> Result<(), ScriptError> {
    let stack = sandbox.stack;
    *sandbox.host.generator(Party::View) = Random::new(seed, Party::View.index() as u64, Default::default());
    sandbox.require(Party::View, "view")?;
    if stack.get(-1).table().is_some_and(|view| view.field("draw").type_name() == "function") {
        return Ok(());
    }
    stack.pop(1);
    let problem = Problem::new("view.lua returns no table with a `draw` function");
    Err(sandbox.error_near(
        problem.help("define View.draw(scene, state, match, events), and end with `return View`"),
        "view.lua",
        &[],
    ))
}
