//! The player's screen: the field, a panel of scores, buttons and events beside it, and the timeline below.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Padding, Paragraph, Widget, Wrap};

use super::player::Player;
use super::window::Window;
use super::{blocks, keys};
use crate::model::{Buttons, GameInfo, Seat, Tick, clock_text, one_line, score_text};
use crate::render::projector::Still;
use crate::render::theme;
use crate::replay::Ending;

pub const BLACK: Color = Color::Rgb(0, 0, 0);
const PANEL: Color = rgb(theme::PANEL);
const PICKED: Color = rgb(theme::PICKED);
const TEXT: Color = rgb(theme::TEXT);
const DIM: Color = rgb(theme::DIM);
const ACCENT: Color = rgb(theme::ACCENT);

const SMALLEST: (u16, u16) = (44, 10);
const PANEL_COLUMNS: u16 = 27;
/// With more buttons than this, a row shows only those that are held.
const BUTTON_COLUMNS: usize = 7;

const fn rgb([red, green, blue]: [u8; 3]) -> Color {
    Color::Rgb(red, green, blue)
}

pub fn seat_color(still: &Still, seat: Option<Seat>) -> Color {
    still.color(seat).map_or(DIM, rgb)
}

pub fn draw(frame: &mut Frame, player: &Player, window: &Window) {
    let (area, buffer) = (frame.area(), frame.buffer_mut());
    buffer.set_style(area, Style::new().fg(TEXT).bg(PANEL));
    let [main, bottom] = Layout::vertical([Fill(1), Length(1)]).areas(area);
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let text = format!("Make the terminal at least {}x{}, or press q", SMALLEST.0, SMALLEST.1);
        Paragraph::new(text).wrap(Wrap { trim: true }).render(area, buffer);
    } else if player.help {
        help(main, buffer);
        timeline(player, bottom, buffer);
    } else {
        let shape = player.moment.still.frame.field().aspect() * window.columns_a_row();
        let width =
            ((f64::from(main.height) * shape).round() as u16).min(main.width - PANEL_COLUMNS.max(main.width / 5));
        let panel_width = (main.width - width).min(48);
        let [field, side] = Layout::horizontal([Fill(1), Length(panel_width)]).areas(main);
        match &player.moment.still.frame.state {
            Some(state) => Paragraph::new(one_line(state)).wrap(Wrap { trim: false }).render(field, buffer),
            None => window.draw(player, field, buffer),
        }
        panel(player, side.inner(Margin::new(1, 0)), buffer);
        timeline(player, bottom, buffer);
    }
    if !window.true_color {
        for cell in &mut buffer.content {
            (cell.fg, cell.bg) = (blocks::to_palette(cell.fg), blocks::to_palette(cell.bg));
        }
    }
}

fn help(area: Rect, buffer: &mut Buffer) {
    let lines = keys::HELP.map(|(keys, does)| Line::from(vec![format!("{keys:11}").fg(ACCENT), does.into()]));
    let block = Block::bordered().title(" Keys ").title_bottom(" any key goes back ").padding(Padding::horizontal(1));
    let area = area.centered(Length(49), Length(lines.len() as u16 + 2));
    Paragraph::new(lines.to_vec()).block(block.border_style(DIM)).render(area, buffer);
}

fn panel(player: &Player, area: Rect, buffer: &mut Buffer) {
    let still = &player.moment.still;
    let info = still.assets.info();
    let room = usize::from(area.height * 3 / 5).saturating_sub(info.teams.len());
    let seats = still.leaders(room, player.seat());
    let status = status(player, area.width);
    let heights = [2, info.teams.len(), seats.len()].map(|rows| Length(rows as u16));
    let [title, teams, scores, _, events, foot] =
        Layout::vertical(heights.into_iter().chain([Length(1), Fill(1), Length(status.len() as u16)])).areas(area);

    row(one_line(&info.title).bold().into(), format!("{}t", still.frame.tick).fg(DIM).into(), title, buffer);
    for (index, ((team, score), area)) in info.teams.iter().zip(&still.frame.team_scores).zip(teams.rows()).enumerate()
    {
        let color = seat_color(still, Seat::all(still.frame.seats.len()).nth(index));
        row(one_line(&team.name).fg(color).bold().into(), score_text(*score).bold().into(), area, buffer);
    }
    let digits = still.frame.seats.len().to_string().len();
    let score_width = still.frame.scores.iter().map(|score| score_text(*score).len()).max().unwrap_or(0).max(4);
    for (seat, area) in seats.into_iter().zip(scores.rows()) {
        let mine = player.seat() == Some(seat);
        if mine {
            buffer.set_style(area, Style::new().bg(PICKED));
        }
        let number = format!("{:>digits$}", seat.number()).fg(BLACK).bg(seat_color(still, Some(seat))).bold();
        let name =
            vec![number, if mine { ">" } else { " " }.into(), one_line(&still.frame.seats[seat.index()].name).into()];
        let mut rest = buttons(info, still.buttons[seat.index()]);
        rest.push_span(format!(" {:>score_width$}", score_text(still.frame.scores[seat.index()])).bold());
        row(name.into(), rest, area, buffer);
    }

    let mut rows = events.rows();
    for note in player.outliner.outline.notes_until(still.frame.tick).iter().rev().take(events.height.into()) {
        let time = clock_text(note.tick, info.tick_rate) + " ";
        let fresh = note.is_fresh(&still.frame);
        let lines = wrap(&one_line(&note.text), usize::from(events.width).saturating_sub(time.len()));
        for (index, (text, area)) in lines.into_iter().zip(&mut rows).enumerate() {
            let time = if index == 0 { time.clone() } else { " ".repeat(time.len()) };
            Line::from(vec![time.fg(seat_color(still, note.seat)), text.fg(if fresh { TEXT } else { DIM })])
                .render(area, buffer);
        }
    }
    Paragraph::new(status).render(foot, buffer);
}

