//! Collects everything that keeps a file from being read into one refusal, with the options that would resolve it.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::json;

use crate::diagnostics::{ErrorCode, Refusal, counted};
use crate::table::{ColumnType, ReadOptions};

/// The list is capped, because each line number takes a scan of the file.
const MAX_LISTED: usize = 30;

/// The option that would resolve a problem.
pub enum Remedy {
    /// One of two values of an option, which only the user knows.
    Choice(&'static str),
    Missing(Vec<String>),
    Category,
}

#[derive(Default)]
pub struct Problems {
    listed: Vec<Refusal>,
    unlisted: usize,
    options: BTreeSet<&'static str>,
    missing: BTreeMap<String, Vec<String>>,
    categories: BTreeSet<String>,
}

impl Problems {
    pub fn add_ragged(&mut self, refusal: Refusal) {
        self.listed.push(refusal);
        self.options.insert("bad_rows=skip");
    }

    pub fn add(&mut self, column: &str, remedy: Remedy, refusal: impl FnOnce() -> Refusal) {
        if self.listed.len() < MAX_LISTED {
            self.listed.push(refusal());
        } else {
            self.unlisted += 1;
        }
        match remedy {
            Remedy::Choice(option) => drop(self.options.insert(option)),
            Remedy::Missing(words) => self.missing.entry(column.to_owned()).or_default().extend(words),
            Remedy::Category => drop(self.categories.insert(column.to_owned())),
        }
    }

    /// The refusal, if there was a problem, with the first problem's code. The advised options include those in
    /// `given`.
    pub fn into_result(mut self, given: &ReadOptions) -> Result<(), Refusal> {
        let Some(code) = self.listed.first().map(|first| first.code) else { return Ok(()) };
        self.missing.retain(|column, _| !self.categories.contains(column));
        let advice = [self.missing_option(given), self.types_option(given)].into_iter().flatten();
        let advice = advice.chain(self.options.iter().map(|&option| option.to_owned())).join(" and ");
        let is_said_already = code == ErrorCode::RaggedLine && self.listed.len() == 1;
        let lines = self.listed.into_iter().map(|refusal| refusal.detail);
        let more = (self.unlisted > 0).then(|| format!("And {} of these kinds.", counted(self.unlisted, "more doubt")));
        let way_out = (!is_said_already).then(|| format!("To read the file as it is, pass {advice}."));
        Err(Refusal::new(code, lines.chain(more).chain(way_out).join("\n")))
    }

    fn missing_option(&self, given: &ReadOptions) -> Option<String> {
        let mut by_column = given.also_missing.by_column.clone();
        self.missing
            .iter()
            .for_each(|(column, words)| by_column.entry(column.clone()).or_default().extend_from_slice(words));
        let value = if given.also_missing.everywhere.is_some() || by_column.len() > MAX_LISTED {
            let words = given.also_missing.everywhere.iter().chain(by_column.values()).flatten();
            json!(words.unique().collect_vec())
        } else {
            json!(by_column)
        };
        (!self.missing.is_empty()).then(|| format!("also_missing={value}"))
    }

    fn types_option(&self, given: &ReadOptions) -> Option<String> {
        let categories = self.categories.iter().map(|column| (column.clone(), ColumnType::Category));
        let types: BTreeMap<String, ColumnType> = given.types.iter().cloned().chain(categories).collect();
        (!self.categories.is_empty()).then(|| format!("types={}", json!(types)))
    }
}
