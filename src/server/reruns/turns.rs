//! Which threads may draw ahead: those whose replays were asked for last.
//!
//! Otherwise, on a machine with few cores, a replay that its viewer has left slows the one that they opened next.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

/// One thread's place in the line.
pub struct Turn {
    thread: usize,
    at_once: usize,
    wishes: Arc<Mutex<Vec<Option<Instant>>>>,
}

impl Turn {
    pub fn all(threads: usize, at_once: usize) -> impl Iterator<Item = Turn> {
        let wishes = Arc::new(Mutex::new(vec![None; threads]));
        (0..threads).map(move |thread| Turn { thread, at_once, wishes: wishes.clone() })
    }

    /// Says when the replay that this thread would work on was asked for, or that there is none.
    pub fn wish(&self, asked_at: Option<Instant>) {
        self.wishes.lock()[self.thread] = asked_at;
    }

    pub fn has_come(&self) -> bool {
        let wishes = self.wishes.lock();
        wishes.iter().filter(|other| **other > wishes[self.thread]).count() < self.at_once
    }
}
