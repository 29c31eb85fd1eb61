//! A reader who follows a page in an empty folder, and reaches no server but their own, on loopback.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use grandstand::room::Config;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_grandstand");
const TOKEN: &str = "the-readers-token";

pub struct Reader {
    /// Before the folder, so that it stops before its files are removed.
    server: Option<Server>,
    folder: TempDir,
}

struct Server {
    process: Child,
    address: String,
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A command's words, up to a comment, a pipe or a redirection.
pub fn words(line: &str) -> Vec<&str> {
    let words = line.split_whitespace().take_while(|word| !word.starts_with(['#', '|', '>']));
    words.map(|word| word.trim_matches(['"', '\''])).collect()
}

impl Reader {
    pub fn new() -> Reader {
        Reader { server: None, folder: TempDir::new().unwrap() }
    }

    pub fn save(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// Reads a `grandstand.toml` as it is written, and then serves it without the keys that name an outside service.
    pub fn configure(&mut self, text: &str) {
        self.save("grandstand.toml", text);
        Config::read(&self.folder.path().join("grandstand.toml")).unwrap();
        let mut config: toml::Table = text.parse().unwrap();
        config.retain(|key, _| !["nats", "relay"].contains(&key));
        for (_, room) in config.get_mut("rooms").and_then(toml::Value::as_table_mut).into_iter().flatten() {
            room.as_table_mut().unwrap().remove("channel");
        }
        self.save("grandstand.toml", &config.to_string());
        self.serve(&["--config", "grandstand.toml"]);
    }

    pub fn run(&mut self, line: &str) {
        match &words(line)[..] {
            ["curl", ..] => self.curl(line),
            _ if line.contains("://") => panic!("`{line}` names another host: list it in NOT_RUN"),
            ["grandstand", "serve", options @ ..] => drop(self.serve(options)),
            ["grandstand", "play", options @ ..] if options.contains(&"--web") => {
                self.start(&[&["play", "--no-open"], options].concat());
            }
            // `play` checks its file and its options first. `tests/review` gives it a terminal.
            ["grandstand", "play", ..] => assert!(self.shell(line).1.contains("needs a terminal"), "{line}"),
            ["grandstand", ..] => {
                let (succeeded, said) = self.shell(line);
                assert!(succeeded && !said.contains("warning") && !said.contains("error:"), "{line}\n{said}");
            }
            _ => panic!("nothing here runs `{line}`: list it in NOT_RUN"),
        }
    }

    /// Whatever address the line names, the request goes to the reader's server. It is repeated until the server
    /// can grant it: a room that has just opened has nothing to replay yet.
    fn curl(&mut self, line: &str) {
        assert!(line.contains("http://127.0.0.1:7878/"), "`{line}` names another host: list it in NOT_RUN");
        let address = match &self.server {
            Some(server) => server.address.clone(),
            None => self.serve(&[]),
        };
        let options = "no-progress-meter\nfail\nnoproxy *\nretry-all-errors\nretry 60\nretry-delay 1";
        self.save(".curlrc", &format!("connect-to \"::{address}\"\n{options}\n"));
        let (succeeded, said) = self.shell(line);
        assert!(succeeded, "{line}\n{said}");
    }

    fn serve(&mut self, options: &[&str]) -> String {
        let mut options = options.to_vec();
        if let Some(at) = options.iter().position(|option| *option == "--listen") {
            options.drain(at..at + 2);
        }
        self.start(&[&["serve", "--listen", "127.0.0.1:0"], &options[..]].concat())
    }

    /// Stops the last server and starts another. Returns the address in the first link that it prints.
    fn start(&mut self, arguments: &[&str]) -> String {
        self.server = None;
        let process = self.command(BINARY).args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let server = self.server.insert(Server { process, address: String::new() });
        let mut lines = BufReader::new(server.process.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.split('/').next()?.to_owned()));
        server.address = address.unwrap_or_else(|| panic!("{arguments:?} printed no link"));
        server.address.clone()
    }

    /// Whether the line succeeded, and its standard error.
    fn shell(&self, line: &str) -> (bool, String) {
        let output = self.command("sh").args(["-c", line]).output().unwrap();
        (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
    }

    fn command(&self, program: &str) -> Command {
        let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command.env("PATH", path).env("CURL_HOME", self.folder.path()).env("RUST_LOG", "warn");
        command.env("GRANDSTAND_TOKEN", TOKEN).env("TOKEN", TOKEN).env_remove("GRANDSTAND_NATS");
        command
    }
}
