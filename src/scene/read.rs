//! Turns the table that a view passes to `scene.NAME` into a node.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::calls::{CALLS, Call, Form, LATE_FIELDS, Late, Spec};
use super::points::{read_points, read_vector};
use super::tiles::read_tiles;
use super::{Axes, Color, Kind, Library, Node, Slot, Vector};
use crate::model::{MAX_SEATS, Problem, Seat, closest, did_you_mean};
use crate::script::{Datum, Table};

const MAX_TEXT_CHARS: usize = 256;
const BLINKS_A_SECOND: f64 = 6.0;

/// What people write for a field's name, from other libraries and other spellings.
const SYNONYMS: &[(&str, &str)] = &[
    ("colour", "color"),
    ("tint", "color"),
    ("color", "background"),
    ("alpha", "opacity"),
    ("rotation", "angle"),
    ("angle", "yaw"),
    ("image", "art"),
    ("id", "key"),
    ("w", "width"),
    ("h", "height"),
    ("r", "radius"),
    ("size", "radius"),
    ("width", "thickness"),
    ("life", "ticks"),
];

/// A call, prepared for reading.
struct Reader {
    call: &'static Call,
    /// Each field by its `packed` name, with a bit of its own.
    fields: FxHashMap<u128, (&'static Spec, u64)>,
    required: u64,
    defaults: Node,
}

static READERS: LazyLock<Vec<Reader>> = LazyLock::new(|| CALLS.iter().map(Reader::new).collect());

/// A short name as one number, which is hashed and compared in a few instructions. No field has a longer one.
#[inline]
fn packed(name: &[u8]) -> Option<u128> {
    (name.len() < 16).then(|| name.iter().fold(1, |number, byte| number << 8 | u128::from(*byte)))
}

impl Reader {
    fn new(call: &'static Call) -> Reader {
        let mut reader = Reader { call, fields: FxHashMap::default(), required: 0, defaults: Node::blank(call.kind) };
        for (index, spec) in call.specs().enumerate() {
            reader.fields.insert(packed(spec.name.as_bytes()).expect("a short name"), (spec, 1 << index));
            reader.required |= u64::from(spec.required) << index;
            if let Form::Number { slot, default, .. } = spec.form {
                reader.defaults.set(slot, default);
            }
        }
        reader
    }

    #[inline]
    fn field(&self, name: &[u8]) -> Option<(&'static Spec, u64)> {
        self.fields.get(&packed(name)?).copied()
    }

    #[cold]
    fn unknown(&self, field: Datum) -> Problem {
        let Some(name) = field.text() else {
            return Problem::new("its fields need names").help("write them like `{ x = 10, y = 20 }`");
        };
        let synonym = SYNONYMS.iter().find(|(said, meant)| *said == name && self.field(meant.as_bytes()).is_some());
        let help = did_you_mean(synonym.map_or(name, |(_, meant)| meant), self.call.specs().map(|spec| spec.name));
        Problem::new(format!("there is no field `{name}`")).help(help)
    }
}

/// The fields that are read after the rest.
pub struct LateFields<'a>([Datum<'a>; LATE_FIELDS]);

impl<'a> LateFields<'a> {
    pub fn get(&self, field: Late) -> Option<Datum<'a>> {
        Some(self.0[field as usize]).filter(|value| !matches!(value, Datum::Nil))
    }

    pub fn table(&self, field: Late, name: &str) -> Result<Option<Table<'a>>, Problem> {
        self.get(field).map(|value| table(name, value)).transpose()
    }

    pub fn whole(&self, field: Late, name: &str) -> Result<Option<i64>, Problem> {
        self.get(field).map(|value| number(name, value).map(|number| number.clamp(-1e15, 1e15) as i64)).transpose()
    }

    pub fn flag(&self, field: Late) -> Option<bool> {
        self.get(field).map(Datum::truthy)
    }
}

/// Reads one call's argument. Gives the node and, if the view set one, its key. `deep`: the field is 3D.
pub fn read(call: usize, argument: Datum, library: &Library, deep: bool) -> Result<(Node, Option<u64>), Problem> {
    let reader = &READERS[call];
    let named =
        |problem: Problem| Problem { message: format!("scene.{}: {}", reader.call.name, problem.message), ..problem };
    let mut draft =
        Draft { node: reader.defaults.clone(), key: None, late: LateFields([Datum::Nil; LATE_FIELDS]), library };
    draft.read(reader, argument).and_then(|()| draft.finish(deep)).map_err(named)?;
    Ok((draft.node, draft.key))
}

