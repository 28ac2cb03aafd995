//! One separator with the fewest weighted training errors.

pub(super) mod evidence;

use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;

use super::cpnet::one_condition_card;
use super::neuron::{Finder, Found, PairGoal};
use super::progress::Scope;
use super::request::Engine;
use super::request::settings::HyperplaneSettings;
use super::risk::Count;
use super::rounding::Split;
use super::run::{Search, Stage};
use super::sample::{InputColumn, Sample};
use super::{Fitted, TrainError};
use crate::decimal;
use crate::model::{Comparison, Condition, Linear, Rule, WeightedInput};
use crate::separate::{Bounds, Examples, Hyperplane, Monitor, Separator, Termination, Weight, margin, tree};
use crate::table::ColumnType;

/// Time past the deadline for making the answer plain, and again for its evidence.
const GRACE: Duration = Duration::from_millis(150);

struct Separation<'a> {
    sample: &'a Sample,
    class: usize,
    weights: Vec<Weight>,
    tolerance: Weight,
    stage: Stage<'a>,
    search: Search<'a>,
}

struct Answer {
    rule: Rule,
    /// Whether it gives each row the positive class.
    predictions: Vec<bool>,
}

pub fn fit(sample: &Sample, settings: &HyperplaneSettings, stage: Stage) -> Result<Fitted, TrainError> {
    let class = sample.positive();
    let scale = sample.weights.scale;
    // A hyperplane may weigh one column where the other is missing. A neuron may not, so its bound says less.
    let is_narrower = settings.is_one_condition
        && settings.max_features == Some(2)
        && sample.columns.len() > 1
        && sample.columns.iter().any(|column| column.has_missing());
    let search = stage.search(if is_narrower { Scope::Neuron } else { Scope::Hyperplane }, 1, scale, None);
    let separation = Separation {
        sample,
        class,
        weights: sample.signed_weights(class),
        tolerance: scale.tolerance(settings.tolerance),
        stage,
        search,
    };
    let max_features = settings.max_features.unwrap_or(usize::MAX).min(sample.columns.len());
    // With two plain numbers the two kinds of rule are the same, and the search for pairs is quicker.
    let is_plain_pair = sample.columns.len() <= 2
        && sample.columns.iter().all(|column| column.field.kind == ColumnType::Number && !column.has_missing());
    let (Answer { rule, predictions }, ending) =
        if settings.is_one_condition || (is_plain_pair && settings.engine == Engine::Auto) {
            separation.one_condition(max_features)
        } else {
            separation.general(max_features, settings.engine)?
        };

    let wrong_rows = predictions
        .iter()
        .zip(&separation.weights)
        .positions(|(&is_positive, &weight)| is_positive != (weight > 0))
        .collect_vec();
    let last = separation.search.finish(wrong_rows.iter().map(|&row| separation.weights[row].abs()).sum(), ending);
    let evidence = stage.fold.is_none().then(|| {
        let model = sample.model(rule.clone());
        let is_used =
            |&feature: &usize| model.features.iter().any(|used| used.field.name == sample.columns[feature].field.name);
        let features = (0..sample.columns.len())
            .filter(|feature| max_features == sample.columns.len() || model.features.is_empty() || is_used(feature));
        evidence::gather(sample, class, &wrong_rows, &features.collect_vec(), &stage.with_grace(GRACE))
    });
    Ok(Fitted { path: Vec::new(), rule, last, evidence, candidates: Vec::new() })
}

