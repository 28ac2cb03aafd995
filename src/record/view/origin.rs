//! Where a model came from, as the API and the model file show it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::metrics::MetricsView;
use super::request::RequestView;
use crate::diagnostics::Warning;
use crate::record::ids::{JobId, ModelId};
use crate::record::model::Origin;
use crate::record::proof::Proof;

/// Where a model came from.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Origin)]
pub struct OriginView {
    job_id: Option<JobId>,
    /// The model that this one was refitted or edited from.
    parent_id: Option<ModelId>,
    /// As it was submitted. A refit's also has what it took from its parent.
    request: RequestView,
    /// Of the file that the model was trained on.
    dataset_sha256: String,
    dataset_name: Option<String>,
    /// The version of hyperplain that trained it, whose defaults filled in the request.
    trained_by: String,
    /// Null for a model that was edited after training.
    metrics: Option<MetricsView>,
    /// Null for a model that was edited, or trained by version 0.1.0.
    proof: Option<Proof>,
    warnings: Vec<Warning>,
    /// Whether the model was posted, not trained here. All else in its origin is then its sender's word.
    #[serde(default)]
    imported: bool,
}

impl From<Origin> for OriginView {
    fn from(origin: Origin) -> Self {
        Self {
            job_id: origin.job_id,
            request: origin.request.into(),
            dataset_sha256: origin.dataset_sha256,
            trained_by: origin.trained_by,
            metrics: origin.metrics.map(Into::into),
            warnings: origin.warnings,
            imported: origin.imported,
            parent_id: origin.parent_id,
            dataset_name: origin.dataset_name,
            proof: origin.proof,
        }
    }
}

impl From<OriginView> for Origin {
    fn from(view: OriginView) -> Self {
        Self {
            job_id: view.job_id,
            request: view.request.into(),
            dataset_sha256: view.dataset_sha256,
            trained_by: view.trained_by,
            metrics: view.metrics.map(Into::into),
            warnings: view.warnings,
            imported: view.imported,
            parent_id: view.parent_id,
            dataset_name: view.dataset_name,
            proof: view.proof,
        }
    }
}
