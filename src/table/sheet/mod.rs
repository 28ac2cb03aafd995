//! The table inside a text or a workbook's sheet: its names and its rows, without the titles and notes around them.

mod delimiter;
mod header;
mod record_source;
mod records;
mod skipped;

use std::ops::Range;

use csv::StringRecord;
use itertools::Itertools;

pub use skipped::{SkipReason, SkippedLines};

use super::names::Names;
use super::source::{Decoded, Format, Grid};
use super::{DecimalMark, Dialect, Layout, Limits, cell};
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, counted, quoted};
use header::Header;
use record_source::RecordSource;
use records::{RecordSpan, non_empty_cells};

/// Spreadsheets save delimiters far past their last column, so a sampled line may exceed the limit on columns.
const MAX_SAMPLED_WIDTH: usize = 1 << 16;
const TOTAL_WORDS: [&str; 8] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "subtotal"];

pub struct Sheet<'a> {
    source: RecordSource<'a>,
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
        cell::trimmed(self.untrimmed_cell(column))
    }

    #[inline]
    pub fn untrimmed_cell(&self, column: usize) -> &str {
        self.record.get(column).unwrap_or_default()
    }

    /// Whether the cell is a typed number, date or boolean, to which `decimal` and `dates` do not apply.
    #[inline]
    pub fn is_literal(&self, column: usize) -> bool {
        self.literals.get(column) == Some(&true)
    }

    pub fn is_empty(&self) -> bool {
        non_empty_cells(self.record).next().is_none()
    }
}

/// A record below the header.
pub enum BodyRecord<'a> {
    Row(Row<'a>),
    /// A line that is not data, such as a title or totals, and the offset at which it starts.
    Skipped(SkipReason, usize),
    /// A line with too few or too many cells.
    Ragged {
        offset: usize,
        cells: usize,
    },
    /// A blank line. Those after the last record are not visited.
    Blank,
}

impl<'a> Sheet<'a> {
    /// A line that holds all the `known` names is the header, whatever else the text suggests.
    pub fn from_text(decoded: Decoded<'a>, layout: &Layout, known: &[&str]) -> Result<Self, Refusal> {
        let Decoded { text, encoding, warnings } = decoded;
        let start = records::after_lines(&text, layout.skip_rows.unwrap_or(0));
        let asked = layout.delimiter.as_deref();
        let delimiter = asked.map_or_else(|| Ok(delimiter::detect(&text[start..], known)), delimiter::from_name)?;
        let dialect = Dialect {
            delimiter: Some(char::from(delimiter).to_string()),
            encoding: Some(encoding.to_owned()),
            ..Dialect::new(Format::Csv)
        };
        let source = RecordSource::Text { text: delimiter::without_padding(text, start, delimiter), delimiter };
        Self::find(source, start, dialect, warnings, layout, known)
    }

    pub fn from_grid(mut grid: Grid, layout: &Layout, known: &[&str]) -> Result<Self, Refusal> {
        let start = layout.skip_rows.unwrap_or(0).min(grid.rows());
        let dialect = Dialect { sheet: grid.sheet.take(), ..Dialect::new(grid.format) };
        let warnings = std::mem::take(&mut grid.warnings);
        Self::find(RecordSource::Grid(grid), start, dialect, warnings, layout, known)
    }

