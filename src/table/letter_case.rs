//! Levels that differ only in letter case are one level.
//!
//! Case is compared letter by letter, and not by a language's rules. So an export can spell the comparison out as a
//! table of letters, and agree with predict in every database and locale.

use std::cmp::Reverse;
use std::sync::LazyLock;

use foldhash::HashMap;
use itertools::Itertools;

use super::{Column, ColumnType, Field, cell};

/// In a code of so few characters the case may carry meaning, as in the genotypes `Aa` and `AA`.
const LONGEST_CODE: usize = 3;
/// In bytes. A longer text is no label, and matches only as it is.
const LONGEST_LEVEL: usize = 1000;
/// No later character has a case.
const LAST_LETTER: char = '\u{1FFFF}';

/// For each folded letter, all that fold to it, itself first.
static CASES: LazyLock<HashMap<char, Vec<char>>> = LazyLock::new(|| {
    let mut cases = HashMap::default();
    for letter in ('A'..=LAST_LETTER).filter(|&letter| fold(letter) != letter) {
        cases.entry(fold(letter)).or_insert_with(|| vec![fold(letter)]).push(letter);
    }
    cases
});

/// The letter in lower case. Going by way of the capital joins the two small sigmas. A letter that would become
/// several, or an ASCII one, stays as it is: `ß` is not `ss`, and the Turkish `ı` is not `i`.
fn fold(letter: char) -> char {
    if letter.is_ascii() {
        return letter.to_ascii_lowercase();
    }
    let capital = letter.to_uppercase().exactly_one().unwrap_or(letter);
    capital.to_lowercase().exactly_one().ok().filter(|small| !small.is_ascii()).unwrap_or(letter)
}

/// What all cases of a text have in common.
pub fn folded(text: &str) -> String {
    text.chars().map(fold).collect()
}

/// The letter in each of its cases, the folded one first.
pub fn cases_of(letter: char) -> impl Iterator<Item = char> + Clone {
    let small = fold(letter);
    let capital = small.is_ascii_lowercase().then(|| small.to_ascii_uppercase());
    let others = if small.is_ascii() { None } else { CASES.get(&small) };
    [small].into_iter().chain(capital).chain(others.into_iter().flat_map(|cases| cases[1..].iter().copied()))
}

/// What a level has in common with those that training joins it with.
pub(super) fn joining_key(level: &str) -> String {
    let text = cell::normalised(cell::trimmed(level));
    let is_code = text.chars().count() <= LONGEST_CODE && (text.len() == 1 || cell::boolean(&text).is_none());
    if is_code || text.len() > LONGEST_LEVEL { text.into_owned() } else { folded(&text) }
}

impl Field {
    /// The index of the one level that is this text in any case. If several are, none is meant more than the others.
    pub(super) fn level_in_any_case(&self, text: &str) -> Option<usize> {
        // The levels are sorted, so those with the same start lie together. Each run holds the levels that start with
        // one spelling of the text so far, which takes so many bytes.
        let mut runs = vec![(0..self.levels.len(), 0)];
        for letter in text.chars() {
            let narrowed = runs.iter().cartesian_product(cases_of(letter)).filter_map(|((run, bytes), case)| {
                let mut buffer = [0; 4];
                let case = &*case.encode_utf8(&mut buffer);
                let levels = &self.levels[run.clone()];
                let first = levels.partition_point(|level| level.get(*bytes..).is_none_or(|rest| rest < case));
                let goes_on = |level: &String| level.get(*bytes..).is_some_and(|rest| rest.starts_with(case));
                let count = levels[first..].partition_point(goes_on);
                (count > 0).then(|| (run.start + first..run.start + first + count, bytes + case.len()))
            });
            runs = narrowed.collect();
            if runs.is_empty() {
                return None;
            }
        }
        let whole = runs.into_iter().filter(|(run, bytes)| self.levels.get(run.start).map(String::len) == Some(*bytes));
        whole.exactly_one().ok().filter(|(_, bytes)| *bytes <= LONGEST_LEVEL).map(|(run, _)| run.start)
    }

