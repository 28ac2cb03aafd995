//! The table inside a text or a workbook's sheet: its names and its rows, without the titles and notes around them.

mod delimiter;
mod header;
mod page;
mod records;
mod skipped;

use std::ops::Range;

use csv::StringRecord;
use itertools::Itertools;

pub use skipped::{Skip, Skipped};

use super::names::Names;
use super::source::{Decoded, Format, Grid};
use super::{DecimalMark, Dialect, Layout, Limits, cell};
use crate::diagnostics::{ErrorCode, Refusal, Warning, counted, quoted};
use header::Header;
use page::Page;
use records::{Read, filled};

/// Sheets are saved with delimiters far past their last column.
const WIDEST_SAMPLED_LINE: usize = 1 << 16;
const TOTALS: [&str; 8] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "subtotal"];

pub struct Sheet<'a> {
    page: Page<'a>,
    header: Header,
    limits: Limits,
    pub names: Names,
    pub dialect: Dialect,
    pub warnings: Vec<Warning>,
}

/// One row, and the offset at which it starts.
pub struct Row<'a> {
    record: &'a StringRecord,
    literals: &'a [bool],
    pub offset: usize,
}

impl Row<'_> {
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        cell::trimmed(self.record.get(column).unwrap_or_default())
    }

    /// Whether the cell has a type, so that its spelling is not the user's choice.
    #[inline]
    pub fn is_literal(&self, column: usize) -> bool {
        self.literals.get(column) == Some(&true)
    }

    pub fn is_empty(&self) -> bool {
        filled(self.record).next().is_none()
    }
}

/// What stands below the header.
pub enum Line<'a> {
    Row(Row<'a>),
    /// A line that is no row, and the offset at which it starts.
    Skipped(Skip, usize),
    /// It has too few or too many cells.
    Ragged {
        offset: usize,
        cells: usize,
    },
    /// It holds no cell at all. Those after the last record are not visited.
    Blank,
}

impl<'a> Sheet<'a> {
    /// A line that holds all the `known` names is the header, whatever else the text suggests.
    pub fn of_text(decoded: Decoded<'a>, layout: &Layout, known: &[&str]) -> Result<Self, Refusal> {
        let Decoded { text, encoding, warnings } = decoded;
        let start = records::after_lines(&text, layout.skip_rows.unwrap_or(0));
        let asked = layout.delimiter.as_deref();
        let delimiter = asked.map_or_else(|| Ok(delimiter::detect(&text[start..], known)), delimiter::named)?;
        let dialect = Dialect {
            delimiter: Some(char::from(delimiter).to_string()),
            encoding: Some(encoding.to_owned()),
            ..Dialect::of(Format::Csv)
        };
        let page = Page::Text { text: delimiter::tidied(text, start, delimiter), delimiter };
        Self::find(page, start, dialect, warnings, layout, known)
    }

    pub fn of_grid(mut grid: Grid, layout: &Layout, known: &[&str]) -> Result<Self, Refusal> {
        let start = layout.skip_rows.unwrap_or(0).min(grid.rows());
        let dialect = Dialect { sheet: grid.sheet.take(), ..Dialect::of(grid.format) };
        let warnings = std::mem::take(&mut grid.warnings);
        Self::find(Page::Grid(grid), start, dialect, warnings, layout, known)
    }

