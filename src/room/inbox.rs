//! The requests that wait for a room's thread.

use std::time::Instant;

use parking_lot::{Condvar, Mutex};

/// Not a channel, since those spin and yield before they sleep: with hundreds of rooms, that costs more than the ticks.
pub(super) struct Inbox<T> {
    /// None once it is closed.
    waiting: Mutex<Option<Vec<T>>>,
    arrived: Condvar,
}

impl<T> Inbox<T> {
    pub fn new() -> Inbox<T> {
        Inbox { waiting: Mutex::new(Some(Vec::new())), arrived: Condvar::new() }
    }

    /// A closed inbox drops it.
    pub fn put(&self, item: T) {
        if let Some(waiting) = self.waiting.lock().as_mut() {
            waiting.push(item);
            self.arrived.notify_one();
        }
    }

    pub fn take_all(&self) -> Vec<T> {
        self.waiting.lock().as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Blocks until something waits, but not beyond the deadline.
    pub fn wait(&self, deadline: Instant) {
        let empty = |waiting: &mut Option<Vec<T>>| waiting.as_ref().is_some_and(Vec::is_empty);
        self.arrived.wait_while_until(&mut self.waiting.lock(), empty, deadline);
    }

    pub fn close(&self) {
        self.waiting.lock().take();
    }

    pub fn closed(&self) -> bool {
        self.waiting.lock().is_none()
    }
}
