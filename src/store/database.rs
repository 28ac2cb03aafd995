//! The two databases behind one face: a statement on its own, or a transaction.

use std::sync::Arc;

use tokio::sync::OwnedMutexGuard;

use super::error::Result;
use super::notifications::{Notice, Notices};
use super::postgres;
use super::postgres::{Outage, Postgres};
use super::sql::{Row, Statement, to_json};
use super::sqlite::Sqlite;

#[derive(Clone)]
pub struct Database {
    pub engine: Engine,
    pub notices: Arc<Notices>,
}

#[derive(Clone)]
pub enum Engine {
    Sqlite(Arc<Sqlite>),
    Postgres(Arc<Postgres>),
}

/// The pieces of SQL that differ.
pub struct Dialect {
    /// In milliseconds since 1970.
    pub now: &'static str,
    /// Ends a SELECT that locks its rows, and passes over those that another transaction holds.
    pub skip_locked: &'static str,
    /// Ends a SELECT whose rows may not be deleted until the commit.
    pub keep: &'static str,
}

/// It is rolled back if it is dropped.
pub struct Transaction {
    open: Open,
    notices: Arc<Notices>,
    announced: Vec<Notice>,
    /// Its place in this process's lines for the turn.
    places: Vec<OwnedMutexGuard<()>>,
}

enum Open {
    Sqlite(sqlx::Transaction<'static, sqlx::Sqlite>, Arc<Sqlite>),
    Postgres(sqlx::Transaction<'static, sqlx::Postgres>, Outage, Arc<Postgres>),
}

impl Database {
    pub fn dialect(&self) -> Dialect {
        match self.engine {
            // It has one writer, and so no rows to lock.
            Engine::Sqlite(_) => {
                Dialect { now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)", skip_locked: "", keep: "" }
            }
            Engine::Postgres(_) => Dialect {
                now: "CAST(extract(epoch FROM statement_timestamp()) * 1000 AS BIGINT)",
                skip_locked: "FOR UPDATE SKIP LOCKED",
                keep: "FOR KEY SHARE",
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
        let open = match &self.engine {
            // A deferred transaction that reads and then writes fails at once if another writer got in between.
            Engine::Sqlite(sqlite) => Open::Sqlite(sqlite.writer.begin_with("BEGIN IMMEDIATE").await?, sqlite.clone()),
            Engine::Postgres(postgres) => {
                let (transaction, outage) = postgres.begin().await?;
                Open::Postgres(transaction, outage, postgres.clone())
            }
        };
        Ok(Transaction { open, notices: Arc::clone(&self.notices), announced: Vec::new(), places: Vec::new() })
    }

    /// Begins with [`Transaction::take_turn`].
    pub async fn begin_in_turn(&self) -> Result<Transaction> {
        let place = match &self.engine {
            Engine::Sqlite(_) => None,
            Engine::Postgres(postgres) => Some(postgres::first_in(&postgres.line_to_begin).await?),
        };
        let mut transaction = self.begin().await?;
        transaction.places.extend(place);
        transaction.take_turn().await?;
        Ok(transaction)
    }

    /// Runs a write that must work on a full disk too.
    pub async fn with_reserve<T, F: Future<Output = Result<T>>>(&self, write: impl Fn() -> F) -> Result<T> {
        match &self.engine {
            Engine::Sqlite(sqlite) => sqlite.with_reserve(write).await,
            Engine::Postgres(_) => write().await,
        }
    }

    /// Runs a delete, and then erases what it leaves behind.
    pub async fn erasing<T, F: Future<Output = Result<T>>>(&self, delete: impl Fn() -> F) -> Result<T> {
        let deleted = self.with_reserve(delete).await?;
        if let Engine::Sqlite(sqlite) = &self.engine {
            sqlite.erase_traces().await;
        }
        Ok(deleted)
    }
}

impl Transaction {
    pub async fn run(&mut self, statement: Statement) -> Result<Vec<Row>> {
        match &mut self.open {
            Open::Sqlite(transaction, _) => statement.on_sqlite(transaction).await,
            Open::Postgres(transaction, outage, _) => outage.guard(statement.on_postgres(transaction)).await,
        }
    }

    /// Waits until no other replica's transaction has the turn, and keeps it to the end. What is checked from here on
    /// stays true until the commit, and items that are added commit in the order of their cursors.
    ///
    /// A transaction that has the turn must not wait for a job's row, whose holder may be waiting for the turn.
    pub async fn take_turn(&mut self) -> Result<()> {
        if let Open::Postgres(_, _, postgres) = &self.open {
            self.places.push(postgres::first_in(&postgres.line_for_turn).await?);
            self.run(postgres::take_turn()).await?;
        }
        Ok(())
    }

    pub fn announce(&mut self, notice: Notice) {
        self.announced.push(notice);
    }

    /// Commits a write that adds something, unless it would leave no room for a delete.
    pub async fn commit_growth(mut self) -> Result<()> {
        if let Open::Sqlite(transaction, sqlite) = &mut self.open {
            sqlite.check_room(transaction).await?;
        }
        self.commit().await
    }

    pub async fn commit(self) -> Result<()> {
        match self.open {
            Open::Sqlite(transaction, _) => {
                transaction.commit().await?;
                self.announced.into_iter().for_each(|notice| self.notices.deliver(notice));
                Ok(())
            }
            Open::Postgres(mut transaction, outage, _) => {
                let commit = async {
                    for notice in &self.announced {
                        postgres::notify(to_json(notice)?).on_postgres(&mut transaction).await?;
                    }
                    Ok(transaction.commit().await?)
                };
                outage.guard(commit).await
            }
        }
    }
}
