//! The `scene` table's functions and their fields. The reader, the type stubs and the reference all come from here.

use std::f64::consts::TAU;

use super::{Kind, Slot};

/// Coordinates and sizes are held within this.
pub const FAR: f64 = 1e6;
pub const ANCHORS: &[&str] =
    &["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"];

pub struct Call {
    pub name: &'static str,
    pub kind: Kind,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the reference reads it"))]
    pub doc: &'static str,
    /// Whether it takes `COMMON` as well.
    pub common: bool,
    pub fields: &'static [Spec],
}

#[derive(Clone, Copy)]
pub struct Spec {
    pub name: &'static str,
    pub form: Form,
    pub required: bool,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the reference reads it"))]
    pub doc: &'static str,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// A value outside the range is moved to its nearer end.
    Number {
        slot: Slot,
        default: f64,
        min: f64,
        max: f64,
    },
    Flag(Slot),
    Color(Slot),
    Seat(Slot),
    /// Stored as its position, from 1.
    Choice(Slot, &'static [&'static str]),
    Blink,
    Art,
    Mesh,
    Sound,
    Key,
    /// Read after the rest. The text is its Lua type.
    Late(Late, #[cfg_attr(not(test), expect(dead_code, reason = "only the reference reads it"))] &'static str),
}

/// Fields whose meaning depends on other fields.
#[derive(Clone, Copy)]
pub enum Late {
    Text,
    Cells,
    Columns,
    Rows,
    Legend,
    Xs,
    Ys,
    Zs,
    Points,
    First,
    Last,
    Count,
    Ring,
    HeadFirst,
    Forward,
    Up,
    Speed,
    Follow,
}

pub const LATE_FIELDS: usize = Late::Follow as usize + 1;

impl Call {
    pub fn specs(&self) -> impl Iterator<Item = &'static Spec> + use<> {
        self.fields.iter().chain(if self.common { COMMON } else { &[] })
    }
}

const fn spec(name: &'static str, form: Form, doc: &'static str) -> Spec {
    Spec { name, form, required: false, doc }
}

const fn number(name: &'static str, slot: Slot, default: f64, range: [f64; 2], doc: &'static str) -> Spec {
    spec(name, Form::Number { slot, default, min: range[0], max: range[1] }, doc)
}

const fn required(spec: Spec) -> Spec {
    Spec { required: true, ..spec }
}

const ANY: [f64; 2] = [-FAR, FAR];
const LENGTH: [f64; 2] = [0.0, FAR];
const SHARE: [f64; 2] = [0.0, 1.0];

const X: Spec = number("x", Slot::X, 0.0, ANY, "To the right.");
const Y: Spec = number("y", Slot::Y, 0.0, ANY, "Down; in 3D, up.");
const Z: Spec = number("z", Slot::Z, 0.0, ANY, "Forward, in 3D.");
const ONLY: Spec = spec("only", Form::Seat(Slot::Only), "Just for those who follow or play this seat.");
const ANGLE: Spec = number("angle", Slot::Angle, 0.0, [-1e5, 1e5], "Radians, clockwise.");
const SCALE: Spec = number("scale", Slot::Scale, 1.0, [0.0, 1e5], "Multiplies the size of its art or mesh.");
const FRAME: Spec = number("frame", Slot::Frame, 1.0, ANY, "Which frame of its art, from 1. It wraps round.");
const FPS: Spec = number("fps", Slot::Fps, 0.0, [0.0, 120.0], "Loops its art's frames by itself, so many a second.");
const PULSE: Spec = number("pulse", Slot::Pulse, 0.0, SHARE, "Swells and shrinks by this share of its size.");
const OUTLINE: Spec = number("thickness", Slot::Thickness, 0.0, LENGTH, "Draws only an outline, this thick.");
const XS: Spec = spec("xs", Form::Late(Late::Xs, "number[]"), "The points' x.");
const YS: Spec = spec("ys", Form::Late(Late::Ys, "number[]"), "The points' y.");
const ZS: Spec = spec("zs", Form::Late(Late::Zs, "number[]"), "The points' z, in 3D.");
const POINTS: Spec = spec(
    "points",
    Form::Late(Late::Points, "table"),
    "Instead of those: a list of `{ x = 1, y = 2 }` or `{ 1, 2 }`, or x, y, x, y, … in one list (x, y, z in 3D).",
);

