//! The attributes of a card in words: as a cell of its table, and as a statement about a row.

use itertools::Itertools;

use super::phrase::{Phrases, Rounded};
use crate::decimal::format;
use crate::model::{Characteristic, Edge, Factor, Feature, Span};

impl<'a> Phrases<'a> {
    fn first_feature(self, characteristic: &Characteristic) -> &'a Feature {
        &self.model.features[characteristic.terms()[0].feature]
    }

    /// What a characteristic's ranges speak of: `age`, or `2*debt - income`.
    pub fn subject(self, characteristic: &Characteristic) -> String {
        let rounding = sum_rounding(characteristic).unwrap_or_default();
        format!("{}{rounding}", self.sum_of(characteristic.terms()))
    }

    /// An attribute as the table has it, after the subject: `55 to under 65`.
    pub fn cell(self, characteristic: &Characteristic, span: &Span) -> String {
        let is_time = self.first_feature(characteristic).field.kind.is_time();
        let at = |edge: Edge| self.bound(characteristic, edge);
        match *span {
            Span::Range { low: None, high: None } => "any".to_owned(),
            Span::Range { low, .. } if self.is_side_of_a_flag(characteristic, span) => {
                u8::from(low.is_some()).to_string()
            }
            Span::Range { low: Some(low), high: Some(high) } if low.at == high.at => format!("exactly {}", at(low)),
            Span::Range { low: Some(low), high: Some(high) } => {
                let [over, under] = if is_time { ["after ", "before "] } else { ["over ", "under "] };
                let [over, under] = [if low.is_over { over } else { "" }, if high.is_over { "" } else { under }];
                format!("{over}{} to {under}{}", at(low), at(high))
            }
            Span::Range { low: Some(low), high: None } => self.end(characteristic, low, true),
            Span::Range { low: None, high: Some(high) } => self.end(characteristic, high, false),
            Span::Levels(ref levels) => self.levels(characteristic, levels).join(", "),
            Span::Special(value) => format!("code {}", format(value)),
            Span::Missing => "missing".to_owned(),
            Span::Unknown => "unknown".to_owned(),
        }
    }

    /// A whole statement, which is true of every row that has the attribute: `age is 55 or more and under 65`.
    pub fn statement(self, characteristic: &Characteristic, span: &Span) -> String {
        let predicate = match *span {
            Span::Range { low: None, high: None } => "not missing".to_owned(),
            Span::Range { low: Some(low), high: Some(high) } if low.at != high.at => {
                format!("{} and {}", self.end(characteristic, low, true), self.end(characteristic, high, false))
            }
            Span::Range { .. } => self.cell(characteristic, span),
            Span::Levels(ref levels) => self.levels(characteristic, levels).join(" or "),
            Span::Special(value) => format(value),
            Span::Missing => return self.is_missing(characteristic),
            Span::Unknown => return self.is_unknown(characteristic),
        };
        format!("{} is {predicate}", self.subject(characteristic))
    }

    /// A name that stays with a reason from one model to the next. Quotes keep a column's apart from a pair's.
    pub fn code_of(self, factor: &Factor) -> String {
        let name = |&feature: &usize| {
            let name = &self.model.features[feature].field.name;
            if name.contains(['+', '"']) { self.feature(feature) } else { name.clone() }
        };
        factor.features.iter().map(name).sorted().join("+")
    }

    /// Whether it is one of the two ranges of a column that held only 0 and 1.
    pub fn is_side_of_a_flag(self, characteristic: &Characteristic, span: &Span) -> bool {
        const ONE: Option<Edge> = Some(Edge { at: 1.0, is_over: false });
        characteristic.column.is_some()
            && self.first_feature(characteristic).is_flag()
            && matches!(*span, Span::Range { low, high } if [[ONE, None], [None, ONE]].contains(&[low, high]))
    }

    fn levels(self, characteristic: &Characteristic, levels: &[usize]) -> impl Iterator<Item = String> {
        let feature = characteristic.terms()[0].feature;
        levels.iter().map(move |&level| self.level(feature, level))
    }

    fn is_missing(self, characteristic: &Characteristic) -> String {
        let names = characteristic.features().into_iter().map(|feature| self.feature(feature)).join(" or ");
        let has_codes = characteristic.terms().len() > 1 && !characteristic.codes().is_empty();
        format!("{names} is missing{}", if has_codes { " or a code" } else { "" })
    }

    /// Names the cells that no other attribute lists.
    fn is_unknown(self, characteristic: &Characteristic) -> String {
        let unknown = characteristic.unknown();
        let field = &self.first_feature(characteristic).field;
        let takes_blanks = characteristic.blank() == unknown;
        if takes_blanks && characteristic.terms().len() > 1 {
            return self.is_missing(characteristic);
        }
        let codes = characteristic.codes().iter().filter(|code| code.attribute == unknown);
        let listed = characteristic.listed_levels().collect_vec();
        let levels = (!field.is_number()).then(|| match listed.len() {
            all if all == field.levels.len() => "a new value".to_owned(),
            0 => "any value".to_owned(),
            _ => format!("none of {}", self.levels(characteristic, &listed).join(", ")),
        });
        let cases = takes_blanks.then(|| "missing".to_owned()).into_iter();
        let cases = cases.chain(codes.map(|code| format(code.value))).chain(levels).join(" or ");
        format!(
            "{} is {}",
            self.feature(characteristic.terms()[0].feature),
            if cases.is_empty() { "unknown" } else { &cases }
        )
    }

    fn bound(self, characteristic: &Characteristic, edge: Edge) -> String {
        match characteristic.column {
            Some(_) => self.quantity(characteristic.terms()[0].feature, edge.at),
            None if sum_rounding(characteristic).is_some() => Rounded::new(edge.at).threshold,
            None => format(edge.at),
        }
    }

    fn end(self, characteristic: &Characteristic, edge: Edge, is_low: bool) -> String {
        let at = self.bound(characteristic, edge);
        match (self.first_feature(characteristic).field.kind.is_time(), is_low, edge.is_over) {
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

/// The words that say how a sum is rounded before it is compared, if that makes its one boundary shorter.
fn sum_rounding(characteristic: &Characteristic) -> Option<String> {
    let (_, edge) = characteristic.edges().exactly_one().ok().filter(|_| characteristic.column.is_none())?;
    Some(Rounded::new(edge.at).rounding).filter(|rounding| !rounding.is_empty() && !edge.is_over)
}
