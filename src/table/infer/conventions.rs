//! The decimal mark and the date order seen anywhere in a file. They decide the columns whose own cells are ambiguous.

use crate::table::cell::{self, date, number};
use crate::table::dictionary::Dictionary;
use crate::table::{DateOrder, DecimalMark};

#[derive(Clone, Copy, Default)]
pub struct Conventions {
    /// Whether a point, and whether a comma, was seen as a decimal mark.
    pub marks: [bool; 2],
    /// Whether the day, and whether the month, was seen to come first.
    orders: [bool; 2],
}

/// The one of two things that was seen, unless both or neither were.
fn only_one_seen<T: Copy>(seen: [bool; 2], things: [T; 2]) -> Option<T> {
    (seen[0] != seen[1]).then_some(things[usize::from(seen[1])])
}

impl Conventions {
    pub fn from_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut conventions = Self::default();
        texts.for_each(|text| conventions.observe(text));
        conventions
    }

    pub fn observe_mark(&mut self, mark: DecimalMark) {
        self.marks[usize::from(mark == DecimalMark::Comma)] = true;
    }

    /// Learns from a column's first distinct cells, unless they are mostly words.
    pub fn observe_column(&mut self, dictionary: &Dictionary) {
        let first = dictionary.texts().take(20);
        if first.clone().filter(|text| cell::is_word(text)).count() * 2 <= first.len() {
            dictionary.texts().take(1000).for_each(|text| self.observe(text));
        }
    }

    fn observe(&mut self, text: &str) {
        if let Some(number) = number::parse_or_limit(text) {
            number.mark().into_iter().for_each(|mark| self.observe_mark(mark));
        } else if let Some(order) = date::parse(text).and_then(date::ParsedDate::order) {
            self.orders[usize::from(order == DateOrder::Mdy)] = true;
        }
    }

    pub fn mark(self) -> Option<DecimalMark> {
        only_one_seen(self.marks, [DecimalMark::Point, DecimalMark::Comma])
    }

    pub fn order(self) -> Option<DateOrder> {
        only_one_seen(self.orders, [DateOrder::Dmy, DateOrder::Mdy])
    }
}