struct Draft<'a> {
    node: Node,
    key: Option<u64>,
    late: LateFields<'a>,
    library: &'a Library,
}

impl<'a> Draft<'a> {
    fn read(&mut self, reader: &Reader, argument: Datum<'a>) -> Result<(), Problem> {
        let fields = match argument {
            Datum::Table(fields) => fields,
            Datum::Text(_) if self.node.kind == Kind::Sound => return self.set(&reader.call.fields[0], argument),
            _ => {
                let help = format!("write `scene.{}({{ … }})`, with a dot and braces", reader.call.name);
                return Err(Problem::new(format!("it takes one table, not {}", argument.describe())).help(help));
            }
        };
        let mut given = 0;
        for (name, value) in fields.entries() {
            let known = if let Datum::Text(name) = name { reader.field(name) } else { None };
            let (spec, bit) = known.ok_or_else(|| reader.unknown(name))?;
            given |= bit;
            self.set(spec, value)?;
        }
        match reader.required & !given {
            0 => Ok(()),
            missing => {
                Err(format!("`{}` is missing, or nil", reader.call.fields[missing.trailing_zeros() as usize].name)
                    .into())
            }
        }
    }

    #[inline(always)]
    fn set(&mut self, spec: &Spec, value: Datum<'a>) -> Result<(), Problem> {
        let name = spec.name;
        let (slot, raw) = match spec.form {
            Form::Number { slot, min, max, .. } => (slot, slot.quantize(number(name, value)?.clamp(min, max))),
            Form::Flag(slot) => (slot, value.truthy().into()),
            Form::Color(_) | Form::Seat(_) | Form::Choice(..) if matches!(value, Datum::Bool(false)) => return Ok(()),
            Form::Color(slot) => (slot, color(name, value)?.to_slot()),
            Form::Seat(slot) => {
                let seat = value.number().and_then(|number| Seat::from_number(number as u64));
                (
                    slot,
                    seat.ok_or_else(|| wrong(name, &format!("a seat, from 1 to {MAX_SEATS}"), value))?.number().into(),
                )
            }
            Form::Choice(slot, choices) => (slot, choice(name, value, choices)? as i32 + 1),
            Form::Blink => {
                let rate =
                    if let Datum::Bool(on) = value { f64::from(on) * BLINKS_A_SECOND } else { number(name, value)? };
                (Slot::Blink, Slot::Blink.quantize(rate.clamp(0.0, 30.0)))
            }
            Form::Art => (Slot::Asset, self.library.find_art(text(name, value)?)? as i32 + 1),
            Form::Mesh => (Slot::Asset, self.library.find_mesh(text(name, value)?)? as i32 + 1),
            Form::Sound => (Slot::Asset, self.library.find_sound(text(name, value)?)? as i32 + 1),
            Form::Key => {
                self.key = Some(match value {
                    Datum::Number(number) => FxBuildHasher.hash_one(number.to_bits().swap_bytes()),
                    Datum::Text(text) => FxBuildHasher.hash_one(text),
                    _ => return Err(wrong(name, "a number or a string", value)),
                });
                return Ok(());
            }
            Form::Late(field, _) => {
                self.late.0[field as usize] = value;
                return Ok(());
            }
        };
        self.node.values[slot as usize] = raw;
        Ok(())
    }

