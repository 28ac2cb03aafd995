//! The counts of training rows that a rule prints, after some rows have moved.

use itertools::Itertools;

use crate::decimal::round_to_digits;
use crate::learn::additive::{count_rate_rows, count_survival_rows};
use crate::learn::risk::Count;
use crate::learn::sample::Sample;
use crate::model::{Band, Card, Definition, Linear, Output, Risk, Rule, band_at};

/// Counts the rows behind each risk or interval again. The risks stay, and so do boxes, whose risks are their counts.
pub fn recount(model: &mut Definition, sample: &Sample) {
    let sides = side_risks(model, sample);
    let positions = sample.positions_of(&model.features);
    let positive = model.target.positive();
    match (&mut model.rule, sides) {
        (Rule::Card(card), _) => recount_card(card, sample, &positions, positive),
        (Rule::Linear(Linear { risk_below, risk_above, .. }), Some([below, above])) => {
            *risk_below = Risk { percent: risk_below.percent, ..below };
            *risk_above = Risk { percent: risk_above.percent, ..above };
        }
        (Rule::Linear(_) | Rule::Boxes(_), _) => {}
    }
}

/// As [`recount`], but the risks of a hyperplane or of boxes follow their counts.
pub fn recount_with_risks(model: &mut Definition, sample: &Sample) {
    let sides = side_risks(model, sample);
    let positions = sample.positions_of(&model.features);
    match (&mut model.rule, sides) {
        (Rule::Linear(linear), Some(sides)) => [linear.risk_below, linear.risk_above] = sides,
        (Rule::Boxes(boxes), _) => {
            let mut counted = vec![(0, vec![0.0; sample.task.target.strata()]); boxes.boxes.len()];
            for row in 0..sample.rows() {
                let cells = positions.iter().map(|&own| sample.columns[own].values[row]).collect_vec();
                let (rows, counts) = &mut counted[boxes.nearest(&boxes.place(&cells))];
                *rows += sample.repeats(row);
                counts[sample.outcomes.labels[row] as usize] += sample.weights.frequencies[row];
            }
            let printed = |count: f64| if count.fract() == 0.0 { count } else { round_to_digits(count, 3) };
            for (hypercube, (rows, counts)) in boxes.boxes.iter_mut().zip(counted) {
                hypercube.rows = rows;
                hypercube.counts = counts.into_iter().map(printed).collect();
            }
        }
        (Rule::Card(_) | Rule::Linear(_), _) => recount(model, sample),
    }
}

/// For a hyperplane: the risks below and above its threshold.
fn side_risks(model: &Definition, sample: &Sample) -> Option<[Risk; 2]> {
    let positive = model.target.positive().filter(|_| matches!(model.rule, Rule::Linear(_)))?;
    let mut counts = [Count::default(); 2];
    sample.test_set().for_each_answer(model, |row, verdict, _| {
        counts[usize::from(verdict.class() == Some(positive))].add_row(sample, row, positive);
    });
    Some(counts.map(Count::risk))
}

fn recount_card(card: &mut Card, sample: &Sample, positions: &[usize], positive: Option<usize>) {
    let direction = card.output.direction();
    for total in 0..card.start.len() {
        let totals = sample.totals(card, total, positions);
        let count = |bands: &mut [Band]| {
            bands.iter_mut().for_each(|band| band.risk = Risk { rows: 0, cases: 0, ..band.risk });
            for (row, own) in totals.iter().enumerate() {
                let band = band_at(bands, direction, *own);
                let is_case = sample.outcomes.labels[row] as usize == positive.unwrap_or(total);
                bands[band].risk.rows += sample.repeats(row);
                bands[band].risk.cases += if is_case { sample.repeats(row) } else { 0 };
            }
        };
        match &mut card.output {
            Output::Risk(table) => count(&mut table.bands),
            Output::RiskByClass(tables) => count(&mut tables[total].bands),
            Output::Shares(_) => return,
            Output::Survival(table) => count_survival_rows(table, sample, &totals),
            Output::Rate(table) => count_rate_rows(table, sample, &totals),
            Output::Amount(output) => {
                output.margins.iter_mut().for_each(|margin| margin.rows = 0);
                for (row, &own) in totals.iter().enumerate() {
                    let above = output.margins.partition_point(|margin| margin.from <= output.unit.amount(own));
                    output.margins[above.saturating_sub(1)].rows += sample.repeats(row);
                }
            }
        }
    }
}