    fn find(
        source: RecordSource<'a>,
        start: usize,
        dialect: Dialect,
        mut warnings: Vec<Warning>,
        layout: &Layout,
        known: &[&str],
    ) -> Result<Self, Refusal> {
        let mut cursor = source.cursor(start..source.end());
        let sample = records::sample_from(|record| cursor.next(record), records::SAMPLED_RECORDS);
        // Finding the header takes far more memory for each cell than reading it did.
        if sample.iter().any(|line| line.len() > layout.limits.columns.max(MAX_SAMPLED_WIDTH)) {
            return Err(layout.limits.too_many_columns());
        }
        let mut header = Header::find(&sample, layout, known).ok_or_else(empty_file)?;
        layout.limits.check_columns(header.written.len())?;
        let names = Names::new(std::mem::take(&mut header.written));
        let skipped_rows = source.lines_before(header.top);
        warnings.extend(header.warnings.drain(..).chain(names.warning()));
        if sample.first().is_some_and(|line| line.span.offset < header.top)
            && source.has_alphanumeric(start..header.top)
        {
            let lines = counted(skipped_rows, "line");
            let message = format!("Passed over {lines} above the table. Pass `skip_rows` if it starts elsewhere.");
            warnings.push(Warning::new(WarningCode::TitleRows, message));
        }
        let dialect = Dialect { header: !header.lines.is_empty(), skipped_rows, ..dialect };
        Ok(Self { source, header, limits: layout.limits, names, dialect, warnings })
    }

    /// The lines below the names that count as part of the header: those of units, and blank ones among them.
    pub fn unit_rows(&self) -> impl Iterator<Item = SkipReason> {
        let mut cursor = self.source.cursor(self.header.units_start.unwrap_or(self.header.end)..self.header.end);
        std::iter::from_fn(move || cursor.next(&mut StringRecord::new())).flat_map(|units| {
            std::iter::repeat_n(SkipReason::Empty, units.blank_lines_before).chain([SkipReason::Units])
        })
    }

    /// Whether a workbook has this column as durations, which it counts in days.
    pub fn holds_durations(&self, column: usize) -> bool {
        matches!(&self.source, RecordSource::Grid(grid) if grid.duration_columns.contains(&column))
    }

    /// The range of offsets below the header.
    pub fn body(&self) -> Range<usize> {
        self.header.end..self.source.end()
    }

    /// Splits the body into chunks. See [`RecordSource::chunks`].
    pub fn chunks(&self, bytes: usize) -> Vec<Range<usize>> {
        self.source.chunks(self.body(), bytes)
    }

    /// Visits the records of a chunk. The visitor must enforce the limit on rows.
    pub fn for_each_record(
        &self,
        chunk: Range<usize>,
        mut visit: impl FnMut(BodyRecord) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let mut records = self.source.cursor(chunk);
        let mut record = StringRecord::new();
        let width = self.names.unique.len();
        let empty = StringRecord::new();
        while let Some(span) = records.next(&mut record) {
            let offset = span.offset;
            // With one column, an empty line is how a missing value is saved.
            for above in (1..=span.blank_lines_before).rev() {
                let offset = self.source.blank_line(offset, above);
                visit(if width == 1 {
                    BodyRecord::Row(Row { record: &empty, literals: &[], offset })
                } else {
                    BodyRecord::Blank
                })?;
            }
            if span.is_truncated {
                return Err(self.limits.too_many_columns());
            }
            if !span.quotes_close {
                let detail = format!(
                    "{} opens a quote that does not close at the end of a cell. Close it, and write \"\" \
                     for a quote inside a cell.",
                    self.location(offset)
                );
                return Err(Refusal::new(ErrorCode::MalformedCsv, detail));
            }
            if record.as_slice().len() > self.limits.cell_bytes {
                record.iter().try_for_each(|cell| self.limits.check_cell(cell.len(), &|| self.location(offset)))?;
            }
            let fits = record.len() == width
                || (record.len() >= self.header.min_width
                    && record.iter().skip(width).all(|cell| cell.trim().is_empty()));
            match self.skip_reason(&record, fits, &span) {
                Some(skip) => visit(BodyRecord::Skipped(skip, offset))?,
                None if fits => visit(BodyRecord::Row(Row { record: &record, literals: records.literals(), offset }))?,
                None if non_empty_cells(&record).next().is_none() => visit(BodyRecord::Blank)?,
                None => visit(BodyRecord::Ragged { offset, cells: record.len() })?,
            }
        }
        Ok(())
    }

