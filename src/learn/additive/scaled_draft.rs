//! Rounds a grown layer's lines to printable ones, and chooses what one point is worth in log-odds.

use foldhash::HashMap;
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::draft::{Draft, DraftLine};
use super::ladder::{Ladder, MOST_RUNGS};
use super::line::LineTest;
use super::points::WholePoints;
use super::ramp_rounding::{RampLoss, Rise};
use crate::learn::growth::tuning::POINT_PRICE;
use crate::learn::growth::{Family, FitContext, Layer};
use crate::model::Condition;

/// A point is worth at least so much in log-odds, since finer ones tell a reader nothing.
const LEAST_UNIT: f64 = 0.03;
/// With several classes, a rung needs about so many points to tell them apart.
const POINTS_A_RUNG: f64 = 4.0;
const RUNGS_FOR_AN_AMOUNT: usize = 16;
/// Each trial gives the largest line this share of the points that the trial before gave it.
const TOP_RATIO: f64 = 0.94;
/// The most points of a scaled score that one point of the card may stand for.
const MOST_STEP: f64 = 10_000.0;
/// Several values of a point are tried only if a pass takes fewer multiplications than this.
const MOST_TRIAL_WORK: usize = 1 << 23;

pub struct ScaledDraft {
    pub draft: Draft,
    /// A point's worth in log-odds.
    pub unit: f64,
    max_points: usize,
}

/// Builds the drafts of one layer, for different values of a point.
struct DraftBuilder<'a> {
    context: FitContext<'a>,
    layer: &'a Layer,
    /// For each line that is a ramp.
    ramp_losses: Vec<Option<RampLoss<'a>>>,
    max_points: usize,
}

impl ScaledDraft {
    /// Gives the largest line `max_points`, and tries no other value of a point.
    pub fn quick(context: FitContext, layer: &Layer, max_points: usize) -> Self {
        DraftBuilder::new(context, layer, max_points).scaled_draft(max_points, max_points)
    }

    /// Tries several sizes for the largest line. Under a tight limit the large lines may have to get fewer points than
    /// their effects call for, so that the small ones get any.
    pub fn best(context: FitContext, layer: &Layer, max_points: usize) -> Self {
        let (smaller, ample) = match context.likelihood.family {
            Family::Logistic => (3, 8),
            Family::Softmax if layer.design(context.likelihood).work() < MOST_TRIAL_WORK => (1, 45),
            _ => return Self::quick(context, layer, max_points),
        };
        let below = (1..=max_points).rev().step_by(max_points.div_ceil(10)).take(1 + smaller);
        let above = std::iter::successors(Some(max_points), |top| Some((3 * top).div_ceil(2))).skip(1);
        let tops = below.chain(above.take_while(|&top| top <= ample));
        // Where points are few, several classes may be better off with fewer rungs that get more each.
        let fewer_rungs =
            Some(max_points / POINTS_A_RUNG as usize).filter(|&rungs| rungs < 3 && context.likelihood.outputs > 1);
        let trials = tops.cartesian_product([max_points].into_iter().chain(fewer_rungs)).collect_vec();
        let builder = DraftBuilder::new(context, layer, max_points);
        let rated = |(top, most_rungs): (usize, usize)| {
            let scaled_draft = builder.scaled_draft(top, most_rungs);
            (scaled_draft.whole_points(context).loss + POINT_PRICE * top as f64, scaled_draft)
        };
        let scaled_drafts: Vec<(f64, Self)> = trials.into_par_iter().map(rated).collect();
        scaled_drafts.into_iter().min_by(|(a, _), (b, _)| a.total_cmp(b)).expect("there is a trial").1
    }

    /// For conditions that must stay as they are. None can be moved to suit a point's worth, so more worths are tried.
    pub fn from_lines(context: FitContext, lines: Vec<DraftLine>, max_points: usize) -> Self {
        let start = DMatrix::zeros(context.likelihood.outputs, lines.len() + 1);
        let draft = Draft::fitted(context, lines, start);
        let largest = largest_reach(&draft);
        let trials = match context.likelihood.family {
            Family::Logistic => 40,
            Family::Softmax if draft.design(context).work() < MOST_TRIAL_WORK => 6,
            _ => 1,
        };
        let tops = (0..trials).map(|trial| max_points as f64 * TOP_RATIO.powi(trial));
        let units = tops.map(|top| (top, unit_near(context, largest / top))).dedup_by(|a, b| a.1 == b.1).collect_vec();
        let cost =
            |&(top, unit): &(f64, f64)| WholePoints::new(context, &draft, unit, max_points).loss + POINT_PRICE * top;
        let costs: Vec<f64> = if trials > 1 { units.par_iter().map(cost).collect() } else { Vec::new() };
        let (_, unit) = units[costs.into_iter().position_min_by(f64::total_cmp).unwrap_or(0)];
        Self { draft, unit, max_points }
    }

    /// The same tests, fitted on other rows.
    pub fn moved_to(self, context: FitContext) -> Self {
        Self { draft: Draft::fitted(context, self.draft.lines, self.draft.fit.coefficients), ..self }
    }

