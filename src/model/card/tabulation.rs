//! Adds up conditions with points to the table of a card. It takes time in proportion to their number, apart from
//! one sort.
//!
//! A condition without points still parts its column, so the table keeps every boundary and group that was given.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::binding::read_bound;
use super::characteristic::{Addend, Attribute, Bound, Characteristic, Edge, When};
use super::condition::{Comparison, Condition, Term};
use crate::model::Feature;
use crate::table::Field;

/// The levels that no condition names get a row of their own if they are at most so many. More are left to the row
/// for the unknown, which has the same points.
pub const MOST_OTHER_LEVELS: usize = 24;

/// A condition, and what it adds to each total where it holds.
#[derive(Clone)]
pub struct Neuron {
    pub condition: Condition,
    pub points: Vec<i64>,
}

type Points = Vec<i64>;

/// A level's points, and the conditions without points that list it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct LevelKey {
    points: Points,
    idle_sets: Vec<usize>,
}

/// Columns come in the order of their first neurons, and sums after them. `feature` gives the feature at an index of
/// a condition, and `printed` turns points into the numbers that the card shows.
pub fn tabulate<'a>(
    neurons: impl IntoIterator<Item = Neuron>,
    feature: &dyn Fn(usize) -> &'a Feature,
    printed: &dyn Fn(i64) -> f64,
) -> Vec<Characteristic> {
    let mut by_input = IndexMap::<Vec<(usize, u64)>, Vec<Neuron>>::new();
    for neuron in neurons {
        let key = terms_of(&neuron.condition).iter().map(|term| (term.feature, term.coefficient.to_bits())).collect();
        by_input.entry(key).or_default().push(neuron);
    }
    let characteristic = |neurons: Vec<Neuron>| {
        let terms = terms_of(&neurons[0].condition);
        let first = feature(terms[0].feature);
        let rows = match first.field.is_number() {
            true => number_rows(first, terms.len(), &neurons),
            false => category_rows(first, &neurons),
        };
        let attribute =
            |(when, points): (When, Points)| Attribute::new(when, points.into_iter().map(printed).collect());
        let attributes = rows.into_iter().map(attribute).collect();
        let addend =
            |term: &Term| Addend { column: feature(term.feature).field.name.clone(), coefficient: term.coefficient };
        let (column, sum) = match terms[..] {
            [Term { coefficient: 1.0, .. }] => (Some(first.field.name.clone()), Vec::new()),
            _ => (None, terms.iter().map(addend).collect()),
        };
        Characteristic { column, sum, attributes, ..Characteristic::default() }
    };
    by_input.into_values().map(characteristic).sorted_by_key(|own| own.column.is_none()).collect()
}

fn terms_of(condition: &Condition) -> Vec<Term> {
    match *condition {
        Condition::Threshold { ref terms, .. } => terms.clone(),
        Condition::OneOf { feature, .. } | Condition::Missing { feature } | Condition::Special { feature, .. } => {
            vec![Term { feature, coefficient: 1.0 }]
        }
    }
}

fn add(sums: &mut Points, points: &[i64], sign: i64) {
    sums.iter_mut().zip(points).for_each(|(sum, points)| *sum += sign * points);
}

/// The points of the neurons whose conditions pass a test, together.
fn sum_where(neurons: &[Neuron], holds: impl Fn(&Condition) -> bool) -> Points {
    let mut sums = vec![0; neurons[0].points.len()];
    neurons.iter().filter(|neuron| holds(&neuron.condition)).for_each(|neuron| add(&mut sums, &neuron.points, 1));
    sums
}

/// The ranges that the thresholds make, rising, each with its lower edge and its points.
fn ranges(neurons: &[Neuron]) -> Vec<(Option<Edge>, Points)> {
    let mut steps = Vec::new();
    for Neuron { condition, points } in neurons {
        if let Condition::Threshold { comparison, threshold, .. } = *condition {
            let edge = Edge { at: threshold, is_over: matches!(comparison, Comparison::Above | Comparison::AtMost) };
            steps.push((edge, points, if comparison.rises() { 1 } else { -1 }));
        }
    }
    steps.sort_by(|(one, ..), (other, ..)| one.first().total_cmp(&other.first()));
    let falls =
        |condition: &Condition| matches!(condition, Condition::Threshold { comparison, .. } if !comparison.rises());
    let mut running = sum_where(neurons, falls);
    let mut ranges = vec![(None, running.clone())];
    for same in steps.chunk_by(|(one, ..), (other, ..)| one.first() == other.first()) {
        same.iter().for_each(|(_, points, sign)| add(&mut running, points, *sign));
        ranges.push((Some(same[0].0), running.clone()));
    }
    ranges
}

