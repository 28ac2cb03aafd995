//! One numbered search, which passes a solver's bounds on to the observer.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{SearchResult, Stage};
use crate::diagnostics::WarningCode;
use crate::learn::progress::{self, LossBounds, Progress, Scope};
use crate::learn::weights::WeightScale;
use crate::separate::network::LOSS_PRECISION;
use crate::separate::{Bounds, Monitor, Termination, Weight};

/// It keeps the best of all that it is told, so bounds never move apart.
pub struct Search<'a> {
    stage: Stage<'a>,
    scale: WeightScale,
    step_deadline: Option<Instant>,
    state: Mutex<SearchState>,
}

struct SearchState {
    progress: Progress,
    /// The tightest that were reported, in whole weights.
    known: Option<Bounds>,
    /// Whether `progress` holds something that the observer has not heard.
    has_news: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(stage: Stage<'a>, progress: Progress, scale: WeightScale, step_limit: Option<Duration>) -> Self {
        let state = Mutex::new(SearchState { progress, known: None, has_news: false });
        Self { stage, scale, step_deadline: step_limit.map(|limit| Instant::now() + limit), state }
    }

    pub fn set_step(&self, step: usize) {
        self.state.lock().progress.step = step;
    }

    pub fn set_sampled_rows(&self, rows: Option<usize>) {
        self.state.lock().progress.sampled_rows = rows;
    }

    /// The next report tells of it.
    pub fn set_share_done(&self, share: Option<f64>) {
        let SearchState { progress, has_news, .. } = &mut *self.state.lock();
        let share = share.map(|share| (share * 1e4).floor() / 1e4);
        *has_news |= progress.share_done != share;
        progress.share_done = share;
    }

    /// For a search that counts no errors.
    pub fn report_loss(&self, news: LossBounds) {
        let state = &mut *self.state.lock();
        let tightest =
            |known: LossBounds| LossBounds { primal: known.primal.min(news.primal), dual: known.dual.max(news.dual) };
        let bounds = state.progress.loss_bounds.map_or(news, tightest);
        state.has_news |= state.progress.loss_bounds.replace(bounds) != Some(bounds);
        // The factor allows for the rounding of the two means.
        self.publish(state, bounds.primal - bounds.dual <= LOSS_PRECISION * (1.0 + 1e-6));
    }

    fn publish(&self, SearchState { progress, has_news, .. }: &mut SearchState, have_met: bool) {
        if std::mem::take(has_news) {
            progress.elapsed_s = self.stage.run.elapsed_s();
            progress.best_accuracy = *self.stage.run.best_accuracy.lock();
            progress.proven_optimal = have_met && progress.is_about_the_model();
            if !self.stage.is_silent {
                // The answer may yet change on its way to print, so only the job's last event calls it optimal.
                self.stage.run.environment.observer.observe(Progress { proven_optimal: false, ..progress.clone() });
            }
        }
    }

    /// Ends a search that counts no errors.
    pub fn finish_loss(self, ending: Termination) -> SearchResult {
        let progress = self.state.into_inner().progress;
        let ending = if progress.proven_optimal { Termination::Converged } else { ending };
        SearchResult { progress, ending, dual: None }
    }

    /// Ends the search on the errors that its printed answer makes.
    pub fn finish(self, errors: Weight, ending: Termination) -> SearchResult {
        let known = self.state.lock().known.unwrap_or(Bounds { primal: errors, dual: 0 });
        let Progress { scope, step, .. } = self.state.lock().progress;
        if errors > known.primal {
            // The answer lost rows on its way to print. Its own bounds need a search of their own.
            let recount = self.stage.search(scope, step, self.scale, None);
            recount.report(Bounds { primal: errors, dual: known.dual });
            return recount.finish(errors, ending);
        }
        self.report(Bounds { primal: errors, dual: known.dual });
        SearchResult {
            progress: self.state.into_inner().progress,
            ending: if errors == known.dual { Termination::Converged } else { ending },
            dual: Some(known.dual),
        }
    }
}

impl Monitor for Search<'_> {
    fn report(&self, news: Bounds) {
        let state = &mut *self.state.lock();
        let bounds = state
            .known
            .map_or(news, |known| Bounds { primal: known.primal.min(news.primal), dual: known.dual.max(news.dual) });
        debug_assert!(bounds.dual <= bounds.primal, "a false bound: {bounds:?}");
        state.has_news |= state.known.replace(bounds) != Some(bounds);
        if matches!(state.progress.scope, Scope::Network | Scope::Hyperplane | Scope::Cover) {
            self.stage.found_model(self.scale.accuracy(bounds.primal));
        }
        state.progress.bounds = Some(progress::Bounds::scaled(bounds, self.scale));
        self.publish(state, bounds.gap() == 0);
    }

    fn should_stop(&self) -> bool {
        if self.stage.should_stop() {
            return true;
        }
        let is_late = self.step_deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late {
            self.stage.run.warn(
                WarningCode::StepTimeLimit,
                "A search ran out of its `step_time_limit_s` and kept its best answer, so another run may give \
                 another model.",
            );
        }
        is_late
    }
}

/// Passes a solver's bounds on, after putting them in the terms of a wider search.
pub struct Translated<'a, F> {
    pub monitor: &'a dyn Monitor,
    pub translate: F,
}

impl<F: Fn(Bounds) -> Bounds + Sync> Monitor for Translated<'_, F> {
    fn report(&self, bounds: Bounds) {
        self.monitor.report((self.translate)(bounds));
    }

    fn should_stop(&self) -> bool {
        self.monitor.should_stop()
    }
}
