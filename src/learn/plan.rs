//! A request checked against its dataset, as far as that is possible without training.

use std::time::Duration;

use itertools::Itertools;

use super::decision::{check_decision, check_scaling};
use super::evaluation::Evaluation;
use super::labels::{Labels, named_class};
use super::memory;
use super::recipe::Recipe;
use super::request::{Algorithm, ClassWeights, Objective, Request};
use super::roles::Roles;
use super::sample::{Sample, Task};
use super::settings::{Context, Learner, invalid, seconds, within};
use super::weights::ClassWeighting;
use crate::diagnostics::{Refusal, Warning, counted, quoted};
use crate::model::Basis;
use crate::table::{Column, ColumnType, Profile};
use crate::validate::{are_repeats, unweighted_figures};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);
/// Below this share of the rows, fewest errors is a poor guide to a class.
const RARE: f64 = 0.1;

pub struct Plan {
    pub(super) recipe: Recipe,
    pub(super) evaluation: Evaluation,
    pub(super) seed: u64,
    pub time_limit: Duration,
    pub warnings: Vec<Warning>,
    /// A generous guess at the bytes that training takes.
    pub memory: u64,
    pub(super) task: Task,
    labels: Vec<Option<u32>>,
    /// Empty for classes.
    amounts: Vec<f64>,
    row_weights: Option<Vec<f64>>,
}

impl Plan {
    /// `target`, `weight` and `parting` are the columns that `roles` names.
    pub fn check(
        request: &Request,
        columns: &[Profile],
        roles: &Roles,
        target: &Column,
        weight: Option<Column>,
        parting: Option<Column>,
    ) -> Result<Self, Refusal> {
        let time_limit = seconds("time_limit_s", request.time_limit_s)?.unwrap_or(DEFAULT_TIME_LIMIT);
        let row_weights = weight.map(|weight| check_row_weights(weight, target)).transpose()?;
        let counts = |row: usize| row_weights.as_ref().is_none_or(|weights| weights[row] > 0.0);
        let labels = if request.is_regression() {
            check_regression(request)?;
            Labels::of_an_amount(target, counts)?
        } else {
            Labels::read(target, counts)?
        };
        let features = roles.features.iter().map(|&column| &columns[column]).collect_vec();
        let ordered = request.ordered.iter().flatten().map(|(name, _)| name.trim()).collect();
        let aim = check_decision(request, labels.classes.len())?;
        let scaling = check_scaling(request, labels.classes.len())?;
        let context = Context {
            features: &features,
            classes: &labels.classes,
            ordered,
            time_limit,
            is_for_ranking: aim.is_some() || scaling.is_some(),
            is_refit: request.refit.is_some(),
        };
        let learner =
            Learner::check(request.chosen_algorithm(), &request.params.clone().unwrap_or_default(), &context)?;
        let counted_weights = row_weights.iter().flatten().zip(&labels.of_row).filter(|(_, class)| class.is_some());
        let basis = match row_weights {
            None => Basis::Rows,
            Some(_) if are_repeats(counted_weights.map(|(&weight, _)| weight)) => Basis::Repeats,
            Some(_) => Basis::WeightedRows,
        };
        let repeats = row_weights.as_deref().filter(|_| basis == Basis::Repeats);
        let positive = match (&request.positive_class, labels.classes.len()) {
            (Some(label), 2) => Some(named_class(&labels.classes, label, "positive_class")?),
            (Some(_), classes) => {
                return Err(invalid("positive_class", format!("it needs two classes, and the target has {classes}.")));
            }
            (None, classes) => (classes == 2).then(|| labels.usual_positive()),
        };
        let weighting = check_class_weights(request.class_weights.as_ref(), &labels.classes)?;
        let evaluation = Evaluation::check(request.evaluation.as_ref(), &labels, repeats, parting)?;

        let mut warnings = roles.warnings.clone();
        warnings.extend(labels.warning.clone());
        warnings.extend(labels.amount_warning(target));
        warnings.extend(left_out_rows(target, &labels));
        warnings.extend(request.idle_params());
        warnings.extend((basis == Basis::WeightedRows && !request.is_regression()).then(unweighted_figures));
        warnings.extend(evaluation.parts_repeats(repeats));
        let minds_rare_classes = request.class_weights.is_some()
            || context.is_for_ranking
            || matches!(learner, Learner::Additive(_))
            || request.params.as_ref().is_some_and(|params| params.objective == Some(Objective::LogLoss));
        warnings.extend((!minds_rare_classes).then(|| imbalance(&labels, row_weights.as_deref())).flatten());
        let classes = labels.classes.len();
        let rows = target.values.len();
        let memory = memory::needed(&learner, evaluation.splits_rows(), &features, rows, classes)
            + memory::for_held_out(evaluation.most_predictions(rows), classes);
        let task = Task {
            target: target.field.name.clone(),
            classes: labels.classes,
            positive,
            weighting,
            basis,
            aim,
            scaling,
        };
        Ok(Self {
            memory,
            recipe: Recipe { learner, kept: None },
            evaluation,
            seed: request.seed.unwrap_or(0),
            time_limit,
            warnings,
            task,
            labels: labels.of_row,
            amounts: if request.is_regression() { target.values.clone() } else { Vec::new() },
            row_weights,
        })
    }

