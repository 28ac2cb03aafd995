//! A job's clock and its numbered searches: the link between the solvers and the observer.

mod search;

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use search::{Search, Translated};

use super::progress::{LossBounds, Observer, Progress, Scope, StopReason};
use super::weights::WeightScale;
use crate::child::ChildProgram;
use crate::diagnostics::{Warning, WarningCode};
use crate::separate::milp::{self, CbcError};
use crate::separate::{Bounds, Examples, Monitor, Outcome, Separator, Termination, Weight};

/// What a job needs from the program around it.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub observer: &'a dyn Observer,
    /// The time limit counts from here.
    pub began: Instant,
    /// For CBC.
    pub child_program: &'a ChildProgram,
    /// Whether to count the training rows, for drift to be measured against.
    pub keeps_reference: bool,
}

pub struct Run<'a> {
    environment: Environment<'a>,
    pub seed: u64,
    searches: AtomicU32,
    best_accuracy: Mutex<Option<f64>>,
    /// How often a stage was found to be past its deadline. A rise shows that the clock cut some work short.
    late_checks: AtomicU64,
    warnings: Mutex<Vec<Warning>>,
}

/// One part of a run, with its own share of the time.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub run: &'a Run<'a>,
    pub deadline: Instant,
    pub fold: Option<usize>,
    pub class: Option<&'a str>,
    /// Whether this is an inner trial, of which the observer hears nothing.
    pub is_silent: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interruption {
    TimeLimit,
    Cancel,
}

/// How a run ended.
pub struct RunSummary {
    pub progress: Progress,
    pub stop_reason: StopReason,
    pub warnings: Vec<Warning>,
}

/// How a search ended.
#[derive(Clone, Debug)]
pub struct SearchResult {
    pub progress: Progress,
    pub ending: Termination,
    /// For a search that counts errors: the fewest that any answer makes.
    dual: Option<Weight>,
}

/// Passes on a cancel, and nothing else.
struct Muted<'a>(&'a dyn Observer);

impl Observer for Muted<'_> {
    fn observe(&self, _: Progress) {}

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

impl SearchResult {
    /// For answers that may score some rows, of this weight, in a way that the search did not try. At best they get all
    /// of those right, and the other rows as the search's best answer does.
    pub fn with_free_rows(self, weight: Weight) -> Self {
        Self { dual: self.dual.map(|dual| (dual - weight).max(0)), ..self }
    }
}

impl<'a> Run<'a> {
    pub fn new(environment: Environment<'a>, seed: u64) -> Self {
        Self {
            environment,
            seed,
            searches: AtomicU32::new(0),
            best_accuracy: Mutex::new(None),
            late_checks: AtomicU64::new(0),
            warnings: Mutex::default(),
        }
    }

    pub fn stage(&self, time_limit: Duration) -> Stage<'_> {
        Stage { run: self, deadline: self.environment.began + time_limit, fold: None, class: None, is_silent: false }
    }

    pub fn is_cancelled(&self) -> bool {
        self.environment.observer.is_cancelled()
    }

    /// Does the work, and says whether the clock or a cancel cut any of it short.
    pub fn watching<T>(&self, work: impl FnOnce() -> T) -> (T, Option<Interruption>) {
        let before = self.late_checks.load(Relaxed);
        let done = work();
        let interruption = match self.late_checks.load(Relaxed) {
            _ if self.is_cancelled() => Some(Interruption::Cancel),
            after if after > before => Some(Interruption::TimeLimit),
            _ => None,
        };
        (done, interruption)
    }

    pub fn has_warned(&self, code: WarningCode) -> bool {
        self.warnings.lock().iter().any(|warning| warning.code == code)
    }

    /// Keeps the first warning of each code.
    pub fn warn(&self, code: WarningCode, message: impl Into<String>) {
        let mut warnings = self.warnings.lock();
        if warnings.iter().all(|warning| warning.code != code) {
            warnings.push(Warning::new(code, message));
        }
    }

    /// Tells the observer of the last search behind the model, and sums up the run.
    pub fn close(self, last: &SearchResult, accuracy: Option<f64>) -> RunSummary {
        let progress = Progress { best_accuracy: accuracy, ..self.restated(last) };
        self.environment.observer.observe(progress.clone());
        let reason = match last.ending {
            _ if self.is_cancelled() => StopReason::Cancelled,
            _ if self.late_checks.load(Relaxed) > 0 => StopReason::TimeLimit,
            Termination::Tolerance => StopReason::Tolerance,
            Termination::Converged | Termination::Stopped => StopReason::Converged,
        };
        RunSummary { progress, stop_reason: reason, warnings: self.warnings.into_inner() }
    }

    /// Tells the observer how many resamples are done. No other search may follow.
    pub fn report_resamples(&self, last: &SearchResult, done: usize) {
        let best_accuracy = *self.best_accuracy.lock();
        let progress = Progress { resamples: Some(done), best_accuracy, proven_optimal: false, ..self.restated(last) };
        self.environment.observer.observe(progress);
    }

    /// Events never go back, so a search gets a new number if others came after it.
    fn restated(&self, last: &SearchResult) -> Progress {
        let latest = self.searches.load(Relaxed);
        let search = latest + u32::from(last.progress.search != latest);
        Progress { elapsed_s: self.elapsed_s(), search, ..last.progress.clone() }
    }

    fn elapsed_s(&self) -> f64 {
        self.environment.began.elapsed().as_micros() as f64 / 1e6
    }
}

