//! The CPNet paper's method: a primal MILP and a dual of two models, run concurrently on CBC.
//!
//! CBC runs in child processes, since a solve cannot be cancelled, solves in one process must not overlap, and bad
//! numbers can abort it. Its answers are checked: each hyperplane's errors are recounted and each conflict is proven
//! exactly. Only the minimality of a hitting set is trusted.

mod child;
mod dual;
#[cfg(feature = "server")]
mod models;
mod primal;
mod protocol;
#[cfg(feature = "server")]
mod worker;

use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use child::CbcError;
pub use protocol::WORKER_ARGUMENT;
#[cfg(feature = "server")]
pub use worker::serve_as_worker;

use super::{Bounds, Examples, Monitor, Outcome, Separator, Weight, warm_start};
use crate::child::ChildProgram;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub program: &'a ChildProgram,
    /// The most groups of features that the hyperplane may use. The dual ignores it.
    pub max_groups: usize,
    pub tolerance: Weight,
    /// Whether to wait for the dual once the primal has converged.
    pub wants_proof: bool,
}

/// The state shared by the primal and the dual thread. Neither uses the other's results, so each is deterministic.
struct Race<'a> {
    settings: Settings<'a>,
    monitor: &'a dyn Monitor,
    began: Instant,
    state: Mutex<RaceState>,
}

struct RaceState {
    from_primal: Separator,
    from_dual: Option<Separator>,
    dual: Weight,
    primal_ended: bool,
    dual_ended: bool,
    failed: bool,
    /// When the gap first closed. If the dual closed it, the primal gets some time to match its answer.
    dual_won_at: Option<Duration>,
}

impl RaceState {
    /// The primal's answer wins ties, so that the result does not depend on which side was quicker.
    fn best(&self) -> &Separator {
        self.from_dual.as_ref().filter(|found| found.errors < self.from_primal.errors).unwrap_or(&self.from_primal)
    }

    fn bounds(&self) -> Bounds {
        Bounds { primal: self.best().errors, dual: self.dual }
    }
}

impl Race<'_> {
    fn update(&self, change: impl FnOnce(&mut RaceState)) {
        let mut state = self.state.lock();
        change(&mut state);
        if state.bounds().gap() <= self.settings.tolerance {
            state.dual_won_at.get_or_insert(self.began.elapsed());
        }
        self.monitor.report(state.bounds());
    }

    fn is_finished(&self, state: &RaceState) -> bool {
        let primal_closed = state.from_primal.errors - state.dual <= self.settings.tolerance;
        let primal_had_its_chance =
            |won_at: Duration| state.primal_ended || self.began.elapsed() > 2 * won_at + Duration::from_secs(1);
        primal_closed
            || state.dual_won_at.is_some_and(primal_had_its_chance)
            || (state.primal_ended && (state.dual_ended || !self.settings.wants_proof))
    }

    fn should_stop(&self) -> bool {
        let state = self.state.lock();
        state.failed || self.is_finished(&state) || self.monitor.should_stop()
    }
}

pub struct RaceOutcome {
    pub outcome: Outcome<Separator>,
    /// Whether thread timing may have decided the answer, even though no deadline passed.
    pub depends_on_timing: bool,
}

/// `known` is an answer to start from, which must keep to `max_groups`.
pub fn best_separator(
    examples: &Examples,
    settings: Settings,
    known: Option<Separator>,
    monitor: &dyn Monitor,
) -> Result<RaceOutcome, CbcError> {
    let first = warm_start::initial_separator(examples, settings.max_groups, known, monitor);
    let first_errors = first.errors;
    let state = RaceState {
        from_primal: first.clone(),
        from_dual: None,
        dual: examples.unavoidable,
        primal_ended: false,
        dual_ended: false,
        failed: false,
        dual_won_at: None,
    };
    let race = Race { settings, monitor, began: Instant::now(), state: Mutex::new(state) };
    let finish = |result: Result<(), CbcError>, mark: fn(&mut RaceState)| {
        let cut_short = race.should_stop();
        race.update(|state| match &result {
            Ok(()) if cut_short => {}
            Ok(()) => mark(state),
            Err(_) => state.failed = true,
        });
        result
    };
    if !race.should_stop() {
        std::thread::scope(|scope| {
            let dual = scope.spawn(|| finish(dual::run(examples, &race), |state| state.dual_ended = true));
            let primal = finish(primal::run(examples, first, &race), |state| state.primal_ended = true);
            primal.and(dual.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
    }
    let state = race.state.lock();
    let stopped = !race.is_finished(&state) && state.bounds().gap() > settings.tolerance;
    let primal_is_final = state.primal_ended
        || state.from_primal.errors == state.dual
        || first_errors - examples.unavoidable <= settings.tolerance;
    let outcome = Outcome::new(state.best().clone(), state.bounds(), settings.tolerance, stopped);
    Ok(RaceOutcome { outcome, depends_on_timing: !stopped && !primal_is_final })
}

/// Each example's features scaled to 0..1, as in the paper. It keeps the big M small.
struct UnitBox {
    lows: Vec<f64>,
    spans: Vec<f64>,
}

impl UnitBox {
    fn new(examples: &Examples) -> Self {
        let range = |feature: usize| {
            let values = (0..examples.len()).map(|example| examples.example(example)[feature]);
            let (low, high) =
                values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
            (low, if high > low { high - low } else { 1.0 })
        };
        let (lows, spans) = (0..examples.width() - 1).map(range).unzip();
        Self { lows, spans }
    }

    fn load(&self, examples: &Examples) -> protocol::Request {
        let point = |example| {
            examples
                .example(example)
                .iter()
                .zip(&self.lows)
                .zip(&self.spans)
                .map(|((value, low), span)| (value - low) / span)
        };
        protocol::Request::Load(protocol::Instance {
            points: (0..examples.len()).flat_map(point).collect(),
            weights: examples.weights.clone(),
            groups: examples.groups.clone(),
        })
    }

    /// Converts a normal from unit-box coordinates to those of `Examples`.
    fn restore(&self, normal: &[f64]) -> Vec<f64> {
        let mut restored: Vec<f64> = normal.iter().zip(&self.spans).map(|(weight, span)| weight / span).collect();
        restored.push(normal[self.spans.len()] - super::examples::dot(&restored, &self.lows));
        restored
    }
}
