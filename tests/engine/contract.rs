//! What the engine promises a game's rules.

use grandstand::model::{Buttons, Holder, ParamValue, Seat, Tick};
use grandstand::sim::{Change, Setup, Sim};
use serde_json::json;

use crate::{evaluate, game, start, steps};

fn first() -> Seat {
    Seat::from_index(0)
}

fn join(sim: &mut Sim, name: &str) {
    sim.change(Change::Join { seat: first(), holder: Holder::person(name) }).unwrap();
}

#[test]
fn ticks_count_calls_and_the_duration_ends_the_match() {
    let body = "function Game.init(match) return { first = match.tick, calls = 0 } end
        function Game.tick(state, match) state.calls += 1; state.last = match.tick end";
    let mut sim = start(&game(body, &[]));
    steps(&mut sim, 100);
    assert_eq!((sim.tick(), sim.finished()), (Tick(60), true));
    assert_eq!(sim.state().unwrap(), json!({ "calls": 60, "first": 0, "last": 60 }));
}

#[test]
fn a_tap_lasts_one_tick_and_a_second_tap_is_a_second_press() {
    let body = "function Game.tick(state, match)
        local seat = match.seats[1]
        table.insert(state, (seat.input.left and 'H' or '-') .. (seat.pressed.left and 'P' or '-'))
    end";
    let mut sim = start(&game(body, &[]));
    join(&mut sim, "Ada");
    for holds in [&[1, 0][..], &[], &[1], &[], &[0, 1], &[], &[0]] {
        holds.iter().for_each(|bits| sim.hold(first(), Buttons(*bits)));
        sim.step().unwrap();
    }
    assert_eq!(sim.state().unwrap(), json!(["HP", "--", "HP", "H-", "--", "HP", "--"]));
}

#[test]
fn a_new_holder_starts_a_new_line_but_a_take_over_or_a_new_name_does_not() {
    let body = "function Game.join(state, seat, match) table.insert(state, { seat, match.seats[seat].human, match.seats[seat].score }) end
        function Game.tick(state, match) match.score(1, 1); if match.tick == 9 then match.release(1); match.release(2) end end";
    let mut sim = start(&game(body, &[]));
    steps(&mut sim, 3);
    join(&mut sim, "Ada");
    steps(&mut sim, 1);
    assert_eq!(json!(sim.events()), json!([{ "tick": 4, "kind": "join", "name": "Ada", "seat": 1 }]));
    sim.change(Change::Rename { seat: first(), name: "Bo".into() }).unwrap();
    sim.change(Change::TakeOver { seat: Seat::from_index(1), holder: Holder::npc(Seat::from_index(1)) }).unwrap();
    steps(&mut sim, 5);
    assert_eq!(sim.released(), [first()]);
    steps(&mut sim, 2);
    assert_eq!(sim.state().unwrap(), json!([[1, false, 0], [2, false, 0], [1, true, 0], [1, false, 0]]));
    let lines: Vec<_> =
        sim.results().into_iter().map(|line| (line.name, line.score, line.rank, line.from.0, line.to.0)).collect();
    let expected =
        [("NPC 001", 3.0, 2, 0, 3), ("Bo", 6.0, 1, 4, 9), ("NPC 001", 2.0, 3, 10, 11), ("NPC 002", 0.0, 4, 0, 11)];
    assert_eq!(lines, expected.map(|(name, score, rank, from, to)| (name.to_owned(), score, rank, from, to)));
}

#[test]
fn rank_goes_by_winners_then_team_score_then_score() {
    let ranks = |finish: &str| {
        let body = format!(
            "Game.teams = {{ {{ name = 'Red', color = '#e44' }}, {{ name = 'Blue', color = '#48f' }} }}
            function Game.tick(state, match)
              match.score(1, 9); match.score(2, 1); match.score(4, 1); match.score(6, 5); match.score_team(2, 1)
              {finish}
            end"
        );
        let setup = Setup { params: [("seats".into(), ParamValue::Number(6.0))].into(), ..Setup::default() };
        let mut sim = Sim::start(&game(&body, &[]), &setup).unwrap();
        sim.step().unwrap();
        assert!(sim.finished());
        assert_eq!(Seat::all(6).map(|seat| sim.result_of(seat)).collect::<Vec<_>>(), sim.results());
        sim.results().iter().map(|line| line.rank).collect::<Vec<_>>()
    };
    assert_eq!(ranks("match.finish()"), [4, 2, 5, 2, 5, 1]);
    assert_eq!(ranks("match.finish({ winners = { 3 } })"), [5, 3, 1, 3, 6, 2]);
}

