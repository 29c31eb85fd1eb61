//! What each key does.

use std::ops::ControlFlow;

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::player::{Player, Target};

pub const HELP: [(&str, &str); 14] = [
    ("space", "pause, or play"),
    ("← →", "5 seconds back, on"),
    ("PgUp PgDn", "30 seconds back, on"),
    ("Home End", "to the start, to the end"),
    (", .", "one tick back, on"),
    ("↓ ↑  - +", "slower, faster"),
    ("r", "play backwards, or forwards again"),
    ("n N", "next, previous event"),
    ("d D", "my next, previous death"),
    ("1-9 Tab", "follow a seat, the next seat"),
    ("0", "the whole field"),
    ("c", "camera: field, my seat, director"),
    ("?", "these keys"),
    ("q Esc", "quit"),
];

/// Breaks to quit.
pub fn press(player: &mut Player, key: KeyEvent) -> ControlFlow<()> {
    use KeyCode::{BackTab, Char, Down, End, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up};

    let seat = player.seat().map(|seat| seat.index() as isize);
    player.dismiss_notice();
    match key.code {
        Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => return ControlFlow::Break(()),
        _ if player.help => player.help = false,
        Char('q') | Esc => return ControlFlow::Break(()),
        Char('?') => player.help = true,
        Char(' ' | 'k') => player.toggle_pause(),
        Left | Char('h') => player.skip(-5.0),
        Right | Char('l') => player.skip(5.0),
        PageUp | Char('H') => player.skip(-30.0),
        PageDown | Char('L') => player.skip(30.0),
        Home | Char('g') => player.go_to(0.0),
        End | Char('G') => player.go_to(f64::MAX),
        Char(',') => player.step(-1.0),
        Char('.') => player.step(1.0),
        Down | Char('-') => player.slower(),
        Up | Char('+' | '=') => player.faster(),
        Char('r') => player.reverse(),
        Char('n') => player.jump(Target::Event, true),
        Char('N' | 'p') => player.jump(Target::Event, false),
        Char('d') => player.jump(Target::Death, true),
        Char('D') => player.jump(Target::Death, false),
        Char('0') => player.show_field(),
        Char(digit @ '1'..='9') if digit as usize - ('1' as usize) < player.moment.still.frame.seats.len() => {
            player.follow(digit as isize - '1' as isize);
        }
        Tab | Char('f') => player.follow(seat.map_or(0, |seat| seat + 1)),
        BackTab | Char('F') => player.follow(seat.unwrap_or(0) - 1),
        Char('c') => player.next_camera(),
        _ => {}
    }
    ControlFlow::Continue(())
}
