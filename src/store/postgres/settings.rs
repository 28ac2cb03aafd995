//! Where PostgreSQL is, and how each session is set up.

use std::fs::File;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPool, PgPoolOptions};

use crate::store::error::OpenError;

/// sqlx ignores unknown parameters, so a misspelt `sslmode` would silently leave the certificate unchecked.
const URL_PARAMETERS: [&str; 12] = [
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "application_name",
    "options",
];
/// These files are checked first, since sqlx reports an unreadable one as a network error.
const URL_FILES: [&str; 3] = ["sslrootcert", "sslcert", "sslkey"];

/// A frozen replica holds its locks for this long, or for its lease if that is shorter.
const LONGEST_IDLE_TRANSACTION: Duration = Duration::from_secs(5);
/// The longest wait for a connection or for the write lock.
pub const LONGEST_WAIT: Duration = Duration::from_secs(15);

/// A transaction that waited for the write lock must see what was committed meanwhile, and a commit must be durable.
const SESSION: &str = "SELECT set_config('idle_in_transaction_session_timeout', $1, false),
    set_config('lock_timeout', '15s', false),
    set_config('statement_timeout', '60s', false),
    set_config('default_transaction_isolation', 'read committed', false),
    set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)";

/// The type has no `Debug`, so that the password is never logged.
#[derive(Clone)]
pub struct PostgresSettings {
    pub(super) options: PgConnectOptions,
    connections: u32,
    idle_transaction: Duration,
}

impl PostgresSettings {
    /// No error message quotes the URL, which may hold a password.
    pub fn new(url: &str) -> Result<Self, OpenError> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(OpenError::Explained("it must start with postgres://".to_owned()));
        }
        let query = url.split_once('?').map_or("", |(_, query)| query);
        if form_urlencoded::parse(query.as_bytes()).any(|(name, _)| !URL_PARAMETERS.contains(&&*name)) {
            return Err(OpenError::Explained(format!("it may have no parameters but {}", URL_PARAMETERS.join(", "))));
        }
        for (name, path) in form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| URL_FILES.contains(&&**name)) {
            File::open(&*path).map_err(|error| OpenError::Explained(format!("its {name} cannot be read: {error}")))?;
        }
        let unreadable = "it cannot be read. Check its port and its sslmode, and percent-encode the password";
        let options: PgConnectOptions = url.parse().map_err(|_| OpenError::Explained(unreadable.to_owned()))?;
        let name = options.get_application_name().unwrap_or("hyperplain").to_owned();
        Ok(Self {
            options: options.application_name(&name),
            connections: 1,
            idle_transaction: LONGEST_IDLE_TRANSACTION,
        })
    }

    pub fn for_replica(self, connections: u32, lease: Duration) -> Self {
        Self { connections, idle_transaction: lease.min(LONGEST_IDLE_TRANSACTION), ..self }
    }

    pub(super) fn pool(&self) -> PgPool {
        let idle_transaction = self.idle_transaction.as_millis().to_string();
        PgPoolOptions::new()
            .max_connections(self.connections)
            .acquire_timeout(LONGEST_WAIT)
            .after_connect(move |connection, _| {
                let session = sqlx::query(SESSION).bind(idle_transaction.clone());
                Box::pin(async move { session.execute(connection).await.map(drop) })
            })
            .connect_lazy_with(self.options.clone())
    }
}
