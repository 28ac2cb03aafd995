//! The default growth: each neuron is sought on the residuals of a logistic fit, and kept if it pays.
//!
//! A neuron *pays* when it lowers the fit's loss by more than its price, which is about what the
//! best of so many candidates would gain on noise. The *cost* of a layer is its loss plus its prices.

use itertools::Itertools;
use rayon::prelude::*;

use super::hidden::{Hidden, Unit};
use super::{Grown, Job, least_saving};
use crate::learn::neuron::{Lead, PairGoal, Reach, Residuals};
use crate::learn::request::Engine;
use crate::learn::{TrainError, knob};
use crate::notice::quoted;
use crate::separate::Monitor;

/// Steps that may fail to pay before growth ends, since a later one can redeem them.
const LOOK_AHEAD: usize = 2;

fn cost(hidden: &Hidden) -> f64 {
    hidden.fit.loss + knob("KAPPA", 0.6) * hidden.units.iter().map(|unit| unit.price).sum::<f64>()
}

/// Whether a layer beats `base` at its full prices, which noise rarely does.
fn beats_noise(hidden: &Hidden, base: &Hidden) -> bool {
    let full_cost = |hidden: &Hidden| hidden.fit.loss + hidden.units.iter().map(|unit| unit.price).sum::<f64>();
    full_cost(hidden) + knob("GATE", 1.0) < full_cost(base)
}

pub fn grow<'a>(job: &'a Job<'a>) -> Result<Grown<'a>, TrainError> {
    let base = required_units(job)?;
    let mut grown = Grown::start(job, &base)?;
    let (mut hidden, mut kept, mut unpaid, mut step) = (base.clone(), base.clone(), 0, 0);
    let mut has_signal = false;
    while unpaid < LOOK_AHEAD && step < 2 * job.max_terms && (step == 0 || !job.growing.should_stop()) {
        let Some(reach) = job.reach(&hidden) else { break };
        step += 1;
        let residuals = hidden.residuals(job);
        let (weights, scale) = residuals.as_weights();
        let (single, pair) = job.search_neuron(&weights, scale, reach, step, knob("WORTH", 0.2))?;
        let mut leads = job.finder.single_leads(&residuals, reach);
        leads.extend(
            pair.and_then(|pair| pair.neuron)
                .iter()
                .flat_map(|pair| job.finder.pair_leads(&pair.condition, &residuals)),
        );
        let per_term =
            |gain: f64, terms: usize| if gain > 0.0 { gain / (terms as f64).powf(knob("TERMPOW", 1.0)) } else { gain };
        let Some(larger) = best_addition(job, &hidden, leads, None, per_term) else { break };
        let _ = single;
        let term_value = ((cost(&hidden) - cost(&larger)) / (larger.terms() - hidden.terms()) as f64).max(0.0);
        hidden = revisit(job, larger, term_value * knob("MU", 0.5));
        has_signal |= beats_noise(&hidden, &base);
        if (has_signal && cost(&hidden) < cost(&kept))
            || (hidden.is_perfect() && !kept.is_perfect() && hidden.terms() * 2 <= job.sample.rows())
        {
            hidden = pruned(job, hidden);
            grown.record(&hidden, step)?;
            (kept, unpaid) = (hidden.clone(), 0);
        } else {
            unpaid += 1;
        }
    }
    if has_signal {
        let mut settled = kept.clone();
        for _ in 0..knob("FINAL", 2.0) as usize {
            settled = pruned(job, exchange(job, revisit(job, settled, 0.0)));
        }
        if cost(&settled) < cost(&kept) - 1e-6 {
            grown.record(&settled, step + 1)?;
        }
    }
    Ok(grown)
}

/// The best neuron on each column that must appear.
pub fn required_units(job: &Job) -> Result<Hidden, TrainError> {
    job.settings.required.iter().try_fold(Hidden::empty(job), |hidden, &feature| {
        let mut leads = job.finder.single_leads(&hidden.residuals(job), Reach { max_terms: 1, involving: &[feature] });
        leads.sort_by(|a, b| b.promise.total_cmp(&a.promise));
        let lead = leads
            .into_iter()
            .next()
            .ok_or_else(|| TrainError::RequiredIsConstant(quoted(&job.sample.columns[feature].field.name)))?;
        Ok(hidden.with(job, Unit::new(job, lead.condition, lead.price, Some(feature))))
    })
}

