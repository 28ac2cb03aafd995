//! A category's levels.

use itertools::Itertools;

use super::Inference;
use crate::notice::listed;
use crate::table::spellings::Spellings;
use crate::table::{ColumnType, Field, cell};

impl Inference<'_> {
    pub(super) fn settle_levels(&mut self, field: &mut Field, spellings: &Spellings) {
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
        let mut levels = texts()
            .filter(is_level)
            .map(|text| cell::normalised(text).into_owned())
            .sorted_unstable()
            .dedup()
            .collect_vec();

        let truths = levels.iter().map(|level| cell::truth(level)).collect::<Option<Vec<bool>>>();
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
            levels =
                [false, true].into_iter().filter_map(commonest).map(|(text, _)| text.to_string()).sorted().collect();
        }
        if field.kind == ColumnType::Category {
            let by_case = levels.iter().map(String::as_str).into_group_map_by(|level| level.to_lowercase());
            let twins = by_case.into_values().filter(|spellings| spellings.len() > 1).sorted().flatten().collect_vec();
            if !twins.is_empty() {
                self.warn("similar_levels", &field.name, &format!("has values that differ only in case: {}. They are different categories, but one class as a target.", listed(twins)));
            }
        }
        field.levels = levels;
    }
}
