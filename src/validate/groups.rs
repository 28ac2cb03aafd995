//! A model's figures for each value of some column, such as a region or a sex.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::interval::{Mean, Z};
use super::measurement::Measurement;
use super::test_set::TestSet;
use super::unlabelled::{AnswerFigures, TableFigures};
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::Definition;
use crate::table::Column;

const MOST_GROUPS: usize = 200;
/// Each group has a confusion matrix.
const MOST_COUNTS: usize = 2_000_000;

#[derive(Serialize, ToSchema)]
pub struct GroupEvaluation {
    /// Null for the rows without one.
    pub group: Value,
    /// On its rows that have a target. If none has, they are the figures that need none.
    #[serde(flatten)]
    pub figures: TableFigures,
    /// All its rows, also those without a target, such as declined applicants. The fields below count them all.
    pub scored_rows: usize,
    /// If the model has a cut-off: the share of its rows that are not flagged.
    pub cleared_rate: Option<f64>,
    /// That share, over the highest among the groups. Below 0.8 it fails the four-fifths rule.
    pub adverse_impact_ratio: Option<f64>,
    /// Katz's 95% interval, against the group with the highest share.
    pub adverse_impact_ratio_interval: Option<[f64; 2]>,
}

/// The rows of each value of `column`, by its bits. The column is of the table that the rows were read from.
fn rows_by_value(rows: &TestSet, column: &Column) -> BTreeMap<u64, Vec<usize>> {
    let mut groups = BTreeMap::<u64, Vec<usize>>::new();
    for row in (0..rows.rows()).filter(|&row| rows.weights.weight(row) > 0.0) {
        let value = column.values[rows.source_rows[row]];
        groups.entry(if value.is_nan() { f64::NAN } else { value + 0.0 }.to_bits()).or_default().push(row);
        if groups.len() > MOST_GROUPS {
            break;
        }
    }
    groups
}

/// `all` has every row of the table, and `labelled` those with a target. The groups come by rising value.
pub fn by_group(
    model: &Definition,
    all: &TestSet,
    labelled: Option<&TestSet>,
    column: &Column,
) -> Result<Vec<GroupEvaluation>, Refusal> {
    let groups = rows_by_value(all, column);
    let most = MOST_GROUPS.min(MOST_COUNTS / model.target.strata().pow(2));
    if groups.len() > most {
        let name = quoted(&column.field.name);
        let detail = format!("group_by: {name} has more than {most} values. Add a column with fewer, such as bands.");
        return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
    }
    let with_target = labelled.map(|test| rows_by_value(test, column)).unwrap_or_default();
    let answers = groups.into_iter().map(|(bits, rows)| (bits, AnswerFigures::new(model, &all.part(&rows))));
    let answers = answers.sorted_by(|(a, _), (b, _)| f64::from_bits(*a).total_cmp(&f64::from_bits(*b))).collect_vec();
    let least_flagged = answers.iter().position_min_by(|(_, a), (_, b)| a.flagged.value.total_cmp(&b.flagged.value));
    let reference = least_flagged.map(|index| answers[index].1.flagged).unwrap_or_default();
    let group = |(index, (bits, own)): (usize, (u64, AnswerFigures))| {
        let cleared_rate = own.positive_rate.map(|flagged| 1.0 - flagged);
        let ratio = cleared_rate.map(|cleared| cleared / (1.0 - reference.value)).filter(|ratio| ratio.is_finite());
        let spread = Z * (variance_of_log_cleared(own.flagged) + variance_of_log_cleared(reference)).sqrt();
        let has_interval = spread.is_finite() && Some(index) != least_flagged;
        let measured =
            labelled.zip(with_target.get(&bits)).map(|(test, rows)| Measurement::new(model, &test.part(rows)));
        GroupEvaluation {
            group: column.field.to_json(f64::from_bits(bits)),
            scored_rows: own.rows,
            cleared_rate,
            adverse_impact_ratio: ratio,
            adverse_impact_ratio_interval: ratio
                .filter(|_| has_interval)
                .map(|own| [-spread, spread].map(|side| own * side.exp())),
            figures: measured
                .map_or(TableFigures::Unlabelled(own), |own| TableFigures::Labelled(own.figures().in_brief())),
        }
    };
    Ok(answers.into_iter().enumerate().map(group).collect())
}

fn variance_of_log_cleared(flagged: Mean) -> f64 {
    flagged.value / (1.0 - flagged.value) / flagged.effective_rows([flagged.size; 2])
}