    /// Why a record is not data, if it repeats the header or holds totals or a title. `fits` says that it has as many
    /// cells as a row.
    #[inline]
    fn skip_reason(&self, record: &StringRecord, fits: bool, span: &RecordSpan) -> Option<SkipReason> {
        let mut cells = non_empty_cells(record);
        let (column, first) = cells.next()?;
        if first.as_bytes()[0].is_ascii_digit() {
            return None;
        }
        if self.header.lines.iter().any(|line| header::repeats(line, record)) {
            return Some(SkipReason::Header);
        }
        let rest = span.end..self.source.end();
        let is_last = || !self.source.has_alphanumeric(rest.clone());
        let has_only_figures = || non_empty_cells(record).skip(1).all(|(_, cell)| !cell::is_word(cell));
        let label = first.trim_end_matches(':');
        if self.names.unique.len() > 1
            && TOTAL_WORDS.iter().any(|word| label.eq_ignore_ascii_case(word))
            && is_last()
            && has_only_figures()
            && (self.header.holds_quantities.get(column) == Some(&true)
                || non_empty_cells(record).count() < self.header.min_width
                || self.matches_column_sum(record, span.offset))
        {
            return Some(SkipReason::Totals);
        }
        if !fits && first.starts_with('#') {
            return Some(SkipReason::Title);
        }
        let stands_alone =
            self.names.unique.len() > if fits { 2 } else { 1 } && cells.next().is_none() && cell::is_word(first);
        let heads_a_table = || {
            let mut cursor = self.source.cursor(rest.clone());
            records::sample_from(|record| cursor.next(record), 1)
                .iter()
                .any(|next| self.header.lines.iter().any(|line| header::repeats(line, next)))
        };
        let is_set_apart = || !fits && (span.blank_lines_before > 0 || first.starts_with("```"));
        (stands_alone && (self.header.holds_quantities.get(column) == Some(&true) || is_set_apart() || heads_a_table()))
            .then_some(SkipReason::Title)
    }

    /// Whether some number in `totals` is within 1% of its column's sum. Otherwise "Total" may be an ordinary level.
    fn matches_column_sum(&self, totals: &StringRecord, offset: usize) -> bool {
        let figure =
            |record: &StringRecord, column, mark| cell::number::parse(cell::trimmed(record.get(column)?))?.with(mark);
        let mut sums = (0..totals.len())
            .cartesian_product([DecimalMark::Point, DecimalMark::Comma])
            .map(|reading| (reading, 0.0))
            .collect_vec();
        let mut records = self.source.cursor(self.header.end..offset);
        let mut record = StringRecord::new();
        while records.next(&mut record).is_some() {
            sums.iter_mut().for_each(|((column, mark), sum)| *sum += figure(&record, *column, *mark).unwrap_or(0.0));
        }
        sums.into_iter().any(|((column, mark), sum)| {
            figure(totals, column, mark).is_some_and(|total| total != 0.0 && (total - sum).abs() <= 0.01 * total.abs())
        })
    }

    /// "Line 3", or "Row 3" in a workbook.
    pub fn location(&self, offset: usize) -> String {
        let noun = if self.dialect.format.is_workbook() { "Row" } else { "Line" };
        format!("{noun} {}", self.source.lines_before(offset) + 1)
    }

    /// One warning for each kind of line that was left out.
    pub fn skip_warnings(&self, skipped: &SkippedLines) -> Vec<Warning> {
        skipped.warnings(|offset| self.location(offset))
    }

    pub fn copied_bytes(&self) -> usize {
        self.source.copied_bytes()
    }

    pub fn ragged_refusal(&self, offset: usize, cells: usize) -> Refusal {
        let detail = format!(
            "{} has {}, but the table has {}, with {} as the delimiter. Repair the line, or pass `delimiter` or \
             `skip_rows`; an upload can leave such lines out with bad_rows=skip.",
            self.location(offset),
            counted(cells, "cell"),
            counted(self.names.unique.len(), "column"),
            quoted(self.dialect.delimiter.as_deref().unwrap_or_default()),
        );
        Refusal::new(ErrorCode::RaggedLine, detail)
    }
}

fn empty_file() -> Refusal {
    Refusal::new(ErrorCode::EmptyTable, "The file is empty, or none was sent.")
}
