//! Places the cut-off of a rule for two classes by what its user asks for.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Fitted;
use super::risk::{self, Count};
use super::rounding::Grid;
use super::run::Stage;
use super::sample::Sample;
use crate::decimal;
use crate::model::{Additive, Aim, Costs, Line, Linear, Output, Rule, Scorecard};
use crate::separate::Weight;

/// Sums that differ by less than this share of the largest may be equal on paper.
const ROUNDING: f64 = 1e-9;

pub fn place(sample: &Sample, aim: Aim, mut fitted: Fitted, stage: Stage) -> Fitted {
    fitted.path.iter_mut().for_each(|rule| drop(place_in(sample, aim, rule)));
    let flags = place_in(sample, aim, &mut fitted.rule);
    let signed = sample.signed_weights(positive(sample));
    let wrong = signed.into_iter().zip(flags).filter(|&(weight, is_flagged)| is_flagged != (weight > 0));
    let errors: Weight = wrong.map(|(weight, _)| weight.abs()).sum();
    // A hyperplane's evidence is about the rows that its old threshold gave up on.
    Fitted { last: stage.recounted(fitted.last, sample.weights.scale, errors), evidence: None, ..fitted }
}

fn positive(sample: &Sample) -> usize {
    sample.task.positive.unwrap_or(1)
}

/// Returns which rows the rule now flags.
fn place_in(sample: &Sample, aim: Aim, rule: &mut Rule) -> Vec<bool> {
    if let Rule::Linear(linear) = rule {
        return place_threshold(sample, aim, linear);
    }
    let totals = totals(sample, &rule.lines(0));
    let by_total = risk::by_total(sample, &totals, positive(sample));
    let counted = by_counts(aim, rule, &by_total);
    if let Rule::Scorecard(Scorecard { tally, scale: None, .. }) = rule {
        tally.bands = risk::bands(&by_total, tally, counted);
    }
    let by_risk = || Some(rule.risk_card()?.first_total(|risk| Some(risk.probability()) >= least_risk(aim)));
    let placed = counted.or_else(by_risk).unwrap_or(0);
    match rule {
        Rule::Scorecard(card) => card.cutoff = placed,
        Rule::Additive(Additive { output: Output::Risk(curve), .. }) => curve.cutoff = placed,
        _ => {}
    }
    totals.into_iter().map(|total| total >= placed).collect()
}

fn totals(sample: &Sample, lines: &[Line]) -> Vec<i64> {
    let mut totals = vec![0; sample.rows()];
    for line in lines {
        let counts = sample.counts(&line.test);
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += line.points[0] * i64::from(count));
    }
    totals
}

/// For an aim that a card meets by its printed risks, which are steadier than the counts behind them.
fn least_risk(aim: Aim) -> Option<f64> {
    match aim {
        Aim::MinProbability(least) => Some(least),
        Aim::Costs(Costs { false_positive, false_negative }) => {
            Some(false_positive / (false_positive + false_negative))
        }
        Aim::MinSensitivity(_) | Aim::MinSpecificity(_) | Aim::MaxPositiveRate(_) => None,
    }
}

fn by_counts(aim: Aim, rule: &Rule, by_total: &BTreeMap<i64, Count>) -> Option<i64> {
    let [lowest, highest] = rule.risk_card().filter(|_| least_risk(aim).is_none())?.range;
    Some(match steps_cleared(aim, &by_total.values().copied().collect_vec()) {
        0 => lowest,
        cleared => by_total.keys().nth(cleared).copied().unwrap_or(highest + 1),
    })
}

/// How many of the rising scores are not flagged.
fn steps_cleared(aim: Aim, rising: &[Count]) -> usize {
    let running = rising.iter().scan(Count::default(), |sum, &count| {
        *sum = sum.joined(count);
        Some(sum.weights)
    });
    let cleared = [[0.0; 2]].into_iter().chain(running).collect_vec();
    let [negatives, positives] = cleared[rising.len()];
    let all = negatives + positives;
    let found = match aim {
        Aim::MinSensitivity(least) => cleared.iter().rposition(|[_, missed]| (positives - missed) / positives >= least),
        Aim::MinSpecificity(least) => cleared.iter().position(|[right, _]| right / negatives >= least),
        Aim::MaxPositiveRate(most) => cleared.iter().position(|[right, missed]| (all - (right + missed)) / all <= most),
        Aim::MinProbability(_) | Aim::Costs(_) => {
            let least = least_risk(aim).unwrap_or(0.5);
            let costs = cleared.iter().map(|[right, missed]| least * (negatives - right) + (1.0 - least) * missed);
            costs.position_min_by(f64::total_cmp)
        }
    };
    found.unwrap_or(0)
}

fn place_threshold(sample: &Sample, aim: Aim, linear: &mut Linear) -> Vec<bool> {
    let mut sums = vec![0.0; sample.rows()];
    let mut places = Vec::new();
    for term in &linear.terms {
        let values = sample.columns[term.input.feature()].values.iter().map(|&cell| term.input.of(cell)).collect_vec();
        sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += term.coefficient * value);
        places.push((term.coefficient, decimal::grid(&values)));
    }
    let count = |rows: &[usize]| {
        let mut count = Count::default();
        rows.iter().for_each(|&row| count.add_row(sample, row, positive(sample)));
        count
    };
    let rising = (0..sample.rows()).sorted_by(|&a, &b| sums[a].total_cmp(&sums[b])).collect_vec();
    let size = sums.iter().fold(f64::MIN_POSITIVE, |size, sum| sum.abs().max(size));
    let steps = rising.chunk_by(|&a, &b| sums[b] - sums[a] < ROUNDING * size).collect_vec();
    let cleared = steps_cleared(aim, &steps.iter().map(|rows| count(rows)).collect_vec());
    let (below, above) = rising.split_at(steps[..cleared].iter().map(|rows| rows.len()).sum());
    let low = below.last().map_or(-3.0 * size, |&row| sums[row]);
    let high = above.first().map_or(3.0 * size, |&row| sums[row]);
    let grid = Grid::of(places);
    linear.threshold = grid.threshold(grid.snap()(low), grid.snap()(high));
    [linear.risk_below, linear.risk_above] = [below, above].map(|rows| count(rows).risk());
    sums.into_iter().map(|sum| sum >= linear.threshold).collect()
}
