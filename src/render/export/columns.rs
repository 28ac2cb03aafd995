//! A card column by column, which is how a reviewer reads it: one case for each range of the printed table.

use super::program::{Derived, Guard, Number, Predicate};
use crate::model::{Characteristic, Comparison, Definition, Span, Term};

/// Each attribute's index with the guards that select it, to be tried in this order. The last needs none.
pub fn guards_of(model: &Definition, characteristic: &Characteristic) -> Vec<(usize, Guard)> {
    let Characteristic { features, sum, attributes } = characteristic;
    let feature = features[0];
    let codes = |&feature: &usize| {
        model.features[feature].field.special_values.iter().map(move |&code| Guard::CellIs(feature, code))
    };
    let of_span = |span: &Span| match span {
        Span::Missing => {
            let missing = features.iter().map(|&feature| Guard::Holds(Predicate::Missing { feature }));
            missing.chain(features.iter().filter(|_| sum.len() > 1).flat_map(codes)).collect()
        }
        Span::Special(code) => vec![Guard::CellIs(feature, *code)],
        Span::Range { high: Some(high), .. } if high.is_over => vec![Guard::CellAtMost(feature, high.at)],
        Span::Range { high: Some(high), .. } => {
            let terms = if sum.is_empty() { vec![Term { feature, coefficient: 1.0 }] } else { sum.clone() };
            vec![Guard::Holds(Predicate::Compare { terms, comparison: Comparison::Below, threshold: high.at })]
        }
        Span::Levels(levels) if !levels.is_empty() => {
            vec![Guard::Holds(Predicate::OneOf { feature, levels: levels.clone() })]
        }
        Span::Range { high: None, .. } | Span::Levels(_) => Vec::new(),
    };
    let each = attributes.iter().enumerate();
    each.flat_map(|(index, attribute)| of_span(&attribute.span).into_iter().map(move |guard| (index, guard))).collect()
}

/// The value that goes with the index of a row's attribute.
pub fn by_attribute(model: &Definition, characteristic: &Characteristic, value: impl Fn(usize) -> f64) -> Number {
    let cases =
        guards_of(model, characteristic).into_iter().map(|(index, guard)| (guard, Number::Constant(value(index))));
    Derived::First { cases: cases.collect(), otherwise: Number::Constant(value(characteristic.attributes.len() - 1)) }
        .into()
}

/// Of a card with one column of points. A scale's go into the table as they are printed.
pub fn total_by_column(model: &Definition, start: i64, points: impl Fn(i64) -> i64) -> Number {
    let of_column =
        |own: &Characteristic| by_attribute(model, own, |index| points(own.attributes[index].points[0]) as f64);
    let start = (start != 0).then_some(Number::Constant(start as f64));
    Number::Sum(start.into_iter().chain(model.characteristics(0).iter().map(of_column)).collect())
}
