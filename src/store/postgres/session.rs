//! One connection to PostgreSQL: opening it, asking which server it has reached, and migrating over it.

use std::time::{Duration, Instant};

use sqlx::migrate::MigrateError;
use sqlx::{ConnectOptions, PgConnection, PgExecutor};
use tokio::time::{sleep, timeout};

use super::url::DatabaseUrl;
use crate::store::error::{OpenError, StoreError, error_message};
use crate::store::migrations;

/// A database that does not answer within this time counts as down.
pub const RESPONSE_TIMEOUT: Duration = Duration::from_secs(4);
pub const RECONNECT_EVERY: Duration = Duration::from_millis(250);
/// The database may have been started together with the replica.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(10);

/// What to do about a failed connection, by a part of its message.
const HINTS: [(&str, &str); 5] = [
    (
        "UnsupportedCertVersion",
        "A certificate is of X.509 version 1. Issue it again with an extension, such as subjectAltName, which makes \
         it version 3",
    ),
    (
        "CaUsedAsEndEntity",
        "The server presents a CA's certificate as its own. Issue it one with basicConstraints=CA:FALSE",
    ),
    ("UnknownIssuer", "No trusted root has signed the server's certificate. Give that root as sslrootcert"),
    ("not valid for name", "The server's certificate must list the URL's host in its subjectAltName"),
    ("prepared statement", "Connect to the database itself, or to a pooler in session mode"),
];

/// The server that a session is on.
#[derive(Clone)]
pub struct Server {
    /// When it started, to the microsecond. That tells it from its own copies, which share all that is stored.
    started: String,
    is_standby: bool,
    is_read_only: bool,
}

impl Server {
    pub async fn of(session: impl PgExecutor<'_>) -> Result<Self, sqlx::Error> {
        let question = "SELECT CAST(extract(epoch FROM pg_postmaster_start_time()) AS TEXT), pg_is_in_recovery(),
            current_setting('transaction_read_only') = 'on'";
        let (started, is_standby, is_read_only) = sqlx::query_as(question).fetch_one(session).await?;
        Ok(Self { started, is_standby, is_read_only })
    }

    /// Fails unless it takes writes, and is the one that the replica listens to.
    pub fn check(&self, listened_to: &Self) -> Result<(), &'static str> {
        match self {
            Self { is_standby: true, .. } => Err("it is a standby, which takes no writes. Connect to the primary"),
            Self { is_read_only: true, .. } => Err("it is read-only, as a managed one becomes when its disk is full"),
            _ if self.started != listened_to.started => Err("its address now leads to another server"),
            _ => Ok(()),
        }
    }
}

/// The error's message, and what to do about it if that is known.
pub fn explained(error: &sqlx::Error) -> String {
    let message = error_message(error);
    match HINTS.iter().find(|(part, _)| message.contains(part)) {
        Some((_, hint)) => format!("{message}. {hint}"),
        None => message,
    }
}

pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, sqlx::Error>>) -> Result<T, sqlx::Error> {
    timeout(limit, work).await.map_err(std::io::Error::from)?
}

impl DatabaseUrl {
    pub(super) fn time_to_connect(&self) -> Duration {
        self.connect_timeout.unwrap_or(RESPONSE_TIMEOUT)
    }
}

/// Connects without a pool, which would hide the cause of a failure and retry with a growing backoff.
pub async fn connect(url: &DatabaseUrl) -> Result<(PgConnection, Server), sqlx::Error> {
    let mut connection = within(url.time_to_connect(), url.fresh_options().connect()).await?;
    let server = within(RESPONSE_TIMEOUT, Server::of(&mut connection)).await?;
    Ok((connection, server))
}

/// Creates or migrates the tables. sqlx holds a lock meanwhile, so replicas may start together.
pub async fn connect_and_migrate(url: &DatabaseUrl) -> Result<PgConnection, OpenError> {
    let mut connection = wait_for_primary(url).await?;
    let encoding: String = sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut connection).await?;
    if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
        return Err(format!("the database's encoding is {encoding}. Create one with UTF8").into());
    }
    use MigrateError::{Dirty, VersionMismatch, VersionMissing};
    match migrations::for_postgres().run(&mut connection).await {
        Ok(()) => Ok(connection),
        Err(Dirty(_) | VersionMismatch(_) | VersionMissing(_)) if is_another_programs(&mut connection).await? => {
            Err("its table _sqlx_migrations is another program's. Give hyperplain a database of its own, or a \
                schema, with options=-csearch_path%3DNAME in the URL"
                .to_owned()
                .into())
        }
        Err(error) => Err(error.into()),
    }
}

async fn wait_for_primary(url: &DatabaseUrl) -> Result<PgConnection, OpenError> {
    let deadline = Instant::now() + STARTUP_TIMEOUT;
    loop {
        let cause = match connect(url).await {
            Ok((connection, server)) => match server.check(&server) {
                Ok(()) => return Ok(connection),
                Err(fault) => fault.to_owned(),
            },
            // A failed handshake is an `Io` error. This one comes before it, even where its text says "peer".
            Err(error @ sqlx::Error::Tls(_)) => {
                let cause = explained(&error);
                return Err(format!("the URL's sslmode, sslrootcert, sslcert or sslkey cannot be used: {cause}").into());
            }
            Err(error) => match (explained(&error), StoreError::from(error)) {
                (cause, StoreError::Unavailable(_)) => format!("no connection to PostgreSQL: {cause}"),
                (cause, _) => return Err(cause.into()),
            },
        };
        if Instant::now() >= deadline {
            return Err(cause.into());
        }
        sleep(RECONNECT_EVERY).await;
    }
}

/// Every database of ours has our first migration.
async fn is_another_programs(connection: &mut PgConnection) -> Result<bool, sqlx::Error> {
    let checksum = migrations::for_postgres().iter().next().map(|first| first.checksum.to_vec());
    let question = "SELECT NOT EXISTS (SELECT FROM _sqlx_migrations WHERE checksum = $1)";
    sqlx::query_scalar(question).bind(checksum).fetch_one(connection).await
}
