//! The rows on which a model is adjusted, and whether they are those that it was trained on.

use itertools::Itertools;

use super::plan::check_class_weights;
use crate::diagnostics::Refusal;
use crate::learn::request::Request;
use crate::learn::sample::{Sample, Task};
use crate::learn::split;
use crate::model::Definition;
use crate::table::TableSource;
use crate::validate::{Measured, Measurement, Metrics, TestSchema, TestSet};

/// The model that is adjusted.
#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub model: &'a Definition,
    pub request: &'a Request,
    pub metrics: Option<&'a Metrics>,
}

/// The samples have one column for each of the model's features, in its order.
pub struct AdjustRows {
    pub sample: Sample,
    pub is_training: bool,
    /// The training table's other rows, if the job kept some out.
    pub held_out: Option<Sample>,
}

impl AdjustRows {
    /// `request` is that of the adjusted model.
    pub fn read<T: TableSource>(
        parent: Parent,
        request: &Request,
        table: &T,
        is_training_file: bool,
    ) -> Result<Self, T::Error> {
        let model = parent.model;
        let test_set = TestSet::read(table, "dataset_id", TestSchema::new(model, request.weights_of(model)))?;
        let whole = sample_of(test_set, model, request)?;
        let Some(metrics) = parent.metrics.filter(|_| is_training_file) else {
            return Ok(Self { sample: whole, is_training: false, held_out: None });
        };
        let Some((share, stored)) =
            request.evaluation.as_ref().and_then(|asked| asked.holdout).zip(metrics.evaluation.as_ref())
        else {
            let is_training =
                (0..whole.rows()).map(|row| whole.repeats(row)).sum::<usize>() == rows_and_fit(&metrics.train).0;
            return Ok(Self { sample: whole, is_training, held_out: None });
        };
        // The split is made again. It is the job's only if the model has its stored figures on both parts, which it
        // has not if a column parted the rows.
        let [training, testing] = split::split_off(&whole, share.clamp(0.0, 1.0), request.seed.unwrap_or(0));
        let has_figures = |part: &Sample, stored: &Measured| {
            let [(rows, fit), (stored_rows, stored_fit)] =
                [&Measurement::new(model, &part.test_set()).figures(), stored].map(rows_and_fit);
            rows == stored_rows && (fit - stored_fit).abs() <= 1e-9 * stored_fit.abs()
        };
        let has_rows = training.rows() > 0 && testing.rows() > 0;
        Ok(match has_rows && has_figures(&training, &metrics.train) && has_figures(&testing, &stored.figures) {
            true => Self { sample: training, is_training: true, held_out: Some(testing) },
            false => Self { sample: whole, is_training: false, held_out: None },
        })
    }
}

/// Like training, it leaves out the rows of weight 0.
fn sample_of(test_set: TestSet, model: &Definition, request: &Request) -> Result<Sample, Refusal> {
    let task = Task {
        target_column: model.target_column.clone(),
        target: model.target.clone(),
        target_codes: model.target_special_values.clone(),
        algorithm: request.chosen_algorithm(),
        weighting: check_class_weights(request.class_weights.as_ref(), &model.target)?,
        aim: None,
        horizon: None,
        scaling: None,
        unknown: model.unknown.unwrap_or_default(),
        labels: model.labels.clone(),
        grades: model.grades.clone(),
    };
    let source_rows = test_set.source_rows.clone();
    let (columns, outcomes, weights) = test_set.into_parts();
    let counted = (0..source_rows.len()).filter(|&row| weights.weight(row) > 0.0).collect_vec();
    let sample = Sample::new(task, columns, outcomes, weights, source_rows);
    Ok(if counted.len() < sample.rows() { sample.part(&counted) } else { sample })
}

/// The number of rows, and one figure that tells them from other rows.
fn rows_and_fit(figures: &Measured) -> (usize, f64) {
    match figures {
        Measured::Classes(figures) => (figures.rows, figures.log_loss),
        Measured::Amount(figures) => (figures.rows, figures.rmse),
        Measured::Survival(figures) => (figures.rows, figures.concordance.unwrap_or_default()),
        Measured::Rate(figures) => (figures.rows, figures.expected),
    }
}
