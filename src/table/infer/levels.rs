//! A category's levels.

use std::borrow::Cow;

use itertools::Itertools;

use super::Inference;
use crate::notice::listed;
use crate::table::spellings::Spellings;
use crate::table::{ColumnType, Field, cell};

impl Inference<'_> {
    /// Returns the cell for each distinct text.
    pub(super) fn settle_levels(&mut self, field: &mut Field, spellings: &mut Spellings) -> Vec<f64> {
        let texts = || spellings.distinct.keys().map(|text| &**text);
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
                || (field.missing_words.is_none() && ((*text == "NA" && among_codes) || *text == "Na"))
        };
        let truths = texts().filter(is_level).map(cell::truth).collect::<Option<Vec<bool>>>();
        if truths.is_some_and(|truths| !truths.iter().all_equal()) {
            // The commonest spellings of yes and no stand for all.
            let commonest = |truth| {
                spellings
                    .distinct
                    .iter()
                    .rev()
                    .filter(|(text, _)| cell::truth(text) == Some(truth))
                    .max_by_key(|(_, seen)| seen.rows)
            };
            field.levels =
                [false, true].into_iter().filter_map(commonest).map(|(text, _)| text.to_string()).sorted().collect();
            return texts().map(|text| field.read(text).unwrap_or(f64::NAN)).collect();
        }
        let mut values = vec![f64::NAN; spellings.distinct.len()];
        let mut named =
            spellings.take_texts().into_iter().zip(0_usize..).filter(|(text, _)| is_level(&&**text)).collect_vec();
        for (text, _) in &mut named {
            if let Cow::Owned(normalised) = cell::normalised(text) {
                *text = normalised.into();
            }
        }
        named.sort_unstable();
        let mut levels: Vec<String> = Vec::with_capacity(named.len());
        for (text, index) in named {
            if levels.last().is_none_or(|last| **last != *text) {
                levels.push(text.into());
            }
            values[index] = (levels.len() - 1) as f64;
        }
        if field.kind == ColumnType::Category {
            let by_case = levels.iter().map(String::as_str).into_group_map_by(|level| level.to_lowercase());
            let twins = by_case.into_values().filter(|spellings| spellings.len() > 1).sorted().flatten().collect_vec();
            if !twins.is_empty() {
                self.warn("similar_levels", &field.name, &format!("has values that differ only in case: {}. They are different categories, but one class as a target.", listed(twins)));
            }
        }
        field.levels = levels;
        values
    }
}
