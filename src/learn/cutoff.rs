//! Places the cut-off of a rule for two classes by what its user asks for.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Fitted;
use super::request::Algorithm;
use super::risk::{self, Count};
use super::rounding::Grid;
use super::run::Stage;
use super::sample::Sample;
use crate::decimal;
use crate::model::{Aim, Card, Characteristic, Costs, Definition, Feature, Linear, Output, Rule};
use crate::separate::Weight;

/// Sums that differ by less than this share of the largest may be equal on paper.
const ROUNDING: f64 = 1e-9;

pub fn place(sample: &Sample, aim: Aim, mut fitted: Fitted, stage: Stage) -> Fitted {
    fitted.path.iter_mut().for_each(|rule| drop(place_in(sample, aim, rule)));
    let flags = place_in(sample, aim, &mut fitted.rule);
    let signed = sample.signed_weights(sample.positive());
    let wrong = signed.into_iter().zip(flags).filter(|&(weight, is_flagged)| is_flagged != (weight > 0));
    let errors: Weight = wrong.map(|(weight, _)| weight.abs()).sum();
    // A hyperplane's evidence is about the rows that its old threshold gave up on.
    Fitted { last: stage.recounted(fitted.last, sample.weights.scale, errors), evidence: None, ..fitted }
}

/// Moves the cut-off of a finished model. A card keeps its risks, and needs `rows` only for an aim that is a share.
/// A hyperplane's two risks are counted anew on them. Their columns must be the model's features, in order.
pub fn move_in(model: &mut Definition, aim: Aim, rows: Option<&Sample>) {
    match (&mut model.rule, rows) {
        (Rule::Card(card), _) => {
            let counted = rows.filter(|_| aim.is_a_share()).map(|sample| {
                let by_rank = risk::by_total(sample, &ranks(sample, &model.features, card), sample.positive());
                counted_rank(card, aim, &by_rank)
            });
            set_cutoff(card, aim, counted);
        }
        (Rule::Linear(linear), Some(sample)) => drop(place_threshold(sample, aim, linear)),
        (Rule::Linear(_) | Rule::Boxes(_), _) => {}
    }
    model.aim = Some(aim);
}

/// Returns which rows the rule now flags.
fn place_in(sample: &Sample, aim: Aim, rule: &mut Rule) -> Vec<bool> {
    let mut model = match rule {
        Rule::Linear(linear) => return place_threshold(sample, aim, linear),
        Rule::Card(_) | Rule::Boxes(_) => sample.model(rule.clone()),
    };
    let Rule::Card(card) = &mut model.rule else { return Vec::new() };
    let ranks = ranks(sample, &model.features, card);
    let by_rank = risk::by_total(sample, &ranks, sample.positive());
    let largest = card.largest_step();
    let points_of = |own: &Characteristic| own.attributes.iter().map(|attribute| attribute.units[0]).collect_vec();
    let reachable = risk::reachable_totals(card.characteristics.iter().map(points_of).collect_vec().iter());
    let counted = match aim {
        Aim::Score(score) => Some(rank_of(card, score)),
        _ => aim.is_a_share().then(|| counted_rank(card, aim, &by_rank)),
    };
    let Output::Risk(table) = &mut card.output else { return Vec::new() };
    // These risks were counted, and not read off a curve, so their bands must end at the new cut-off.
    if sample.task.algorithm != Algorithm::Additive && table.scaling.is_none() {
        table.bands = risk::bands(&by_rank, &reachable, largest, counted);
    }
    let placed = set_cutoff(card, aim, counted);
    *rule = model.rule;
    ranks.into_iter().map(|rank| rank >= placed).collect()
}

/// On a scale the score falls as the risk rises. A *rank* is the score with the sign by which it always rises.
fn ranks(sample: &Sample, features: &[Feature], card: &Card) -> Vec<i64> {
    let scores = sample.totals(card, 0, &sample.positions_of(features));
    scores.into_iter().map(|score| card.output.direction() * score).collect()
}

/// The cut-offs, as ranks, that flag every row and that flag none.
fn ends(card: &Card) -> [i64; 2] {
    let [lowest, highest] = card.risk_range(0).map(|score| card.output.direction() * score);
    [lowest, highest + card.step(0)]
}

