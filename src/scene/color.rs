//! Colours, and which seat wears which.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::{GameInfo, Seat};

/// `0xrrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Color(pub u32);

/// Set in a slot that holds a colour, so that black differs from none.
const PRESENT: i32 = 1 << 24;

impl Color {
    pub const WHITE: Color = Color(0xffffff);
    pub const BLACK: Color = Color(0);

    /// Reads `#rgb` or `#rrggbb`.
    pub fn parse(text: &[u8]) -> Option<Color> {
        let digits = text.strip_prefix(b"#").filter(|digits| matches!(digits.len(), 3 | 6))?;
        let (radix, weight) = if digits.len() == 3 { (256, 17) } else { (16, 1) };
        digits.iter().try_fold(0, |rgb, digit| Some(rgb * radix + char::from(*digit).to_digit(16)? * weight)).map(Color)
    }

    pub fn channels(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }

    pub fn from_channels([red, green, blue]: [u8; 3]) -> Color {
        Color(u32::from_be_bytes([0, red, green, blue]))
    }

    pub fn mix(self, other: Color, share: f64) -> Color {
        let (from, to) = (self.channels().map(f64::from), other.channels().map(f64::from));
        Color::from_channels([0, 1, 2].map(|index| (from[index] + (to[index] - from[index]) * share + 0.5) as u8))
    }

    pub(super) fn to_slot(self) -> i32 {
        self.0 as i32 | PRESENT
    }

    pub(super) fn from_slot(value: i32) -> Option<Color> {
        (value & PRESENT != 0).then_some(Color(value as u32 & 0xffffff))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

/// Bright on a dark field. Neighbours differ in lightness as well as in hue.
const PALETTE: [u32; 16] = [
    0xff5a5f, 0x3fa9ff, 0xffd23f, 0x3ddc84, 0xc77dff, 0xff9238, 0x4de3e3, 0xff8fc7, 0xb5e548, 0x8290ff, 0xe0b48a,
    0x1fb5a0, 0xf050d8, 0xb9d9ff, 0xd9a514, 0xa8f5c0,
];

/// A seat's colour as `#rrggbb`: its team's, if it has one.
pub fn seat_color(seat: Seat, info: &GameInfo) -> String {
    let team = info.team_of(seat).and_then(|team| Color::parse(info.teams[usize::from(team) - 1].color.as_bytes()));
    let base = Color(PALETTE[seat.index() % PALETTE.len()]);
    let own = match seat.index() / PALETTE.len() {
        0 => base,
        1 => base.mix(Color::WHITE, 0.45),
        2 => base.mix(Color::BLACK, 0.22),
        _ => base.mix(Color(0xb0b0b0), 0.5),
    };
    team.unwrap_or(own).to_string()
}
