//! Growth as in the paper's Algorithm 2: each neuron is the best one for the rows that are still wrong.

use itertools::Itertools;

use super::hidden::Unit;
use super::path::Path;
use super::search::NeuronSearch;
use crate::learn::TrainError;
use crate::learn::growth::Limits;
use crate::learn::weights::WeightScale;
use crate::separate::Monitor;

/// Goes on from the path's first card.
pub fn grow(path: &mut Path, search: &NeuronSearch, limits: Limits) -> Result<(), TrainError> {
    let problem = path.problem;
    let mut hidden = path.best.hidden.clone();
    let mut card = (!hidden.units.is_empty()).then(|| path.best.output.card.clone());
    for step in (1..).take_while(|&step| (step == 1 && limits.owes_a_step) || !search.stage.should_stop()) {
        let is_wrong = |pattern: u32, weight: i64| {
            card.as_ref().is_none_or(|card| card.is_positive(hidden.pattern(pattern as usize)) != (weight > 0))
        };
        let rows = hidden.pattern_of_row.iter().zip(problem.signed_weights);
        let weights = rows.map(|(&pattern, &weight)| if is_wrong(pattern, weight) { weight } else { 0 }).collect_vec();
        let scale =
            WeightScale { total: weights.iter().map(|weight| weight.abs()).sum(), ..problem.sample.weights.scale };
        let max_terms = limits.max_terms.saturating_sub(hidden.terms());
        if scale.total == 0 || max_terms == 0 || hidden.units.len() >= limits.max_lines {
            break;
        }
        let best = search.run(&weights, scale, max_terms, step)?;
        let unit = best.pair.unwrap_or(best.single).neuron.map(|neuron| Unit::new(problem, neuron.condition, false));
        // The opposite of an earlier neuron is always optimal here, and adds nothing.
        let Some(unit) = unit.filter(|unit| !hidden.repeats(unit)) else { break };
        hidden = hidden.with(problem, unit);
        card = Some(path.record(hidden.clone(), step)?);
    }
    Ok(())
}