    /// The rows that count, of the columns that `Roles::features` names.
    pub(super) fn sample(&self, mut features: Vec<Column>) -> Sample {
        let rows = self.labels.iter().positions(Option::is_some).collect_vec();
        let kept = |values: &[f64]| rows.iter().map(|&row| values[row]).collect_vec();
        if rows.len() < self.labels.len() {
            features.iter_mut().for_each(|column| column.values = kept(&column.values));
        }
        let row_weights = self.row_weights.as_deref().map(kept);
        let amounts = if self.amounts.is_empty() { Vec::new() } else { kept(&self.amounts) };
        Sample {
            amounts,
            ..Sample::new(
                self.task.clone(),
                features,
                self.labels.iter().flatten().copied().collect(),
                row_weights,
                rows,
            )
        }
    }
}

fn check_regression(request: &Request) -> Result<(), Refusal> {
    if request.chosen_algorithm() != Algorithm::Additive {
        return Err(invalid("algorithm", "only additive takes task \"regression\"."));
    }
    let for_classes =
        [("positive_class", request.positive_class.is_some()), ("class_weights", request.class_weights.is_some())];
    match for_classes.into_iter().find(|(_, is_given)| *is_given) {
        Some((field, _)) => Err(invalid(field, "an amount has no classes.")),
        None => Ok(()),
    }
}

fn check_row_weights(weight: Column, target: &Column) -> Result<Vec<f64>, Refusal> {
    let name = quoted(&weight.field.name);
    if weight.field.kind != ColumnType::Number {
        return Err(invalid("weight_column", format!("{name} does not hold numbers.")));
    }
    let labelled = || {
        weight
            .values
            .iter()
            .zip(&target.values)
            .zip(1_usize..)
            .filter(|((_, target), _)| !target.is_nan())
            .map(|((&weight, _), row)| (weight, row))
    };
    if let Some((_, row)) = labelled().find(|(weight, _)| weight.is_nan() || *weight < 0.0) {
        return Err(invalid(
            "weight_column",
            format!("{name} is missing or negative in row {row}. Give every row a weight of 0 or more."),
        ));
    }
    // The searches count in whole shares of the total, which cannot hold a lighter row.
    let lightest = (labelled().map(|(weight, _)| weight).sum::<f64>() * 1e-12).max(1e-100);
    if let Some((_, row)) = labelled().find(|(weight, _)| *weight > 0.0 && *weight < lightest) {
        return Err(invalid(
            "weight_column",
            format!("{name} is too small to count in row {row}. Use 0, or at least 1e-12 of the total and 1e-100."),
        ));
    }
    Ok(weight.values)
}

fn check_class_weights(asked: Option<&ClassWeights>, classes: &[String]) -> Result<ClassWeighting, Refusal> {
    let mut weights = vec![1.0; classes.len().max(1)];
    match asked {
        Some(ClassWeights::Balanced(_)) => return Ok(ClassWeighting::Balanced),
        Some(ClassWeights::ByLabel(by_label)) => {
            for (label, &weight) in by_label {
                within(&format!("class_weights[{}]", quoted(label)), Some(weight), 0.000_001..=1_000_000.0)?;
                weights[named_class(classes, label, "class_weights")?] = weight;
            }
        }
        None => {}
    }
    Ok(ClassWeighting::Given(weights))
}

fn left_out_rows(target: &Column, labels: &Labels) -> impl Iterator<Item = Warning> {
    let unlabelled = target.values.len() - target.present().count();
    let weightless = labels.of_row.iter().filter(|label| label.is_none()).count() - unlabelled;
    let causes =
        [("rows_without_target", unlabelled, "without a target"), ("rows_without_weight", weightless, "of weight 0")];
    causes
        .into_iter()
        .filter(|(_, rows, _)| *rows > 0)
        .map(|(code, rows, why)| Warning::new(code, format!("Left out {} {why}.", counted(rows, "row"))))
}

fn imbalance(labels: &Labels, row_weights: Option<&[f64]>) -> Option<Warning> {
    let mut sizes = vec![0.0; labels.classes.len()];
    for (row, class) in labels.of_row.iter().enumerate().filter_map(|(row, class)| Some((row, (*class)?))) {
        sizes[class as usize] += row_weights.map_or(1.0, |weights| weights[row]);
    }
    let rarest = sizes.iter().position_min_by(|a, b| a.total_cmp(b))?;
    let share = sizes[rarest] / sizes.iter().sum::<f64>();
    (share * (sizes.len() as f64) < 2.0 * RARE).then(|| {
        let message = format!(
            "Only {:.1}% of the rows are {}, so the model with the fewest errors may all but ignore them. \
             To rank rows by their risk, use the algorithm \"additive\". \
             To move the cut-off, use `decision` or `class_weights`.",
            100.0 * share,
            quoted(&labels.classes[rarest]),
        );
        Warning::new("imbalanced_classes", message)
    })
}
