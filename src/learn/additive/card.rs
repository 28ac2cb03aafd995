//! Turns a scaled draft into the printed card, with the bounds on its loss.

use itertools::Itertools;
use rayon::prelude::*;

use super::draft::DraftLine;
use super::outputs;
use super::scaled_draft::ScaledDraft;
use crate::decimal::{Decimal, compose};
use crate::learn::growth::{Family, FitContext, precision_at};
use crate::learn::progress::LossBounds;
use crate::learn::refit::GivenLines;
use crate::model::{Band, Card, Neuron, Output, Unit};
use crate::separate::Monitor;

/// A card in whole points, before its lines are added up to a table.
struct Rounded {
    /// For each line of the draft: its points for one count, for each total.
    points: Vec<Vec<i64>>,
    /// For each total.
    start: Vec<i64>,
    /// The printed points that each of `points` stands for, which is 1 unless the card has a scale.
    per_point: i64,
    output: Output,
    /// Each row's loss by the printed numbers.
    losses: Vec<f64>,
}

impl ScaledDraft {
    /// The card, with its mean loss and what no points for its lines can go below. `context` must hold the rows that it
    /// was fitted on.
    pub fn card(&self, context: FitContext, given: &GivenLines) -> (Card, LossBounds) {
        let Rounded { points, start, per_point, output, losses } = match context.likelihood.family {
            Family::Logistic => self.with_risks(context),
            Family::Softmax => self.with_shares(context),
            Family::Squared => self.with_amounts(context),
        };
        // The column with the line that can give the most points comes first.
        let most = |(line, points): &(&DraftLine, &Vec<i64>)| {
            points.iter().map(|points| points.abs()).max().unwrap_or(0) * line.test.highest_count() as i64
        };
        let lines =
            self.draft.lines.iter().zip(&points).filter(|line| most(line) > 0).sorted_by_key(|line| -most(line));
        let neurons = lines.flat_map(|(line, points)| {
            line.test.conditions().into_iter().map(|condition| Neuron { condition, points: points.clone() })
        });
        let unit = output.unit();
        let neurons = given.layout_neurons(start.len()).chain(neurons);
        let card = Card {
            characteristics: context.sample.tabulate(neurons, |points| unit.amount(per_point * points)),
            start: start.into_iter().map(|units| unit.amount(units)).collect(),
            output,
        };
        (card, self.bounds(context, &losses))
    }

    fn bounds(&self, context: FitContext, losses: &[f64]) -> LossBounds {
        let FitContext { likelihood, stage, .. } = context;
        let weighted =
            losses.iter().zip(&likelihood.weights).map(|(loss, weight)| loss * (weight / likelihood.total_weight));
        let primal: f64 = weighted.sum();
        let scale = if likelihood.family == Family::Squared { 2.0 * likelihood.spread.powi(2) } else { 1.0 };
        let least = self.draft.design(context).least_loss(self.draft.fit.coefficients.clone(), &|| stage.should_stop());
        // Printed risks are rounded off the curve, and may by luck do better than any curve.
        LossBounds { primal, dual: (scale * (least / likelihood.total_weight)).min(primal) }
    }

    fn with_risks(&self, context: FitContext) -> Rounded {
        let sample = context.sample;
        let whole = self.whole_points(context).by_output.swap_remove(0);
        let scaling = sample.task.scaling;
        let divisor = if scaling.is_some() { 1 } else { whole[1..].iter().copied().fold(0, num_integer::gcd).max(1) };
        let points = whole[1..].iter().map(|points| vec![points / divisor]).collect_vec();
        let prior = |(index, most): (usize, i64)| {
            (most * most) as f64 * precision_at(self.draft.fit.coefficients[(0, index + 1)])
        };
        let ridge = self.full_points(&points, 0).enumerate().map(prior).sum();
        let totals = self.totals(sample.rows(), &points, 0);
        let range = self.outer_range(&points, 0);
        let (table, [base, step]) = match scaling {
            Some(scaling) => outputs::scaled_curve(sample, &totals, range, scaling, self.unit),
            None => (outputs::risk_curve(sample, &totals, range, ridge), [0, -1]),
        };
        let loss = |(total, &label): (i64, &u32)| {
            let risk = Band::risk_at(&table.bands, table.direction(), base - step * total);
            -if label as usize == sample.positive() { risk.probability() } else { risk.complement() }.ln()
        };
        let losses = totals.into_iter().zip(&sample.labels).map(loss).collect();
        Rounded { points, start: vec![base], per_point: -step, output: Output::Risk(table), losses }
    }

