//! A workbook's sheet: typed cells by row and column, among which the table is still to be found.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::format::Format;
use crate::diagnostics::{Refusal, Warning};
use crate::table::Limits;
use crate::table::spellings::Texts;

/// It holds only the cells that have a value.
#[derive(Serialize, Deserialize)]
pub struct Grid {
    pub format: Format,
    pub sheet: Option<String>,
    pub warnings: Vec<Warning>,
    /// The columns up to the last with a value.
    pub width: usize,
    /// Those with a cell that is a duration, which counts in days.
    pub duration_columns: BTreeSet<usize>,
    texts: Texts,
    slots: Vec<Slot>,
    /// Each row's first slot.
    starts: Vec<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Slot {
    pub column: u16,
    /// Whether it is a number, a date or a boolean, and so spelled as programs do.
    pub is_literal: bool,
}

impl Grid {
    pub(super) fn new(format: Format) -> Self {
        let (warnings, duration_columns, texts, slots, starts) = Default::default();
        Self { format, sheet: None, warnings, width: 0, duration_columns, texts, slots, starts }
    }

    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (Slot, &str)> {
        let end = self.starts.get(row + 1).copied().unwrap_or(self.slots.len());
        (self.starts[row]..end).map(|index| (self.slots[index], self.texts.get(index)))
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.texts.text_bytes() + 12 * self.slots.len() + 8 * self.rows()
    }

    /// Cells come row by row, from the left.
    pub(super) fn push(&mut self, row: usize, slot: Slot, text: &str, limits: Limits) -> Result<(), Refusal> {
        let last = self.slots.last().map(|last| (self.rows() - 1, last.column));
        if last.is_some_and(|last| last >= (row, slot.column)) {
            return Err(self.format.damaged(&"its cells are out of order"));
        }
        self.width = self.width.max(usize::from(slot.column) + 1);
        limits.check_columns(self.width)?;
        limits.check_typed_cell(text, &|| format!("Row {}", row + 1))?;
        // Reading takes time for the empty cells too.
        limits.check_unpacked(self.texts.text_bytes() + text.len() + (row + 1) * self.width.max(2))?;
        self.starts.resize(row + 1, self.slots.len());
        self.texts.push(text);
        self.slots.push(slot);
        Ok(())
    }
}
