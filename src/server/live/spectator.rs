//! One spectator's socket. The audience writes to it directly; its own task wakes only when the client sends
//! something or cannot keep up. It has no buffers of its own until then.

use std::io::{self, ErrorKind, Write};
use std::net::Shutdown;
use std::time::Duration;

use bytes::{Buf, Bytes};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};
use tokio_websockets::Message;

use super::socket::{Socket, close, frames};
use crate::server::limits;

/// A socket that has been full for this long misses batches, and gets a keyframe once it has room.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Spectator {
    socket: Socket,
    outbox: Mutex<Outbox>,
    blocked: Notify,
}

#[derive(Default)]
struct Outbox {
    /// What the kernel had no room for, and since when.
    unsent: Option<(Bytes, Instant)>,
    /// It has had every batch since its last keyframe.
    in_step: bool,
    gone: bool,
}

pub enum Delivery {
    Sent(usize),
    /// It has just fallen behind.
    Skipped,
    Gone,
}

impl Spectator {
    pub fn new(socket: Socket) -> Spectator {
        Spectator { socket, outbox: Mutex::default(), blocked: Notify::new() }
    }

    /// Sends the batch or, to a spectator who is new or behind, what `catch_up` gives. Never waits.
    pub fn deliver(&self, batch: &Bytes, catch_up: impl FnOnce() -> Option<Bytes>) -> Delivery {
        let mut outbox = self.outbox.lock();
        match (&outbox.unsent, outbox.in_step) {
            _ if outbox.gone => Delivery::Gone,
            (Some((_, since)), true) if since.elapsed() > PATIENCE => {
                outbox.in_step = false;
                Delivery::Skipped
            }
            (_, true) => self.write(&mut outbox, batch),
            (Some(_), false) => Delivery::Sent(0),
            (None, false) => catch_up().map_or(Delivery::Sent(0), |bytes| {
                outbox.in_step = true;
                self.write(&mut outbox, &bytes)
            }),
        }
    }

    /// The stream itself missed something, so the next delivery must start from a keyframe.
    pub fn fall_behind(&self) {
        self.outbox.lock().in_step = false;
    }

    /// Sends a notice, whether or not the spectator is in step.
    pub fn tell(&self, frames: &Bytes) {
        self.write(&mut self.outbox.lock(), frames);
    }

    pub fn dismiss(&self, closing: &Bytes) {
        let mut outbox = self.outbox.lock();
        self.write(&mut outbox, closing);
        self.hang_up(&mut outbox);
    }

    fn hang_up(&self, outbox: &mut Outbox) {
        *outbox = Outbox { gone: true, ..Outbox::default() };
        let _ = socket2::SockRef::from(&self.socket.stream).shutdown(Shutdown::Write);
        self.blocked.notify_one();
    }

    fn write(&self, outbox: &mut Outbox, bytes: &Bytes) -> Delivery {
        if let Some((unsent, _)) = &mut outbox.unsent {
            *unsent = [&unsent[..], bytes].concat().into();
        } else if !bytes.is_empty() && !outbox.gone {
            // Straight to the kernel: asking tokio first whether there is room would cost a cache miss.
            match would_block_as_zero((&*socket2::SockRef::from(&self.socket.stream)).write(bytes)) {
                Ok(written) if written == bytes.len() => {}
                Ok(written) => {
                    outbox.unsent = Some((bytes.slice(written..), Instant::now()));
                    self.blocked.notify_one();
                }
                Err(_) => self.hang_up(outbox),
            }
        }
        Delivery::Sent(bytes.len())
    }

    fn flush(&self) -> io::Result<()> {
        let mut outbox = self.outbox.lock();
        if let Some((unsent, _)) = &mut outbox.unsent {
            unsent.advance(would_block_as_zero(self.socket.stream.try_write(unsent))?);
        }
        outbox.unsent.take_if(|(unsent, _)| unsent.is_empty());
        Ok(())
    }

