//! Ranges of a column in words, as a card prints them after the column's name.

use itertools::Itertools;

use super::phrase::Phrases;
use crate::decimal::format;
use crate::model::{Climb, Edge, Span};
use crate::table::ColumnType;

impl Phrases<'_> {
    /// `is 52 or more and under 70`.
    pub fn span(self, feature: usize, span: &Span) -> String {
        match span {
            Span::Missing => "is missing".to_owned(),
            Span::Special(value) => format!("is {}", format(*value)),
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
