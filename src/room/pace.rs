//! When a room's next tick is due, and whether the room keeps up.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

/// Later than this, as after a suspended process, the missed ticks are let go instead of run in a rush.
const MAX_CATCH_UP: Duration = Duration::from_millis(250);
/// How much more processor time than the clock allows a match may use before it is ended.
const MAX_DEBT: Duration = Duration::from_secs(3);

pub(super) struct Pace {
    /// Ticks fall on a grid through this instant.
    origin: Instant,
    /// Where in a period this room ticks, from 0 to 1.
    shift: f64,
    period: Duration,
    due: Instant,
    debt: Duration,
}

impl Pace {
    pub fn new(origin: Instant) -> Pace {
        // Multiples of the golden ratio spread any number of rooms evenly.
        static ROOMS: AtomicU32 = AtomicU32::new(0);
        let shift = (f64::from(ROOMS.fetch_add(1, Ordering::Relaxed)) * 0.618_033_988_749_895).fract();
        Pace { origin, shift, period: Duration::from_secs(1), due: origin, debt: Duration::ZERO }
    }

    /// Starts ticking afresh, at the first of this room's instants after `now`.
    pub fn start(&mut self, now: Instant, ticks_a_second: f64) {
        self.period = Duration::from_secs_f64(1.0 / ticks_a_second);
        self.debt = Duration::ZERO;
        self.align(now);
    }

    fn align(&mut self, now: Instant) {
        let since = now.saturating_duration_since(self.origin) + self.period.mul_f64(self.shift);
        self.due = now + self.period - Duration::from_nanos((since.as_nanos() % self.period.as_nanos()) as u64);
    }

    pub fn due(&self) -> Instant {
        self.due
    }

    pub fn period(&self) -> Duration {
        self.period
    }

    /// If a tick is due, counts it as run and returns how late it is.
    pub fn take(&mut self, now: Instant) -> Option<Duration> {
        let late = now.checked_duration_since(self.due)?;
        if late > MAX_CATCH_UP {
            self.align(now);
        } else {
            self.due += self.period;
        }
        Some(late)
    }

    /// Counts what a tick cost against its budget. False once the match has overrun for too long.
    pub fn afford(&mut self, cost: Duration, budget: Duration) -> bool {
        self.debt = (self.debt + cost).saturating_sub(budget);
        self.debt <= MAX_DEBT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    fn ticks_at(pace: &mut Pace, now: Instant) -> usize {
        std::iter::from_fn(|| pace.take(now)).count()
    }

    #[test]
    fn a_hiccup_is_made_up_for_and_a_suspension_is_not() {
        let start = Instant::now();
        let mut pace = Pace::new(start);
        pace.start(start, 100.0);
        let first = pace.due();
        assert_eq!(ticks_at(&mut pace, first + 95 * MS), 10);
        assert_eq!(ticks_at(&mut pace, first + 60_005 * MS), 1);
    }

    #[test]
    fn rooms_tick_at_different_instants() {
        let start = Instant::now();
        let mut rooms_in_each_ms = [0; 41];
        for _ in 0..400 {
            let mut pace = Pace::new(start);
            pace.start(start, 25.0);
            rooms_in_each_ms[(pace.due() - start).as_millis() as usize] += 1;
        }
        assert!(rooms_in_each_ms.iter().all(|rooms| *rooms <= 15), "{rooms_in_each_ms:?}");
    }

    #[test]
    fn one_slow_tick_is_forgiven_and_steady_overrunning_is_not() {
        let mut pace = Pace::new(Instant::now());
        assert!((0..10_000).all(|tick| pace.afford(if tick % 100 == 0 { 900 * MS } else { MS }, 40 * MS)));
        assert!(!(0..400).all(|_| pace.afford(50 * MS, 40 * MS)));
    }
}
