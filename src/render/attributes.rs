//! The attributes of a card in words: as a cell of its table, and as a statement about a row.

use itertools::Itertools;

use super::labels::{self, beside};
use super::phrase::{Phrases, Rounded, sum};
use super::prose::{code, plain};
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

    /// An attribute as the table has it, after the subject and without its labels: `55 to under 65`.
    pub fn cell(self, characteristic: &Characteristic, span: &Span) -> String {
        self.cell_in(characteristic, span, "")
    }

    /// An attribute as the table has it, with its labels and the marks of prose. A group has a part for each level.
    pub(super) fn printed_parts(self, characteristic: &Characteristic, span: &Span) -> Vec<String> {
        let Span::Levels(levels) = span else {
            return vec![beside(self.value_label(characteristic, span), self.cell(characteristic, span))];
        };
        let labelled = levels.iter().map(|&level| self.level_label(characteristic, level));
        labelled.zip(self.levels(characteristic, levels)).map(|(label, level)| beside(label, code(level))).collect()
    }

    /// The same as plain text.
    pub fn printed_cell(self, characteristic: &Characteristic, span: &Span) -> String {
        plain(&self.printed_parts(characteristic, span).join(", "))
    }

    fn level_label(self, characteristic: &Characteristic, level: usize) -> Option<&'a String> {
        self.label_of(characteristic)?.levels.get(&self.first_feature(characteristic).field.levels[level])
    }

    /// The label of a special value, or of one side of a flag.
    fn value_label(self, characteristic: &Characteristic, span: &Span) -> Option<&'a String> {
        let label = self.label_of(characteristic)?;
        match *span {
            Span::Special(value) => labels::of_code(Some(label), value),
            _ if self.is_side_of_a_flag(characteristic, span) => label.levels.get(&self.cell(characteristic, span)),
            _ => None,
        }
    }

    /// `unit` follows each number.
    fn cell_in(self, characteristic: &Characteristic, span: &Span, unit: &str) -> String {
        let is_time = self.first_feature(characteristic).field.kind.is_time();
        let at = |edge: Edge| self.bound(characteristic, edge) + unit;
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
            Span::Range { low: Some(low), high: None } => self.end(characteristic, low, true, unit),
            Span::Range { low: None, high: Some(high) } => self.end(characteristic, high, false, unit),
            Span::Levels(ref levels) => self.levels(characteristic, levels).join(", "),
            Span::Special(value) => format!("code {}", format(value)),
            Span::Missing => "missing".to_owned(),
            Span::Unknown => "unknown".to_owned(),
        }
    }

    /// A whole statement, which is true of every row that has the attribute: `age is 55 or more and under 65`. It is
    /// for people, so labels take the place of names.
    pub fn statement(self, characteristic: &Characteristic, span: &Span) -> String {
        let terms = characteristic.terms().iter().map(|term| (term.coefficient, self.title(term.feature)));
        let subject = sum(terms, format, "*") + &sum_rounding(characteristic).unwrap_or_default();
        if let Some(label) = self.value_label(characteristic, span) {
            return format!("{subject}: {label}");
        }
        let unit = self.unit(characteristic);
        let predicate = match *span {
            Span::Range { low: None, high: None } => "not missing".to_owned(),
            Span::Range { low: Some(low), high: Some(high) } if low.at != high.at => {
                format!(
                    "{} and {}",
                    self.end(characteristic, low, true, &unit),
                    self.end(characteristic, high, false, &unit)
                )
            }
            Span::Range { .. } => self.cell_in(characteristic, span, &unit),
            Span::Levels(ref levels) if levels.iter().any(|&own| self.level_label(characteristic, own).is_some()) => {
                return format!("{subject}: {}", self.level_titles(characteristic, levels).join(" or "));
            }
            Span::Levels(ref levels) => self.levels(characteristic, levels).join(" or "),
            Span::Special(value) => format(value),
            Span::Missing => return self.is_missing(characteristic),
            Span::Unknown => return self.is_unknown(characteristic),
        };
        format!("{subject} is {predicate}")
    }

    /// What a reason says of a row with this attribute. The user's wording speaks of a known value, such as one that
    /// is too low, and would be untrue of a blank or a code.
    pub fn reason(self, factor: &Factor, characteristic: &Characteristic, span: &Span) -> String {
        let is_known = matches!(span, Span::Range { .. } | Span::Levels(_));
        let wording = factor.wording.and_then(|label| label.reason.clone()).filter(|_| is_known);
        wording.unwrap_or_else(|| self.statement(characteristic, span))
    }

    /// A name that stays with a reason from one model to the next. Quotes keep a column's apart from a pair's.
    pub fn code_of(self, factor: &Factor) -> String {
        let name = |&feature: &usize| {
            let name = &self.model.features[feature].field.name;
            if name.contains(['+', '"']) { self.feature(feature) } else { name.clone() }
        };
        let own = factor.wording.and_then(|label| label.reason_code.clone());
        own.unwrap_or_else(|| factor.features.iter().map(name).sorted().join("+"))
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

    /// Each level's label, or else the level.
    fn level_titles(self, characteristic: &Characteristic, levels: &[usize]) -> impl Iterator<Item = String> {
        let labels = levels.iter().map(move |&level| self.level_label(characteristic, level));
        labels.zip(self.levels(characteristic, levels)).map(|(label, level)| label.cloned().unwrap_or(level))
    }

    fn is_missing(self, characteristic: &Characteristic) -> String {
        let names = characteristic.features().into_iter().map(|feature| self.title(feature)).join(" or ");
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
            _ => format!("none of {}", self.level_titles(characteristic, &listed).join(", ")),
        });
        let cases = takes_blanks.then(|| "missing".to_owned()).into_iter();
        let label = self.label_of(characteristic);
        let codes = codes.map(|code| labels::of_code(label, code.value).cloned().unwrap_or_else(|| format(code.value)));
        let cases = cases.chain(codes).chain(levels).join(" or ");
        format!(
            "{} is {}",
            self.title(characteristic.terms()[0].feature),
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

    fn end(self, characteristic: &Characteristic, edge: Edge, is_low: bool, unit: &str) -> String {
        let at = self.bound(characteristic, edge) + unit;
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
