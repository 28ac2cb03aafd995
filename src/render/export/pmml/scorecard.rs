//! A card with one column of points as PMML's own Scorecard, with reason codes.

use super::element::Element;
use super::printer::{Pmml, double};
use crate::model::{Card, Characteristic, Outcome, Span};
use crate::render::Phrases;
use crate::render::export::language::Language;
use crate::render::export::names::texts_of_levels;
use crate::render::export::translation::by_attribute;

pub struct Scorecard {
    /// The sums of pairs.
    pub derived: Vec<Element>,
    pub characteristics: Element,
    /// Whether a higher score draws a row toward the outcome.
    pub is_rising: bool,
    pub factors: usize,
}

fn test(field: &str, operator: &str) -> Element {
    Element::new("SimplePredicate", [("field", field), ("operator", operator)])
}

fn any(mut tests: Vec<Element>) -> Element {
    if tests.len() == 1 {
        tests.remove(0)
    } else {
        Element::new("CompoundPredicate", [("booleanOperator", "or")]).with(tests)
    }
}

fn attribute(characteristic: &Characteristic, index: usize, predicate: Element) -> Element {
    let points = double(characteristic.attributes[index].points[0]);
    Element::new("Attribute", [("partialScore", &points)]).with([predicate])
}

/// `field` holds the index of the row's attribute.
fn numbered_attributes(characteristic: &Characteristic, field: &str) -> Vec<Element> {
    let is_at = |index: usize| test(field, "equal").set("value", &double(index as f64));
    (0..characteristic.attributes.len()).map(|index| attribute(characteristic, index, is_at(index))).collect()
}

impl Pmml<'_> {
    pub fn scorecard(&mut self, card: &Card, outcome: Outcome) -> Scorecard {
        let model = self.model;
        let is_rising = outcome.sign() > 0;
        let [multiplier, divisor] = card.output.unit().ratio();
        let in_points = |pull: f64| outcome.sign() as f64 * pull * multiplier / divisor + 0.0;
        let factors = outcome.factors();
        let mut derived = Vec::new();
        let mut characteristics = Vec::new();
        for (index, factor) in factors.iter().enumerate() {
            // Fractions that are equal on paper differ in doubles, so each factor lies a little further off its
            // baseline than the one before. A tie then goes to the first, as in predict.
            let has_fractions = card.output.unit().0 < 1.0 || outcome.resolution() < 1.0;
            let tie_break = if has_fractions { 0.5 * index as f64 / factors.len() as f64 } else { 0.0 };
            let code = Phrases { model }.code_of(factor);
            for (place, own) in factor.characteristics.iter().enumerate() {
                let mut field = self.cell_name(own.terms()[0].feature);
                // A Characteristic may test only one field. A sum with special values needs its columns too, so a
                // derived field looks up the number of the row's attribute.
                let is_numbered = own.column.is_none() && !own.codes().is_empty();
                if own.column.is_none() {
                    field = self.inner(&format!("sum_{}", derived.len() + 1));
                    let value = match is_numbered {
                        true => self.number(&by_attribute(own, |index| index as f64)),
                        false => self.weighted_sum(own.terms()),
                    };
                    derived.push(self.derived_field(&field, value));
                }
                let attributes =
                    if is_numbered { numbered_attributes(own, &field) } else { self.attributes(own, &field) };
                // Engines also list a column that is level with its baseline, so that lies half a step off.
                let nudge = if place == 0 { outcome.resolution() / 2.0 * (1.0 + tie_break) } else { 0.0 };
                let baseline = in_points(outcome.baseline(own) + nudge);
                let name = if place == 0 { code.clone() } else { format!("{code} {}", place + 1) };
                let heading = Element::new(
                    "Characteristic",
                    [("name", &name), ("reasonCode", &code), ("baselineScore", &double(baseline))],
                );
                characteristics.push(heading.with(attributes));
            }
        }
        if characteristics.is_empty() {
            let always = Element::new("Attribute", [("partialScore", "0")]).with([Element::new("True", [])]);
            characteristics.push(Element::new("Characteristic", []).with([always]));
        }
        Scorecard {
            derived,
            characteristics: Element::new("Characteristics", []).with(characteristics),
            is_rising,
            factors: factors.len(),
        }
    }

    /// The first that holds counts. `field` has the value that the ranges speak of.
    fn attributes(&self, characteristic: &Characteristic, field: &str) -> Vec<Element> {
        let is = |feature: usize, value: &str| test(&self.cell_name(feature), "equal").set("value", value);
        let first = characteristic.terms()[0].feature;
        let mut cases = vec![(characteristic.blank(), test(field, "isMissing"))];
        cases.extend(characteristic.codes().iter().map(|code| (code.attribute, is(code.feature, &double(code.value)))));
        for (index, attribute) in characteristic.attributes.iter().enumerate() {
            let predicate = match &attribute.span {
                Span::Range { high: Some(high), .. } => {
                    test(field, if high.is_over { "lessOrEqual" } else { "lessThan" }).set("value", &double(high.at))
                }
                Span::Range { high: None, .. } => Element::new("True", []),
                Span::Levels(levels) => {
                    let texts = texts_of_levels(&self.model.features[first].field, levels);
                    any(texts.iter().map(|text| is(first, text)).collect())
                }
                Span::Unknown if characteristic.lowest_range().is_none() => Element::new("True", []),
                Span::Special(_) | Span::Missing | Span::Unknown => continue,
            };
            cases.push((index, predicate));
        }
        cases.into_iter().map(|(index, predicate)| attribute(characteristic, index, predicate)).collect()
    }
}
