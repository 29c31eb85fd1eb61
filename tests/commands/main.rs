//! The commands that run matches and help designers, as a user calls them.

mod matches;
mod workshop;

use std::path::Path;

use serde_json::Value;

/// An empty folder to work in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Desk {
        Desk(tempfile::Builder::new().prefix("机 desk").tempdir().unwrap())
    }

    /// With the starter game as `coins`.
    fn with_starter() -> Desk {
        let desk = Desk::new();
        desk.ok("new coins");
        desk
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path().join(path)).unwrap()
    }

    fn edit(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "`{from}` is not in {path}");
        self.write(path, self.read(path).replacen(from, to, 1));
    }

    fn command(&self, line: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_grandstand"));
        command.current_dir(self.path()).args(line.split(' '));
        command
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        String::from_utf8(self.command(line).assert().success().get_output().stdout.clone()).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// Expects this status and these words, and returns all that was printed.
    #[track_caller]
    fn fails(&self, line: &str, status: i32, words: &str) -> String {
        let output = self.command(line).assert().code(status).get_output().clone();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains(words), "`{words}` is not in what `{line}` printed:\n{text}");
        text
    }
}
