//! The habits that a file's cells give away, which settle the columns whose own cells do not.

use crate::table::cell::{self, date, number};
use crate::table::spellings::Spellings;
use crate::table::{DateOrder, DecimalMark};

#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// Whether a point, and whether a comma, was seen as a decimal mark.
    pub marks: [bool; 2],
    /// Whether the day, and whether the month, was seen to come first.
    orders: [bool; 2],
}

/// The one of two things that was seen, unless both or neither were.
fn sole<T: Copy>(seen: [bool; 2], things: [T; 2]) -> Option<T> {
    (seen[0] != seen[1]).then_some(things[usize::from(seen[1])])
}

impl Habits {
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut habits = Self::default();
        texts.for_each(|text| habits.learn(text));
        habits
    }

    pub fn saw(&mut self, mark: DecimalMark) {
        self.marks[usize::from(mark == DecimalMark::Comma)] = true;
    }

    /// Learns from a column's first distinct cells, unless they are mostly words.
    pub fn look_through(&mut self, spellings: &Spellings) {
        let first = spellings.texts().take(20);
        if first.clone().filter(|text| cell::is_word(text)).count() * 2 <= first.len() {
            spellings.texts().take(1000).for_each(|text| self.learn(text));
        }
    }

    fn learn(&mut self, text: &str) {
        if let Some(number) = number::parse(number::limit(text).unwrap_or(text)) {
            number.mark().into_iter().for_each(|mark| self.saw(mark));
        } else if let Some(order) = date::parse(text).and_then(date::Moment::order) {
            self.orders[usize::from(order == DateOrder::Mdy)] = true;
        }
    }

    pub fn mark(self) -> Option<DecimalMark> {
        sole(self.marks, [DecimalMark::Point, DecimalMark::Comma])
    }

    pub fn order(self) -> Option<DateOrder> {
        sole(self.orders, [DateOrder::Dmy, DateOrder::Mdy])
    }
}
