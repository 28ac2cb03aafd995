//! A job's progress, as the API shows it.

use serde::Serialize;
use utoipa::ToSchema;

use crate::learn::Progress;

/// The state of one search, with what its bounds cover.
#[derive(Serialize, ToSchema)]
#[schema(as = Progress)]
pub struct ProgressView {
    #[serde(flatten)]
    #[schema(inline)]
    progress: Progress,
    /// All that the bounds speak of, for people.
    covers: String,
}

impl From<Progress> for ProgressView {
    fn from(mut progress: Progress) -> Self {
        // Releases up to 0.2.0 stored it for any search whose bounds met.
        progress.proven_optimal &= progress.is_about_the_model();
        Self { covers: progress.covers(), progress }
    }
}
