//! Writes replays on a thread of its own, so that no disk delays a tick. What cannot be written waits in memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;
use tokio::sync::broadcast;

use super::marker::Marker;
use crate::model::Problem;
use crate::replay::Folder;

const RETRY: Duration = Duration::from_secs(1);
/// Thousands of matches. Beyond it, the oldest finished ones are given up.
const MAX_WAITING_BYTES: usize = 256 << 20;

enum Job {
    /// `reveal` comes with a replay's last bytes: how much longer it stays secret.
    Append {
        id: Arc<str>,
        bytes: Vec<u8>,
        reveal: Option<Duration>,
    },
    /// Keeps the replays `kin` secret until the match `heir`, which has their seed, is revealed.
    Conceal {
        heir: Arc<str>,
        kin: Vec<Arc<str>>,
    },
    Reveal {
        heir: Arc<str>,
        after: Duration,
    },
    Flush(Sender<()>),
    Close(Sender<()>),
}

#[derive(Clone)]
pub(super) struct Disk {
    jobs: Sender<Job>,
    error: Arc<Mutex<Option<String>>>,
    saved: broadcast::Sender<PathBuf>,
}

impl Disk {
    pub fn open(folder: &Path) -> anyhow::Result<Disk> {
        fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)?.write_all(b"?")).map_err(|error| {
            Problem::new(format!("cannot write replays to {}: {error}", folder.display()))
                .help("name a folder that can be written, with --replays DIR")
        })?;
        // Past `ulimit -f`, a write must fail as it does on a full disk, and not end the process.
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
        let (jobs, inbox) = crossbeam_channel::unbounded();
        let disk = Disk { jobs, error: Arc::default(), saved: broadcast::Sender::new(1024) };
        let (error, saved) = (disk.error.clone(), disk.saved.clone());
        let (files, concealed, delayed) = Default::default();
        let writer = Writer { folder: folder.into(), error, saved, files, concealed, delayed };
        thread::Builder::new().name("replay writer".into()).spawn(move || writer.run(&inbox))?;
        Ok(disk)
    }

    pub fn append(&self, id: &Arc<str>, bytes: &[u8], reveal: Option<Duration>) {
        let _ = self.jobs.send(Job::Append { id: id.clone(), bytes: bytes.into(), reveal });
    }

    pub fn conceal(&self, heir: &Arc<str>, kin: &[Arc<str>]) {
        let _ = self.jobs.send(Job::Conceal { heir: heir.clone(), kin: kin.into() });
    }

    pub fn reveal(&self, heir: &Arc<str>, after: Duration) {
        let _ = self.jobs.send(Job::Reveal { heir: heir.clone(), after });
    }

    /// Waits until everything so far is written, or has failed once more.
    pub fn flush(&self) {
        self.wait_for(Job::Flush);
    }

    /// Flushes, and stops the writer.
    pub fn close(&self) {
        self.wait_for(Job::Close);
    }

    fn wait_for(&self, job: fn(Sender<()>) -> Job) {
        let (done, wait) = crossbeam_channel::bounded(1);
        let _ = self.jobs.send(job(done));
        let _ = wait.recv();
    }

    pub fn error(&self) -> Option<String> {
        self.error.lock().clone()
    }

    pub fn saved(&self) -> broadcast::Receiver<PathBuf> {
        self.saved.subscribe()
    }
}

/// The bytes of one replay that are not on disk yet.
#[derive(Default)]
struct Backlog {
    bytes: Vec<u8>,
    /// How many are.
    written: u64,
}

