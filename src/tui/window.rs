//! The part of the screen that shows the field: a real picture where the terminal has them, or else half blocks.

use std::time::Duration;

use image::{DynamicImage, RgbaImage};
use ratatui::buffer::Buffer;
use ratatui::crossterm::style::available_color_count;
use ratatui::crossterm::terminal::window_size;
use ratatui::layout::Constraint::Length;
use ratatui::layout::{Rect, Size};
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::Widget;
use ratatui_image::picker::cap_parser::QueryStdioOptions;
use ratatui_image::picker::{Capability, Picker, ProtocolType};
use ratatui_image::protocol::{Protocol, iterm2::Iterm2, kitty::Kitty, sixel::Sixel};
use ratatui_image::{FontSize, Image};
use tiny_skia::Pixmap;

use super::blocks;
use super::player::Player;
use super::screen::{BLACK, seat_color};
use crate::model::{Seat, one_line};
use crate::render::{Painter, Picture};
use crate::scene::{Camera, Frame, Kind, Lens, Moment, Slot, Spot};

/// From this many rows on, a figure is large enough to keep its place, and its holder's name goes above it.
const ROWS_FOR_NAMES: u16 = 36;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Graphics {
    /// Ask the terminal
    Auto,
    /// Half blocks, which work everywhere and send the least
    Blocks,
    Kitty,
    Sixel,
    Iterm2,
}

pub struct Window {
    painter: Painter,
    picker: Picker,
    /// A cell's size in pixels.
    cell: FontSize,
    pub true_color: bool,
}

impl Window {
    /// It asks the terminal, so it must come before any key is read.
    pub fn new(graphics: Graphics) -> Window {
        let options = QueryStdioOptions { kitty_compression: true, ..QueryStdioOptions::default() };
        let asked = (graphics != Graphics::Blocks).then(|| Picker::from_query_stdio_with_options(options).ok());
        let mut picker = asked.flatten().unwrap_or_else(Picker::halfblocks);
        picker.set_protocol_type(match graphics {
            Graphics::Auto | Graphics::Blocks => picker.protocol_type(),
            Graphics::Kitty => ProtocolType::Kitty,
            Graphics::Sixel => ProtocolType::Sixel,
            Graphics::Iterm2 => ProtocolType::Iterm2,
        });
        // tmux takes any colour, and converts it for a terminal that has fewer. Kitty's image ids travel as colours.
        let true_color = available_color_count() > 256
            || picker.tmux_detected()
            || picker.protocol_type() != ProtocolType::Halfblocks;
        Window { painter: Painter::new(), cell: picker.font_size(), picker, true_color }
    }

    /// The font may have been zoomed.
    pub fn resized(&mut self) {
        let cell = window_size()
            .ok()
            .and_then(|size| size.width.checked_div(size.columns).zip(size.height.checked_div(size.rows)));
        if let Some((width @ 1.., height @ 1..)) = cell {
            self.cell = FontSize::new(width, height);
        }
    }

    fn in_blocks(&self) -> bool {
        self.picker.protocol_type() == ProtocolType::Halfblocks
    }

    pub fn frame_time(&self) -> Duration {
        Duration::from_millis(if self.in_blocks() { 33 } else { 42 })
    }

    /// How many columns are as wide as a row is high.
    pub fn columns_a_row(&self) -> f64 {
        if self.in_blocks() { 2.0 } else { f64::from(self.cell.height) / f64::from(self.cell.width.max(1)) }
    }

