//! A statement and its rows, for either database. Parameters are `$1`, `$2`…, and are whole numbers, text or bytes.

use std::borrow::Cow;

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::postgres::PgRow;
use sqlx::query::Query;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Database, Decode, Encode, PgConnection, Postgres, Row as _, Sqlite, SqliteConnection, Type};

use super::error::Result;
use crate::record::{DatasetId, JobId, ModelId};

/// This many rows of any of our tables stay within both databases' limits on a statement's parameters.
pub const ROWS_PER_STATEMENT: usize = 500;

/// PostgreSQL needs the type even of a null.
#[derive(Clone)]
pub enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! values {
    ($($kind:ty => $variant:ident by $convert:expr,)*) => {$(
        impl From<$kind> for Value {
            fn from(value: $kind) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$kind>> for Value {
            fn from(value: Option<$kind>) -> Self {
                Self::$variant(value.map($convert))
            }
        }
    )*};
}

values! {
    i64 => Integer by i64::from,
    bool => Integer by i64::from,
    usize => Integer by |count| i64::try_from(count).unwrap_or(i64::MAX),
    String => Text by String::from,
    &str => Text by String::from,
    DatasetId => Text by |id| id.to_string(),
    JobId => Text by |id| id.to_string(),
    ModelId => Text by |id| id.to_string(),
    Vec<u8> => Bytes by Vec::from,
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

#[derive(Clone)]
pub struct Statement {
    text: Cow<'static, str>,
    values: Vec<Value>,
    /// Whether a connection caches the prepared statement.
    is_cached: bool,
}

/// To rule out SQL injection, `text` must hold nothing that a user wrote. Bind such values.
pub fn sql(text: impl Into<Cow<'static, str>>) -> Statement {
    Statement { text: text.into(), values: Vec::new(), is_cached: true }
}

impl Statement {
    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    /// Adds text that ends with a new parameter.
    pub fn and(self, text: &str, value: impl Into<Value>) -> Self {
        let number = self.values.len() + 1;
        self.then(&format!("{text} ${number}")).bind(value)
    }

    pub fn then(mut self, text: &str) -> Self {
        self.text.to_mut().extend([" ", text]);
        self
    }

    /// Adds `($1, $2), ($3, $4)…`, for an INSERT or, with one row, for an IN.
    pub fn rows<R: IntoIterator<Item: Into<Value>>>(mut self, rows: impl IntoIterator<Item = R>) -> Self {
        let mut parameter = |value: R::Item| {
            self.values.push(value.into());
            format!("${}", self.values.len())
        };
        let text =
            rows.into_iter().map(|row| format!("({})", row.into_iter().map(&mut parameter).join(", "))).join(", ");
        // Long lists come in too many lengths to cache a statement for each.
        self.is_cached &= self.values.len() <= 32;
        self.then(&text)
    }

    /// Has the statement planned for its own values. PostgreSQL may use a generic plan for a cached one.
    pub fn uncached(self) -> Self {
        Self { is_cached: false, ..self }
    }

    fn query<D>(self) -> Query<'static, D, D::Arguments>
    where
        D: Database + sqlx::database::HasStatementCache,
        Option<i64>: Type<D> + for<'q> Encode<'q, D>,
        Option<String>: Type<D> + for<'q> Encode<'q, D>,
        Option<Vec<u8>>: Type<D> + for<'q> Encode<'q, D>,
    {
        let query = sqlx::query(AssertSqlSafe(self.text)).persistent(self.is_cached);
        self.values.into_iter().fold(query, |query, value| match value {
            Value::Integer(integer) => query.bind(integer),
            Value::Text(text) => query.bind(text),
            Value::Bytes(bytes) => query.bind(bytes),
        })
    }

    /// Every row is fetched, since a statement commits only at its end.
    pub async fn on_sqlite(self, connection: &mut SqliteConnection) -> Result<Vec<Row>> {
        Ok(self.query::<Sqlite>().fetch_all(connection).await?.into_iter().map(Row::Sqlite).collect())
    }

    pub async fn on_postgres(self, connection: &mut PgConnection) -> Result<Vec<Row>> {
        Ok(self.query::<Postgres>().fetch_all(connection).await?.into_iter().map(Row::Postgres).collect())
    }
}

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Row {
    pub fn get<'r, T>(&'r self, column: &str) -> Result<T>
    where
        T: Decode<'r, Sqlite> + Type<Sqlite> + Decode<'r, Postgres> + Type<Postgres>,
    {
        Ok(match self {
            Self::Sqlite(row) => row.try_get(column)?,
            Self::Postgres(row) => row.try_get(column)?,
        })
    }

    pub fn flag(&self, column: &str) -> Result<bool> {
        Ok(self.get::<i64>(column)? != 0)
    }

    pub fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        Ok(serde_json::from_str(self.get::<Option<&str>>(column)?.unwrap_or("null"))?)
    }

    /// Reads a text column into a type that deserializes from a JSON string, such as an id or an enum.
    pub fn text<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        Ok(serde_json::from_value(self.get::<Option<String>>(column)?.into())?)
    }
}
