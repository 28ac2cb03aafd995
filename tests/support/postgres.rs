//! A database of its own for each test server, if TEST_DATABASE_URL names a PostgreSQL on which to make them.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

pub struct Database {
    name: String,
    /// Of the database from which this one is made and dropped.
    home: String,
}

fn run(url: &str, statement: String) -> Result<(), sqlx::Error> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut connection = PgConnection::connect(url).await?;
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
        connection.close().await
    })
}

impl Database {
    pub fn if_asked_for() -> Option<Self> {
        let home = std::env::var("TEST_DATABASE_URL").ok()?;
        let name = format!("test_{}", uuid::Uuid::now_v7().simple());
        run(&home, format!("CREATE DATABASE {name}")).unwrap();
        Some(Self { name, home })
    }

    pub fn url(&self) -> String {
        format!("{}{}dbname={}", self.home, if self.home.contains('?') { '&' } else { '?' }, self.name)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let dropped = run(&self.home, format!("DROP DATABASE {} WITH (FORCE)", self.name));
        assert!(dropped.is_ok() || std::thread::panicking(), "{dropped:?}");
    }
}
