//! A replica's connections from one outage to the next: a pool, and one that listens for notifications.
//!
//! All of them must be on one server that takes writes. Otherwise the listener would not hear what the pool and other
//! replicas commit, and caches would go stale. Whatever shows that they are not begins an outage.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sqlx::postgres::{PgListener, PgPoolOptions};
use sqlx::{Connection, PgPool};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::session::{RESPONSE_TIMEOUT, Server, connect, explained, within};
use super::url::DatabaseUrl;
use crate::store::error::{Result, StoreError};
use crate::store::notifications::{Notification, Notifier};

pub const CHANNEL: &str = "hyperplain";
/// A new listener must hear a notification on this one.
const TEST_CHANNEL: &str = "hyperplain_test";
/// The longest wait for a connection or for the write lock.
pub const LONGEST_WAIT: Duration = Duration::from_secs(15);
const PING_EVERY: Duration = Duration::from_secs(1);
/// How often a new connection finds out where the database's address leads now.
const PROBE_EVERY: Duration = Duration::from_secs(3);

/// A transaction that waited for the write lock must see what was committed meanwhile, and a commit must be durable.
const SESSION: &str = "SELECT set_config('idle_in_transaction_session_timeout', $1, false),
    set_config('lock_timeout', '15s', false),
    set_config('statement_timeout', '60s', false),
    set_config('default_transaction_isolation', 'read committed', false),
    set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)";

pub struct PoolSettings {
    pub url: DatabaseUrl,
    pub connections: u32,
    /// PostgreSQL ends a session that is idle in a transaction for so long.
    pub idle_transaction: Duration,
}

#[derive(Clone)]
pub struct Connections {
    pub pool: PgPool,
    pub outage: Outage,
    /// Since when they have worked. None while the pool has no connection and gets none, though the listener hears.
    since: Arc<Mutex<Option<Instant>>>,
    server: Arc<Server>,
}

#[derive(Clone, Default)]
pub struct Outage {
    pub begun: CancellationToken,
    cause: Arc<OnceLock<String>>,
}

impl Outage {
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let done = self.begun.run_until_cancelled(Box::pin(work)).await;
        done.unwrap_or_else(|| Err(StoreError::Unavailable(self.cause())))
    }

    fn begin(&self, cause: String) {
        self.cause.get_or_init(|| cause);
        self.begun.cancel();
    }

    pub fn cause(&self) -> String {
        self.cause.get().cloned().unwrap_or_default()
    }
}

impl Connections {
    /// The error is the cause, for the log.
    pub async fn open(settings: &PoolSettings) -> Result<(Self, PgListener), String> {
        let server = Arc::new(probe(&settings.url).await?);
        server.check(&server)?;
        let outage = Outage::default();
        let pool = pool(settings, &server, &outage);
        let listening = outage.begun.run_until_cancelled(listen(&pool, &settings.url)).await;
        let listener = listening.ok_or_else(|| outage.cause())??;
        Ok((Self { pool, outage, since: Arc::new(Mutex::new(Some(Instant::now()))), server }, listener))
    }

    pub fn up_for(&self) -> Option<Duration> {
        self.since.lock().filter(|_| !self.outage.begun.is_cancelled()).map(|since| since.elapsed())
    }

    /// Passes notifications on until an outage begins.
    pub async fn watch(&self, listener: PgListener, url: &DatabaseUrl, notifier: &Notifier) {
        tokio::select! {
            cause = self.relay(listener, notifier) => self.outage.begin(cause),
            cause = self.keep_probing(url) => self.outage.begin(cause.to_owned()),
            () = self.outage.begun.cancelled() => {}
        }
    }

