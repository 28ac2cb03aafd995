//! Moves a cut from its bin's edge to the best place between two rows, and rounds its threshold.

use itertools::{Itertools, izip};

use super::design::Design;
use super::fit::Fit;
use super::line::{LineSpec, Shape};
use super::pricing::thin_price;
use super::tuning::*;
use crate::learn::sample::Sample;

/// A cut moves by up to two bins, or by so many rows if that is more.
const REACH_IN_ROWS: usize = 200;
/// No place that loses more nats than this against the best one is taken.
const MOST_LOST: f64 = 4.0;
/// Rounding a threshold is slow, so of more places than this only an even spread is tried.
const MOST_SPELLED: usize = 200;

struct Place {
    start: usize,
    /// The amounts on either side.
    ends: [f64; 2],
    /// In nats, from an arbitrary level.
    loss: f64,
}

/// The design's `line`, if it is a cut, moved while all coefficients stay.
///
/// The very best place sits on a peak of noise, so it also pays to lie near the median of all, by their likelihoods.
pub fn settled(sample: &Sample, design: &Design, fit: &Fit, line: usize, spec: &LineSpec) -> Option<LineSpec> {
    let Shape::Cut { start } = spec.shape else { return None };
    let amounts = spec.binned.amounts()?;
    let amount = spec.binned.reader(sample);
    let bin = amounts.starts.partition_point(|&other| other < start);
    let first = amounts.starts[bin.saturating_sub(2)].min(start.saturating_sub(REACH_IN_ROWS));
    let end = amounts.starts[(bin + 2).min(amounts.means.len())].max(start + REACH_IN_ROWS).min(amounts.order.len());
    let variance = design.likelihood.variance(fit.loss);
    let nat = variance.max(design.likelihood.noticed(fit.loss) / NOTICED_LOSS);

    let costs = design.costs_of_holding(&fit.coefficients, line, &amounts.order[first..end]);
    let mut places = Vec::new();
    let mut loss = 0.0;
    let neighbours = amounts.order[first..end].iter().map(|&row| amount(row as usize)).tuple_windows();
    let weights = &design.likelihood.weights;
    let on_scale: f64 = spec.binned.weights[..amounts.means.len()].iter().sum();
    let mut weight_below: f64 = amounts.order[..first].iter().map(|&row| weights[row as usize]).sum();
    for (start, cost, (below, above)) in izip!(first + 1.., costs, neighbours) {
        loss -= cost / nat;
        weight_below += weights[amounts.order[start - 1] as usize];
        if below < above {
            let price = thin_price(weight_below.min(on_scale - weight_below), design.likelihood.total_weight);
            places.push(Place { start, ends: [below, above], loss: loss + price * variance / nat });
        }
    }
    let best = places.iter().min_by(|a, b| a.loss.total_cmp(&b.loss))?;
    let near = places.iter().filter(|place| place.loss <= best.loss + MOST_LOST).collect_vec();
    let likelihood = |place: &Place| (best.loss - place.loss).exp();
    let all: f64 = near.iter().map(|place| likelihood(place)).sum();
    let mut passed = 0.0;
    let off_centre = |place: &Place| {
        passed += likelihood(place) / all;
        passed - likelihood(place) / all / 2.0 - 0.5
    };
    let off_centre = near.iter().copied().map(off_centre).collect_vec();
    let priced = |index: usize| {
        let place = near[index];
        let threshold = amounts.grid.threshold(place.ends[0], place.ends[1]);
        let digits = amounts.grid.digits(threshold);
        let price = DIGIT_PRICE * f64::from(digits) + OFF_CENTRE_PRICE * off_centre[index].powi(2);
        (place.loss + price, place.start, threshold)
    };
    let is_spelled =
        |index: &usize| index.is_multiple_of(near.len() / MOST_SPELLED + 1) || near[*index].start == best.start;
    let spelled = (0..near.len()).filter(is_spelled).map(priced);
    let (_, start, threshold) = spelled.min_by(|(a, ..), (b, ..)| a.total_cmp(b))?;
    Some(LineSpec { shape: Shape::Cut { start }, threshold: Some(threshold), ..spec.clone() })
}
