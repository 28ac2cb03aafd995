//! A draft of a card: its ranges and groups, with real effects that are not yet whole points.
//!
//! Each step from one range to the next, each group and each gap is one line of a regression. A step's prior is
//! centred on the grown curve, so a small table keeps the curve's smoothness and a large one overrules it. A gap has
//! the mean value of the column's other lines, so its own line measures how far it lies from the average.

use itertools::{Itertools, izip};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::cells::Cells;
use super::layout::{Layout, Origin};
use crate::learn::averages::Average;
use crate::learn::growth::tuning::*;
use crate::learn::growth::{Design, Effort, Family, Fit, FitContext, Likelihood, Prior, Values};
use crate::learn::partition::Partition;
use crate::learn::request::Direction;
use crate::model::When;

/// A curve that moves by less than this from one range to the next is flat there.
const FLAT: f64 = 1e-9;

pub struct Draft {
    pub columns: Vec<DraftColumn>,
    pub cells: Cells,
    /// For each output.
    pub intercepts: Vec<f64>,
    /// The loss over the cells.
    pub loss: f64,
    /// How steeply the loss would fall if all effects grew in proportion, which the priors hold them back from.
    pub restraint: f64,
    pub grown: Option<Grown>,
}

/// The fit of the curves that a draft's ranges were cut from.
#[derive(Clone, Copy)]
pub struct Grown {
    pub lines: usize,
    /// For an amount: the standard deviation of its errors, in its own unit.
    pub noise: f64,
}

pub struct DraftColumn {
    pub layout: Layout,
    pub partition: Partition,
    /// For each output and attribute.
    pub effects: Vec<Vec<f64>>,
    /// The same for the loss's curvature over the attribute's rows.
    pub curvatures: Vec<Vec<f64>>,
    /// For each attribute: whether it gets the column's mean points, for lack of evidence of its own.
    pub is_average: Vec<bool>,
}

struct DraftLine {
    column: usize,
    /// Its value in each attribute of its column, as in [`Values`].
    counts: Vec<u8>,
    kind: LineKind,
}

#[derive(Clone, Copy)]
enum LineKind {
    /// The step up to this range, which is counted from 0.
    Step(usize),
    Group {
        levels: usize,
    },
    Gap {
        attribute: usize,
    },
}

impl DraftColumn {
    /// The mean of its attributes' `points`, kept between those of the attributes that have evidence.
    pub fn average(&self, points: &[i64]) -> Average {
        let own = izip!(points, &self.is_average).filter(|(_, is_average)| !**is_average).map(|(&points, _)| points);
        let (least, most) = own.minmax().into_option().unwrap_or_default();
        let mean = self.partition.mean(|attribute| points[attribute] as f64);
        Average { mean: mean.clamp(least as f64, most as f64), least }
    }
}

impl Draft {
    pub fn new(context: FitContext, layouts: Vec<Layout>, grown: Option<Grown>) -> Self {
        let partition = |layout: &Layout| Partition::new(context.sample, &layout.characteristic);
        let partitions: Vec<Partition> = layouts.par_iter().map(partition).collect();
        let cells = Cells::new(context, &partitions);
        let lines = partitions.iter().enumerate().flat_map(|(column, own)| DraftLine::all(column, own)).collect_vec();
        let (fit, values) = fitted(context, &cells, &layouts, &lines, grown);

        let likelihood = &cells.likelihood;
        let slopes = Design::new(likelihood, &values).slopes(&fit.coefficients);
        let with_restraint = |(column, (layout, partition)): (usize, (Layout, Partition))| {
            let mut restraint = 0.0;
            let own_lines = || lines.iter().enumerate().filter(|(_, line)| line.column == column);
            let mut effects = vec![vec![0.0; partition.attributes()]; likelihood.outputs];
            for (index, line) in own_lines() {
                for (by_attribute, effect) in effects.iter_mut().zip(fit.effects(index)) {
                    izip!(by_attribute, &line.counts).for_each(|(sum, &count)| *sum += effect * Values::value(count));
                }
            }
            let mut curvatures = vec![vec![0.0; partition.attributes()]; likelihood.outputs];
            for (cell, own) in cells.attributes[column].iter().map(|&own| usize::from(own)).enumerate() {
                for (output, (curvatures, effects)) in izip!(&mut curvatures, &effects).enumerate() {
                    curvatures[own] += slopes.curvature(likelihood, cell, output);
                    restraint -= slopes.by_row[cell * likelihood.outputs + output] * effects[own];
                }
            }
            // An empty range lies between its neighbours, and an empty group has none.
            let is_empty = |attribute: usize| !partition.is_ordered && partition.sizes[attribute].rows == 0;
            let mut is_average =
                (0..partition.attributes()).map(|own| !partition.is_range(own) || is_empty(own)).collect_vec();
            for (index, line) in own_lines() {
                let LineKind::Gap { attribute } = line.kind else { continue };
                let gain = |(effect, curvatures): (&f64, &Vec<f64>)| {
                    0.5 * effect * effect * (curvatures[attribute] + values[index].prior.precision)
                };
                let gain: f64 = izip!(fit.effects(index), &curvatures).map(gain).sum();
                is_average[attribute] = !partition.is_evident(attribute, gain / likelihood.variance(fit.loss));
            }
            (DraftColumn { layout, partition, effects, curvatures, is_average }, restraint)
        };
        let (mut columns, restraints): (Vec<DraftColumn>, Vec<f64>) =
            layouts.into_par_iter().zip(partitions).enumerate().map(with_restraint).unzip();
        let restraint: f64 = restraints.iter().sum();
        let intercepts = fit.coefficients.column(0).iter().copied().collect_vec();
        if likelihood.family == Family::Softmax {
            align_classes(&mut columns, &intercepts);
        }
        Self { columns, cells, intercepts, loss: fit.loss, restraint: restraint.max(0.0), grown }
    }

