//! CPNet: threshold neurons of at most two features, grown one at a time under an exact output layer.
//!
//! By default `refit` takes the neurons from `growth`, to which `pairs` offers sums of two columns.

mod card;
mod hidden;
mod output;
mod pairs;
mod paper;
mod path;
mod points;
mod problem;
mod refit;
mod search;
mod teacher;

use itertools::Itertools;
use rayon::prelude::*;

pub use card::one_condition_card;
use pairs::{Pairs, holds_codes};
use path::{Finished, Path};
use problem::Problem;
use search::NeuronSearch;

use super::growth::tuning::{PAIR_ROWS, Strictness};
use super::growth::{Draw, Ground, Grower, Likelihood, Limits, bin_columns};
use super::neuron::Finder;
use super::request::{Growth, Objective};
use super::run::Stage;
use super::sample::Sample;
use super::settings::CpNetSettings;
use super::{Fitted, TrainError};
use crate::decimal;
use crate::model::{ClassCard, PerClass, Rule, Scorecard};
use crate::separate::Monitor;

pub fn fit(sample: &Sample, settings: &CpNetSettings, whole_run: Stage) -> Result<Fitted, TrainError> {
    // Class weights say where to cut, and nothing about how rows rank.
    let likelihood_weights = match settings.objective {
        Objective::Errors => sample.weights.for_likelihood(&sample.labels),
        Objective::LogLoss => sample.weights.frequencies.clone(),
    };
    let seed = whole_run.run.seed;
    let cards = sample.task.cards();
    let draw = (!settings.is_exact()).then(|| Draw::for_growth(sample, &likelihood_weights, cards, seed)).flatten();
    let (grown_on, weights) = draw.as_ref().map_or((sample, &likelihood_weights), |draw| (&draw.sample, &draw.weights));
    let pair_draw =
        (!settings.is_exact() && grown_on.rows() > 2 * PAIR_ROWS).then(|| Draw::of(grown_on, weights, PAIR_ROWS, seed));
    let searched_on = pair_draw.as_ref().map_or(grown_on, |draw| &draw.sample);
    let finder = Finder::new(searched_on, &settings.directions, &|| whole_run.should_stop());
    let columns = bin_columns(grown_on, weights, &settings.directions, &settings.required, whole_run);
    let are_codes: Vec<bool> = grown_on.columns.par_iter().map(holds_codes).collect();
    let places: Vec<_> = grown_on.columns.par_iter().map(|column| decimal::grid(&column.amounts())).collect();

    let grow = |class: usize, max_terms: usize, stage: Stage| {
        let signed_weights = &sample.signed_weights(class);
        let problem =
            Problem { sample, settings, class, signed_weights, likelihood_weights: &likelihood_weights, stage };
        let likelihood = &Likelihood::new(grown_on, Some(class), weights.clone());
        // Growth leaves time for the last output layer.
        let stage = stage.sparing(settings.step_time_limit.min(stage.time_left() / 8));
        let ground = Ground { sample: grown_on, likelihood, stage };
        let limits = Limits {
            max_terms,
            max_lines: settings.max_neurons,
            required: &settings.required,
            has_ramps: false,
            strictness: Strictness::for_rows(likelihood.total_weight),
            // Once the whole run is late, a search for each of many classes takes too long.
            owes_a_step: cards == 1 || !whole_run.should_stop(),
        };
        let pairs = Pairs {
            ground,
            finder: &finder,
            draw: pair_draw.as_ref(),
            settings,
            are_codes: &are_codes,
            places: &places,
            cards,
            all_rows: sample.rows(),
        };
        let grower = Grower { ground, columns: &columns, limits, pairs: Some(&pairs) };
        let base = grower.required_lines()?;
        let mut path = Path::start(&problem, &base, grown_on)?;
        match settings.growth {
            Growth::Refit => refit::grow(&mut path, grower, pairs, &base)?,
            Growth::Paper => {
                paper::grow(&mut path, &NeuronSearch { finder: &finder, settings, stage, budget: None }, limits)?
            }
        }
        path.finish()
    };
    if let Some(positive) = sample.task.positive {
        let Finished { cards, best, searched } = grow(positive, settings.max_terms, whole_run)?;
        let path = cards.into_iter().map(Rule::Scorecard).collect();
        return Ok(Fitted { rule: Rule::Scorecard(best), path, last: searched, evidence: None });
    }
    let mut by_class = Vec::new();
    let mut terms_left = settings.max_terms;
    for (class, label) in sample.task.classes.iter().enumerate() {
        let to_come = cards - class;
        let finished = grow(class, terms_left / to_come, Stage { class: Some(label), ..whole_run.share(to_come) })?;
        terms_left -= finished.best.tally.terms();
        by_class.push(finished);
    }
    Ok(one_card_each(sample, &by_class))
}

fn one_card_each(sample: &Sample, by_class: &[Finished]) -> Fitted {
    let weights = whole_class_weights(&sample.weights.by_class);
    let together = |card_of: &dyn Fn(&Finished) -> &Scorecard| {
        let cards =
            by_class.iter().zip(&weights).map(|(own, &weight)| ClassCard { tally: card_of(own).tally.clone(), weight });
        Rule::PerClass(PerClass { cards: cards.collect() })
    };
    let steps = by_class.iter().map(|own| own.cards.len()).max().unwrap_or(0);
    Fitted {
        rule: together(&|own| &own.best),
        path: (0..steps).map(|step| together(&|own| own.cards.get(step).unwrap_or(&own.best))).collect(),
        last: by_class[by_class.len() - 1].searched.clone(),
        evidence: None,
    }
}

/// In the same proportions, to within a twentieth.
fn whole_class_weights(weights: &[f64]) -> Vec<i64> {
    let least = weights.iter().copied().fold(f64::INFINITY, f64::min);
    let tenths = weights.iter().map(|weight| (10.0 * weight / least).min(1e12).round() as i64).collect_vec();
    let divisor = tenths.iter().copied().fold(0, num_integer::gcd);
    tenths.into_iter().map(|weight| weight / divisor).collect()
}
