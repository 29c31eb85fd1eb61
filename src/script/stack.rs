//! The few calls of Luau's C API that the engine uses, and the glue that makes a Rust function a Lua one.
//!
//! mlua's safe handles cost more than a whole tick of a small game. These methods are not checked: as in C, the
//! caller keeps indices valid. They never leave this module's parent.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int};

use mlua::ffi;
use serde_json::Value as Json;

use super::datum::{Datum, Table};
use super::layout::{RawTable, Value, stack_values};
use super::sandbox::Host;
use crate::model::Problem;

#[derive(Clone, Copy)]
pub struct Stack(pub *mut ffi::lua_State);

/// A value anchored in the registry.
#[derive(Clone, Copy)]
pub struct Ref(c_int);

/// How many values a native function left on the stack, or the error to raise at the caller's line.
pub type Returns = Result<c_int, Problem>;
pub type Native = ffi::lua_CFunction;

/// Makes a `fn(Stack) -> Returns` callable from Lua.
macro_rules! native {
    ($function:expr) => {{
        extern "C-unwind" fn trampoline(state: *mut mlua::ffi::lua_State) -> std::ffi::c_int {
            let function: fn($crate::script::stack::Stack) -> $crate::script::stack::Returns = $function;
            let stack = $crate::script::stack::Stack(state);
            function(stack).unwrap_or_else(|problem| stack.raise(problem))
        }
        trampoline as $crate::script::stack::Native
    }};
}
pub(super) use native;

/// A running function of a game's.
pub struct Frame {
    pub file: String,
    pub line: u32,
    pub function: Option<String>,
}

