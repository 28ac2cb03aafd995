//! One interface to SQLite and PostgreSQL, for single statements and for transactions.

use std::sync::Arc;

use tokio::sync::OwnedMutexGuard;

use super::error::Result;
use super::notifications::{Notification, Notifier};
use super::postgres;
use super::postgres::{Outage, Postgres};
use super::sql::{Row, Statement, to_json};
use super::sqlite::Sqlite;

#[derive(Clone)]
pub struct Database {
    pub engine: Engine,
    pub notifier: Notifier,
}

#[derive(Clone)]
pub enum Engine {
    Sqlite(Arc<Sqlite>),
    Postgres(Arc<Postgres>),
}

/// The pieces of SQL that differ between the two databases.
pub struct SqlDialect {
    /// The database's clock, in milliseconds since 1970.
    pub now: &'static str,
    /// Appended to a SELECT, it locks the rows and skips those that another transaction has locked.
    pub skip_locked: &'static str,
    /// Appended to a SELECT, it keeps the rows from being deleted until the commit.
    pub lock_against_delete: &'static str,
}

/// A transaction that is dropped without a commit is rolled back.
pub struct Transaction {
    inner: Inner,
    notifier: Notifier,
    announced: Vec<Notification>,
    /// Keeps this process's other transactions from asking PostgreSQL for the write lock meanwhile.
    queue_guards: Vec<OwnedMutexGuard<()>>,
}

enum Inner {
    Sqlite(sqlx::Transaction<'static, sqlx::Sqlite>, Arc<Sqlite>),
    Postgres(sqlx::Transaction<'static, sqlx::Postgres>, Outage, Arc<Postgres>),
}

impl Database {
    pub fn dialect(&self) -> SqlDialect {
        match self.engine {
            // SQLite has a single writer, and so needs no row locks.
            Engine::Sqlite(_) => SqlDialect {
                now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
                skip_locked: "",
                lock_against_delete: "",
            },
            Engine::Postgres(_) => SqlDialect {
                now: "CAST(extract(epoch FROM statement_timestamp()) * 1000 AS BIGINT)",
                skip_locked: "FOR UPDATE SKIP LOCKED",
                lock_against_delete: "FOR KEY SHARE",
            },
        }
    }

    pub async fn read(&self, statement: Statement) -> Result<Vec<Row>> {
        match &self.engine {
            Engine::Sqlite(sqlite) => statement.on_sqlite(&mut *sqlite.readers.acquire().await?).await,
            Engine::Postgres(postgres) => postgres.run(statement).await,
        }
    }

    pub async fn write(&self, statement: Statement) -> Result<Vec<Row>> {
        match &self.engine {
            Engine::Sqlite(sqlite) => statement.on_sqlite(&mut *sqlite.writer.acquire().await?).await,
            Engine::Postgres(postgres) => postgres.run(statement).await,
        }
    }

    pub async fn begin(&self) -> Result<Transaction> {
        let inner = match &self.engine {
            // A deferred transaction that reads and then writes fails at once if another writer got in between.
            Engine::Sqlite(sqlite) => Inner::Sqlite(sqlite.writer.begin_with("BEGIN IMMEDIATE").await?, sqlite.clone()),
            Engine::Postgres(postgres) => {
                let (transaction, outage) = postgres.begin().await?;
                Inner::Postgres(transaction, outage, postgres.clone())
            }
        };
        Ok(Transaction { inner, notifier: self.notifier.clone(), announced: Vec::new(), queue_guards: Vec::new() })
    }

    /// Begins a transaction that holds the write lock from the start.
    pub async fn begin_locked(&self) -> Result<Transaction> {
        let guard = match &self.engine {
            Engine::Sqlite(_) => None,
            Engine::Postgres(postgres) => Some(postgres::wait_in_queue(&postgres.begin_queue).await?),
        };
        let mut transaction = self.begin().await?;
        transaction.queue_guards.extend(guard);
        transaction.take_write_lock().await?;
        Ok(transaction)
    }

    /// Runs a write that must work on a full disk too, if need be with SQLite's reserved space.
    pub async fn with_reserve<T, F: Future<Output = Result<T>>>(&self, write: impl Fn() -> F) -> Result<T> {
        match &self.engine {
            Engine::Sqlite(sqlite) => sqlite.with_reserve(write).await,
            Engine::Postgres(_) => write().await,
        }
    }

    /// Runs a delete, and then erases the copies of the deleted data from SQLite's log.
    pub async fn delete_and_erase<T, F: Future<Output = Result<T>>>(&self, delete: impl Fn() -> F) -> Result<T> {
        let deleted = self.with_reserve(delete).await?;
        if let Engine::Sqlite(sqlite) = &self.engine {
            sqlite.erase_traces().await;
        }
        Ok(deleted)
    }
}

impl Transaction {
    pub async fn run(&mut self, statement: Statement) -> Result<Vec<Row>> {
        match &mut self.inner {
            Inner::Sqlite(transaction, _) => statement.on_sqlite(transaction).await,
            Inner::Postgres(transaction, outage, _) => outage.guard(statement.on_postgres(transaction)).await,
        }
    }

    /// Takes the write lock, which all replicas share, until the transaction ends. Checks made under the lock stay true
    /// until the commit, and new items commit in the order of their cursors. SQLite's one writer needs no lock.
    ///
    /// To avoid a deadlock, do not lock a job's row after this: the row's holder may be waiting for the write lock.
    pub async fn take_write_lock(&mut self) -> Result<()> {
        if let Inner::Postgres(_, _, postgres) = &self.inner {
            self.queue_guards.push(postgres::wait_in_queue(&postgres.lock_queue).await?);
            self.run(postgres::take_write_lock()).await?;
        }
        Ok(())
    }

    pub fn announce(&mut self, notification: Notification) {
        self.announced.push(notification);
    }

    /// Commits a write that adds data, unless the disk would then have no room left for a delete.
    pub async fn commit_if_room(mut self) -> Result<()> {
        if let Inner::Sqlite(transaction, sqlite) = &mut self.inner {
            sqlite.check_room(transaction).await?;
        }
        self.commit().await
    }

    pub async fn commit(self) -> Result<()> {
        match self.inner {
            Inner::Sqlite(transaction, _) => {
                transaction.commit().await?;
                // Sending fails only if nobody has subscribed.
                self.announced.into_iter().for_each(|notification| drop(self.notifier.send(notification)));
                Ok(())
            }
            Inner::Postgres(mut transaction, outage, _) => {
                let commit = async {
                    for notification in &self.announced {
                        postgres::notify(to_json(notification)?).on_postgres(&mut transaction).await?;
                    }
                    Ok(transaction.commit().await?)
                };
                outage.guard(commit).await
            }
        }
    }
}
