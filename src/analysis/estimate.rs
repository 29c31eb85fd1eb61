//! Means and shares, with their confidence intervals.

use serde::Serialize;

/// For 95% intervals.
const Z: f64 = 1.96;

/// A mean or a share, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// Wilson's interval, which stays sound near 0 and 1.
    pub fn share(hits: u64, trials: u64) -> Estimate {
        let (n, value) = (trials.max(1) as f64, hits as f64 / trials.max(1) as f64);
        let (centre, scale) = (value + Z * Z / (2.0 * n), 1.0 + Z * Z / n);
        let reach = Z * (value * (1.0 - value) / n + Z * Z / (4.0 * n * n)).sqrt();
        Estimate {
            value,
            low: ((centre - reach) / scale).clamp(0.0, value),
            high: ((centre + reach) / scale).clamp(value, 1.0),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    total: f64,
    squares: f64,
}

impl Sums {
    pub fn add(&mut self, value: f64) {
        (self.total, self.squares) = (self.total + value, self.squares + value * value);
    }

    /// Over `count` matches, of which those that added nothing count as 0.
    pub fn mean(self, count: u64) -> Estimate {
        let n = count.max(1) as f64;
        let value = self.total / n;
        let variance = (self.squares - self.total * value).max(0.0) / (n - 1.0).max(1.0);
        let reach = Z * (variance / n).sqrt();
        Estimate { value, low: value - reach, high: value + reach }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_worked_examples() {
        let share = Estimate::share(81, 263);
        assert!((share.low - 0.2553).abs() < 1e-4 && (share.high - 0.3662).abs() < 1e-4, "{share:?}");
        let mut sums = Sums::default();
        [2.0, 4.0, 6.0, 8.0].into_iter().for_each(|value| sums.add(value));
        let mean = sums.mean(4);
        assert!(mean.value == 5.0 && (mean.high - 7.5303).abs() < 1e-4, "{mean:?}");
    }
}
