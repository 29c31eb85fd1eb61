//! Makes the state read-only while NPCs and the view look at it.
//!
//! They may keep a table that later leaves the state and lives on in a local of the rules. So every table that was
//! ever lent is remembered, weakly, and frozen along with the state.

use mlua::ffi;

use super::datum::Datum;
use super::layout::{RawTable, Value};
use super::sandbox::Sandbox;
use super::stack::Ref;

/// About how many bytes the collector gets through in the time that it takes to freeze one table.
const COLLECTED_BYTES_PER_TABLE: usize = 16;

pub struct Freezer {
    /// Has each table that was ever lent as a weak key.
    lent: Ref,
    lent_table: RawTable,
    frozen: bool,
    /// Functions or metatables are tucked away until the thaw.
    hiding: bool,
    queue: Vec<RawTable>,
    /// The fewest tables that a freeze has met since the last collection, and how many more than that all have met.
    fewest: usize,
    surplus: usize,
}

impl Freezer {
    pub fn new(sandbox: &Sandbox) -> Freezer {
        sandbox.push_helper(c"lent");
        let lent_table = sandbox.stack.raw_table(-1);
        let lent = sandbox.stack.pop_ref();
        Freezer { lent, lent_table, frozen: false, hiding: false, queue: Vec::new(), fewest: usize::MAX, surplus: 0 }
    }

    pub fn freeze(&mut self, sandbox: &Sandbox, state: RawTable) {
        if self.frozen {
            return;
        }
        // Dead tables stay remembered until a collection. Once they have cost as much as one, it is time for one.
        if self.surplus * COLLECTED_BYTES_PER_TABLE > sandbox.stack.bytes_used(None) {
            sandbox.stack.collect_garbage();
            (self.fewest, self.surplus) = (usize::MAX, 0);
        }
        if !self.freeze_all(sandbox, state) {
            // Through a function or a metatable, a reader could reach the rules' locals.
            self.set_all(false);
            sandbox.run_helper(c"hide");
            self.set_all(true);
            self.hiding = true;
        }
        self.fewest = self.fewest.min(self.queue.len());
        self.surplus += self.queue.len() - self.fewest;
        self.frozen = true;
    }

    pub fn thaw(&mut self, sandbox: &Sandbox) {
        if std::mem::take(&mut self.frozen) {
            self.set_all(false);
            if std::mem::take(&mut self.hiding) {
                sandbox.run_helper(c"unhide");
            }
        }
    }

    fn lent_tables(&self) -> impl Iterator<Item = RawTable> + use<> {
        self.lent_table.used_nodes().filter_map(|node| node.key.table())
    }

    fn set_all(&self, frozen: bool) {
        self.lent_tables().for_each(|table| table.set_frozen(frozen));
    }

    /// Returns whether all of it was plain data. The flag doubles as the mark of a visit.
    fn freeze_all(&mut self, sandbox: &Sandbox, state: RawTable) -> bool {
        self.queue.clear();
        self.queue.extend(self.lent_tables());
        self.queue.iter().for_each(|table| table.set_frozen(true));
        let known = self.queue.len();
        let mut plain = visit(&Value::from_table(state), &mut self.queue);
        let mut at = 0;
        while let Some(&table) = self.queue.get(at) {
            plain &= table.metatable().is_none_or(RawTable::frozen);
            if Value::any_container(table.array()) {
                table.array().iter().for_each(|value| plain &= visit(value, &mut self.queue));
            }
            for node in table.nodes() {
                plain &= visit(&node.value, &mut self.queue);
            }
            at += 1;
        }
        if known < self.queue.len() {
            let stack = sandbox.stack;
            stack.push_ref(self.lent);
            for table in &self.queue[known..] {
                stack.push_raw(Value::from_table(*table), sandbox.scratch);
                stack.push(Datum::Bool(true));
                stack.set_entry(-3);
            }
            stack.pop(1);
        }
        plain
    }
}

/// Queues a table that is not yet frozen, and returns whether the value is plain.
#[inline(always)]
fn visit(value: &Value, queue: &mut Vec<RawTable>) -> bool {
    if value.kind() < ffi::LUA_TTABLE {
        return true;
    }
    let Some(table) = value.table() else { return false };
    if !table.frozen() {
        table.set_frozen(true);
        queue.push(table);
    }
    true
}
