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
use hidden::{Hidden, Unit};
use pairs::{Pairs, holds_codes};
use path::{Finished, Path};
use problem::Problem;
use search::NeuronSearch;

use super::growth::tuning::{PAIR_ROWS, Strictness};
use super::growth::{Draw, Ground, Grower, Likelihood, Limits, bin_columns};
use super::kept::sign_of;
use super::neuron::Finder;
use super::request::{Growth, Objective};
use super::run::Stage;
use super::sample::Sample;
use super::settings::CpNetSettings;
use super::{Fitted, TrainError};
use crate::decimal;
use crate::model::{ClassCard, PerClass, Rule, Scorecard, Test};
use crate::separate::Monitor;

pub fn fit(sample: &Sample, settings: &CpNetSettings, whole_run: Stage) -> Result<Fitted, TrainError> {
    let likelihood_weights = likelihood_weights(sample, settings);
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

/// Solves only the output layer. `kept` has the conditions of one card, or of each class's.
pub fn fit_points(
    sample: &Sample,
    settings: &CpNetSettings,
    kept: &[Vec<Test>],
    whole_run: Stage,
) -> Result<Fitted, TrainError> {
    let likelihood_weights = &likelihood_weights(sample, settings);
    let solve = |class: usize, tests: &[Test], stage: Stage| {
        let problem = &Problem {
            sample,
            settings,
            class,
            signed_weights: &sample.signed_weights(class),
            likelihood_weights,
            stage,
        };
        let unit = |test: &Test| {
            let Test::Condition(condition) = test else { return None };
            let turned = (sign_of(test, &settings.directions) < 0.0).then(|| sample.opposite(condition)).flatten();
            Some(Unit::new(problem, turned.unwrap_or_else(|| condition.clone()), true))
        };
        let hidden = Hidden::of(problem, tests.iter().filter_map(unit).collect());
        let output = output::solve(problem, &hidden, 0, true)?;
        Ok::<_, TrainError>(Finished {
            cards: Vec::new(),
            best: card::build(problem, &hidden, &output.card),
            searched: output.searched,
        })
    };
    if let Some(positive) = sample.task.positive {
        let Finished { best, searched, .. } = solve(positive, &kept[0], whole_run)?;
        return Ok(Fitted { rule: Rule::Scorecard(best), path: Vec::new(), last: searched, evidence: None });
    }
    let of_class = |(class, label): (usize, &String)| {
        solve(class, &kept[class], Stage { class: Some(label), ..whole_run.share(kept.len() - class) })
    };
    Ok(one_card_each(sample, &sample.task.classes.iter().enumerate().map(of_class).collect::<Result<Vec<_>, _>>()?))
}

/// Class weights say where to cut, and nothing about how rows rank.
fn likelihood_weights(sample: &Sample, settings: &CpNetSettings) -> Vec<f64> {
    match settings.objective {
        Objective::Errors => sample.weights.for_likelihood(&sample.labels),
        Objective::LogLoss => sample.weights.frequencies.clone(),
    }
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