    /// Pings the listener's server whenever it is quiet. Returns once that fails, with the cause.
    async fn relay(&self, mut listener: PgListener, notifier: &Notifier) -> String {
        loop {
            match timeout(PING_EVERY, listener.try_recv()).await {
                Ok(Ok(Some(received))) if received.channel() == TEST_CHANNEL => {}
                // A newer replica may send a kind that this one does not know.
                Ok(Ok(Some(received))) => {
                    notifier.send(serde_json::from_str(received.payload()).unwrap_or(Notification::MISSED)).ok();
                }
                Ok(Ok(None)) => return "it closed the connection".to_owned(),
                Ok(Err(error)) => return explained(&error),
                Err(_) => match within(RESPONSE_TIMEOUT, Server::of(&mut listener)).await {
                    Ok(server) if let Err(fault) = server.check(&self.server) => return fault.to_owned(),
                    Ok(_) => {}
                    Err(error) => return explained(&error),
                },
            }
        }
    }

    /// Open connections stay on an old primary for as long as it is up, so only a new one can tell of a switchover.
    /// A probe that cannot connect ends no open connection, since those may still work.
    async fn keep_probing(&self, url: &DatabaseUrl) -> &'static str {
        let mut last_cause = None;
        loop {
            sleep(PROBE_EVERY).await;
            // The certificates may have been renewed.
            self.pool.set_connect_options(url.fresh_options());
            match probe(url).await {
                Ok(server) if let Err(fault) = server.check(&self.server) => return fault,
                Ok(_) => last_cause = None,
                Err(cause) if last_cause.as_ref() == Some(&cause) => {}
                Err(cause) => {
                    tracing::warn!(cause, "the database takes no new connections");
                    last_cause = Some(cause);
                }
            }
            let works = last_cause.is_none() || within(PING_EVERY, Server::of(&self.pool)).await.is_ok();
            let mut since = self.since.lock();
            *since = works.then(|| since.unwrap_or_else(Instant::now));
        }
    }
}

async fn probe(url: &DatabaseUrl) -> Result<Server, String> {
    let (connection, server) = connect(url).await.map_err(|error| explained(&error))?;
    timeout(RESPONSE_TIMEOUT, connection.close()).await.ok();
    Ok(server)
}

/// A pool that gives out no connection to another server.
fn pool(settings: &PoolSettings, server: &Arc<Server>, outage: &Outage) -> PgPool {
    let shared = (settings.idle_transaction.as_millis().to_string(), Arc::clone(server), outage.clone());
    PgPoolOptions::new()
        .max_connections(settings.connections)
        .acquire_timeout(LONGEST_WAIT)
        .after_connect(move |connection, _| {
            let (idle_transaction, server, outage) = shared.clone();
            Box::pin(async move {
                if let Err(fault) = Server::of(&mut *connection).await?.check(&server) {
                    outage.begin(fault.to_owned());
                    return Err(sqlx::Error::PoolClosed);
                }
                sqlx::query(SESSION).bind(idle_transaction).execute(connection).await.map(drop)
            })
        })
        .connect_lazy_with(settings.url.fresh_options())
}

/// Behind a pooler in transaction mode, LISTEN succeeds and nothing is ever heard. So the listener is tested.
async fn listen(pool: &PgPool, url: &DatabaseUrl) -> Result<PgListener, String> {
    let listening = async {
        let mut listener = PgListener::connect_with(pool).await?;
        listener.eager_reconnect(false);
        listener.listen_all([CHANNEL, TEST_CHANNEL]).await?;
        sqlx::query("SELECT pg_notify($1, '')").bind(TEST_CHANNEL).execute(pool).await?;
        Ok(listener)
    };
    let mut listener = within(2 * url.time_to_connect(), listening).await.map_err(|error| explained(&error))?;
    // This may take another notification in the test's place. Whoever opens connections checks its caches afterwards.
    match timeout(RESPONSE_TIMEOUT, listener.try_recv()).await {
        Ok(Ok(Some(_))) => Ok(listener),
        Ok(Ok(None)) => Err("it closed the connection".to_owned()),
        Ok(Err(error)) => Err(explained(&error)),
        Err(_) => Err("its notifications do not arrive. Connect to the database itself, or to a pooler in session \
            mode"
            .to_owned()),
    }
}