#[test]
fn parameters_change_between_ticks_unless_they_need_a_restart() {
    let body = "Game.params = { speed = { default = 4, min = 1, max = 8 }, size = { default = 'small', choices = { 'small', 'big' }, restart = true } }
        local params
        function Game.init(match) params = match.params; return {} end
        function Game.tick(state) table.insert(state, params.speed) end";
    let mut sim = start(&game(body, &[]));
    let mut set = |name: &str, value| {
        sim.change(Change::Set { params: [(name.into(), value)].into() }).map(|()| sim.step().unwrap())
    };
    set("speed", ParamValue::Number(6.0)).unwrap();
    assert!(set("speed", ParamValue::Number(9.0)).unwrap_err().to_string().contains("1–8"));
    assert!(set("speed", ParamValue::Number(2.5)).is_err());
    assert!(set("sped", ParamValue::Number(2.0)).unwrap_err().to_string().contains("did you mean `speed`"));
    assert!(set("size", ParamValue::Text("big".into())).unwrap_err().to_string().contains("mid-match"));
    assert_eq!(sim.state().unwrap(), json!([6]));
}

#[test]
fn a_reload_keeps_the_state_and_set_parameters_and_restarts_locals() {
    let version = |default: u32, rest: &str| {
        let body = format!(
            "Game.params = {{ a = {{ default = {default} }}, b = {{ default = {default} }} }}
            local calls = 0
            function Game.tick(state, match) calls += 1; table.insert(state, {{ calls, match.params.a, match.params.b }}) end {rest}"
        );
        game(&body, &[])
    };
    let setup = Setup { params: [("a".into(), ParamValue::Number(7.0))].into(), ..Setup::default() };
    let mut sim = Sim::start(&version(1, ""), &setup).unwrap();
    steps(&mut sim, 2);
    assert!(sim.reload(&version(1, "Game.tick_rate = 20")).unwrap_err().message.contains("tick rate"));
    assert!(sim.reload(&version(1, "Game.seats = 3")).unwrap_err().message.contains("seats"));
    sim.reload(&version(2, "function Game.reload(state) table.insert(state, 'reloaded') end")).unwrap();
    steps(&mut sim, 1);
    assert_eq!(sim.state().unwrap(), json!([[1, 7, 1], [2, 7, 1], "reloaded", [1, 7, 2]]));
}

#[test]
fn the_state_as_json_has_lists_objects_and_references() {
    let code = "local shared = { 1.5 }; local t = { list = { shared, shared }, holes = { [1] = 1, [3] = 3 }, far = -math.huge, both = { 'a', ['1'] = 'b' } }
        t.self = t; return t";
    let expected = json!({
        "both": { "1": "a", "\"1\"": "b" }, "far": "-Infinity", "holes": { "1": 1, "3": 3 },
        "list": [[1.5], { "$ref": "#/value/list/0" }], "self": { "$ref": "#/value" },
    });
    assert_eq!(evaluate(code), expected);
    assert_eq!(evaluate("return match.seats[1].input"), json!([]));
}

#[test]
fn events_keep_their_fields_and_get_their_lines() {
    let body = "Game.events = { tag = { text = '{seat} tagged {target} for {points}', drama = 0.8, death = true } }
        function Game.tick(state, match) match.emit('tag', { seat = 1, target = 2, points = 3, path = { 1, 2 } }) end";
    let mut sim = start(&game(body, &[]));
    sim.step().unwrap();
    let (info, event) = (sim.info(), &sim.events()[0]);
    assert_eq!(json!(event), json!({ "tick": 1, "kind": "tag", "path": [1, 2], "points": 3, "seat": 1, "target": 2 }));
    assert_eq!(info.describe(event, |seat| format!("<{seat}>")).unwrap(), "<1> tagged <2> for 3");
    assert_eq!((info.drama(event), info.victim(event)), (0.8, Some(Seat::from_index(1))));
}

#[test]
fn modules_load_once_for_each_party_and_only_those_in_use_are_bundled() {
    let counter = "local count = 0; return function() count += 1; return count end";
    let npc = "return function() return function() require('dir.counter')(); return { left = require('dir.counter')() == 2 } end end";
    let others = [
        ("dir/counter.lua", counter),
        ("npc/classic.lua", npc),
        ("npc/ace.lua", "require('spare')"),
        ("spare.lua", ""),
        ("art/a.svg", ""),
    ];
    let game = game("function Game.tick(state, match) state.count = require('dir.counter')() end", &others);
    let mut sim = start(&game);
    sim.step().unwrap();
    assert_eq!(sim.state().unwrap(), json!({ "count": 1 }));
    assert!(sim.seats().iter().all(|seat| seat.input == Buttons(1)));
    let bundle = game.bundle(["classic"]);
    assert_eq!(
        bundle.iter().map(|(path, _)| path).collect::<Vec<_>>(),
        ["art/a.svg", "dir/counter.lua", "npc/classic.lua", "rules.lua"]
    );
}

#[test]
fn classes_and_coroutines_work() {
    let code = "local Class = {}
        function Class:new(x) local o = setmetatable({ x = x }, self); self.__index = self; return o end
        function Class:double() return self.x * 2 end
        function Class.__add(a, b) return a.x + b.x end
        local a, b = Class:new(2), Class:new(5)
        local next_one = coroutine.wrap(function() pcall(coroutine.yield, 1); coroutine.yield(2) end)
        return { a:double(), a + b, getmetatable(a) == Class, next_one(), next_one(), select(2, xpcall(error, string.upper, 'no', 0)) }";
    assert_eq!(evaluate(code), json!([4, 7, true, 1, 2, "NO"]));
}
