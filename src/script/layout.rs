//! Luau's tables and values as they lie in memory.
//!
//! The state is walked before every NPC thought and every picture. Through Luau's C API that costs 6 ns a value and
//! 21 lookups a frozen table, which would be most of a tick. Luau's version is pinned, and a test compares these
//! readings with the API's.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::NonNull;

use mlua::ffi;

#[repr(C)]
#[derive(Clone, Copy)]
union Payload {
    object: *mut c_void,
    number: f64,
    boolean: i32,
}

/// A value, or a key in a table's hash part.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Value {
    payload: Payload,
    extra: i32,
    /// The type in the low four bits. In a key, the rest is the distance to the next node of its chain.
    tag: i32,
}

#[repr(C)]
pub struct Node {
    pub value: Value,
    pub key: Value,
}

#[repr(C)]
struct StringHeader {
    common: [u8; 3],
    atom: i16,
    next: *mut c_void,
    hash: u32,
    length: u32,
}

#[repr(C)]
struct TableHeader {
    common: [u8; 3],
    metamethod_cache: u8,
    readonly: u8,
    safe_environment: u8,
    log2_nodes: u8,
    node_mask: u8,
    array_size: i32,
    last_free: i32,
    metatable: *mut TableHeader,
    array: *mut Value,
    nodes: *mut Node,
}

#[repr(C)]
struct ThreadHeader {
    common: [u8; 3],
    flags: [u8; 4],
    top: *mut Value,
    base: *mut Value,
}

/// The values on the stack of the function that is running.
///
/// # Safety
/// `state` is alive, and the slice is dropped before its stack next changes.
#[inline]
pub unsafe fn stack_values<'a>(state: *mut ffi::lua_State) -> &'a [Value] {
    unsafe {
        let thread = &*state.cast::<ThreadHeader>();
        std::slice::from_raw_parts(thread.base, thread.top.offset_from_unsigned(thread.base))
    }
}

impl Value {
    pub const NIL: Value = Value { payload: Payload { number: 0.0 }, extra: 0, tag: ffi::LUA_TNIL };

    pub fn from_number(number: f64) -> Value {
        Value { payload: Payload { number }, extra: 0, tag: ffi::LUA_TNUMBER }
    }

    pub fn from_bool(value: bool) -> Value {
        let mut result = Value { tag: ffi::LUA_TBOOLEAN, ..Value::NIL };
        result.payload.boolean = value.into();
        result
    }

    pub fn from_table(table: RawTable) -> Value {
        Value { payload: Payload { object: table.0.as_ptr().cast() }, extra: 0, tag: ffi::LUA_TTABLE }
    }

    #[inline]
    pub fn kind(&self) -> i32 {
        self.tag & 15
    }

    #[inline]
    pub fn is_nil(&self) -> bool {
        self.kind() == ffi::LUA_TNIL
    }

    #[inline]
    pub fn number(&self) -> Option<f64> {
        // SAFETY: the tag says which field is set.
        if self.kind() == ffi::LUA_TNUMBER { Some(unsafe { self.payload.number }) } else { None }
    }

    #[inline]
    pub fn boolean(&self) -> Option<bool> {
        // SAFETY: as above.
        if self.kind() == ffi::LUA_TBOOLEAN { Some(unsafe { self.payload.boolean != 0 }) } else { None }
    }

    #[inline]
    pub fn table(&self) -> Option<RawTable> {
        // SAFETY: as above, and a table value is never null.
        (self.kind() == ffi::LUA_TTABLE).then(|| unsafe { RawTable::new(self.payload.object) })
    }

    #[inline]
    pub fn text(&self) -> Option<&[u8]> {
        // SAFETY: as above; a string's bytes follow its header.
        (self.kind() == ffi::LUA_TSTRING).then(|| unsafe {
            let header = self.payload.object.cast::<StringHeader>();
            std::slice::from_raw_parts(header.add(1).cast(), (*header).length as usize)
        })
    }

    /// Strings are interned, so equal ones are one object.
    #[inline]
    pub fn is_same_text(&self, other: &Value) -> bool {
        self.text().zip(other.text()).is_some_and(|(a, b)| std::ptr::eq(a.as_ptr(), b.as_ptr()))
    }

    /// Whether any of these values, which are not keys, is a table, a function or another object that can hold more.
    #[inline]
    pub fn any_container(values: &[Value]) -> bool {
        // Their types are the highest. There is no branch here, since most long lists hold only numbers.
        values.iter().fold(0, |found, value| found | (ffi::LUA_TSTRING - value.tag)) < 0
    }

    /// A key as an ordinary value.
    pub fn unchained(self) -> Value {
        Value { tag: self.kind(), ..self }
    }
}

/// A table that is alive. Whatever is read from it holds only until Lua next runs or allocates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RawTable(NonNull<TableHeader>);

impl RawTable {
    /// # Safety
    /// `pointer` is a Luau table, and stays reachable for as long as the result is used.
    #[inline]
    pub unsafe fn new(pointer: *const c_void) -> RawTable {
        RawTable(unsafe { NonNull::new_unchecked(pointer.cast_mut().cast()) })
    }

    #[inline]
    fn header<'a>(self) -> &'a TableHeader {
        // SAFETY: see `new`.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub fn array<'a>(self) -> &'a [Value] {
        match self.header().array_size {
            0 => &[],
            // SAFETY: Luau keeps that many values there.
            size => unsafe { std::slice::from_raw_parts(self.header().array, size as usize) },
        }
    }

