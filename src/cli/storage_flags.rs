//! The flags that say where a server stores its data, and for how long.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Args;
use tempfile::TempDir;

use crate::jobs::Retention;
use crate::store::{DatabaseUrl, Store, has_database};

#[derive(Args)]
#[command(next_help_heading = "Storage")]
pub struct StorageFlags {
    /// The folder of the database. It is created if need be.
    #[arg(long, env = "HYPERPLAIN_DATA_DIR", default_value = super::DEFAULT_DATA_DIR)]
    data_dir: PathBuf,
    /// Keeps the data in a temporary folder. When standard input closes, the server stops and deletes it. So it ends
    /// with the program that started it.
    #[arg(
        long,
        env = "HYPERPLAIN_TEMPORARY",
        value_parser = clap::builder::BoolishValueParser::new(),
        conflicts_with_all = ["data_dir", "database_url"],
    )]
    pub temporary: bool,
    /// PostgreSQL in place of the data folder, for replicas to share: postgres://USER:PASSWORD@HOST/DATABASE.
    #[arg(long, env = "HYPERPLAIN_DATABASE_URL", hide_env_values = true)]
    database_url: Option<String>,
    /// The most connections to PostgreSQL.
    #[arg(
        long,
        env = "HYPERPLAIN_DATABASE_CONNECTIONS",
        default_value_t = 10,
        value_parser = clap::value_parser!(u32).range(2..=1000),
    )]
    database_connections: u32,
    /// How long a silent worker keeps its job. Give every replica the same.
    #[arg(
        long,
        env = "HYPERPLAIN_LEASE_S",
        default_value_t = 15,
        value_parser = clap::value_parser!(u32).range(1..=86_400),
    )]
    lease_s: u32,
    /// Removes a job so many days after its end. Its model stays.
    #[arg(long, env = "HYPERPLAIN_KEEP_JOBS_DAYS", value_parser = days)]
    keep_jobs_days: Option<Duration>,
    /// Removes a dataset so many days after its upload, once no job needs it.
    #[arg(long, env = "HYPERPLAIN_KEEP_DATASETS_DAYS", value_parser = days)]
    keep_datasets_days: Option<Duration>,
}

fn days(text: &str) -> anyhow::Result<Duration> {
    let days: f64 = text.parse()?;
    ensure!(days > 0.0 && days <= 36_500.0, "use more than 0 and at most 36500, or leave it out to keep them for ever");
    Ok(Duration::from_secs_f64(days * 86_400.0))
}

/// Where a server keeps its data.
pub enum Storage {
    Folder(PathBuf),
    /// Dropping it deletes the folder.
    Temporary(TempDir),
    Postgres(Box<DatabaseUrl>),
}

impl Storage {
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Temporary(folder) => Some(folder.path()),
            Self::Postgres(_) => None,
        }
    }
}

/// Reads the URL, and has this process trust no other roots than the URL names. Call it before any thread is started.
pub fn adopt_database_url(text: &str) -> anyhow::Result<DatabaseUrl> {
    let url = DatabaseUrl::parse(text).map_err(anyhow::Error::msg).context("--database-url")?;
    if let Some(roots) = &url.roots {
        #[expect(
            unsafe_code,
            reason = "sqlx always adds the system's roots, and only these variables can replace them"
        )]
        // SAFETY: the process has one thread so far, so nothing reads the environment meanwhile.
        unsafe {
            std::env::set_var("SSL_CERT_FILE", roots);
            std::env::remove_var("SSL_CERT_DIR");
        }
    }
    Ok(url)
}

impl StorageFlags {
    /// Call it before any thread is started.
    pub fn storage(&self) -> anyhow::Result<Storage> {
        Ok(match &self.database_url {
            Some(url) => Storage::Postgres(Box::new(adopt_database_url(url)?)),
            None if self.temporary => {
                let mut folder = tempfile::Builder::new();
                #[cfg(unix)]
                folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
                Storage::Temporary(folder.prefix("hyperplain-").tempdir().context("no temporary folder can be made")?)
            }
            None => Storage::Folder(self.data_dir.clone()),
        })
    }

    pub fn retention(&self) -> Retention {
        Retention { jobs: self.keep_jobs_days, datasets: self.keep_datasets_days }
    }

    pub async fn open(&self, storage: &Storage) -> anyhow::Result<Store> {
        let lease = Duration::from_secs(self.lease_s.into());
        let path = storage.folder().unwrap_or(&self.data_dir);
        let folder = path.display();
        let Storage::Postgres(url) = storage else {
            let opened = Store::in_folder(path, lease).await;
            return opened.with_context(|| format!("the data folder {folder} cannot be opened"));
        };
        if has_database(path) {
            tracing::warn!(%folder, "this data folder is not used. `hyperplain copy` moves one to PostgreSQL");
        }
        let opened = Store::on_postgres(DatabaseUrl::clone(url), self.database_connections, lease).await;
        opened.context("the database cannot be opened")
    }
}
