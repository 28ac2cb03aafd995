//! A workbook's sheet: typed cells by row and column, among which the table is still to be found.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::format::Format;
use crate::diagnostics::{Refusal, Warning};
use crate::table::Limits;
use crate::table::dictionary::StringList;

/// A sparse grid: only non-empty cells are stored.
#[derive(Serialize, Deserialize)]
pub struct Grid {
    pub format: Format,
    pub sheet: Option<String>,
    pub warnings: Vec<Warning>,
    /// The number of columns, up to the last with a value.
    pub width: usize,
    /// The columns that hold a duration, which a workbook counts in days.
    pub duration_columns: BTreeSet<usize>,
    texts: StringList,
    cells: Vec<GridCell>,
    /// The index in `cells` of each row's first cell.
    starts: Vec<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct GridCell {
    pub column: u16,
    /// Whether it is a typed number, date or boolean, stored in its canonical text.
    pub is_literal: bool,
}

impl Grid {
    pub(super) fn new(format: Format) -> Self {
        let (warnings, duration_columns, texts, cells, starts) = Default::default();
        Self { format, sheet: None, warnings, width: 0, duration_columns, texts, cells, starts }
    }

    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (GridCell, &str)> {
        let end = self.starts.get(row + 1).copied().unwrap_or(self.cells.len());
        (self.starts[row]..end).map(|index| (self.cells[index], self.texts.get(index)))
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.texts.text_bytes() + 12 * self.cells.len() + 8 * self.rows()
    }

    /// Cells come row by row, from the left.
    pub(super) fn push(&mut self, row: usize, grid_cell: GridCell, text: &str, limits: Limits) -> Result<(), Refusal> {
        let last = self.cells.last().map(|last| (self.rows() - 1, last.column));
        if last.is_some_and(|last| last >= (row, grid_cell.column)) {
            return Err(self.format.damaged(&"its cells are out of order"));
        }
        self.width = self.width.max(usize::from(grid_cell.column) + 1);
        limits.check_columns(self.width)?;
        limits.check_typed_cell(text, &|| format!("Row {}", row + 1))?;
        // Empty cells take time to read too, so they count toward the limit.
        limits.check_unpacked(self.texts.text_bytes() + text.len() + (row + 1) * self.width.max(2))?;
        self.starts.resize(row + 1, self.cells.len());
        self.texts.push(text);
        self.cells.push(grid_cell);
        Ok(())
    }
}
