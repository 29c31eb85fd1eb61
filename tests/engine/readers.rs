//! NPCs and the view can look at a match, and cannot change it.

use grandstand::model::{Buttons, Holder, Problem, Seat};
use grandstand::script::{Canvas, Datum, Files, Table};
use grandstand::sim::{Change, Sim};
use serde_json::{Value, json};

use crate::{assert_says, game, npc_failures, start, steps};

/// In tick 2, `kept` leaves the state for a local and gains a child, a function and a metatable.
const RULES: &str = "local pool, calls = nil, 0
    function Game.init() return { list = { 3, 1, 2 }, deep = { { n = 1 } }, kept = { n = 1 } } end
    function Game.tick(state, match)
      if match.tick == 2 then
        pool, state.kept = state.kept, nil
        pool.child = { n = 1 }
        pool.poke = function() calls += 1 end
        setmetatable(pool, { __call = pool.poke })
      end
      state.sum = pool and pool.n + pool.child.n + calls + (getmetatable(pool) and pool.poke and 0) or 0
      state.roll = math.random(1000)
    end";

fn npc(code: &str) -> String {
    format!(
        "return function(seat, match) local kept return function(state) kept = kept or state.kept if match.tick == 5 then\n{code}\nend end end"
    )
}

fn final_checksum(sim: &mut Sim) -> String {
    npc_failures(sim);
    sim.checksum().unwrap().to_string()
}

#[test]
fn an_npc_that_writes_fails_at_that_line_and_changes_nothing() {
    let untouched = final_checksum(&mut start(&game(RULES, &[])));
    let writes = [
        "state.sum = 9",
        "state.deep[1].n = 9",
        "state.new = 1",
        "rawset(state, 'sum', 9)",
        "table.insert(state.list, 1)",
        "table.remove(state.list)",
        "table.sort(state.list)",
        "table.clear(state.list)",
        "table.move({ 9 }, 1, 1, 1, state.list)",
        "setmetatable(state.list, {})",
        "kept.n = 9",
        "kept.child.n = 9",
        "kept.poke()",
        "kept()",
        "match.score(seat, 9)",
        "match.params.duration = 1",
        "match.seats[1].score = 9",
        "match.tick = 0",
    ];
    for code in writes {
        let mut sim = start(&game(RULES, &[("npc/classic.lua", &npc(code))]));
        let errors = npc_failures(&mut sim);
        assert_eq!(errors.len(), 2, "once for each seat: {code}");
        assert_eq!(
            (errors[0].file.as_deref(), errors[0].line),
            (Some("npc/classic.lua"), Some(2)),
            "{code}\n{}",
            errors[0]
        );
        assert_eq!(sim.checksum().unwrap().to_string(), untouched, "{code}");
    }
}

#[test]
fn an_npc_that_only_looks_and_rolls_dice_changes_nothing() {
    let looks = npc("local copy = table.clone(state.list) table.sort(copy) for _ in state do math.random() end");
    let mut sim = start(&game(RULES, &[("npc/classic.lua", &looks)]));
    assert_eq!(npc_failures(&mut sim), []);
    assert_eq!(final_checksum(&mut sim), final_checksum(&mut start(&game(RULES, &[]))));
}

#[test]
fn an_npc_holds_its_buttons_for_as_long_as_it_says_and_a_failed_one_lets_go() {
    let npc = "return function() return coroutine.wrap(function()
        coroutine.yield({ left = true, right = false }, 3) coroutine.yield(nil) coroutine.yield({ right = true }) error('tired') end) end";
    let mut sim = start(&game("", &[("npc/classic.lua", npc)]));
    let inputs: Vec<u16> = (0..7).map(|_| (sim.step().unwrap(), sim.seats()[0].input.0).1).collect();
    assert_eq!(inputs, [1, 1, 1, 0, 2, 0, 0]);
}

#[test]
fn an_npc_rolls_by_its_seed_its_seat_and_when_it_sat_down() {
    let npc =
        "return function(seat) local roll = math.random(1e9) return function() print(roll) return nil, 1000 end end";
    let rolls = |visit: bool| {
        let mut sim = start(&game("", &[("npc/classic.lua", npc)]));
        let seat = Seat::from_index(0);
        steps(&mut sim, 2);
        [Change::Join { seat, holder: Holder::person("Ada") }, Change::Leave { seat }]
            .into_iter()
            .filter(|_| visit)
            .for_each(|change| sim.change(change).unwrap());
        steps(&mut sim, 2);
        assert_eq!(sim.seats()[0].input, Buttons::NONE);
        sim.take_prints().into_iter().map(|print| print.text).collect::<Vec<_>>()
    };
    let (alone, visited) = (rolls(false), rolls(true));
    assert_eq!(alone, visited[..2]);
    assert!(visited[0] != visited[1] && visited[0] != visited[2]);
}

#[derive(Default)]
pub struct Notes(pub Vec<Value>);

impl Canvas for Notes {
    fn functions(&self) -> &'static [&'static str] {
        &["note"]
    }

    fn declare(&mut self, _: Table, _: &Files) -> Result<(), Problem> {
        Ok(())
    }

    fn call(&mut self, _: usize, argument: Datum) -> Result<(), Problem> {
        self.0.push(argument.to_json()?);
        Ok(())
    }
}

#[test]
fn the_view_gets_the_same_dice_for_the_same_tick_and_cannot_write() {
    let view = "return { draw = function(scene, state, match, events)\nif match.tick == 4 then state.sum = 1 end scene.note({ math.random(1e9), events[1].kind }) end }";
    let rules = "function Game.tick(state, match) match.emit('beat') end";
    let (mut sim, mut notes) = (start(&game(rules, &[("view.lua", view)])), Notes::default());
    for count in [1, 0, 1] {
        steps(&mut sim, count);
        sim.draw(&mut notes).unwrap();
    }
    assert!(notes.0[0] == notes.0[1] && notes.0[1] != notes.0[2] && notes.0[0][1] == json!("beat"));
    steps(&mut sim, 2);
    assert_says(&sim.draw(&mut notes).unwrap_err(), Some(2), "only the rules change the state");
    steps(&mut sim, 1);
    sim.draw(&mut notes).unwrap();
}
