//! A model's figures for each value of some column, such as a region or a sex.

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::measurement::{Measured, Measurement};
use super::test_set::TestSet;
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::Definition;
use crate::table::Column;

const MOST_GROUPS: usize = 200;
/// Each group has a confusion matrix.
const MOST_COUNTS: usize = 2_000_000;

#[derive(Serialize, ToSchema)]
pub struct GroupEvaluation {
    /// Null for the rows without one.
    group: Value,
    #[serde(flatten)]
    figures: Measured,
}

/// `column` is of the table that `test` was read from. The groups come by rising value.
pub fn by_group(model: &Definition, test: &TestSet, column: &Column) -> Result<Vec<GroupEvaluation>, Refusal> {
    let value_of = |row: usize| Some(column.values[test.source_rows[row]]).filter(|value| !value.is_nan());
    let key_of = |row: usize| value_of(row).map(f64::to_bits);
    let counted = || (0..test.rows()).filter(|&row| test.weights.weight(row) > 0.0);
    let most = MOST_GROUPS.min(MOST_COUNTS / model.target.strata().pow(2));
    if counted().map(key_of).unique().nth(most).is_some() {
        let name = quoted(&column.field.name);
        let detail = format!("group_by: {name} has more than {most} values. Add a column with fewer, such as bands.");
        return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
    }
    let groups = counted().into_group_map_by(|&row| key_of(row)).into_values();
    let groups = groups.map(|rows| (value_of(rows[0]).unwrap_or(f64::NAN), rows));
    let group = |(value, rows): (f64, Vec<usize>)| GroupEvaluation {
        group: column.field.to_json(value),
        figures: Measurement::new(model, &test.part(&rows)).figures().in_brief(),
    };
    Ok(groups.sorted_by(|(a, _), (b, _)| a.total_cmp(b)).map(group).collect())
}
