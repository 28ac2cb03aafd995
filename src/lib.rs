//! Hyperplain trains classifiers small enough to read, and serves them over HTTP.

#![forbid(unsafe_code)]

// Nothing names the crate, which exists only to be linked.
#[cfg(all(feature = "bundled-cbc", not(feature = "system-cbc")))]
extern crate cbc_src;

mod api;
mod cli;
mod decimal;
mod jobs;
mod learn;
mod model;
mod notice;
mod render;
mod separate;
mod store;
mod table;
#[cfg(test)]
mod testing;

pub use cli::run_cli;