impl Separation<'_> {
    fn best_condition(&self, finder: &Finder, max_features: usize, monitor: &dyn Monitor) -> (Found, Termination) {
        let single = finder.best_single(&self.weights, usize::MAX);
        if max_features == 1 {
            monitor
                .report(Bounds { primal: single.errors, dual: if finder.is_complete() { single.errors } else { 0 } });
            return (single, Termination::Converged);
        }
        let (pair, ending) = finder.best_pair(
            PairGoal {
                weights: &self.weights,
                single: &single,
                least_saving: 0,
                tolerance: self.tolerance,
                max_pairs: usize::MAX,
                only: None,
            },
            monitor,
        );
        (pair.unwrap_or(single), ending)
    }

    fn one_condition(&self, max_features: usize) -> (Answer, Termination) {
        let finder = Finder::new(self.sample, &[], &|| self.search.should_stop());
        let (found, ending) = self.best_condition(&finder, max_features, &self.search);
        let majority = self.weights.iter().sum::<Weight>() > 0;
        let (rule, predictions) = one_condition_card(&finder, self.class, found.neuron.as_ref(), majority);
        (Answer { rule, predictions }, ending)
    }

    fn general(&self, max_groups: usize, engine: Engine) -> Result<(Answer, Termination), TrainError> {
        let by_column: Vec<_> = (0..self.sample.columns.len())
            .into_par_iter()
            .map(|feature| self.sample.inputs(feature, usize::MAX))
            .collect();
        let groups = by_column
            .iter()
            .filter(|inputs| !inputs.is_empty())
            .scan(0, |end, inputs| {
                let start = *end;
                *end += inputs.len();
                Some(start..*end)
            })
            .collect();
        let inputs = by_column.into_iter().flatten().collect_vec();
        let examples =
            Examples::new(inputs.iter().map(|input| &input.values[..]).collect(), &self.weights).grouped(groups);
        let outcome = match engine {
            Engine::Milp => self.stage.run_milp(&examples, max_groups, self.tolerance, true, None, &self.search)?,
            Engine::Auto => {
                let known = (max_groups < self.sample.columns.len())
                    .then(|| self.best_pair_as_start(&inputs, &examples))
                    .flatten();
                tree::best_separator(
                    &examples,
                    tree::Settings { max_groups, tolerance: self.tolerance, effort: None, seed: self.stage.run.seed },
                    known,
                    &self.search,
                )
            }
        };
        self.search.report(outcome.bounds);
        let finishing = self.stage.with_grace(GRACE);
        let plane = examples.hyperplane(&margin::widen_and_thin(&examples, outcome.best, &|| finishing.should_stop()));
        drop(examples);
        Ok((self.printed(&inputs, &plane, &|| finishing.should_stop()), outcome.ending))
    }

    /// A search over subsets of the columns is slow to find what the search for pairs finds at once.
    fn best_pair_as_start(&self, inputs: &[InputColumn], examples: &Examples) -> Option<Separator> {
        if self.sample.rows() * self.sample.columns.len().pow(2) > 1 << 24 {
            return None;
        }

        let (found, _) = self.best_condition(&Finder::new(self.sample, &[], &|| false), 2, &self.stage);
        let Condition::Threshold { terms, comparison, threshold, .. } = found.neuron?.condition else { return None };
        let sign = if comparison == Comparison::AtLeast { 1.0 } else { -1.0 };
        let coefficient = |input: &InputColumn| {
            terms
                .iter()
                .find(|term| term.feature == input.input.feature() && !input.input.is_indicator())
                .map_or(0.0, |term| sign * term.coefficient)
        };
        // A whole threshold can equal a sum, and a solver's hyperplane must clear every example.
        let threshold = sign * (threshold - 1e-9 * (threshold.abs() + 1e-9));
        Some(examples.separator_from(&Hyperplane { coefficients: inputs.iter().map(coefficient).collect(), threshold }))
    }

    /// The simplest rule that gets the same rows right.
    fn printed(&self, inputs: &[InputColumn], plane: &Hyperplane, should_stop: &dyn Fn() -> bool) -> Answer {
        let (used, found): (Vec<&InputColumn>, Vec<f64>) = inputs
            .iter()
            .zip(plane.coefficients.iter().copied())
            .filter(|(_, coefficient)| *coefficient != 0.0)
            .unzip();
        let columns = used.iter().map(|input| &input.values[..]).collect_vec();
        let predict = |coefficients: &[f64], threshold: f64| -> Vec<bool> {
            let sum = |row: usize| {
                coefficients
                    .iter()
                    .zip(&columns)
                    .fold(0.0, |sum, (coefficient, column)| sum + coefficient * column[row])
            };
            (0..self.sample.rows()).into_par_iter().with_min_len(4096).map(|row| sum(row) >= threshold).collect()
        };
        let predictions = predict(&found, plane.threshold);
        if let Ok(&always) = predictions.iter().all_equal_value() {
            let finder = Finder::new(self.sample, &[], &|| true);
            return Answer { rule: one_condition_card(&finder, self.class, None, always).0, predictions };
        }
        let sides = predictions
            .iter()
            .zip(&self.weights)
            .map(|(&is_positive, &weight)| (is_positive == (weight > 0)).then_some(is_positive))
            .collect_vec();
        let places = columns.par_iter().map(|column| decimal::grid(column)).collect();
        let simplest = Split::new(&columns, places, &sides).simplest(&found, should_stop);
        let Hyperplane { coefficients, threshold } =
            simplest.unwrap_or(Hyperplane { coefficients: found, threshold: plane.threshold });

        let predictions = predict(&coefficients, threshold);
        let mut counts = [Count::default(); 2];
        predictions
            .iter()
            .enumerate()
            .for_each(|(row, &is_positive)| counts[usize::from(is_positive)].add_row(self.sample, row, self.class));
        let terms = used
            .iter()
            .zip(coefficients)
            .filter(|(_, coefficient)| *coefficient != 0.0)
            .map(|(input, coefficient)| WeightedInput { input: input.input, coefficient });
        let [risk_below, risk_above] = counts.map(Count::risk);
        Answer { rule: Rule::Linear(Linear { terms: terms.collect(), threshold, risk_below, risk_above }), predictions }
    }
}
