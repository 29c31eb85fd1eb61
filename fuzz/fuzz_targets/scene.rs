//! Any bytes are refused or decoded as frames, in bounded time and memory.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(grandstand::scene::Decoder::new().push(bytes, |_| {}));
});
