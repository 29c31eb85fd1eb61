//! Which rooms the cluster has, and who watches them. Every node repeats its part, and what is not repeated expires.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use async_nats::Subscriber;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};

use super::Cluster;
use crate::room::Status;

pub const ROOM: &str = "grandstand.room";
pub const AUDIENCE: &str = "grandstand.audience";
pub const HEARTBEAT: Duration = Duration::from_secs(1);
const EXPIRY: Duration = Duration::from_secs(5);

#[derive(Clone, Serialize, Deserialize)]
pub struct RemoteRoom {
    pub status: Status,
    /// The base URL of the node that runs it.
    pub host: String,
    pub(super) node: u64,
    pub(super) since: u64,
    /// A node does not relay what its pages could not draw.
    pub(super) wire: u8,
}

impl RemoteRoom {
    /// If two nodes have a room of one name, it belongs to the one that comes first by this.
    pub(super) fn seniority(&self) -> (u64, u64) {
        (self.since, self.node)
    }
}

#[derive(Serialize, Deserialize)]
struct Audience {
    node: u64,
    /// A room is listed, even with 0, while anyone follows it.
    spectators: HashMap<String, usize>,
}

#[derive(Default)]
pub struct Directory {
    rooms: BTreeMap<String, (RemoteRoom, Instant)>,
    audiences: HashMap<u64, (Audience, Instant)>,
    own_audience: HashMap<String, (usize, Instant)>,
}

impl Directory {
    pub fn hosts(&self, match_id: &str) -> Vec<u64> {
        let rooms = || self.rooms.values().map(|(room, _)| room);
        match rooms().find(|room| room.status.match_id.as_deref() == Some(match_id)) {
            Some(room) => vec![room.node],
            None => BTreeSet::from_iter(rooms().map(|room| room.node)).into_iter().collect(),
        }
    }

    /// Another node has spectators of the room.
    pub fn is_followed(&self, room: &str) -> bool {
        self.audiences.values().any(|(audience, _)| audience.spectators.contains_key(room))
    }

    pub fn seniority(&self, room: &str) -> Option<(u64, u64)> {
        self.rooms.get(room).map(|(room, _)| room.seniority())
    }

    fn hear(&mut self, room: RemoteRoom) {
        // A host that has restarted is a new node, and need not wait for its old self to expire.
        let keeps_it = |(known, _): &(RemoteRoom, _)| known.seniority() < room.seniority() && known.host != room.host;
        if !self.rooms.get(&room.status.name).is_some_and(keeps_it) {
            self.rooms.insert(room.status.name.clone(), (room, Instant::now()));
        }
    }

    fn expire(&mut self) {
        self.rooms.retain(|_, (_, heard)| heard.elapsed() < EXPIRY);
        self.audiences.retain(|_, (_, heard)| heard.elapsed() < EXPIRY);
        self.own_audience.retain(|_, (_, heard)| heard.elapsed() < EXPIRY);
    }
}

impl Cluster {
    /// Other nodes' rooms, by name.
    pub fn rooms(&self) -> Vec<RemoteRoom> {
        self.0.directory.lock().rooms.values().map(|(room, _)| room.clone()).collect()
    }

    pub fn room(&self, name: &str) -> Option<RemoteRoom> {
        self.0.directory.lock().rooms.get(name).map(|(room, _)| room.clone())
    }

    pub fn spectators_elsewhere(&self, room: &str) -> usize {
        self.0.directory.lock().audiences.values().filter_map(|(audience, _)| audience.spectators.get(room)).sum()
    }

    /// Keeps a room awake for a few seconds, wherever it runs, and reports this node's `spectators` if they are known.
    pub fn attend(&self, room: &str, spectators: Option<usize>) {
        let own = &mut self.0.directory.lock().own_audience;
        let count = spectators.or(own.get(room).map(|(count, _)| *count)).unwrap_or(0);
        own.insert(room.into(), (count, Instant::now()));
    }

    pub(super) async fn keep_directory(self, mut rooms: Subscriber, mut audiences: Subscriber) {
        let mut heartbeat = tokio::time::interval(HEARTBEAT);
        heartbeat.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
        let (node, directory) = (self.0.id, &self.0.directory);
        loop {
            tokio::select! {
                Some(message) = rooms.next() => {
                    let room = serde_json::from_slice::<RemoteRoom>(&message.payload).ok();
                    if let Some(room) = room.filter(|room| room.node != node && room.wire == crate::scene::WIRE_VERSION) {
                        directory.lock().hear(room);
                    }
                }
                Some(message) = audiences.next() => {
                    let audience = serde_json::from_slice::<Audience>(&message.payload).ok();
                    if let Some(audience) = audience.filter(|audience| audience.node != node) {
                        directory.lock().audiences.insert(audience.node, (audience, Instant::now()));
                    }
                }
                _ = heartbeat.tick() => {
                    directory.lock().expire();
                    let spectators = directory.lock().own_audience.iter().map(|(room, it)| (room.clone(), it.0)).collect();
                    self.announce(AUDIENCE, &Audience { node, spectators }).await;
                }
            }
        }
    }

    pub(super) async fn announce(&self, subject: &'static str, news: &impl Serialize) {
        self.publish(subject, serde_json::to_vec(news).expect("news has string keys").into()).await;
    }
}
