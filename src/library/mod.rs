//! The public API: training and predicting in this process, with no server and no database.
//!
//! Whatever is public here stays in every later release. The commands on files use nothing else.

mod adjusting;
mod error;
mod evaluating;
mod fields;
mod model;
mod predictions;
mod read_options;
mod screening;
mod table;
mod training;

pub use adjusting::Adjusting;
pub use error::Error;
pub use evaluating::{Evaluating, Evaluation};
pub use model::Model;
pub use predictions::{PredictOptions, Prediction, Predictions};
pub use read_options::ReadOptions;
pub use screening::{Screen, Screened};
pub use table::Table;
pub use training::{Cancellation, Trained, Training};
