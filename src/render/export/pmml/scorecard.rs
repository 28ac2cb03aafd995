//! A card with one column of points as PMML's own Scorecard, with reason codes.

use super::element::Element;
use super::printer::{Pmml, double};
use crate::model::{Characteristic, Outcome, Span};
use crate::render::Phrases;
use crate::render::export::language::{Language, Operator};
use crate::render::export::names::texts_of_levels;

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

impl Pmml<'_> {
    pub fn scorecard(&mut self, outcome: Outcome) -> Scorecard {
        let model = self.model;
        let is_rising = (model.printed(1) > 0.0) == (outcome.pull(&[1]) > 0);
        let factors = outcome.factors();
        let mut derived = Vec::new();
        let mut characteristics = Vec::new();
        for factor in &factors {
            let code = Phrases { model }.code_of(factor);
            for (place, own) in factor.characteristics.iter().enumerate() {
                let mut field = self.cell_name(own.features[0]);
                if !own.sum.is_empty() {
                    field = self.inner(&format!("sum_{}", derived.len() + 1));
                    let sum = self.sum_of(own);
                    derived.push(self.derived_field(&field, sum));
                }
                let best = own
                    .attributes
                    .iter()
                    .find(|attribute| attribute.is_known && outcome.pull(&attribute.points) == outcome.least(own));
                // Engines also list a column that is level with its baseline, so that lies half a point off the best.
                let nudge = if place == 0 { outcome.pull(&[1]).signum() as f64 * model.printed(1) / 2.0 } else { 0.0 };
                let baseline = best.map_or(0.0, |best| model.printed(best.points[0])) + nudge;
                let name = if place == 0 { code.clone() } else { format!("{code} {}", place + 1) };
                let heading = Element::new(
                    "Characteristic",
                    [("name", &name), ("reasonCode", &code), ("baselineScore", &double(baseline))],
                );
                characteristics.push(heading.with(self.attributes(own, &field)));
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

    fn sum_of(&mut self, characteristic: &Characteristic) -> Element {
        let products = characteristic.sum.iter().map(|term| {
            let cell = self.cell(term.feature);
            self.times(term.coefficient, cell)
        });
        let products = products.collect();
        self.chain(Operator::Add, products)
    }

    /// The first that holds counts. `field` has the amount that ranges speak of.
    fn attributes(&self, characteristic: &Characteristic, field: &str) -> Vec<Element> {
        let Characteristic { features, sum, attributes } = characteristic;
        let is = |feature: usize, value: &str| test(&self.cell_name(feature), "equal").set("value", value);
        let own = |feature: usize| &self.model.features[feature].field;
        let predicate = |span: &Span| match span {
            Span::Missing => {
                let pair = features.iter().filter(|_| sum.len() > 1);
                let codes = pair.flat_map(|&feature| {
                    own(feature).special_values.iter().map(move |&code| is(feature, &double(code)))
                });
                any([test(field, "isMissing")].into_iter().chain(codes).collect())
            }
            Span::Special(code) => is(features[0], &double(*code)),
            Span::Range { high: Some(high), .. } => {
                test(field, if high.is_over { "lessOrEqual" } else { "lessThan" }).set("value", &double(high.at))
            }
            Span::Levels(levels) if !levels.is_empty() => {
                any(texts_of_levels(own(features[0]), levels).iter().map(|text| is(features[0], text)).collect())
            }
            Span::Range { high: None, .. } | Span::Levels(_) => Element::new("True", []),
        };
        let each = attributes
            .iter()
            .map(|attribute| (double(self.model.printed(attribute.points[0])), predicate(&attribute.span)));
        each.map(|(points, predicate)| Element::new("Attribute", [("partialScore", &points)]).with([predicate]))
            .collect()
    }
}