    fn finish(&mut self, deep: bool) -> Result<(), Problem> {
        let Draft { node, late, library, .. } = self;
        let deep = deep && !node.is(Slot::Hud);
        if node.is(Slot::Figure) && !node.is(Slot::Seat) {
            return Err("a `figure` needs a `seat`".into());
        }
        match node.kind {
            Kind::Field => node.set(Slot::Follow, late.flag(Late::Follow).unwrap_or(node.is(Slot::Depth)).into()),
            Kind::Text => {
                let value = late.get(Late::Text).unwrap_or(Datum::Nil);
                let text = match value {
                    Datum::Number(number) => number.to_string().into(),
                    Datum::Text(bytes) => String::from_utf8_lossy(bytes),
                    _ => return Err(wrong("text", "a string or a number", value)),
                };
                node.data = text.chars().take(MAX_TEXT_CHARS).map(|character| character as i32).collect();
            }
            Kind::Tiles => read_tiles(node, late, library)?,
            Kind::Path | Kind::Lines | Kind::Dots => read_points(node, late, deep)?,
            Kind::Mesh if !deep => {
                return Err(Problem::new("a mesh needs a 3D field").help("call `scene.field` first, with a `depth`"));
            }
            Kind::Mesh => {
                if let Some(forward) = late.get(Late::Forward) {
                    let up = late.get(Late::Up).map_or(Ok(Vector::UP), |up| read_vector("up", up))?;
                    let angles = Axes::facing(read_vector("forward", forward)?, up).angles();
                    [Slot::Angle, Slot::Pitch, Slot::Roll]
                        .into_iter()
                        .zip(angles)
                        .for_each(|(slot, angle)| node.set(slot, angle));
                }
            }
            Kind::Particles => {
                let (slowest, fastest) = match late.get(Late::Speed) {
                    None => (1.0, 4.0),
                    Some(Datum::Table(range)) => (number("speed[1]", range.at(1))?, number("speed[2]", range.at(2))?),
                    Some(speed) => (number("speed", speed)?, number("speed", speed)?),
                };
                node.set(Slot::Speed, slowest);
                node.set(Slot::TopSpeed, fastest);
            }
            _ => {}
        }
        Ok(())
    }
}

#[cold]
pub fn wrong(name: &str, wanted: &str, value: Datum) -> Problem {
    Problem::new(format!("`{name}` must be {wanted}, not {}", value.describe()))
}

#[inline]
pub fn number(name: &str, value: Datum) -> Result<f64, Problem> {
    value.number().filter(|number| number.is_finite()).ok_or_else(|| wrong(name, "a number", value))
}

pub fn text<'a>(name: &str, value: Datum<'a>) -> Result<&'a str, Problem> {
    value.text().ok_or_else(|| wrong(name, "a string", value))
}

pub fn table<'a>(name: &str, value: Datum<'a>) -> Result<Table<'a>, Problem> {
    value.table().ok_or_else(|| wrong(name, "a table", value))
}

pub fn color(name: &str, value: Datum) -> Result<Color, Problem> {
    let color = match value {
        Datum::Text(text) => Color::parse(text),
        Datum::Number(number) => (0.0..16_777_216.0).contains(&number).then_some(Color(number as u32)),
        _ => None,
    };
    color.ok_or_else(|| {
        wrong(name, "a colour", value).help("write \"#f80\", \"#ff8800\" or 0xff8800; `opacity` makes it see-through")
    })
}

/// The index of one of a few words.
pub fn choice(name: &str, value: Datum, choices: &[&str]) -> Result<usize, Problem> {
    choices.iter().position(|choice| Some(*choice) == value.text()).ok_or_else(|| {
        let help = did_you_mean(value.text().unwrap_or(""), choices.iter().copied());
        Problem::new(format!("`{name}` cannot be {}", value.describe())).help(help)
    })
}

/// Refuses a named field that is not among `known`.
pub fn only_fields(fields: Table, known: &[&str]) -> Result<(), Problem> {
    let unknown = fields.entries().filter_map(|(name, _)| name.text()).filter(|name| !known.contains(name)).min();
    unknown.map_or(Ok(()), |name| {
        Err(Problem::new(format!("there is no field `{name}`")).help(did_you_mean(name, known.iter().copied())))
    })
}

/// Refuses a field that looks like a misspelling of one of `known`, and allows any other.
pub fn no_misspelt_fields(fields: Table, known: &[&str]) -> Result<(), Problem> {
    let unknown = fields.entries().filter_map(|(name, _)| name.text()).filter(|name| !known.contains(name));
    let misspelt = unknown.filter_map(|name| Some((name, closest(name, known.iter().copied())?))).min();
    misspelt.map_or(Ok(()), |(name, meant)| {
        Err(Problem::new(format!("there is no field `{name}`")).help(format!("did you mean `{meant}`?")))
    })
}
