//! Whatever people and the host do, and in whatever order, the seats add up and every replay verifies.

use std::collections::BTreeMap;

use grandstand::model::Tick;
use grandstand::replay::Playback;
use grandstand::room::{Ask, Chat, FromPlayer, JoinRequest, Phase, Player, RoomConfig};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::harness::{Bench, config, named, session};

const CLIENTS: usize = 5;

#[derive(Clone, Debug)]
enum Step {
    Connect(usize),
    Lose(usize),
    Quit(usize),
    Send(usize, FromPlayer),
    Chat(usize, Ask),
    Command(&'static str, serde_json::Value),
    Wait(f64),
}

fn step() -> impl Strategy<Value = Step> {
    let buttons = proptest::sample::subsequence(vec!["action".to_owned(), "quit".to_owned()], 0..=2);
    let message = prop_oneof![4 => buttons.prop_map(FromPlayer::Hold), 2 => Just(FromPlayer::Join(true)), 1 => Just(FromPlayer::Leave(true))];
    let command = prop_oneof![
        Just(Step::Command("toggle_pause", json!({}))),
        Just(Step::Command("step", json!({}))),
        Just(Step::Command("mark", json!({}))),
        Just(Step::Command("restart", json!({}))),
        (0..30).prop_map(|tick| Step::Command("rewind", json!({ "tick": tick }))),
        (1..5).prop_map(|seats| Step::Command("set", json!({"params": { "seats": seats }}))),
        (1..5).prop_map(|points| Step::Command("set", json!({"params": { "points": points }}))),
        (1..20).prop_map(|person| Step::Command("kick", json!({ "person": person }))),
    ];
    prop_oneof![
        4 => (0..CLIENTS).prop_map(Step::Connect),
        1 => (0..CLIENTS).prop_map(Step::Lose),
        1 => (0..CLIENTS).prop_map(Step::Quit),
        8 => (0..CLIENTS, message).prop_map(|(client, message)| Step::Send(client, message)),
        1 => (0..CLIENTS, prop_oneof![3 => Just(Ask::Join), 1 => Just(Ask::Leave)]).prop_map(|(user, ask)| Step::Chat(user, ask)),
        2 => command,
        6 => prop_oneof![8 => 0.0..0.4, 1 => 0.0..12.0].prop_map(Step::Wait),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_schedule_keeps_the_seats_and_the_replays_true(steps in proptest::collection::vec(step(), 20..120)) {
        let mut bench = Bench::new(RoomConfig { rotate: true, ..config(&[("seats", 3.0)]) });
        let mut players: [Option<Player>; CLIENTS] = Default::default();
        let mut sessions: [Option<String>; CLIENTS] = Default::default();
        // The names that the room showed, by match and by the tick in which they played.
        let mut shown: BTreeMap<String, Vec<(u32, Vec<String>)>> = BTreeMap::new();
        for step in steps {
            match step {
                Step::Connect(client) => {
                    let request = JoinRequest { session: sessions[client].clone(), bot: client == 0, ..named(&format!("P{client}")) };
                    let mut player = bench.try_join(request).unwrap();
                    sessions[client] = Some(session(&mut player));
                    players[client] = Some(player);
                }
                Step::Lose(client) => players[client] = None,
                Step::Quit(client) => players[client].take().into_iter().for_each(Player::leave),
                Step::Send(client, message) => players[client].iter().for_each(|player| player.send(message.clone()).unwrap()),
                Step::Chat(user, ask) => bench.room.chat(Chat { user: user.to_string(), name: format!("Fan{user}"), ask }),
                Step::Command(name, arguments) => drop(bench.try_command(name, arguments)),
                Step::Wait(seconds) => {
                    let (names, id, tick) = (bench.names(), bench.id(), bench.tick());
                    let steady = bench.status().phase == Phase::Playing && !bench.status().seats.iter().any(|seat| seat.away);
                    bench.run(seconds);
                    if steady && (bench.id() != id || bench.tick() > tick) {
                        shown.entry(id).or_default().push((tick + 1, names));
                    }
                }
            }
            let desk = bench.desk();
            let mut taken: Vec<_> = players.iter().flatten().filter_map(Player::seat).collect();
            let count = taken.len();
            taken.sort();
            taken.dedup();
            prop_assert_eq!(taken.len(), count, "two players share a seat");
            prop_assert!(taken.iter().all(|seat| desk.status.seats[seat.index()].human));
            let waits = desk.people.iter().any(|person| !person.away && desk.status.queue.contains(&person.name));
            prop_assert!(!waits || desk.status.seats.iter().all(|seat| seat.human), "someone waits beside a free seat");
            prop_assert_eq!(desk.status.error, None);
        }

        bench.command("restart", json!({}));
        bench.rooms.flush();
        for id in bench.site.replay_ids() {
            let replay = bench.site.verified(&id);
            prop_assert!(replay.complete());
            let mut playback = Playback::start(&replay).unwrap();
            for (tick, names) in shown.remove(&id).unwrap_or_default() {
                playback.seek(Tick(tick)).unwrap();
                let recorded: Vec<_> = playback.sim.seats().iter().map(|seat| seat.holder.name.clone()).collect();
                prop_assert_eq!(recorded, names, "at tick {}", tick);
            }
        }
        prop_assert!(shown.is_empty(), "a match that was played has no replay");
    }
}
