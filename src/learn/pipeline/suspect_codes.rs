//! Negative numbers that look like special values, such as a credit bureau's -7, -8 and -9, and that nobody declared.

use itertools::Itertools;

use crate::decimal::format;
use crate::diagnostics::{Warning, WarningCode, quoted};
use crate::learn::request::Algorithm;
use crate::learn::sample::Sample;
use crate::table::{Column, ColumnType};

/// More different negative numbers than this are amounts.
const MOST_CODES: usize = 5;
/// A code is a habit of the table's source, so at least so many rows have one of a column's.
const FEWEST_ROWS: usize = 3;
/// A negative number that lies near 0 is a code only beside so many different amounts. With fewer, the column may be a
/// scale such as -2 to 2.
const FEWEST_AMOUNTS: usize = 20;
const MOST_NAMED_COLUMNS: usize = 12;

pub fn undeclared_special_values(sample: &Sample) -> Option<Warning> {
    let suspects = sample.columns.iter().filter_map(|column| Some((&column.field.name, codes(sample, column)?)));
    let suspects = suspects.collect_vec();
    let (name, first_codes) = suspects.first()?;
    let spelled = |codes: &[f64]| codes.iter().copied().map(format).join(", ");
    let named =
        suspects.iter().take(MOST_NAMED_COLUMNS).map(|(name, codes)| format!("{} ({})", quoted(name), spelled(codes)));
    let more = suspects.len().saturating_sub(MOST_NAMED_COLUMNS);
    let remedy = match sample.task.algorithm {
        Algorithm::Additive | Algorithm::Cpnet => {
            format!("declare them in `special_values`, as in {{{}: [{}]}}", quoted(name), spelled(first_codes))
        }
        Algorithm::Hyperplane | Algorithm::Hypercube => "name them in the upload's `also_missing`".to_owned(),
    };
    let message = format!(
        "A few negative numbers look like codes, and count as the lowest amounts: {}{}. If they are codes, {remedy}.",
        named.format(", "),
        if more > 0 { format!(" and {more} more columns") } else { String::new() },
    );
    Some(Warning::new(WarningCode::UndeclaredSpecialValues, message))
}

/// The column's negative numbers, rising, if they look like codes.
fn codes(sample: &Sample, column: &Column) -> Option<Vec<f64>> {
    if column.field.kind != ColumnType::Number {
        return None;
    }
    let amounts = || column.values.iter().map(|&cell| column.field.amount(cell));
    let mut negatives: Vec<(f64, usize)> = Vec::new();
    for (row, amount) in amounts().enumerate().filter(|(_, amount)| *amount < 0.0) {
        match negatives.iter().position(|(known, _)| *known == amount) {
            Some(known) => negatives[known].1 += sample.repeats(row),
            None if amount.fract() == 0.0 && negatives.len() < MOST_CODES => {
                negatives.push((amount, sample.repeats(row)))
            }
            None => return None,
        }
    }
    let rows: usize = negatives.iter().map(|(_, rows)| rows).sum();
    let codes = negatives.iter().map(|(code, _)| *code).sorted_by(f64::total_cmp).collect_vec();
    let nearest = *codes.last().filter(|_| rows >= FEWEST_ROWS.max(2 * codes.len()))?;
    let others = amounts().filter(|amount| *amount >= 0.0).map(f64::to_bits).unique().take(FEWEST_AMOUNTS);
    let others = others.map(f64::from_bits).sorted_by(f64::total_cmp).collect_vec();
    let is_code = if others.len() < FEWEST_AMOUNTS {
        // A scale of few values goes on below 0 by its own steps, as -10, 0, 10, 20 does.
        let step = others.iter().tuple_windows().map(|(lower, upper)| upper - lower).reduce(f64::min)?;
        others[0] - nearest > 2.0 * step && nearest < -2.0
    } else {
        // Amounts that merely reach below 0 thin out there, so a code is far off or is commoner than 0 and 1.
        let is_low = |amount: &f64| (0.0..=1.0).contains(amount);
        let low_rows: usize =
            amounts().enumerate().filter(|(_, own)| is_low(own)).map(|(row, _)| sample.repeats(row)).sum();
        nearest < -2.0 || rows > low_rows
    };
    is_code.then_some(codes)
}
