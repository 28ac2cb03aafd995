//! A model with its id and its origin.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::clock::now;
use super::ids::{JobId, ModelId};
use super::mean_points::note_mean_points;
use super::proof::Proof;
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode};
use crate::learn::request::Algorithm;
use crate::learn::{Request, Trained, TrainingSummary};
use crate::model::{Basis, Definition, Rule};
use crate::table::Profile;
use crate::validate::{Metrics, TestSchema};

#[derive(Clone)]
pub struct ModelRecord {
    pub id: ModelId,
    pub created_at: String,
    pub definition: Definition,
    pub origin: Origin,
}

// It is stored, so a new field needs a default.
/// Where a model came from.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Origin {
    pub job_id: Option<JobId>,
    /// The model that this one was refitted, adjusted or edited from.
    pub parent_id: Option<ModelId>,
    /// As it was submitted. A refit's also has what it took from its parent, and an adjusted model's what was changed.
    pub request: Request,
    /// The hash of the file that the model was trained on.
    pub dataset_sha256: String,
    pub dataset_name: Option<String>,
    /// For a refit: where its ranges come from. One of version 0.2.0 does not tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ranges: Option<RangeOrigin>,
    /// The hash of the file to which its risks were last recalibrated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recalibrated_on: Option<String>,
    /// The version of hyperplain that trained it, whose defaults filled in the request.
    pub trained_by: String,
    /// Null for a model that was edited after training, or adjusted where its training rows were not at hand.
    pub metrics: Option<Metrics>,
    /// Null for a model that was edited, trained by version 0.1.0, or adjusted so that training rows got other answers.
    pub proof: Option<Proof>,
    /// The training rows in figures, and the candidate columns. An edited model has none, nor one of version 0.2.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub training_summary: Option<TrainingSummary>,
    pub warnings: Vec<Warning>,
    /// Whether the model was posted, not trained here. All else in its origin is then its sender's word.
    #[serde(default)]
    pub imported: bool,
}

/// How a card came by its ranges.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RangeOrigin {
    /// The hash of the file on which training chose them, if that is known.
    pub dataset_sha256: Option<String>,
    /// Whether a person changed them afterwards.
    pub were_edited: bool,
}

/// The file that a model was trained on.
#[derive(Clone)]
pub struct Source {
    pub sha256: String,
    pub name: Option<String>,
}

impl ModelRecord {
    /// A record with a new id and the present time.
    pub fn new(definition: Definition, origin: Origin) -> Self {
        Self { id: ModelId::random(), created_at: now(), definition, origin }
    }

    /// As it was stored or saved. Version 0.1.0 counted every weighted row once, and did not say so.
    pub fn recalled(id: ModelId, created_at: String, mut definition: Definition, mut origin: Origin) -> Self {
        // Version 0.2.0 also called a model optimal if only the bounds on its points had met.
        let may_be_proven =
            origin.request.chosen_algorithm() == Algorithm::Hyperplane || origin.request.has_exact_growth();
        origin.proof.iter_mut().for_each(|proof| proof.proven_optimal &= may_be_proven);
        if definition.basis == Basis::Rows && origin.request.weight_column.is_some() {
            definition.basis = Basis::WeightedRows;
        }
        origin.metrics.iter().for_each(|metrics| note_mean_points(&mut definition, &metrics.by_line));
        Self { id, created_at, definition, origin }
    }

    /// Its size, as its algorithm counts it.
    pub fn terms(&self) -> usize {
        self.origin.request.chosen_algorithm().terms(&self.definition)
    }

    /// Drops all that was measured on the model before the edit.
    pub fn mark_as_edited(&mut self) {
        let message = "The model's file was edited after training, so its counts, metrics and warnings were dropped. \
            Its probabilities were not measured for it. Refit it, or evaluate it on a dataset, before you rely on it.";
        self.origin.request.weight_kind = self.origin.request.weight_kind_of(&self.definition);
        self.definition.mark_as_edited();
        self.origin.metrics = None;
        self.origin.proof = None;
        self.origin.training_summary = None;
        self.origin.parent_id = Some(self.id);
        self.origin.warnings = vec![Warning::new(WarningCode::EditedModel, message)];
    }

    /// The card that a refit starts from: this one, with the request's `characteristics` if it has any.
    pub fn edited_by(mut self, request: &Request) -> Result<Self, Refusal> {
        let (Rule::Card(card), Some(edited)) = (&mut self.definition.rule, &request.characteristics) else {
            return Ok(self);
        };
        card.characteristics.clone_from(edited);
        let checked = self.definition.complete().and_then(|()| self.definition.check());
        checked.map_err(|fault| Refusal::new(ErrorCode::InvalidParameter, format!("characteristics: {fault}.")))?;
        self.mark_as_edited();
        Ok(self)
    }

    /// What a refit of this model inherits.
    pub fn range_origin(&self) -> RangeOrigin {
        let Origin { request, dataset_sha256, ranges, .. } = &self.origin;
        let own = || RangeOrigin {
            dataset_sha256: request.refit.is_none().then(|| dataset_sha256.clone()),
            were_edited: false,
        };
        let earlier = ranges.clone().unwrap_or_else(own);
        RangeOrigin { were_edited: earlier.were_edited || self.definition.basis == Basis::Edited, ..earlier }
    }

    /// How to read another table in order to score this model on it.
    pub fn test_schema(&self) -> TestSchema<'_> {
        TestSchema::new(&self.definition, self.origin.request.weights_of(&self.definition))
    }

    /// A request to refit this model on a table with these columns, with all that it inherits.
    pub fn refit_request(&self, request: Request, columns: &[Profile]) -> Result<Request, Refusal> {
        Request { refit: Some(self.id.to_string()), ..request }.inheriting(
            &self.definition,
            &self.origin.request,
            columns,
        )
    }

    /// `ranges` are those of the parent, if this is a refit.
    pub fn trained(
        trained: &Trained,
        job_id: Option<JobId>,
        request: Request,
        source: Source,
        ranges: Option<RangeOrigin>,
    ) -> Self {
        let origin = Origin {
            job_id,
            parent_id: request.refit.as_ref().and_then(|id| id.parse().ok()).map(ModelId),
            request,
            dataset_sha256: source.sha256,
            dataset_name: source.name,
            ranges,
            recalibrated_on: None,
            proof: Proof::new(trained),
            trained_by: env!("CARGO_PKG_VERSION").to_owned(),
            metrics: Some(trained.metrics.clone()),
            training_summary: Some(trained.summary.clone()),
            warnings: trained.warnings.clone(),
            imported: false,
        };
        Self::new(trained.model.clone(), origin)
    }
}
