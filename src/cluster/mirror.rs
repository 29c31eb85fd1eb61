//! Keeps a node's folder of replays and the cluster's object store the same, so that every node lists and plays them all.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Context;
use async_nats::jetstream::{self, object_store::Config, object_store::ObjectInfo, object_store::ObjectStore};
use futures_util::StreamExt;
use tokio::io::AsyncReadExt;
use tokio::sync::broadcast::{self, error::TryRecvError};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::Cluster;
use crate::replay::{Folder, Summary};
use crate::room::Rooms;

const BUCKET: &str = "grandstand-replays";
const PERIOD: Duration = Duration::from_millis(500);
const TRANSFER_TIME: Duration = Duration::from_secs(60);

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
        let mut news = store.watch().await?;
        let listed =
            async { anyhow::Ok(futures_util::TryStreamExt::try_collect::<Vec<_>>(store.list().await?).await?) };
        let objects = timeout(TRANSFER_TIME, listed).await??;
        let mut stored: HashSet<String> = objects.iter().map(|object| object.name.clone()).collect();

        self.saved = self.saved.resubscribe();
        let folder = self.folder.clone();
        let here = spawn_blocking(move || folder.list()).await??.replays;
        let known: HashSet<&str> = here.iter().map(|summary| summary.header.id.as_str()).collect();
        let mut downloads: Vec<_> =
            objects.into_iter().filter(|object| !known.contains(object.name.as_str())).collect();
        let finished = here.iter().filter(|summary| summary.footer.is_some());
        let mut uploads: HashMap<_, _> = finished.map(|it| (it.header.id.clone(), it.path.clone())).collect();
        drop(known);
        drop(here);

        while self.cluster.connected() && connection() == first_connection {
            let leaving = *self.leaving.borrow();
            loop {
                match self.saved.try_recv() {
                    Ok(path) => {
                        let summary = spawn_blocking(move || Summary::read(&path)).await??;
                        uploads.insert(summary.header.id, summary.path);
                    }
                    // The next session finds what was missed.
                    Err(TryRecvError::Lagged(_)) => return Ok(()),
                    Err(_) => break,
                }
            }
            uploads.retain(|id, _| !stored.contains(id));
            if !uploads.is_empty() {
                let rooms = self.rooms.clone();
                let secrets = spawn_blocking(move || rooms.secrets()).await?;
                for (id, path) in uploads.iter().filter(|(id, _)| !secrets.contains(*id)) {
                    timeout(TRANSFER_TIME, upload(&store, id, path)).await??;
                    stored.insert(id.clone());
                }
            }
            if leaving {
                break;
            }
            if let Some(object) = downloads.pop() {
                let Err(error) = timeout(TRANSFER_TIME, self.download(&store, &object)).await? else { continue };
                // It goes last, so that one bad object holds up no other.
                self.complain(&error);
                downloads.insert(0, object);
            } else {
                self.trouble = None;
            }
            tokio::select! {
                object = news.next() => {
                    let object = object.context("the object store stopped reporting")??;
                    if !object.deleted && stored.insert(object.name.clone()) {
                        downloads.push(object);
                    }
                }
                () = sleep(PERIOD) => {}
                _ = self.leaving.changed() => {}
            }
        }
        Ok(())
    }

    async fn download(&self, store: &ObjectStore, object: &ObjectInfo) -> anyhow::Result<()> {
        let Some(path) = self.folder.path_of(&object.name).filter(|path| object.size > 0 && !path.exists()) else {
            return Ok(());
        };
        let mut bytes = Vec::new();
        store.get(&object.name).await?.read_to_end(&mut bytes).await?;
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
    store.put(id, &mut tokio::fs::File::open(path).await?).await?;
    tracing::debug!(replay = id, "uploaded");
    Ok(())
}