    /// The hash part, unused nodes included: their values are nil, and their keys may be dead.
    #[inline]
    pub fn nodes<'a>(self) -> &'a [Node] {
        // SAFETY: Luau keeps that many nodes there; a table without a hash part points to one empty node.
        unsafe { std::slice::from_raw_parts(self.header().nodes, 1 << self.header().log2_nodes) }
    }

    #[inline]
    pub fn used_nodes<'a>(self) -> impl Iterator<Item = &'a Node> {
        self.nodes().iter().filter(|node| !node.value.is_nil())
    }

    #[inline]
    pub fn metatable(self) -> Option<RawTable> {
        NonNull::new(self.header().metatable).map(RawTable)
    }

    #[inline]
    pub fn frozen(self) -> bool {
        self.header().readonly != 0
    }

    /// Never mixed with `lua_setreadonly`, which keeps a cache behind the flag's second bit.
    #[inline]
    pub fn set_frozen(self, frozen: bool) {
        // SAFETY: see `new`.
        unsafe { (*self.0.as_ptr()).readonly = frozen.into() }
    }

    /// `t[index]`, without metamethods.
    #[inline]
    pub fn at<'a>(self, index: usize) -> &'a Value {
        match self.array().get(index.wrapping_sub(1)) {
            Some(value) => value,
            None if self.header().log2_nodes == 0 && self.nodes()[0].value.is_nil() => &self.nodes()[0].value,
            None => self.find_number(index as f64),
        }
    }

    fn find_number<'a>(self, key: f64) -> &'a Value {
        // Luau places a number by MurmurHash64B's last rounds over the two halves of its bits.
        let mix = |into: u32, from: u32, shift: u32| (into ^ (from >> shift)).wrapping_mul(0x5bd1_e995);
        let (low, high) = (key.to_bits() as u32, (key.to_bits() >> 32) as u32);
        let low = mix(low, high, 18);
        let high = mix(high, low, 22);
        let high = mix(high, mix(low, high, 17), 19);
        let nodes = self.nodes();
        let mut at = high as usize & (nodes.len() - 1);
        while nodes[at].key.number() != Some(key) {
            match nodes[at].key.tag >> 4 {
                0 => return const { &Value::NIL },
                distance => at = at.wrapping_add_signed(distance as isize),
            }
        }
        &nodes[at].value
    }

    /// Moves `t[from..=to]` to start at `destination`, if all of that lies in the array part.
    pub fn move_within_array(self, from: usize, to: usize, destination: usize) -> bool {
        let fits =
            from >= 1 && destination >= 1 && from <= to && from.max(destination) + to - from <= self.array().len();
        if fits {
            let array = self.header().array;
            // SAFETY: both ranges are in bounds. The table holds no new value, so the collector need not know.
            unsafe { std::ptr::copy(array.add(from - 1), array.add(destination - 1), to - from + 1) }
        }
        fits
    }

    /// The place of a field, in a table that will never gain or lose a key.
    pub fn slot(self, name: &str) -> Slot {
        let index =
            self.nodes().iter().position(|node| !node.value.is_nil() && node.key.text() == Some(name.as_bytes()));
        // SAFETY: the index is in bounds.
        Slot(unsafe { &raw mut (*self.header().nodes.add(index.expect("the engine made this field"))).value })
    }

    pub fn first_slot(self) -> Slot {
        assert!(!self.array().is_empty());
        Slot(self.header().array)
    }
}

/// A place in one of the engine's own tables, which are anchored for the VM's whole life.
#[derive(Clone, Copy)]
pub struct Slot(*mut Value);

impl Slot {
    /// The collector is not told, so an object must be reachable some other way too.
    #[inline]
    pub fn set(self, value: Value) {
        // SAFETY: see the type's contract.
        unsafe { self.0.write(value) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readings_agree_with_the_c_api() {
        let lua = mlua::Lua::new();
        let source = "local t = { 'one', true, name = 'text' } for i = 10, 9000, 7 do t[i] = i / 2 end t[17] = nil \
            return setmetatable(t, {})";
        let table: mlua::Table = lua.load(source).eval().unwrap();
        let raw = unsafe { RawTable::new(table.to_pointer()) };
        assert_eq!(raw.at(1).text(), Some(&b"one"[..]));
        assert_eq!(raw.at(2).boolean(), Some(true));
        for index in 3..9100 {
            assert_eq!(raw.at(index).number(), table.raw_get::<Option<f64>>(index).unwrap(), "t[{index}]");
        }
        assert!(raw.metatable() == Some(unsafe { RawTable::new(table.metatable().unwrap().to_pointer()) }));
        raw.slot("name").set(Value::from_number(4.0));
        assert_eq!(table.get::<f64>("name").unwrap(), 4.0);
        raw.set_frozen(true);
        assert!(table.is_readonly());
        let arguments = |state| unsafe { stack_values(state) }.iter().map(Value::number).collect::<Vec<_>>();
        unsafe {
            lua.exec_raw::<()>((1.5, "two", 3), |state| assert_eq!(arguments(state), [Some(1.5), None, Some(3.0)]))
        }
        .unwrap();
    }
}
