//! One column of a sheet, while its rows go by.

use crate::table::cell::number;
use crate::table::packed::FEW;
use crate::table::spellings::Spellings;
use crate::table::{DecimalMark, Field};

/// A column being read. Most long columns are plain numbers, whose text need not be kept.
pub enum Reading {
    /// Too few distinct cells so far to tell.
    Open(Spellings),
    Numbers(Vec<f64>, Marks),
    Words(Spellings),
    /// Numbers that met a cell of another kind, and must be read again as text.
    Spoiled,
}

/// What a column of plain numbers has shown of its decimal mark.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub sure: Option<DecimalMark>,
    /// The mark of a cell like 1.234, which was read as a decimal one.
    assumed: Option<DecimalMark>,
}

impl Marks {
    /// A cell without a sign or separator that needs the whole column to be understood.
    #[inline]
    fn read(&mut self, field: &Field, text: &str, is_literal: bool) -> Option<f64> {
        if is_literal && let Some(value) = number::plain(text) {
            return Some(field.unless_missing(value));
        }
        let (value, mark, sign) = match number::plain(text) {
            Some(value) if self.sure == Some(DecimalMark::Point) => return Some(field.unless_missing(value)),
            Some(value) => (value, DecimalMark::Point, '.'),
            None if field.is_missing(text) => return Some(f64::NAN),
            None => (number::plain(&text.replacen(',', ".", 1))?, DecimalMark::Comma, ','),
        };
        if text.contains(sign) {
            if self.sure.or(self.assumed).is_some_and(|earlier| earlier != mark) {
                return None;
            }
            *if number::may_group_thousands(text, sign) { &mut self.assumed } else { &mut self.sure } = Some(mark);
        }
        (!number::is_code(text)).then(|| field.unless_missing(value))
    }
}

impl Reading {
    #[inline]
    pub fn push(&mut self, field: &Field, text: &str, is_literal: bool, offset: usize) {
        match self {
            Self::Open(spellings) => {
                spellings.push(text, is_literal, offset);
                if spellings.texts().len() > FEW {
                    let mut marks = Marks::default();
                    *self = spellings
                        .read_all(|text, is_literal| marks.read(field, text, is_literal))
                        .map_or_else(|| Self::Words(std::mem::take(spellings)), |values| Self::Numbers(values, marks));
                }
            }
            Self::Numbers(values, marks) => match marks.read(field, text, is_literal) {
                Some(value) => values.push(value),
                None => *self = Self::Spoiled,
            },
            Self::Words(spellings) => spellings.push(text, is_literal, offset),
            Self::Spoiled => {}
        }
    }

    pub fn needs_its_text(&self, asked: Option<DecimalMark>) -> bool {
        match self {
            Self::Numbers(_, marks) => marks.assumed.is_some() && asked.or(marks.sure) != marks.assumed,
            other => matches!(other, Self::Spoiled),
        }
    }
}
