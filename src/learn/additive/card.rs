//! Turns a draft into the printed card, with the bounds on its loss.

use std::cmp::Reverse;

use itertools::{Itertools, izip};
use nalgebra::DMatrix;

use super::draft::{Draft, DraftColumn};
use super::joint::{self, JointPoints};
use super::points::WholePoints;
use super::table::PrintedColumn;
use super::{amounts, hazards, margins, poisson, rates, risks};
use crate::learn::growth::{Design, Family, FitContext, Prior, Values};
use crate::learn::progress::LossBounds;
use crate::learn::risk::{self, reachable_totals};
use crate::model::{Band, Card, Output, Target};

/// A card in whole points, before it is printed.
struct Rounded {
    points: WholePoints,
    /// For each total.
    start: Vec<i64>,
    /// The printed points that each whole point stands for, which is 1 unless the card has a scale.
    per_point: i64,
    output: Output,
    /// The mean loss of the points on their own curve, or by the printed risks if that is more. The first is one of
    /// the losses that the dual bounds, while the second may by luck lie below them all.
    loss: f64,
    /// Whether some training row's total passes a limit of the amount, so that the card is no plain sum.
    is_limited: bool,
}

impl Draft {
    /// The card, with its mean loss and what no points for its ranges can go below.
    pub fn card(&self, context: FitContext, max_points: usize) -> (Card, LossBounds) {
        let Rounded { points, start, per_point, output, loss, is_limited } = match context.likelihood.family {
            Family::Logistic => self.with_risks(context, max_points),
            Family::Softmax => self.with_shares(context, max_points),
            Family::Squared => self.with_amounts(context),
            Family::Poisson => self.with_factors(context, max_points),
        };
        let printed =
            izip!(&self.columns, &points.columns).map(|(column, own)| PrintedColumn::new(column, own)).collect_vec();
        let unit = output.unit();
        // The column that can give the most points comes first, and sums come last.
        let characteristics = izip!(&printed, &self.columns)
            .filter_map(|(printed, column)| Some((printed.as_ref()?, column)))
            .sorted_by_key(|(printed, column)| {
                (column.partition.characteristic.column.is_none(), Reverse(printed.span()))
            })
            .map(|(printed, column)| printed.characteristic(column, |points| unit.amount(per_point * points)));
        let start = start.into_iter().map(|units| unit.amount(units)).collect();
        let card = Card { characteristics: characteristics.collect(), start, output };
        (card, LossBounds { primal: loss, dual: self.least_loss(context, &printed, is_limited) })
    }

    /// The least mean loss of any real points for the printed rows.
    fn least_loss(&self, context: FitContext, printed: &[Option<PrintedColumn>], is_limited: bool) -> f64 {
        let likelihood = &self.cells.likelihood;
        if is_limited {
            // A limited sum can beat every plain one. It still gives all rows of a cell one value, and none does better
            // there than their mean. The factor covers the rounding of the sums.
            return likelihood.to_mean_loss * likelihood.loss_within_rows * (1.0 - 1e-9);
        }
        let mut lines = Vec::new();
        let mut start = self.intercepts.clone();
        for (index, (printed, column)) in izip!(printed, &self.columns).enumerate() {
            let sizes = &column.partition.sizes;
            let row_of = |attribute: usize| printed.as_ref().map_or(0, |own| own.row_of_attribute[attribute]);
            let seen = (0..sizes.len()).filter(|&attribute| sizes[attribute].rows > 0);
            // Each printed row is stood for by its heaviest attribute. The intercept covers the first.
            let mut rows =
                seen.sorted_by(|&a, &b| sizes[b].weight.total_cmp(&sizes[a].weight)).unique_by(|&own| row_of(own));
            let baseline = rows.next().unwrap_or(0);
            izip!(&mut start, &column.effects).for_each(|(intercept, effects)| *intercept += effects[baseline]);
            for attribute in rows {
                let counts = (0..sizes.len()).map(|own| Values::FULL * u8::from(row_of(own) == row_of(attribute)));
                lines.push(self.cells.line(index, &counts.collect_vec(), Prior::NONE));
                start.extend(column.effects.iter().map(|effects| effects[attribute] - effects[baseline]));
            }
        }
        let start = DMatrix::from_vec(likelihood.outputs, lines.len() + 1, start);
        let design = Design::new(likelihood, &lines);
        likelihood.to_mean_loss * design.least_loss(start, context.stage)
    }

