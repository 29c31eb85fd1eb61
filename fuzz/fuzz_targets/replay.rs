//! Any bytes, as they are and under sound CRCs, are refused or read as a replay that can be walked and run.
#![no_main]

use grandstand::replay::{Replay, verify};
use serde::de::IgnoredAny;

/// Puts the right CRC after each record, so that mutations get past that check.
fn reseal(mut rest: &[u8]) -> Option<Vec<u8>> {
    let value = |rest: &mut &[u8]| {
        let start = *rest;
        let mut reader = rmp_serde::Deserializer::new(&mut *rest);
        reader.set_max_depth(32);
        <IgnoredAny as serde::Deserialize>::deserialize(&mut reader).ok()?;
        Some(start[..start.len() - rest.len()].to_vec())
    };
    let mut file = value(&mut rest)?;
    while let [0x93, kind, after @ ..] = rest {
        rest = after;
        file.extend([0x93, *kind].into_iter().chain(value(&mut rest)?));
        value(&mut rest)?;
        file.extend([0xce].into_iter().chain(crc32fast::hash(&file).to_be_bytes()));
    }
    Some(file)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for replay in [Some(bytes.to_vec()), reseal(bytes)].iter().flatten().filter_map(|file| Replay::parse(file).ok()) {
        let mut cursor = replay.cursor();
        while cursor.advance().is_some() {}
        assert_eq!(cursor.tick(), replay.ticks());
        drop(verify(&replay));
    }
});
