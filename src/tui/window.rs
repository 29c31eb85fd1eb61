//! The part of the screen that shows the field: a real picture where the terminal has them, or else half blocks.

use std::time::Duration;

use image::{DynamicImage, RgbaImage};
use ratatui::buffer::Buffer;
use ratatui::crossterm::style::available_color_count;
use ratatui::crossterm::terminal::window_size;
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
use super::screen::{BLACK, plain, seat_color};
use crate::model::Seat;
use crate::render::{Painter, Picture};
use crate::scene::{Lens, Moment};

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

    pub fn draw(&self, player: &Player, area: Rect, buffer: &mut Buffer) {
        if area.is_empty() {
            return;
        }
        let camera = player.camera();
        let paint = |across: u32, down: u32, labels| {
            let picture = player.moment.picture(&camera, u32::from(area.width) * across, u32::from(area.height) * down);
            self.painter.paint(&Picture { labels, you: player.seat().filter(|_| labels), ..picture })
        };
        let real =
            (!self.in_blocks()).then(|| paint(self.cell.width.max(1).into(), self.cell.height.max(1).into(), true));
        if let Some(protocol) = real.and_then(|picture| self.encode(picture, area.as_size())) {
            return Image::new(&protocol).render(area, buffer);
        }

        let side = blocks::oversampling(area);
        blocks::draw(&paint(side, side * 2, false), area, buffer);
        let frame = &player.moment.still.frame;
        let (width, height) = (f64::from(area.width), f64::from(area.height) * 2.0);
        let lens = Lens::new(&Moment::new(frame, None), &camera, width, height);
        // The seat that is watched comes last, so that no other covers it.
        for seat in Seat::all(frame.seats.len()).chain(player.seat()) {
            let spot = frame.figure(seat).and_then(|place| lens.world.spot(place.into()));
            let place = spot.map(|spot| [spot.x / width, spot.y / height]);
            if let Some(place) = place.filter(|place| place.iter().all(|share| (0.0..=1.0).contains(share))) {
                label(player, seat, place, area, buffer);
            }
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

/// Marks a figure in real text, since painted text cannot be read in half blocks.
fn label(player: &Player, seat: Seat, [across, down]: [f64; 2], area: Rect, buffer: &mut Buffer) {
    let still = &player.moment.still;
    let named = area.height >= ROWS_FOR_NAMES && (still.frame.seats.len() <= 16 || player.seat() == Some(seat));
    let text = if named { plain(&still.frame.seats[seat.index()].name) } else { seat.to_string() };
    let span = Span::styled(text, Style::new().fg(BLACK).bg(seat_color(still, Some(seat))).bold());
    let width = span.width().min(area.width.into()) as u16;
    let x = (across * f64::from(area.width) - f64::from(width) / 2.0).round() as u16;
    let y = (down * f64::from(area.height) - if named { f64::from(area.height) / 20.0 } else { 0.0 }) as u16;
    buffer.set_span(area.x + x.min(area.width - width), area.y + y.min(area.height - 1), &span, width);
}
