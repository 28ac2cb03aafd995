//! A data folder's database, copied into an empty PostgreSQL with every id and cursor kept.

use std::path::Path;
use std::time::Duration;

use futures_util::TryStreamExt;
use itertools::Itertools;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row, SqlitePool};

use super::error::OpenError;
use super::sql::{ROWS_PER_STATEMENT, Value, sql, to_json};
use super::{DatabaseUrl, Notification, Store, back_up, postgres, sqlite};

/// Each table comes after those that its foreign keys refer to.
const TABLES: [&str; 15] = [
    "datasets",
    "dataset_order",
    "dataset_chunks",
    "dataset_terms",
    "jobs",
    "job_events",
    "job_predictions",
    "job_terms",
    "models",
    "model_terms",
    "training_rows",
    "drift_references",
    "drift_counts",
    "aliases",
    "alias_moves",
];

/// Copies in one transaction, and leaves the folder unchanged. Returns each table's name and number of rows.
pub async fn copy_to_postgres(folder: &Path, url: &DatabaseUrl) -> Result<Vec<(&'static str, usize)>, OpenError> {
    // Keep servers out: writes that one acknowledged from here on would be missing from the copy.
    let _held = sqlite::lock_folder(folder)?;
    let scratch = tempfile::tempdir()?;
    back_up(folder, scratch.path()).await?;
    let mut target = postgres::connect_and_migrate(url).await?;
    // Opening migrates the backup, puts its running jobs back in the queue, and clears its unfinished uploads.
    Store::in_folder(scratch.path(), Duration::ZERO).await?.close().await;
    let source = sqlite::Sqlite::open(scratch.path()).await?;
    let copied = copy_tables(&source.readers, &mut target).await;
    source.close().await;
    copied
}

async fn copy_tables(source: &SqlitePool, target: &mut PgConnection) -> Result<Vec<(&'static str, usize)>, OpenError> {
    let mut transaction = target.begin().await?;
    sql("SET LOCAL synchronous_commit = on").on_postgres(&mut transaction).await?;
    sql(format!("LOCK TABLE {} IN EXCLUSIVE MODE", TABLES.join(", "))).on_postgres(&mut transaction).await?;
    // This table has its one row even in a new database.
    sql("DELETE FROM dataset_order").on_postgres(&mut transaction).await?;
    for table in TABLES {
        if !sql(format!("SELECT 1 FROM {table} LIMIT 1")).on_postgres(&mut transaction).await?.is_empty() {
            return Err(format!("the database is not empty: it has rows in {table}").into());
        }
    }
    let mut copied = Vec::new();
    for table in TABLES {
        copied.push((table, copy_table(source, &mut transaction, table).await?));
    }
    let sequences: Vec<(String, i64)> =
        sqlx::query_as("SELECT name, seq FROM sqlite_sequence WHERE seq > 0").fetch_all(source).await?;
    for (table, last) in sequences {
        let resume = sql("SELECT setval(pg_get_serial_sequence($1, 'seq'), $2)").bind(table).bind(last);
        resume.on_postgres(&mut transaction).await?;
    }
    sql(format!("ANALYZE {}", TABLES.join(", "))).on_postgres(&mut transaction).await?;
    postgres::notify(to_json(&Notification::MISSED)?).on_postgres(&mut transaction).await?;
    transaction.commit().await?;
    // Index-only scans need a vacuumed table. If this fails, autovacuum does it later.
    sqlx::raw_sql(AssertSqlSafe(format!("VACUUM {}", TABLES.join(", ")))).execute(target).await.ok();
    Ok(copied)
}

async fn copy_table(source: &SqlitePool, target: &mut PgConnection, table: &str) -> Result<usize, OpenError> {
    let describe = sqlx::query_as("SELECT name, type FROM pragma_table_info($1)").bind(table);
    let columns: Vec<(String, String)> = describe.fetch_all(source).await?;
    let names = columns.iter().map(|(name, _)| name).join(", ");
    let insert = sql(format!("INSERT INTO {table} ({names}) VALUES"));
    let values = |row: SqliteRow| {
        let value = |(index, (_, kind)): (usize, &(String, String))| match kind.as_str() {
            "INTEGER" => row.try_get(index).map(Value::Integer),
            "BLOB" => row.try_get(index).map(Value::Bytes),
            _ => row.try_get(index).map(Value::Text),
        };
        columns.iter().enumerate().map(value).collect::<Result<Vec<_>, _>>()
    };
    // A row of any other table may take megabytes.
    let at_once = if table.ends_with("_terms") || table == "job_events" { ROWS_PER_STATEMENT } else { 1 };
    let select = sqlx::query(AssertSqlSafe(format!("SELECT {names} FROM {table}")));
    let mut batches = select.try_map(values).fetch(source).try_chunks(at_once);
    let mut count = 0;
    while let Some(rows) = batches.try_next().await.map_err(|failed| failed.1)? {
        count += rows.len();
        insert.clone().rows(rows).on_postgres(target).await?;
    }
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn no_table_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let source = sqlite::Sqlite::open(folder.path()).await.unwrap();
        let select = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB '*sql*' ORDER BY name";
        let tables: Vec<String> = sqlx::query_scalar(select).fetch_all(&source.readers).await.unwrap();
        assert_eq!(tables, TABLES.into_iter().sorted().collect_vec());
    }
}