    fn find(
        page: Page<'a>,
        start: usize,
        dialect: Dialect,
        mut warnings: Vec<Warning>,
        layout: &Layout,
        known: &[&str],
    ) -> Result<Self, Refusal> {
        let mut cursor = page.cursor(start..page.end());
        let sample = records::sample_of(|record| cursor.next(record), records::SAMPLED);
        // Finding the header takes far more memory for each cell than reading it did.
        if sample.iter().any(|(_, line)| line.len() > layout.limits.columns.max(WIDEST_SAMPLED_LINE)) {
            return Err(layout.limits.too_many_columns());
        }
        let mut header = Header::find(&sample, layout, known).ok_or_else(empty_file)?;
        layout.limits.check_columns(header.written.len())?;
        let names = Names::of(std::mem::take(&mut header.written));
        let skipped_rows = page.lines_before(header.top);
        warnings.extend(header.warnings.drain(..).chain(names.warning()));
        if sample.first().is_some_and(|(offset, _)| *offset < header.top) && page.says_anything(start..header.top) {
            let lines = counted(skipped_rows, "line");
            let message = format!("Passed over {lines} above the table. Pass `skip_rows` if it starts elsewhere.");
            warnings.push(Warning::new("title_rows", message));
        }
        let dialect = Dialect { header: !header.lines.is_empty(), skipped_rows, ..dialect };
        Ok(Self { page, header, limits: layout.limits, names, dialect, warnings })
    }

    /// The lines below the names that count as part of the header: those of units, and blank ones among them.
    pub fn lines_of_units(&self) -> impl Iterator<Item = Skip> {
        let mut cursor = self.page.cursor(self.header.units_from.unwrap_or(self.header.end)..self.header.end);
        std::iter::from_fn(move || cursor.next(&mut StringRecord::new()))
            .flat_map(|units| std::iter::repeat_n(Skip::Empty, units.blank_lines_before).chain([Skip::Units]))
    }

    /// Whether a workbook has this column as durations, which it counts in days.
    pub fn holds_durations(&self, column: usize) -> bool {
        matches!(&self.page, Page::Grid(grid) if grid.duration_columns.contains(&column))
    }

    /// The offsets below the header.
    pub fn body(&self) -> Range<usize> {
        self.header.end..self.page.end()
    }

    /// As [`Page::stretches`], of the body.
    pub fn stretches(&self, bytes: usize) -> Vec<Range<usize>> {
        self.page.stretches(self.body(), bytes)
    }

    /// Visits the lines of a stretch. The visitor keeps the limit on rows.
    pub fn for_each_line(
        &self,
        stretch: Range<usize>,
        mut visit: impl FnMut(Line) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let mut records = self.page.cursor(stretch);
        let mut record = StringRecord::new();
        let width = self.names.unique.len();
        let empty = StringRecord::new();
        while let Some(read) = records.next(&mut record) {
            let offset = read.offset;
            // With one column, an empty line is how a missing value is saved.
            for above in (1..=read.blank_lines_before).rev() {
                let offset = self.page.blank_line(offset, above);
                visit(if width == 1 { Line::Row(Row { record: &empty, literals: &[], offset }) } else { Line::Blank })?;
            }
            if read.is_cut_short {
                return Err(self.limits.too_many_columns());
            }
            if !read.quotes_close {
                let detail = format!(
                    "{} opens a quote that does not close at the end of a cell. Close it, and write \"\" \
                     for a quote inside a cell.",
                    self.place(offset)
                );
                return Err(Refusal::new(ErrorCode::MalformedCsv, detail));
            }
            if record.as_slice().len() > self.limits.cell_bytes {
                record.iter().try_for_each(|cell| self.limits.check_cell(cell.len(), &|| self.place(offset)))?;
            }
            let fits = record.len() == width
                || (record.len() >= self.header.least_width
                    && record.iter().skip(width).all(|cell| cell.trim().is_empty()));
            match self.other_than_a_row(&record, fits, &read) {
                Some(skip) => visit(Line::Skipped(skip, offset))?,
                None if fits => visit(Line::Row(Row { record: &record, literals: records.literals(), offset }))?,
                None if filled(&record).next().is_none() => visit(Line::Blank)?,
                None => visit(Line::Ragged { offset, cells: record.len() })?,
            }
        }
        Ok(())
    }