    fn with_risks(&self, context: FitContext, max_points: usize) -> Rounded {
        let sample = context.sample;
        let scaling = sample.task.scaling;
        let mut points = WholePoints::for_a_risk(self, max_points, scaling);
        points.settle_averages(self);
        let totals = self.cells.by_row(&self.cells.totals(points.toward(0)));
        let by_total = risk::by_total(sample, &totals, sample.positive());
        let reachable = reachable_totals(points.toward(0));
        let curve = match scaling {
            Some(scaling) => risks::on_a_scale(sample, &by_total, &reachable, scaling, points.unit),
            // The ridge holds the slope where the draft's priors held the effects.
            None => risks::in_bands(sample, &by_total, &reachable, self.restraint / points.unit.powi(2)),
        };
        let printed_risk = |total: i64| {
            let score = curve.base + curve.per_point * total;
            Band::risk_at(&curve.table.bands, curve.table.direction(), score).probability()
        };
        let loss = risks::log_loss(&by_total, printed_risk).max(curve.loss) / context.likelihood.total_weight;
        Rounded {
            points,
            start: vec![curve.base],
            per_point: curve.per_point,
            output: Output::Risk(curve.table),
            loss,
            is_limited: false,
        }
    }

    /// For a rate or a time to an event, where each point multiplies the rate or the hazard by one factor.
    fn with_factors(&self, context: FitContext, max_points: usize) -> Rounded {
        let mut points = WholePoints::for_a_risk(self, max_points, None);
        points.settle_averages(self);
        let by_cell = self.cells.totals(points.toward(0));
        let per_point = poisson::factor_per_point(self, &by_cell, points.unit, context.stage);
        let (totals, reachable) = (self.cells.by_row(&by_cell), reachable_totals(points.toward(0)));
        let output = match &context.sample.task.target {
            Target::Survival(own) => {
                Output::Survival(hazards::table(context.sample, &own.horizons, &totals, &reachable, per_point))
            }
            _ => Output::Rate(rates::table(context.sample, &totals, &reachable, per_point)),
        };
        let loss = match &output {
            Output::Rate(table) => rates::loss(context.sample, table, &totals),
            _ => hazards::loss(&self.cells.likelihood, &by_cell, per_point),
        };
        Rounded { points, start: vec![0], per_point: 1, output, loss, is_limited: false }
    }

    fn with_shares(&self, context: FitContext, max_points: usize) -> Rounded {
        let JointPoints { mut points, mut start, .. } = JointPoints::new(self, max_points, context.stage);
        // Only differences between classes count, so the lowest class of each attribute gets no points.
        for by_class in &mut points.columns {
            for attribute in 0..by_class[0].len() {
                let least = by_class.iter().map(|own| own[attribute]).min().unwrap_or(0);
                by_class.iter_mut().for_each(|own| own[attribute] -= least);
            }
        }
        izip!(&mut start, points.settle_averages(self)).for_each(|(start, taken)| *start += taken);
        let start = risks::from_zero(&start);
        let most = |class: usize| points.toward(class).filter_map(|own| own.iter().max()).sum::<i64>() + start[class];
        let softmax = risks::softmax(context.sample, points.unit, (0..start.len()).map(most).max().unwrap_or(0));
        let totals = joint::totals(self, &points);
        let shares = joint::shares(&totals, &start, |behind| softmax.share(behind as usize));
        let loss = joint::loss(self, &shares).max(joint::loss(self, &joint::odds(&totals, &start, points.unit)));
        Rounded {
            points,
            start,
            per_point: 1,
            output: Output::Shares(softmax),
            loss: loss / context.likelihood.total_weight,
            is_limited: false,
        }
    }

    fn with_amounts(&self, context: FitContext) -> Rounded {
        let FitContext { sample, likelihood, .. } = context;
        let (points, unit) = amounts::round_amounts(self, sample);
        let totals = self.cells.by_row(&self.cells.totals(points.toward(0)));
        let own_points = |(points, column): (&Vec<i64>, &DraftColumn)| {
            izip!(points, &column.is_average)
                .filter(|(_, is_average)| !**is_average)
                .map(|(own, _)| own)
                .unique()
                .count()
        };
        let effects: usize =
            izip!(points.toward(0), &self.columns).map(|column| own_points(column).saturating_sub(1)).sum();
        // Ranges that follow a curve are no freer than its lines, each of which has a place, a width and a height.
        let freedom = self.grown.map_or(effects, |grown| effects.min(3 * grown.lines));
        let span = points.toward(0).filter_map(|own| own.iter().max()).sum();
        let (base, output) = margins::amount_output(sample, &totals, span, unit, freedom);
        let is_limited = totals.iter().any(|total| output.limited(base + total) != base + total);
        let errors = izip!(totals, &sample.outcomes.amounts)
            .map(|(total, amount)| unit.amount(output.limited(base + total)) - amount);
        let loss = izip!(errors, &likelihood.weights)
            .map(|(error, weight)| error * error * (weight / likelihood.total_weight));
        Rounded {
            loss: loss.sum(),
            points,
            start: vec![base],
            per_point: 1,
            output: Output::Amount(output),
            is_limited,
        }
    }
}
