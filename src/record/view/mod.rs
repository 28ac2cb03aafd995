//! How users see the stored types that the API and the model file share.
//!
//! A view may be renamed, reshaped or given derived fields without a change to what is stored.

mod metrics;
mod origin;
mod params;
mod request;

pub use metrics::{MeasuredView, MetricsView};
pub use origin::OriginView;
pub use request::RequestView;
