//! Rooms and replays over HTTP and WebSockets. `docs/http.md` describes the routes.

mod access;
mod error;
mod gate;
mod library;
mod limits;
mod listener;
mod live;
mod memo;
mod reruns;
mod routes;
mod show;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use self::access::Access;
use self::error::{Answer, Refusal};
use self::gate::Gate;
use self::library::Library;
use self::live::audience::Audiences;
pub use self::live::spectator::spectator_frames;
use self::live::tap::Tap;
use self::memo::Memo;
use self::reruns::Reruns;
pub use self::show::{Showing, show};
use crate::cluster::{Cluster, Nats, RemoteRoom};
use crate::model::did_you_mean;
use crate::room::{Room, RoomConfig, Rooms};
use crate::script::Catalog;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:7878";

pub struct Options {
    pub listen: String,
    pub catalog: Catalog,
    pub replays: PathBuf,
    pub rooms: Vec<RoomConfig>,
    /// Random if not given.
    pub token: Option<String>,
    /// Where people reach the lobby, if that is not the listening address.
    pub public_url: Option<String>,
    pub allow_hosts: Vec<String>,
    pub nats: Option<Nats>,
}

/// What the routes share.
struct App {
    rooms: Rooms,
    access: Access,
    gate: Arc<Gate>,
    audiences: Audiences,
    library: Library,
    reruns: Reruns,
    take_overs: DefaultDirectRateLimiter,
    cluster: Option<Cluster>,
    /// What other nodes answered.
    relayed: Memo,
    /// Open sockets have a runtime of their own, so that no tick queues behind a storm of requests.
    sockets: tokio::runtime::Handle,
    stopping: watch::Sender<bool>,
}

impl App {
    /// A room that this process runs.
    fn room(&self, name: &str) -> Answer<Room> {
        self.rooms.get(name).ok_or_else(|| match self.remote_room(name) {
            Some(remote) => {
                Refusal::new(StatusCode::CONFLICT, "another node runs that room").help(format!("ask {}", remote.host))
            }
            None => Refusal::not_found(format!("there is no room `{name}`"))
                .help(did_you_mean(name, self.rooms.list().iter().map(Room::name))),
        })
    }

    /// A room that only another node runs.
    fn remote_room(&self, name: &str) -> Option<RemoteRoom> {
        self.cluster.as_ref()?.room(name).filter(|_| self.rooms.get(name).is_none())
    }

    /// On all nodes.
    fn spectators(&self, room: &str) -> usize {
        self.audiences.count(room) + self.cluster.as_ref().map_or(0, |cluster| cluster.spectators_elsewhere(room))
    }
}

/// A server whose port is open and whose rooms are playing.
pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
    address: SocketAddr,
    stop: Stop,
    runtime: Runtime,
    sockets: Runtime,
}

