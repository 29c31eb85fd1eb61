//! Paints a frame. `web/draw/` paints the same picture in a browser, with files of the same names.

mod brush;
mod budget;
mod effects;
mod labels;
mod mesh;
mod paths;
mod pixels;
mod rasters;
mod shapes;

use tiny_skia::Pixmap;

use crate::model::Seat;
use crate::scene::{Assets, Camera, Color, Frame, Kind, Lens, Library, Moment, Posed, Projection, Slot, Vector};
use brush::{Brush, Ink};
use rasters::{MAX_RASTER_SIDE, Rasters};

const MAX_SIDE: u32 = 16_384;
const DEFAULT_BACKGROUND: Color = Color(0x10141f);
/// Beside a field that does not fill the picture.
const BARS: Color = Color(0x080b17);

/// What to paint.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    pub frame: &'a Frame,
    pub assets: &'a Assets,
    pub width: u32,
    pub height: u32,
    pub camera: &'a Camera,
    /// The frame of the tick before, and how far it is from there (0) to `frame` (1).
    pub before: Option<(&'a Frame, f64)>,
    /// The seat to mark as the viewer's own.
    pub you: Option<Seat>,
    /// Names over the figures.
    pub labels: bool,
    pub transparent: bool,
}

impl<'a> Picture<'a> {
    /// The whole field, with names.
    pub fn new(frame: &'a Frame, assets: &'a Assets, width: u32, height: u32) -> Picture<'a> {
        let camera = &Camera::Field;
        Picture { frame, assets, width, height, camera, before: None, you: None, labels: true, transparent: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Center,
    Right,
}

/// A line of text.
#[derive(Clone, Copy, Debug)]
pub struct Caption<'a> {
    pub text: &'a str,
    pub x: f32,
    /// Of its middle.
    pub y: f32,
    pub size: f32,
    pub color: [u8; 3],
    pub align: Align,
}

/// Holds the art and the text that it has rasterised. Share one between threads.
#[derive(Default)]
pub struct Painter {
    rasters: Rasters,
}

/// One picture in the making.
struct Easel<'a> {
    moment: Moment<'a>,
    lens: Lens,
    library: &'a Library,
    brush: Brush<'a>,
    /// The scale is the same in every frame.
    steady: bool,
}

/// A node, ready to draw.
#[derive(Clone, Copy)]
struct Item<'a> {
    node: Posed<'a>,
    projection: Projection,
    /// Its own colour, or its seat's.
    tint: Option<Color>,
    ink: Ink,
}

impl Painter {
    pub fn new() -> Painter {
        Painter::default()
    }

    pub fn paint(&self, picture: &Picture) -> Pixmap {
        let [width, height] = [picture.width, picture.height].map(|side| side.clamp(1, MAX_SIDE));
        let mut pixmap = Pixmap::new(width, height).expect("the size is in range");
        let moment = Moment::new(picture.frame, picture.before);
        let lens = Lens::new(&moment, picture.camera, width.into(), height.into());
        // In 3D the largest art is the sky, whose size changes with every frame.
        let largest_raster = if picture.frame.field().deep() { MAX_RASTER_SIDE / 4.0 } else { MAX_RASTER_SIDE };
        let brush = Brush { assets: Some(picture.assets), largest_raster, ..Brush::new(&mut pixmap, &self.rasters) };
        let steady = *picture.camera == Camera::Field && !moment.field.deep();
        let mut easel = Easel { moment, lens, library: picture.assets.library(), brush, steady };

        let background = moment.field_node().and_then(|field| field.color(Slot::Color)).unwrap_or(DEFAULT_BACKGROUND);
        easel.brush.clear([0.0, 0.0, width.into(), height.into()], (!picture.transparent).then_some(background));
        let items = easel.items(picture.you);
        let (world, hud) = items.split_at(items.partition_point(|item| !item.node.is(Slot::Hud)));
        world.iter().for_each(|item| easel.draw(item));
        if picture.labels {
            easel.labels(world, picture.you);
        }
        hud.iter().for_each(|item| easel.draw(item));
        if let Some(state) = &picture.frame.state {
            easel.state(state);
        }
        if easel.brush.budget.overspent() {
            easel.say_overspent();
        }

        let ([left, top, across, down], width, height) = (lens.viewport, f64::from(width), f64::from(height));
        let (right, bottom) = (left + across, top + down);
        for bar in [
            [0.0, 0.0, width, top],
            [0.0, bottom, width, height],
            [0.0, top, left, bottom],
            [right, top, width, bottom],
        ] {
            easel.brush.clear(bar, (!picture.transparent).then_some(BARS));
        }
        pixmap
    }