    /// For an export: the texts in lower case that stand for one of these levels, each with that level.
    pub fn levels_by_folded_text(&self, levels: &[usize]) -> Vec<(String, &str)> {
        let entries = levels.iter().filter(|_| !self.is_boolean()).flat_map(|&level| {
            let keys = self.lookalikes(&self.levels[level]).into_iter().map(|text| folded(&text));
            keys.filter(|key| key.chars().any(|letter| cases_of(letter).nth(1).is_some()))
                .filter(move |key| self.level_in_any_case(&cell::normalised(key)) == Some(level))
                .map(move |key| (key, self.levels[level].as_str()))
        });
        entries.collect()
    }

    /// The sets of a category's levels that are spellings of one. A column of the type `text` keeps all apart.
    pub fn spellings_to_join(&self) -> Vec<Vec<usize>> {
        let levels = (0..self.levels.len()).filter(|_| self.kind == ColumnType::Category);
        let sets = levels.into_group_map_by(|&level| joining_key(&self.levels[level])).into_values();
        sets.filter(|set| set.len() > 1).sorted().collect()
    }
}

impl Column {
    /// With one level for all spellings that differ only in case or padding. The commonest spelling names it.
    pub fn with_spellings_joined(mut self) -> Self {
        let sets = self.field.spellings_to_join();
        if sets.is_empty() {
            return self;
        }
        let mut rows = vec![0_usize; self.field.levels.len()];
        self.present().filter(|cell| *cell >= 0.0).for_each(|cell| rows[cell as usize] += 1);
        let mut named_by = Vec::from_iter(0..rows.len());
        for set in sets {
            let commonest = set.iter().copied().min_by_key(|&level| Reverse(rows[level])).unwrap_or_default();
            set.into_iter().for_each(|level| named_by[level] = commonest);
        }
        let kept = named_by.iter().copied().sorted_unstable().dedup().collect_vec();
        let cells = named_by.iter().map(|level| kept.partition_point(|other| other < level) as f64).collect_vec();
        self.values.iter_mut().filter(|cell| **cell >= 0.0).for_each(|cell| *cell = cells[*cell as usize]);
        self.field.levels = kept.into_iter().map(|level| std::mem::take(&mut self.field.levels[level])).collect();
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn category(levels: &[&str]) -> Field {
        let levels = levels.iter().map(|&level| level.to_owned()).sorted().collect();
        Field { kind: ColumnType::Category, levels, ..Field::default() }
    }

    #[test]
    fn a_text_finds_the_one_level_that_it_spells() {
        let field = category(&["rents", "rent", "Rents out", "AA", "aa", "Köln", "ΟΔΟΣ", "straße", "kır", "b"]);
        let found = |text| field.level_in_any_case(text).map(|level| field.levels[level].as_str());
        let pairs = [("RENTS", "rents"), ("Rent", "rent"), ("KÖLN", "Köln"), ("οδος", "ΟΔΟΣ"), ("B", "b")];
        for (text, level) in pairs {
            assert_eq!(found(text), Some(level));
        }
        for text in ["Aa", "ren", "rentss", "STRASSE", "KIR", "Koln", ""] {
            assert_eq!(found(text), None, "{text}");
        }
    }

    #[test]
    fn every_case_of_a_letter_folds_alike() {
        for letter in '\0'..=char::MAX {
            assert_eq!(fold(fold(letter)), fold(letter), "{letter}");
            assert!(cases_of(letter).contains(&letter), "{letter}");
        }
    }

    #[test]
    fn words_are_joined_under_their_commonest_spelling_and_codes_stay_apart() {
        let field = category(&["AA", "Aa", "No", "RENTS", "no", "rents", "rents\u{200B}"]);
        let values = vec![0.0, 1.0, 2.0, 2.0, 3.0, 4.0, 5.0, 5.0, 6.0];
        let joined = Column { field, values }.with_spellings_joined();
        assert_eq!(joined.field.levels, ["AA", "Aa", "No", "rents"]);
        assert_eq!(joined.values, [0.0, 1.0, 2.0, 2.0, 3.0, 2.0, 3.0, 3.0, 3.0]);
    }
}
