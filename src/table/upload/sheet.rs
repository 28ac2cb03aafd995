//! The columns of delimited text, or of a workbook's sheet.

use itertools::Itertools;

use super::Upload;
use super::column_builder::{ColumnBuilder, MarkEvidence};
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode};
use crate::table::dictionary::Dictionary;
use crate::table::duration::DAYS;
use crate::table::infer::{Inference, fields_for};
use crate::table::packed::PackedColumn;
use crate::table::sheet::{BodyRecord, Row, Sheet, SkipReason, SkippedLines};
use crate::table::{BadRows, ColumnType, Field, ReadOptions};

/// What one pass over the rows found.
#[derive(Default)]
struct ScanSummary {
    rows: usize,
    skipped: SkippedLines,
    /// The offset and the number of cells of the first ragged line.
    ragged: Option<(usize, usize)>,
}

pub fn read(sheet: Sheet, options: &ReadOptions) -> Result<Upload, Refusal> {
    let fields = fields_for(&sheet.names, options)?;
    let (scan, builders) = read_columns(&sheet, &fields, options)?;
    let ragged = scan.ragged.filter(|_| options.bad_rows == BadRows::Error);
    let ragged = ragged.map(|(offset, cells)| sheet.ragged_refusal(offset, cells));
    if scan.rows == 0 {
        let detail = match scan.ragged {
            Some(_) => "No line has as many cells as the header. Pass `delimiter` or `skip_rows`.",
            None => "The file has a header but no rows.",
        };
        return Err(ragged.unwrap_or_else(|| Refusal::new(ErrorCode::EmptyTable, detail)));
    }
    let location = |offset: usize| sheet.location(offset);
    let warnings = [sheet.warnings.clone(), sheet.skip_warnings(&scan.skipped)].concat();
    let mut inference = Inference::new(&sheet.dialect, &location, options, warnings);
    ragged.into_iter().for_each(|refusal| inference.problems.add_ragged(refusal));
    for builder in &builders {
        match builder {
            ColumnBuilder::Numbers(_, MarkEvidence { certain: Some(mark), .. }) => {
                inference.conventions.observe_mark(*mark)
            }
            ColumnBuilder::Undecided(dictionary) | ColumnBuilder::Text(dictionary) => {
                inference.conventions.observe_column(dictionary)
            }
            _ => {}
        }
    }
    // Leading and trailing delimiters make columns with neither a name nor a cell, which are dropped. Without a header
    // only trailing ones are dropped, so that the others keep their numbers.
    let is_blank = |builder: &ColumnBuilder| match builder {
        ColumnBuilder::Undecided(dictionary) => dictionary.texts().all(str::is_empty),
        _ => false,
    };
    let last = builders.iter().rposition(|builder| !is_blank(builder)).unwrap_or(0);
    let kept = fields.into_iter().zip(builders).enumerate().filter(|(column, (_, builder))| {
        !(is_blank(builder) && sheet.names.is_unnamed(*column) && (sheet.dialect.header || *column > last))
    });
    let columns = kept.map(|(column, (field, builder))| {
        let mut packed = match builder {
            ColumnBuilder::Numbers(values, marks) => {
                let decimal = options.decimal.or(marks.certain).unwrap_or_default();
                PackedColumn::new(Field { decimal, ..field }, values.into())
            }
            ColumnBuilder::Undecided(dictionary) | ColumnBuilder::Text(dictionary) => {
                inference.column(field, dictionary, false)
            }
            ColumnBuilder::NeedsReread => unreachable!("spoiled columns were read again"),
        };
        if sheet.holds_durations(column) && packed.field.kind == ColumnType::Number {
            packed.field.unit = Some(DAYS.to_owned());
        }
        // pandas and R save the row index as an unnamed first column.
        packed.is_index =
            column == 0 && sheet.dialect.header && sheet.names.is_unnamed(0) && packed.has_unique_integers();
        packed
    });
    let columns = columns.collect();
    let mut warnings = inference.finish()?;
    if !sheet.dialect.header && options.layout.header.is_none() {
        let message = "The first line looks like data, so the columns are named column_1, column_2 and so on. \
            Pass header=true if it holds names.";
        warnings.push(Warning::new(WarningCode::NoHeader, message));
    }
    Ok(Upload { rows: scan.rows, columns, dialect: sheet.dialect, warnings })
}

fn read_columns(
    sheet: &Sheet,
    fields: &[Field],
    options: &ReadOptions,
) -> Result<(ScanSummary, Vec<ColumnBuilder>), Refusal> {
    let fresh = |field: &Field| match options.type_of(&field.name) {
        Some(_) => ColumnBuilder::Text(Dictionary::default()),
        None => ColumnBuilder::Undecided(Dictionary::default()),
    };
    let fill = |builders: &mut [ColumnBuilder], columns: &[usize]| {
        read_rows(sheet, options, |row| {
            for &column in columns {
                builders[column].push(&fields[column], row.cell(column), row.is_literal(column), row.offset);
            }
        })
    };
    let mut builders = fields.iter().map(fresh).collect_vec();
    let scan = fill(&mut builders, &(0..fields.len()).collect_vec())?;
    let unsettled = builders.iter().positions(|builder| builder.needs_reread(options.decimal)).collect_vec();
    if !unsettled.is_empty() {
        unsettled.iter().for_each(|&column| builders[column] = ColumnBuilder::Text(Dictionary::default()));
        fill(&mut builders, &unsettled)?;
    }
    Ok((scan, builders))
}

/// Visits the non-empty rows.
fn read_rows(sheet: &Sheet, options: &ReadOptions, mut visit: impl FnMut(&Row)) -> Result<ScanSummary, Refusal> {
    let mut scan = ScanSummary::default();
    let mut empty_rows = 0;
    sheet.for_each_record(sheet.body(), |line| {
        match line {
            BodyRecord::Row(row) if row.is_empty() => {
                empty_rows += 1;
                scan.skipped.add(SkipReason::Empty, row.offset);
            }
            BodyRecord::Row(row) => {
                scan.rows += 1;
                visit(&row);
            }
            BodyRecord::Ragged { offset, cells } => {
                scan.ragged.get_or_insert((offset, cells));
                scan.skipped.add(SkipReason::Ragged, offset);
            }
            BodyRecord::Skipped(skip, offset) => scan.skipped.add(skip, offset),
            BodyRecord::Blank => {}
        }
        options.layout.limits.check_rows(scan.rows + empty_rows)
    })?;
    Ok(scan)
}
