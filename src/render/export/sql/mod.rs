//! One SELECT that adds a label, and what else is asked for, to each row of a table.

mod cells;
mod dialect;
mod moments;
mod printer;
mod query;

pub use dialect::SqlDialect;
pub use query::{SqlOptions, sql};
