//! People and bots on the play socket.

use std::process::Command;

use grandstand::model::HolderKind;
use grandstand::replay::verify;
use serde_json::json;

use crate::client::Message;
use crate::harness::{Process, REPO, Server, until};

const PLAY: &str = "/api/rooms/counter/play";

#[test]
fn a_person_plays_reconnects_and_reaches_the_top_scores() {
    let server = Server::start(&["counter"]);
    let mut person = server.socket(&format!("{PLAY}?name=%E3%81%82%E3%81%84"));
    let session = person.notice("welcome")["session"].as_str().unwrap().to_owned();
    let seat = person.notice("seated")["seat"].as_u64().unwrap() as usize;
    person.frame(|frame| frame.seats[seat - 1].name == "あい");
    person.send(r#"{"hold": ["right"]}"#);
    let x = || server.operator().get("/api/rooms/counter/state").json()["state"]["x"][seat - 1].as_i64().unwrap();
    until("the walk", || (x() > 2).then_some(()));
    assert_eq!(person.gaps(), 0);

    drop(person);
    let mut person = server.socket(&format!("{PLAY}?name=other&session={session}"));
    assert_eq!(person.notice("seated")["seat"], seat);
    person.advance(2);
    person.send_frame(8, &1000u16.to_be_bytes());
    assert_eq!(person.closing().0, 1000);
    until("the NPC", || (server.get("/api/rooms").json()[0]["seats"][seat - 1]["human"] == false).then_some(()));

    let replay = server.end_match();
    verify(&replay).unwrap();
    assert_eq!(replay.footer().unwrap().results.iter().filter(|line| line.kind == HolderKind::Person).count(), 1);
    let top = server.get("/api/scores/counter").json();
    assert_eq!(
        (&top[0]["name"], &top[0]["replay"], &top[1]),
        (&json!("あい"), &json!(replay.header().id), &json!(null))
    );
}

#[test]
fn bots_get_only_states_and_a_full_room_says_so() {
    let server = Server::start(&["counter"]);
    let mut bot = server.socket(&format!("{PLAY}?name=One&format=json"));
    bot.send(r#"{"hold": ["left"]}"#);
    let mut last = 0;
    loop {
        let Message::Json(message) = bot.read() else { panic!("a bot gets nothing but states") };
        let (tick, seat) = (message["tick"].as_u64().unwrap(), message["seat"].as_u64().unwrap() as usize);
        assert!(tick >= last);
        last = tick;
        if message["state"]["x"][seat - 1].as_i64().unwrap() < -3 {
            break;
        }
    }
    server.socket(&format!("{PLAY}?name=Two&format=json")).json(|_| true);

    let (code, reason) = server.socket(&format!("{PLAY}?name=Three&format=json")).closing();
    assert!(code == 4001 && reason.contains("full"), "{reason}");
    let mut waiting = server.socket(&format!("{PLAY}?name=Four"));
    assert_eq!(waiting.notice("queued")["place"], 1);
    waiting.advance(2);
    bot.send_frame(8, &1000u16.to_be_bytes());
    waiting.notice("seated");
    assert_eq!(server.try_socket(&format!("{PLAY}?format=xml")).err(), Some(400));
    assert_eq!(server.try_socket("/api/rooms/nowhere/play").err(), Some(404));
}

#[test]
fn a_bad_message_closes_that_client_alone_with_a_reason() {
    let server = Server::start(&["counter"]);
    let mut good = server.socket(&format!("{PLAY}?name=Good"));
    good.notice("seated");
    let long = format!(r#"{{"hold": ["{}"]}}"#, "x".repeat(100_000));
    let cases: [(u8, &[u8], usize, u16, &str); 7] = [
        (1, b"not json", 1, 1008, "malformed"),
        (1, br#"{"hold": 3}"#, 1, 1008, "malformed"),
        (2, br#"{"hold": []}"#, 1, 1008, "malformed"),
        (1, br#"{"hold": ["lefd"]}"#, 1, 1008, "did you mean `left`"),
        (1, long.as_bytes(), 1, 1009, "1024"),
        (1, b"\xff\xfe", 1, 1007, "utf"),
        (1, br#"{"hold": []}"#, 50_000, 1008, "too many"),
    ];
    for (opcode, payload, times, code, reason) in cases {
        let mut bad = server.socket(&format!("{PLAY}?name=Bad"));
        (0..times).for_each(|_| bad.send_frame(opcode, payload));
        let closing = bad.closing();
        assert!(closing.0 == code && closing.1.to_lowercase().contains(reason), "{closing:?}");
    }
    for (payload, times, code) in [(&[0; 200][..], 1, 1009), (b"hi", 60, 1008)] {
        let mut spectator = server.socket("/api/rooms/counter/watch");
        (0..times).for_each(|_| spectator.send_frame(2, payload));
        assert_eq!(spectator.closing().0, code);
    }
    let tick = server.now().1;
    good.frame(|frame| frame.tick.0 > tick);
    assert_eq!(good.gaps(), 0);
}

#[test]
#[ignore = "needs python3 with the websockets package"]
fn the_example_bot_eats() {
    let server = Server::start(&["snake", "--set", "seats=2", "--set", "kill_points=0"]);
    let url = format!("ws://127.0.0.1:{}/api/rooms/snake/play?name=Monty&format=json", server.port);
    let mut bot = Process::start(Command::new("python3").arg(format!("{REPO}/examples/bot.py")).arg(url));
    until("the bot to score", || {
        assert!(bot.0.try_wait().unwrap().is_none(), "the bot ended");
        let room = server.get("/api/rooms/snake").json();
        let fed = |seat: &serde_json::Value| seat["name"] == "Monty" && seat["score"].as_f64() >= Some(4.0);
        room["seats"].as_array().unwrap().iter().any(fed).then_some(())
    });
}