    /// Returns when the spectator has gone.
    pub async fn attend(&self) {
        let mut inbox = Inbox::new();
        let stream = &self.socket.stream;
        let closing = loop {
            let blocked_since = match &*self.outbox.lock() {
                Outbox { gone: true, .. } => return,
                outbox => outbox.unsent.as_ref().map(|(_, since)| *since),
            };
            let step = tokio::select! {
                _ = stream.readable() => self.read(&mut inbox),
                () = self.blocked.notified() => Ok(()),
                // Boxed, so that only a blocked spectator pays for a timer.
                room = async { Box::pin(self.wait_for_room(blocked_since?)).await }, if blocked_since.is_some() => {
                    room.and_then(|()| self.flush().ok()).ok_or(None)
                }
            };
            if let Err(closing) = step {
                break closing;
            }
        };
        self.dismiss(&frames(closing));
    }

    async fn wait_for_room(&self, blocked_since: Instant) -> Option<()> {
        tokio::select! {
            ready = self.socket.stream.writable() => ready.ok(),
            () = sleep_until(blocked_since + limits::STALL_TIME) => None,
        }
    }

    /// An error ends the socket, with that message if there is one.
    fn read(&self, inbox: &mut Inbox) -> Result<(), Option<Message>> {
        let mut buffer = [0; 512];
        match self.socket.stream.try_read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Ok(0) | Err(_) => return Err(None),
            Ok(length) => inbox.bytes.extend(&buffer[..length]),
        }
        while let Some((opcode, payload)) = inbox.next_frame()? {
            match opcode {
                0x8 => return Err(Some(close(1000, ""))),
                0x9 => self.tell(&frames([Message::pong(payload)])),
                _ => {}
            }
        }
        Ok(())
    }
}

fn would_block_as_zero(result: io::Result<usize>) -> io::Result<usize> {
    result.or_else(|error| if error.kind() == ErrorKind::WouldBlock { Ok(0) } else { Err(error) })
}

/// Reads the short frames that a spectator may send. A WebSocket library would keep 8 KiB for each socket.
struct Inbox {
    bytes: Vec<u8>,
    second: Instant,
    messages: u32,
}

impl Inbox {
    fn new() -> Inbox {
        Inbox { bytes: Vec::new(), second: Instant::now(), messages: 0 }
    }

    /// The opcode and payload of the next whole frame, or the message with which to close.
    fn next_frame(&mut self) -> Result<Option<(u8, Vec<u8>)>, Message> {
        let [first, second, rest @ ..] = &self.bytes[..] else { return Ok(None) };
        let length = match second.checked_sub(0x80) {
            None => return Err(close(1002, "a client must mask its frames")),
            Some(126..) => return Err(close(1009, "a spectator sends nothing; to play, use the play socket")),
            Some(length) => usize::from(length),
        };
        let Some((mask, payload)) = rest.get(..4 + length).map(|frame| frame.split_at(4)) else { return Ok(None) };
        let frame = (first & 0xf, payload.iter().zip(mask.iter().cycle()).map(|(byte, mask)| byte ^ mask).collect());
        self.bytes = self.bytes.split_off(6 + length);

        if self.second.elapsed() > Duration::from_secs(1) {
            (self.second, self.messages) = (Instant::now(), 0);
        }
        self.messages += 1;
        if self.messages > limits::SPECTATOR_MESSAGES {
            return Err(close(1008, "too many messages: a spectator needs to send none"));
        }
        Ok(Some(frame))
    }
}

/// Reads `bytes` as a spectator's socket does, in small pieces, and returns the most that it held. For fuzzing.
#[doc(hidden)]
pub fn spectator_frames(bytes: &[u8]) -> usize {
    let (mut inbox, mut most) = (Inbox::new(), 0);
    for piece in bytes.chunks(7) {
        inbox.bytes.extend(piece);
        while let Some(frame) = inbox.next_frame().transpose() {
            match frame {
                Ok((_, payload)) => drop(frames([Message::pong(payload)])),
                Err(_) => return most,
            }
        }
        most = most.max(inbox.bytes.len());
    }
    most
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_bytes_make_the_inbox_outgrow_a_frame(bytes in prop::collection::vec(120u8.., 0..2000)) {
            prop_assert!(super::spectator_frames(&bytes) < 6 + 125);
        }
    }
}
