//! Every SQL statement. A write that has returned is on disk.
//!
//! The same statements run on SQLite and on PostgreSQL. `database.rs` holds what differs.

mod aliases;
mod cells;
mod copy;
mod database;
mod datasets;
mod drift;
mod error;
mod idempotency;
mod jobs;
mod lists;
mod migrations;
mod models;
mod notifications;
mod postgres;
mod retention;
mod sql;
mod sqlite;
mod training_rows;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use database::{Database, Engine};
use error::Result;
use notifications::Notifier;

pub use aliases::{Alias, Precondition};
pub use copy::copy_to_postgres;
pub use datasets::{Dataset, DatasetSummary, StoredTable};
pub use drift::{Day, DayCounts, Reference};
pub use error::{OpenError, StoreError};
pub use idempotency::Idempotency;
pub use jobs::{Attempt, Event, Heartbeat, Job, JobOutcome, JobSummary, LeaseStatus, Status};
pub use lists::{Filter, LONGEST_FILTER, Order, Page, PageRequest};
pub use notifications::{Invalidation, Notification, Subscription};
pub use postgres::DatabaseUrl;
pub use sqlite::{back_up, has_database};
pub use training_rows::TrainingRows;

/// A subscriber that falls further behind has missed some.
const NOTIFICATIONS_KEPT: usize = 1024;

#[derive(Clone)]
pub struct Store {
    database: Database,
    /// How long a worker keeps its job without a heartbeat.
    pub lease: Duration,
}

impl Store {
    /// Creates or migrates the folder's database, and clears up after a crash.
    pub async fn in_folder(folder: &Path, lease: Duration) -> Result<Self, OpenError> {
        let sqlite = Arc::new(sqlite::Sqlite::open(folder).await?);
        let database =
            Database { engine: Engine::Sqlite(Arc::clone(&sqlite)), notifier: Notifier::new(NOTIFICATIONS_KEPT) };
        let store = Self { database, lease };
        // This process holds the folder's lock, so the holder of every lease is gone.
        store.database.with_reserve(|| store.end_all_leases()).await?;
        store.clean_up().await;
        sqlite.erase_traces().await;
        store.recover_jobs(&[]).await?;
        Ok(store)
    }

    /// Creates or migrates the tables.
    pub async fn on_postgres(url: DatabaseUrl, connections: u32, lease: Duration) -> Result<Self, OpenError> {
        let notifier = Notifier::new(NOTIFICATIONS_KEPT);
        let postgres = postgres::Postgres::open(url, connections, lease, notifier.clone()).await?;
        Ok(Self { database: Database { engine: Engine::Postgres(postgres), notifier }, lease })
    }

    pub async fn close(&self) {
        match &self.database.engine {
            Engine::Sqlite(sqlite) => sqlite.close().await,
            Engine::Postgres(postgres) => postgres.close().await,
        }
    }

    /// Whether other processes may use the same database.
    pub fn is_shared(&self) -> bool {
        matches!(self.database.engine, Engine::Postgres(_))
    }

    /// How long the database has been reachable. None during an outage.
    pub fn up_for(&self) -> Option<Duration> {
        match &self.database.engine {
            Engine::Sqlite(_) => Some(Duration::MAX),
            Engine::Postgres(postgres) => postgres.up_for(),
        }
    }

    pub fn subscribe(&self) -> Subscription {
        Subscription(self.database.notifier.subscribe())
    }

    /// SQL for the expiry of a lease that starts now, and lasts `times` as long as a job's.
    fn lease_end(&self, times: u32) -> String {
        format!("{} + {}", self.database.dialect().now, (self.lease * times).as_millis())
    }
}
