//! The growth that additive cards and CPNet share: add the line that best explains what a fit leaves over.
//!
//! Each column is binned once. Histograms of the residuals rate every candidate, and the best gets a full fit.
//! A line *pays* when it lowers the loss by more than its price, which follows what the best of so many candidates
//! would gain on noise.

mod binning;
mod candidates;
mod curvature;
mod design;
mod fit;
mod grower;
mod layer;
mod levels;
mod likelihood;
mod line;
mod pricing;
mod prior;
mod residuals;
mod risk_sets;
mod subsample;
mod threshold;
pub mod tuning;

pub use binning::{Amounts, Binned, Scale, commonest_levels};
pub use design::{Design, Slopes, Values};
pub use fit::{Effort, Fit};
pub use grower::{Grower, Limits, PairSearch, bin_columns};
pub use layer::{FitContext, Layer};
pub use levels::{Derivatives, Noise, ShrunkLevels};
pub use likelihood::{Family, Likelihood};
pub use line::{LineSpec, Shape, Vocabulary};
pub use pricing::{digits_of, thin_price};
pub use prior::Prior;
pub use residuals::Residuals;
pub use subsample::Subsample;
