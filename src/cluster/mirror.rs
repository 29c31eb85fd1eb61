//! Keeps a node's folder of replays and the cluster's object store the same, so that every node lists and plays them all.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Context;
use async_nats::jetstream::{self, object_store::Config, object_store::ObjectInfo, object_store::ObjectStore};
use futures_util::{StreamExt, TryStreamExt};
use tokio::io::AsyncReadExt;
use tokio::sync::broadcast::{self, error::TryRecvError};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::{ANSWER_TIME, Cluster};
use crate::replay::{Folder, Summary};
use crate::room::Rooms;

const BUCKET: &str = "grandstand-replays";
const PERIOD: Duration = Duration::from_millis(500);
const UPLOAD_TIME: Duration = Duration::from_secs(60);

struct Mirror {
    cluster: Cluster,
    rooms: Rooms,
    folder: Folder,
    saved: broadcast::Receiver<PathBuf>,
    leaving: watch::Receiver<bool>,
    /// The last error that was logged.
    trouble: Option<String>,
}

impl Cluster {
    /// Uploads the folder's finished replays once they have aired, and downloads the other nodes', from now on.
    pub fn mirror(&self, directory: PathBuf, rooms: Rooms) {
        let (folder, saved, leaving) = (Folder::new(directory), rooms.saved(), self.0.leaving.subscribe());
        tokio::spawn(Mirror { cluster: self.clone(), rooms, folder, saved, leaving, trouble: None }.run());
    }
}

impl Mirror {
    async fn run(mut self) {
        while !*self.leaving.borrow() {
            if self.cluster.connected()
                && let Err(error) = self.session().await
            {
                self.complain(&error);
                let _ = timeout(PERIOD * 4, self.leaving.changed()).await;
            }
            let _ = timeout(PERIOD, self.leaving.changed()).await;
        }
    }

    fn complain(&mut self, error: &anyhow::Error) {
        let error = format!("{error:#}");
        if self.trouble.as_ref() != Some(&error) {
            tracing::warn!(error, "replays are not being shared; trying again");
        }
        self.trouble = Some(error);
    }

    /// Compares the folder with the store, then follows both until the connection breaks.
    async fn session(&mut self) -> anyhow::Result<()> {
        let client = self.cluster.0.client.clone();
        let connection = || client.statistics().connects.load(Ordering::Relaxed);
        let first_connection = connection();
        let context = jetstream::new(client.clone());
        let store = match context.get_object_store(BUCKET).await {
            Ok(store) => store,
            Err(_) => {
                let created = context.create_object_store(Config { bucket: BUCKET.into(), ..Config::default() }).await;
                created.context("cannot open the object store (was nats-server started with -js?)")?
            }
        };
        // Not `list`: it ends when NATS counts no more messages, and an upload at that moment spoils the count for good.
        let mut news = store.watch_with_history().await?;

        self.saved = self.saved.resubscribe();
        let folder = self.folder.clone();
        let here = spawn_blocking(move || folder.list()).await??.replays;
        let mut known: HashSet<_> = here.iter().map(|summary| summary.header.id.clone()).collect();
        let finished = here.into_iter().filter(|summary| summary.footer.is_some());
        let mut uploads: HashMap<_, _> = finished.map(|it| (it.header.id.clone(), it.path.clone())).collect();
        let mut downloads = VecDeque::new();
        let mut downloading = false;

        while self.cluster.connected() && connection() == first_connection {
            if !downloading {
                let period = pin!(timeout(PERIOD, self.leaving.changed()));
                let mut heard = news.by_ref().take_until(period);
                while let Some(ObjectInfo { name, size, deleted, .. }) = heard.try_next().await? {
                    if deleted {
                        downloads.retain(|id| *id != name);
                    } else if uploads.remove(&name).is_none() && size > 0 && known.insert(name.clone()) {
                        downloads.push_front(name);
                    }
                }
                anyhow::ensure!(heard.take_result().is_some(), "the object store stopped reporting");
            }
            let leaving = *self.leaving.borrow();
            loop {
                match self.saved.try_recv() {
                    Ok(path) => {
                        let summary = spawn_blocking(move || Summary::read(&path)).await??;
                        known.insert(summary.header.id.clone());
                        uploads.insert(summary.header.id, summary.path);
                    }
                    // The next session finds what was missed.
                    Err(TryRecvError::Lagged(_)) => return Ok(()),
                    Err(_) => break,
                }
            }
            if !uploads.is_empty() {
                let rooms = self.rooms.clone();
                let secrets = spawn_blocking(move || rooms.secrets()).await?;
                for (id, path) in uploads.extract_if(|id, _| !secrets.contains(id)) {
                    timeout(UPLOAD_TIME, upload(&store, &id, &path)).await??;
                }
            }
            if leaving {
                break;
            }
            downloading = self.download_one(&store, &mut downloads).await;
        }
        Ok(())
    }

    /// Whether one arrived.
    async fn download_one(&mut self, store: &ObjectStore, downloads: &mut VecDeque<String>) -> bool {
        let Some(id) = downloads.pop_front() else {
            self.trouble = None;
            return false;
        };
        let Err(error) = self.download(store, &id).await else { return true };
        self.complain(&error.context(format!("cannot download {id}")));
        // It goes last, so that one bad object holds up no other.
        downloads.push_back(id);
        false
    }

    async fn download(&self, store: &ObjectStore, id: &str) -> anyhow::Result<()> {
        let Some(path) = self.folder.path_of(id).filter(|path| !path.exists()) else { return Ok(()) };
        let (mut object, mut bytes) = (store.get(id).await?, Vec::new());
        // An object whose parts are gone never ends, as when two nodes have uploaded it at once.
        while timeout(ANSWER_TIME, object.read_buf(&mut bytes)).await?? > 0 {}
        let directory = self.folder.path().to_owned();
        let write = move || {
            let create = |path: &Path| std::fs::File::create_new(path);
            let mut partial = tempfile::Builder::new().prefix(".download-").make_in(directory, create)?;
            partial.write_all(&bytes)?;
            // Another server that shares the folder may have been quicker.
            partial.persist_noclobber(&path).map(drop).or_else(|it| if path.exists() { Ok(()) } else { Err(it.error) })
        };
        spawn_blocking(write).await?.context("cannot write a replay from the cluster")
    }
}

async fn upload(store: &ObjectStore, id: &str, path: &Path) -> anyhow::Result<()> {
    // The news of it may only be late.
    if store.info(id).await.is_ok_and(|object| !object.deleted) {
        return Ok(());
    }
    store.put(id, &mut tokio::fs::File::open(path).await?).await?;
    tracing::debug!(replay = id, "uploaded");
    Ok(())
}
