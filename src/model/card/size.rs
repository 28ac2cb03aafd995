//! The measures of a card's size.

use super::{Card, Characteristic, Span};
use crate::model::Feature;

impl Card {
    /// All rows of its table.
    pub fn attributes(&self) -> usize {
        self.characteristics.iter().map(|characteristic| characteristic.attributes.len()).sum()
    }

    /// The rows of its table that are ranges or groups of levels.
    pub fn ranges(&self) -> usize {
        let spans = self.characteristics.iter().flat_map(|own| &own.attributes).map(|attribute| &attribute.span);
        spans.filter(|span| matches!(span, Span::Range { .. } | Span::Levels(_))).count()
    }

    /// The most points by which one neuron moves the first total, and at least 1.
    pub fn largest_step(&self) -> i64 {
        let steps = self.adding_to(0).flat_map(|(characteristic, place)| {
            let points = move |attribute: usize| characteristic.attributes[attribute].units[place];
            let (_, indicators) = characteristic.indicators();
            indicators
                .into_iter()
                .map(move |indicator| (points(indicator.attribute) - points(indicator.baseline)).abs())
        });
        steps.fold(1, i64::max)
    }

    /// The threshold neurons of the same model as a CPNet: one for each boundary, and for each group of levels beside
    /// the baseline. A missing or special value shares a neuron with one of those, if there is any.
    pub fn neurons(&self) -> usize {
        let neurons = |characteristic: &Characteristic| {
            let (_, indicators) = characteristic.indicators();
            let parts = indicators.iter().filter(|own| matches!(own.span, Span::Range { .. } | Span::Levels(_)));
            parts.count().max(1)
        };
        self.characteristics.iter().map(neurons).sum()
    }

    /// The size by which a CPNet is limited: one term for each column at each boundary, and for each level that stands
    /// out from the baseline. A column that is only tested for missing or special values has one.
    pub fn network_terms(&self, features: &[Feature]) -> usize {
        let terms = |characteristic: &Characteristic| {
            let is_ordered = features[characteristic.terms()[0].feature].field.has_order();
            let (_, indicators) = characteristic.indicators();
            let terms = indicators.iter().map(|indicator| match &indicator.span {
                Span::Range { .. } => characteristic.terms().len(),
                Span::Levels(_) if is_ordered => 1,
                Span::Levels(levels) => levels.len(),
                Span::Special(_) | Span::Missing | Span::Unknown => 0,
            });
            terms.sum::<usize>().max(1)
        };
        self.characteristics.iter().map(terms).sum()
    }
}
