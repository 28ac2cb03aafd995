//! The lines below the header that are no rows.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::diagnostics::{Warning, counted};

const SHOWN: usize = 10;

/// Why a line below the header is no row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Skip {
    Ragged,
    Title,
    Header,
    Totals,
    Units,
    Empty,
}

impl Skip {
    fn code(self) -> &'static str {
        match self {
            Self::Ragged => "skipped_rows",
            Self::Title => "title_rows",
            Self::Header => "repeated_header",
            Self::Totals => "totals_row",
            Self::Units => "two_header_rows",
            Self::Empty => "empty_rows",
        }
    }

    /// What such a line has.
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
pub struct Skipped {
    by_kind: BTreeMap<Skip, Lines>,
}

#[derive(Default)]
struct Lines {
    count: usize,
    first_offsets: Vec<usize>,
}

impl Skipped {
    pub fn add(&mut self, skip: Skip, offset: usize) {
        self.add_lines(skip, 1, [offset]);
    }

    /// Adds those of a later stretch.
    pub fn append(&mut self, later: Self) {
        later.by_kind.into_iter().for_each(|(skip, lines)| self.add_lines(skip, lines.count, lines.first_offsets));
    }

    fn add_lines(&mut self, skip: Skip, count: usize, offsets: impl IntoIterator<Item = usize>) {
        let lines = self.by_kind.entry(skip).or_default();
        lines.count += count;
        lines.first_offsets.extend(offsets.into_iter().take(SHOWN - lines.first_offsets.len()));
    }

    pub fn warnings(&self, place: impl Fn(usize) -> String) -> Vec<Warning> {
        let warning = |(skip, lines): (&Skip, &Lines)| {
            let places = lines.first_offsets.iter().map(|&offset| place(offset).to_lowercase()).join(", ");
            let more = if lines.count > SHOWN { ", …" } else { "" };
            Warning::new(
                skip.code(),
                format!("Left out {} with {}: {places}{more}.", counted(lines.count, "row"), skip.content()),
            )
        };
        self.by_kind.iter().map(warning).collect()
    }
}
