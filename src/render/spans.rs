//! Ranges of a column in words, as a card prints them after the column's name.

use itertools::Itertools;

use super::phrase::{Phrases, Rounded};
use crate::decimal::format;
use crate::model::{Attribute, Characteristic, Climb, Edge, Factor, Span};
use crate::table::ColumnType;

impl Phrases<'_> {
    /// `is 52 or more and under 70`.
    pub fn span(self, feature: usize, span: &Span) -> String {
        match span {
            Span::Missing => "is missing".to_owned(),
            Span::Special(value) => format!("is {}", format(*value)),
            Span::Levels(levels) if levels.is_empty() => "is none of the listed values".to_owned(),
            Span::Levels(levels) => {
                format!("is {}", levels.iter().map(|&level| self.level(feature, level)).join(" or "))
            }
            Span::Range { low: None, high: None } => "is not missing".to_owned(),
            Span::Range { low, high } if self.is_flags_span(feature, span) => {
                format!("is {}", u8::from(low.is_some() && high.is_none()))
            }
            Span::Range { low: Some(low), high: Some(high) } if low.at == high.at => {
                format!("is exactly {}", self.quantity(feature, low.at))
            }
            Span::Range { low, high } => {
                let ends =
                    [low.map(|low| self.end(feature, low, true)), high.map(|high| self.end(feature, high, false))];
                format!("is {}", ends.into_iter().flatten().join(" and "))
            }
        }
    }

    /// A whole statement, which is true of every row that has the attribute.
    pub fn attribute(self, characteristic: &Characteristic, attribute: &Attribute) -> String {
        let Characteristic { features, sum, .. } = characteristic;
        let name = self.feature(features[0]);
        match &attribute.span {
            Span::Missing if sum.len() > 1 => {
                let has_codes = features.iter().any(|&own| !self.model.features[own].field.special_values.is_empty());
                let names = features.iter().map(|&feature| self.feature(feature)).join(" or ");
                format!("{names} is missing{}", if has_codes { " or a code" } else { "" })
            }
            Span::Range { low, high } if !sum.is_empty() => {
                let Rounded { rounding, threshold } = Rounded::of(low.or(*high).map_or(0.0, |edge| edge.at));
                let side = if low.is_some() { format!("{threshold} or more") } else { format!("under {threshold}") };
                format!("{}{rounding} is {side}", self.sum_of(sum))
            }
            Span::Levels(levels) if levels.is_empty() && characteristic.listed_levels().next().is_some() => {
                let mut listed = characteristic.listed_levels().map(|level| self.level(features[0], level));
                format!("{name} is not {}", listed.join(" or "))
            }
            Span::Levels(levels) if levels.is_empty() => format!("{name} is not missing"),
            span => format!("{name} {}", self.span(features[0], span)),
        }
    }

    /// A name that stays with a reason from one model to the next. Quotes keep a column's apart from a pair's.
    pub fn code_of(self, factor: &Factor) -> String {
        let name = |&feature: &usize| {
            let name = &self.model.features[feature].field.name;
            if name.contains(['+', '"']) { self.feature(feature) } else { name.clone() }
        };
        factor.features().iter().map(name).sorted().join("+")
    }

    /// Whether it is one of the two sides of a column of 0 and 1.
    pub fn is_flags_span(self, feature: usize, span: &Span) -> bool {
        const ONE: Option<Edge> = Some(Edge { at: 1.0, is_over: false });
        self.model.features[feature].is_flag()
            && matches!(*span, Span::Range { low, high } if [[ONE, None], [None, ONE]].contains(&[low, high]))
    }

    /// `for each full 4 over 52, up to 10 times`.
    pub fn climb(self, feature: usize, climb: &Climb) -> String {
        let kind = self.model.features[feature].field.kind;
        let step = climb.step.abs();
        let units: &[(f64, &str)] = match kind {
            ColumnType::Date => &[(1.0, "day")],
            ColumnType::Datetime => &[(1.0, "second"), (60.0, "minute"), (3600.0, "hour"), (86_400.0, "day")],
            _ => &[],
        };
        let step = match units.iter().rfind(|(length, _)| step % length == 0.0).or(units.first()) {
            Some((length, unit)) => {
                format!("{} {unit}{}", format(step / length), if step == *length { "" } else { "s" })
            }
            None => format(step),
        };
        let way = match (kind.is_time(), climb.step > 0.0) {
            (false, true) => "over",
            (false, false) => "under",
            (true, true) => "after",
            (true, false) => "before",
        };
        let from = self.quantity(feature, climb.from);
        format!("for each full {step} {way} {from}, up to {} times", climb.rungs)
    }

    fn end(self, feature: usize, edge: Edge, is_low: bool) -> String {
        let at = self.quantity(feature, edge.at);
        match (self.model.features[feature].field.kind.is_time(), is_low, edge.is_over) {
            (false, true, false) => format!("{at} or more"),
            (false, true, true) => format!("over {at}"),
            (false, false, false) => format!("under {at}"),
            (false, false, true) => format!("at most {at}"),
            (true, true, false) => format!("{at} or later"),
            (true, true, true) => format!("after {at}"),
            (true, false, false) => format!("before {at}"),
            (true, false, true) => format!("{at} or earlier"),
        }
    }
}