/// Fits the most promising leads of each size, and keeps the one that `worth` likes best for its gain and terms.
fn best_addition(
    job: &Job,
    hidden: &Hidden,
    mut leads: Vec<Lead>,
    required_for: Option<usize>,
    worth: impl Fn(f64, usize) -> f64 + Sync,
) -> Option<Hidden> {
    let promised = |lead: &Lead| worth(lead.promise - knob("KAPPA", 0.6) * lead.price, lead.condition.terms());
    leads.sort_by(|a, b| promised(b).total_cmp(&promised(a)));
    let (small, large): (Vec<_>, Vec<_>) = leads.into_iter().partition(|lead| lead.condition.terms() == 1);
    let shortlist =
        [small, large].into_iter().flat_map(|leads| leads.into_iter().take(knob("SHORT", 4.0) as usize)).collect_vec();
    let units = shortlist.into_par_iter().map(|lead| Unit::new(job, lead.condition, lead.price, required_for));
    let fitted: Vec<Hidden> = units
        .filter(|unit| required_for.is_some() || !hidden.repeats(unit))
        .map(|unit| hidden.with(job, unit))
        .collect();
    let earned = |larger: &Hidden| worth(cost(hidden) - cost(larger), larger.terms() - hidden.terms());
    fitted.into_iter().min_by(|a, b| earned(b).total_cmp(&earned(a)))
}

/// The leads for pairs that use one of `reach`'s columns. These small searches are not reported.
fn quiet_pair_leads(job: &Job, residuals: &Residuals, reach: Reach) -> Vec<Lead> {
    if !job.has_room_for_a_pair(reach) || job.settings.engine == Engine::Milp {
        return Vec::new();
    }
    let (weights, scale) = residuals.as_weights();
    let single = job.finder.best_single(&weights, reach);
    let goal = PairGoal {
        weights: &weights,
        reach,
        single: &single,
        least_saving: least_saving(&weights, &single, knob("WORTH2", 0.08)),
        tolerance: scale.tolerance(super::NEURON_TOLERANCE),
    };
    let pair = job.finder.best_pair(goal, &job.growing).0.and_then(|pair| pair.neuron);
    pair.map_or_else(Vec::new, |pair| job.finder.pair_leads(&pair.condition, residuals))
}

/// Seeks each neuron again with the others fixed. A term that it takes or frees is worth `term_value`.
fn revisit(job: &Job, mut hidden: Hidden, term_value: f64) -> Hidden {
    let worth = |gain: f64, terms: usize| gain - term_value * terms as f64;
    for unit in hidden.units.clone().into_iter().take_while(|_| !job.growing.should_stop()) {
        let Some(index) = hidden.units.iter().position(|other| std::sync::Arc::ptr_eq(other, &unit)) else { continue };
        let others = hidden.without(job, index);
        let Some(room) = job.reach(&others) else { continue };
        let (residuals, required, own) =
            (others.residuals(job), Vec::from_iter(unit.required_for), unit.condition.features());
        let mut leads = job.finder.single_leads(&residuals, Reach { involving: &required, ..room });
        leads.extend(quiet_pair_leads(
            job,
            &residuals,
            Reach { involving: if required.is_empty() { &own } else { &required }, ..room },
        ));
        let earned = |whole: &Hidden| worth(-cost(whole), whole.terms());
        if let Some(better) = best_addition(job, &others, leads, unit.required_for, worth)
            .filter(|other| earned(other) > earned(&hidden) + 1e-3)
        {
            hidden = better;
        }
    }
    hidden
}

/// Tries neurons of one term each in the room that is left, and in place of each larger neuron.
fn exchange(job: &Job, mut hidden: Hidden) -> Hidden {
    let fill = |mut hidden: Hidden| {
        while let Some(room) = job.reach(&hidden).filter(|_| !job.growing.should_stop()) {
            let leads = job.finder.single_leads(&hidden.residuals(job), Reach { max_terms: 1, ..room });
            let Some(larger) =
                best_addition(job, &hidden, leads, None, |gain, _| gain).filter(|larger| cost(larger) < cost(&hidden))
            else {
                break;
            };
            hidden = larger;
        }
        hidden
    };
    hidden = fill(hidden);
    for index in (0..hidden.units.len()).rev() {
        if hidden.units[index].condition.terms() > 1 && hidden.units[index].required_for.is_none() {
            hidden =
                Some(fill(hidden.without(job, index))).filter(|other| cost(other) < cost(&hidden)).unwrap_or(hidden);
        }
    }
    hidden
}

/// Without the neurons that the others have made redundant.
fn pruned(job: &Job, mut hidden: Hidden) -> Hidden {
    for index in (0..hidden.units.len()).rev().filter(|_| !job.growing.should_stop()) {
        if hidden.units[index].required_for.is_none() {
            let smaller = hidden.without(job, index);
            if cost(&smaller) <= cost(&hidden) && (smaller.is_perfect() || !hidden.is_perfect()) {
                hidden = smaller;
            }
        }
    }
    hidden
}
