//! `export`, checked by decoding what it wrote. In the duel, the first runner is a red square at x = 2 × tick.

use std::fs::File;
use std::process::Command;

use image::RgbaImage;
use serde_json::{Value, json};

use crate::fixture::{Desk, HOSTILE_NAME, duel, race, race_with, record};

/// Makes a pixel a unit of the field.
const FIELD: &str = "--bare --size 200x100";

fn png(desk: &Desk, words: &str) -> RgbaImage {
    desk.run(&format!("export {words} -o out.png --force"));
    image::open(desk.path("out.png")).unwrap().into_rgba8()
}

/// The middle of the red square, across a row that is clear of its dot and its label.
fn runner(picture: &RgbaImage) -> u32 {
    let is_red = |[red, green, blue, _]: [u8; 4]| red > 200 && green < 60 && blue < 60;
    let red: Vec<u32> = (0..picture.width()).filter(|x| is_red(picture[(*x, 31)].0)).collect();
    (red[0] + red[red.len() - 1]).div_ceil(2)
}

/// Each frame as it is seen, and for how many hundredths of a second.
fn gif(desk: &Desk, words: &str) -> Vec<(RgbaImage, u16)> {
    desk.run(&format!("export {words} -o out.gif --force"));
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(File::open(desk.path("out.gif")).unwrap()).unwrap();
    let mut canvas = RgbaImage::new(decoder.width().into(), decoder.height().into());
    let show = |frame: gif::Frame| {
        let patch = RgbaImage::from_raw(frame.width.into(), frame.height.into(), frame.buffer.into()).unwrap();
        image::imageops::overlay(&mut canvas, &patch, frame.left.into(), frame.top.into());
        (canvas.clone(), frame.delay)
    };
    decoder.into_iter().map(Result::unwrap).map(show).collect()
}

fn hundredths(frames: &[(RgbaImage, u16)]) -> u16 {
    frames.iter().map(|(_, delay)| delay).sum()
}

#[test]
fn a_png_shows_the_moment_asked_for() {
    let desk = Desk::new();
    for (time, x) in [("1", 40), ("0:02.5", 100), ("75t", 150)] {
        let picture = png(&desk, &format!("duel.gsr --at {time} {FIELD}"));
        assert_eq!((runner(&picture), picture[(195, 50)].0), (x, [0, 0, 128, 255]), "at {time}");
    }
    // Following zooms in, with the second runner, at x = 82, in the middle.
    let followed = png(&desk, &format!("duel.gsr --at 100t --follow ben {FIELD}"));
    assert_eq!(followed[(115, 60)].0, [0, 255, 0, 255]);
}

#[test]
fn the_scoreboard_is_beside_or_below_the_field_and_shows_names() {
    let desk = Desk::new();
    desk.write("a.gsr", duel(["Zoe", "Ben"]).bytes());
    for (size, sides, corner) in [("240", (460, 240), (360, 0)), ("240x400", (240, 400), (0, 250))] {
        let board = |words: &str| {
            let picture = png(&desk, &format!("{words} --size {size}"));
            assert_eq!(picture.dimensions(), sides);
            image::imageops::crop_imm(&picture, corner.0, corner.1, 999, 999).to_image()
        };
        assert!(board("a.gsr --at 59t") != board("a.gsr --at 60t"), "a zap changes a score and adds a line");
        assert!(board("a.gsr --at 41t") == board("a.gsr --at 59t"));
        assert!(board("a.gsr --at 59t") != board("duel.gsr --at 59t"));
    }
}

#[test]
#[ignore = "needs fonts for Japanese and emoji"]
fn japanese_and_emoji_names_are_drawn_as_themselves() {
    let desk = Desk::new();
    let picture = |name: &str| {
        desk.write("a.gsr", duel([name, "Ben"]).bytes());
        png(&desk, "a.gsr --at 3 --size 240")
    };
    assert!(picture("桜") != picture("梅"), "without a font, both would be the same empty box");
    assert!(picture("🐙") != picture("🐢"), "both would be blank");
    assert!(picture("桜🇯🇵") != picture("桜🇵🇱"), "a ligature beside another font's letters");
}

