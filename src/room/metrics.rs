//! A room's counters, for whoever operates the server.

use std::time::Duration;

const BOUNDS: [f64; 13] = [0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1.0];

#[derive(Clone, Debug, Default)]
pub struct Metrics {
    pub ticks: u64,
    pub matches: u64,
    pub script_errors: u64,
    /// Ticks that cost more than their period.
    pub overruns: u64,
    /// The processor time of each tick: rules, NPCs, recording, view and encoding.
    pub tick_time: Histogram,
    /// How long after it was due each tick began.
    pub lateness: Histogram,
}

#[derive(Clone, Debug)]
pub struct Histogram {
    /// Each upper bound in seconds, and how many fell between it and the one before. The last bound is infinite.
    pub buckets: Vec<(f64, u64)>,
    pub sum: f64,
    pub count: u64,
}

impl Default for Histogram {
    fn default() -> Histogram {
        let buckets = BOUNDS.into_iter().chain([f64::INFINITY]).map(|bound| (bound, 0)).collect();
        Histogram { buckets, sum: 0.0, count: 0 }
    }
}

impl Histogram {
    pub(super) fn observe(&mut self, time: Duration) {
        let seconds = time.as_secs_f64();
        self.buckets[BOUNDS.partition_point(|bound| *bound < seconds)].1 += 1;
        self.sum += seconds;
        self.count += 1;
    }
}