    /// The most by which one column moves a score.
    pub fn widest_span(&self) -> f64 {
        let span = |effects: &Vec<f64>| effects.iter().minmax().into_option().map_or(0.0, |(least, most)| most - least);
        self.columns.iter().flat_map(|column| &column.effects).map(span).fold(0.0, f64::max)
    }
}

/// Adding the same to all classes in an attribute changes no chance. This adds what makes each effect the logarithm of
/// its class's chance there, with the other columns at their means. A class's effects then have a common top, and only
/// those of an unlikely class reach far down, where points can be clipped at little cost.
fn align_classes(columns: &mut [DraftColumn], intercepts: &[f64]) {
    let means = |column: &DraftColumn| {
        column.effects.iter().map(|effects| column.partition.mean(|attribute| effects[attribute])).collect_vec()
    };
    let mut mean_scores = intercepts.to_vec();
    columns.iter().for_each(|column| izip!(&mut mean_scores, means(column)).for_each(|(sum, mean)| *sum += mean));
    for column in columns {
        let rest = izip!(&mean_scores, means(column)).map(|(score, own)| score - own).collect_vec();
        for attribute in 0..column.partition.attributes() {
            let scores = izip!(&rest, &column.effects).map(|(rest, effects)| rest + effects[attribute]).collect_vec();
            let highest = scores.iter().copied().fold(f64::MIN, f64::max);
            let shared = highest + scores.iter().map(|score| (score - highest).exp()).sum::<f64>().ln();
            column.effects.iter_mut().for_each(|effects| effects[attribute] -= shared);
        }
    }
}

/// Fits the lines under their priors. A step that goes the wrong way is held at 0.
fn fitted(
    context: FitContext,
    cells: &Cells,
    layouts: &[Layout],
    lines: &[DraftLine],
    grown: Option<Grown>,
) -> (Fit, Vec<Values>) {
    let likelihood = &cells.likelihood;
    let fit_from = |values: &[Values], start: DMatrix<f64>| {
        Design::new(likelihood, values).fit(start, Effort::Full, context.stage)
    };
    let mut values: Vec<Values> =
        lines.par_iter().map(|line| cells.line(line.column, &line.counts, Prior::NONE)).collect();
    let mut start = DMatrix::zeros(likelihood.outputs, lines.len() + 1);
    let is_amount = likelihood.family == Family::Squared;
    let mut variance = 1.0;
    // The priors of an amount are stated by its noise, which a fit without them shows. A small table may have nearly a
    // range for each row, and then only the curves tell of it.
    if is_amount {
        let of_curves = grown.map_or(0.0, |grown| (grown.noise / likelihood.spread).powi(2));
        variance = likelihood.variance(fit_from(&values, start.clone()).loss).max(of_curves);
    }
    for (index, (line, own)) in izip!(lines, &mut values).enumerate() {
        own.prior = line.prior(&layouts[line.column], likelihood, variance);
        // An amount starts from its curves, so that steps which the rows cannot tell apart stay there. For classes that
        // would be a poor start: without the curves' intercept, it puts every row far out on the loss.
        if is_amount {
            start[(0, index + 1)] = own.prior.mean_of(0);
        }
    }
    let mut fit = fit_from(&values, start);
    loop {
        let is_wrong = |&index: &usize| lines[index].sign(layouts, &values[index].prior) * fit.effects(index)[0] < 0.0;
        let wrong = (0..lines.len()).filter(is_wrong).collect_vec();
        if wrong.is_empty() {
            return (fit, values);
        }
        for index in wrong {
            // The intercept takes over what the line gave on average.
            fit.coefficients[(0, 0)] += fit.effects(index)[0] * values[index].mean(&likelihood.weights);
            values[index] = Values { counts: vec![0; cells.count()], prior: Prior::NONE };
            fit.coefficients.column_mut(index + 1).fill(0.0);
        }
        let design = Design::new(likelihood, &values);
        let effort = if design.must_stop(context.stage) { Effort::None } else { Effort::Full };
        fit = design.fit(fit.coefficients, effort, context.stage);
    }
}

