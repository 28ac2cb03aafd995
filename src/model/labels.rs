//! Words for people: what a column, its values and its reason are called on the card and in a letter.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::diagnostics::quoted;

const LONGEST_TEXT: usize = 200;

/// By the name of the column.
pub type ColumnLabels = BTreeMap<String, ColumnLabel>;

/// The words for one column. They change no score. Each text is one line of at most 200 characters.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ColumnLabel {
    /// What the column is called, such as "Months since the last inquiry".
    pub text: Option<String>,
    /// What its numbers count, such as "months".
    pub unit: Option<String>,
    /// The wording of its reason, such as "Too many recent inquiries". A row whose value is blank, special or unknown
    /// gets a statement of that instead.
    pub reason: Option<String>,
    /// The code of its reason, which no other column may have.
    pub reason_code: Option<String>,
    /// The outcome that those two speak for: the positive class, or else "higher", by default.
    pub reason_for: Option<String>,
    /// A text for each level, or for the 0 and the 1 of a flag.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub levels: BTreeMap<String, String>,
    /// A text for each special value, such as `{"-7": "No inquiry on file"}`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub special_values: BTreeMap<String, String>,
}

/// Such text is printed without quotes, also in the comments of exports. So it may not break or reorder a line.
pub(super) fn check_line(text: &str) -> Result<(), String> {
    let is_barred = |c: char| {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
    };
    let fault = match text.chars().count() {
        _ if text.trim().is_empty() => "is empty",
        _ if text.contains(is_barred) => "has a line break or a control character",
        length if length > LONGEST_TEXT => "is longer than 200 characters",
        _ => return Ok(()),
    };
    Err(format!("the text {} {fault}", quoted(text)))
}

impl ColumnLabel {
    fn texts(&self) -> impl Iterator<Item = &String> {
        let own = [&self.text, &self.unit, &self.reason, &self.reason_code, &self.reason_for].into_iter().flatten();
        own.chain(self.levels.values()).chain(self.special_values.values())
    }

    pub(super) fn bytes(&self) -> usize {
        self.texts().map(String::len).sum()
    }

    pub fn words_a_reason(&self) -> bool {
        self.reason.is_some() || self.reason_code.is_some()
    }

    /// The checks that need no table. The fault is worded to follow "labels: ".
    pub fn check_all(labels: &ColumnLabels) -> Result<(), String> {
        for (name, label) in labels {
            label
                .texts()
                .try_for_each(|text| check_line(text))
                .map_err(|fault| format!("for {}, {fault}", quoted(name)))?;
        }
        // A column without a code of its own has its name as one.
        let codes = labels.iter().map(|(name, label)| label.reason_code.as_ref().unwrap_or(name));
        match codes.duplicates().next() {
            Some(code) => Err(format!("two columns have the reason code {}. Give each its own", quoted(code))),
            None => Ok(()),
        }
    }
}
