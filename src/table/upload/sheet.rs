//! The columns of delimited text, or of a workbook's sheet.

use itertools::Itertools;

use super::Upload;
use super::reading::{Marks, Reading};
use crate::diagnostics::{ErrorCode, Refusal, Warning};
use crate::parallel;
use crate::table::duration::DAYS;
use crate::table::infer::{Inference, fields_for};
use crate::table::packed::PackedColumn;
use crate::table::sheet::{Line, Row, Sheet, Skip, Skipped};
use crate::table::spellings::Spellings;
use crate::table::{BadRows, ColumnType, Field, ReadOptions};

/// Fewer are not worth a thread.
const BYTES_FOR_A_THREAD: usize = 1 << 20;
const COLUMNS_TO_SHARE: usize = 16;

/// What one pass over the rows met.
#[derive(Default)]
struct Passed {
    rows: usize,
    skipped: Skipped,
    /// The offset and the cells of the first line that has too few or too many.
    ragged: Option<(usize, usize)>,
}

pub fn read(sheet: Sheet, options: &ReadOptions) -> Result<Upload, Refusal> {
    let fields = fields_for(&sheet.names, options)?;
    let (passed, readings) = read_columns(&sheet, &fields, options)?;
    let ragged = passed.ragged.filter(|_| options.bad_rows == BadRows::Error);
    let ragged = ragged.map(|(offset, cells)| sheet.ragged(offset, cells));
    if passed.rows == 0 {
        let detail = match passed.ragged {
            Some(_) => "No line has as many cells as the header. Pass `delimiter` or `skip_rows`.",
            None => "The file has a header but no rows.",
        };
        return Err(ragged.unwrap_or_else(|| Refusal::new(ErrorCode::EmptyTable, detail)));
    }
    let place = |offset: usize| sheet.place(offset);
    let warnings = [sheet.warnings.clone(), sheet.warnings_of(&passed.skipped)].concat();
    let mut inference = Inference::new(&sheet.dialect, &place, options, warnings);
    ragged.into_iter().for_each(|refusal| inference.doubts.add_ragged(refusal));
    for reading in &readings {
        match reading {
            Reading::Numbers(_, Marks { sure: Some(mark), .. }) => inference.habits.saw(*mark),
            Reading::Open(spellings) | Reading::Words(spellings) => inference.habits.look_through(spellings),
            _ => {}
        }
    }
    // Delimiters around the table make columns with neither a name nor a cell. Without a header, the
    // inner ones keep their places.
    let is_blank =
        |reading: &Reading| matches!(reading, Reading::Open(spellings) if spellings.texts().all(str::is_empty));
    let last = readings.iter().rposition(|reading| !is_blank(reading)).unwrap_or(0);
    let kept = fields.into_iter().zip(readings).enumerate().filter(|(column, (_, reading))| {
        !(is_blank(reading) && sheet.names.is_unnamed(*column) && (sheet.dialect.header || *column > last))
    });
    let columns = kept.map(|(column, (field, reading))| {
        let mut packed = match reading {
            Reading::Numbers(values, marks) => {
                let decimal = options.decimal.or(marks.sure).unwrap_or_default();
                PackedColumn::new(Field { decimal, ..field }, values.into())
            }
            Reading::Open(spellings) | Reading::Words(spellings) => inference.column(field, spellings, false),
            Reading::Spoiled => unreachable!("spoiled columns were read again"),
        };
        if sheet.holds_durations(column) && packed.field.kind == ColumnType::Number {
            packed.field.unit = Some(DAYS.to_owned());
        }
        // That is how pandas and R save the rows' names.
        packed.is_index = column == 0 && sheet.dialect.header && sheet.names.is_unnamed(0) && packed.numbers_its_rows();
        packed
    });
    let columns = columns.collect();
    let mut warnings = inference.finish()?;
    if !sheet.dialect.header && options.layout.header.is_none() {
        let message = "The first line looks like data, so the columns are named column_1, column_2 and so on. \
            Pass header=true if it holds names.";
        warnings.push(Warning::new("no_header", message));
    }
    Ok(Upload { rows: passed.rows, columns, dialect: sheet.dialect, warnings })
}

fn read_columns(sheet: &Sheet, fields: &[Field], options: &ReadOptions) -> Result<(Passed, Vec<Reading>), Refusal> {
    let fresh = |field: &Field| match options.type_of(&field.name) {
        Some(_) => Reading::Words(Spellings::default()),
        None => Reading::Open(Spellings::default()),
    };
    let fill = |mut columns: Vec<(usize, Reading)>| {
        let push = |row: &Row| {
            for (column, reading) in &mut columns {
                reading.push(&fields[*column], row.cell(*column), row.is_literal(*column), row.offset);
            }
        };
        read_rows(sheet, options, push).map(|passed| (columns, passed))
    };
    // Two threads each parse the whole text, and take every other column. That is quicker than
    // handing the cells from one core to another, but a narrow table's time goes to the parsing.
    let threads = if sheet.body().len() < BYTES_FOR_A_THREAD || fields.len() < COLUMNS_TO_SHARE { 1 } else { 2 };
    let share = |first| {
        fields.iter().enumerate().skip(first).step_by(threads).map(|(column, field)| (column, fresh(field))).collect()
    };
    let (shares, mut passed): (Vec<_>, Vec<_>) =
        parallel::map((0..threads).collect(), |first| fill(share(first))).into_iter().try_collect()?;
    let mut readings = shares.into_iter().kmerge_by(|a, b| a.0 < b.0).map(|(_, reading)| reading).collect_vec();
    let unsettled = readings.iter().positions(|reading| reading.needs_its_text(options.decimal));
    let again = unsettled.map(|column| (column, Reading::Words(Spellings::default()))).collect_vec();
    if !again.is_empty() {
        fill(again)?.0.into_iter().for_each(|(column, reading)| readings[column] = reading);
    }
    Ok((passed.pop().unwrap_or_default(), readings))
}

/// Visits the rows that hold anything.
fn read_rows(sheet: &Sheet, options: &ReadOptions, mut visit: impl FnMut(&Row)) -> Result<Passed, Refusal> {
    let mut passed = Passed::default();
    let mut empty_rows = 0;
    sheet.for_each_line(sheet.body(), |line| {
        match line {
            Line::Row(row) if row.is_empty() => {
                empty_rows += 1;
                passed.skipped.add(Skip::Empty, row.offset);
            }
            Line::Row(row) => {
                passed.rows += 1;
                visit(&row);
            }
            Line::Ragged { offset, cells } => {
                passed.ragged.get_or_insert((offset, cells));
                passed.skipped.add(Skip::Ragged, offset);
            }
            Line::Skipped(skip, offset) => passed.skipped.add(skip, offset),
            Line::Blank => {}
        }
        options.layout.limits.check_rows(passed.rows + empty_rows)
    })?;
    Ok(passed)
}
