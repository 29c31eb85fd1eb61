//! Spectators, by socket and by segments.

use serde_json::json;

use crate::client::Message;
use crate::harness::{Server, until};

const WATCH: &str = "/api/rooms/counter/watch";

#[test]
fn spectators_get_every_tick_from_match_to_match() {
    let server = Server::configured("[rooms.counter]\nresults = 0.1\nparams = { duration = 2 }", &[]);
    let mut early = server.socket(WATCH);
    assert_eq!(early.read(), Message::Feed, "a picture comes first, unasked");
    let first = early.advance(5).head.match_id.clone();
    let mut late = server.socket(WATCH);
    let _preview = server.socket(&format!("{WATCH}?preview=true"));
    late.json(|notice| *notice == json!({ "type": "spectators", "count": 2 }));

    for socket in [&mut early, &mut late] {
        socket.frame(|frame| frame.head.match_id != first && frame.tick.0 > 5);
        assert_eq!(socket.gaps(), 0);
    }
    let ending = early.frames.iter().find(|frame| frame.ending.is_some()).unwrap();
    assert_eq!((ending.tick.0, &ending.scores[..]), (40, &[40.0, 40.0][..]));

    let room = &server.get("/api/rooms").json()[0];
    assert_eq!((&room["name"], &room["game"], &room["spectators"]), (&json!("counter"), &json!("counter"), &json!(2)));
    assert_eq!((&room["seats"][1]["name"], &room["seats"][1]["human"]), (&json!("NPC 002"), &json!(false)));
    assert!(room["match"].is_string() && room["tick"].is_u64() && room["seats"][0]["score"].is_u64());
    assert!(server.metric("sent_bytes_total").unwrap() > 0.0);
    assert!(server.metric("tick_lateness_seconds_count{room=\"counter\"}").unwrap() >= 40.0);

    late.send_frame(9, b"hello");
    while late.read() != Message::Control(10, b"hello".into()) {}
    late.send_frame(8, &1000u16.to_be_bytes());
    assert_eq!(late.closing().0, 1000);
    drop(early);
    until("both to be counted out", || (server.get("/api/rooms/counter").json()["spectators"] == 0).then_some(()));
}

#[test]
fn a_segment_is_immutable_once_whole_and_the_same_from_the_replay() {
    let server = Server::start(&["counter", "--set", "noise=3"]);
    let (id, tick) = server.step(200);
    let path = |number: u32| format!("/api/matches/{id}/segments/{number}");
    let growing = tick / 80;

    let live: Vec<_> = (0..growing).map(|number| server.get(&path(number)).ok()).collect();
    assert!(live.iter().all(|segment| segment.header("cache-control").contains("immutable")));
    let partial = server.get(&path(growing));
    assert_eq!(partial.header("cache-control"), "no-store");
    assert_eq!(partial.frames().last().unwrap().tick.0, tick);
    let future = server.get(&path(growing + 1));
    assert_eq!((future.status, future.header("cache-control")), (404, "no-store"));
    assert_eq!(server.get(&format!("{}?v=200", path(0))).status, 409);
    assert_eq!(server.get(&format!("/api/matches/{id}")).json()["live"], true);
    let live_events = server.get(&format!("/api/matches/{id}/events")).json();
    assert_eq!(live_events[0]["text"], "Beat 1");

    // A new server has nothing but the file.
    server.end_match();
    let later = Server::start(&["counter", "--replays", server.replays().to_str().unwrap()]);
    until("the replay to air", || (later.get(&format!("/api/matches/{id}")).status == 200).then_some(()));
    let assets = format!("/api/matches/{id}/assets/{}", server.get(&path(0)).frames()[0].head.assets);
    assert_eq!(later.get(&assets).ok().body, server.get(&assets).ok().body);
    assert!(later.get(&format!("{assets}/sounds/0")).ok().body.starts_with(b"RIFF"));
    for (number, segment) in live.iter().enumerate().rev() {
        assert_eq!(later.get(&path(number as u32)).ok().body, segment.body, "segment {number}");
    }
    let last = later.get(&path(growing));
    assert!(last.header("cache-control").contains("immutable"));
    assert!(last.frames().last().unwrap().ending.is_some());
    assert_eq!(later.get(&path(u32::MAX)).status, 404);
    assert_eq!(later.get(&format!("/api/matches/{id}/events")).json(), live_events);
    assert!(!later.get(&format!("/api/matches/{id}/highlights")).json().as_array().unwrap().is_empty());
}

#[test]
fn a_fork_has_its_segments_and_events_from_before_it_began() {
    let server = Server::start(&["counter"]);
    let (parent, _) = server.step(200);
    server.control("rewind?tick=100");
    let (id, _) = server.step(100);
    assert_ne!(id, parent);
    for number in 0..2 {
        let path = format!("/api/matches/{id}/segments/{number}");
        let frames = until("the file", || Some(server.get(&path)).filter(|it| it.status == 200)).frames();
        assert_eq!((frames[0].tick.0, frames.len()), (number * 80, 81));
    }
    let events = server.get(&format!("/api/matches/{id}/events")).json();
    let ticks: Vec<_> = events.as_array().unwrap().iter().map(|event| event["tick"].as_u64().unwrap()).collect();
    assert_eq!(ticks, (1..=20).map(|beat| beat * 10).collect::<Vec<_>>());
}

#[test]
fn a_room_sleeps_until_someone_follows_it() {
    let server = Server::configured("[rooms.counter]\nresults = 0\nparams = { duration = 1 }", &[]);
    let listed = || server.get("/api/rooms").json()[0].clone();
    let asleep = until("the room to sleep", || Some(listed()).filter(|room| room["phase"] == "asleep"));
    server.get("/api/rooms/counter").ok();
    until("the room to wake", || (listed()["match"] != asleep["match"]).then_some(()));
}

#[test]
fn controls_take_their_arguments_in_the_query_or_the_body() {
    let server = Server::start(&["counter"]);
    let mut socket = server.socket(WATCH);
    server.control("caption?text=1234&seconds=60");
    socket.json(|status| status["show"]["caption"] == "1234");
    let operator = server.operator();
    operator.post("/api/rooms/counter/set", r#"{"params": {"noise": 5}}"#).ok();
    socket.frame(|frame| frame.nodes.len() >= 7);
    assert_eq!(operator.get("/api/rooms/counter/studio").json()["params"]["noise"], 5);

    for (call, body, status, told) in [
        ("counter/puase", "", 400, "did you mean `pause`"),
        ("counter/speed?speed=fast", "", 400, "bad arguments"),
        ("counter/speed", "{", 400, "not the JSON"),
        ("countr/pause", "", 404, "did you mean `counter`"),
    ] {
        let answer = operator.post(&format!("/api/rooms/{call}"), body);
        assert!(answer.status == status && answer.text().contains(told), "{call}: {}", answer.text());
    }
    assert!(server.get("/api/rooms/counter/qr.svg").ok().text().contains("<svg"));
}