/// The least rank that is as risky as this score.
fn rank_of(card: &Card, score: f64) -> i64 {
    let [lowest, beyond_all] = ends(card);
    ((card.output.direction() as f64 * score).ceil() as i64).clamp(lowest, beyond_all)
}

/// The least rank that is flagged, for an aim that is a share of the rows.
fn counted_rank(card: &Card, aim: Aim, by_rank: &BTreeMap<i64, Count>) -> i64 {
    let [lowest, beyond_all] = ends(card);
    match steps_cleared(aim, &by_rank.values().copied().collect_vec()) {
        0 => lowest,
        cleared => by_rank.keys().nth(cleared).copied().unwrap_or(beyond_all),
    }
}

/// Sets the cut-off to the rank that was `counted`, or else by the card's own scores or risks. Returns that rank.
fn set_cutoff(card: &mut Card, aim: Aim, counted: Option<i64>) -> i64 {
    let direction = card.output.direction();
    let [_, beyond_all] = ends(card);
    let by_score = if let Aim::Score(score) = aim { Some(rank_of(card, score)) } else { None };
    let Output::Risk(table) = &mut card.output else { return beyond_all };
    let by_risk = || Some(direction * table.first_reaching(least_risk(aim)?)?);
    let placed = counted.or(by_score).or_else(by_risk).unwrap_or(beyond_all);
    table.cutoff = direction * placed;
    placed
}

/// For an aim that a card meets by its printed risks, which are steadier than the counts behind them.
fn least_risk(aim: Aim) -> Option<f64> {
    match aim {
        Aim::MinProbability(least) => Some(least),
        Aim::Costs(Costs { false_positive, false_negative }) => {
            Some(false_positive / (false_positive + false_negative))
        }
        Aim::MinSensitivity(_) | Aim::MinSpecificity(_) | Aim::MaxPositiveRate(_) | Aim::Score(_) => None,
    }
}

/// How many of the rising scores are not flagged.
fn steps_cleared(aim: Aim, rising: &[Count]) -> usize {
    let running = rising.iter().scan(Count::default(), |sum, &count| {
        *sum = sum.joined(count);
        Some(sum.weights())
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
        Aim::Score(_) => None,
    };
    found.unwrap_or(0)
}

fn place_threshold(sample: &Sample, aim: Aim, linear: &mut Linear) -> Vec<bool> {
    let mut sums = vec![0.0; sample.rows()];
    let mut places = Vec::new();
    for term in &linear.terms {
        let values =
            sample.columns[term.input.feature()].values.iter().map(|&cell| term.input.value(cell)).collect_vec();
        sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += term.coefficient * value);
        places.push((term.coefficient, decimal::grid(&values)));
    }
    let count = |rows: &[usize]| {
        let mut count = Count::default();
        rows.iter().for_each(|&row| count.add_row(sample, row, sample.positive()));
        count
    };
    let rising = (0..sample.rows()).sorted_by(|&a, &b| sums[a].total_cmp(&sums[b])).collect_vec();
    let size = sums.iter().fold(f64::MIN_POSITIVE, |size, sum| sum.abs().max(size));
    let steps = rising.chunk_by(|&a, &b| sums[b] - sums[a] < ROUNDING * size).collect_vec();
    let cleared = steps_cleared(aim, &steps.iter().map(|rows| count(rows)).collect_vec());
    let (below, above) = rising.split_at(steps[..cleared].iter().map(|rows| rows.len()).sum());
    let low = below.last().map_or(-3.0 * size, |&row| sums[row]);
    let high = above.first().map_or(3.0 * size, |&row| sums[row]);
    let grid = Grid::for_sum(places);
    linear.threshold = match aim {
        Aim::Score(score) => score,
        _ => grid.threshold(grid.snap()(low), grid.snap()(high)),
    };
    let (below, above) = rising.split_at(rising.partition_point(|&row| sums[row] < linear.threshold));
    [linear.risk_below, linear.risk_above] = [below, above].map(|rows| count(rows).risk());
    sums.into_iter().map(|sum| sum >= linear.threshold).collect()
}