#[test]
fn a_gif_has_the_length_and_the_motion_of_its_range() {
    let desk = Desk::new();
    for (speed, length) in [(1.0, 100), (0.5, 200), (4.0, 25)] {
        let frames = gif(&desk, &format!("duel.gsr --from 1 --to 2 --speed {speed} {FIELD}"));
        assert_eq!(hundredths(&frames), length);
        for (index, (picture, _)) in frames.iter().enumerate() {
            let expected = 40.0 + 40.0 * speed * f64::from(hundredths(&frames[..index])) / 100.0;
            assert!((f64::from(runner(picture)) - expected).abs() <= 1.5, "frame {index} at speed {speed}");
        }
    }
}

#[test]
fn a_gif_stores_a_still_scene_once() {
    let desk = Desk::new();
    desk.write("idle.gsr", record(&race(), &["Aiko", "Ben"], |_, _| {}).bytes());
    let frames = gif(&desk, &format!("idle.gsr --to 2 {FIELD}"));
    assert_eq!((frames.len(), hundredths(&frames)), (1, 200));
}

#[test]
fn a_reel_is_as_long_as_its_highlights() {
    let desk = Desk::new();
    let length = |best: &Value| best["to"].as_u64().unwrap() - best["from"].as_u64().unwrap();
    let ticks: u64 = desk.json("highlights duel.gsr").as_array().unwrap().iter().map(length).sum();
    let frames = gif(&desk, "duel.gsr --highlights --fps 5 --bare --size 128x64");
    assert!(ticks > 0 && u64::from(hundredths(&frames)).abs_diff(ticks * 5) <= 30, "{ticks} ticks");
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_has_the_picture_and_the_sound_at_the_right_time() {
    let desk = Desk::new();
    desk.run(&format!("export duel.gsr -o out.mp4 --from 2 --to 4 {FIELD}"));
    let tool = |program: &str, words: &str| {
        let output = Command::new(program).current_dir(desk.folder()).args(words.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    };
    let probe: Value = serde_json::from_slice(&tool("ffprobe", "-show_streams -of json out.mp4")).unwrap();
    let [video, audio] = &probe["streams"].as_array().unwrap()[..] else { panic!("{probe}") };
    let facts = json!(["codec_name", "pix_fmt", "width", "height", "nb_frames", "duration"].map(|field| &video[field]));
    assert_eq!(facts, json!(["h264", "yuv420p", 200, 100, "48", "2.000000"]));
    assert!((audio["duration"].as_str().unwrap().parse::<f64>().unwrap() - 2.0).abs() < 0.05, "{audio}");

    let pixels = tool("ffmpeg", "-ss 0.5 -i out.mp4 -frames:v 1 -f rawvideo -pix_fmt rgba -");
    assert!(runner(&RgbaImage::from_raw(200, 100, pixels).unwrap()).abs_diff(100) <= 1);
    // The zap, at 0:03, is one second in.
    let samples = tool("ffmpeg", "-i out.mp4 -f s8 -ar 8000 -");
    let loud: Vec<usize> = (0..samples.len()).filter(|index| (samples[*index] as i8).unsigned_abs() > 4).collect();
    assert!((7800..8200).contains(&loud[0]) && loud[loud.len() - 1] < 10400, "{} to {:?}", loud[0], loud.last());
    assert_eq!(desk.files(), ["duel.gsr", "out.mp4"]);
    // x264 notes its settings in the stream. These bound its memory, however many cores there are.
    let file = String::from_utf8_lossy(&std::fs::read(desk.path("out.mp4")).unwrap()).into_owned();
    assert!([" threads=2 ", " bframes=0 ", " rc_lookahead=4 "].iter().all(|setting| file.contains(setting)));
    desk.refuses("export duel.gsr -o odd.mp4 --size 201x100", 2, "even");
}

#[test]
fn a_missing_ffmpeg_is_named() {
    let desk = Desk::new();
    let output = desk.command("export duel.gsr -o out.mp4").env("PATH", desk.folder()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("needs ffmpeg, which is not on the PATH"));
    assert_eq!(desk.files(), ["duel.gsr"]);
}

#[test]
fn the_events_are_a_spreadsheet_without_formulas() {
    let desk = Desk::new();
    desk.run("export duel.gsr -o out.csv --from 3 --to 5");
    let rows = [
        "tick,seconds,kind,seat,seat_name,target,target_name,line,x,y",
        "60,3,zap,1,Aiko,2,Ben,Aiko zapped Ben,118,50",
        "100,5,lap,1,Aiko,,,Aiko ran a lap,,",
    ];
    assert_eq!(desk.read("out.csv").lines().collect::<Vec<_>>(), rows);

    desk.write("hostile.gsr", duel([HOSTILE_NAME, "@Ben"]).bytes());
    desk.run("export hostile.gsr -o out.csv --force");
    let rows: Vec<_> = csv::Reader::from_path(desk.path("out.csv")).unwrap().records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 6);
    assert!(rows.iter().flatten().all(|cell| !cell.starts_with(['=', '@']) && !cell.contains('\u{1b}')), "{rows:?}");
}

#[test]
fn bad_requests_write_nothing() {
    let desk = Desk::new();
    desk.write("taken.png", "precious");
    for (options, status, message) in [
        ("-o a.png --at 10.1", 1, "it ends at 0:10.0"),
        ("-o a.gif --from 11", 1, "past the end"),
        ("-o a.gif --from 5 --to 4", 2, "is after"),
        ("-o a.png --at soon", 2, "a time is"),
        ("-o a.png --from 1", 2, "use --at"),
        ("-o a.png --follow 3", 1, "its seats are 1 to 2"),
        ("-o a.png --follow 0", 1, "no seat 0"),
        ("-o a.png --follow Zed", 1, "Aiko, Ben"),
        ("-o a.png --player Zed", 1, "nobody called Zed"),
        ("-o a.webm", 2, ".png, .gif, .mp4 or .csv"),
        ("-o a.gif --speed 0", 2, "a speed is"),
        ("-o a.gif --speed nan", 2, "a speed is"),
        ("-o a.gif --fps 60", 2, "50 frames"),
        ("-o a.png --size 99999", 2, "a size is"),
        ("-o taken.png", 1, "--force"),
        ("-o nowhere/a.png", 1, "nowhere"),
    ] {
        desk.refuses(&format!("export duel.gsr {options}"), status, message);
    }
    assert_eq!(desk.read("taken.png"), "precious");
    assert_eq!(desk.json("export duel.gsr -o a.csv --from 9 --to 99")["to"], 200, "a range is cut at the end");
}

#[test]
fn a_view_that_fails_is_reported() {
    let desk = Desk::new();
    desk.write(
        "a.gsr",
        record(&race_with("view.lua", "scene.circle(", "error('blind'); print("), &[], |_, _| {}).bytes(),
    );
    let output = desk.command("export a.gsr -o a.png --size 64").output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("blind"), "{output:?}");
}

#[test]
#[cfg(unix)]
fn an_interrupted_export_leaves_nothing_behind() {
    let desk = Desk::new();
    let mut export = desk
        .command("export duel.gsr -o slow.gif --speed 0.05 --fps 50")
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    crate::fixture::wait_for(|| if desk.files().len() > 1 { Ok(()) } else { Err("it has not begun".into()) });
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", export.id())]).status().unwrap().success());
    assert_eq!(export.wait().unwrap().code(), Some(1));
    assert_eq!(desk.files(), ["duel.gsr"]);
}
