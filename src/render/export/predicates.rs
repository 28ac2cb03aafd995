//! A card's conditions and ladders in a program's terms, which know no special values and no ranks.

use super::program::{Number, Predicate};
use crate::model::{Comparison, Condition, Feature, Ladder, OneCell, Term, Test};

/// How many times a row gets a line's points.
pub fn count_of(features: &[Feature], test: &Test) -> Number {
    match test {
        Test::Condition(condition) => Number::Points(1.0, predicate_of(features, condition)),
        Test::Ladder(ladder) => rungs_of(&features[ladder.feature], ladder),
    }
}

pub fn predicate_of(features: &[Feature], condition: &Condition) -> Predicate {
    let test = match condition.clone() {
        Condition::Threshold { terms, comparison, threshold, .. } if !features[terms[0].feature].field.is_number() => {
            let feature = terms[0].feature;
            one_of(feature, features[feature].levels_where(|rank| comparison.holds(rank, threshold)))
        }
        Condition::Threshold { terms, comparison, threshold, or_missing, or_special } => {
            let mut all = vec![Predicate::Compare { terms: terms.clone(), comparison, threshold }];
            let mut any = Vec::new();
            for term in &terms {
                for &value in &features[term.feature].field.special_values {
                    let holds = if terms.len() == 1 { or_special.contains(&value) } else { or_missing };
                    let is_code = equals(term.feature, value);
                    if holds { any.push(is_code) } else { all.push(Predicate::Not(Box::new(is_code))) }
                }
            }
            any.insert(0, joined(Predicate::All, all));
            joined(Predicate::Any, any)
        }
        Condition::OneOf { feature, levels, .. } => Predicate::OneOf { feature, levels },
        Condition::Missing { feature } => return Predicate::Missing { feature },
        Condition::Special { feature, value } => equals(feature, value),
    };
    let missing = condition.features().into_iter().map(|feature| Predicate::Missing { feature });
    if condition.holds_if_missing() { Predicate::Any([test].into_iter().chain(missing).collect()) } else { test }
}

/// A special value first climbs like an amount, and is then put right.
fn rungs_of(feature: &Feature, ladder: &Ladder) -> Number {
    let index = ladder.feature;
    let sign = ladder.step.signum();
    let reaches = |&at: &f64| match feature.field.is_number() {
        true => at_least(index, sign, at),
        false => one_of(index, feature.levels_where(|rank| sign * rank >= sign * at)),
    };
    let correction = |&value: &f64| {
        let [own, as_amount] = [f64::NAN, value].map(|amount| ladder.count(OneCell { cell: value, amount }) as f64);
        (own - as_amount, equals(index, value))
    };
    let parts = ladder.thresholds().iter().map(|at| (1.0, reaches(at)));
    let parts = parts.chain([(ladder.if_missing as f64, Predicate::Missing { feature: index })]);
    let parts = parts.chain(feature.field.special_values.iter().map(correction));
    Number::Sum(parts.filter(|(count, _)| *count != 0.0).map(|(count, when)| Number::Points(count, when)).collect())
}

/// With a sign of -1, it is "at most".
fn at_least(feature: usize, sign: f64, value: f64) -> Predicate {
    Predicate::Compare {
        terms: vec![Term { feature, coefficient: sign }],
        comparison: Comparison::AtLeast,
        threshold: sign * value + 0.0,
    }
}

fn equals(feature: usize, value: f64) -> Predicate {
    Predicate::All([1.0, -1.0].map(|sign| at_least(feature, sign, value)).into())
}

/// An edited rule may name no level, which no language can list.
fn one_of(feature: usize, levels: Vec<usize>) -> Predicate {
    let missing = || Predicate::Missing { feature };
    if levels.is_empty() {
        Predicate::All(vec![missing(), Predicate::Not(Box::new(missing()))])
    } else {
        Predicate::OneOf { feature, levels }
    }
}

fn joined(join: fn(Vec<Predicate>) -> Predicate, mut parts: Vec<Predicate>) -> Predicate {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}
