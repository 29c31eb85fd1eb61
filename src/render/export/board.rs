//! One exported frame: the field, and beside or below it the clock, the scores and the event lines.

use tiny_skia::{Color, Paint, Pixmap, Rect, Transform};
use unicode_segmentation::UnicodeSegmentation;

use super::size::{SIDES, Size};
use crate::model::{Seat, clock_text, one_line, score_text};
use crate::render::outline::Note;
use crate::render::projector::{Moment, Still};
use crate::render::theme::{ACCENT, DIM, PANEL, PICKED, RAISED, TEXT};
use crate::render::{Align, Caption, Painter, Picture};
use crate::scene::Camera;

// The board is laid out in units of which the picture has at least 400 across and 480 down.
const SIDE_WIDTH: f32 = 200.0;
const FOOT_HEIGHT: f32 = 150.0;
const MARGIN: f32 = 10.0;
const HEADER: f32 = 42.0;
const ROW: f32 = 27.0;
const LINE: f32 = 17.0;

/// All that one frame shows.
pub struct Slide {
    pub moment: Moment,
    pub camera: Camera,
    pub you: Option<Seat>,
    /// Newest first.
    pub notes: Vec<Note>,
    pub caption: Option<String>,
}

pub struct Layout {
    pub width: u32,
    pub height: u32,
    /// The field's width and height. It has the top left corner, and the board has the rest.
    field: (u32, u32),
    /// Pixels a unit.
    unit: f32,
}

/// A part of the board, in units.
#[derive(Clone, Copy)]
struct Area {
    left: f32,
    right: f32,
    top: f32,
    bottom: f32,
}

struct Pen<'a> {
    painter: &'a Painter,
    pixmap: Pixmap,
    unit: f32,
}

impl Layout {
    pub fn new(size: Size, aspect: f64, scoreboard: bool) -> Layout {
        let height = size.height;
        let unit = (height as f32 / 480.0).min(size.width.map_or(f32::MAX, |width| width as f32 / 400.0));
        let (side, foot) = if scoreboard { (SIDE_WIDTH * unit, FOOT_HEIGHT * unit) } else { (0.0, 0.0) };
        let natural = height as f32 * aspect.clamp(0.75, 1.5) as f32;
        let width = size.width.unwrap_or((((natural + side) / 2.0).round() as u32 * 2).min(*SIDES.end()));
        // The board takes what a field of this shape leaves, within reason.
        let field = if width as f32 - side >= height as f32 * 0.74 {
            (width - (width as f32 - natural).clamp(side, side * 1.9).round() as u32, height)
        } else {
            (width, height - (height as f32 - width as f32 / aspect as f32).max(foot).min(foot * 1.6).round() as u32)
        };
        Layout { width, height, field, unit }
    }

    pub fn paint(&self, painter: &Painter, slide: &Slide) -> Pixmap {
        let still = &slide.moment.still;
        let field = painter
            .paint(&Picture { you: slide.you, ..slide.moment.picture(&slide.camera, self.field.0, self.field.1) });
        let mut pen = Pen { painter, pixmap: self.mount(field), unit: self.unit };
        let [width, height, field_width, field_height] =
            [self.width, self.height, self.field.0, self.field.1].map(|pixels| pixels as f32 / self.unit);

        if let Some(caption) = &slide.caption {
            let caption = pen.fit(caption, 15.0, field_width - 4.0 * MARGIN);
            let (middle, half) = (field_width / 2.0, pen.measure(&caption, 15.0) / 2.0 + MARGIN);
            pen.fill(Area { left: middle - half, right: middle + half, top: 4.0, bottom: 28.0 }, ACCENT);
            pen.text(&caption, [middle, 16.0], 15.0, PANEL, Align::Center);
        }
        if self.field.0 < self.width {
            let board = Area { left: field_width + MARGIN, right: width - MARGIN, top: 0.0, bottom: height - MARGIN };
            pen.header(still, board);
            let top = pen.scores(slide, Area { top: HEADER, bottom: height - 7.0 * LINE, ..board });
            pen.notes(slide, Area { top: top + MARGIN, ..board });
        } else if self.field.1 < self.height {
            let board = Area { left: MARGIN, right: width - MARGIN, top: field_height, bottom: height };
            pen.header(still, board);
            let (top, middle) = (field_height + HEADER - 2.0, width * 0.47);
            pen.scores(slide, Area { top, right: middle - MARGIN, ..board });
            pen.notes(slide, Area { top, left: middle, ..board });
        }
        pen.pixmap
    }

    /// The whole frame, with the field in its corner.
    fn mount(&self, field: Pixmap) -> Pixmap {
        if self.field == (self.width, self.height) {
            return field;
        }
        let mut frame = Pixmap::new(self.width, self.height).expect("a size is never zero");
        frame.fill(Color::from_rgba8(PANEL[0], PANEL[1], PANEL[2], 255));
        let rows = frame.pixels_mut().chunks_exact_mut(self.width as usize);
        for (row, pixels) in rows.zip(field.pixels().chunks_exact(field.width() as usize)) {
            row[..pixels.len()].copy_from_slice(pixels);
        }
        frame
    }
}