    pub fn text(&self, pixmap: &mut Pixmap, caption: &Caption) {
        let Caption { text, x, y, size, color, align } = *caption;
        let ink = Ink { color: Color::from_channels(color), alpha: 1.0, glow: false };
        Brush::new(pixmap, &self.rasters).text(ink, text, [x.into(), y.into()], size.into(), align, false);
    }

    pub fn text_width(&self, text: &str, size: f32) -> f32 {
        self.rasters.text_width(text) * size
    }
}

impl<'a> Easel<'a> {
    /// What can be seen, from back to front.
    fn items(&self, you: Option<Seat>) -> Vec<Item<'a>> {
        let (moment, frame) = (self.moment, self.moment.frame);
        let audience = self.lens.follow.or(you.filter(|_| !moment.field.deep()));
        let shown = frame.nodes.iter().filter(|node| {
            let drawn = !matches!(node.kind, Kind::Field | Kind::Sound | Kind::Shake) && !node.is(Slot::Hidden);
            drawn && node.seat(Slot::Only).is_none_or(|only| Some(only) == audience)
        });
        let items = shown.map(|node| {
            let node = moment.pose(node);
            let projection = self.lens.projection(node.raw(Slot::Hud));
            let tint = node.color(Slot::Color).or_else(|| self.seat_color(node.seat(Slot::Seat)?));
            let dimmed = (moment.seconds() * node.get(Slot::Blink)).fract() >= 0.55;
            let alpha = node.get(Slot::Opacity) * self.presence(&node) * if dimmed { 0.25 } else { 1.0 };
            let ink = Ink { color: tint.unwrap_or(Color::WHITE), alpha, glow: node.is(Slot::Glow) };
            let far = node.kind == Kind::Stars && projection.eye.is_some();
            (if far { f64::MAX } else { projection.depth(node.head()) }, Item { node, projection, tint, ink })
        });
        let mut items: Vec<_> = items.filter(|(_, item)| item.ink.alpha > 0.0).collect();
        let layer = |item: &Item| (item.node.is(Slot::Hud), item.node.raw(Slot::Layer));
        items.sort_by(|(a_depth, a), (b_depth, b)| layer(a).cmp(&layer(b)).then(b_depth.total_cmp(a_depth)));
        items.into_iter().map(|(_, item)| item).collect()
    }

    /// A pursuer fades as it comes between the chase camera and its subject, or it would fill the picture.
    fn presence(&self, node: &Posed) -> f64 {
        let chasing_another =
            self.moment.field.deep() && self.lens.follow.is_some_and(|seat| Some(seat) != node.seat(Slot::Seat));
        if !(chasing_another && node.is(Slot::Figure)) {
            return 1.0;
        }
        (2.0 * self.lens.world.depth(node.head()) / self.lens.focus - 0.8).clamp(0.15, 1.0)
    }

    fn seat_color(&self, seat: Seat) -> Option<Color> {
        Color::parse(self.moment.frame.seats.get(seat.index())?.color.as_bytes())
    }

    fn draw(&mut self, item: &Item) {
        match item.node.kind {
            _ if self.brush.budget.overspent() => {}
            Kind::Sprite => self.sprite(item),
            Kind::Rect => self.rect(item),
            Kind::Circle => self.circle(item),
            Kind::Text => self.text(item),
            Kind::Tiles => self.tiles(item),
            Kind::Dots => self.dots(item),
            Kind::Path => self.path(item),
            Kind::Lines => self.lines(
                item,
                item.node.points().collect::<Vec<Vector>>().chunks_exact(2).map(|ends| (ends[0], ends[1])),
            ),
            Kind::Mesh => self.mesh(item),
            Kind::Stars => self.stars(item),
            Kind::Particles => self.particles(item),
            Kind::Field | Kind::Sound | Kind::Shake => {}
        }
    }
}
