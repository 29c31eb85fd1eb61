//! Reads what `view.lua` declares beside `draw`: frames, meshes and sounds.

use super::points::read_vector;
use super::read::{choice, color, no_misspelt_fields, number, only_fields, table, text, wrong};
use super::sound::{MAX_SECONDS, MAX_VOICES, Sound, Voice, Wave};
use super::{Face, Library, Mesh, svg};
use crate::model::Problem;
use crate::script::{Datum, Files, Table};

/// Of each: art, meshes, sounds.
const MAX_ASSETS: usize = 255;
/// Of a mesh's vertices, faces and lines, and of the corners of one.
const MAX_PARTS: usize = 4096;
/// Of all meshes together, in vertices and corners.
const MAX_MESH_WEIGHT: usize = 1 << 16;
const MAX_NOTES: usize = 64;
const MAX_FRAMES: f64 = 64.0;

/// Name, Lua type and meaning of each field of a declaration.
pub type Fields = &'static [(&'static str, &'static str, &'static str)];

pub const VIEW: Fields = &[
    (
        "draw",
        "fun(scene: Scene, state: any, match: Match, events: table[])",
        "Describes one tick. `events` are its own.",
    ),
    ("frames", "table<string, integer>", "For art that is a strip of frames: how many."),
    ("meshes", "table<string, Mesh>", "Solids for `scene.mesh`, by name."),
    ("sounds", "table<string, Voice|Voice[]>", "Sounds for `scene.sound`, by name: one voice, or up to 8 at once."),
];

pub const MESH: Fields = &[
    ("vertices", "number[][]", "A list of `{ x, y, z }`. Its nose is towards +z, and its top towards +y."),
    (
        "faces",
        "table[]",
        "Lists of vertex numbers, such as `{ 1, 2, 3 }`, seen from both sides. Each may have its own `color`, and \
         `glow = true` to leave it unshaded.",
    ),
    ("lines", "integer[][]", "Lists of vertex numbers to draw a line through. A fixed grid is cheapest this way."),
];

pub const VOICE: Fields = &[
    ("wave", "\"square\"|\"sine\"|\"triangle\"|\"saw\"|\"noise\"", "Default `square`."),
    ("pitch", "number", "In Hz. Default 440."),
    ("to", "number", "The pitch that it slides to."),
    ("notes", "number[]", "Instead of `pitch`: up to 64 pitches, one after another. 0 is a rest."),
    ("seconds", "number", "Its length, up to 4. Default 0.2."),
    ("delay", "number", "Seconds before it starts."),
    ("attack", "number", "Seconds that it takes to swell."),
    ("volume", "number", "From 0 to 1. Default 0.5."),
    ("vibrato", "number", "From 0 to 1."),
];

fn names(fields: Fields) -> Vec<&'static str> {
    fields.iter().map(|(name, ..)| *name).collect()
}

fn within(place: &str) -> impl Fn(Problem) -> Problem {
    move |problem| Problem { message: format!("{place}: {}", problem.message), ..problem }
}

pub fn read_library(view: Table, files: &Files) -> Result<Library, Problem> {
    no_misspelt_fields(view, &names(VIEW)).map_err(within("View"))?;
    let mut library = Library::default();
    for (name, source) in files.art() {
        if library.art.len() == MAX_ASSETS {
            return Err(format!("a game has at most {MAX_ASSETS} files of art").into());
        }
        svg::add(&mut library.art, name, source).map_err(within(&format!("art/{name}.svg")))?;
    }
    library.art.sort_by(|a, b| a.name.cmp(&b.name));

    each_named(view, "frames", |name, value| {
        let index = library.find_art(name)?;
        let frames = value.number().filter(|frames| (1.0..=MAX_FRAMES).contains(frames) && frames.fract() == 0.0);
        let frames = frames.ok_or_else(|| wrong(name, &format!("a whole number from 1 to {MAX_FRAMES}"), value))?;
        library.art[index].frames = frames as u8;
        library.art[index].width /= frames;
        Ok(())
    })?;
    let mut room = MAX_MESH_WEIGHT;
    each_named(view, "meshes", |name, value| {
        library.meshes.push(read_mesh(name, table(name, value)?, &mut room)?);
        Ok(())
    })?;
    each_named(view, "sounds", |name, value| {
        let voices = match table(name, value)?.len() {
            0 => vec![read_voice(value)?],
            _ => list(name, value, MAX_VOICES, read_voice)?,
        };
        library.sounds.push(Sound { name: name.into(), voices });
        Ok(())
    })?;
    Ok(library)
}

