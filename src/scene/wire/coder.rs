//! Adaptive binary arithmetic coding: what is nearly certain costs a small fraction of a bit.
//!
//! `web/draw/coder.js` is the same reader.

use rustc_hash::FxHashMap;

use super::Purpose;

const CERTAIN: u16 = 1 << 15;

/// How likely one decision is to come out as 1.
#[derive(Clone, Copy)]
struct Odds {
    one: u16,
    seen: u8,
}

impl Odds {
    const EVEN: Odds = Odds { one: CERTAIN / 2, seen: 0 };

    /// Quickly at first, and then steadily.
    fn learn(&mut self, bit: bool) {
        let rate = (self.seen + 2).ilog2();
        self.one = if bit { self.one + ((CERTAIN - self.one) >> rate) } else { self.one - (self.one >> rate) };
        self.seen = (self.seen + 1).min(30);
    }
}

/// The odds that a coder has learnt, in a row for each context.
#[derive(Default)]
pub struct Model(FxHashMap<u32, Box<[Odds; 64]>>);

/// The interval that the decisions so far have narrowed the code down to.
struct Interval {
    low: u32,
    high: u32,
}

impl Interval {
    const WHOLE: Interval = Interval { low: 0, high: u32::MAX };

    fn middle(&self, odds: Odds) -> u32 {
        self.low + ((u64::from(self.high - self.low) * u64::from(odds.one)) >> 15) as u32
    }

    fn narrow(&mut self, middle: u32, bit: bool) {
        if bit { self.high = middle } else { self.low = middle + 1 }
    }

    /// Takes off the first byte, if both ends agree on it.
    fn settle(&mut self) -> Option<u8> {
        let byte = (self.low >> 24 == self.high >> 24).then_some((self.low >> 24) as u8)?;
        (self.low, self.high) = (self.low << 8, self.high << 8 | 0xff);
        Some(byte)
    }
}

/// One direction of coding. A writer writes `bit` and returns it; a reader ignores it and returns what it reads.
trait Direction {
    fn decide(&mut self, odds: Odds, bit: bool) -> bool;
}

pub struct Writing {
    interval: Interval,
    out: Vec<u8>,
}

impl Direction for Writing {
    fn decide(&mut self, odds: Odds, bit: bool) -> bool {
        self.interval.narrow(self.interval.middle(odds), bit);
        while let Some(byte) = self.interval.settle() {
            self.out.push(byte);
        }
        bit
    }
}

pub struct Reading<'a> {
    interval: Interval,
    bytes: &'a [u8],
    position: usize,
    code: u32,
}

impl Reading<'_> {
    fn shift(&mut self) {
        self.code = self.code << 8 | u32::from(self.bytes.get(self.position).copied().unwrap_or(0));
        self.position += 1;
    }
}

impl Direction for Reading<'_> {
    fn decide(&mut self, odds: Odds, _: bool) -> bool {
        let middle = self.interval.middle(odds);
        let bit = self.code <= middle;
        self.interval.narrow(middle, bit);
        while self.interval.settle().is_some() {
            self.shift();
        }
        bit
    }
}

/// Each method takes the value to write, which a reader ignores, and returns the value that was coded.
pub struct Coder<'m, D> {
    model: &'m mut Model,
    direction: D,
}

impl<'m> Coder<'m, Writing> {
    /// Writes after what `out` holds.
    pub fn writer(model: &'m mut Model, out: Vec<u8>) -> Self {
        Coder { model, direction: Writing { interval: Interval::WHOLE, out } }
    }

    /// Adds the byte that, with zeros after it, falls in the interval.
    pub fn finish(self) -> Vec<u8> {
        let Writing { interval, mut out } = self.direction;
        if interval.low > 0 {
            out.push((interval.low >> 24) as u8 + 1);
        }
        out
    }
}

impl<'m, 'a> Coder<'m, Reading<'a>> {
    pub fn reader(model: &'m mut Model, bytes: &'a [u8]) -> Self {
        let mut direction = Reading { interval: Interval::WHOLE, bytes, position: 0, code: 0 };
        (0..4).for_each(|_| direction.shift());
        Coder { model, direction }
    }

    /// It has read more than a writer can have written.
    pub fn overran(&self) -> bool {
        self.direction.position > self.direction.bytes.len() + 4
    }
}

#[expect(private_bounds, reason = "there are two directions, and both are here")]
impl<D: Direction> Coder<'_, D> {
    /// A way to code decisions by their place in one context's row, or at even odds.
    fn row(&mut self, context: u32) -> impl FnMut(Option<usize>, bool) -> bool {
        let row = self.model.0.entry(context).or_insert_with(|| Box::new([Odds::EVEN; 64]));
        let direction = &mut self.direction;
        move |place, bit| {
            let Some(place) = place else { return direction.decide(Odds::EVEN, bit) };
            let bit = direction.decide(row[place], bit);
            row[place].learn(bit);
            bit
        }
    }

    pub fn flag(&mut self, context: u32, value: bool) -> bool {
        self.row(context)(Some(0), value)
    }

    /// A number of up to 6 bits, any of whose values may be the usual one.
    pub fn symbol(&mut self, context: u32, bits: u32, value: usize) -> usize {
        let mut decide = self.row(context);
        (0..bits).rev().fold(1, |path, bit| path * 2 + usize::from(decide(Some(path), value >> bit & 1 == 1)))
            - (1 << bits)
    }

    /// A number that tends to be small: is it zero, its sign, how many bits it has, and those.
    pub fn int(&mut self, context: u32, value: i32) -> i32 {
        let mut decide = self.row(context);
        if !decide(Some(0), value != 0) {
            return 0;
        }
        let negative = decide(Some(1), value < 0);
        let magnitude = value.unsigned_abs();
        let mut length = 0;
        while length < 31 && decide(Some(2 + length), magnitude >> length > 1) {
            length += 1;
        }
        let coded = (0..length).rev().fold(1u32, |coded, bit| {
            coded << 1 | u32::from(decide((coded == 1).then_some(32 + length), magnitude >> bit & 1 == 1))
        });
        if negative { (coded as i32).wrapping_neg() } else { coded as i32 }
    }

    pub fn byte(&mut self, value: u8) -> u8 {
        let high = self.symbol(Purpose::High.of(0, 0), 4, usize::from(value >> 4));
        (high << 4 | self.symbol(Purpose::Low.of(high, 0), 4, usize::from(value & 15))) as u8
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn numbers_come_back(values in prop::collection::vec(prop_oneof![-2..3, any::<i32>(), Just(i32::MIN)], 0..300)) {
            let mut model = Model::default();
            let mut writer = Coder::writer(&mut model, Vec::new());
            for value in &values {
                writer.int(0, *value);
                writer.byte(*value as u8);
            }
            let bytes = writer.finish();
            let mut model = Model::default();
            let mut reader = Coder::reader(&mut model, &bytes);
            for value in values {
                prop_assert_eq!((reader.int(0, 0), reader.byte(0)), (value, value as u8));
            }
            prop_assert!(!reader.overran());
        }
    }
}