    pub fn whole_points(&self, context: FitContext) -> WholePoints {
        WholePoints::new(context, &self.draft, self.unit, self.max_points)
    }
}

/// The usable value of a point nearest to `wanted`. With `scaling` it is a whole number of the score's points.
fn unit_near(context: FitContext, wanted: f64) -> f64 {
    let wanted = wanted.max(LEAST_UNIT);
    context
        .sample
        .task
        .scaling
        .map_or(wanted, |scaling| (wanted / scaling.unit()).round().clamp(1.0, MOST_STEP) * scaling.unit())
}

/// How far one condition moves a score, or a run of thresholds on one column that need not each have points.
fn largest_reach(draft: &Draft) -> f64 {
    let mut by_input = HashMap::<Vec<usize>, DVector<f64>>::default();
    let mut largest = 0.0_f64;
    for (line, effects) in draft.lines.iter().zip(draft.fit.coefficients.column_iter().skip(1)) {
        largest = largest.max(reach_of(effects.as_slice()));
        if let (LineTest::Condition(condition @ Condition::Threshold { comparison, .. }), false) =
            (&line.test, line.is_required)
        {
            let climbed = by_input.entry(condition.features()).or_insert_with(|| DVector::zeros(effects.len()));
            *climbed += effects * if comparison.rises() { 1.0 } else { -1.0 };
            largest = largest.max(reach_of(climbed.as_slice()));
        }
    }
    largest
}

/// How far a line moves a score, or two classes' scores apart.
fn reach_of(effects: &[f64]) -> f64 {
    match effects.iter().copied().minmax().into_option() {
        Some((least, most)) if effects.len() > 1 => most - least,
        _ => effects[0].abs(),
    }
}

impl<'a> DraftBuilder<'a> {
    fn new(context: FitContext<'a>, layer: &'a Layer, max_points: usize) -> Self {
        let residuals = layer.residuals(context.likelihood);
        let ramp_loss = |index: usize| {
            let effects = layer.effects(index);
            RampLoss::new(context.sample, &layer.lines[index].spec, effects, &|| residuals.along(effects))
        };
        Self {
            context,
            layer,
            ramp_losses: (0..layer.lines.len()).into_par_iter().map(ramp_loss).collect(),
            max_points,
        }
    }

    /// `top` is the points that are due to the largest line. `most_rungs` holds for several classes.
    fn scaled_draft(&self, top: usize, most_rungs: usize) -> ScaledDraft {
        let Self { context, layer, max_points, .. } = *self;
        let largest = (0..layer.lines.len()).map(|index| reach_of(layer.effects(index))).fold(0.0, f64::max);
        let unit = unit_near(context, largest / top as f64);
        let mut start = layer.fit.coefficients.clone();
        let line = |(index, ladder): (usize, Option<Ladder>)| {
            let spec = &layer.lines[index].spec;
            let effects = layer.effects(index);
            let (is_turned, test) = match ladder {
                Some(ladder) => (!ladder.rises(), LineTest::Ladder(ladder)),
                None => {
                    let condition = spec.condition(context.sample);
                    let is_negative = matches!(effects, [effect] if *effect < 0.0);
                    let turned = is_negative.then(|| context.sample.opposite(&condition)).flatten();
                    (turned.is_some(), LineTest::Condition(turned.unwrap_or(condition)))
                }
            };
            if is_turned {
                start[(0, 0)] += effects[0];
                start[(0, index + 1)] = -effects[0];
            }
            DraftLine::new(test, spec, is_turned)
        };
        let lines = self.ladders(unit, most_rungs).into_iter().enumerate().map(line).collect();
        ScaledDraft { draft: Draft::fitted(context, lines, start), unit, max_points }
    }

    /// One for each line that becomes a ladder. The narrowest choose first, since they reach least past their ramps.
    fn ladders(&self, unit: f64, most_rungs: usize) -> Vec<Option<Ladder>> {
        let mut ladders = vec![None; self.ramp_losses.len()];
        let ramps =
            self.ramp_losses.iter().enumerate().filter_map(|(index, ramp_loss)| Some((index, ramp_loss.as_ref()?)));
        for (index, ramp_loss) in ramps.sorted_by(|(_, a), (_, b)| a.width().total_cmp(&b.width())) {
            let points = (reach_of(self.layer.effects(index)) / unit).min(self.max_points as f64);
            let rise = match self.context.likelihood.family {
                Family::Logistic => Rise::Points { height: points.recip(), most: self.max_points },
                Family::Softmax => {
                    let rungs = ((points / POINTS_A_RUNG).round() as usize).max(3).min(most_rungs).max(1);
                    Rise::Free { rungs, most: (rungs + 1).min(most_rungs) }
                }
                Family::Squared => Rise::Free { rungs: RUNGS_FOR_AN_AMOUNT, most: MOST_RUNGS },
            };
            ladders[index] = ramp_loss.ladder(rise, ladders.iter().flatten());
        }
        ladders
    }
}