/// Visits the entries of one of the view's tables, in the order of their names.
fn each_named(
    view: Table,
    field: &str,
    mut visit: impl FnMut(&str, Datum) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let place = format!("View.{field}");
    let entries = match view.field(field) {
        Datum::Nil => return Ok(()),
        value => table(&place, value)?.entries(),
    };
    let named = entries.map(|(name, value)| Ok((text(&format!("a name in {place}"), name)?, value)));
    let mut named = named.take(MAX_ASSETS + 1).collect::<Result<Vec<_>, Problem>>()?;
    if named.len() > MAX_ASSETS {
        return Err(format!("`{place}` has more than {MAX_ASSETS} entries").into());
    }
    named.sort_by_key(|(name, _)| *name);
    named.into_iter().try_for_each(|(name, value)| visit(name, value).map_err(within(&format!("{place}.{name}"))))
}

/// Nil is an empty list.
fn list<T>(
    name: &str,
    value: Datum,
    limit: usize,
    read: impl FnMut(Datum) -> Result<T, Problem>,
) -> Result<Vec<T>, Problem> {
    if matches!(value, Datum::Nil) {
        return Ok(Vec::new());
    }
    let items = table(name, value)?;
    if items.len() > limit {
        return Err(format!("`{name}` has {} items; the limit is {limit}", items.len()).into());
    }
    (1..=items.len()).map(|index| items.at(index)).map(read).collect()
}

fn read_mesh(name: &str, mesh: Table, room: &mut usize) -> Result<Mesh, Problem> {
    only_fields(mesh, &names(MESH))?;
    let mut spend = |weight: usize| {
        let too_large = || format!("the meshes have more than {MAX_MESH_WEIGHT} vertices and corners in all");
        room.checked_sub(weight).map(|left| *room = left).ok_or_else(too_large)
    };
    let vertices =
        list("vertices", mesh.field("vertices"), MAX_PARTS, |vertex| Ok(read_vector("vertices[i]", vertex)?.into()))?;
    spend(vertices.len())?;
    let mut corners = |name: &str, value: Datum, least: usize| {
        let corners = list(name, value, MAX_PARTS, |corner| {
            let index = corner.number().filter(|index| (1.0..=vertices.len() as f64).contains(index));
            Ok(index.ok_or_else(|| wrong(name, &format!("made of vertices 1 to {}", vertices.len()), corner))? as usize
                - 1)
        })?;
        spend(corners.len())?;
        if corners.len() < least {
            Err(Problem::new(format!("`{name}` needs {least} vertices or more")))
        } else {
            Ok(corners)
        }
    };
    let faces = list("faces", mesh.field("faces"), MAX_PARTS, |value| {
        let face = table("faces[i]", value)?;
        only_fields(face, &["color", "glow"])?;
        let color = match face.field("color") {
            Datum::Nil => None,
            value => Some(color("color", value)?),
        };
        Ok(Face {
            corners: corners("faces[i]", value, 3)?,
            color,
            glow: matches!(face.field("glow"), Datum::Bool(true)),
        })
    })?;
    let lines = list("lines", mesh.field("lines"), MAX_PARTS, |line| corners("lines[i]", line, 2))?;
    Ok(Mesh { name: name.into(), radius: Mesh::radius_of(&vertices), vertices, faces, lines })
}

fn read_voice(value: Datum) -> Result<Voice, Problem> {
    let voice = table("a voice", value)?;
    only_fields(voice, &names(VOICE))?;
    let ranged = |name: &str, value: Datum, max: f64| {
        let number = number(name, value)?;
        if (0.0..=max).contains(&number) { Ok(number) } else { Err(wrong(name, &format!("from 0 to {max}"), value)) }
    };
    let field = |name: &str, default: f64, max: f64| match voice.field(name) {
        Datum::Nil => Ok(default),
        value => ranged(name, value, max),
    };
    let mut notes = list("notes", voice.field("notes"), MAX_NOTES, |note| ranged("notes[i]", note, 20_000.0))?;
    if notes.is_empty() {
        notes.push(field("pitch", 440.0, 20_000.0)?);
    }
    Ok(Voice {
        wave: match voice.field("wave") {
            Datum::Nil => Wave::Square,
            wave => Wave::ALL[choice("wave", wave, &Wave::NAMES)?],
        },
        slide: field("to", notes[0], 20_000.0)?.max(1.0) / notes[0].max(1.0),
        notes,
        seconds: field("seconds", 0.2, MAX_SECONDS)?,
        delay: field("delay", 0.0, MAX_SECONDS)?,
        attack: field("attack", 0.0, MAX_SECONDS)?,
        volume: field("volume", 0.5, 1.0)?,
        vibrato: field("vibrato", 0.0, 1.0)?,
    })
}
