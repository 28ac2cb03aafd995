//! The exact search for one neuron on signed row weights.

use crate::learn::TrainError;
use crate::learn::growth::tuning::PAIR_SAVING;
use crate::learn::neuron::{Finder, Found, PairGoal};
use crate::learn::progress::Scope;
use crate::learn::request::Engine;
use crate::learn::request::settings::CpNetSettings;
use crate::learn::run::Stage;
use crate::learn::weights::WeightScale;
use crate::separate::{Bounds, Monitor, Termination, Weight};

/// The gap at which a search on a budget may end. Its weights are residuals, so it need not be exact.
const GUIDE_TOLERANCE: f64 = 0.002;

pub struct NeuronSearch<'a> {
    pub finder: &'a Finder<'a>,
    pub settings: &'a CpNetSettings,
    pub stage: Stage<'a>,
    /// Without one, the search is exact within the job's tolerance.
    pub budget: Option<Budget<'a>>,
}

#[derive(Clone, Copy)]
pub struct Budget<'a> {
    /// As in [`PairGoal`].
    pub max_pairs: usize,
    pub only: Option<&'a (dyn Fn([usize; 2]) -> bool + Sync)>,
    /// The finder's rows, if they are not all.
    pub sampled_rows: Option<usize>,
}

pub struct Best {
    pub single: Found,
    /// The best condition on two columns, if it beats the best on one.
    pub pair: Option<Found>,
}

impl NeuronSearch<'_> {
    pub fn run(
        &self,
        weights: &[Weight],
        scale: WeightScale,
        max_terms: usize,
        step: usize,
    ) -> Result<Best, TrainError> {
        let Self { finder, settings, stage, budget } = *self;
        let search = stage.search(Scope::Neuron, step, scale, Some(settings.step_time_limit));
        search.set_sampled_rows(budget.and_then(|budget| budget.sampled_rows));
        let single = finder.best_single(weights, max_terms);
        let is_over = !settings.allows_pairs || max_terms < 2;
        search.report(Bounds {
            primal: single.errors,
            dual: if is_over && finder.is_complete() { single.errors } else { 0 },
        });
        let goal = PairGoal {
            weights,
            single: &single,
            least_saving: budget.map_or(0, |_| least_saving(weights, &single)),
            tolerance: scale.tolerance(settings.tolerance.or(budget.map(|_| GUIDE_TOLERANCE)).unwrap_or(0.0)),
            max_pairs: budget.map_or(usize::MAX, |budget| budget.max_pairs),
            only: budget.and_then(|budget| budget.only),
        };
        let (pair, ending) = match settings.engine {
            _ if is_over => (None, Termination::Converged),
            Engine::Auto => finder.best_pair(goal, &search),
            Engine::Milp => finder.best_pair_by_milp(goal, stage, &search)?,
        };
        search.finish(pair.as_ref().unwrap_or(&single).errors, ending);
        Ok(Best { single, pair })
    }
}

fn least_saving(weights: &[Weight], single: &Found) -> Weight {
    let class_weight = |sign: Weight| weights.iter().map(|weight| (weight * sign).max(0)).sum::<Weight>();
    ((class_weight(1).min(class_weight(-1)) - single.errors) as f64 * PAIR_SAVING) as Weight
}
