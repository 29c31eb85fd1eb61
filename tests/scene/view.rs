//! What a view's calls become, and what its mistakes are told.

use grandstand::model::Seat;
use grandstand::scene::{Assets, Axes, Color, Kind, Moment, SAMPLE_RATE, Slot, Stage, Tile, Vector};

use super::*;

#[test]
fn mistakes_name_the_line_and_the_fix() {
    for (body, wanted) in [
        ("scene.circle({ radius = 1, colr = '#fff' })", "did you mean `color`?"),
        ("scene.circle({ radius = 1, alpha = 0.5 })", "did you mean `opacity`?"),
        ("scene.sprite({ art = 'sqare' })", "did you mean `square`?"),
        ("scene.sound('bep')", "did you mean `beep`?"),
        ("scene.circle({ radius = 1, hud = 'top-lft' })", "did you mean `top-left`?"),
        ("scene.circle({ radius = state.radius })", "`radius` is missing"),
        ("scene.circle({ radius = 0 / 0 })", "`radius` must be a number, not NaN"),
        ("scene.circle({ radius = 1, color = 'red' })", "#ff8800"),
        ("scene.circle({ radius = 1, seat = 0 })", "from 1 to 64"),
        ("scene.circle({ radius = 1, figure = true })", "needs a `seat`"),
        ("scene.circle({ 10, 20 })", "need names"),
        ("scene.circle(5)", "takes one table"),
        ("scene.path({ xs = { 1, 2 }, ys = { 1 } })", "`ys[2]` must be a number, not nil"),
        ("scene.path({ xs = {}, ys = {}, first = 1, count = 1e12 })", "too many"),
        ("scene.tiles({ cells = { 1 }, legend = {} })", "`columns` is missing"),
        ("scene.tiles({ cells = {}, legend = {}, columns = 1e9, rows = 1e9 })", "up to 256"),
        ("for x = 1, 1e9 do scene.circle({ x = x, radius = 1 }) end", "8192 nodes"),
        ("for _ = 1, 1e9 do scene.stars({ count = 4000 }) end", "too large"),
    ] {
        let error = failure(&[("view.lua", &view_of(body))]);
        assert!(error.to_string().contains(wanted), "{body}: {error}");
        assert_eq!((error.file.as_deref(), error.line), (Some("view.lua"), Some(2)), "{body}");
    }
}

#[test]
fn mistakes_in_declarations_say_where() {
    for (fields, wanted) in [
        ("sound = {}", "did you mean `sounds`?"),
        ("frames = { squar = 2 }", "did you mean `square`?"),
        ("frames = { square = 0 }", "from 1 to 64"),
        ("sounds = { boom = { pich = 3 } }", "View.sounds.boom: there is no field `pich`"),
        ("sounds = { boom = { seconds = 1e9 } }", "from 0 to 4"),
        ("meshes = { ship = { vertices = { { 0, 0, 0 } }, faces = { { 1, 1, 2 } } } }", "vertices 1 to 1, not 2"),
    ] {
        let error = failure(&[("view.lua", &format!("return {{ draw = function() end, {fields} }}"))]);
        assert!(error.to_string().contains(wanted), "{fields}: {error}");
    }
}

#[test]
fn a_failing_view_keeps_its_last_picture_and_can_recover() {
    let view = view_of("scene.circle({ radius = match.tick + 1 }) assert(match.tick ~= 2)");
    let game = game_with(&[("view.lua", &view)]);
    let shown = |tick| {
        let stage = staged(&game, tick);
        (stage.frame().nodes[0].get(Slot::Radius), stage.frame().view_error.is_some())
    };
    assert_eq!([shown(1), shown(2), shown(3)], [(2.0, false), (2.0, true), (4.0, false)]);
}

#[test]
fn every_way_to_hold_points_gives_the_same_path() {
    for points in [
        "xs = { 1, 2, 3 }, ys = { 4, 5, 6 }",
        "xs = { 3, 2, 1 }, ys = { 6, 5, 4 }, head_first = true",
        "xs = { 9, 1, 2, 3 }, ys = { 9, 4, 5, 6 }, count = 3",
        "xs = { [7] = 1, [8] = 2, [9] = 3 }, ys = { [7] = 4, [8] = 5, [9] = 6 }, first = 7, last = 9",
        "xs = { 2, 3, 9, 1 }, ys = { 5, 6, 9, 4 }, ring = 4, last = 2, count = 3",
        "xs = { 2, 3, 9, 1 }, ys = { 5, 6, 9, 4 }, ring = 4, first = 4, last = 2",
        "points = { 1, 4, 2, 5, 3, 6 }",
        "points = { { 1, 4 }, { x = 2, y = 5, age = 7 }, { 3, 6 } }",
    ] {
        assert_eq!(
            drawn(&format!("scene.path({{ {points} }})"), 0).frame().nodes[0].data,
            [4, 16, 8, 20, 12, 24],
            "{points}"
        );
    }
}

#[test]
fn every_way_to_hold_cells_gives_the_same_tiles() {
    for cells in [
        "cells = { 'a', 0, 0, true }, columns = 2",
        "cells = { { 'a' }, { false, true } }",
        "cells = { [0] = 'a', [3] = true }, first = 0, columns = 2",
    ] {
        let stage = drawn(&format!("scene.tiles({{ {cells}, legend = {{ a = 'square', [true] = '#f00' }} }})"), 0);
        let tiles: Vec<Tile> = stage.frame().nodes[0].data.iter().map(|cell| Tile::from_data(*cell)).collect();
        assert_eq!(
            tiles,
            [Tile::Art { art: 0, frame: 0 }, Tile::Empty, Tile::Empty, Tile::Color(Color(0xff0000))],
            "{cells}"
        );
    }
}

