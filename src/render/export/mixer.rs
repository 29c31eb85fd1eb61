//! A film's sounds, mixed as they start into a file of 16-bit mono samples.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufWriter, Write};

use crate::model::Seat;
use crate::render::projector::Still;
use crate::scene::SAMPLE_RATE;

/// Leaves room for several sounds at once.
const GAIN: f32 = 0.7;

pub struct Mixer {
    file: BufWriter<File>,
    written: u64,
    /// The samples from `written` on, as far as the sounds that have started reach.
    ringing: VecDeque<f32>,
    /// The id of the assets that `sounds` are from. A reload changes it.
    assets: String,
    sounds: HashMap<usize, Vec<f32>>,
}

impl Mixer {
    pub fn new(file: File) -> Mixer {
        Mixer {
            file: BufWriter::new(file),
            written: 0,
            ringing: VecDeque::new(),
            assets: String::new(),
            sounds: HashMap::new(),
        }
    }

    /// Starts a tick's sounds, `seconds` into the film.
    pub fn add(&mut self, still: &Still, follow: Option<Seat>, seconds: f64) -> io::Result<()> {
        self.write_until(seconds)?;
        if self.assets != still.assets.id() {
            (self.assets, self.sounds) = (still.assets.id().into(), HashMap::new());
        }
        for (index, volume) in still.frame.sounds(follow) {
            let sound = self.sounds.entry(index);
            let samples = sound.or_insert_with(|| still.assets.samples(index).unwrap_or_default());
            self.ringing.resize(self.ringing.len().max(samples.len()), 0.0);
            self.ringing.iter_mut().zip(samples.iter()).for_each(|(sum, sample)| *sum += sample * volume * GAIN);
        }
        Ok(())
    }

    pub fn finish(mut self, seconds: f64) -> io::Result<()> {
        self.write_until(seconds)?;
        self.file.flush()
    }

    fn write_until(&mut self, seconds: f64) -> io::Result<()> {
        while self.written < (seconds * f64::from(SAMPLE_RATE)) as u64 {
            // A pile-up of sounds bends instead of clipping.
            let sample = self.ringing.pop_front().map_or(0.0, f32::tanh);
            self.file.write_all(&((sample * f32::from(i16::MAX)) as i16).to_le_bytes())?;
            self.written += 1;
        }
        Ok(())
    }
}