impl Server {
    /// The port and the rooms' names are taken first, so that a server that cannot start leaves no replay behind.
    pub fn start(options: Options) -> anyhow::Result<Server> {
        let Options { listen, catalog, replays, rooms, token, public_url, allow_hosts, nats } = options;
        let access = Access::new(token, public_url, allow_hosts)?;
        let gate = Gate::new(rooms.len());
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .thread_name("http")
            .max_blocking_threads(16)
            .thread_stack_size(crate::room::STACK_BYTES)
            .enable_all()
            .build()?;
        let sockets = tokio::runtime::Builder::new_multi_thread().thread_name("sockets").enable_all().build()?;
        let context = runtime.enter();
        let stop = Stop::listen()?;
        let listener = listener::bind(&listen)?;
        let address = listener.local_addr()?;

        let url = access.public_url.clone().unwrap_or_else(|| local_url(address));
        let names: Vec<&str> = rooms.iter().map(|room| room.name.as_str()).collect();
        let cluster = nats.map(|nats| runtime.block_on(Cluster::join(&nats, url.clone(), &names))).transpose()?;
        if cluster.is_some() && !names.is_empty() && access.public_url.is_none() && address.ip().is_unspecified() {
            tracing::warn!("other nodes cannot send players here: give this node's address with --public-url");
        }

        let reruns = Reruns::start()?;
        let rooms = Rooms::open(catalog, &replays, rooms)?;
        if let Err(problem) = rooms.list().iter().try_for_each(crate::chat::spawn) {
            rooms.shutdown();
            return Err(problem.into());
        }
        let app = App {
            library: Library::new(&replays, rooms.clone()),
            audiences: Audiences::default(),
            take_overs: RateLimiter::direct(Quota::per_minute(limits::TAKE_OVERS)),
            relayed: Memo::new(limits::FEED_CACHE_BYTES / 4),
            sockets: sockets.handle().clone(),
            stopping: watch::Sender::new(false),
            rooms,
            access,
            gate,
            reruns,
            cluster,
        };
        if let Some(cluster) = &app.cluster {
            for room in app.rooms.list() {
                cluster.host(room.clone(), Tap::for_relays(room, url.clone()));
            }
            cluster.mirror(replays, app.rooms.clone());
        }
        drop(context);
        Ok(Server { app: Arc::new(app), listener, address, stop, runtime, sockets })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The lobby's address for a browser on this machine, with no slash at its end.
    pub fn url(&self) -> String {
        local_url(self.address)
    }

    pub fn public_url(&self) -> Option<&str> {
        self.app.access.public_url.as_deref()
    }

    /// What a link ends with to carry the token. A fragment reaches no server, log or `Referer`.
    pub fn token_fragment(&self) -> String {
        format!("#token={}", path_part(&self.app.access.token))
    }

    pub fn rooms(&self) -> &Rooms {
        &self.app.rooms
    }

    /// Serves until Ctrl-C or SIGTERM, then ends each match cleanly.
    pub fn run(self) {
        let Server { app, listener, mut stop, runtime, sockets, address } = self;
        runtime.block_on(async {
            let router = routes::router(&app);
            if let Some(cluster) = &app.cluster {
                let router = router.clone();
                cluster.answer(move |path| routes::answer_relay(router.clone(), path));
            }
            let accepting = tokio::spawn(listener::accept(listener, app.gate.clone(), router));
            tracing::debug!(%address, "listening");
            stop.wait().await;

            tracing::info!("stopping");
            accepting.abort();
            app.stopping.send_replace(true);
            let finish = async {
                let rooms = app.rooms.clone();
                let _ = tokio::task::spawn_blocking(move || rooms.shutdown()).await;
                let uploaded = async {
                    if let Some(cluster) = &app.cluster {
                        cluster.leave().await;
                    }
                };
                // Each socket's task holds a receiver until it has said goodbye.
                let _ = tokio::join!(tokio::time::timeout(Duration::from_secs(1), app.stopping.closed()), uploaded);
            };
            tokio::select! {
                () = finish => {}
                () = stop.wait() => tracing::warn!("stopping at once"),
            }
        });
        runtime.shutdown_background();
        sockets.shutdown_background();
    }
}

fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            IpAddr::from(std::net::Ipv6Addr::LOCALHOST)
        });
    }
    format!("http://{address}")
}

/// `text` as one part of a URL.
pub fn path_part(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The ways in which the system asks a process to end. They count from when this is made.
#[cfg(unix)]
struct Stop(tokio::signal::unix::Signal, tokio::signal::unix::Signal);
#[cfg(windows)]
struct Stop(tokio::signal::windows::CtrlC, tokio::signal::windows::CtrlClose);

impl Stop {
    #[cfg(unix)]
    fn listen() -> std::io::Result<Stop> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Stop(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?))
    }

    #[cfg(windows)]
    fn listen() -> std::io::Result<Stop> {
        Ok(Stop(tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?))
    }

    async fn wait(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}
