//! A consistent copy of the database, taken while a server may be writing to it.

use std::fs::File;
use std::io::{Error, ErrorKind};
use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use super::DATABASE_FILE;
use crate::store::error::{OpenError, result_code};

const SQLITE_READONLY: i32 = 8;
const SQLITE_CANTOPEN: i32 = 14;

pub async fn back_up(folder: &Path, destination: &Path) -> Result<(), OpenError> {
    let source = folder.join(DATABASE_FILE);
    let copy = destination.join(DATABASE_FILE);
    let partial = destination.join("backup.partial");
    if !source.exists() {
        return Err(Error::new(ErrorKind::NotFound, "the data folder holds no database").into());
    }
    if copy.exists() {
        return Err(Error::new(ErrorKind::AlreadyExists, "the destination already holds a database").into());
    }
    std::fs::create_dir_all(destination)?;
    // The copy gets its real name only once it is whole and on disk.
    let file = File::create(&partial)?;
    let name = std::path::absolute(&partial)?
        .into_os_string()
        .into_string()
        .map_err(|_| Error::other("the destination's path is not UTF-8"))?;
    let copied = match copy_into(SqliteConnectOptions::new().filename(&source).read_only(true), &name).await {
        Err(error) if needs_writable_folder(&error) => copy_by_way_of(destination, &source, &name).await,
        copied => copied.map_err(Into::into),
    };
    if let Err(error) = copied {
        std::fs::remove_file(&partial)?;
        return Err(error);
    }
    file.sync_all()?;
    std::fs::rename(&partial, &copy)?;
    #[cfg(unix)]
    File::open(destination)?.sync_all()?;
    Ok(())
}

async fn copy_into(source: SqliteConnectOptions, name: &str) -> Result<(), sqlx::Error> {
    let mut connection = source.connect().await?;
    sqlx::query("VACUUM INTO ?").bind(name).execute(&mut connection).await?;
    connection.close().await
}

/// With no server running, a reader must create the write-ahead log's index file beside the database.
fn needs_writable_folder(error: &sqlx::Error) -> bool {
    matches!(result_code(error), Some((SQLITE_READONLY | SQLITE_CANTOPEN, _)))
}

/// Copies the database and its log to a folder that can be written to, and reads them there.
async fn copy_by_way_of(folder: &Path, source: &Path, name: &str) -> Result<(), OpenError> {
    let scratch = tempfile::tempdir_in(folder)?;
    let log = source.with_file_name(format!("{DATABASE_FILE}-wal"));
    let files = [source, &log];
    let states = || files.map(|file| file.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok())));
    let before = states();
    for file in files.into_iter().filter(|file| file.exists()) {
        // `fs::copy` would keep the source's permissions.
        let mut copy = File::create(scratch.path().join(file.file_name().unwrap_or_default()))?;
        std::io::copy(&mut File::open(file)?, &mut copy)?;
    }
    if states() != before {
        return Err(Error::other("the database changed while it was copied; try again").into());
    }
    Ok(copy_into(SqliteConnectOptions::new().filename(scratch.path().join(DATABASE_FILE)), name).await?)
}
