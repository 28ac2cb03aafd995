//! Changes which cells fall under a characteristic's unknown. The card must be bound again afterwards.

use itertools::Itertools;

use super::characteristic::{Attribute, Characteristic, Span, When};
use crate::model::Feature;

impl Characteristic {
    /// Leaves the unknown to the cells on which training gave no evidence. Any others that it holds get attributes of
    /// their own with its present points, so that they keep their scores when those change. With `drops_rare`, the
    /// attributes of blanks and special values without evidence are dropped.
    pub fn separate_unknown(&mut self, features: &[Feature], drops_rare: bool) {
        let unknown = self.unknown();
        let points = self.attributes[unknown].points.clone();
        let first = &features[self.terms()[0].feature];
        let is_sum = self.terms().len() > 1;
        let known_codes =
            self.codes().iter().filter(|code| features[code.feature].knows_code(code.value)).collect_vec();
        // To a sum, a special value is a blank.
        let knows_blanks = self.terms().iter().any(|term| features[term.feature].knows_blanks())
            || (is_sum && !known_codes.is_empty());

        let codes = known_codes.iter().filter(|code| code.attribute == unknown && !is_sum);
        let mut added = codes.map(|code| When::Special(code.value)).collect_vec();
        added.extend((knows_blanks && self.blank() == unknown).then_some(When::Missing));
        let unlisted =
            first.field.levels.iter().enumerate().filter(|(level, _)| self.index_of(|_| *level as f64) == unknown);
        let mut unlisted = unlisted.map(|(_, level)| level.clone()).collect_vec();
        for attribute in self.attributes.iter_mut().filter(|attribute| attribute.points == points) {
            if let When::Levels(levels) = &mut attribute.when {
                levels.append(&mut unlisted);
            }
        }
        added.extend((!unlisted.is_empty()).then_some(When::Levels(unlisted)));

        self.attributes.retain(|attribute| match attribute.span {
            Span::Special(code) => !drops_rare || first.knows_code(code),
            Span::Missing => !drops_rare || knows_blanks,
            Span::Range { .. } | Span::Levels(_) | Span::Unknown => true,
        });
        self.attributes.extend(added.into_iter().map(|when| Attribute::new(when, points.clone())));
        self.attributes.sort_by_key(|attribute| attribute.when.rank());
    }
}