impl<'a> Stage<'a> {
    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// The first of so many equal parts of the time that is left.
    pub fn share(self, parts: usize) -> Self {
        self.sparing(self.time_left() - self.time_left() / parts.max(1) as u32)
    }

    /// Ends sooner, to leave time for what follows.
    pub fn sparing(self, time: Duration) -> Self {
        Self { deadline: self.deadline - time.min(self.time_left()), ..self }
    }

    /// A short time from now, even past the deadline, to finish what a search found.
    pub fn with_grace(self, time: Duration) -> Self {
        Self { deadline: self.deadline.max(Instant::now() + time), ..self }
    }

    /// Does the work as a run of its own, whose searches and warnings nobody hears of, and says what cut it short.
    pub fn unheard<T>(self, work: impl FnOnce(Stage) -> T) -> (T, Option<Interruption>) {
        let observer = Muted(self.run.environment.observer);
        let run = Run::new(Environment { observer: &observer, ..self.run.environment }, self.run.seed);
        run.watching(|| work(Stage { run: &run, ..self }))
    }

    /// Notes the training accuracy of a whole model of the job itself.
    pub fn found_model(&self, accuracy: f64) {
        if self.fold.is_none() && self.class.is_none() && !self.is_silent {
            *self.run.best_accuracy.lock() = Some(accuracy);
        }
    }

    /// A search that is over as soon as it is told of.
    pub fn report_loss(self, step: usize, bounds: LossBounds, sampled_rows: Option<usize>) -> SearchResult {
        let progress = Progress {
            elapsed_s: self.run.elapsed_s(),
            loss_bounds: Some(bounds),
            sampled_rows,
            ..self.begin(Scope::Points, step)
        };
        self.run.environment.observer.observe(progress.clone());
        SearchResult { progress, ending: Termination::Converged, dual: None }
    }

    /// For an answer whose cut-off has moved, so that it makes other errors. The dual holds for every cut-off.
    pub fn recounted(self, last: SearchResult, scale: WeightScale, errors: Weight) -> SearchResult {
        let Some(dual) = last.dual else { return last };
        let search = self.search(last.progress.scope, last.progress.step, scale, None);
        search.set_share_done(last.progress.share_done);
        search.report(Bounds { primal: errors, dual });
        search.finish(errors, last.ending)
    }

    /// For an answer with this loss that the `last` search did not try. It is never called optimal.
    pub fn with_other_loss(self, last: SearchResult, primal: f64) -> SearchResult {
        // What bounds all that were tried from below still does so when it is lowered.
        let loss_bounds = last.progress.loss_bounds.map(|known| LossBounds { primal, dual: known.dual.min(primal) });
        let Progress { scope, step, share_done, .. } = last.progress;
        let progress = Progress { elapsed_s: self.run.elapsed_s(), loss_bounds, share_done, ..self.begin(scope, step) };
        self.run.environment.observer.observe(progress.clone());
        SearchResult { progress, ..last }
    }

    fn begin(self, scope: Scope, step: usize) -> Progress {
        let search = if self.is_silent { 0 } else { self.run.searches.fetch_add(1, Relaxed) + 1 };
        let class = self.class.map(str::to_owned);
        Progress {
            elapsed_s: 0.0,
            search,
            step,
            scope,
            class,
            fold: self.fold,
            best_accuracy: None,
            bounds: None,
            loss_bounds: None,
            sampled_rows: None,
            share_done: None,
            resamples: None,
            proven_optimal: false,
        }
    }

    pub fn search(self, scope: Scope, step: usize, scale: WeightScale, step_limit: Option<Duration>) -> Search<'a> {
        Search::new(self, self.begin(scope, step), scale, step_limit)
    }

    /// Runs the paper's engine, and warns if the race between its two sides decided the answer.
    pub fn run_milp(
        &self,
        examples: &Examples,
        max_groups: usize,
        tolerance: Weight,
        wants_proof: bool,
        known: Option<Separator>,
        monitor: &dyn Monitor,
    ) -> Result<Outcome<Separator>, CbcError> {
        let settings =
            milp::Settings { program: self.run.environment.child_program, max_groups, tolerance, wants_proof };
        let raced = milp::best_separator(examples, settings, known, monitor)?;
        if raced.depends_on_timing {
            self.run.warn(
                WarningCode::TimingDecided,
                "The dual ended a search while the primal still ran, so another run may give another model within \
                 the same bounds.",
            );
        }
        Ok(raced.outcome)
    }
}

/// A stage serves as the monitor of the searches that are too small to report.
impl Monitor for Stage<'_> {
    fn report(&self, _: Bounds) {}

    fn should_stop(&self) -> bool {
        let is_late = Instant::now() >= self.deadline;
        if is_late {
            self.run.late_checks.fetch_add(1, Relaxed);
        }
        is_late || self.run.is_cancelled()
    }
}
