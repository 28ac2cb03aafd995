//! A request checked against its dataset, as far as that is possible without training.

use std::time::Duration;

use itertools::Itertools;

use super::memory;
use crate::diagnostics::{Refusal, Warning, WarningCode, counted, quoted};
use crate::learn::cutoff::check_both_outcomes;
use crate::learn::evaluation::{Evaluation, Resampling};
use crate::learn::recipe::Recipe;
use crate::learn::request::bins::check_takes_bins;
use crate::learn::request::decision::{check_decision, check_grades, check_scaling, check_unknown};
use crate::learn::request::labels::{Labels, named_class};
use crate::learn::request::roles::Roles;
use crate::learn::request::settings::{Context, Learner, invalid, seconds, within};
use crate::learn::request::{ClassWeights, Request};
use crate::learn::sample::{Sample, Task};
use crate::learn::weights::ClassWeighting;
use crate::model::{Aim, ColumnLabels, Target};
use crate::table::{Column, Profile};
use crate::validate::{Evaluated, ExposureColumns, Outcomes, RowWeights, WeightKind, pick};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Plan {
    pub(super) recipe: Recipe,
    pub(super) evaluation: Evaluation,
    pub(super) resampling: Option<Resampling>,
    pub(super) seed: u64,
    pub time_limit: Duration,
    pub warnings: Vec<Warning>,
    /// For a refit whose own evaluation would flatter it.
    pub(super) parent_evaluation: Option<Evaluated>,
    /// A generous guess at the bytes that training takes.
    pub memory: u64,
    pub(super) task: Task,
    /// The rows that count, and what became of them.
    pub(super) rows: Vec<usize>,
    pub(super) outcomes: Outcomes,
    pub(super) row_weights: RowWeights,
}

impl Plan {
    /// `target` and the three after it are the columns that `roles` names. The target's special values are
    /// those of its field.
    pub fn check(
        request: &Request,
        columns: &[Profile],
        roles: &Roles,
        mut target: Column,
        weight: Option<Column>,
        exposures: Option<ExposureColumns>,
        split_column: Option<Column>,
    ) -> Result<Self, Refusal> {
        let time_limit = seconds("time_limit_s", request.time_limit_s)?.unwrap_or(DEFAULT_TIME_LIMIT);
        let unlabelled = target.values.len() - target.present().count();
        let target_codes = std::mem::take(&mut target.field.special_values);
        target.blank_out(&target_codes);
        let row_weights = check_row_weights(request, weight, &target)?;
        check_takes_bins(request)?;
        let labels = Labels::read(request, &target, exposures.as_ref(), &row_weights)?;
        let features = roles.features.iter().map(|&column| &columns[column]).collect_vec();
        let ordered = request.ordered.iter().flatten().map(|(name, _)| name.trim()).collect();
        let aim = check_decision(request, &labels.target)?;
        let horizon = request.decision.and_then(|decision| decision.horizon);
        if let (Some(horizon), Some(Aim::MinSensitivity(_) | Aim::MinSpecificity(_))) = (horizon, aim) {
            check_both_outcomes(&labels.outcomes, horizon, "decision.horizon")?;
        }
        let scaling = check_scaling(request, &labels.target)?;
        let unknown = request.unknown.unwrap_or_default();
        check_unknown(unknown, &labels.target, request.chosen_algorithm())?;
        let grades = request.grades.clone().unwrap_or_default();
        check_grades(&grades, &labels.target, request.chosen_algorithm())?;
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
        let rows = target.values.len();
        let resampling = Resampling::check(request, &learner, rows * features.len(), &labels, split_column.as_ref())?;
        let evaluation = Evaluation::check(request.evaluation.as_ref(), &labels, &row_weights, split_column)?;

        let mut warnings = roles.warnings.clone();
        warnings.extend(labels.warnings.clone());
        warnings.extend(left_out_rows(&target, unlabelled, &labels));
        warnings.extend(request.idle_params());
        let for_training = memory::needed(&learner, evaluation.splits_rows(), &features, rows, &labels.target);
        let memory = for_training
            + resampling.as_ref().map_or(0, |own| memory::for_resamples(own.at_once, for_training))
            + memory::for_exact_growth(request, &features, rows)
            + memory::for_held_out(evaluation.most_predictions(rows), &labels.target);
        let task = Task {
            target_column: target.field.name.clone(),
            target: labels.target,
            target_codes,
            algorithm: request.chosen_algorithm(),
            weighting,
            aim,
            horizon,
            scaling,
            unknown,
            // They depend on the columns' fields, so `Prepared::new` fills them in.
            labels: ColumnLabels::new(),
            grades,
        };
        Ok(Self {
            memory,
            recipe: Recipe { learner, refit: None },
            evaluation,
            resampling,
            seed: request.seed.unwrap_or(0),
            time_limit,
            warnings,
            parent_evaluation: None,
            task,
            rows: labels.of_row.iter().positions(Option::is_some).collect(),
            outcomes: labels.outcomes,
            row_weights,
        })
    }

    /// The rows that count, of the columns that `Roles::features` names.
    pub(super) fn sample(&self, mut features: Vec<Column>) -> Sample {
        for column in features.iter_mut().filter(|column| column.values.len() > self.rows.len()) {
            column.values = pick(&column.values, &self.rows);
        }
        Sample::new(
            self.task.clone(),
            features,
            self.outcomes.clone(),
            self.row_weights.part(&self.rows),
            self.rows.clone(),
        )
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
