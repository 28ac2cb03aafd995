//! One SELECT that adds a label, and what else is asked for, to each row of a table.

mod cells;
mod dialect;
mod moments;
mod printer;
mod query;

pub use dialect::SqlDialect;
#[cfg(test)]
pub(super) use printer::Sql;
pub use query::{SqlOptions, sql};
