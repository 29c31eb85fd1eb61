//! What a game's frames refer to: its art, meshes and sounds, in one bundle that is named by its contents.

use std::io::Cursor;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::sound::{SAMPLE_RATE, Sound};
use super::{Color, Effort, Vector};
use crate::model::{GameInfo, Problem, did_you_mean};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Art {
    pub name: String,
    /// Checked, and with a root that stretches to whatever size it is drawn at.
    pub svg: String,
    /// Of one frame.
    pub width: f64,
    pub height: f64,
    pub frames: u8,
    pub effort: Effort,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub name: String,
    pub vertices: Vec<[f64; 3]>,
    pub faces: Vec<Face>,
    /// Each runs through these vertices, counted from 0.
    pub lines: Vec<Vec<usize>>,
    /// The distance to its farthest vertex.
    pub radius: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Face {
    pub corners: Vec<usize>,
    pub color: Option<Color>,
    /// Not shaded.
    pub glow: bool,
}

impl Mesh {
    pub(super) fn radius_of(vertices: &[[f64; 3]]) -> f64 {
        vertices.iter().map(|vertex| Vector::from(*vertex).length()).fold(0.0, f64::max)
    }

    /// How much work it is to draw.
    pub(super) fn weight(&self) -> usize {
        self.vertices.len()
            + self.faces.iter().map(|face| &face.corners).chain(&self.lines).map(Vec::len).sum::<usize>()
    }
}

/// What a view declares. Each list is sorted by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Library {
    pub art: Vec<Art>,
    pub meshes: Vec<Mesh>,
    pub(super) sounds: Vec<Sound>,
}

impl Library {
    pub(super) fn find_art(&self, name: &str) -> Result<usize, Problem> {
        find(&self.art, |art| &art.name, name, || format!("there is no `art/{name}.svg`"))
    }

    pub(super) fn find_mesh(&self, name: &str) -> Result<usize, Problem> {
        find(&self.meshes, |mesh| &mesh.name, name, || format!("`View.meshes` has no `{name}`"))
    }

    pub(super) fn find_sound(&self, name: &str) -> Result<usize, Problem> {
        find(&self.sounds, |sound| &sound.name, name, || format!("`View.sounds` has no `{name}`"))
    }
}

fn find<T>(list: &[T], name_of: fn(&T) -> &str, name: &str, missing: impl Fn() -> String) -> Result<usize, Problem> {
    let found = list.iter().position(|item| name_of(item) == name);
    found.ok_or_else(|| Problem::new(missing()).help(did_you_mean(name, list.iter().map(name_of))))
}

#[derive(Debug, Serialize, Deserialize)]
struct Contents {
    info: GameInfo,
    #[serde(flatten)]
    library: Library,
}

#[derive(Debug)]
pub struct Assets {
    id: String,
    json: Bytes,
    contents: Contents,
}

impl Assets {
    pub(super) fn new(info: GameInfo, library: Library) -> Assets {
        let contents = Contents { info, library };
        Assets::with_json(serde_json::to_vec(&contents).expect("assets are plain data").into(), contents)
    }

    /// Reads what `json` gave on another machine.
    pub fn parse(json: &[u8]) -> Result<Assets, Problem> {
        let contents = serde_json::from_slice(json).map_err(|error| format!("a game's assets are damaged: {error}"))?;
        Ok(Assets::with_json(Bytes::copy_from_slice(json), contents))
    }

    fn with_json(json: Bytes, contents: Contents) -> Assets {
        Assets { id: format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&json)), json, contents }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn json(&self) -> Bytes {
        self.json.clone()
    }

    pub fn info(&self) -> &GameInfo {
        &self.contents.info
    }

    pub fn library(&self) -> &Library {
        &self.contents.library
    }

    /// A sound in mono, at `SAMPLE_RATE`, from -1 to 1.
    pub fn samples(&self, index: usize) -> Option<Vec<f32>> {
        self.library().sounds.get(index).map(Sound::samples)
    }

    pub fn wav(&self, index: usize) -> Option<Bytes> {
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let samples = self.samples(index)?;
        let mut file = Cursor::new(Vec::new());
        let written = hound::WavWriter::new(&mut file, format).and_then(|mut writer| {
            samples.iter().try_for_each(|sample| writer.write_sample((sample * f32::from(i16::MAX)) as i16))?;
            writer.finalize()
        });
        written.expect("writing to memory cannot fail");
        Some(file.into_inner().into())
    }
}
