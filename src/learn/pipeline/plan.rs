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
use crate::learn::request::{Algorithm, ClassWeights, Request, TaskKind};
use crate::learn::sample::{Sample, Task};
use crate::learn::weights::ClassWeighting;
use crate::model::Target;
use crate::table::{Column, Profile};
use crate::validate::{Evaluated, RowWeights, WeightKind};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Plan {
    pub(super) recipe: Recipe,
    pub(super) evaluation: Evaluation,
    pub(super) seed: u64,
    pub time_limit: Duration,
    pub warnings: Vec<Warning>,
    /// For a refit whose own evaluation would flatter it.
    pub(super) parent_evaluation: Option<Evaluated>,
    /// A generous guess at the bytes that training takes.
    pub memory: u64,
    pub(super) task: Task,
    labels: Vec<Option<u32>>,
    /// Empty for classes.
    amounts: Vec<f64>,
    pub(super) row_weights: RowWeights,
}

impl Plan {
    /// `target`, `weight` and `split_column` are the columns that `roles` names. The target's special values are
    /// those of its field.
    pub fn check(
        request: &Request,
        columns: &[Profile],
        roles: &Roles,
        mut target: Column,
        weight: Option<Column>,
        split_column: Option<Column>,
    ) -> Result<Self, Refusal> {
        let time_limit = seconds("time_limit_s", request.time_limit_s)?.unwrap_or(DEFAULT_TIME_LIMIT);
        let unlabelled = target.values.len() - target.present().count();
        let target_codes = std::mem::take(&mut target.field.special_values);
        target.blank_out(&target_codes);
        let row_weights = check_row_weights(request, weight, &target)?;
        check_task(request)?;
        check_takes_bins(request)?;
        let labels = Labels::read(request, &target, &row_weights)?;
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
        warnings.extend(left_out_rows(&target, unlabelled, &labels));
        warnings.extend(request.idle_params());
        let classes = labels.target.classes().len();
        let rows = target.values.len();
        let memory = memory::needed(&learner, evaluation.splits_rows(), &features, rows, classes)
            + memory::for_held_out(evaluation.most_predictions(rows), classes);
        let amounts = match labels.target {
            Target::Binary { .. } | Target::Multiclass { .. } => Vec::new(),
            Target::Amount => target.values,
        };
        let task = Task {
            target_column: target.field.name.clone(),
            target: labels.target,
            target_codes,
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
            parent_evaluation: None,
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

fn check_row_weights(request: &Request, weight: Option<Column>, target: &Column) -> Result<RowWeights, Refusal> {
    let Some(weight) = weight else {
        return request
            .weight_kind
            .map_or(Ok(RowWeights::Equal), |_| Err(invalid("weight_kind", "it needs a `weight_column`.")));
    };
    let labelled = target.values.iter().positions(|value| !value.is_nan()).collect_vec();
    let values = RowWeights::read(&weight, &labelled, "weight_column")?;
    match (request.weight_kind, RowWeights::can_be_counts(&values)) {
        (Some(WeightKind::Counts) | None, true) => Ok(RowWeights::Counts(values)),
        (Some(WeightKind::Sampling), _) | (None, false) => Ok(RowWeights::Sampling(values)),
        (Some(WeightKind::Counts), false) => {
            let fault = match values.iter().position(|weight| weight.fract() != 0.0) {
                Some(row) => format!("is no whole number in row {}", row + 1),
                None => "adds up to more than can be counted".to_owned(),
            };
            Err(invalid("weight_kind", format!("{} {fault}. Use \"sampling\".", quoted(&weight.field.name))))
        }
    }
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

/// `target` has its special values blanked out, and had so many `unlabelled` rows before.
fn left_out_rows(target: &Column, unlabelled: usize, labels: &Labels) -> impl Iterator<Item = Warning> {
    let blanks = target.values.len() - target.present().count();
    let weightless = labels.of_row.iter().filter(|label| label.is_none()).count() - blanks;
    let causes = [
        (WarningCode::RowsWithoutTarget, unlabelled, "without a target"),
        (WarningCode::RowsWithoutTarget, blanks - unlabelled, "whose target is a special value"),
        (WarningCode::RowsWithoutWeight, weightless, "of weight 0"),
    ];
    causes
        .into_iter()
        .filter(|(_, rows, _)| *rows > 0)
        .map(|(code, rows, why)| Warning::new(code, format!("Left out {} {why}.", counted(rows, "row"))))
}