fn owned(text: *const c_char) -> Option<String> {
    // SAFETY: Luau hands out null or a terminated string.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

// SAFETY, for every block below: the state is alive, and the caller keeps to the C API's rules for indices.
impl Stack {
    #[inline]
    pub fn values<'a>(self) -> &'a [Value] {
        unsafe { stack_values(self.0) }
    }

    #[inline]
    pub fn top(self) -> c_int {
        self.values().len() as c_int
    }

    #[inline]
    pub fn set_top(self, top: c_int) {
        unsafe { ffi::lua_settop(self.0, top) }
    }

    #[inline]
    pub fn pop(self, count: c_int) {
        self.set_top(-count - 1);
    }

    pub fn reserve(self, slots: c_int) {
        unsafe { ffi::lua_rawcheckstack(self.0, slots) }
    }

    /// Counted from 1 at the bottom, or from -1 at the top. Beyond the top there is nil.
    #[inline]
    pub fn get<'a>(self, index: c_int) -> Datum<'a> {
        let index = if index < 0 { self.top() + index } else { index - 1 };
        self.values().get(index as usize).map_or(Datum::Nil, Datum::of)
    }

    /// A number, or a string that Lua reads as one.
    #[inline]
    pub fn to_number(self, index: c_int) -> Option<f64> {
        if let Datum::Number(number) = self.get(index) {
            return Some(number);
        }
        let mut is_number = 0;
        let number = unsafe { ffi::lua_tonumberx(self.0, index, &mut is_number) };
        (is_number != 0).then_some(number)
    }

    /// The table that the engine has just put there.
    pub fn raw_table(self, index: c_int) -> RawTable {
        self.get(index).table().expect("a table").0
    }

    #[inline]
    pub fn push(self, datum: Datum) {
        unsafe {
            match datum {
                Datum::Nil => ffi::lua_pushnil(self.0),
                Datum::Bool(value) => ffi::lua_pushboolean(self.0, value.into()),
                Datum::Number(number) => ffi::lua_pushnumber(self.0, number),
                Datum::Text(bytes) => drop(ffi::lua_pushlstring(self.0, bytes.as_ptr().cast(), bytes.len())),
                Datum::Table(_) | Datum::Other(_) => unreachable!("objects are pushed by reference"),
            }
        }
    }

    #[inline]
    pub fn push_number(self, number: impl Into<f64>) {
        self.push(Datum::Number(number.into()));
    }

    pub fn push_text(self, text: &str) {
        self.push(Datum::Text(text.as_bytes()));
    }

    #[inline]
    pub fn push_copy(self, index: c_int) {
        unsafe { ffi::lua_pushvalue(self.0, index) }
    }

    pub fn push_json(self, json: &Json) {
        self.reserve(4);
        match json {
            Json::Null => self.push(Datum::Nil),
            Json::Bool(value) => self.push(Datum::Bool(*value)),
            Json::Number(number) => self.push_number(number.as_f64().unwrap_or_default()),
            Json::String(text) => self.push_text(text),
            Json::Array(items) => self.push_list(items, |item| self.push_json(item)),
            Json::Object(fields) => self.push_fields(fields),
        }
    }

    pub fn push_fields(self, fields: &serde_json::Map<String, Json>) {
        self.push_table(0, fields.len() + 1);
        for (name, value) in fields {
            self.push_json(value);
            self.set_field(-2, name);
        }
    }

    pub fn push_list<T>(self, items: impl IntoIterator<Item = T>, mut push: impl FnMut(T)) {
        let items = items.into_iter();
        self.push_table(items.size_hint().0, 0);
        for (index, item) in items.enumerate() {
            push(item);
            self.set_index(-2, index + 1);
        }
    }

    pub fn push_table(self, items: usize, fields: usize) {
        unsafe { ffi::lua_createtable(self.0, items as c_int, fields as c_int) }
    }

    /// Pushes a value that was read from a table, by way of `scratch`: a list of one item that nothing else uses.
    pub fn push_raw(self, value: Value, scratch: Ref) {
        self.push_ref(scratch);
        let slot = self.raw_table(-1).first_slot();
        slot.set(value.unchained());
        self.push_index(-1, 1);
        slot.set(Value::NIL);
        self.replace(-2);
    }

    /// Pushes a native function, which takes the value on top of the stack along as its `extra`.
    pub fn push_native(self, name: &'static CStr, function: Native, host: &Host) {
        unsafe {
            ffi::lua_pushlightuserdata(self.0, std::ptr::from_ref(host).cast_mut().cast());
            ffi::lua_pushcclosured(self.0, function, name.as_ptr(), 2);
        }
    }

    /// Sets `name` in the table on top of the stack to a native function, whose `extra` is what was there before.
    pub fn set_native(self, name: &'static CStr, function: Native, host: &Host) {
        unsafe { ffi::lua_rawgetfield(self.0, -1, name.as_ptr()) };
        self.push_native(name, function, host);
        self.set_field(-2, &name.to_string_lossy());
    }

    /// In a native function: the host, which outlives the VM.
    #[inline]
    pub fn host<'a>(self) -> &'a Host {
        unsafe { &*ffi::lua_tolightuserdata(self.0, ffi::lua_upvalueindex(2)).cast() }
    }

    /// In a native function whose `extra` is a table.
    #[inline]
    pub fn extra_table<'a>(self) -> Table<'a> {
        Table::new(unsafe { RawTable::new(ffi::lua_topointer(self.0, ffi::lua_upvalueindex(1))) })
    }

    /// In a native function whose `extra` is a number.
    #[inline]
    pub fn extra_number(self) -> f64 {
        unsafe { ffi::lua_tonumber(self.0, ffi::lua_upvalueindex(1)) }
    }

    /// In a native function that replaced one of Luau's: runs the original on the arguments as they now are.
    #[inline]
    pub fn run_original(self) -> Returns {
        Ok(unsafe { ffi::lua_tocfunction(self.0, ffi::lua_upvalueindex(1)).expect("a C function")(self.0) })
    }

    pub fn push_field(self, table: c_int, name: &CStr) {
        unsafe { ffi::lua_rawgetfield(self.0, table, name.as_ptr()) };
    }

    #[inline]
    pub fn push_index(self, table: c_int, index: usize) {
        unsafe { ffi::lua_rawgeti_(self.0, table, index as c_int) };
    }

    /// Pops a value into `table[name]`.
    pub fn set_field(self, table: c_int, name: &str) {
        let table = unsafe { ffi::lua_absindex(self.0, table) };
        self.push_text(name);
        unsafe { ffi::lua_insert(self.0, -2) };
        self.set_entry(table);
    }

    /// Turns the key on top of the stack into its value in the table.
    pub fn get_entry(self, table: c_int) {
        unsafe { ffi::lua_rawget(self.0, table) };
    }

    /// Pops a value and then a key into the table.
    pub fn set_entry(self, table: c_int) {
        unsafe { ffi::lua_rawset(self.0, table) }
    }

    #[inline]
    pub fn set_index(self, table: c_int, index: usize) {
        unsafe { ffi::lua_rawseti_(self.0, table, index as c_int) }
    }

    pub fn set_metatable(self, table: c_int) {
        unsafe { ffi::lua_setmetatable(self.0, table) };
    }

    pub fn clear_table(self, table: c_int) {
        unsafe { ffi::lua_cleartable(self.0, table) }
    }

    /// Pops a value into that place on the stack.
    #[inline]
    pub fn replace(self, index: c_int) {
        unsafe { ffi::lua_replace(self.0, index) }
    }

    /// Pushes what Luau's own `tostring` gives.
    pub fn push_as_text(self, index: c_int) {
        unsafe { ffi::luaL_tolstring(self.0, index, std::ptr::null_mut()) };
    }

    pub fn pop_ref(self) -> Ref {
        let anchor = Ref(unsafe { ffi::lua_ref(self.0, -1) });
        self.pop(1);
        anchor
    }

    #[inline]
    pub fn push_ref(self, anchor: Ref) {
        unsafe { ffi::lua_rawgeti_(self.0, ffi::LUA_REGISTRYINDEX, anchor.0) };
    }

    pub fn release(self, anchor: Ref) {
        unsafe { ffi::lua_unref(self.0, anchor.0) };
    }

    pub fn push_globals(self) {
        self.push_copy(ffi::LUA_GLOBALSINDEX);
    }

    /// Promises Luau that a table of globals will not change, which lets it resolve them at load.
    pub fn seal(self, globals: c_int) {
        self.raw_table(globals).set_frozen(true);
        unsafe { ffi::lua_setsafeenv(self.0, globals, 1) }
    }

    pub fn clone_table(self, table: c_int) {
        unsafe { ffi::lua_clonetable(self.0, table) }
    }

    /// Pushes the main function of bytecode that we compiled ourselves. `environment` is an index, or 0 for the globals.
    pub fn load(self, name: &str, bytecode: &[u8], environment: c_int, native_code: bool) -> Result<(), Problem> {
        let name = CString::new(format!("={name}")).map_err(|_| "a file's name holds a NUL")?;
        unsafe {
            if ffi::luau_load(self.0, name.as_ptr(), bytecode.as_ptr().cast(), bytecode.len(), environment) != 0 {
                return Err(self.get(-1).text().unwrap_or("Luau cannot load its own bytecode").into());
            }
            if native_code && ffi::luau_codegen_supported() != 0 {
                ffi::luau_codegen_compile(self.0, -1);
            }
        }
        Ok(())
    }

    /// Returns false, with the error on the stack, if the call failed.
    #[inline]
    pub fn protected_call(self, arguments: c_int, results: c_int, handler: c_int) -> bool {
        unsafe { ffi::lua_pcall(self.0, arguments, results, handler) == 0 }
    }

    /// The games' own functions that are running, innermost first.
    pub fn frames(self) -> impl Iterator<Item = Frame> {
        (0..).map_while(move |level| self.frame(level)).flatten()
    }

    /// Where the function on top of the stack was written.
    pub fn definition(self) -> Option<Frame> {
        self.frame(-1).flatten()
    }

    fn frame(self, level: c_int) -> Option<Option<Frame>> {
        let mut info: ffi::lua_Debug = unsafe { std::mem::zeroed() };
        (unsafe { ffi::lua_getinfo(self.0, level, c"sln".as_ptr(), &mut info) } != 0).then(|| {
            let file = owned(info.source)?.strip_prefix('=').filter(|file| file.ends_with(".lua"))?.to_owned();
            Some(Frame { file, line: info.currentline.max(1) as u32, function: owned(info.name) })
        })
    }

    /// Raises a Lua error, placed at the innermost line of the game's own code.
    #[cold]
    pub fn raise(self, problem: Problem) -> ! {
        let place = self.frames().next().map(|frame| format!("{}:{}: ", frame.file, frame.line));
        self.reserve(1);
        self.push_text(&format!("{}{problem}", place.unwrap_or_default()));
        unsafe { ffi::lua_error(self.0) }
    }

    #[inline]
    pub fn set_memory_category(self, category: usize) {
        unsafe { ffi::lua_setmemcat(self.0, category as c_int) }
    }

    /// Garbage included; of all categories if none is given.
    #[inline]
    pub fn bytes_used(self, category: Option<usize>) -> usize {
        unsafe { ffi::lua_totalbytes(self.0, category.map_or(-1, |category| category as c_int)) }
    }

    pub fn collect_garbage(self) {
        unsafe { ffi::lua_gc(self.0, ffi::LUA_GCCOLLECT, 0) };
    }
}
