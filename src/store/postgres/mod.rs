//! PostgreSQL, which any number of replicas share.
//!
//! One connection listens for notifications, and is pinged when it is quiet. When it fails, the database counts as
//! down: every statement fails at once, until a new pool and a new listening connection are open.

mod settings;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use sqlx::postgres::PgListener;
use sqlx::{ConnectOptions, Connection, PgConnection, PgPool, Transaction};
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::error::{OpenError, Result, StoreError};
use super::migrations;
use super::notifications::{Notification, Notifier};
use super::sql::{Row, Statement, sql};

use settings::LONGEST_WAIT;
pub use settings::PostgresSettings;

const CHANNEL: &str = "hyperplain";
/// The key of the advisory lock that serves as the write lock: "hyperpln" in ASCII.
const WRITE_LOCK: i64 = 0x6879_7065_7270_6c6e;
const PING_EVERY: Duration = Duration::from_secs(1);
/// A database that does not answer within this time counts as down.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(4);
const RECONNECT_EVERY: Duration = Duration::from_millis(250);
/// The database may have been started together with the replica.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Postgres {
    settings: PostgresSettings,
    connections: RwLock<Connections>,
    closing: CancellationToken,
    /// Lets one session at a time wait for the write lock. If this process froze, each of its waiting sessions would
    /// get the lock in turn, and block all replicas until its timeout.
    pub lock_queue: Arc<Mutex<()>>,
    /// Transactions that need the write lock from the start queue here first, so that they wait without a connection.
    pub begin_queue: Arc<Mutex<()>>,
}

/// The connections from one outage to the next.
#[derive(Clone)]
struct Connections {
    pool: PgPool,
    outage: Outage,
    since: Instant,
}

#[derive(Clone, Default)]
pub struct Outage(CancellationToken);

impl Outage {
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let done = self.0.run_until_cancelled(Box::pin(work)).await;
        done.unwrap_or_else(|| Err(StoreError::Unavailable("the connection is lost".to_owned())))
    }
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

/// Connects without a pool, which would hide the cause of a failure and retry with a growing backoff.
async fn connect(settings: &PostgresSettings) -> Result<PgConnection, sqlx::Error> {
    timeout(RESPONSE_TIMEOUT, settings.options.connect()).await.map_err(std::io::Error::from)?
}

/// Creates or migrates the tables. sqlx holds a lock meanwhile, so replicas may start together.
pub async fn connect_and_migrate(settings: &PostgresSettings) -> Result<PgConnection, OpenError> {
    let deadline = Instant::now() + STARTUP_TIMEOUT;
    let mut connection = loop {
        let connected = match connect(settings).await {
            // A failed handshake is an `Io` error. This one comes before it, even where its text says "peer".
            Err(sqlx::Error::Tls(cause)) => {
                return Err(format!("the URL's sslmode, sslrootcert, sslcert or sslkey cannot be used: {cause}").into());
            }
            other => other.map_err(StoreError::from),
        };
        match connected {
            Err(StoreError::Unavailable(_)) if Instant::now() < deadline => sleep(RECONNECT_EVERY).await,
            Err(StoreError::Unavailable(cause)) => return Err(format!("no connection to PostgreSQL: {cause}").into()),
            connected => break connected?,
        }
    };
    let encoding: String = sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut connection).await?;
    if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
        return Err(format!("the database's encoding is {encoding}. Create one with UTF8").into());
    }
    migrations::for_postgres().run(&mut connection).await?;
    Ok(connection)
}

async fn listen(settings: &PostgresSettings) -> Result<(Connections, PgListener), sqlx::Error> {
    let pool = settings.pool();
    let listening = async {
        let mut listener = PgListener::connect_with(&pool).await?;
        listener.eager_reconnect(false);
        listener.listen(CHANNEL).await.map(|()| listener)
    };
    let listener = timeout(RESPONSE_TIMEOUT, listening).await.map_err(std::io::Error::from)??;
    Ok((Connections { pool, outage: Outage::default(), since: Instant::now() }, listener))
}

/// Passes notifications on until the connection fails, and returns the cause.
async fn relay(mut listener: PgListener, notifier: &Notifier) -> String {
    loop {
        match timeout(PING_EVERY, listener.try_recv()).await {
            // A newer replica may send a kind that this one does not know.
            Ok(Ok(Some(received))) => {
                notifier.send(serde_json::from_str(received.payload()).unwrap_or(Notification::MISSED)).ok();
            }
            Ok(Ok(None)) => return "it closed the connection".to_owned(),
            Ok(Err(error)) => return error.to_string(),
            Err(_) => match timeout(RESPONSE_TIMEOUT, sqlx::query("SELECT 1").execute(&mut listener)).await {
                Ok(Ok(_)) => {}
                Ok(Err(error)) => return error.to_string(),
                Err(_) => return "it does not answer".to_owned(),
            },
        }
    }
}

impl Postgres {
    pub async fn open(settings: PostgresSettings, notifier: Notifier) -> Result<Arc<Self>, OpenError> {
        connect_and_migrate(&settings).await?.close().await?;
        let (connections, listener) = listen(&settings).await?;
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
            let cause = relay(listener, &notifier).await;
            if self.closing.is_cancelled() {
                return;
            }
            self.connections().outage.0.cancel();
            tracing::error!(cause, "the database is down");
            let connections;
            (connections, listener) = self.reconnect().await;
            *self.connections.write() = connections;
            notifier.send(Notification::MISSED).ok();
            tracing::info!("the database is back");
        }
    }

    async fn reconnect(&self) -> (Connections, PgListener) {
        let mut last_cause = String::new();
        loop {
            let attempt = async {
                connect(&self.settings).await?.close().await?;
                listen(&self.settings).await
            };
            match attempt.await.map_err(|error| error.to_string()) {
                Ok(connected) => return connected,
                Err(cause) if cause == last_cause => {}
                Err(cause) => {
                    tracing::warn!(cause, "the database cannot be reached");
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
        let Connections { outage, since, .. } = self.connections();
        (!outage.0.is_cancelled()).then(|| since.elapsed())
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
        outage.0.run_until_cancelled(pool.close()).await;
    }
}
