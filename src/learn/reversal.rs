//! Finds the columns whose points run against their own rates.
//!
//! A card gives each column its effect beside the others, which can be the opposite of its effect alone. A reader who
//! sees more points where fewer rows are cases will doubt the card, and a reason that names such a column misleads.

use itertools::Itertools;

use crate::diagnostics::listed;
use crate::model::{Definition, Target};
use crate::validate::LineFigures;

/// The correlation between a column's points and its rates, over its training rows, below which it is reversed.
const MOST_CORRELATION: f64 = -0.3;

/// The warning's message, if there is any such column. Only a card with one total has a direction to run against.
pub fn reversed_effects(model: &Definition, by_line: &[LineFigures]) -> Option<String> {
    let direction = model.card().filter(|card| card.start.len() == 1)?.output.direction() as f64;
    let columns =
        by_line.chunk_by(|one, other| one.columns == other.columns).filter(|lines| lines[0].columns.len() == 1);
    let reversed = columns.filter(|lines| direction * correlation(lines) < MOST_CORRELATION).collect_vec();
    let outcome = match model.target {
        Target::Amount => "amount",
        Target::Binary { .. } | Target::Multiclass { .. } => "risk",
    };
    (!reversed.is_empty()).then(|| {
        format!(
            "The points of {} run against the training rows: they raise the {outcome} where those rows have a lower \
             one. They make up for another column on the card. Check that this makes sense, since reasons will name \
             such a column. If it does not, use `exclude`, or `monotone`.",
            listed(reversed.iter().map(|lines| lines[0].columns[0].as_str())),
        )
    })
}

/// NaN if the points or the rates do not vary.
fn correlation(lines: &[LineFigures]) -> f64 {
    let lines = lines
        .iter()
        .filter_map(|line| Some((line.rows as f64, [line.points[0], *line.observed.first()?])))
        .collect_vec();
    let rows: f64 = lines.iter().map(|(rows, _)| rows).sum();
    let means = [0, 1].map(|side| lines.iter().map(|(rows, pair)| rows * pair[side]).sum::<f64>() / rows);
    let moment = |one: usize, other: usize| {
        lines.iter().map(|(rows, pair)| rows * (pair[one] - means[one]) * (pair[other] - means[other])).sum::<f64>()
    };
    let varies = |side: usize| !lines.iter().map(|(_, pair)| pair[side]).all_equal();
    if varies(0) && varies(1) { moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt() } else { f64::NAN }
}