pub const COMMON: &[Spec] = &[
    spec("key", Form::Key, "Makes it the same thing from tick to tick, so that it glides."),
    X,
    Y,
    Z,
    number("layer", Slot::Layer, 0.0, [-1000.0, 1000.0], "Higher is in front. Within a layer, later calls are."),
    spec("color", Form::Color(Slot::Color), "If not given: the seat's colour, or white."),
    number("opacity", Slot::Opacity, 1.0, SHARE, "0 is invisible."),
    spec("glow", Form::Flag(Slot::Glow), "Adds its light to what is behind. Circles and particles get a halo."),
    spec("blink", Form::Blink, "Blinks: `true`, or how many times a second."),
    spec("hidden", Form::Flag(Slot::Hidden), "Draws nothing, but a camera can still follow it."),
    spec("seat", Form::Seat(Slot::Seat), "The seat that it belongs to."),
    spec("figure", Form::Flag(Slot::Figure), "It stands for `seat`: it carries the name, and cameras follow it."),
    spec("hud", Form::Choice(Slot::Hud, ANCHORS), "Pins it to this point of the picture, in front of the world."),
    ONLY,
];

/// The names in `CALLS`.
pub const FUNCTIONS: &[&str] = &{
    let mut names = [""; CALLS.len()];
    let mut index = 0;
    while index < names.len() {
        names[index] = CALLS[index].name;
        index += 1;
    }
    names
};

