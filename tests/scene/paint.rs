//! What the Rust painter puts where. `tests/browser/painters.test.mjs` holds the browser's to the same picture.

use grandstand::model::{Seat, Tick};
use grandstand::render::{Align, Caption, Painter, Picture};
use grandstand::scene::{Camera, Lens, Moment, Shot, Subject, Vector, in_shot};
use tiny_skia::Pixmap;

use super::*;

const FIELD: &str = "scene.field({ width = 100, height = 100, background = '#00f' })";

fn rgba(pixmap: &Pixmap, x: u32, y: u32) -> u32 {
    let pixel = pixmap.pixel(x, y).unwrap();
    u32::from_be_bytes([pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()])
}

fn paint(stage: &Stage, change: impl Fn(Picture) -> Picture) -> Pixmap {
    Painter::new().paint(&change(Picture::new(stage.frame(), stage.assets(), 200, 100)))
}

#[test]
fn the_field_is_centred_and_nodes_stack_by_layer() {
    let body = "scene.circle({ x = 20, y = 20, radius = 9, color = '#0f0', layer = 1 })
        scene.rect({ x = 0, y = 20, width = 90, height = 10, color = '#f00' })";
    let stage = drawn(&format!("{FIELD} {body}"), 0);
    let probes = |pixmap| [(70, 20), (90, 20), (100, 80), (40, 20)].map(|(x, y)| rgba(&pixmap, x, y));
    assert_eq!(probes(paint(&stage, |picture| picture)), [0x00ff00ff, 0xff0000ff, 0x0000ffff, 0x080b17ff]);
    assert_eq!(
        probes(paint(&stage, |picture| Picture { transparent: true, ..picture })),
        [0x00ff00ff, 0xff0000ff, 0, 0]
    );
}

#[test]
fn a_tint_takes_current_color_or_else_the_whole_picture() {
    let suit = r##"<svg viewBox="0 0 2 1"><path d="M0 0h1v1H0z" fill="currentColor"/><path d="M1 0h1v1H1z" fill="#fff"/></svg>"##;
    let body = "scene.sprite({ art = 'suit', seat = 1, x = 50, y = 20, width = 40 })
        scene.sprite({ art = 'square', color = '#f80', x = 50, y = 70 })";
    let stage = staged(&game_with(&[("view.lua", &view_of(&format!("{FIELD} {body}"))), ("art/suit.svg", suit)]), 0);
    let pixmap = paint(&stage, |picture| picture);
    assert_eq!(
        [(90, 20), (110, 20), (100, 70)].map(|(x, y)| rgba(&pixmap, x, y)),
        [0xff5a5fff, 0xffffffff, 0xff8800ff]
    );
}

#[test]
fn following_zooms_in_and_shows_that_seats_hud() {
    let body = "scene.circle({ x = 50, y = 5, radius = 2, color = '#0f0', seat = 1, figure = true })
        scene.rect({ hud = 'bottom-right', only = 1, width = 90, height = 90 })";
    let stage = drawn(&format!("{FIELD} {body}"), 0);
    let follow = Camera::Follow(Seat::from_index(0));
    let pixmap =
        Painter::new().paint(&Picture { camera: &follow, ..Picture::new(stage.frame(), stage.assets(), 200, 100) });
    // The camera stops at the field's edge.
    assert_eq!([rgba(&pixmap, 100, 10), rgba(&pixmap, 197, 97)], [0x00ff00ff, 0xffffffff]);
    assert_eq!(rgba(&paint(&stage, |picture| picture), 147, 97), 0x0000ffff);
    assert_eq!(
        [&follow, &Camera::Field].map(|camera| in_shot(stage.frame(), camera, 2.0, [50.0, 90.0, 0.0])),
        [false, true]
    );
}

#[test]
fn the_chase_camera_looks_from_behind_and_the_field_camera_sees_every_corner() {
    let (game, setup) = gallery(true);
    let (mut sim, mut stage) = (Sim::start(&game, &setup).unwrap(), Stage::new("id"));
    let (frame, seat) = (stage.draw(&mut sim), Seat::from_index(0));
    let (lens, ship) =
        (Lens::new(&Moment::new(frame, None), &Camera::Follow(seat), 200.0, 100.0), frame.figure(seat).unwrap());
    let spot = |x, y, z| lens.world.spot(Vector::from(ship) + Vector::new(x, y, z));
    let middle = spot(0.0, 0.0, 0.0).unwrap();
    assert!((middle.x - 100.0).hypot(middle.y - 50.0) < 1e-6);
    assert!(spot(9.0, 0.0, 0.0).unwrap().x > 100.0 && spot(0.0, 9.0, 0.0).unwrap().y < 50.0);
    assert_eq!(spot(0.0, 0.0, -500.0), None);
    for (corner, aspect) in (0..8).flat_map(|corner| [(corner, 16.0 / 9.0), (corner, 9.0 / 16.0)]) {
        assert!(in_shot(
            frame,
            &Camera::Field,
            aspect,
            [1, 2, 4].map(|bit| if corner & bit == 0 { 0.0 } else { 400.0 })
        ));
    }
}

