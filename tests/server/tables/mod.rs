//! Uploading and reading tables.

mod cells;
mod datasets;
mod files;
mod formats;
mod large;