#[test]
fn keyed_nodes_glide_and_jumps_do_not() {
    let body = "scene.field({ width = 100, height = 100 })
        for key, speed in ipairs({ 4, 50 }) do scene.circle({ key = key, x = match.tick * speed, radius = 1 }) end
        scene.circle({ x = match.tick * 4, radius = 1 })
        scene.sprite({ key = 1, art = 'square', angle = 3 + match.tick * 0.4 })";
    let (before, now) = (drawn(body, 0), drawn(body, 1));
    let moment = Moment::new(now.frame(), Some((before.frame(), 0.5)));
    let xs: Vec<f64> = of_kind(now.frame(), Kind::Circle).iter().map(|node| moment.pose(node).get(Slot::X)).collect();
    assert_eq!(xs, [2.0, 50.0, 4.0]);
    let angle = moment.pose(of_kind(now.frame(), Kind::Sprite)[0]).get(Slot::Angle);
    assert!((angle.rem_euclid(std::f64::consts::TAU) - 3.2).abs() < 0.01, "{angle} is the long way round");
}

#[test]
fn particles_play_on_by_themselves_for_two_seconds_at_most() {
    let body = "if match.tick == 1 then scene.particles({ ticks = 3 }) scene.particles({ ticks = 999 }) scene.sound('beep') end";
    let count = |tick| drawn(body, tick).frame().nodes.len();
    assert_eq!([0, 1, 2, 3, 4, 20, 21].map(count), [0, 3, 2, 2, 1, 1, 0]);
}

#[test]
fn a_sound_is_heard_by_those_it_is_for() {
    let body = "scene.circle({ radius = 1, seat = 1, figure = true })
        scene.sound({ name = 'beep', only = 2 }) scene.sound({ name = 'beep', x = 75, radius = 100, volume = 0.5 })";
    let stage = drawn(body, 0);
    let heard = |seat| stage.frame().sounds(Seat::from_number(seat)).map(|(_, volume)| volume).collect::<Vec<_>>();
    assert_eq!([heard(0), heard(1), heard(2)], [[0.5], [0.125], [1.0]]);
}

#[test]
fn a_sound_has_its_pitch_and_length_and_survives_the_bundle() {
    let view =
        "return { draw = function() end, sounds = { a = { wave = 'sine', pitch = 500, seconds = 1, delay = 0.5 } } }";
    let stage = staged(&game_with(&[("view.lua", view)]), 0);
    let copy = Assets::parse(&stage.assets().json()).unwrap();
    assert_eq!((copy.id(), copy.wav(1)), (stage.assets().id(), None));
    let wav = hound::WavReader::new(std::io::Cursor::new(copy.wav(0).unwrap())).unwrap();
    assert_eq!(wav.duration(), SAMPLE_RATE * 3 / 2);
    let cycles = copy.samples(0).unwrap().windows(2).filter(|pair| pair[0] > 0.0 && pair[1] <= 0.0).count();
    assert!((499..=501).contains(&cycles), "{cycles}");
}

#[test]
fn vectors_and_angles_turn_a_mesh_alike() {
    let right_and_up = Axes::turned(std::f64::consts::FRAC_PI_2, std::f64::consts::FRAC_PI_4, 0.0).forward;
    assert!((right_and_up - Vector::new(1.0, 1.0, 0.0).unit().unwrap()).length() < 1e-9);
    for angles in [[0.3, -0.7, 2.0], [-2.5, 1.2, -0.4]] {
        let axes = Axes::turned(angles[0], angles[1], angles[2]);
        assert!((Vector::from(Axes::facing(axes.forward, axes.up).angles()) - angles.into()).length() < 1e-9);
    }
}

#[test]
fn a_reload_changes_the_assets() {
    let view = view_of("scene.sprite({ art = 'square' })");
    let (mut sim, mut stage) = (start(&game_with(&[("view.lua", &view)])), Stage::new("id"));
    let before = stage.draw(&mut sim).head.assets.clone();
    sim.reload(&game_with(&[("view.lua", &view), ("art/square.svg", &SQUARE.replace("#fff", "#123"))])).unwrap();
    sim.step().unwrap();
    assert_ne!(stage.draw(&mut sim).head.assets, before);
    assert!(stage.assets().library().art[0].svg.contains("#123"));
}

#[test]
fn a_game_without_a_view_shows_its_state_as_json() {
    assert_eq!(staged(&game_with(&[]), 7).frame().state.as_deref(), Some(r#"{"count":5}"#));
    let large = RULES.replace("count = 0", "count = 0, text = string.rep('é', 9000)");
    let stage = staged(&game_with(&[("rules.lua", &large)]), 0);
    let state: serde_json::Value = serde_json::from_str(stage.frame().state.as_ref().unwrap()).unwrap();
    assert!(state.get("too large to show").is_some());
}

#[test]
fn copies_of_a_sound_in_one_tick_are_heard_once() {
    let stage = drawn("for volume = 1, 8000 do scene.sound({ name = 'beep', volume = volume % 3 / 4 }) end", 0);
    assert_eq!(stage.frame().sounds(None).collect::<Vec<_>>(), [(0, 0.5)]);
}