#[test]
fn a_shot_that_interrupts_an_ease_starts_from_where_the_camera_is() {
    let shot = |start, x| Shot { start: Tick(start), subject: Subject::Place([x, 50.0, 0.0]), zoom: 4.0, cut: false };
    let camera = Camera::Shots(vec![shot(2, 20.0), shot(6, 80.0)]);
    let middle = |tick| {
        let world = Lens::new(&Moment::new(drawn(FIELD, tick).frame(), None), &camera, 100.0, 100.0).world;
        (50.0 - world.x) / world.scale
    };
    let track: Vec<f64> = (0..16).map(middle).collect();
    assert_eq!([track[2], track[6], track[15]], [50.0, 35.0, 80.0]);
    assert!(track.windows(2).all(|step| (step[1] - step[0]).abs() < 12.0), "{track:?}");
}

#[test]
fn text_is_as_wide_as_it_measures_and_stays_text() {
    let painter = Painter::new();
    for text in ["NPC 001", "</text><rect width='999' height='999'/>\u{1b}&"] {
        let mut pixmap = Pixmap::new(500, 40).unwrap();
        painter.text(&mut pixmap, &Caption { text, x: 10.0, y: 20.0, size: 20.0, color: [255; 3], align: Align::Left });
        let inked: Vec<u32> = (0..500).filter(|x| (0..40).any(|y| rgba(&pixmap, *x, y) != 0)).collect();
        assert!((9..=12).contains(&inked[0]), "{text}");
        assert!((*inked.last().unwrap() as f32 - 10.0 - painter.text_width(text, 20.0)).abs() < 3.0, "{text}");
    }
}

#[test]
fn accented_latin_letters_are_of_the_same_face_as_plain_ones() {
    let painter = Painter::new();
    for letters in [["C", "Č"], ["z", "ż"], ["e", "ệ"]] {
        let [plain, accented] = letters.map(|letter| painter.text_width(letter, 100.0));
        assert!((plain - accented).abs() < 1.0, "{letters:?} are {plain} and {accented} wide");
    }
}

#[test]
fn extreme_nodes_and_sizes_are_painted() {
    let body = "for _, far in ipairs({ 0, 1e9, -1e9 }) do
          scene.sprite({ art = 'square', x = 50, y = 50, scale = far, angle = far, frame = far, seat = 64, figure = true })
          scene.rect({ x = far, width = far, height = far, corner = far, thickness = far })
          scene.circle({ x = 50, y = far, radius = far, glow = true })
          scene.text({ text = 'far', x = 50, y = 50, size = far })
          scene.tiles({ cells = { { 1 } }, legend = { 'square' }, size = far })
          scene.path({ points = { far, 0, 50, 50 }, thickness = far, taper = true, art = 'square', seat = 1, figure = true })
          scene.path({ points = {}, stripes = 0 }) scene.path({ points = { 1, 1 }, stripes = 0, art = 'square' })
          scene.particles({ x = far, y = far, count = 3, speed = far, gravity = far, radius = far })
        end
        scene.rect({ hud = 'center', width = 1e5, height = 1e5, color = '#0f0' })";
    for field in
        [FIELD, "scene.field({ width = 1, height = 1 })", "scene.field({ width = 1e9, height = 1e9, depth = 1 })"]
    {
        let stage = drawn(&format!("{field} {body}"), 1);
        for side in [0, 1, 64] {
            assert_eq!(
                rgba(&paint(&stage, |picture| Picture { width: side, height: side, ..picture }), 0, 0),
                0x00ff00ff
            );
        }
    }
}

#[test]
fn a_picture_may_be_painted_over_many_times_and_says_when_it_is_too_many() {
    let painted = |layers: u32| {
        let body = format!(
            "scene.field({{ width = 640, height = 480 }})
            for _ = 1, {layers} do scene.rect({{ width = 9999, height = 9999, color = '#00f' }}) end
            scene.rect({{ width = 20, height = 20, color = '#0f0' }})"
        );
        let pixmap = paint(&drawn(&body, 0), |picture| Picture { width: 640, height: 480, ..picture });
        (rgba(&pixmap, 0, 0), (0..640).any(|x| rgba(&pixmap, x, 240) == 0xffffffff))
    };
    assert_eq!([250, 260].map(painted), [(0x00ff00ff, false), (0x0000ffff, true)]);
}
