//! A category's levels.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use super::Inference;
use crate::diagnostics::listed;
use crate::table::cell::number;
use crate::table::packed::FEW;
use crate::table::spellings::{Spellings, Texts};
use crate::table::{ColumnType, Field, cell};

impl Inference<'_> {
    /// Returns the cell for each distinct text.
    pub(super) fn settle_levels(&mut self, field: &mut Field, spellings: &mut Spellings) -> Vec<f64> {
        let texts = || spellings.texts();
        let present = || texts().filter(|text| !field.is_missing(text));
        // NA is Namibia or North America among codes, and Na is sodium among symbols.
        let is_code = |text: &str| {
            (2..=5).contains(&text.len())
                && text.bytes().all(|byte| byte.is_ascii_uppercase())
                && cell::truth(text).is_none()
        };
        let among_codes = present().all(is_code) && present().any(|text| text.len() == 2);
        let is_level = |text: &&str| {
            !field.is_missing(text)
                || (field.missing_words.is_none()
                    && !field.also_missing.iter().any(|word| word == text)
                    && ((*text == "NA" && among_codes) || *text == "Na"))
        };
        // A writer marks its gaps in one way.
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
            self.warn("na_beside_blanks", &field.name, &what);
        }
        let truths = texts().filter(is_level).map(cell::truth).collect::<Option<Vec<bool>>>();
        if truths.is_some_and(|truths| !truths.iter().all_equal()) {
            // The commonest spellings of yes and no stand for all.
            let commonest = |truth| {
                spellings
                    .cells()
                    .filter(|(text, _)| cell::truth(text) == Some(truth))
                    .min_by_key(|(_, seen)| Reverse(seen.rows))
            };
            field.levels =
                [false, true].into_iter().filter_map(commonest).map(|(text, _)| text.to_string()).sorted().collect();
            return texts().map(|text| field.read(text).unwrap_or(f64::NAN)).collect();
        }
        let named = texts().positions(|text| is_level(&text)).map(|code| code as u32).collect_vec();
        let shorter = if field.kind == ColumnType::Category {
            self.settle_numeric_levels(field, spellings)
        } else {
            HashMap::default()
        };
        let (levels, values) = numbered(normalised(spellings.take_texts(), &shorter), named);
        if field.kind == ColumnType::Category {
            let in_case = ("case", twins(&levels, str::to_lowercase), ", but one class as a target");
            let spaced = twins(&levels, |level| level.split_whitespace().join(" "));
            for (how, twins, but) in [in_case, ("the kind or number of their spaces", spaced, "")] {
                let Some(twins) = twins else { continue };
                let what =
                    format!("has values that differ only in {how}: {twins}. They are different categories{but}.");
                self.warn("similar_levels", &field.name, &what);
            }
        }
        field.levels = levels;
        values
    }

    /// The one spelling for each that is a number with zeros at its end: a whole number has no fraction, and
    /// any other the shortest that the column has.
    fn settle_numeric_levels(&mut self, field: &mut Field, spellings: &Spellings) -> HashMap<String, String> {
        if spellings.texts().all(|text| number::shortest(text) == text) {
            return HashMap::default();
        }
        if spellings.texts().len() <= FEW {
            let commonest_first = spellings.cells().sorted_by_key(|(_, seen)| Reverse(seen.rows));
            let numbers = commonest_first.filter(|(text, _)| number::plain(text).is_some() && !field.is_missing(text));
            field.spellings = numbers.map(|(text, _)| text.to_owned()).unique().collect();
        }
        let present = spellings.texts().filter(|text| !field.is_missing(text));
        let by_number = present.unique().into_group_map_by(|text| number::shortest(text));
        let merged = by_number.values().filter(|same| same.len() > 1).sorted().flatten().copied().collect_vec();
        if !merged.is_empty() {
            let what = format!(
                "has numbers that are written in several ways, and count as one level each: {}. With the \
                 type text they stay apart.",
                listed(merged)
            );
            self.warn("merged_levels", &field.name, &what);
        }
        let spelled = by_number.iter().flat_map(|(&number, same)| {
            let kept = same.iter().copied().filter(|_| number.contains('.')).min().unwrap_or(number);
            same.iter().filter(move |text| **text != kept).map(move |&text| (text.to_owned(), kept.to_owned()))
        });
        spelled.collect()
    }
}

/// The levels that the `named` texts make, and each text's level, which is NaN for the others.
fn numbered(texts: Texts, named: Vec<u32>) -> (Vec<String>, Vec<f64>) {
    let count = texts.iter().len();
    let named = texts.sorted(named);
    let mut levels: Vec<String> = Vec::with_capacity(named.len());
    let mut opens_level = Vec::with_capacity(named.len());
    for text in named.iter().map(|&code| texts.get(code as usize)) {
        let is_new = levels.last().is_none_or(|last| last != text);
        levels.extend(is_new.then(|| text.to_owned()));
        opens_level.push(is_new);
    }
    // Identifiers are held twice until now.
    drop(texts);
    let mut values = vec![f64::NAN; count];
    let mut level = -1.0;
    for (code, is_new) in named.into_iter().zip(opens_level) {
        level += f64::from(is_new);
        values[code as usize] = level;
    }
    (levels, values)
}

fn normalised(texts: Texts, shorter: &HashMap<String, String>) -> Texts {
    if shorter.is_empty() && texts.iter().all(|text| matches!(cell::normalised(text), Cow::Borrowed(_))) {
        return texts;
    }
    texts.iter().map(|text| shorter.get(text).map_or_else(|| cell::normalised(text), Cow::from)).collect()
}

/// A list of the levels that look the same as another.
fn twins(levels: &[String], look: impl Fn(&str) -> String) -> Option<String> {
    let by_look = levels.iter().map(String::as_str).into_group_map_by(|level| look(level));
    let twins = by_look.into_values().filter(|spellings| spellings.len() > 1).sorted().flatten().collect_vec();
    (!twins.is_empty()).then(|| listed(twins))
}
