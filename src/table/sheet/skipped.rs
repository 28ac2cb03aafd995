//! Counts the lines below the header that are not data, for warnings.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::diagnostics::{Warning, WarningCode, counted};

const MAX_LISTED: usize = 10;

/// Why a line below the header is left out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SkipReason {
    Ragged,
    Title,
    Header,
    Totals,
    Units,
    Empty,
}

impl SkipReason {
    fn code(self) -> WarningCode {
        match self {
            Self::Ragged => WarningCode::SkippedRows,
            Self::Title => WarningCode::TitleRows,
            Self::Header => WarningCode::RepeatedHeader,
            Self::Totals => WarningCode::TotalsRow,
            Self::Units => WarningCode::TwoHeaderRows,
            Self::Empty => WarningCode::EmptyRows,
        }
    }

    /// What such a line holds, worded for a message.
    pub fn content(self) -> &'static str {
        match self {
            Self::Ragged => "the wrong number of cells",
            Self::Title => "only a title or a note",
            Self::Header => "the header again",
            Self::Totals => "totals",
            Self::Units => "units, or other words in place of values",
            Self::Empty => "only empty cells",
        }
    }
}

/// How many lines of each kind were left out, and where the first few are.
#[derive(Default)]
pub struct SkippedLines {
    by_kind: BTreeMap<SkipReason, SkipTally>,
}

#[derive(Default)]
struct SkipTally {
    count: usize,
    first_offsets: Vec<usize>,
}

impl SkippedLines {
    pub fn add(&mut self, skip: SkipReason, offset: usize) {
        self.add_lines(skip, 1, [offset]);
    }

    /// Adds the counts of a later chunk.
    pub fn append(&mut self, later: Self) {
        later.by_kind.into_iter().for_each(|(skip, lines)| self.add_lines(skip, lines.count, lines.first_offsets));
    }

    fn add_lines(&mut self, skip: SkipReason, count: usize, offsets: impl IntoIterator<Item = usize>) {
        let lines = self.by_kind.entry(skip).or_default();
        lines.count += count;
        lines.first_offsets.extend(offsets.into_iter().take(MAX_LISTED - lines.first_offsets.len()));
    }

    pub fn warnings(&self, location: impl Fn(usize) -> String) -> Vec<Warning> {
        let warning = |(skip, lines): (&SkipReason, &SkipTally)| {
            let locations = lines.first_offsets.iter().map(|&offset| location(offset).to_lowercase()).join(", ");
            let more = if lines.count > MAX_LISTED { ", …" } else { "" };
            Warning::new(
                skip.code(),
                format!("Left out {} with {}: {locations}{more}.", counted(lines.count, "row"), skip.content()),
            )
        };
        self.by_kind.iter().map(warning).collect()
    }
}
