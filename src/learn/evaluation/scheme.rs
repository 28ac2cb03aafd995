//! How a job's model is to be judged, checked against its dataset.

use itertools::Itertools;

use super::blocks::SplitColumn;
use crate::diagnostics::{Refusal, counted, quoted};
use crate::learn::request::EvaluationRequest;
use crate::learn::request::labels::Labels;
use crate::learn::request::settings::{invalid, within};
use crate::learn::split::held_out;
use crate::table::Column;
use crate::validate::RowWeights;

pub enum Evaluation {
    None,
    Folds(Folds),
    Holdout(f64, Option<SplitColumn>),
    Dataset,
}

pub struct Folds {
    pub count: usize,
    pub repeats: usize,
    pub split_column: Option<SplitColumn>,
}

impl Evaluation {
    /// `column` is the group or time column.
    pub fn check(
        asked: Option<&EvaluationRequest>,
        labels: &Labels,
        weights: &RowWeights,
        column: Option<Column>,
    ) -> Result<Self, Refusal> {
        let Some(asked) = asked else { return Ok(Self::None) };
        let repeats = within("evaluation.repeats", asked.repeats, 1..=10)?.unwrap_or(1);
        if repeats > 1 && (asked.folds.is_none() || asked.time_column.is_some()) {
            return Err(invalid(
                "evaluation.repeats",
                "it needs folds, and those by a `time_column` are always the same.",
            ));
        }
        let rows_by_class = labels.by_class(|row| weights.repeats(row));
        let rows: usize = rows_by_class.iter().sum();
        let split_column =
            |blocks: usize| column.map(|column| check_split_column(asked, column, labels, blocks)).transpose();
        match (within("evaluation.folds", asked.folds, 2..=20)?, asked.holdout, asked.dataset_id) {
            (Some(folds), None, None) if folds > rows => {
                Err(invalid("evaluation.folds", format!("{rows} rows do not fill {folds} folds.")))
            }
            (Some(count), None, None) => Ok(Self::Folds(Folds {
                count,
                repeats,
                split_column: split_column(count + usize::from(asked.time_column.is_some()))?,
            })),
            (None, Some(share), None) if share <= 0.0 || share >= 1.0 => {
                Err(invalid("evaluation.holdout", format!("{share} is out of range. Use more than 0 and less than 1.")))
            }
            (None, Some(share), None) if rows_by_class.iter().all(|&rows| held_out(rows, share) == 0) => Err(invalid(
                "evaluation.holdout",
                format!("{share} of {rows} rows holds out none. Hold out more, or use folds."),
            )),
            (None, Some(share), None) => Ok(Self::Holdout(share, split_column(2)?)),
            (None, None, _) if asked.time_column.is_some() => {
                Err(invalid("evaluation", "`time_column` goes with folds or a holdout."))
            }
            (None, None, _) if asked.group_column.is_some() && asked.bootstrap.is_none() => {
                Err(invalid("evaluation", "`group_column` goes with folds, a holdout or the bootstrap."))
            }
            (None, None, Some(_)) => Ok(Self::Dataset),
            (None, None, None) if asked.bootstrap.is_some() => Ok(Self::None),
            _ => Err(invalid("evaluation", "give exactly one of folds, holdout and dataset_id, or bootstrap.")),
        }
    }

    pub fn splits_rows(&self) -> bool {
        matches!(self, Self::Folds(_) | Self::Holdout(..))
    }

    /// The most held-out predictions that this evaluation makes on a table of so many rows.
    pub fn most_predictions(&self, rows: usize) -> usize {
        match self {
            Self::Folds(folds) => rows * folds.repeats,
            Self::Holdout(..) => rows,
            Self::None | Self::Dataset => 0,
        }
    }
}

pub fn check_split_column(
    asked: &EvaluationRequest,
    column: Column,
    labels: &Labels,
    blocks: usize,
) -> Result<SplitColumn, Refusal> {
    let is_time = asked.time_column.is_some();
    let field = if is_time { "evaluation.time_column" } else { "evaluation.group_column" };
    let name = quoted(&column.field.name);
    if is_time && !column.field.is_number() {
        return Err(invalid(field, format!("{name} holds neither dates nor numbers.")));
    }
    let rows = || labels.of_row.iter().positions(Option::is_some);
    if let Some(row) = rows().find(|&row| column.values[row].is_nan()) {
        return Err(invalid(field, format!("{name} is missing in row {}. Give every row a value.", row + 1)));
    }
    let values = rows().map(|row| (column.values[row] + 0.0).to_bits()).unique().take(blocks).count();
    if values < blocks {
        return Err(invalid(
            field,
            format!("{name} has {}, and this evaluation needs {blocks}.", counted(values, "value")),
        ));
    }
    Ok(if is_time { SplitColumn::Times(column.values) } else { SplitColumn::Groups(column.values) })
}
