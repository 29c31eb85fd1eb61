//! A quick proof that two matches' states are equal, for `diff`, which asks at every tick.
//!
//! States that were built by the same steps lie alike in memory, so they can be compared in place, with no sorting and
//! no encoding. When they do not lie alike nothing is proved, and only their checksums can tell.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{RawTable, Value};

/// Its room is used again from tick to tick.
#[derive(Default)]
pub struct Likeness {
    /// Each table of the first state, with its twin in the second.
    twins: FxHashMap<RawTable, RawTable>,
    /// No table is the twin of two, or one state would share what the other has copied.
    taken: FxHashSet<RawTable>,
    unread: Vec<(RawTable, RawTable)>,
}

impl Likeness {
    pub(super) fn proves_equal(&mut self, a: RawTable, b: RawTable) -> bool {
        self.twins.clear();
        self.taken.clear();
        self.unread.clear();
        self.pair(a, b);
        while let Some((a, b)) = self.unread.pop() {
            let alike = (a.array().len(), a.nodes().len()) == (b.array().len(), b.nodes().len())
                && a.array().iter().zip(b.array()).all(|(a, b)| self.values(a, b))
                && (a.nodes().iter().zip(b.nodes()))
                    // The key of an unused node may be dead.
                    .all(|(a, b)| self.values(&a.value, &b.value) && (a.value.is_nil() || self.values(&a.key, &b.key)));
            if !alike {
                return false;
            }
        }
        true
    }

    fn pair(&mut self, a: RawTable, b: RawTable) -> bool {
        match self.twins.insert(a, b) {
            Some(twin) => twin == b,
            None => {
                self.unread.push((a, b));
                self.taken.insert(b)
            }
        }
    }

    #[inline(always)]
    fn values(&mut self, a: &Value, b: &Value) -> bool {
        if let Some(number) = a.number() {
            Some(number) == b.number()
        } else if let Some((a, b)) = a.text().zip(b.text()) {
            // Most are a few bytes long, which a call of `memcmp` would cost more than.
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
        } else if let Some((a, b)) = a.table().zip(b.table()) {
            self.pair(a, b)
        } else {
            (a.is_nil() && b.is_nil()) || a.boolean().is_some_and(|a| Some(a) == b.boolean())
        }
    }
}

#[cfg(test)]
mod tests {
    #![allow(unsafe_code)]
    use super::*;

    fn proved(a: &str, b: &str) -> bool {
        let machines = [mlua::Lua::new(), mlua::Lua::new()];
        let tables: [mlua::Table; 2] = [0, 1].map(|side| machines[side].load([a, b][side]).eval().unwrap());
        let [a, b] = tables.each_ref().map(|table| unsafe { RawTable::new(table.to_pointer()) });
        Likeness::default().proves_equal(a, b)
    }

    #[test]
    fn each_state_is_like_itself_and_no_other() {
        let states = [
            "{}",
            "{ 1, 2 }",
            "{ 1, 3 }",
            "{ 1, nil }",
            "{ 1, false }",
            "{ 1, true }",
            "{ 1, '2' }",
            "{ x = 1 }",
            "{ y = 1 }",
            "{ [7] = 1 }",
            "{ x = 'ab' }",
            "{ x = 'ac' }",
            "{ x = 'abc' }",
            "{ { { 1 } } }",
            "{ { { 2 } } }",
            "{ {}, {} }",
            "local shared = {} return { shared, shared }",
            "local cycle = { 0 } cycle[1] = cycle return cycle",
            "local cycle = { { 0 } } cycle[1][1] = cycle return cycle",
        ];
        for (a, b) in states.iter().flat_map(|a| states.iter().map(move |b| (a, b))) {
            assert_eq!(proved(a, b), a == b, "{a} and {b}");
        }
        assert!(!proved("{ print }", "{ print }"));
    }
}
