//! Hyperplain trains models small enough to read. The program serves them over HTTP, and this
//! library trains and predicts in your own process.
//!
//! ```
//! use hyperplain::{Model, Table};
//!
//! let table = Table::read(include_bytes!("../samples/iris.csv"))?;
//! let training = table.train("species").set("features", ["petal_length", "petal_width"]);
//! let model = training.set("params.max_terms", 4).run()?;
//! println!("{}", model.rules());
//!
//! let saved = model.to_json();
//! let prediction = Model::from_json(&saved)?.predict(&[("petal_length", "1.4"), ("petal_width", "0.2")])?;
//! assert_eq!(prediction.label, "setosa");
//! # Ok::<(), hyperplain::Error>(())
//! ```
//!
//! With `default-features = false` the crate is only this library, and builds no HTTP server, database
//! or CBC. Engine `milp` then needs the `hyperplain` program: see [`Training::cbc_program`].

#![warn(missing_docs)]
#![deny(unsafe_code)]
#![cfg_attr(
    not(feature = "server"),
    allow(dead_code, unused_imports, reason = "the lower layers also serve routes that are not built")
)]

// Nothing names the crate, which exists only to be linked.
#[cfg(all(feature = "bundled-cbc", not(feature = "system-cbc")))]
extern crate cbc_src;

#[cfg(feature = "server")]
mod api;
#[cfg(feature = "server")]
mod blocking;
mod child;
#[cfg(feature = "server")]
mod cli;
mod decimal;
mod diagnostics;
#[cfg(feature = "server")]
mod jobs;
mod lanes;
mod learn;
mod library;
mod model;
mod parallel;
mod processor;
mod record;
mod render;
mod report;
mod separate;
#[cfg(feature = "server")]
mod store;
mod table;
#[cfg(test)]
mod testing;
mod validate;

#[cfg(feature = "server")]
pub use cli::run_cli;
pub use diagnostics::ErrorCode;
pub use learn::{Bounds, LossBounds, Progress, Scope, StopReason};
pub use library::{
    Adjusting, Cancellation, Error, Evaluating, Evaluation, Model, PredictOptions, Prediction, Predictions,
    ReadOptions, Screen, Screened, Table, Trained, Training,
};
pub use model::{Baseline, HorizonRisk};
pub use render::Reason;
pub use table::{ColumnType, DateOrder, DecimalMark};
pub use validate::{
    Bootstrap, Calibration, CalibrationBand, CalibrationLine, Cutoff, Figures, GradeFigures, HorizonFigures,
    NetBenefit, RateFigures, RegressionFigures, ResampledColumn, ResampledPrediction, RiskCurve, Screening,
    SurvivalFigures,
};

/// The manual's example runs as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
