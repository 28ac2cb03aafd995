//! The stand-ins of a hyperplane's inputs.

use itertools::Itertools;

use crate::decimal::round_to_digits;
use crate::learn::sample::{Sample, median};
use crate::model::{Definition, Input, Rule, WeightedInput};
use crate::table::{Column, range};

/// A level stands in by its share of the rows, so that a category adds what it does on average.
pub fn give_average(model: &mut Definition, sample: &Sample) {
    let columns = sample.positions_of(&model.features).into_iter().map(|own| &sample.columns[own]).collect_vec();
    let shares = columns.iter().map(|column| level_shares(column, &sample.weights.frequencies)).collect_vec();
    set_stand_ins(model, |term| match term.input {
        Input::Level { feature, level, .. } => shares[feature].get(level).copied(),
        number => middle(columns[number.feature()]),
    });
}

/// A number stands in by the riskiest end of its training range, and a category by its riskiest level.
pub fn give_riskiest(model: &mut Definition) {
    let Rule::Linear(linear) = &model.rule else { return };
    let riskiest_level = |feature: usize| {
        let is_level =
            |term: &&WeightedInput| matches!(term.input, Input::Level { .. }) && term.input.feature() == feature;
        let named = linear.terms.iter().filter(is_level).collect_vec();
        // A level without a term adds 0.
        let least = if named.len() < model.features[feature].field.levels.len() { 0.0 } else { f64::NEG_INFINITY };
        let riskiest = named.into_iter().max_by(|one, other| one.coefficient.total_cmp(&other.coefficient));
        riskiest.filter(|term| term.coefficient > least).map(|term| term.input)
    };
    let levels = (0..model.features.len()).map(riskiest_level).collect_vec();
    let ranges = model.features.iter().map(|feature| feature.range).collect_vec();
    set_stand_ins(model, |term| match term.input {
        Input::Level { feature, .. } => Some(f64::from(levels[feature] == Some(term.input))),
        number => ranges[number.feature()].map(|ends| ends[usize::from(term.coefficient > 0.0)]),
    });
}

/// `stand_in` gives that of a number's or a level's term, or `None` to leave it. Blanks on which training gave evidence
/// keep their score, and any others lose their own term.
fn set_stand_ins(model: &mut Definition, stand_in: impl Fn(&WeightedInput) -> Option<f64>) {
    let Rule::Linear(linear) = &mut model.rule else { return };
    for term in &mut linear.terms {
        let knows_blanks = model.features[term.input.feature()].knows_blanks();
        let found = if matches!(term.input, Input::Missing { .. }) { None } else { stand_in(term) };
        match (&mut term.input, found) {
            (Input::Missing { .. }, _) if !knows_blanks => term.coefficient = 0.0,
            (Input::Number { fill, .. }, Some(found)) if !knows_blanks => *fill = found,
            (Input::Level { if_new, if_missing, .. }, Some(found)) => {
                *if_new = found;
                *if_missing = if knows_blanks { *if_missing } else { found };
            }
            _ => {}
        }
    }
}

/// Each level's share of the rows that have one, short enough to print. It is empty if no row has.
fn level_shares(column: &Column, weights: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; column.field.levels.len()];
    let known = column.values.iter().zip(weights).filter(|(cell, _)| !column.field.is_number() && **cell >= 0.0);
    known.for_each(|(&cell, weight)| sums[cell as usize] += weight);
    let all: f64 = sums.iter().sum();
    sums.into_iter().filter(|_| all > 0.0).map(|sum| round_to_digits(sum / all, 2)).collect()
}

/// The median, which no outlier moves. If that is an end of the column, as a flag's is, then the mean.
fn middle(column: &Column) -> Option<f64> {
    let (least, most) = range(&column.values)?;
    let median = median(column);
    if least < median && median < most {
        return Some(median);
    }
    let mean = column.present().sum::<f64>() / column.present().count() as f64;
    // A few digits tell the mean from the end, unless the whole column lies within a sliver of its size.
    let short = (2..=15)
        .map(|digits| round_to_digits(mean, digits))
        .find(|short| (short - mean).abs() <= 0.1 * (median - mean).abs());
    Some(if column.field.kind.is_time() { mean.round() } else { short.unwrap_or(mean) })
}
