//! Room on the disk.
//!
//! SQLite needs free space even to delete, since each change first goes to its log. So a file of no
//! content holds some in reserve, and gives it up when a write that frees or ends something finds none.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::DATABASE_FILE;

const RESERVE_FILE: &str = "hyperplain.reserve";
const LEAST_RESERVE: u64 = 256 << 10;
/// It covers the deletion of the largest model. A dataset goes in smaller steps.
const MOST_RESERVE: u64 = 32 << 20;

pub struct Disk {
    folder: PathBuf,
    /// Held while the reserve changes its size.
    resizing: Mutex<()>,
}

impl Disk {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), resizing: Mutex::default() }
    }

    fn size_of(&self, file: &str) -> u64 {
        self.folder.join(file).metadata().map_or(0, |metadata| metadata.len())
    }

    /// Where the system does not tell, the write itself finds out.
    pub fn available(&self) -> u64 {
        fs4::available_space(&self.folder).unwrap_or(u64::MAX)
    }

    /// Whether the database may reach so many bytes. If the log took pages that the file has no room for,
    /// the log could never be emptied.
    pub fn can_hold(&self, database_bytes: u64) -> bool {
        let growth = database_bytes.saturating_sub(self.size_of(DATABASE_FILE));
        let lacking = reserve_for(database_bytes).saturating_sub(self.size_of(RESERVE_FILE));
        growth == 0 || (database_bytes <= largest_file() && growth + lacking <= self.available())
    }

    pub fn keep_reserve(&self, database_bytes: u64) -> io::Result<()> {
        let _resizing = self.resizing.lock();
        let wanted = reserve_for(database_bytes).min(largest_file());
        let present = self.size_of(RESERVE_FILE);
        if present == wanted {
            return Ok(());
        }
        let file = File::options().create(true).write(true).truncate(false).open(self.folder.join(RESERVE_FILE))?;
        if present > wanted { file.set_len(wanted) } else { fs4::FileExt::allocate(&file, wanted) }
    }

    pub fn give_up_reserve(&self) {
        let _resizing = self.resizing.lock();
        // It fails if the reserve is gone already.
        std::fs::remove_file(self.folder.join(RESERVE_FILE)).ok();
    }
}

/// In steps, so that most writes leave it as it is.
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
