//! The spellings that a field reads alike, listed for the exports, which cannot call `Field::read`.

use super::cell::{self, MISSING_AMONG_NUMBERS, MISSING_ANYWHERE, NOT_MISSING, TRUTHS, number};
use super::{DecimalMark, Field};

/// What is missing, beside an empty cell.
pub struct MissingSpellings {
    /// In lower case if `any_case`.
    pub words: Vec<String>,
    pub any_case: bool,
    /// Spellings of those words that are values all the same.
    pub exceptions: Vec<String>,
    pub numbers: Vec<f64>,
}

impl Field {
    pub fn missing_spellings(&self) -> MissingSpellings {
        let usual = MISSING_ANYWHERE.into_iter().chain(MISSING_AMONG_NUMBERS.into_iter().filter(|_| self.is_number()));
        let names = NOT_MISSING.into_iter().filter(|_| self.missing_words.is_none() && !self.is_number());
        let named = self.missing_words.iter().flatten().filter(|_| self.kind == super::ColumnType::Number);
        MissingSpellings {
            words: self.missing_words.clone().unwrap_or_else(|| usual.map(str::to_owned).collect()),
            any_case: self.missing_words.is_none(),
            exceptions: self
                .levels
                .iter()
                .map(String::as_str)
                .filter(|level| self.is_missing(level))
                .chain(names)
                .map(str::to_owned)
                .collect(),
            numbers: named.filter_map(|word| number::plain(word)).collect(),
        }
    }

    /// For a field of a yes and a no: each word for either, in lower case, with its level.
    pub fn synonyms(&self) -> Vec<(&'static str, &str)> {
        let words = |(truth, words): (bool, [&'static str; 4])| {
            let level = self.levels.iter().find(|level| cell::truth(level) == Some(truth));
            words
                .into_iter()
                .chain([if truth { "1" } else { "0" }])
                .filter_map(move |word| Some((word, level?.as_str())))
        };
        TRUTHS.into_iter().filter(|_| self.is_boolean()).flat_map(words).collect()
    }

    /// Whether text like `1.234` means something else here than it does to a program.
    pub fn may_misread_point(&self) -> bool {
        self.decimal == DecimalMark::Comma
    }
}
