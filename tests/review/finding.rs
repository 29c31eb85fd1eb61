//! `list`, and the ways to name a replay.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::fixture::{Desk, HOSTILE_NAME, duel, race, record};

/// Oldest first: Aiko's duel, a match of NPCs, one that is cut off, and beside them a damaged file.
fn library() -> (Desk, [String; 3]) {
    let desk = Desk::new();
    let later = || std::thread::sleep(Duration::from_millis(2));
    let recordings =
        [(duel(["Aiko", "Ben"]), later()), (record(&race(), &[], |_, _| {}), later()), (duel(["Cy", "Di"]), ())];
    let ids = recordings.each_ref().map(|(recording, ())| recording.header().id.clone());
    for (index, (recording, ())) in recordings.iter().enumerate() {
        let bytes = recording.bytes();
        desk.write(&format!("replays/{}.gsr", ids[index]), &bytes[..bytes.len() - if index == 2 { 20 } else { 0 }]);
    }
    desk.write("replays/damaged.gsr", "not a replay");
    (desk, ids)
}

#[test]
fn list_filters_and_sorts() {
    let (desk, ids) = library();
    let listed = |options: &str| {
        let index = |entry: &Value| ids.iter().position(|id| entry["id"] == *id).unwrap();
        desk.json(format!("list {options}").trim()).as_array().unwrap().iter().map(index).collect::<Vec<_>>()
    };
    assert_eq!(listed(""), [2, 1, 0]);
    assert_eq!(listed("replays --reverse --limit 2"), [0, 1]);
    assert_eq!(listed("--sort score"), [0, 1, 2]);
    assert_eq!(listed("--player ａｉｋｏ"), [0]);
    assert_eq!(listed("--game race --since yesterday --until today"), [2, 1, 0]);
    for nothing in ["--game snake", "--player Zed", "--date 2001-01-01", "--since 2999-01-01"] {
        assert!(listed(nothing).is_empty(), "{nothing}");
    }
    let entry = &desk.json("list --player Aiko")[0];
    assert_eq!((&entry["game"], &entry["seed"], &entry["ticks"]), (&"race".into(), &1.into(), &200.into()));
    assert_eq!(entry["results"][0]["name"], "Aiko");

    let output = desk.command("list").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("damaged.gsr"));
    let table = String::from_utf8_lossy(&output.stdout);
    assert!(table.contains("Aiko, 210") && table.contains("(unfinished)"), "{table}");
}

#[test]
fn latest_is_the_newest_finished_replay_of_the_player() {
    let (desk, ids) = library();
    let id = |words: &str| desk.json(words)["matches"][0]["id"].clone();
    assert_eq!(id("stats latest"), ids[1]);
    assert_eq!(id("stats latest --player ben"), ids[0]);
    assert_eq!(id(&format!("stats {}", ids[2])), ids[2]);
    desk.refuses("stats latest --player Cy", 1, "no finished replay in which Cy played");
}

#[test]
fn a_replays_page_or_file_can_be_named_by_url() {
    let desk = Desk::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (base, file) =
        (format!("http://{}/arcade", listener.local_addr().unwrap()), std::fs::read(desk.path("duel.gsr")).unwrap());
    let server = std::thread::spawn(move || {
        for mut socket in listener.incoming().take(3).map(Result::unwrap) {
            let request: Vec<_> =
                BufReader::new(&socket).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let (status, body) =
                if request[0].contains(" /arcade/api/replays/m-1 ") { (200, &file[..]) } else { (404, &[][..]) };
            write!(socket, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())
                .unwrap();
            socket.write_all(body).unwrap();
        }
    });
    for path in ["replay/m-1?t=3", "api/replays/m-1"] {
        assert_eq!(desk.json(&format!("diff duel.gsr {base}/{path}"))["tick"], Value::Null);
    }
    desk.refuses(&format!("stats {base}/replay/m-2"), 1, "404");
    server.join().unwrap();
}

#[test]
fn the_link_that_play_prints_for_the_browser_names_the_same_replay() {
    let desk = Desk::new();
    let mut server =
        desk.command("play duel.gsr --web --no-open --at 3 --player ben").stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let link = line.trim_start_matches("Watch at ");
    let diff = desk.command(&format!("diff duel.gsr {link}")).output().unwrap();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(link.starts_with("http://127.0.0.1:") && link.contains("t=60t&camera=2"), "{link}");
    assert!(String::from_utf8_lossy(&diff.stdout).contains("the same match"), "{diff:?}");
}

#[test]
fn nothing_to_find_is_explained() {
    let desk = Desk::new();
    assert_eq!(desk.json("list"), serde_json::json!([]));
    desk.refuses("list nowhere", 1, "nowhere");
    desk.refuses("list --since soon", 2, "a date is");
    desk.refuses("list --since 2027-02-01 --until 2027-01-01", 2, "is after");
    desk.refuses("stats latest", 1, "holds no finished replay");
    desk.refuses("diff duel.gsr missing.gsr", 1, "missing.gsr");
    desk.refuses("stats duel.gsr --player Aiki", 1, "did you mean `Aiko`");
}

#[test]
fn names_cannot_steer_the_terminal() {
    let desk = Desk::new();
    desk.write("replays/a.gsr", duel([HOSTILE_NAME, "Ben"]).bytes());
    for words in ["list", "stats latest", "whatif latest --set speed=3", "diff latest duel.gsr"] {
        let text = desk.run(words);
        assert!(!text.contains(['\u{1b}', '\u{7}']), "{words}: {text}");
        assert!(text.lines().any(|line| line.contains("owned") && line.contains("<b>")), "{words}: {text}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let desk = Desk::new();
    for words in ["list .", "stats duel.gsr", "whatif duel.gsr", "diff duel.gsr duel.gsr --json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(words).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{words}: {output:?}");
    }
}
