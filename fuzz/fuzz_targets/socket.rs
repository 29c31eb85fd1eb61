//! Whatever a socket is sent, the room plays on. For a player, the first line is a name, and each other one a message.
#![no_main]

use std::cell::RefCell;
use std::path::Path;

use futures_util::FutureExt;
use grandstand::room::{Clock, Core, FromPlayer, JoinRequest, RoomConfig, Rooms};
use grandstand::script::Catalog;

thread_local! {
    static ROOM: RefCell<(Core, Rooms, tempfile::TempDir)> = {
        let replays = tempfile::tempdir().unwrap();
        let games = Catalog::new(Some(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/games"))).unwrap();
        let rooms = Rooms::open(games, replays.path(), Vec::new()).unwrap();
        RefCell::new((rooms.open_by_hand(RoomConfig::for_game("echo"), std::time::Instant::now()).unwrap(), rooms, replays))
    };
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert!(grandstand::server::spectator_frames(bytes) < 1024, "a spectator's socket holds little");
    let Ok(text) = std::str::from_utf8(bytes) else { return };
    ROOM.with_borrow_mut(|(core, ..)| {
        let (room, mut lines) = (core.room().clone(), text.lines());
        let request = JoinRequest { name: lines.next().unwrap_or_default().into(), ..JoinRequest::default() };
        let mut joining = Box::pin(room.join(request));
        let joined = joining.as_mut().now_or_never().unwrap_or_else(|| {
            core.turn(core.next_turn());
            joining.now_or_never().expect("one turn answers a request")
        });
        let Ok(player) = joined else { return };
        for message in lines.filter_map(|line| serde_json::from_str::<FromPlayer>(line).ok()) {
            drop(player.send(message));
            core.turn(core.next_turn());
        }
        let status = room.status(Clock::Live);
        assert!(status.error.is_none() && !room.closed());
        assert!(
            status
                .seats
                .iter()
                .all(|seat| !seat.name.contains(char::is_control) && seat.human != (seat.name == "NPC 001"))
        );
        player.leave();
    });
});
