//! The flags that say where a server stores its data, and for how long.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Args;

use crate::jobs::Retention;
use crate::store::{PostgresSettings, Store, has_database};

#[derive(Args)]
#[command(next_help_heading = "Storage")]
pub struct StorageFlags {
    /// The folder of the database. It is created if need be.
    #[arg(long, env = "HYPERPLAIN_DATA_DIR", default_value = super::DEFAULT_DATA_DIR)]
    data_dir: PathBuf,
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

impl StorageFlags {
    /// None if the server uses PostgreSQL.
    pub fn folder(&self) -> Option<&Path> {
        self.database_url.is_none().then_some(&self.data_dir)
    }

    pub fn retention(&self) -> Retention {
        Retention { jobs: self.keep_jobs_days, datasets: self.keep_datasets_days }
    }

    pub async fn open(&self) -> anyhow::Result<Store> {
        let lease = Duration::from_secs(self.lease_s.into());
        let folder = self.data_dir.display();
        let Some(url) = &self.database_url else {
            let opened = Store::in_folder(&self.data_dir, lease).await;
            return opened.with_context(|| format!("the data folder {folder} cannot be opened"));
        };
        if has_database(&self.data_dir) {
            tracing::warn!(%folder, "this data folder is not used. `hyperplain copy` moves one to PostgreSQL");
        }
        let settings = PostgresSettings::new(url).context("--database-url")?;
        Store::on_postgres(settings, self.database_connections, lease).await.context("the database cannot be opened")
    }
}
