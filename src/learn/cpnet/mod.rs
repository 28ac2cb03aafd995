//! CPNet: threshold neurons of at most two features, grown one at a time under an exact output layer.
//!
//! By default `residual_growth` takes the neurons from `growth`, to which `pairs` offers sums of two columns. `exact`
//! grows nothing, and searches all networks of some `candidates`.

mod candidates;
mod card;
mod exact;
mod hidden;
mod output;
mod pairs;
mod paper;
mod path;
mod points;
mod problem;
mod residual_growth;
mod search;
mod teacher;
mod unknown;

use itertools::{Itertools, izip};
use rayon::prelude::*;

use card::Scorecard;
pub use card::one_condition_card;
pub use exact::with_moved_rows;
use hidden::{Hidden, Unit};
use pairs::{Pairs, holds_codes};
use path::{Finished, Path};
use problem::Problem;
use search::NeuronSearch;

use super::growth::tuning::{PAIR_ROWS, Strictness};
use super::growth::{FitContext, Grower, Likelihood, Limits, Subsample, Vocabulary, bin_columns};
use super::neuron::Finder;
use super::refit::{GivenLines, sign_of};
use super::request::settings::{CpNetSettings, MOST_ADDITIVE_POINTS};
use super::request::{Growth, Objective};
use super::run::Stage;
use super::sample::Sample;
use super::{Fitted, TrainError, additive};
use crate::decimal;
use crate::model::{Card, Characteristic, ClassRisks, Condition, Output, Rule};
use crate::separate::Monitor;

/// Without `max_points`, the steps of a scale that a characteristic may span.
const STEPS_ON_A_SCALE: usize = 20;

pub fn fit(sample: &Sample, settings: &CpNetSettings, whole_run: Stage) -> Result<Fitted, TrainError> {
    let likelihood_weights = likelihood_weights(sample, settings);
    if settings.growth == Growth::Exact {
        let (class, given) = (sample.positive(), &GivenLines::default());
        let (signed_weights, likelihood_weights) = (&sample.signed_weights(class), &likelihood_weights[..]);
        return exact::fit(&Problem {
            sample,
            settings,
            class,
            signed_weights,
            likelihood_weights,
            given,
            stage: whole_run,
        });
    }
    let seed = whole_run.run.seed;
    let cards = sample.task.target.totals();
    let subsample = (!settings.has_no_budget())
        .then(|| Subsample::for_growth(sample, &likelihood_weights, cards, &settings.required, seed))
        .flatten();
    let (grown_on, weights) = subsample
        .as_ref()
        .map_or((sample, &likelihood_weights), |subsample| (&subsample.sample, &subsample.sample.weights.frequencies));
    let pair_subsample = (!settings.has_no_budget() && grown_on.rows() > 2 * PAIR_ROWS)
        .then(|| Subsample::new(grown_on, weights, PAIR_ROWS, &[], seed));
    let searched_on = pair_subsample.as_ref().map_or(grown_on, |subsample| &subsample.sample);
    let finder = Finder::new(searched_on, &settings.directions, &|| whole_run.should_stop());
    let columns = bin_columns(grown_on, weights, &settings.directions, &settings.required, whole_run);
    let are_codes: Vec<bool> = grown_on.columns.par_iter().map(holds_codes).collect();
    let places: Vec<_> = grown_on.columns.par_iter().map(|column| decimal::grid(&column.amounts())).collect();

    let grow = |class: usize, max_terms: usize, stage: Stage| {
        let signed_weights = &sample.signed_weights(class);
        let problem = Problem {
            sample,
            settings,
            class,
            signed_weights,
            likelihood_weights: &likelihood_weights,
            given: &GivenLines::default(),
            stage,
        };
        let likelihood = &Likelihood::new(grown_on, Some(class), weights.clone());
        // Growth leaves time for the last output layer.
        let stage = stage.sparing(settings.step_time_limit.min(stage.time_left() / 8));
        let context = FitContext { sample: grown_on, likelihood, stage };
        let limits = Limits {
            max_terms,
            max_lines: settings.max_neurons,
            required: &settings.required,
            vocabulary: Vocabulary::Neurons,
            strictness: Strictness::for_rows(likelihood.total_weight),
            // Once the whole run is late, a search for each of many classes takes too long.
            owes_a_step: cards == 1 || !whole_run.should_stop(),
        };
        let pairs = Pairs {
            context,
            finder: &finder,
            subsample: pair_subsample.as_ref(),
            settings,
            are_codes: &are_codes,
            places: &places,
            cards,
            all_rows: sample.rows(),
        };
        let grower = Grower { context, columns: &columns, limits, pairs: Some(&pairs) };
        let base = grower.required_lines()?;
        let mut path = Path::start(&problem, &base, grown_on)?;
        if settings.growth == Growth::Paper {
            paper::grow(&mut path, &NeuronSearch { finder: &finder, settings, stage, budget: None }, limits)?;
        } else {
            residual_growth::grow(&mut path, grower, pairs, &base)?;
        }
        path.finish()
    };
    if let Some(positive) = sample.task.target.positive() {
        let Finished { cards, best, searched } = grow(positive, settings.max_terms, whole_run)?;
        let path = cards.iter().map(Scorecard::rule).collect();
        if sample.task.scaling.is_none() {
            return Ok(Fitted { rule: best.rule(), path, last: searched, evidence: None, candidates: Vec::new() });
        }
        return Ok(Fitted { path, ..on_a_scale(sample, settings, &best.characteristics, true, whole_run) });
    }
    let mut by_class = Vec::new();
    let mut terms_left = settings.max_terms;
    for (class, label) in sample.task.target.classes().iter().enumerate() {
        let to_come = cards - class;
        let finished = grow(class, terms_left / to_come, Stage { class: Some(label), ..whole_run.share(to_come) })?;
        terms_left -= finished.best.terms;
        by_class.push(finished);
    }
    Ok(one_card_each(sample, &by_class))
}

