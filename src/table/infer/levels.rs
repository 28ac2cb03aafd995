//! A category's levels.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use super::Inference;
use crate::diagnostics::{WarningCode, listed};
use crate::table::cell::number;
use crate::table::dictionary::{Dictionary, StringList};
use crate::table::letter_case::{folded, joining_key};
use crate::table::packed::MAX_NARROW_CODES;
use crate::table::{ColumnType, Field, cell};

impl Inference<'_> {
    /// Sets the field's levels, and returns the cell value of each distinct text.
    pub(super) fn infer_levels(&mut self, field: &mut Field, dictionary: &mut Dictionary) -> Vec<f64> {
        let texts = || dictionary.texts();
        let present = || texts().filter(|text| !field.is_missing(text));
        // NA is Namibia or North America among codes, and Na is sodium among symbols.
        let is_code = |text: &str| {
            (2..=5).contains(&text.len())
                && text.bytes().all(|byte| byte.is_ascii_uppercase())
                && cell::boolean(text).is_none()
        };
        let among_codes = present().all(is_code) && present().any(|text| text.len() == 2);
        let is_level = |text: &&str| {
            !field.is_missing(text)
                || (field.missing_words.is_none()
                    && !field.also_missing.iter().any(|word| word == text)
                    && ((*text == "NA" && among_codes) || *text == "Na"))
        };
        // A program writes missing values in one way. If a column of codes has both blanks and NA, NA may be a code.
        let is_in_capitals = |text: &str| text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
        if ["NA", ""].iter().all(|gap| texts().contains(gap) && !is_level(gap))
            && !field.named_missing().any(|word| word == "NA")
            && present().all(is_in_capitals)
            && present().next().is_some()
        {
            let option = serde_json::json!({&field.name: []});
            let what = format!(
                "has both \"NA\" and empty cells, and both count as missing. If NA is a value, pass missing={option}."
            );
            self.warn(WarningCode::NaBesideBlanks, &field.name, &what);
        }
        let truths = texts().filter(is_level).map(cell::boolean).collect::<Option<Vec<bool>>>();
        if truths.is_some_and(|truths| !truths.iter().all_equal()) {
            // The commonest spellings of yes and no stand for all.
            let commonest = |truth| {
                dictionary
                    .cells()
                    .filter(|(text, _)| cell::boolean(text) == Some(truth))
                    .min_by_key(|(_, seen)| Reverse(seen.rows))
            };
            field.levels =
                [false, true].into_iter().filter_map(commonest).map(|(text, _)| text.to_string()).sorted().collect();
            return texts().map(|text| field.read(text).unwrap_or(f64::NAN)).collect();
        }
        let named = texts().positions(|text| is_level(&text)).map(|code| code as u32).collect_vec();
        let shorter = if field.kind == ColumnType::Category {
            self.merge_numeric_levels(field, dictionary)
        } else {
            HashMap::default()
        };
        let (levels, values) = index_levels(normalised(dictionary.take_texts(), &shorter), named);
        if field.kind == ColumnType::Category {
            let joined = near_duplicates(&levels, joining_key);
            let codes = near_duplicates(&levels.iter().map(|level| joining_key(level)).unique().collect_vec(), folded);
            let spaced = near_duplicates(&levels, |level| level.split_whitespace().join(" "));
            let kinds = [
                (joined, "case", "Training counts them as one level. With the type text they stay apart"),
                (codes, "case", "As short codes they are different categories, but one class as a target"),
                (spaced, "the kind or number of their spaces", "They are different categories"),
            ];
            for (near_duplicates, how, effect) in kinds {
                let Some(near_duplicates) = near_duplicates else { continue };
                let what = format!("has values that differ only in {how}: {near_duplicates}. {effect}.");
                self.warn(WarningCode::SimilarLevels, &field.name, &what);
            }
        }
        field.levels = levels;
        values
    }

    /// Maps numeric levels with trailing zeros to one spelling for each number: an integer has no fraction, and any
    /// other number takes its shortest spelling in the column.
    fn merge_numeric_levels(&mut self, field: &mut Field, dictionary: &Dictionary) -> HashMap<String, String> {
        if dictionary.texts().all(|text| number::shortest(text) == text) {
            return HashMap::default();
        }
        if dictionary.texts().len() <= MAX_NARROW_CODES {
            let commonest_first = dictionary.cells().sorted_by_key(|(_, seen)| Reverse(seen.rows));
            let numbers = commonest_first.filter(|(text, _)| number::plain(text).is_some() && !field.is_missing(text));
            field.spellings = numbers.map(|(text, _)| text.to_owned()).unique().collect();
        }
        let present = dictionary.texts().filter(|text| !field.is_missing(text));
        let by_number = present.unique().into_group_map_by(|text| number::shortest(text));
        let merged = by_number.values().filter(|same| same.len() > 1).sorted().flatten().copied().collect_vec();
        if !merged.is_empty() {
            let what = format!(
                "has numbers that are written in several ways, and count as one level each: {}. With the \
                 type text they stay apart.",
                listed(merged)
            );
            self.warn(WarningCode::MergedLevels, &field.name, &what);
        }
        let spelled = by_number.iter().flat_map(|(&number, same)| {
            let kept = same.iter().copied().filter(|_| number.contains('.')).min().unwrap_or(number);
            same.iter().filter(move |text| **text != kept).map(move |&text| (text.to_owned(), kept.to_owned()))
        });
        spelled.collect()
    }
}

/// The sorted distinct levels among the texts with the codes `named`, and each text's level index, or NaN.
fn index_levels(texts: StringList, mut named: Vec<u32>) -> (Vec<String>, Vec<f64>) {
    let count = texts.iter().len();
    named.sort_by_key(|&code| texts.get(code as usize));
    let mut levels: Vec<String> = Vec::with_capacity(named.len());
    let mut opens_level = Vec::with_capacity(named.len());
    for text in named.iter().map(|&code| texts.get(code as usize)) {
        let is_new = levels.last().is_none_or(|last| last != text);
        levels.extend(is_new.then(|| text.to_owned()));
        opens_level.push(is_new);
    }
    // Until here each level is in memory twice, which is costly for a column of identifiers.
    drop(texts);
    let mut values = vec![f64::NAN; count];
    let mut level = -1.0;
    for (code, is_new) in named.into_iter().zip(opens_level) {
        level += f64::from(is_new);
        values[code as usize] = level;
    }
    (levels, values)
}

fn normalised(texts: StringList, shorter: &HashMap<String, String>) -> StringList {
    if shorter.is_empty() && texts.iter().all(|text| matches!(cell::normalised(text), Cow::Borrowed(_))) {
        return texts;
    }
    texts.iter().map(|text| shorter.get(text).map_or_else(|| cell::normalised(text), Cow::from)).collect()
}

/// The levels that equal another level after `look` normalises them, listed for a message.
fn near_duplicates(levels: &[String], look: impl Fn(&str) -> String) -> Option<String> {
    let by_look = levels.iter().map(String::as_str).into_group_map_by(|level| look(level));
    let near_duplicates = by_look.into_values().filter(|group| group.len() > 1).sorted().flatten().collect_vec();
    (!near_duplicates.is_empty()).then(|| listed(near_duplicates))
}
