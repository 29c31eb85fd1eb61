//! The terminal player.

mod blocks;
mod keys;
mod player;
mod screen;
mod window;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{self, Event};
use ratatui::crossterm::style::force_color_output;

use self::player::Player;
pub use self::window::Graphics;
use self::window::Window;
use crate::model::{Problem, Seat, Tick};
use crate::replay::Replay;

/// How long to wait for a key while nothing moves, before looking at the file and at signals again.
const IDLE: Duration = Duration::from_millis(200);
/// How long a seek may run before the screen and the keys get a turn.
const SLICE: Duration = Duration::from_millis(150);

/// What to watch, and how to begin.
pub struct Viewing {
    pub replay: Replay,
    /// Watched for more, while the replay has no end.
    pub path: Option<PathBuf>,
    pub at: Tick,
    pub speed: f64,
    pub paused: bool,
    pub follow: Option<Seat>,
    /// The viewer's own name in the match.
    pub player: Option<String>,
    pub graphics: Graphics,
}

/// Puts the terminal back however the player ends. A panic is ratatui's hook's to handle.
struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        let _ = ratatui::try_restore();
    }
}

/// Plays until the viewer quits or `interrupted` says so, and returns where it stopped.
pub fn play(viewing: Viewing, interrupted: impl Fn() -> bool) -> anyhow::Result<Tick> {
    if !io::stdout().is_terminal() || std::env::var("TERM").is_ok_and(|term| term == "dumb") {
        let problem = Problem::new("`play` needs a terminal to draw on, and standard output is not one");
        return Err(problem.help("use --web to watch in the browser, or `grandstand export` to write a file").into());
    }
    let graphics = viewing.graphics;
    let mut player = Player::new(viewing)?;
    let _restore = Restore;
    let mut terminal = ratatui::try_init()?;
    // The picture is made of colours, whatever NO_COLOR says.
    force_color_output(true);
    let mut window = Window::new(graphics);

    let (mut last, mut stale) = (Instant::now(), true);
    'playing: while !interrupted() {
        let now = Instant::now();
        stale |= player.update(now - last, || now.elapsed() > SLICE)?;
        last = now;
        if stale {
            terminal.draw(|frame| screen::draw(frame, &player, &window))?;
            stale = false;
        }
        let next = now + if player.moving() { window.frame_time() } else { IDLE };
        let reading = player.read_ahead(next.min(Instant::now() + window.frame_time()));
        stale |= reading;
        let mut wait =
            if reading || player.seeking() { Duration::ZERO } else { next.saturating_duration_since(Instant::now()) };
        while event::poll(wait)? {
            match event::read()? {
                Event::Key(key) if key.is_release() => {}
                Event::Key(key) => {
                    let helping = player.help;
                    if keys::press(&mut player, key).is_break() {
                        break 'playing;
                    }
                    // A real picture is not made of cells, so writing cells over it may not remove it.
                    if helping != player.help {
                        terminal.clear()?;
                    }
                }
                Event::Resize(..) => window.resized(),
                _ => {}
            }
            (wait, stale) = (Duration::ZERO, true);
        }
    }
    // After a resize, tmux would carry what is left of the picture over to the shell's screen.
    let _ = ratatui::backend::Backend::clear(terminal.backend_mut());
    Ok(player.tick())
}
