//! What is stored of a job that has ended, with a model or without.

use std::sync::Arc;

use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode};
use crate::learn::{StopReason, Trained};
use crate::record::{ModelRecord, RangeOrigin, Source};
use crate::store::{Job, JobOutcome, JobSummary, Reference, Status, StoreError};
use crate::validate::RowDigest;

fn short_of_processor(trained: &Trained, processor_s: f64) -> Option<Warning> {
    let elapsed_s = trained.progress.elapsed_s;
    let message = format!(
        "The job ran out of time after {elapsed_s:.2} s, in which it trained for only {processor_s:.2} s of one core. \
         Raise `time_limit_s`, or train when the machine is less busy."
    );
    let was_starved = trained.stop_reason == StopReason::TimeLimit && elapsed_s >= 1.0 && processor_s < elapsed_s / 2.0;
    was_starved.then(|| Warning::new(WarningCode::ShortOfProcessor, message))
}

/// What a model keeps of the job's inputs.
pub struct Provenance {
    pub source: Source,
    pub row_digest: RowDigest,
    /// For a refit.
    pub ranges: Option<RangeOrigin>,
}

pub fn with_model(job: &Job, provenance: Provenance, mut trained: Trained, processor_s: Option<f64>) -> JobOutcome {
    trained.warnings.extend(processor_s.and_then(|processor_s| short_of_processor(&trained, processor_s)));
    let Provenance { source, row_digest, ranges } = provenance;
    let model = ModelRecord::trained(&trained, Some(job.id), job.request.clone(), source, ranges);
    JobOutcome {
        status: if trained.stop_reason == StopReason::Cancelled { Status::Cancelled } else { Status::Succeeded },
        summary: JobSummary {
            stop_reason: Some(trained.stop_reason),
            model_id: Some(model.id),
            error: None,
            warnings: trained.warnings,
            progress: Some(trained.progress),
            metrics: Some(trained.metrics),
            processor_s,
            promotion: None,
        },
        model: Some(Arc::new(model)),
        evidence: trained.evidence,
        reference: trained.reference.map(|distribution| Reference { dataset_id: job.dataset_id, distribution }),
        row_digest: Some(row_digest),
        held_out: trained.held_out,
        events: Vec::new(),
    }
}

pub fn failed(job: &Job, error: Refusal) -> JobOutcome {
    JobOutcome {
        status: Status::Failed,
        summary: JobSummary { error: Some(error), progress: None, ..job.summary.clone() },
        model: None,
        evidence: None,
        reference: None,
        row_digest: None,
        held_out: None,
        events: Vec::new(),
    }
}

pub fn to_refusal(error: StoreError) -> Refusal {
    match error.code() {
        code @ ErrorCode::InternalError => Refusal::new(code, format!("The store failed: {error}")),
        code => Refusal::new(code, error.to_string()),
    }
}

pub fn panicked() -> Refusal {
    Refusal::new(ErrorCode::InternalError, "Training hit a fault in hyperplain. The server's log has the details.")
}
