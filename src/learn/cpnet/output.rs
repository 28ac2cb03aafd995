//! The output layer: the fewest errors that the neurons allow, then whole points that make as few.

use std::time::Duration;

use itertools::Itertools;

use super::hidden::Hidden;
use super::points::{OutputWeights, PointSearch};
use super::problem::Problem;
use crate::learn::TrainError;
use crate::learn::progress::Scope;
use crate::learn::request::{Engine, Objective};
use crate::learn::run::{SearchResult, Translated};
use crate::separate::{Bounds, Examples, Hyperplane, Monitor, Termination, margin, tree};

/// The work for a layer on the way, some tens of milliseconds. Most are proven well within it.
const SHORT_EFFORT: usize = 1 << 26;
/// The default tolerance for the last layer, if that work did not prove it.
const OUTPUT_TOLERANCE: f64 = 0.001;
/// Even after the deadline, the solver's answer gets so long to move away from the rows, which lets it be rounded.
const TIME_TO_WIDEN: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct OutputLayer {
    pub card: OutputWeights,
    pub searched: SearchResult,
    pub was_kept_short: bool,
    /// Whether the points obey limits that the solvers do not know.
    pub is_constrained: bool,
}

pub fn solve(problem: &Problem, hidden: &Hidden, step: usize, is_last: bool) -> Result<OutputLayer, TrainError> {
    let settings = problem.settings;
    let scale = problem.sample.weights.scale;
    let weights = hidden.weights_by_pattern(problem);
    let bits = |unit: usize| (0..weights.len()).flat_map(|pattern| [hidden.pattern(pattern)[unit]; 2]).collect_vec();
    let features = (0..hidden.units.len()).map(bits).collect_vec();
    let points = Examples::new(features.iter().map(Vec::as_slice).collect(), weights.as_flattened());

    let search = problem.stage.search(Scope::Output, step, scale, Some(settings.step_time_limit));
    let whole = PointSearch::new(problem, hidden, &weights);
    let likeliest = whole.likeliest();
    search.report(Bounds { primal: likeliest.errors, dual: points.unavoidable });
    if settings.objective == Objective::LogLoss {
        return Ok(OutputLayer {
            searched: search.finish(likeliest.errors, Termination::Converged),
            card: likeliest,
            was_kept_short: false,
            is_constrained: false,
        });
    }

    // An answer that may break a limit is no primal bound.
    let is_constrained = whole.is_constrained();
    let monitor = Translated {
        monitor: &search,
        translate: |bounds: Bounds| if is_constrained { Bounds { primal: likeliest.errors, ..bounds } } else { bounds },
    };
    let start = points.separator_from(&Hyperplane {
        coefficients: likeliest.points.iter().map(|&points| points as f64).collect(),
        threshold: likeliest.cutoff as f64 - 0.5,
    });
    let is_short = !is_last && settings.engine == Engine::Auto;
    let tolerance = scale.tolerance(settings.tolerance.unwrap_or(if is_short { 0.0 } else { OUTPUT_TOLERANCE }));
    let max_groups = settings.max_output_weights;
    let outcome = match settings.engine {
        Engine::Auto => {
            let settings = tree::Settings {
                max_groups,
                tolerance,
                effort: is_short.then_some(SHORT_EFFORT),
                seed: problem.stage.run.seed,
            };
            tree::best_separator(&points, settings, Some(start), &monitor)
        }
        Engine::Milp => problem.stage.run_milp(&points, max_groups, tolerance, true, Some(start), &monitor)?,
    };
    monitor.report(outcome.bounds);
    let target = outcome.best.errors;
    let card = if likeliest.errors <= target {
        likeliest
    } else {
        let finishing = problem.stage.with_grace(TIME_TO_WIDEN);
        let widest = points.hyperplane(&margin::widen(&points, outcome.best, &|| finishing.should_stop()));
        whole.as_few_errors(target, &widest.coefficients, likeliest)
    };
    let was_kept_short = is_short && outcome.ending == Termination::Stopped;
    Ok(OutputLayer { searched: search.finish(card.errors, outcome.ending), card, was_kept_short, is_constrained })
}
