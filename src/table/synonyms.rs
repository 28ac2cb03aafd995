//! The spellings that a field reads alike, listed for the exports, which cannot call `Field::read`.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::cell::{
    self, BOOLEAN_WORDS, MISSING_AMONG_NUMBERS, MISSING_ANYWHERE, NOT_MISSING, SPREADSHEET_ERRORS, number,
};
use super::field::whole_number;
use super::{DecimalMark, Field};

/// The spellings of a missing value, other than an empty cell.
pub struct MissingSpellings {
    /// The built-in spellings, in lower case. They match in any case.
    pub usual: Vec<&'static str>,
    /// The spellings that the upload named. They match exactly.
    pub named: Vec<String>,
    /// Texts that match one of the spellings above, but are values.
    pub exceptions: Vec<String>,
    /// Numbers that mean "missing". For dates and times, they are days or seconds since 1970.
    pub numbers: Vec<f64>,
}

impl Field {
    pub fn missing_spellings(&self) -> MissingSpellings {
        let among_numbers = MISSING_AMONG_NUMBERS.into_iter().filter(|_| self.is_number());
        let usual = MISSING_ANYWHERE.into_iter().chain(SPREADSHEET_ERRORS).chain(among_numbers);
        let names = NOT_MISSING.into_iter().filter(|name| self.missing_words.is_none() && !self.is_missing(name));
        let levels = self.levels.iter().map(String::as_str).filter(|level| self.is_missing(level));
        let spelled = |word: &String| match whole_number(word) {
            Some(code) => vec![code.to_owned(), format!("{code}.0")],
            None => vec![word.clone()],
        };
        MissingSpellings {
            usual: usual.filter(|_| self.missing_words.is_none()).collect(),
            named: self.named_missing().flat_map(spelled).collect(),
            exceptions: levels.chain(names).map(str::to_owned).collect(),
            numbers: self.sentinels().filter(|_| self.is_number()).collect(),
        }
    }

    /// Whether a number with trailing zeros, such as `2.0`, may match one of its levels.
    pub fn has_numeric_levels(&self) -> bool {
        self.is_boolean() || self.levels.iter().any(|level| number::plain(level.trim_start_matches('-')).is_some())
    }

    /// The levels with trailing zeros. A cell must be looked up among these before its own zeros are stripped.
    pub fn padded_levels(&self) -> impl Iterator<Item = &str> + Clone {
        self.levels.iter().map(String::as_str).filter(|level| number::shortest(level) != *level)
    }

    /// Each number without trailing zeros that matches a padded level, with that level.
    pub fn unpadded_levels(&self) -> Vec<(&str, &str)> {
        let stands_for = |(shortest, level): &(&str, &str)| self.read(shortest).ok() == self.level(level);
        self.padded_levels().map(|level| (number::shortest(level), level)).filter(stands_for).collect()
    }

    /// The level and its equivalent texts: with decomposed accents, and with Windows line ends.
    pub fn lookalikes(&self, level: &str) -> Vec<String> {
        let accents = [level.to_owned(), level.nfd().collect()];
        let texts = accents.into_iter().flat_map(|text| [text.clone(), text.replace('\n', "\r\n")]);
        texts.unique().filter(|text| self.read(text).ok() == self.level(level)).collect()
    }

    /// The common spellings that match this level: its lookalikes, its usual letter cases and, for a number, up to two
    /// trailing zeros.
    pub fn spellings_of(&self, level: &str) -> Vec<String> {
        let shortest = number::shortest(level);
        let point = if shortest.contains('.') { "" } else { "." };
        let numbers = [shortest.to_owned(), format!("{shortest}{point}0"), format!("{shortest}{point}00")];
        let cases = [level.to_lowercase(), level.to_uppercase(), capitalised(level)];
        let same =
            numbers.into_iter().chain(cases).filter(|text| self.read(text).ok() == self.level(level) && text != level);
        self.lookalikes(level).into_iter().chain(same).collect()
    }

    /// For a boolean field: each word for true or false, in lower case, with its level.
    pub fn synonyms(&self) -> Vec<(&'static str, &str)> {
        let words = |(truth, words): (bool, [&'static str; 4])| {
            let level = self.levels.iter().find(|level| cell::boolean(level) == Some(truth));
            words
                .into_iter()
                .chain([if truth { "1" } else { "0" }])
                .filter_map(move |word| Some((word, level?.as_str())))
        };
        BOOLEAN_WORDS.into_iter().filter(|_| self.is_boolean()).flat_map(words).collect()
    }

    /// Whether text like `1.234` means something else in this field than to a standard number parser.
    pub fn may_misread_point(&self) -> bool {
        self.decimal == DecimalMark::Comma
    }
}

/// In lower case, but for the first letter.
fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).collect::<String>() + &letters.as_str().to_lowercase()
}