    /// Draws the field in the middle of `room`.
    pub fn draw(&self, player: &Player, room: Rect, buffer: &mut Buffer) {
        let (camera, frame) = (player.camera(), &player.moment.still.frame);
        let cell =
            if self.in_blocks() { [1, 2] } else { [self.cell.width, self.cell.height].map(|side| side.max(1).into()) };
        let most = [u32::from(room.width) * cell[0], u32::from(room.height) * cell[1]];
        let fills = frame.field().deep() || camera != Camera::Field;
        let [width, height] = if fills { most } else { fit(frame, most, self.in_blocks()) };
        let area = room.centered(Length(width.div_ceil(cell[0]) as u16), Length(height.div_ceil(cell[1]) as u16));
        if area.is_empty() {
            return;
        }
        if !self.in_blocks() {
            let picture =
                player.moment.picture(&camera, u32::from(area.width) * cell[0], u32::from(area.height) * cell[1]);
            let picture = self.painter.paint(&Picture { you: player.seat(), ..picture });
            return self
                .encode(picture, area.as_size())
                .iter()
                .for_each(|image| Image::new(image).render(area, buffer));
        }

        let side = blocks::oversampling(area);
        let picture = player.moment.picture(&camera, width * side, height * side);
        blocks::draw(&self.painter.paint(&Picture { labels: false, ..picture }), area, buffer);
        let lens = Lens::new(&Moment::new(frame, None), &camera, width.into(), height.into());
        // The seat that is watched comes last, so that no other covers it.
        for seat in Seat::all(frame.seats.len()).chain(player.seat()) {
            let spot = frame.figure(seat).and_then(|place| lens.world.spot(place.into()));
            let seen = |spot: &Spot| (0.0..=width.into()).contains(&spot.x) && (0.0..=height.into()).contains(&spot.y);
            spot.filter(seen).into_iter().for_each(|spot| label(player, seat, [spot.x, spot.y / 2.0], area, buffer));
        }
    }

    fn encode(&self, picture: Pixmap, size: Size) -> Option<Protocol> {
        let image = DynamicImage::from(RgbaImage::from_raw(picture.width(), picture.height(), picture.take())?);
        let (tmux, deflate) =
            (self.picker.tmux_detected(), self.picker.capabilities().contains(&Capability::KittyCompression));
        match self.picker.protocol_type() {
            // One id for every frame, so that each replaces the last in the terminal's memory.
            ProtocolType::Kitty => {
                Kitty::new(image, size, std::process::id(), tmux, deflate, false).map(Protocol::Kitty)
            }
            ProtocolType::Sixel => Sixel::new(image, size, tmux).map(Protocol::Sixel),
            _ => Iterm2::new(image, size, tmux).map(Protocol::ITerm2),
        }
        .ok()
    }
}

/// The largest size of the field's shape. With `sharp`, a little smaller if that makes each tile whole pixels.
fn fit(frame: &Frame, [width, height]: [u32; 2], sharp: bool) -> [u32; 2] {
    let [across, down, _] = frame.field().size;
    let scale = (f64::from(width) / across).min(f64::from(height) / down);
    let tile =
        frame.nodes.iter().filter(|node| node.kind == Kind::Tiles).map(|node| node.get(Slot::Size)).reduce(f64::min);
    let snapped = tile.map(|tile| (tile * scale).floor() / tile).filter(|snapped| sharp && *snapped >= scale * 0.88);
    [across, down].map(|side| (side * snapped.unwrap_or(scale)).round() as u32)
}

/// Marks a figure in real text, since painted text cannot be read in half blocks.
fn label(player: &Player, seat: Seat, [column, row]: [f64; 2], area: Rect, buffer: &mut Buffer) {
    let still = &player.moment.still;
    let named = area.height >= ROWS_FOR_NAMES && (still.frame.seats.len() <= 16 || player.seat() == Some(seat));
    let text = if named { one_line(&still.frame.seats[seat.index()].name) } else { seat.to_string() };
    let span = Span::styled(text, Style::new().fg(BLACK).bg(seat_color(still, Some(seat))).bold());
    let width = span.width().min(area.width.into()) as u16;
    let x = (column - f64::from(width) / 2.0).round() as u16;
    let y = (row - if named { f64::from(area.height) / 20.0 } else { 0.0 }) as u16;
    buffer.set_span(area.x + x.min(area.width - width), area.y + y.min(area.height - 1), &span, width);
}
