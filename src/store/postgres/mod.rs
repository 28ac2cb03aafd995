//! PostgreSQL, which any number of replicas share.
//!
//! During an outage every statement fails at once, until new connections are open.

mod connections;
mod session;
mod url;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use sqlx::postgres::PgListener;
use sqlx::{Connection, Transaction};
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::error::{OpenError, Result, StoreError};
use super::notifications::{Notification, Notifier};
use super::sql::{Row, Statement, sql};

pub use connections::Outage;
use connections::{CHANNEL, Connections, LONGEST_WAIT, PoolSettings};
use session::RECONNECT_EVERY;
pub use session::connect_and_migrate;
pub use url::DatabaseUrl;

/// The key of the advisory lock that serves as the write lock: "hyperpln" in ASCII.
const WRITE_LOCK: i64 = 0x6879_7065_7270_6c6e;
/// A frozen replica holds its locks for this long, or for its lease if that is shorter.
const LONGEST_IDLE_TRANSACTION: Duration = Duration::from_secs(5);

pub struct Postgres {
    settings: PoolSettings,
    connections: RwLock<Connections>,
    closing: CancellationToken,
    /// Lets one session at a time wait for the write lock. If this process froze, each of its waiting sessions would
    /// get the lock in turn, and block all replicas until its timeout.
    pub lock_queue: Arc<Mutex<()>>,
    /// Transactions that need the write lock from the start queue here first, so that they wait without a connection.
    pub begin_queue: Arc<Mutex<()>>,
}

pub async fn wait_in_queue(queue: &Arc<Mutex<()>>) -> Result<OwnedMutexGuard<()>> {
    let guard = timeout(LONGEST_WAIT, Arc::clone(queue).lock_owned()).await;
    guard.map_err(|_| StoreError::Unavailable("too many writes are waiting".to_owned()))
}

pub fn take_write_lock() -> Statement {
    sql("SELECT pg_advisory_xact_lock($1)").bind(WRITE_LOCK)
}

pub fn notify(notification: String) -> Statement {
    sql("SELECT pg_notify($1, $2)").bind(CHANNEL).bind(notification)
}

impl Postgres {
    pub async fn open(
        url: DatabaseUrl,
        connections: u32,
        lease: Duration,
        notifier: Notifier,
    ) -> Result<Arc<Self>, OpenError> {
        connect_and_migrate(&url).await?.close().await?;
        let settings = PoolSettings { url, connections, idle_transaction: lease.min(LONGEST_IDLE_TRANSACTION) };
        let (connections, listener) = Connections::open(&settings).await?;
        let postgres = Arc::new(Self {
            settings,
            connections: RwLock::new(connections),
            closing: CancellationToken::new(),
            lock_queue: Arc::default(),
            begin_queue: Arc::default(),
        });
        let connected = Arc::clone(&postgres).stay_connected(listener, notifier);
        tokio::spawn(postgres.closing.clone().run_until_cancelled_owned(connected));
        Ok(postgres)
    }

    async fn stay_connected(self: Arc<Self>, mut listener: PgListener, notifier: Notifier) {
        loop {
            let mut connections = self.connections();
            connections.watch(listener, &self.settings.url, &notifier).await;
            if self.closing.is_cancelled() {
                return;
            }
            tracing::error!(cause = connections.outage.cause(), "the database is down");
            (connections, listener) = self.reconnect().await;
            *self.connections.write() = connections;
            notifier.send(Notification::MISSED).ok();
            tracing::info!("the database is back");
        }
    }

    async fn reconnect(&self) -> (Connections, PgListener) {
        let mut last_cause = String::new();
        loop {
            match Connections::open(&self.settings).await {
                Ok(connected) => return connected,
                Err(cause) if cause == last_cause => {}
                Err(cause) => {
                    tracing::warn!(cause, "the database cannot be used");
                    last_cause = cause;
                }
            }
            sleep(RECONNECT_EVERY).await;
        }
    }

    fn connections(&self) -> Connections {
        self.connections.read().clone()
    }

    /// The time since the last connect or reconnect. None during an outage.
    pub fn up_for(&self) -> Option<Duration> {
        self.connections().up_for()
    }

    pub async fn run(&self, statement: Statement) -> Result<Vec<Row>> {
        let Connections { pool, outage, .. } = self.connections();
        outage.guard(async { statement.on_postgres(&mut *pool.acquire().await?).await }).await
    }

    pub async fn begin(&self) -> Result<(Transaction<'static, sqlx::Postgres>, Outage)> {
        let Connections { pool, outage, .. } = self.connections();
        Ok((outage.guard(async { Ok(pool.begin().await?) }).await?, outage))
    }

    pub async fn close(&self) {
        self.closing.cancel();
        let Connections { pool, outage, .. } = self.connections();
        outage.begun.run_until_cancelled(pool.close()).await;
    }
}