pub const CALLS: &[Call] = &[
    Call {
        name: "field",
        kind: Kind::Field,
        doc: "The space that the game is played in, and how cameras look at it. Call it first.",
        common: false,
        fields: &[
            required(number("width", Slot::Width, 0.0, [1.0, FAR], "Along x.")),
            required(number("height", Slot::Height, 0.0, [1.0, FAR], "Along y.")),
            number("depth", Slot::Depth, 0.0, LENGTH, "Along z. It makes the game 3D."),
            number("x", Slot::X, 0.0, ANY, "Its lowest x."),
            number("y", Slot::Y, 0.0, ANY, "Its lowest y."),
            number("z", Slot::Z, 0.0, ANY, "Its lowest z."),
            spec("background", Form::Color(Slot::Color), "Left out of a transparent overlay."),
            spec("follow", Form::Late(Late::Follow, "boolean"), "Players get the camera that follows them, as in 3D."),
            number("zoom", Slot::Zoom, 2.0, [1.0, 64.0], "Of a flat camera that follows a seat."),
            number("distance", Slot::Distance, 200.0, [1.0, FAR], "How far behind a figure the chase camera is."),
            number("rise", Slot::Rise, 0.0, ANY, "How far above it."),
            number("fov", Slot::Fov, 60.0, [10.0, 140.0], "Degrees in view across the picture's shorter side."),
        ],
    },
    Call {
        name: "sprite",
        kind: Kind::Sprite,
        doc: "A picture from `art/`.",
        common: true,
        fields: &[
            required(spec("art", Form::Art, "Its file's name, without `.svg`.")),
            number("width", Slot::Width, 0.0, LENGTH, "If not given, it follows from the art."),
            number("height", Slot::Height, 0.0, LENGTH, "Likewise."),
            SCALE,
            ANGLE,
            spec("flip", Form::Flag(Slot::Flip), "Mirrors left and right."),
            FRAME,
            FPS,
            PULSE,
        ],
    },
    Call {
        name: "rect",
        kind: Kind::Rect,
        doc: "A rectangle, with its centre at `x`, `y`.",
        common: true,
        fields: &[
            required(number("width", Slot::Width, 0.0, LENGTH, "Across.")),
            required(number("height", Slot::Height, 0.0, LENGTH, "Down.")),
            ANGLE,
            number("corner", Slot::Radius, 0.0, LENGTH, "The radius of its corners."),
            OUTLINE,
        ],
    },
    Call {
        name: "circle",
        kind: Kind::Circle,
        doc: "A disc or a ring.",
        common: true,
        fields: &[required(number("radius", Slot::Radius, 0.0, LENGTH, "From its centre.")), OUTLINE, PULSE],
    },
    Call {
        name: "text",
        kind: Kind::Text,
        doc: "One line of text, with a dark rim.",
        common: true,
        fields: &[
            required(spec("text", Form::Late(Late::Text, "string|number"), "`{name}` is the name of `seat`'s holder.")),
            number("size", Slot::Size, 16.0, LENGTH, "The height of a line."),
            spec("align", Form::Choice(Slot::Align, &["left", "center", "right"]), "Which part of it is at `x`."),
        ],
    },
    Call {
        name: "tiles",
        kind: Kind::Tiles,
        doc: "A grid of square cells, with its top left corner at `x`, `y`.",
        common: true,
        fields: &[
            required(spec("cells", Form::Late(Late::Cells, "table"), "A list of rows, or all rows in one list.")),
            required(spec(
                "legend",
                Form::Late(Late::Legend, "table"),
                "From a cell's value to `\"art\"`, `{ \"art\", frame }` or `\"#colour\"`. Other cells are empty.",
            )),
            spec("columns", Form::Late(Late::Columns, "integer"), "Needed when the cells are in one list."),
            spec("rows", Form::Late(Late::Rows, "integer"), "If not given, as many as the cells fill."),
            spec("first", Form::Late(Late::First, "integer"), "The index at which the lists start, if not 1."),
            number("size", Slot::Size, 32.0, LENGTH, "The side of a cell."),
            FPS,
        ],
    },
    Call {
        name: "path",
        kind: Kind::Path,
        doc: "A line through points, from tail to head, or a polygon. `x`, `y`, `z` move all of it.",
        common: true,
        fields: &[
            XS,
            YS,
            ZS,
            POINTS,
            spec("first", Form::Late(Late::First, "integer"), "The index of the first point to use, if not 1."),
            spec("last", Form::Late(Late::Last, "integer"), "The index of the last, if not the list's length."),
            spec("count", Form::Late(Late::Count, "integer"), "How many points to use, up to `last` or from `first`."),
            spec("ring", Form::Late(Late::Ring, "integer"), "The lists are rings: index 1 comes after this one."),
            spec("head_first", Form::Late(Late::HeadFirst, "boolean"), "The lists run from head to tail."),
            number("thickness", Slot::Thickness, 2.0, LENGTH, "In 3D, in HUD units."),
            ANGLE,
            spec("closed", Form::Flag(Slot::Closed), "Joins the head to the tail."),
            spec("fill", Form::Flag(Slot::Fill), "Fills it as a polygon."),
            spec("outline", Form::Color(Slot::Accent), "The colour of a rim."),
            spec("stripes", Form::Color(Slot::Stripes), "The colour of bands across it."),
            number("shine", Slot::Shine, 0.0, SHARE, "How much lighter its core is."),
            spec("taper", Form::Flag(Slot::Taper), "Narrows its tail."),
            spec("art", Form::Art, "Drawn at the head. The art's right points along the path."),
            SCALE,
            FRAME,
            FPS,
        ],
    },
    Call {
        name: "lines",
        kind: Kind::Lines,
        doc: "A straight line for each pair of points. In 3D they fade with distance.",
        common: true,
        fields: &[XS, YS, ZS, POINTS, number("thickness", Slot::Thickness, 1.0, LENGTH, "In 3D, in HUD units."), ANGLE],
    },
    Call {
        name: "dots",
        kind: Kind::Dots,
        doc: "A disc at each point.",
        common: true,
        fields: &[XS, YS, ZS, POINTS, number("radius", Slot::Radius, 2.0, LENGTH, "Of each."), ANGLE],
    },
    Call {
        name: "mesh",
        kind: Kind::Mesh,
        doc: "A flat-shaded solid, in 3D.",
        common: true,
        fields: &[
            required(spec("mesh", Form::Mesh, "Its name in `View.meshes`.")),
            SCALE,
            number("yaw", Slot::Angle, 0.0, [-1e5, 1e5], "Radians to the right, from +z towards +x."),
            number("pitch", Slot::Pitch, 0.0, [-1e5, 1e5], "Then up."),
            number("roll", Slot::Roll, 0.0, [-1e5, 1e5], "Then round its nose, right side down."),
            spec("forward", Form::Late(Late::Forward, "table"), "Instead of those: the direction of its nose."),
            spec("up", Form::Late(Late::Up, "table"), "With `forward`: the direction of its top."),
            number("bank", Slot::Bank, 0.0, [-1e5, 1e5], "A further roll, which the chase camera does not share."),
            number("min_size", Slot::MinSize, 0.0, [0.0, 480.0], "However far, it spans this many HUD units."),
            number("thickness", Slot::Thickness, 1.0, LENGTH, "Of its lines, in HUD units."),
        ],
    },
    Call {
        name: "stars",
        kind: Kind::Stars,
        doc: "Scattered points: over a flat field, or all round the sky in 3D.",
        common: true,
        fields: &[
            number("count", Slot::Count, 200.0, [0.0, 4000.0], "How many."),
            number("radius", Slot::Radius, 1.0, [0.0, 32.0], "Of the largest, in HUD units."),
            number("spread", Slot::Spread, 0.0, LENGTH, "In 3D: makes them dust, in a cube this large round the eye."),
        ],
    },
    Call {
        name: "particles",
        kind: Kind::Particles,
        doc: "A burst. Call it once: it plays on by itself.",
        common: true,
        fields: &[
            number("count", Slot::Count, 12.0, [0.0, 500.0], "How many."),
            spec("speed", Form::Late(Late::Speed, "number|number[]"), "Units a tick, or `{ min, max }`: `{ 1, 4 }`."),
            number("ticks", Slot::Ticks, 12.0, [1.0, FAR], "How long they last; 2 s at most."),
            number("radius", Slot::Radius, 2.0, LENGTH, "Of each, at first."),
            spec("fade_to", Form::Color(Slot::Accent), "Their colour at the end."),
            number("gravity", Slot::Gravity, 0.0, [-1000.0, 1000.0], "Added to their speed along y, each tick."),
            number("drag", Slot::Drag, 0.0, [0.0, 0.99], "The share of their speed that they lose each tick."),
            number("angle", Slot::Angle, 0.0, [-1e5, 1e5], "In a flat game: the direction they fly in."),
            number("spread", Slot::Spread, TAU, [0.0, TAU], "The radians that they fan out over."),
            spec("art", Form::Art, "Draws them as this art, tumbling."),
        ],
    },
    Call {
        name: "sound",
        kind: Kind::Sound,
        doc: "Starts a sound. `scene.sound(\"boom\")` is short for `scene.sound({ name = \"boom\" })`.",
        common: false,
        fields: &[
            required(spec("name", Form::Sound, "Its name in `View.sounds`.")),
            number("volume", Slot::Volume, 1.0, SHARE, "Multiplies its own."),
            ONLY,
            number("radius", Slot::Radius, 0.0, LENGTH, "It fades out at this distance from a followed figure."),
            X,
            Y,
            Z,
        ],
    },
    Call {
        name: "shake",
        kind: Kind::Shake,
        doc: "Shakes the camera, except for those who prefer reduced motion. Call it once.",
        common: false,
        fields: &[
            number("strength", Slot::Size, 4.0, [0.0, 48.0], "In HUD units."),
            number("ticks", Slot::Ticks, 8.0, [1.0, FAR], "How long it lasts; 2 s at most."),
        ],
    },
];
