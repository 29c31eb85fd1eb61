//! The real commands on a stranger's files, under the system's caps on processor time and memory. Past a cap, the
//! process dies by a signal, which fails the test.

use std::path::Path;
use std::process::Command;

use grandstand::replay::Recording;
use grandstand::sim::Setup;
use serde_json::json;

use crate::forgery::{Forgery, deflate};
use crate::game;
use crate::replays::{play_out, walkers};

const CPU_SECONDS: u32 = 60;
const MEMORY_KIB: u32 = 512 << 10;
const EXPORT: &str = "export hostile.gsr -o out.png --force --size 64";
const COMMANDS: [&str; 5] =
    ["verify hostile.gsr", "state hostile.gsr", "stats hostile.gsr", "whatif hostile.gsr", EXPORT];

/// The exit status, and all that the command printed.
fn run_capped(replay: &[u8], command: &str) -> (i32, String) {
    let outside = tempfile::tempdir().unwrap();
    let folder = outside.path().join("a/b");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("hostile.gsr"), replay).unwrap();
    let output = Command::new("sh")
        .args(["-c", &format!(r#"ulimit -t {CPU_SECONDS} && ulimit -d {MEMORY_KIB} && exec "$0" "$@""#)])
        .arg(env!("CARGO_BIN_EXE_grandstand"))
        .args(command.split(' '))
        // Threads' stacks count as memory, and their number goes by the machine.
        .env("RAYON_NUM_THREADS", "2")
        .current_dir(&folder)
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let entries = |folder: &Path| folder.read_dir().unwrap().count();
    assert_eq!([outside.path(), &outside.path().join("a")].map(entries), [1, 1], "`{command}` wrote outside");
    let status = output.status.code().unwrap_or_else(|| panic!("`{command}` died of {}: {printed}", output.status));
    assert!(status < 2 && !printed.contains("panicked"), "`{command}` gave {status}: {printed}");
    (status, printed)
}

/// A short match that is shown by `draw`, with this file as `art/a.svg`.
fn shown_by(draw: &str, art: &str) -> Vec<u8> {
    let view = format!("return {{ draw = function(scene) scene.field({{ width = 100, height = 100 }}) {draw} end }}");
    let game = game("function Game.tick(_, match) match.finish() end", &[("view.lua", &view), ("art/a.svg", art)]);
    play_out(Recording::start(&game, &Setup::default(), None).unwrap()).bytes().into()
}

fn svg(inside: &str) -> String {
    format!(r#"<svg viewBox="0 0 10 10">{inside}</svg>"#)
}

#[test]
fn crafted_files_are_refused_by_every_command() {
    let with_files = |files| Forgery::new(json!({})).files(files);
    let claim = |marker: u8| [marker, 0xff, 0xff, 0xff, 0xff];
    let a_second = |forgery: Forgery, _| forgery.record(2, json!([10, [], 0]));
    // A gigabyte of zeros. Without its last block, a deflated stream can be repeated.
    let mut zeros = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut zeros, &[0; 1 << 20]).and_then(|()| std::io::Write::flush(&mut zeros)).unwrap();
    let bomb = serde_bytes::ByteBuf::from(zeros.get_ref().repeat(1024));
    let cases = [
        (Forgery([&b"\x82\xa6format\xaagrandstand\xa1x"[..], &claim(0xdd)].concat()), "inside its header"),
        (Forgery::new(json!({})).raw(1, &claim(0xc6)), "inside its scripts"),
        (Forgery::new(json!({})).deflated(&[claim(0xdf), claim(0xdb)].concat()), "damaged"),
        (Forgery::new(json!({})).record(1, &bomb), "inflate to more"),
        (Forgery::sound().record(4, (1, &bomb, [""; 0])), "inflate to more"),
        (Forgery::sound().raw(70, &[vec![0x91; 1_000_000], vec![0]].concat()), "damaged"),
        (Forgery::sound().record(2, json!([1_000_000_000, [], 0])), "more ticks"),
        ((0..5000).fold(Forgery::sound(), a_second), "checksum differs at tick 10"),
        (with_files(json!({ "../../evil.lua": "" })), "not a path inside"),
        (with_files(json!({ "rules.lua": format!("return {}", "{".repeat(100_000)) })), "rules.lua"),
        (with_files(json!({ "rules.lua": "local s = 'a' while true do s ..= s end" })), "not enough memory"),
    ];
    for (Forgery(replay), cause) in cases {
        for command in COMMANDS {
            let (status, printed) = run_capped(&replay, command);
            assert!(status == 1 && printed.contains(cause), "`{command}` does not say `{cause}`: {printed}");
        }
        run_capped(&replay, "list .");
    }
}

#[test]
fn many_reloads_of_many_files_share_their_memory() {
    let mut files = walkers(1).files().clone();
    (0..1000).for_each(|number| files.insert(format!("{number:0900}.lua"), ""));
    let nothing = deflate(&[0x80]);
    let start = Forgery::new(json!({})).files(files);
    let Forgery(replay) = (1..=2000).fold(start, |forgery, tick| forgery.record(4, (tick, &nothing, [""; 0])));
    assert_eq!(run_capped(&replay, "list .").0, 0);
}

#[test]
fn hostile_art_is_refused_when_it_is_exported() {
    let level = |at: usize| format!(r##"<g id="g{at}">{}</g>"##, format!(r##"<use href="#g{} "/>"##, at + 1).repeat(9));
    let tile = |at: usize| {
        let shapes = r#"<rect width="1" height="1"/>"#.repeat(9);
        format!(r##"<g fill="url(#p{})"><pattern id="p{at}" width="1" height="1">{shapes}</pattern></g>"##, at + 1)
    };
    let attributes: String = (0..300_000).map(|number| format!(" a{number}=''")).collect();
    let huge_tile = r##"<pattern id="p" patternUnits="userSpaceOnUse" width="1e6" height="1e6"><rect width="9" height="9"/>
        </pattern><rect width="9" height="9" fill="url(#p)"/>"##;
    for (art, cause) in [
        (svg("<script>alert(1)</script>"), "cannot have scripts"),
        (svg(r#"<use href="../other.svg#a"/>"#), "other files"),
        (r#"<svg width="1e9" height="1e9"/>"#.into(), "up to 8192"),
        (svg(&(0..12).map(level).collect::<String>()), "more than 10000 elements"),
        (svg(&(0..12).map(tile).collect::<String>()), "more than 10000 elements"),
        (svg(&format!("<g{attributes}/>")), "more than 256 attributes"),
        (svg(huge_tile), "times over"),
    ] {
        let (_, printed) =
            run_capped(&shown_by("scene.sprite({ art = 'a', x = 50, y = 50, scale = 10 })", &art), EXPORT);
        assert!(printed.contains("art/a.svg") && printed.contains(cause), "`{cause}` is not in: {printed}");
    }
}

#[test]
fn a_view_that_would_take_hours_to_paint_is_cut_short() {
    let art = svg(&r#"<circle cx="5" cy="5" r="5" opacity="0.5"/>"#.repeat(100));
    for draw in [
        "for _ = 1, 1000 do scene.particles({ x = 50, y = 50, count = 500, radius = 99, glow = true }) end",
        "for i = 1, 8000 do scene.sprite({ art = 'a', x = 50, y = 50, width = i, height = 8000 / i, color = i }) end",
        "for i = 1, 2000 do scene.text({ text = i .. string.rep('W', 250), x = 50, y = 50, size = 999 }) end",
        "local p = {} for i = 1, 5e5 do p[i] = math.random(100) end scene.path({ points = p, thickness = 1 })",
    ] {
        let (status, printed) = run_capped(&shown_by(draw, &art), "export hostile.gsr -o out.png");
        assert!(status == 0 && !printed.contains("view.lua"), "{draw}: {printed}");
    }
}
