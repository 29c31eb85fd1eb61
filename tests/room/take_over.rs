//! Taking over a seat of a replay, in a private room.

use grandstand::model::{HolderKind, Seat, Tick};
use grandstand::replay::Replay;
use grandstand::room::{MAX_TAKE_OVERS, Phase};

use crate::harness::{Bench, config, eventually, seat, told};

/// A match that Ann and Bob played, in which Bob had scored twice by tick 50.
fn played() -> (Bench, Replay) {
    let mut bench = Bench::new(config(&[]));
    let (_ann, bob) = (bench.join("Ann"), bench.join("Bob"));
    bench.tap(&bob, "action");
    bench.tap(&bob, "action");
    let id = bench.next_match();
    let replay = bench.verified(&id);
    (bench, replay)
}

fn taking_over() -> (Bench, Replay) {
    let (bench, replay) = played();
    let core = bench.rooms.take_over_by_hand(&replay, Tick(50), Seat::from_index(1), bench.now).unwrap();
    (Bench { room: core.room().clone(), core, ..bench }, replay)
}

#[test]
fn the_person_gets_the_seat_as_it_was_and_npcs_the_others() {
    let (mut bench, original) = taking_over();
    bench.run(20.0);
    let mut me = bench.join("Me");
    assert_eq!((seat(&me), bench.status().phase, bench.status().wait_ms), (Some(2), Phase::Countdown, Some(3000)));
    bench.run(2.9);
    assert_eq!((bench.tick(), bench.score(2)), (50, 2.0));
    bench.run(0.5);
    bench.tap(&me, "action");

    bench.run_until(Phase::Results);
    let fork = bench.verified(&bench.id());
    let results: Vec<_> =
        fork.footer().unwrap().results.iter().map(|it| (it.name.as_str(), it.kind, it.score)).collect();
    assert_eq!(results, [("NPC 001", HolderKind::Npc, 8.0), ("Me", HolderKind::Person, 3.0)]);
    assert_eq!(fork.header().parent.as_ref().unwrap().id, original.header().id);

    bench.run(31.0);
    assert!(bench.room.closed());
    assert_eq!(told(&mut me).pop().unwrap(), "closed:closed");
}

#[test]
fn the_room_goes_when_its_person_does_or_never_comes() {
    let (mut bench, _) = taking_over();
    bench.run(121.0);
    bench.rooms.flush();
    assert!(bench.room.closed() && !bench.site.replay_ids().contains(&bench.id()));

    let (mut bench, _) = taking_over();
    let me = bench.join("Me");
    bench.run(4.0);
    me.leave();
    bench.turn();
    assert!(bench.room.closed() && bench.verified(&bench.id()).complete());
}

#[test]
fn private_rooms_are_unlisted_checked_and_few() {
    let (bench, replay) = played();
    let take = |tick, seat| bench.rooms.take_over(&replay, Tick(tick), Seat::from_index(seat));
    assert!(take(200, 0).err().unwrap().to_string().contains("over by then"));
    assert!(take(10, 2).err().unwrap().to_string().contains("no seat 3"));

    let mut private = Vec::new();
    eventually("the places are all taken", || {
        private.extend(take(10, 0));
        private.len() == MAX_TAKE_OVERS
    });
    assert!(take(10, 0).is_err());
    assert!(bench.rooms.get(private[0].name()).is_some());
    assert_eq!(bench.rooms.list().len(), 1);
}
