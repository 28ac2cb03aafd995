//! Places the cut-off of a rule for two classes, or for a time to an event, by what its user asks for.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Fitted;
use super::request::Algorithm;
use super::risk::{self, Count};
use super::rounding::Grid;
use super::run::Stage;
use super::sample::Sample;
use crate::decimal;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{
    Aim, Card, Characteristic, Costs, Definition, Feature, HorizonCutoff, Linear, Output, Rule, Target,
};
use crate::separate::Weight;
use crate::validate::Outcomes;

/// Sums that differ by less than this share of the largest may be equal on paper.
const ROUNDING: f64 = 1e-9;

pub fn place(sample: &Sample, aim: Aim, mut fitted: Fitted, stage: Stage) -> Fitted {
    if sample.task.horizon.is_some() {
        // The models on the way are judged by their concordance alone, and a cut-off moves no bound on the loss.
        let mut model = sample.model(fitted.rule);
        move_in(&mut model, aim, sample.task.horizon, Some(sample));
        return Fitted { rule: model.rule, ..fitted };
    }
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
pub fn move_in(model: &mut Definition, aim: Aim, horizon: Option<f64>, rows: Option<&Sample>) {
    match (&mut model.rule, rows) {
        (Rule::Card(card), _) => {
            let counted = rows.filter(|_| aim.is_a_share()).map(|sample| {
                let ranks = ranks(sample, &model.features, card);
                // The share that is flagged is of all rows, also of those whose outcome at the horizon is not known.
                let by_rank = match horizon.filter(|_| !matches!(aim, Aim::MaxPositiveRate(_))) {
                    Some(horizon) => risk::by_total_at(sample, &ranks, horizon),
                    None => risk::by_total(sample, &ranks, sample.positive()),
                };
                counted_rank(card, aim, &by_rank)
            });
            match horizon {
                Some(horizon) => set_cutoff_at(card, aim, counted, &model.target, horizon),
                None => drop(set_cutoff(card, aim, counted)),
            }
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

/// The same for a time to an event.
fn set_cutoff_at(card: &mut Card, aim: Aim, counted: Option<i64>, target: &Target, horizon: f64) {
    let [_, beyond_all] = ends(card);
    let by_score = if let Aim::Score(score) = aim { Some(rank_of(card, score)) } else { None };
    let Output::Survival(table) = &mut card.output else { return };
    let by_risk = || {
        let (least, horizon) = (least_risk(aim)?, target.horizon_index(horizon)?);
        table.bands.iter().find(|band| band.probability(horizon) >= least).map(|band| band.from)
    };
    table.cutoff = Some(HorizonCutoff { score: counted.or(by_score).or_else(by_risk).unwrap_or(beyond_all), horizon });
}

/// A sensitivity or a specificity needs rows that have their event by the horizon, and rows that reach it without.
pub fn check_both_outcomes(outcomes: &Outcomes, horizon: f64, place: &str) -> Result<(), Refusal> {
    let rows = || outcomes.exposures.iter().enumerate().map(|(row, &time)| (time, outcomes.has_event(row)));
    let lack = match rows().any(|(time, has_event)| has_event && time <= horizon) {
        false => "has its event by",
        true if rows().any(|(time, has_event)| time > horizon || (time == horizon && !has_event)) => return Ok(()),
        true => "is free of the event at",
    };
    let detail =
        format!("{place}: no row {lack} {}, and this cut-off needs rows of both outcomes.", decimal::format(horizon));
    Err(Refusal::new(ErrorCode::OneClass, detail))
}

/// For a time to an event: a warning's message, if the cut-off parts no rows.
pub fn flags_all_or_none(model: &Definition) -> Option<String> {
    let (cutoff, [least, most]) = (model.horizon_cutoff()?.score, model.card()?.range(0));
    let rows = if cutoff <= least { "every" } else { "no" };
    (least < most && !(least + 1..=most).contains(&cutoff))
        .then(|| format!("With this `decision`, the model flags {rows} row."))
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