    #[inline]
    fn other_than_a_row(&self, record: &StringRecord, fits: bool, read: &Read) -> Option<Skip> {
        let (column, first) = filled(record).next()?;
        if first.as_bytes()[0].is_ascii_digit() {
            return None;
        }
        if self.header.lines.iter().any(|line| header::repeats(line, record)) {
            return Some(Skip::Header);
        }
        let rest = read.end..self.page.end();
        let is_last = || !self.page.says_anything(rest.clone());
        let has_only_figures = || filled(record).skip(1).all(|(_, cell)| !cell::is_word(cell));
        if self.names.unique.len() > 1
            && TOTALS.iter().any(|word| first.trim_end_matches(':').eq_ignore_ascii_case(word))
            && is_last()
            && has_only_figures()
            && (self.header.holds_quantities.get(column) == Some(&true)
                || filled(record).count() < self.header.least_width
                || self.adds_up(record, read.offset))
        {
            return Some(Skip::Totals);
        }
        if !fits && first.starts_with('#') {
            return Some(Skip::Title);
        }
        let stands_alone = self.names.unique.len() > if fits { 2 } else { 1 }
            && filled(record).nth(1).is_none()
            && cell::is_word(first);
        let heads_a_table = || {
            let mut cursor = self.page.cursor(rest.clone());
            records::sample_of(|record| cursor.next(record), 1)
                .iter()
                .any(|(_, next)| self.header.lines.iter().any(|line| header::repeats(line, next)))
        };
        let is_set_apart = || !fits && (read.blank_lines_before > 0 || first.starts_with("```"));
        (stands_alone && (self.header.holds_quantities.get(column) == Some(&true) || is_set_apart() || heads_a_table()))
            .then_some(Skip::Title)
    }

    /// Whether some figure of the record is near the sum of those above it. "Total" may also be a level.
    fn adds_up(&self, totals: &StringRecord, offset: usize) -> bool {
        let figure =
            |record: &StringRecord, column, mark| cell::number::parse(cell::trimmed(record.get(column)?))?.with(mark);
        let mut sums = (0..totals.len())
            .cartesian_product([DecimalMark::Point, DecimalMark::Comma])
            .map(|reading| (reading, 0.0))
            .collect_vec();
        let mut records = self.page.cursor(self.header.end..offset);
        let mut record = StringRecord::new();
        while records.next(&mut record).is_some() {
            sums.iter_mut().for_each(|((column, mark), sum)| *sum += figure(&record, *column, *mark).unwrap_or(0.0));
        }
        sums.into_iter().any(|((column, mark), sum)| {
            figure(totals, column, mark).is_some_and(|total| total != 0.0 && (total - sum).abs() <= 0.01 * total.abs())
        })
    }

    /// "Line 3", or "Row 3" in a workbook.
    pub fn place(&self, offset: usize) -> String {
        let noun = if self.dialect.format.is_workbook() { "Row" } else { "Line" };
        format!("{noun} {}", self.page.lines_before(offset) + 1)
    }

    /// One warning for each kind of line that was left out.
    pub fn warnings_of(&self, skipped: &Skipped) -> Vec<Warning> {
        skipped.warnings(|offset| self.place(offset))
    }

    pub fn copied_bytes(&self) -> usize {
        self.page.copied_bytes()
    }

    pub fn ragged(&self, offset: usize, cells: usize) -> Refusal {
        let detail = format!(
            "{} has {}, but the table has {}, with {} as the delimiter. Repair the line, or pass `delimiter` or \
             `skip_rows`; an upload can leave such lines out with bad_rows=skip.",
            self.place(offset),
            counted(cells, "cell"),
            counted(self.names.unique.len(), "column"),
            quoted(self.dialect.delimiter.as_deref().unwrap_or_default()),
        );
        Refusal::new(ErrorCode::RaggedLine, detail)
    }
}

fn empty_file() -> Refusal {
    Refusal::new(ErrorCode::EmptyTable, "The file is empty. Send a table as the request's body.")
}
