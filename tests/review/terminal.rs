//! `play`, in a tmux server of the test's own.

use std::io::Write;
use std::process::Command;

use crate::fixture::{BINARY, Desk, HOSTILE_NAME, duel, wait_for};

pub struct Terminal<'a>(&'a Desk);

impl Terminal<'_> {
    /// An 80x24 pane runs `play`, and then says how that ended and if the terminal's settings are as they were.
    pub fn play<'a>(desk: &'a Desk, options: &str) -> Terminal<'a> {
        let script = format!(
            "before=$(stty -g); until [ -e go ]; do sleep 0.02; done
             sh -c 'echo $$ > pid; exec \"$0\" play {options}' '{BINARY}'
             echo \"status $?\"; [ \"$(stty -g)\" = \"$before\" ] && echo restored; sleep 120"
        );
        let terminal = Terminal(desk);
        terminal.tmux(&["new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", &script]);
        terminal.tmux(&["pipe-pane", &format!("cat > '{}'", desk.path("raw").display())]);
        desk.write("go", "");
        terminal
    }

    fn command(&self) -> Command {
        let mut command = Command::new("tmux");
        command.current_dir(self.0.folder()).args(["-u", "-f", "/dev/null", "-S", "socket"]).env("LANG", "C.UTF-8");
        command
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().expect("tmux is installed");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Waits until the screen, with its runs of spaces shortened, has all of these.
    pub fn shows(&self, texts: &[&str]) -> String {
        wait_for(|| {
            let screen = self.tmux(&["capture-pane", "-p"]);
            let words = screen.split_whitespace().collect::<Vec<_>>().join(" ");
            if texts.iter().all(|text| words.contains(text)) {
                Ok(screen)
            } else {
                Err(format!("{texts:?} in\n{screen}"))
            }
        })
    }

    pub fn press(&self, keys: &str, then: &[&str]) -> String {
        self.tmux(&["send-keys"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>());
        self.shows(then)
    }

    fn is_restored(&self, status: &str) {
        self.shows(&[status, "restored"]);
        assert_eq!(self.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]).trim(), "0 1");
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_player_steps_seeks_and_jumps_both_ways() {
    let desk = Desk::new();
    let terminal = Terminal::play(&desk, "duel.gsr --paused --player ben");
    terminal.shows(&["Race 0t", "1 Aiko ·· 0", "2>Ben", "paused 1× 0:00.0"]);
    terminal.press("d", &["Race 60t", "Aiko →A 100", "Ben →· 0", "0:03 Aiko zapped Ben"]);
    // The first runner is 120 units along a field of 200, which is 53 columns wide.
    // A capture may catch a frame that is only partly drawn.
    wait_for(|| {
        let screen = terminal.shows(&[]);
        let number = screen.lines().find_map(|line| line.chars().take(53).position(|sign| sign == '1'));
        if number == Some(31) { Ok(()) } else { Err(screen) }
    });
    let colors = terminal.tmux(&["capture-pane", "-p", "-e"]);
    assert!(["48;2;0;0;128", "48;2;252;0;0", "▀"].iter().all(|part| colors.contains(part)), "{colors}");

    terminal.press("d", &["Race 170t"]);
    terminal.press("d", &["No later death of ben"]);
    terminal.press("N N", &["Race 120t", "Ben zapped Aiko"]);
    terminal.press(", , , .", &["Race 118t"]);
    terminal.press("Left", &["Race 18t"]);
    terminal.press("n n", &["Race 100t", "ran a lap"]);
    terminal.press("1", &["1>Aiko", "Following Aiko"]);
    terminal.press("+ + Space", &["Race 200t", "end 4×"]);
    terminal.press("r", &["Race 0t", "paused"]);
    terminal.press("?", &["my next, previous death"]);
    terminal.press("x Right", &["Race 100t"]);
    terminal.press("q", &["Stopped at 0:05.0"]);
    terminal.is_restored("status 0");
}

#[test]
#[ignore = "needs tmux"]
fn the_player_follows_a_growing_file_and_any_size_of_window() {
    let desk = Desk::new();
    let recording = duel([HOSTILE_NAME, "桜"]);
    let (start, rest) = recording.bytes().split_at(recording.bytes().len() - 380);
    desk.write("live.gsr", start);
    let terminal = Terminal::play(&desk, "live.gsr --speed 16");
    terminal.shows(&["waiting", "The file ends here", "桜"]);
    std::fs::File::options().append(true).open(desk.path("live.gsr")).unwrap().write_all(rest).unwrap();
    terminal.shows(&["Race 200t", "First place:"]);
    assert!(!terminal.tmux(&["display", "-p", "#{pane_title}"]).contains("owned"));

    for (columns, rows, text) in
        [("20", "5", "at least"), ("1", "1", "M"), ("44", "10", "Race 200t"), ("160", "48", "<b> zapped 桜")]
    {
        terminal.tmux(&["resize-window", "-x", columns, "-y", rows]);
        terminal.shows(&[text]);
    }
    terminal.press("C-c", &[]);
    terminal.is_restored("status 0");
    assert!(!terminal.shows(&[]).contains('▀'), "nothing of the picture is left");
}

#[test]
#[ignore = "needs tmux"]
fn the_terminal_is_restored_after_a_signal() {
    let desk = Desk::new();
    let terminal = Terminal::play(&desk, "duel.gsr --paused");
    terminal.shows(&["Race 0t"]);
    assert!(Command::new("sh").args(["-c", &format!("kill {}", desk.read("pid"))]).status().unwrap().success());
    terminal.is_restored("status 0");
}

#[test]
#[ignore = "needs tmux"]
fn each_graphics_protocol_sends_a_real_picture() {
    for (protocol, opening) in [("kitty", "a=T"), ("sixel", "q\"1;1;"), ("iterm2", "]1337;File=")] {
        let desk = Desk::new();
        let terminal = Terminal::play(&desk, &format!("duel.gsr --paused --graphics {protocol}"));
        wait_for(|| {
            let sent = String::from_utf8_lossy(&std::fs::read(desk.path("raw")).unwrap_or_default()).into_owned();
            if sent.contains(opening) && sent.contains("Aiko") {
                Ok(())
            } else {
                Err(format!("{protocol}: {sent:.400?}"))
            }
        });
        terminal.press("q", &[]);
        terminal.is_restored("status 0");
    }
}

#[test]
fn play_refuses_what_it_cannot_show() {
    let desk = Desk::new();
    desk.refuses("play duel.gsr", 1, "needs a terminal");
    desk.refuses("play duel.gsr --at 1:00", 1, "past the end");
    desk.refuses("play duel.gsr --follow 9", 1, "no seat 9");
    desk.refuses("play duel.gsr --web --take 9", 1, "no seat 9");
    desk.refuses("play duel.gsr --take 1", 2, "--web");
}
