//! Things that happen in a match.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Seat, Tick};

pub type Fields = serde_json::Map<String, Value>;

/// What the rules emitted, or one of the engine's own: `join` and `leave` (with `seat` and `name`), and `mark`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub tick: Tick,
    pub kind: String,
    #[serde(flatten)]
    pub fields: Fields,
}

impl Event {
    /// Who did it.
    pub fn seat(&self) -> Option<Seat> {
        Seat::from_number(self.fields.get("seat")?.as_u64()?)
    }

    /// Who suffered it.
    pub fn target(&self) -> Option<Seat> {
        Seat::from_number(self.fields.get("target")?.as_u64()?)
    }

    pub fn number(&self, field: &str) -> Option<f64> {
        self.fields.get(field)?.as_f64()
    }

    /// Where it happened, as x, y and z; z is 0 in a flat game.
    pub fn place(&self) -> Option<[f64; 3]> {
        Some([self.number("x")?, self.number("y")?, self.number("z").unwrap_or(0.0)])
    }
}
