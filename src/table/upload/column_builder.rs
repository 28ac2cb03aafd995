//! Accumulates one column of a sheet, row by row.

use crate::table::cell::number;
use crate::table::dictionary::Dictionary;
use crate::table::packed::MAX_NARROW_CODES;
use crate::table::{DecimalMark, Field};

/// A column being read. Most long columns are plain numbers, whose text need not be kept.
pub enum ColumnBuilder {
    /// Too few distinct cells so far to choose between `Numbers` and `Text`.
    Undecided(Dictionary),
    Numbers(Vec<f64>, MarkEvidence),
    Text(Dictionary),
    /// A column of numbers met a cell of another kind. Its text was not kept, so it must be read again.
    NeedsReread,
}

/// What a column's cells have shown about its decimal mark.
#[derive(Clone, Copy, Default)]
pub struct MarkEvidence {
    pub certain: Option<DecimalMark>,
    /// The mark in an ambiguous cell like 1.234, which was provisionally read as a decimal mark.
    assumed: Option<DecimalMark>,
}

impl MarkEvidence {
    /// Parses a plain number or a missing value. `None` if the cell needs full inference, as units and separators do.
    #[inline]
    fn read(&mut self, field: &Field, text: &str, is_literal: bool) -> Option<f64> {
        if is_literal && let Some(value) = number::plain(text) {
            return Some(field.unless_missing(value));
        }
        let (value, mark, sign) = match number::plain(text) {
            Some(value) if self.certain == Some(DecimalMark::Point) => return Some(field.unless_missing(value)),
            Some(value) => (value, DecimalMark::Point, '.'),
            None if field.is_missing(text) => return Some(f64::NAN),
            None => (number::plain(&text.replacen(',', ".", 1))?, DecimalMark::Comma, ','),
        };
        if text.contains(sign) {
            if self.certain.or(self.assumed).is_some_and(|earlier| earlier != mark) {
                return None;
            }
            *if number::may_group_thousands(text, sign) { &mut self.assumed } else { &mut self.certain } = Some(mark);
        }
        (!number::is_code(text)).then(|| field.unless_missing(value))
    }
}

impl ColumnBuilder {
    #[inline]
    pub fn push(&mut self, field: &Field, text: &str, is_literal: bool, offset: usize) {
        match self {
            Self::Undecided(dictionary) => {
                dictionary.push(text, is_literal, offset);
                if dictionary.texts().len() > MAX_NARROW_CODES {
                    let mut marks = MarkEvidence::default();
                    *self = dictionary
                        .read_all(|text, is_literal| marks.read(field, text, is_literal))
                        .map_or_else(|| Self::Text(std::mem::take(dictionary)), |values| Self::Numbers(values, marks));
                }
            }
            Self::Numbers(values, marks) => match marks.read(field, text, is_literal) {
                Some(value) => values.push(value),
                None => *self = Self::NeedsReread,
            },
            Self::Text(dictionary) => dictionary.push(text, is_literal, offset),
            Self::NeedsReread => {}
        }
    }

    pub fn needs_reread(&self, asked: Option<DecimalMark>) -> bool {
        match self {
            Self::Numbers(_, marks) => marks.assumed.is_some() && asked.or(marks.certain) != marks.assumed,
            other => matches!(other, Self::NeedsReread),
        }
    }
}
