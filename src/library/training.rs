//! A request to train on a table, and how it ended.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use serde::Serialize;

use super::error::Error;
use super::fields::{Fields, invalid};
use super::model::Model;
use super::table::Table;
use crate::child::ChildProgram;
use crate::diagnostics::Refusal;
use crate::learn::{Environment, Observer, Prepared, Progress, RefitParent, Request, StopReason};
use crate::record::ModelRecord;
use crate::table::TableSource;
use crate::validate::Overlap;

/// A request to train, made by [`Table::train`].
#[must_use]
pub struct Training<'a> {
    table: &'a Table,
    request: Fields,
    parent: Option<&'a Model>,
    child_program: ChildProgram,
    cancellation: Cancellation,
}

/// Stops a training from another thread. Its clones are all the same switch.
#[derive(Clone, Debug, Default)]
pub struct Cancellation {
    is_cancelled: Arc<AtomicBool>,
}

/// A model, and how its training ended.
#[non_exhaustive]
pub struct Trained {
    /// The best that was found.
    pub model: Model,
    /// The last search behind the model.
    pub progress: Progress,
    /// Whether training ended by itself, or was stopped.
    pub stop_reason: StopReason,
}

impl Cancellation {
    /// Training soon ends, with its best model so far.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// Whether [`Cancellation::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

impl Table {
    /// Starts a request for a model that predicts the column `target`.
    pub fn train(&self, target: &str) -> Training<'_> {
        Training {
            table: self,
            request: Fields::new().set("target", target),
            parent: None,
            child_program: ChildProgram::new("hyperplain"),
            cancellation: Cancellation::default(),
        }
    }

    /// Whether it holds rows of the file with this hash. A model's file keeps nothing else of its rows.
    pub(super) fn overlap_with(&self, sha256: Option<&str>) -> Overlap {
        if sha256 == Some(&self.source.sha256) { Overlap::whole(self.columns.rows()) } else { Overlap::Unknown }
    }
}

impl<'a> Training<'a> {
    /// Sets a field of the HTTP API's job request. A dot reaches into an object, as in `params.max_terms`.
    pub fn set(self, field: &str, value: impl Serialize) -> Self {
        Self { request: self.request.set(field, value), ..self }
    }

    /// Keeps the ranges of this card, and fits its points, risks and cut-off on the table. A refit gets no `evaluation`,
    /// since the table may hold the rows that chose those ranges.
    pub fn refit(self, parent: &'a Model) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// The `hyperplain` program that engine `milp` starts to run CBC. By default it is looked up on the PATH.
    pub fn cbc_program(self, path: impl Into<PathBuf>) -> Self {
        Self { child_program: ChildProgram::new(path), ..self }
    }

    /// Lets `cancellation` stop this training.
    pub fn cancellation(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }

    /// Trains on rayon's global pool, and blocks until the model is found or the time limit is up.
    pub fn run(self) -> Result<Model, Error> {
        self.run_with_progress(|_| {}).map(|trained| trained.model)
    }

    /// As [`Training::run`], and calls `on_progress` whenever a bound moves. The calls come from the
    /// solvers' threads, which wait for them.
    pub fn run_with_progress(self, on_progress: impl Fn(&Progress) + Sync) -> Result<Trained, Error> {
        let began = Instant::now();
        let mut request = parsed(self.request).map_err(Error)?;
        let columns = &self.table.columns;
        let edited = self.parent.map(|parent| ModelRecord::clone(&parent.record).edited_by(&request));
        let edited = edited.transpose().map_err(Error)?;
        let parent = edited.as_ref();
        if let Some(parent) = parent {
            request = parent.refit_request(request, columns.profiles()).map_err(Error)?;
        }
        let ranges = parent.map(ModelRecord::range_origin);
        let refit = parent.map(|parent| RefitParent {
            model: &parent.definition,
            metrics: parent.origin.metrics.as_ref(),
            overlap: self.table.overlap_with(parent.range_origin().dataset_sha256.as_deref()),
        });
        let prepared =
            Prepared::new(&request, refit, columns, None, u64::MAX).and_then(Prepared::unambiguous).map_err(Error)?;
        let features = prepared.load_features(columns).map_err(Error)?;
        let observer = CallbackObserver { on_progress: &on_progress, cancellation: &self.cancellation };
        let environment =
            Environment { observer: &observer, began, child_program: &self.child_program, keeps_reference: false };
        let trained = prepared.train(features, environment).map_err(Error)?;
        let record = ModelRecord::trained(&trained, None, request, self.table.source.clone(), ranges);
        Ok(Trained { model: Model { record }, progress: trained.progress, stop_reason: trained.stop_reason })
    }
}

fn parsed(fields: Fields) -> Result<Request, Refusal> {
    let request: Request = fields.parse()?;
    if request.test_dataset().is_some() {
        return Err(invalid("evaluation.dataset_id: only a server has datasets. Use folds or holdout."));
    }
    if request.refit.is_some() {
        return Err(invalid("refit: only a server has ids and aliases. Pass the model to `Training::refit`."));
    }
    if request.promote.is_some() {
        return Err(invalid("promote: only a server has aliases."));
    }
    Ok(request)
}

struct CallbackObserver<'a> {
    on_progress: &'a (dyn Fn(&Progress) + Sync),
    cancellation: &'a Cancellation,
}

impl Observer for CallbackObserver<'_> {
    fn observe(&self, progress: Progress) {
        (self.on_progress)(&progress);
    }

    fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }
}
