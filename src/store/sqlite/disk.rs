//! Free disk space.
//!
//! SQLite needs free space even to delete, since each change first goes to its write-ahead log. So an empty file
//! reserves some space, and is removed when a delete or a job's end finds the disk full.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tokio::sync::{Mutex, MutexGuard};

use super::DATABASE_FILE;

const RESERVE_FILE: &str = "hyperplain.reserve";
const LEAST_RESERVE: u64 = 256 << 10;
/// Enough to delete the largest model. A dataset is deleted in smaller steps.
const MOST_RESERVE: u64 = 32 << 20;

pub struct Disk {
    folder: PathBuf,
    /// Held while the reserve changes its size, and while a write uses its space.
    in_use: Mutex<()>,
}

impl Disk {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), in_use: Mutex::default() }
    }

    fn size_of(&self, file: &str) -> u64 {
        self.folder.join(file).metadata().map_or(0, |metadata| metadata.len())
    }

    /// If the system does not report free space, a full disk shows only when a write fails.
    pub fn available(&self) -> u64 {
        fs4::available_space(&self.folder).unwrap_or(u64::MAX)
    }

    /// Whether the database file can grow to this size. If the log took pages that the file has no room for, it could
    /// never be checkpointed.
    pub fn can_hold(&self, database_bytes: u64) -> bool {
        let growth = database_bytes.saturating_sub(self.size_of(DATABASE_FILE));
        let lacking = reserve_for(database_bytes).saturating_sub(self.size_of(RESERVE_FILE));
        growth == 0 || (database_bytes <= largest_file() && growth + lacking <= self.available())
    }

    pub fn keep_reserve(&self, database_bytes: u64) -> io::Result<()> {
        let Ok(_resizing) = self.in_use.try_lock() else { return Ok(()) };
        let wanted = reserve_for(database_bytes).min(largest_file());
        let present = self.size_of(RESERVE_FILE);
        if present == wanted {
            return Ok(());
        }
        let file = File::options().create(true).write(true).truncate(false).open(self.folder.join(RESERVE_FILE))?;
        if present > wanted { file.set_len(wanted) } else { fs4::FileExt::allocate(&file, wanted) }
    }

    /// The space is not reserved again until the guard is dropped.
    pub async fn give_up_reserve(&self) -> MutexGuard<'_, ()> {
        let guard = self.in_use.lock().await;
        // This fails if the reserve is gone already.
        std::fs::remove_file(self.folder.join(RESERVE_FILE)).ok();
        guard
    }
}

/// The reserve's size changes in steps, so that most writes need not resize it.
fn reserve_for(database_bytes: u64) -> u64 {
    (LEAST_RESERVE + database_bytes / 2 / LEAST_RESERVE * LEAST_RESERVE).min(MOST_RESERVE)
}

/// The limit that `ulimit -f` sets.
fn largest_file() -> u64 {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Fsize).current.unwrap_or(u64::MAX);
    #[cfg(not(unix))]
    u64::MAX
}
