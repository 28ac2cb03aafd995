//! SQLite in a data folder, for one process. One connection writes, while a few others read.

mod backup;
mod disk;
mod space;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use super::error::OpenError;
use super::migrations;
use disk::Disk;

pub use backup::back_up;

const DATABASE_FILE: &str = "hyperplain.sqlite";
const LOCK_FILE: &str = "hyperplain.lock";

pub struct Sqlite {
    pub writer: SqlitePool,
    pub readers: SqlitePool,
    disk: Disk,
    /// Whether the write-ahead log may still hold deleted data.
    has_traces: AtomicBool,
    /// The folder's lock. The system releases it when the process ends, even in a crash.
    _lock: File,
}

fn locked(file: File) -> Result<File, OpenError> {
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::Explained("another server is using it".into())),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Locks servers out of the folder, without writing to it. A folder that no server has used has no lock file.
pub fn lock_folder(folder: &Path) -> Result<Option<File>, OpenError> {
    let path = folder.join(LOCK_FILE);
    path.exists().then(|| locked(File::open(path)?)).transpose()
}

pub fn has_database(folder: &Path) -> bool {
    folder.join(DATABASE_FILE).exists()
}

impl Sqlite {
    /// Creates or migrates the database.
    pub async fn open(folder: &Path) -> Result<Self, OpenError> {
        std::fs::create_dir_all(folder)?;
        let lock = locked(File::options().create(true).append(true).open(folder.join(LOCK_FILE))?)?;
        let options =
            SqliteConnectOptions::new().filename(folder.join(DATABASE_FILE)).busy_timeout(Duration::from_secs(30));
        let writing = options
            .clone()
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        let pool = |size| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .test_before_acquire(false)
                .idle_timeout(None)
                .max_lifetime(None)
        };
        let disk = Disk::new(folder);
        // Opening and migrating need free space too. `erase_traces` creates the reserve again.
        drop(disk.give_up_reserve().await);
        let writing = writing.pragma("journal_size_limit", "67108864").pragma("secure_delete", "on");
        let writer = pool(1).connect_with(writing).await?;
        migrations::for_sqlite().run(&writer).await?;
        let readers = pool(4).connect_lazy_with(options.pragma("query_only", "on"));
        Ok(Self { writer, readers, disk, has_traces: AtomicBool::new(false), _lock: lock })
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
