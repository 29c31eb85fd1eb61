//! Synthesises a sound from a few numbers.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

pub const SAMPLE_RATE: u32 = 22_050;
pub const MAX_VOICES: usize = 8;
pub const MAX_SECONDS: f64 = 4.0;
/// Steps that are averaged into each sample, which takes the edge off aliasing.
const OVERSAMPLING: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sound {
    pub name: String,
    pub voices: Vec<Voice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wave {
    Square,
    Sine,
    Triangle,
    Saw,
    Noise,
}

impl Wave {
    pub const ALL: [Wave; 5] = [Wave::Square, Wave::Sine, Wave::Triangle, Wave::Saw, Wave::Noise];
    pub const NAMES: [&str; 5] = ["square", "sine", "triangle", "saw", "noise"];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    pub wave: Wave,
    /// In Hz. They share its time equally, and 0 is a rest.
    pub notes: Vec<f64>,
    /// What the pitch has been multiplied by at the end.
    pub slide: f64,
    pub seconds: f64,
    pub delay: f64,
    pub attack: f64,
    pub volume: f64,
    pub vibrato: f64,
}

impl Sound {
    pub fn samples(&self) -> Vec<f32> {
        let mut mix = Vec::new();
        self.voices.iter().take(MAX_VOICES).for_each(|voice| voice.add_to(&mut mix));
        mix.into_iter().map(|sample| libm::tanh(sample) as f32).collect()
    }
}

impl Voice {
    fn add_to(&self, mix: &mut Vec<f64>) {
        let rate = f64::from(SAMPLE_RATE);
        let [start, length] = [self.delay, self.seconds].map(|seconds| (seconds.min(MAX_SECONDS) * rate) as usize);
        mix.resize(mix.len().max(start + length), 0.0);
        let mut phase = 0.0;
        for (index, sample) in mix[start..start + length].iter_mut().enumerate() {
            let (time, progress) = (index as f64 / rate, index as f64 / length as f64);
            let position = progress * self.notes.len() as f64;
            let Some(note) = self.notes.get(position as usize).filter(|note| **note > 0.0) else { continue };
            let wobble = 1.0 + self.vibrato * 0.12 * libm::sin(time * TAU * 9.0);
            let step = note * libm::pow(self.slide, progress) * wobble / rate / OVERSAMPLING as f64;
            let mut level = 0.0;
            for _ in 0..OVERSAMPLING {
                phase += step;
                level += self.wave.at(phase) / OVERSAMPLING as f64;
            }
            // Each note rises and dies away, so that none starts or ends with a click.
            let into_note = position.fract();
            let rise = (into_note * self.seconds / self.notes.len() as f64 / self.attack.max(0.002)).min(1.0);
            let fall = if self.notes.len() > 1 { (1.0 - into_note).sqrt() } else { libm::pow(1.0 - into_note, 1.5) };
            *sample += level * rise * fall * self.volume;
        }
    }
}

impl Wave {
    /// `phase` counts cycles. The bright waves are quieter, so that all seem about as loud.
    fn at(self, phase: f64) -> f64 {
        let turn = phase.fract();
        match self {
            Wave::Square => 0.5f64.copysign(0.5 - turn),
            Wave::Sine => libm::sin(turn * TAU),
            Wave::Triangle => 4.0 * (turn - 0.5).abs() - 1.0,
            Wave::Saw => 1.2 * (turn - 0.5),
            Wave::Noise => {
                let level =
                    |step: u64| xxhash_rust::xxh3::xxh3_64(&step.to_le_bytes()) as i32 as f64 / f64::from(i32::MAX);
                let steps = phase * 4.0;
                let (from, to) = (level(steps as u64), level((steps as u64).wrapping_add(1)));
                from + (to - from) * steps.fract()
            }
        }
    }
}
