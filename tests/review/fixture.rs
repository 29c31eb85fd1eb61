//! Matches of the `race` game beside this file, in a folder where the binary runs.

use std::path::{Path, PathBuf};
use std::process::Command;

use grandstand::model::{Buttons, Holder, Seat};
use grandstand::replay::Recording;
use grandstand::script::{Catalog, Game};
use grandstand::sim::{Setup, Sim};
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_grandstand");
pub const RIGHT: Buttons = Buttons(1);
pub const RIGHT_AND_ACTION: Buttons = Buttons(3);
pub const HOSTILE_NAME: &str = "=\u{1b}]2;owned\u{7}\n<b>";

pub fn seat(number: u64) -> Seat {
    Seat::from_number(number).unwrap()
}

pub fn race() -> Game {
    Catalog::built_in().load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/review/race")).unwrap()
}

/// The race, with one piece of one file replaced.
pub fn race_with(path: &str, old: &str, new: &str) -> Game {
    let mut files = race().files().clone();
    let text = files.get(path).unwrap().to_owned();
    assert!(text.contains(old));
    files.insert(path, text.replace(old, new));
    Game::new("race", files).unwrap()
}

/// A whole match. `before` is called with each tick's number before that tick is played.
pub fn record(game: &Game, people: &[&str], mut before: impl FnMut(u32, &mut Sim)) -> Recording {
    let holders = (1..).map(seat).zip(people.iter().map(|name| Holder::person(*name))).collect();
    let mut recording = Recording::start(game, &Setup { seed: 1, holders, ..Setup::default() }, None).unwrap();
    while !recording.sim.finished() {
        before(recording.sim.tick().0 + 1, &mut recording.sim);
        let _ = recording.step();
    }
    recording
}

/// Both run all the time. The first zaps the second at ticks 60 and 170, and the second zaps the first at tick 120.
/// The first also runs a lap at tick 100, and the second at tick 159. The second is then out, and an NPC sits down.
pub fn duel(names: [&str; 2]) -> Recording {
    record(&race(), &names, |tick, sim| {
        sim.press(seat(1), if tick == 60 || tick == 170 { RIGHT_AND_ACTION } else { RIGHT });
        sim.press(seat(2), if tick == 120 { RIGHT_AND_ACTION } else { RIGHT });
    })
}

pub struct Desk(TempDir);

impl Desk {
    /// It holds `duel.gsr`, between Aiko and Ben.
    pub fn new() -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        desk.write("duel.gsr", duel(["Aiko", "Ben"]).bytes());
        desk
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Hidden ones too, in order.
    pub fn files(&self) -> Vec<String> {
        let entries = self.folder().read_dir().unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(self.folder()).args(words.split(' ')).env("TZ", "UTC").env("NO_PROXY", "127.0.0.1");
        command
    }

    /// Standard output of a command that must succeed.
    pub fn run(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{words} --json"))).unwrap()
    }

    /// The command must end with this status, say this, and leave the folder as it was.
    pub fn refuses(&self, words: &str, status: i32, message: &str) {
        let before = self.files();
        let output = self.command(words).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{words}: {said}");
        assert!(said.contains(message), "{words}: {said}");
        assert_eq!(self.files(), before, "{words}");
    }
}

/// Waits, for a minute at most, until `look` finds something. Its error says what it saw instead.
pub fn wait_for<T>(mut look: impl FnMut() -> Result<T, String>) -> T {
    let started = std::time::Instant::now();
    loop {
        match look() {
            Ok(found) => return found,
            Err(seen) => assert!(started.elapsed().as_secs() < 60, "{seen}"),
        }
        std::thread::sleep(std::time::Duration::from_millis(25));
    }
}
