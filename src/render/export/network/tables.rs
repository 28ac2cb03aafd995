//! The tables of a time to an event and of a rate, as one more layer of threshold neurons on the total.
//!
//! A network adds up the steps of a table. Those are whole numbers of one unit, so that the sum is exact.

use crate::decimal::{Decimal, EXACT_WHOLE, compose};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Definition, Output, Unit};
use crate::render::export::program::{Decision, Program};
use crate::render::export::translation::{TOTAL, numbered, rivals, staircase};

/// Gives the program one output for each horizon, or one for the rate, and returns their unit. None for other models.
pub fn add_table(model: &Definition, program: &mut Program) -> Result<Option<Unit>, Refusal> {
    let columns: Vec<Vec<(i64, f64)>> = match model.card().map(|card| &card.output) {
        Some(Output::Rate(table)) => vec![table.bands.iter().map(|band| (band.from, band.rate)).collect()],
        Some(Output::Survival(table)) => {
            let column =
                |horizon: usize| table.bands.iter().map(|band| (band.from, band.probability(horizon))).collect();
            (0..model.target.horizons().len()).map(column).collect()
        }
        _ => return Ok(None),
    };
    let values = || columns.iter().flatten().map(|(_, value)| *value);
    let unit = Unit(compose(1, values().map(|value| Decimal::from_f64(value).exponent).min().unwrap_or(0)));
    if !values().all(|value| value / unit.0 < EXACT_WHOLE && unit.amount(unit.count(value)) == value) {
        let detail =
            "format: this model's rates span too many digits for a network to add them exactly. Use another format.";
        return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
    }
    let in_units = |&(from, value): &(i64, f64)| (from as f64, unit.count(value) as f64);
    let outputs = numbered("output", columns.iter().map(|column| staircase(TOTAL, column.iter().map(in_units))));
    program.decision = Decision::Greatest(rivals(&outputs, 0..));
    program.layers.push(outputs);
    Ok(Some(unit))
}