/// For a number, a date, or a sum of so many `terms` that starts with `feature`. A blank is the unknown.
fn number_rows(feature: &Feature, terms: usize, neurons: &[Neuron]) -> Vec<(When, Points)> {
    let blank = sum_where(neurons, Condition::holds_if_missing);
    let mut rows = Vec::new();
    for &code in feature.field.special_values.iter().filter(|_| terms == 1) {
        let points = sum_where(neurons, |condition| match condition {
            Condition::Threshold { or_special, .. } => or_special.contains(&code),
            Condition::Special { value, .. } => *value == code,
            Condition::OneOf { .. } | Condition::Missing { .. } => false,
        });
        if points != blank || !feature.unseen_specials.contains(&code) {
            rows.push((When::Special(code), points));
        }
    }
    let when = |low: Option<Edge>| match low {
        None => When::Lowest,
        Some(Edge { at, is_over: false }) => When::starting_at(&feature.field, at),
        Some(Edge { at, is_over: true }) => When::Over(bound(&feature.field, at)),
    };
    rows.extend(ranges(neurons).into_iter().map(|(low, points)| (when(low), points)));
    rows.push((When::Unknown, blank));
    rows
}

impl When {
    /// The range of a column that starts with this value.
    pub fn starting_at(field: &Field, value: f64) -> Self {
        Self::From(bound(field, value))
    }
}

fn bound(field: &Field, value: f64) -> Bound {
    let date = field.kind.is_time().then(|| Bound::Date(field.spell(value)));
    date.filter(|date| read_bound(field.kind, date) == Some(value)).unwrap_or(Bound::Number(value))
}

/// Levels with the same points make a group. Groups follow the category's order, or else go by falling points.
/// No condition holds for a level that training never saw, so the unknown has no points.
fn category_rows(feature: &Feature, neurons: &[Neuron]) -> Vec<(When, Points)> {
    let field = &feature.field;
    let nothing = LevelKey { points: vec![0; neurons[0].points.len()], idle_sets: Vec::new() };
    let mut listed = BTreeMap::<usize, LevelKey>::new();
    for (index, Neuron { condition, points }) in neurons.iter().enumerate() {
        let Condition::OneOf { levels, .. } = condition else { continue };
        for &level in levels.iter().unique() {
            let key = listed.entry(level).or_insert_with(|| nothing.clone());
            add(&mut key.points, points, 1);
            key.idle_sets.extend((*points == nothing.points).then_some(index));
        }
    }
    // Each level has the range of its rank, if the category has an order.
    let mut keyed: Vec<((usize, LevelKey), usize)> = Vec::new();
    if field.has_order() {
        let ranges = ranges(neurons);
        for (rank, level) in field.levels_in_order().into_iter().enumerate() {
            let range = ranges.partition_point(|(low, _)| low.is_none_or(|low| low.first() <= rank as f64)) - 1;
            let mut key = listed.remove(&level).unwrap_or_else(|| nothing.clone());
            add(&mut key.points, &ranges[range].1, 1);
            keyed.push(((range, key), level));
        }
    } else {
        keyed.extend(listed.iter().map(|(&level, key)| ((0, key.clone()), level)));
        keyed.sort_by(|((_, one), _), ((_, other), _)| {
            other.points.cmp(&one.points).then_with(|| one.idle_sets.cmp(&other.idle_sets))
        });
        if field.levels.len() - listed.len() <= MOST_OTHER_LEVELS {
            let others = (0..field.levels.len()).filter(|level| !listed.contains_key(level));
            keyed.extend(others.map(|level| ((1, nothing.clone()), level)));
        }
    }
    let groups = keyed.chunk_by(|(one, _), (other, _)| one == other).map(|group| {
        let ((_, key), _) = &group[0];
        (When::Levels(group.iter().map(|&(_, level)| field.levels[level].clone()).collect()), key.points.clone())
    });
    let blank = sum_where(neurons, Condition::holds_if_missing);
    let is_named = neurons.iter().any(|neuron| neuron.condition.holds_if_missing());
    let missing = (feature.had_missing || is_named).then_some((When::Missing, blank));
    groups.chain(missing).chain([(When::Unknown, nothing.points)]).collect()
}