impl Pen<'_> {
    fn header(&mut self, still: &Still, area: Area) {
        let (info, middle) = (still.assets.info(), area.top + HEADER / 2.0);
        let clock = &clock_text(still.frame.tick, info.tick_rate);
        let title = self.fit(&info.title, 19.0, area.right - area.left - self.measure(clock, 19.0) - MARGIN);
        self.text(&title, [area.left, middle], 19.0, TEXT, Align::Left);
        self.text(clock, [area.right, middle], 19.0, ACCENT, Align::Right);
    }

    /// Returns where the rows end.
    fn scores(&mut self, slide: &Slide, area: Area) -> f32 {
        let still = &slide.moment.still;
        let (frame, info) = (&still.frame, still.assets.info());
        let teams = info.teams.iter().zip(&frame.team_scores).enumerate().map(|(index, (team, score))| {
            (String::new(), &team.name, *score, still.color(Seat::all(frame.seats.len()).nth(index)), PANEL)
        });
        let room = ((area.bottom - area.top) / ROW) as usize;
        let seats = still.leaders(room.saturating_sub(info.teams.len()), slide.you).into_iter().map(|seat| {
            let ground = if slide.you == Some(seat) { PICKED } else { RAISED };
            (
                seat.to_string(),
                &frame.seats[seat.index()].name,
                frame.scores[seat.index()],
                still.color(Some(seat)),
                ground,
            )
        });
        let mut top = area.top;
        for (number, name, score, color, ground) in teams.chain(seats).take(room) {
            let (row, middle) = (Area { top, bottom: top + ROW - 3.0, ..area }, top + (ROW - 3.0) / 2.0);
            self.fill(row, ground);
            self.fill(Area { right: row.left + 22.0, ..row }, color.unwrap_or(DIM));
            self.text(&number, [row.left + 11.0, middle], 13.0, PANEL, Align::Center);
            let score = score_text(score);
            let name = self.fit(name, 14.0, row.right - row.left - 42.0 - self.measure(&score, 14.0));
            self.text(&name, [row.left + 29.0, middle], 14.0, TEXT, Align::Left);
            self.text(&score, [row.right - 6.0, middle], 14.0, TEXT, Align::Right);
            top += ROW;
        }
        top
    }

    fn notes(&mut self, slide: &Slide, area: Area) {
        let mut top = area.top;
        let still = &slide.moment.still;
        let (now, tick_rate) = (still.frame.tick, still.frame.head.tick_rate);
        let left = area.left + self.measure(&clock_text(now, tick_rate).replace(char::is_numeric, "0"), 12.5) + 6.0;
        for note in &slide.notes {
            let lines = self.wrap(&note.text, 12.5, area.right - left);
            if top + LINE * lines.len() as f32 > area.bottom {
                break;
            }
            let color = still.color(note.seat).unwrap_or(DIM);
            self.text(&clock_text(note.tick, tick_rate), [area.left, top + LINE / 2.0], 12.5, color, Align::Left);
            for line in lines {
                let color = if note.is_fresh(&still.frame) { TEXT } else { DIM };
                self.text(&line, [left, top + LINE / 2.0], 12.5, color, Align::Left);
                top += LINE;
            }
            top += 4.0;
        }
    }

    fn fill(&mut self, area: Area, [red, green, blue]: [u8; 3]) {
        let [left, top, right, bottom] =
            [area.left, area.top, area.right, area.bottom].map(|side| (side * self.unit).round());
        let mut paint = Paint { anti_alias: false, ..Paint::default() };
        paint.set_color_rgba8(red, green, blue, 255);
        if let Some(rect) = Rect::from_ltrb(left, top, right, bottom) {
            self.pixmap.fill_rect(rect, &paint, Transform::identity(), None);
        }
    }

    fn text(&mut self, text: &str, [x, y]: [f32; 2], size: f32, color: [u8; 3], align: Align) {
        let caption = Caption { text, x: x * self.unit, y: y * self.unit, size: size * self.unit, color, align };
        self.painter.text(&mut self.pixmap, &caption);
    }

    fn measure(&self, text: &str, size: f32) -> f32 {
        self.painter.text_width(text, size * self.unit) / self.unit
    }

    /// The text on one line, cut short if it is too wide.
    fn fit(&self, text: &str, size: f32, width: f32) -> String {
        let text: String = one_line(text).graphemes(true).take(120).collect();
        if self.measure(&text, size) <= width {
            return text;
        }
        let ends: Vec<usize> = text.grapheme_indices(true).map(|(start, _)| start).collect();
        let cut = |end: usize| format!("{}…", text[..end].trim_end());
        let fitting = ends.partition_point(|end| self.measure(&cut(*end), size) <= width);
        cut(ends.get(fitting.saturating_sub(1)).copied().unwrap_or(0))
    }

    /// The text on at most two lines.
    fn wrap(&self, text: &str, size: f32, width: f32) -> Vec<String> {
        let first = self.fit(text, size, width);
        let space = first.strip_suffix('…').and_then(|kept| kept.rfind(' '));
        match space.and_then(|space| text.split_at_checked(space)) {
            Some((head, tail)) => vec![self.fit(head, size, width), self.fit(tail.trim_start(), size, width)],
            None => vec![first],
        }
    }
}
