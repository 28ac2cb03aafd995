//! An outline as the card that is printed, with the bounds on its loss.

use itertools::Itertools;
use rayon::prelude::*;

use super::draft::DraftLine;
use super::outline::Outline;
use super::outputs;
use crate::decimal::{Decimal, compose};
use crate::learn::growth::{Family, Ground, precision_at};
use crate::learn::progress::LossBounds;
use crate::model::{Additive, Line, Output, risk_at, total_range};
use crate::separate::Monitor;

impl Outline {
    /// `ground` must hold the rows that it was fitted on.
    pub fn card(&self, ground: Ground) -> Additive {
        match ground.likelihood.family {
            Family::Logistic => self.risk_card(ground),
            Family::Softmax => self.classes_card(ground),
            Family::Squared => self.amount_card(ground),
        }
    }

    /// The card's mean loss by its printed numbers, and what no points for its lines can go below.
    pub fn bounds(&self, ground: Ground, card: &Additive) -> LossBounds {
        let Ground { sample, likelihood, stage } = ground;
        let totals = |output: usize| self.totals_of(sample.rows(), &card.lines, output);
        let losses: Vec<f64> = match &card.output {
            Output::Risk(curve) => {
                let loss = |(total, &label): (i64, &u32)| {
                    let risk = risk_at(&curve.bands, total);
                    -if Some(label as usize) == sample.task.positive { risk.probability() } else { risk.complement() }
                        .ln()
                };
                totals(0).into_iter().zip(&sample.labels).map(loss).collect()
            }
            Output::Classes(softmax) => {
                let by_class: Vec<Vec<i64>> = (0..likelihood.outputs).into_par_iter().map(totals).collect();
                let loss = |(row, &label): (usize, &u32)| {
                    let total = |class: usize| softmax.start[class] + by_class[class][row];
                    let highest = (0..by_class.len()).map(total).max().unwrap_or(0);
                    let share = |class: usize| softmax.share((highest - total(class)) as usize);
                    ((0..by_class.len()).map(share).sum::<f64>() / share(label as usize)).ln()
                };
                sample.labels.iter().enumerate().map(loss).collect()
            }
            Output::Amount(tariff) => {
                let loss = |(points, amount): (i64, &f64)| (tariff.amount(tariff.base + points) - amount).powi(2);
                totals(0).into_iter().zip(&sample.amounts).map(loss).collect()
            }
        };
        let primal: f64 = losses
            .iter()
            .zip(&likelihood.weights)
            .map(|(loss, weight)| loss * (weight / likelihood.total_weight))
            .sum();
        let scale = if likelihood.family == Family::Squared { 2.0 * likelihood.spread.powi(2) } else { 1.0 };
        let least = self.draft.design(ground).least_loss(self.draft.fit.coefficients.clone(), &|| stage.should_stop());
        // Printed risks are rounded off the curve, and may by luck do better than any curve.
        LossBounds { primal, dual: (scale * (least / likelihood.total_weight)).min(primal) }
    }

    fn risk_card(&self, ground: Ground) -> Additive {
        let points = self.whole_points(ground).by_output.swap_remove(0);
        let scaling = ground.sample.task.scaling;
        let divisor = if scaling.is_some() { 1 } else { points[1..].iter().copied().fold(0, num_integer::gcd).max(1) };
        let lines = self.lines(ground, |index| vec![points[index + 1] / divisor]);
        let prior = |(index, line): (usize, &DraftLine)| {
            let most = (points[index + 1] / divisor * line.test.highest_count() as i64) as f64;
            most * most * precision_at(self.draft.fit.coefficients[(0, index + 1)])
        };
        let ridge = self.draft.lines.iter().enumerate().map(prior).sum();
        let totals = self.totals_of(ground.sample.rows(), &lines, 0);
        let range = total_range(&lines, 0);
        let curve = match scaling {
            Some(scaling) => outputs::scaled_curve(ground.sample, &totals, range, scaling, self.unit),
            None => outputs::risk_curve(ground.sample, &totals, range, ridge),
        };
        Additive { output: Output::Risk(curve), lines }
    }

    fn classes_card(&self, ground: Ground) -> Additive {
        let by_output = self.whole_points(ground).by_output;
        let at = |place: usize| by_output.iter().map(|points| points[place]).collect_vec();
        let lines = self.lines(ground, |index| at(index + 1));
        let start = at(0);
        let ends = (0..start.len()).flat_map(|class| total_range(&lines, class).map(|end| start[class] + end));
        let (lowest, highest) = ends.minmax().into_option().unwrap_or_default();
        Additive {
            output: Output::Classes(outputs::softmax(ground.sample, &start, self.unit, highest - lowest)),
            lines,
        }
    }

    fn amount_card(&self, ground: Ground) -> Additive {
        let Ground { sample, likelihood, .. } = ground;
        let amounts = self.draft.round_amounts(ground);
        let noise = likelihood.spread * likelihood.variance(self.draft.fit.loss).sqrt();
        let magnitude = |size: f64| size.abs().log10().clamp(-180.0, 180.0).floor() as i32;
        let finest = amounts.iter().filter(|amount| **amount != 0.0).map(|&amount| Decimal::of(amount).exponent);
        // Totals must stay exact in a double.
        let largest = amounts.iter().chain(&sample.amounts).fold(0.0, |largest, amount| amount.abs().max(largest));
        let largest_line = amounts.iter().fold(0.0, |largest, amount| amount.abs().max(largest));
        let exponent =
            finest.fold(magnitude(noise) - 1, i32::min).max(magnitude(largest) - 13).max(magnitude(largest_line) - 8);
        let unit = compose(1, exponent);
        let lines = self.lines(ground, |index| vec![(amounts[index] / unit).round() as i64]);
        let points = self.totals_of(sample.rows(), &lines, 0);
        Additive { output: Output::Amount(outputs::tariff(sample, &points, unit, lines.len())), lines }
    }

    /// Those that have points, from the one that can give the most.
    fn lines(&self, ground: Ground, points_of: impl Fn(usize) -> Vec<i64>) -> Vec<Line> {
        let line = |(index, line): (usize, &DraftLine)| Line {
            test: line.test.clone(),
            points: points_of(index),
            rows: self.draft.values[index]
                .counts
                .iter()
                .positions(|&count| count > 0)
                .map(|row| ground.sample.repeats(row))
                .sum(),
        };
        let most = |line: &Line| {
            line.points.iter().map(|points| points.abs()).max().unwrap_or(0) * line.test.highest_count() as i64
        };
        self.draft
            .lines
            .iter()
            .enumerate()
            .map(line)
            .filter(|line| most(line) > 0)
            .sorted_by_key(|line| -most(line))
            .collect()
    }

    fn totals_of(&self, rows: usize, lines: &[Line], output: usize) -> Vec<i64> {
        let mut totals = vec![0; rows];
        for line in lines {
            let index = self
                .draft
                .lines
                .iter()
                .position(|other| other.test == line.test)
                .expect("a card's lines are its draft's");
            totals
                .iter_mut()
                .zip(&self.draft.values[index].counts)
                .for_each(|(total, &count)| *total += line.points[output] * i64::from(count));
        }
        totals
    }
}
