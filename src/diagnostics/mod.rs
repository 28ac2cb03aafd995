//! What any layer may have to tell the user: a warning, or the reason for a refusal.

mod code;
mod warning;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use code::ErrorCode;
pub use warning::{Warning, WarningCode};

/// Why some work was not done. The detail names the cause and the way out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, utoipa::ToSchema)]
#[schema(as = JobError)]
#[error("{detail}")]
pub struct Refusal {
    pub code: ErrorCode,
    pub detail: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into() }
    }

    /// `name` is not among `known`, the things of its `kind` (plural); points at a likely typo.
    pub fn unknown<'a>(
        code: ErrorCode,
        place: &str,
        name: &str,
        kind: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        let typed = quoted(name).to_lowercase();
        let likeness = |other| strsim::normalized_damerau_levenshtein(&typed, &quoted(other).to_lowercase());
        let nearest = known.clone().map(|other| (likeness(other), other)).max_by(|(a, _), (b, _)| a.total_cmp(b));
        let hint = match nearest {
            Some((likeness, other)) if likeness > 0.7 => format!("Did you mean {}?", quoted(other)),
            _ => format!("The {kind} are {}.", listed(known)),
        };
        Self::new(code, format!("{place}: {} is not among the {kind}. {hint}", quoted(name)))
    }
}

/// A user's text as it appears inside a message: quoted, on one line, and not too long.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of a user's texts, and how many follow.
pub fn listed<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let mut texts = texts.into_iter();
    let shown = texts.by_ref().take(SHOWN).map(quoted).join(", ");
    match texts.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A size in the largest unit that divides it, such as "64 MB".
pub fn sized(bytes: usize) -> String {
    let unit =
        [(1 << 30, "GB"), (1 << 20, "MB"), (1 << 10, "kB")].into_iter().find(|(unit, _)| bytes.is_multiple_of(*unit));
    unit.map_or_else(|| counted(bytes, "byte"), |(unit, name)| format!("{} {name}", bytes / unit))
}

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
