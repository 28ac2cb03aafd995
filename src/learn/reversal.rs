//! Finds the columns whose points run against their own rates.
//!
//! A card gives each column its effect beside the others, which can be the opposite of its effect alone. A reader who
//! sees more points where fewer rows are cases will doubt the card, and a reason that names such a column misleads.

use itertools::Itertools;

use super::sample::Sample;
use crate::diagnostics::listed;
use crate::model::{Definition, Target};
use crate::validate::{LineFigures, Mean, Outcomes};

/// The correlation between a column's points and its rates, over its training rows, below which it is reversed.
const MOST_CORRELATION: f64 = -0.3;
/// The trend of its rates must also lie so many standard errors below none.
const STANDARD_ERRORS: f64 = 1.645;

/// The warning's message, if there is any such column. Only a card with one total has a direction to run against.
pub fn reversed_effects(model: &Definition, by_line: &[LineFigures], sample: &Sample) -> Option<String> {
    let direction = model.card().filter(|card| card.start.len() == 1)?.output.direction() as f64;
    let columns =
        by_line.chunk_by(|one, other| one.columns == other.columns).filter(|lines| lines[0].columns.len() == 1);
    let Outcomes { labels, amounts, exposures, .. } = &sample.outcomes;
    // A line's rate is for one unit of exposure.
    let mean_exposure = if exposures.is_empty() { 1.0 } else { exposures.iter().sum::<f64>() / exposures.len() as f64 };
    let target = |row: usize| amounts.get(row).map_or(f64::from(labels[row]), |amount| amount / mean_exposure);
    let target =
        Mean::from_weighted(sample.weights.frequencies.iter().enumerate().map(|(row, &own)| (target(row), own)));
    let reversed = columns.filter(|lines| is_reversed(lines, direction, target)).collect_vec();
    let outcome = match model.target {
        Target::Amount => "amount",
        Target::Binary { .. } | Target::Multiclass { .. } | Target::Survival(_) => "risk",
        Target::Rate { .. } => "rate",
    };
    (!reversed.is_empty()).then(|| {
        format!(
            "The points of {} run against the training rows: they raise the {outcome} where those rows have a lower \
             one. Unless `monotone` asked for that, they make up for another column on the card. Check that this \
             makes sense, since reasons will name such a column. If it does not, use `exclude` or `monotone`.",
            listed(reversed.iter().map(|lines| lines[0].columns[0].as_str())),
        )
    })
}

/// `direction` is -1 if more points mean less risk, and `target` is over all training rows.
fn is_reversed(lines: &[LineFigures], direction: f64, target: Mean) -> bool {
    let rows = target.size.weight;
    let per_weight = rows / lines.iter().map(LineFigures::weight).sum::<f64>();
    let pair =
        |line: &LineFigures| Some((line.weight() * per_weight, [direction * line.points[0], *line.observed.first()?]));
    let lines = lines.iter().filter_map(pair).collect_vec();
    let means = [0, 1].map(|side| lines.iter().map(|(rows, pair)| rows * pair[side]).sum::<f64>() / rows);
    let moment = |one: usize, other: usize| {
        lines.iter().map(|(rows, pair)| rows * (pair[one] - means[one]) * (pair[other] - means[other])).sum::<f64>()
    };
    let [points, mixed, rates] = [moment(0, 0), moment(0, 1), moment(1, 1)];
    !lines.iter().map(|(_, [points, _])| points).all_equal()
        && mixed < MOST_CORRELATION * (points * rates).sqrt()
        && mixed < -STANDARD_ERRORS * (points * target.spread()).sqrt()
}
