//! Counts the open connections, in all and by network, and says when there is no room for another.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;

use parking_lot::Mutex;

use super::limits;

pub struct Gate {
    pub capacity: usize,
    inside: Mutex<Inside>,
}

#[derive(Default)]
struct Inside {
    total: usize,
    by_network: HashMap<IpAddr, usize>,
    refused: u64,
}

impl Gate {
    /// Raises the limit on descriptors as far as allowed, and leaves `rooms` rooms theirs.
    pub fn new(rooms: usize) -> Arc<Gate> {
        let descriptors = rlimit::increase_nofile_limit(1 << 20).unwrap_or(1024);
        let free = descriptors.saturating_sub(limits::SPARE_DESCRIPTORS + 3 * rooms as u64).max(descriptors / 4);
        Arc::new(Gate { capacity: limits::CONNECTIONS.min(free as usize), inside: Mutex::default() })
    }

    /// How many are open, and how many were ever turned away.
    pub fn counts(&self) -> (usize, u64) {
        let inside = self.inside.lock();
        (inside.total, inside.refused)
    }

    pub fn admit(self: &Arc<Gate>, address: IpAddr) -> Option<Peer> {
        let network = public_network(address);
        let mut inside = self.inside.lock();
        let from_there = network.and_then(|network| inside.by_network.get(&network));
        if inside.total >= self.capacity || from_there >= Some(&limits::CONNECTIONS_PER_ADDRESS) {
            inside.refused += 1;
            return None;
        }
        inside.total += 1;
        if let Some(network) = network {
            *inside.by_network.entry(network).or_default() += 1;
        }
        Some(Peer { address, _ticket: Arc::new(Ticket { gate: self.clone(), network }) })
    }
}

/// What one subscriber on the internet has: an IPv4 address, or 64 bits of an IPv6 one.
fn public_network(address: IpAddr) -> Option<IpAddr> {
    match address {
        _ if address.is_loopback() => None,
        IpAddr::V4(v4) => (!v4.is_private()).then_some(address),
        IpAddr::V6(v6) => (!v6.is_unique_local()).then(|| Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into()),
    }
}

/// The other end of a connection, which counts as open until the last copy of this is dropped.
#[derive(Clone)]
pub struct Peer {
    pub address: IpAddr,
    _ticket: Arc<Ticket>,
}

struct Ticket {
    gate: Arc<Gate>,
    network: Option<IpAddr>,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut inside = self.gate.inside.lock();
        inside.total -= 1;
        if let Some(network) = self.network
            && let Some(count @ 2..) = inside.by_network.remove(&network)
        {
            inside.by_network.insert(network, count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_network_cannot_take_every_connection() {
        let gate = Arc::new(Gate { capacity: 2000, inside: Mutex::default() });
        let admit = |text: &str| gate.admit(text.parse().unwrap());
        let crowd: Vec<Peer> = (0..600).filter_map(|host| admit(&format!("2001:db8::{host}"))).collect();
        assert_eq!(crowd.len(), limits::CONNECTIONS_PER_ADDRESS);
        assert!(admit("2001:db8:1::1").is_some());

        let proxy: Vec<Peer> = (0..2000).filter_map(|_| admit("10.0.0.1")).collect();
        assert_eq!(proxy.len(), 2000 - crowd.len());
        drop((crowd, proxy));
        assert_eq!(gate.counts().0, 0);
        assert!(gate.inside.lock().by_network.is_empty());
    }
}
