//! A player's walk, with a friend's file of a game that is not built in: each step is the one that the last offers.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use futures_util::StreamExt;
use serde_json::json;

use crate::fixture::{Desk, wait_for};
use crate::terminal::Terminal;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[tokio::test]
#[ignore = "needs tmux"]
async fn from_my_last_death_to_a_gif_a_what_if_and_a_take_over() {
    let desk = Desk::new();
    let terminal = Terminal::play(&desk, "duel.gsr --player ben --paused");
    terminal.shows(&["Race 0t"]);
    terminal.press("End D", &["Race 170t", "0:08.5 Aiko zapped Ben"]);
    let screen = terminal.press("q", &["Stopped at 0:08.5", "restored"]);
    let offered: Vec<&str> = screen.lines().filter_map(|line| line.trim().strip_prefix("grandstand ")).collect();
    let [export, what_if, take_over] = offered[..] else { panic!("{screen}") };

    let clip = desk.json(export);
    assert_eq!(json!([clip["file"], clip["from"], clip["to"]]), json!(["clip.gif", 90, 200]));

    assert!(desk.run(what_if).contains("Units a tick"), "it lists what there is to change");
    assert_eq!(desk.json(&format!("{what_if} --set speed=4"))["diverged_at"], 71);

    let mut server = Server(desk.command(&format!("{take_over} --no-open")).stdout(Stdio::piped()).spawn().unwrap());
    let line = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (address, page) = line.strip_prefix("Play at http://").unwrap().split_once("/play/").unwrap();
    let (room, query) = page.split('#').next().unwrap().split_once('?').unwrap();
    assert_eq!(query, "name=Ben");
    let client = tokio_websockets::ClientBuilder::new().uri(&format!("ws://{address}/api/rooms/{room}/play?{query}"));
    let (mut socket, _) = client.unwrap().connect().await.unwrap();
    while !socket.next().await.unwrap().unwrap().as_text().is_some_and(|text| text.contains(r#""phase":"results""#)) {}

    let finished = || desk.command("info latest --json").output().unwrap();
    let info =
        wait_for(|| serde_json::from_slice::<serde_json::Value>(&finished().stdout).map_err(|_| "no replay".into()));
    assert_eq!(info["parent"]["tick"], 70);
    let diff = desk.json("diff duel.gsr latest");
    assert_eq!(diff["tick"], 71, "Ben stands still from there, where he used to run: {diff}");
}

#[test]
fn a_replays_game_can_be_unpacked_edited_and_asked_about() {
    let desk = Desk::new();
    desk.refuses("games duel.gsr", 1, "is a replay, not a game");
    desk.run("new race --from duel.gsr");
    assert_eq!(desk.json("whatif duel.gsr --scripts scripts")["diverged_at"], json!(null));
    desk.write("scripts/race/rules.lua", desk.read("scripts/race/rules.lua").replace("(seat, 100)", "(seat, 7)"));
    assert_eq!(desk.json("whatif duel.gsr --scripts scripts")["diverged_at"], 60);
}

#[test]
fn the_likely_mistakes_are_put_right() {
    let desk = Desk::new();
    desk.refuses("duel.gsr", 2, "grandstand play duel.gsr");
    desk.refuses("stats duel", 1, "did you mean duel.gsr?");
    desk.refuses("stats latest", 1, "--replays .");
    desk.refuses("list", 0, "grandstand list .");
    desk.refuses("info duel.gsr --player Bem", 1, "did you mean `Ben`");
    desk.refuses("events duel.gsr --kind zapp", 0, "did you mean `zap`");
    desk.refuses("whatif duel.gsr --set speed=3 -o clip.gif", 2, "saves a replay");
    desk.refuses("play duel.gsr --web --no-open --take ben --at 10", 2, "over by then");
    assert_eq!(desk.json("whatif duel.gsr --at 2s")["from"], 40);
}
