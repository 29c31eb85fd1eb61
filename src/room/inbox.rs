//! The requests that wait for a room's thread.

use std::time::Instant;

use parking_lot::{Condvar, Mutex};

/// Not a channel, since those spin and yield before they sleep: with hundreds of rooms, that costs more than the ticks.
pub(super) struct Inbox<T> {
    /// None once it is closed.
    waiting: Mutex<Option<Vec<T>>>,
    arrived: Condvar,
    /// The deadline of the thread that waits, if it does.
    wakes_at: Mutex<Option<Instant>>,
}

impl<T> Inbox<T> {
    pub fn new() -> Inbox<T> {
        Inbox { waiting: Mutex::new(Some(Vec::new())), arrived: Condvar::new(), wakes_at: Mutex::default() }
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
        *self.wakes_at.lock() = Some(deadline);
        self.arrived.wait_while_until(&mut self.waiting.lock(), empty, deadline);
        *self.wakes_at.lock() = None;
    }

    /// The deadline has passed, but the thread has not been given a processor yet.
    pub fn overslept(&self) -> bool {
        self.wakes_at.lock().is_some_and(|deadline| deadline <= Instant::now())
    }

    pub fn close(&self) {
        self.waiting.lock().take();
    }

    pub fn closed(&self) -> bool {
        self.waiting.lock().is_none()
    }
}