impl DraftLine {
    fn all(column: usize, partition: &Partition) -> Vec<Self> {
        let ranges = partition.ranges().collect_vec();
        let weight = |attributes: &[usize]| attributes.iter().map(|&own| partition.sizes[own].weight).sum::<f64>();
        let over = |holding: &[usize], kind: LineKind| {
            let mean = Values::count(weight(holding) / weight(&ranges).max(f64::MIN_POSITIVE));
            let count = |own: usize| if partition.is_range(own) { 0 } else { mean };
            let mut counts = (0..partition.attributes()).map(count).collect_vec();
            holding.iter().for_each(|&own| counts[own] = Values::FULL);
            Self { column, counts, kind }
        };
        let group = |&attribute: &usize| match &partition.characteristic.attributes[attribute].when {
            When::Levels(levels) => Some(over(&[attribute], LineKind::Group { levels: levels.len() })),
            When::Lowest | When::From(_) | When::Over(_) | When::Special(_) | When::Missing | When::Unknown => None,
        };
        let gap = |attribute: usize| {
            let mut counts = vec![0; partition.attributes()];
            counts[attribute] = Values::FULL;
            Self { column, counts, kind: LineKind::Gap { attribute } }
        };
        let mut lines = match partition.is_ordered {
            true => (1..ranges.len()).map(|range| over(&ranges[range..], LineKind::Step(range))).collect_vec(),
            false => ranges.iter().filter(|_| ranges.len() > 1).filter_map(group).collect(),
        };
        let gaps = (0..partition.attributes()).filter(|&own| !partition.is_range(own) && partition.sizes[own].rows > 0);
        lines.extend(gaps.map(gap));
        lines
    }

    fn prior(&self, layout: &Layout, likelihood: &Likelihood, variance: f64) -> Prior {
        let prior = |precision: f64, scale: f64| Prior::in_log_odds(likelihood, variance, precision, scale);
        match (self.kind, &layout.origin) {
            (LineKind::Gap { .. }, _) => prior(GAP_RIDGE, LARGE_EFFECT),
            (LineKind::Step(range), Origin::Curve(means)) => {
                let steps =
                    izip!(&means[range], &means[range - 1]).map(|(above, below)| (above - below) / likelihood.spread);
                Prior { mean: steps.collect(), ..prior(CURVE_PRECISION, CURVE_SCALE) }
            }
            // The levels of a group share one effect, on which each one's prior bears.
            (LineKind::Group { levels }, Origin::Levels { precision }) => {
                Prior { precision: precision * levels as f64, ..prior(0.0, LARGE_EFFECT) }
            }
            (LineKind::Step(_) | LineKind::Group { .. }, _) => prior(RIDGE, LARGE_EFFECT),
        }
    }

    /// 1 if its effect may not be negative, -1 if it may not be positive, and else 0. A step goes the way of its
    /// column's direction, or else the way of the curve, so that the points never zigzag along a ramp.
    fn sign(&self, layouts: &[Layout], prior: &Prior) -> f64 {
        match (self.kind, layouts[self.column].direction, &prior.mean[..]) {
            (LineKind::Step(_), Some(direction), _) => Direction::sign(direction),
            (LineKind::Step(_), None, [step]) if step.abs() > FLAT => step.signum(),
            _ => 0.0,
        }
    }
}