/// Solves only the output layer. `given` has the conditions of one card, or of each class's.
pub fn fit_points(
    sample: &Sample,
    settings: &CpNetSettings,
    given: &[GivenLines],
    whole_run: Stage,
) -> Result<Fitted, TrainError> {
    if sample.task.scaling.is_some() {
        return Ok(on_a_scale(sample, settings, &given[0].characteristics, false, whole_run));
    }
    let likelihood_weights = &likelihood_weights(sample, settings);
    let solve = |class: usize, lines: &GivenLines, stage: Stage| {
        let problem = &Problem {
            sample,
            settings,
            class,
            signed_weights: &sample.signed_weights(class),
            likelihood_weights,
            given: lines,
            stage,
        };
        let unit = |condition: &Condition| {
            let turned = (sign_of(condition, &settings.directions) < 0.0).then(|| sample.opposite(condition)).flatten();
            Unit::new(problem, turned.unwrap_or_else(|| condition.clone()), false)
        };
        let hidden = Hidden::new(problem, lines.free.par_iter().map(unit).collect());
        let output = output::solve(problem, &hidden, 0, true)?;
        let best = card::build(problem, &hidden, &output.card);
        Ok::<_, TrainError>(Finished::new(problem, best, Vec::new(), output))
    };
    if let Some(positive) = sample.task.target.positive() {
        let Finished { best, searched, .. } = solve(positive, &given[0], whole_run)?;
        return Ok(Fitted {
            rule: best.rule(),
            path: Vec::new(),
            last: searched,
            evidence: None,
            candidates: Vec::new(),
        });
    }
    let of_class = |(class, label): (usize, &String)| {
        solve(class, &given[class], Stage { class: Some(label), ..whole_run.share(given.len() - class) })
    };
    Ok(one_card_each(
        sample,
        &sample.task.target.classes().iter().enumerate().map(of_class).collect::<Result<Vec<_>, _>>()?,
    ))
}

/// On a scale the points follow the odds, so they are fitted as an additive card's are.
fn on_a_scale(
    sample: &Sample,
    settings: &CpNetSettings,
    given: &[Characteristic],
    are_required: bool,
    stage: Stage,
) -> Fitted {
    let max_points = settings.max_points.map_or(STEPS_ON_A_SCALE, |points| MOST_ADDITIVE_POINTS.min(points as usize));
    additive::fit_points(sample, given, are_required, &settings.directions, max_points, stage)
}

/// Class weights say where to cut, and nothing about how rows rank.
fn likelihood_weights(sample: &Sample, settings: &CpNetSettings) -> Vec<f64> {
    match settings.objective {
        Objective::Errors => sample.weights.for_likelihood(&sample.outcomes.labels),
        Objective::LogLoss => sample.weights.frequencies.clone(),
    }
}

fn one_card_each(sample: &Sample, by_class: &[Finished]) -> Fitted {
    let weights = whole_class_weights(&sample.weights.by_class);
    let together = |card_of: &dyn Fn(&Finished) -> &Scorecard| {
        let cards = by_class.iter().map(card_of).collect_vec();
        let tables = izip!(&cards, sample.task.target.classes()).flat_map(|(card, class)| {
            card.characteristics.iter().map(|characteristic| characteristic.clone().for_class(class))
        });
        let risks = cards.iter().zip(&weights).map(|(card, &weight)| ClassRisks { weight, bands: card.bands.clone() });
        let output = Output::RiskByClass(risks.collect());
        Rule::Card(Card { start: vec![0.0; cards.len()], characteristics: tables.collect(), output })
    };
    let steps = by_class.iter().map(|own| own.cards.len()).max().unwrap_or(0);
    Fitted {
        rule: together(&|own| &own.best),
        path: (0..steps).map(|step| together(&|own| own.cards.get(step).unwrap_or(&own.best))).collect(),
        last: by_class[by_class.len() - 1].searched.clone(),
        evidence: None,
        candidates: Vec::new(),
    }
}

/// Whole numbers in the proportions of the class weights, to within a twentieth.
fn whole_class_weights(weights: &[f64]) -> Vec<i64> {
    let least = weights.iter().copied().fold(f64::INFINITY, f64::min);
    let tenths = weights.iter().map(|weight| (10.0 * weight / least).min(1e12).round() as i64).collect_vec();
    let divisor = tenths.iter().copied().fold(0, num_integer::gcd);
    tenths.into_iter().map(|weight| weight / divisor).collect()
}
