//! A request checked against its dataset, as far as that is possible without training.

use std::time::Duration;

use itertools::Itertools;

use super::memory;
use crate::diagnostics::{Refusal, Warning, WarningCode, counted, quoted};
use crate::learn::evaluation::Evaluation;
use crate::learn::recipe::Recipe;
use crate::learn::request::bins::check_takes_bins;
use crate::learn::request::decision::{check_decision, check_scaling, check_unknown};
use crate::learn::request::labels::{Labels, named_class};
use crate::learn::request::roles::Roles;
use crate::learn::request::settings::{Context, Learner, invalid, seconds, within};
use crate::learn::request::{Algorithm, ClassWeights, Objective, Request, TaskKind};
use crate::learn::sample::{Sample, Task};
use crate::learn::weights::ClassWeighting;
use crate::model::Target;
use crate::table::{Column, ColumnType, Profile};
use crate::validate::{RowWeights, unweighted_figures};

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
    pub(super) row_weights: RowWeights,
}

impl Plan {
    /// `target`, `weight` and `split_column` are the columns that `roles` names.
    pub fn check(
        request: &Request,
        columns: &[Profile],
        roles: &Roles,
        target: &Column,
        weight: Option<Column>,
        split_column: Option<Column>,
    ) -> Result<Self, Refusal> {
        let time_limit = seconds("time_limit_s", request.time_limit_s)?.unwrap_or(DEFAULT_TIME_LIMIT);
        let weights = weight.map(|weight| check_row_weights(weight, target)).transpose()?;
        check_task(request)?;
        check_takes_bins(request)?;
        let labels = Labels::read(request, target, |row| weights.as_ref().is_none_or(|weights| weights[row] > 0.0))?;
        let row_weights =
            weights.map_or(RowWeights::Equal, |values| RowWeights::infer(values, |row| labels.of_row[row].is_some()));
        let features = roles.features.iter().map(|&column| &columns[column]).collect_vec();
        let ordered = request.ordered.iter().flatten().map(|(name, _)| name.trim()).collect();
        let aim = check_decision(request, &labels.target)?;
        let scaling = check_scaling(request, &labels.target)?;
        let unknown = request.unknown.unwrap_or_default();
        check_unknown(unknown, &labels.target, request.chosen_algorithm())?;
        let context = Context {
            features: &features,
            target: &labels.target,
            ordered,
            binned: request.bins.iter().flatten().map(|(name, _)| name.as_str()).collect(),
            time_limit,
            is_for_ranking: aim.is_some() || scaling.is_some(),
            is_refit: request.refit.is_some(),
        };
        let learner =
            Learner::check(request.chosen_algorithm(), &request.params.clone().unwrap_or_default(), &context)?;
        let weighting = check_class_weights(request.class_weights.as_ref(), &labels.target)?;
        let evaluation = Evaluation::check(request.evaluation.as_ref(), &labels, &row_weights, split_column)?;

        let mut warnings = roles.warnings.clone();
        warnings.extend(labels.warnings.clone());
        warnings.extend(left_out_rows(target, &labels));
        warnings.extend(request.idle_params());
        warnings.extend(unweighted_figures(&labels.target, &row_weights));
        warnings.extend(evaluation.parts_repeats(&row_weights));
        let minds_rare_classes = request.class_weights.is_some()
            || context.is_for_ranking
            || matches!(learner, Learner::Additive(_))
            || request.params.as_ref().is_some_and(|params| params.objective == Some(Objective::LogLoss));
        warnings.extend((!minds_rare_classes).then(|| imbalance(&labels, &row_weights)).flatten());
        let classes = labels.target.classes().len();
        let rows = target.values.len();
        let memory = memory::needed(&learner, evaluation.splits_rows(), &features, rows, classes)
            + memory::for_held_out(evaluation.most_predictions(rows), classes);
        let amounts = match labels.target {
            Target::Binary { .. } | Target::Multiclass { .. } => Vec::new(),
            Target::Amount => target.values.clone(),
        };
        let task = Task {
            target_column: target.field.name.clone(),
            target: labels.target,
            algorithm: request.chosen_algorithm(),
            weighting,
            aim,
            scaling,
            unknown,
        };
        Ok(Self {
            memory,
            recipe: Recipe { learner, refit: None },
            evaluation,
            seed: request.seed.unwrap_or(0),
            time_limit,
            warnings,
            task,
            labels: labels.of_row,
            amounts,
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
        let amounts = rows.iter().filter_map(|&row| self.amounts.get(row).copied()).collect();
        let labels = self.labels.iter().flatten().copied().collect();
        Sample::new(self.task.clone(), features, labels, amounts, self.row_weights.part(&rows), rows)
    }
}

/// Refuses the fields that the request's task cannot have.
fn check_task(request: &Request) -> Result<(), Refusal> {
    match request.task.unwrap_or_default() {
        TaskKind::Classification => Ok(()),
        TaskKind::Regression => check_regression(request),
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

pub(super) fn check_class_weights(asked: Option<&ClassWeights>, target: &Target) -> Result<ClassWeighting, Refusal> {
    let mut weights = vec![1.0; target.strata()];
    match asked {
        Some(ClassWeights::Balanced(_)) => return Ok(ClassWeighting::Balanced),
        Some(ClassWeights::ByLabel(by_label)) => {
            for (label, &weight) in by_label {
                within(&format!("class_weights[{}]", quoted(label)), Some(weight), 0.000_001..=1_000_000.0)?;
                weights[named_class(target.classes(), label, "class_weights")?] = weight;
            }
        }
        None => {}
    }
    Ok(ClassWeighting::Given(weights))
}

fn left_out_rows(target: &Column, labels: &Labels) -> impl Iterator<Item = Warning> {
    let unlabelled = target.values.len() - target.present().count();
    let weightless = labels.of_row.iter().filter(|label| label.is_none()).count() - unlabelled;
    let causes = [
        (WarningCode::RowsWithoutTarget, unlabelled, "without a target"),
        (WarningCode::RowsWithoutWeight, weightless, "of weight 0"),
    ];
    causes
        .into_iter()
        .filter(|(_, rows, _)| *rows > 0)
        .map(|(code, rows, why)| Warning::new(code, format!("Left out {} {why}.", counted(rows, "row"))))
}

fn imbalance(labels: &Labels, row_weights: &RowWeights) -> Option<Warning> {
    let sizes = labels.by_class(|row| row_weights.weight(row));
    let rarest = sizes.iter().position_min_by(|a, b| a.total_cmp(b))?;
    let share = sizes[rarest] / sizes.iter().sum::<f64>();
    (share * (sizes.len() as f64) < 2.0 * RARE).then(|| {
        let message = format!(
            "Only {:.1}% of the rows are {}, so the model with the fewest errors may all but ignore them. \
             To rank rows by their risk, use the algorithm \"additive\". \
             To move the cut-off, use `decision` or `class_weights`.",
            100.0 * share,
            quoted(&labels.target.classes()[rarest]),
        );
        Warning::new(WarningCode::ImbalancedClasses, message)
    })
}