impl Backlog {
    /// Unlike `write_all`, this knows how far it got when the disk fills up.
    fn drain(&mut self, out: &mut impl Write) -> io::Result<()> {
        while !self.bytes.is_empty() {
            match out.write(&self.bytes)? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                count => {
                    self.bytes.drain(..count);
                    self.written += count as u64;
                }
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct ReplayFile {
    backlog: Backlog,
    file: Option<File>,
    marker: Option<Marker>,
    created: bool,
    /// Known once its last bytes have arrived.
    public_at: Option<Instant>,
    failing: bool,
}

impl ReplayFile {
    fn write(&mut self, folder: &Path, id: &str, path: &Path) -> io::Result<()> {
        // A failure closes the file: a handle from before a remount stays useless after it.
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                if self.marker.is_none() {
                    self.marker = Some(Marker::new(folder, id)?);
                }
                let mut file = File::options().write(true).create_new(!self.created).open(path)?;
                self.created = true;
                file.seek(SeekFrom::Start(self.backlog.written))?;
                file
            }
        };
        self.backlog.drain(&mut file)?;
        if self.public_at.is_some() {
            file.sync_data()?;
        }
        self.file = Some(file);
        Ok(())
    }
}

struct Writer {
    folder: PathBuf,
    files: BTreeMap<Arc<str>, ReplayFile>,
    /// The markers of the kin of running matches.
    concealed: BTreeMap<Arc<str>, Marker>,
    /// The markers of whole replays whose end has not aired.
    delayed: Vec<(Instant, Marker)>,
    error: Arc<Mutex<Option<String>>>,
    saved: broadcast::Sender<PathBuf>,
}

impl Writer {
    fn run(mut self, inbox: &Receiver<Job>) {
        let mut retry_at = Instant::now() + RETRY;
        loop {
            match inbox.recv_deadline(retry_at) {
                Ok(Job::Append { id, bytes, reveal }) => {
                    let file = self.files.entry(id.clone()).or_default();
                    file.backlog.bytes.extend(bytes);
                    file.public_at = reveal.map(|delay| Instant::now() + delay);
                    if !file.failing {
                        self.write(&id);
                    }
                }
                Ok(Job::Conceal { heir, kin }) => match Marker::of_kin(&self.folder, &heir, &kin) {
                    Ok(marker) => drop(self.concealed.insert(heir, marker)),
                    Err(error) => tracing::warn!("other servers may give away the seed of {heir}: {error}"),
                },
                Ok(Job::Reveal { heir, after }) => {
                    let marker = self.concealed.remove(&heir).filter(|_| !after.is_zero());
                    self.delayed.extend(marker.map(|marker| (Instant::now() + after, marker)));
                }
                Ok(Job::Flush(done)) => {
                    self.retry();
                    let _ = done.send(());
                }
                Ok(Job::Close(done)) => {
                    self.retry();
                    for id in self.files.iter().filter(|(_, file)| file.failing).map(|(id, _)| id) {
                        tracing::error!("replay {id} is cut short or lost: the disk still has no room");
                    }
                    drop(self);
                    let _ = done.send(());
                    return;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if Instant::now() >= retry_at {
                self.retry();
                retry_at = Instant::now() + RETRY;
            }
        }
    }

    fn write(&mut self, id: &str) {
        let (Some(file), Some(path)) = (self.files.get_mut(id), Folder::new(&self.folder).path_of(id)) else { return };
        let result = file.write(&self.folder, id, &path);
        file.failing = result.is_err();
        match result {
            Ok(()) if file.public_at.is_some() => {
                let delayed = file.public_at.filter(|public_at| *public_at > Instant::now());
                self.delayed.extend(delayed.zip(file.marker.take()));
                self.files.remove(id);
                let _ = self.saved.send(path);
            }
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::NotFound && file.created => {
                // Someone deleted it to make room. Its tail alone is no replay.
                file.backlog.bytes.clear();
                file.failing = false;
                if file.public_at.is_some() {
                    self.files.remove(id);
                }
            }
            Err(error) => {
                let message = format!("cannot write replays to {}: {error}", self.folder.display());
                if self.error.lock().replace(message.clone()).is_none() {
                    tracing::error!("{message}. Matches go on, and are kept in memory until there is room");
                }
            }
        }
    }

    fn retry(&mut self) {
        self.delayed.retain(|(public_at, _)| *public_at > Instant::now());
        let failing: Vec<_> = self.files.iter().filter(|(_, file)| file.failing).map(|(id, _)| id.clone()).collect();
        failing.iter().for_each(|id| self.write(id));
        if !self.files.values().any(|file| file.failing) && self.error.lock().take().is_some() {
            tracing::info!("replays are being written again");
        }
        while self.files.values().map(|file| file.backlog.bytes.len()).sum::<usize>() > MAX_WAITING_BYTES {
            let finished = self.files.iter().filter_map(|(id, file)| Some((file.public_at?, id.clone())));
            let Some((_, oldest)) = finished.min() else { break };
            tracing::error!("replay {oldest} is lost: the disk has had no room for too long");
            self.files.remove(&oldest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fills_the_disk_resumes_at_the_next_byte() {
        let mut backlog = Backlog { bytes: b"0123456789".into(), written: 0 };
        let (mut before, mut after) = ([0; 4], Vec::new());
        assert!(backlog.drain(&mut &mut before[..]).is_err());
        assert_eq!(backlog.written, 4);
        backlog.drain(&mut after).unwrap();
        assert_eq!([&before[..], &after].concat(), b"0123456789");
    }

    #[test]
    fn a_file_that_exists_is_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("taken.gsr");
        fs::write(&path, "theirs").unwrap();
        let disk = Disk::open(folder.path()).unwrap();
        disk.append(&"taken".into(), b"ours", Some(Duration::ZERO));
        disk.flush();
        assert_eq!(fs::read(&path).unwrap(), b"theirs");
        assert!(disk.error().is_some());
    }
}
