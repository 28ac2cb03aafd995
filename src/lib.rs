//! Hyperplain trains classifiers small enough to read. The program serves them over HTTP, and this
//! library trains and predicts in your own process.
//!
//! ```
//! use hyperplain::{Model, Table};
//!
//! let table = Table::read(include_bytes!("../samples/iris.csv"))?;
//! let model = table.train("species").set("features", ["petal_length", "petal_width"]).set("params.max_terms", 4).run()?;
//! println!("{}", model.rules());
//!
//! let saved = model.to_json();
//! let prediction = Model::from_json(&saved)?.predict(&[("petal_length", "1.4"), ("petal_width", "0.2")])?;
//! assert_eq!(prediction.label, "setosa");
//! # Ok::<(), hyperplain::Error>(())
//! ```

#![warn(missing_docs)]
#![forbid(unsafe_code)]

// Nothing names the crate, which exists only to be linked.
#[cfg(all(feature = "bundled-cbc", not(feature = "system-cbc")))]
extern crate cbc_src;

mod api;
mod child;
mod cli;
mod decimal;
mod document;
mod jobs;
mod learn;
mod library;
mod model;
mod notice;
mod parallel;
mod render;
mod separate;
mod store;
mod table;
#[cfg(test)]
mod testing;

pub use cli::run_cli;
pub use library::{Error, Model, Prediction, Table, Training};
