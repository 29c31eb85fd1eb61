//! Builds a replay by the documented format, with sound CRCs around whatever it is given.

use std::io::Write;

use grandstand::model::Tick;
use grandstand::replay::{Recording, Replay, verify};
use grandstand::sim::Setup;
use serde::Serialize;
use serde_bytes::ByteBuf;
use serde_json::json;

use crate::replays::walkers;

pub fn deflate(bytes: &[u8]) -> ByteBuf {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap().into()
}

pub struct Forgery(pub Vec<u8>);

impl Forgery {
    pub fn new(changes: serde_json::Value) -> Forgery {
        let mut header = json!(Recording::start(&walkers(1), &Setup::default(), None).unwrap().header());
        changes.as_object().unwrap().iter().for_each(|(name, value)| header[name] = value.clone());
        Forgery(rmp_serde::to_vec(&header).unwrap())
    }

    pub fn raw(mut self, kind: u8, payload: &[u8]) -> Forgery {
        self.0.extend([&[0x93, kind], payload].concat());
        let crc = crc32fast::hash(&self.0);
        rmp::encode::write_u32(&mut self.0, crc).unwrap();
        self
    }

    pub fn record(self, kind: u8, payload: impl Serialize) -> Forgery {
        self.raw(kind, &rmp_serde::to_vec(&payload).unwrap())
    }

    pub fn deflated(self, bytes: &[u8]) -> Forgery {
        self.record(1, deflate(bytes))
    }

    pub fn files(self, files: impl Serialize) -> Forgery {
        self.deflated(&rmp_serde::to_vec(&files).unwrap())
    }

    pub fn sound() -> Forgery {
        Forgery::new(json!({})).files(walkers(1).files())
    }

    pub fn verified(&self) -> Result<Tick, String> {
        let replay = Replay::parse(&self.0).map_err(|problem| problem.to_string())?;
        verify(&replay).map(|verdict| verdict.ticks).map_err(|error| error.to_string())
    }
}