/// One line, whose left part gives way to its right.
fn row(left: Line, right: Line, area: Rect, buffer: &mut Buffer) {
    let [first, second] = Layout::horizontal([Fill(1), Length(right.width() as u16)]).spacing(1).areas(area);
    left.render(first, buffer);
    right.render(second, buffer);
}

fn buttons(info: &GameInfo, held: Buttons) -> Line<'static> {
    let sign = |name: &str| match name {
        "up" => '↑',
        "down" => '↓',
        "left" => '←',
        "right" => '→',
        _ => one_line(name).chars().next().unwrap_or('?').to_ascii_uppercase(),
    };
    let signs = info.buttons.iter().enumerate().filter_map(|(index, name)| match held.has(index) {
        true => Some(sign(name).to_string().fg(ACCENT).bold()),
        false => (info.buttons.len() <= BUTTON_COLUMNS).then(|| "·".fg(DIM)),
    });
    signs.take(BUTTON_COLUMNS).collect()
}

/// The foot of the panel: whatever needs saying, and the keys to start with.
fn status(player: &Player, width: u16) -> Vec<Line<'static>> {
    let ending = || match player.replay.footer() {
        None => "The file ends here: cut off, or still being written".into(),
        Some(footer) => match (&footer.error, &footer.ending) {
            (Some(error), _) => format!("A script failed: {}", error.message),
            (_, Ending::Stopped) => "The match was stopped here".into(),
            _ => {
                let winners = footer.results.iter().filter(|line| line.rank == 1);
                format!("First place: {}", winners.map(|line| line.name.as_str()).collect::<Vec<_>>().join(", "))
            }
        },
    };
    let view_error =
        || player.moment.still.frame.view_error.as_ref().map(|error| format!("The view failed: {}", error.message));
    let seeking = player.seeking().then(|| "Seeking…".into());
    let notice =
        seeking.or(player.notice().map(String::from)).or_else(|| player.at_end().then(ending)).or_else(view_error);
    let notice =
        notice.iter().flat_map(|text| wrap(&one_line(text), width.into())).map(|line| Line::from(line).fg(ACCENT));
    let hints = [["space", " pause  ", "←→", " seek"], ["d/D", " death  ", "?", " keys  "]];
    let mut hints =
        hints.map(|[key, does, other, then]| Line::from(vec![key.bold(), does.fg(DIM), other.bold(), then.fg(DIM)]));
    hints[1].extend(["q".bold(), " quit".fg(DIM)]);
    [Line::default()].into_iter().chain(notice).chain(hints).collect()
}

fn timeline(player: &Player, area: Rect, buffer: &mut Buffer) {
    let (rate, end, now) = (player.tick_rate(), player.replay.ticks(), player.tick());
    let state = match () {
        _ if player.paused => "paused",
        _ if player.backwards => "back",
        _ if player.at_end() && player.replay.complete() => "end",
        _ if player.at_end() => "waiting",
        _ => "playing",
    };
    let left = format!(" {state:7} {:>4}× {} ", player.speed, now.clock(rate));
    let right = format!(" {}{} ", end.clock(rate), if player.replay.complete() { "" } else { "+" });
    let [before, bar, after] =
        Layout::horizontal([Length(left.chars().count() as u16), Fill(1), Length(right.len() as u16)]).areas(area);
    left.bold().render(before, buffer);
    right.fg(DIM).render(after, buffer);

    let column = |tick: Tick| {
        (u64::from(tick.min(end).0) * u64::from(bar.width.saturating_sub(1)) / u64::from(end.0.max(1))) as u16
    };
    let mut put = |column: u16, sign: Span| buffer.set_span(bar.x + column, bar.y, &sign, 1);
    for index in 0..bar.width {
        put(index, if index < column(now) { "━".fg(ACCENT) } else { "─".fg(DIM) });
    }
    for note in player.outliner.outline.notes().iter().filter(|note| player.my_death(note)) {
        put(column(note.tick), "x".fg(seat_color(&player.moment.still, note.victim.as_ref().map(|victim| victim.0))));
    }
    put(column(now), "█".fg(TEXT));
}

/// At most three lines, broken between words.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if Span::raw(line.as_str()).width() + Span::raw(word).width() < width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.into()),
        }
    }
    lines.truncate(3);
    lines
}