    fn with_shares(&self, context: FitContext) -> Rounded {
        let sample = context.sample;
        let by_output = self.whole_points(context).by_output;
        let at = |place: usize| by_output.iter().map(|points| points[place]).collect_vec();
        let points = (1..=self.draft.lines.len()).map(at).collect_vec();
        let start = outputs::from_zero(&at(0));
        let ends = (0..start.len()).flat_map(|class| self.outer_range(&points, class).map(|end| start[class] + end));
        let (lowest, highest) = ends.minmax().into_option().unwrap_or_default();
        let softmax = outputs::softmax(sample, self.unit, highest - lowest);
        let by_class: Vec<Vec<i64>> =
            (0..start.len()).into_par_iter().map(|class| self.totals(sample.rows(), &points, class)).collect();
        let loss = |(row, &label): (usize, &u32)| {
            let total = |class: usize| start[class] + by_class[class][row];
            let highest = (0..by_class.len()).map(total).max().unwrap_or(0);
            let share = |class: usize| softmax.share((highest - total(class)) as usize);
            ((0..by_class.len()).map(share).sum::<f64>() / share(label as usize)).ln()
        };
        let losses = sample.labels.iter().enumerate().map(loss).collect();
        Rounded { points, start, per_point: 1, output: Output::Shares(softmax), losses }
    }

    fn with_amounts(&self, context: FitContext) -> Rounded {
        let FitContext { sample, likelihood, .. } = context;
        let amounts = self.draft.round_amounts(context);
        let noise = likelihood.spread * likelihood.variance(self.draft.fit.loss).sqrt();
        let magnitude = |size: f64| size.abs().log10().clamp(-180.0, 180.0).floor() as i32;
        let finest = amounts.iter().filter(|amount| **amount != 0.0).map(|&amount| Decimal::from_f64(amount).exponent);
        // Totals must stay exact in a double.
        let largest = amounts.iter().chain(&sample.amounts).fold(0.0, |largest, amount| amount.abs().max(largest));
        let largest_line = amounts.iter().fold(0.0, |largest, amount| amount.abs().max(largest));
        let exponent =
            finest.fold(magnitude(noise) - 1, i32::min).max(magnitude(largest) - 13).max(magnitude(largest_line) - 8);
        let unit = Unit(compose(1, exponent));
        let points = amounts.iter().map(|amount| vec![(amount / unit.0).round() as i64]).collect_vec();
        let totals = self.totals(sample.rows(), &points, 0);
        let lines = points.iter().filter(|points| points[0] != 0).count();
        let (base, output) = outputs::amount_output(sample, &totals, unit, lines);
        let loss = |(total, amount): (i64, &f64)| (unit.amount(base + total) - amount).powi(2);
        let losses = totals.into_iter().zip(&sample.amounts).map(loss).collect();
        Rounded { points, start: vec![base], per_point: 1, output: Output::Amount(output), losses }
    }

    /// What each line adds to a total at its highest count.
    fn full_points(&self, points: &[Vec<i64>], total: usize) -> impl Iterator<Item = i64> {
        self.draft.lines.iter().zip(points).map(move |(line, points)| points[total] * line.test.highest_count() as i64)
    }

    /// No row's total lies outside it.
    fn outer_range(&self, points: &[Vec<i64>], total: usize) -> [i64; 2] {
        [i64::min, i64::max].map(|side| self.full_points(points, total).map(|most| side(most, 0)).sum())
    }

    fn totals(&self, rows: usize, points: &[Vec<i64>], total: usize) -> Vec<i64> {
        let mut totals = vec![0; rows];
        for (values, points) in self.draft.values.iter().zip(points) {
            totals.iter_mut().zip(&values.counts).for_each(|(sum, &count)| *sum += points[total] * i64::from(count));
        }
        totals
    }
}
