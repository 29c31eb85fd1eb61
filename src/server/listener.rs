//! The port: accepting connections, within limits, and speaking HTTP on them.

use std::collections::HashMap;
use std::io::{self, Write};
use std::net::{IpAddr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};

use super::limits;
use crate::model::Problem;

const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nCache-Control: no-store\r\n\
    Connection: close\r\nContent-Length: 0\r\n\r\n";

/// When a connection is asked to close, and how much later it is cut.
const LIFETIME: (Duration, Duration) = (limits::CONNECTION_AGE, limits::REQUEST_TIME);

pub fn bind(listen: &str) -> Result<TcpListener, Problem> {
    let address = listen.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    let address = address.ok_or_else(|| {
        Problem::usage(format!("cannot listen on `{listen}`: it is not an address with a port"))
            .help("use 127.0.0.1:7878 for this machine only, or 0.0.0.0:7878 for the network")
    })?;
    let listener = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let a second server share the port, and is not needed for a quick restart.
        socket.set_reuseaddr(cfg!(not(windows)))?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    listener().map_err(|error: io::Error| {
        let other =
            SocketAddr::new(address.ip(), address.port().checked_add(1).filter(|it| *it > 1024).unwrap_or(7878));
        let (cause, help) = match error.kind() {
            io::ErrorKind::AddrInUse => (
                "the port is already in use".into(),
                format!("stop the program that has it, or choose another port with --listen {other}"),
            ),
            io::ErrorKind::AddrNotAvailable => {
                ("this machine has no such address".into(), "use --listen 0.0.0.0:7878 for all of its addresses".into())
            }
            _ => (error.to_string(), format!("choose another port with --listen {other}")),
        };
        Problem::new(format!("cannot listen on {address}: {cause}")).help(help)
    })
}

/// Counts the open connections.
pub struct Door {
    capacity: usize,
    inside: Mutex<Inside>,
}

#[derive(Default)]
struct Inside {
    total: usize,
    by_network: HashMap<IpAddr, usize>,
    refused: u64,
}

impl Door {
    /// Raises the limit on descriptors as far as allowed, and leaves `rooms` rooms theirs.
    pub fn new(rooms: usize) -> Arc<Door> {
        let descriptors = rlimit::increase_nofile_limit(1 << 20).unwrap_or(1024);
        let free = descriptors.saturating_sub(limits::SPARE_DESCRIPTORS + 3 * rooms as u64).max(descriptors / 4);
        Arc::new(Door { capacity: limits::CONNECTIONS.min(free as usize), inside: Mutex::default() })
    }

    /// How many are open, and how many were ever turned away.
    pub fn counts(&self) -> (usize, u64) {
        let inside = self.inside.lock();
        (inside.total, inside.refused)
    }

    fn admit(self: &Arc<Door>, address: IpAddr) -> Option<Peer> {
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
        Some(Peer { address, _ticket: Arc::new(Ticket { door: self.clone(), network }) })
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
    door: Arc<Door>,
    network: Option<IpAddr>,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut inside = self.door.inside.lock();
        inside.total -= 1;
        if let Some(network) = self.network
            && let Some(count @ 2..) = inside.by_network.remove(&network)
        {
            inside.by_network.insert(network, count - 1);
        }
    }
}

/// Serves connections until it is dropped.
pub async fn accept(listener: TcpListener, door: Arc<Door>, router: Router) {
    let mut warned: Option<Instant> = None;
    let mut warn = |cause: &dyn std::fmt::Display| {
        if warned.is_none_or(|at| at.elapsed() > Duration::from_secs(60)) {
            warned = Some(Instant::now());
            tracing::warn!(%cause, capacity = door.capacity, "turning connections away");
        }
    };
    loop {
        match listener.accept().await {
            Ok((stream, from)) => match door.admit(from.ip().to_canonical()) {
                Some(peer) => drop(tokio::spawn(converse(stream, peer, router.clone(), LIFETIME))),
                None => {
                    warn(&"too many are open");
                    let _ = stream.into_std().and_then(|mut stream| stream.write(FULL));
                }
            },
            Err(error) if matches!(error.kind(), io::ErrorKind::ConnectionAborted | io::ErrorKind::ConnectionReset) => {
            }
            Err(error) => {
                warn(&error);
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn converse(stream: TcpStream, peer: Peer, router: Router, (age, grace): (Duration, Duration)) {
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(peer.clone());
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits::HEADER_TIME).max_buf_size(limits::HEADER_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if timeout(age, connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(grace, connection).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_connection_that_never_reads_its_answer_is_cut() {
        let listener = bind("127.0.0.1:0").unwrap();
        let mut client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        client.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let (stream, from) = listener.accept().await.unwrap();
        let endless = || futures_util::stream::repeat_with(|| io::Result::Ok(vec![0u8; 1 << 16]));
        let router = Router::new().fallback(move || async move { axum::body::Body::from_stream(endless()) });
        let door = Door::new(0);
        let lifetime = (Duration::from_millis(200), Duration::from_millis(100));
        let conversation = converse(stream, door.admit(from.ip()).unwrap(), router, lifetime);
        timeout(Duration::from_secs(60), conversation).await.expect("it is cut");
        assert_eq!(door.counts().0, 0);
    }

    #[test]
    fn one_network_cannot_take_every_connection() {
        let door = Arc::new(Door { capacity: 2000, inside: Mutex::default() });
        let admit = |text: &str| door.admit(text.parse().unwrap());
        let crowd: Vec<Peer> = (0..600).filter_map(|host| admit(&format!("2001:db8::{host}"))).collect();
        assert_eq!(crowd.len(), limits::CONNECTIONS_PER_ADDRESS);
        assert!(admit("2001:db8:1::1").is_some());

        let proxy: Vec<Peer> = (0..2000).filter_map(|_| admit("10.0.0.1")).collect();
        assert_eq!(proxy.len(), 2000 - crowd.len());
        drop((crowd, proxy));
        assert_eq!(door.counts().0, 0);
        assert!(door.inside.lock().by_network.is_empty());
    }
}
