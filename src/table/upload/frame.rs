//! The columns of a Parquet, Arrow or JSON file. Typed columns keep their type, and only text is inferred.

use itertools::{Itertools, izip};

use super::Upload;
use crate::diagnostics::{ErrorCode, Refusal, WarningCode, quoted};
use crate::table::cell::date::{self, SECONDS_PER_DAY};
use crate::table::cell::number;
use crate::table::dictionary::Dictionary;
use crate::table::duration::SECONDS;
use crate::table::infer::{Inference, fields_for};
use crate::table::packed::{PackedColumn, PackedValues};
use crate::table::sheet::{SkipReason, SkippedLines};
use crate::table::source::{Cells, DeclaredType, Frame};
use crate::table::{ColumnType, DecimalMark, Dialect, Field, ReadOptions, decimals_of_floats};

/// What pandas calls an index that has no name.
const UNNAMED_INDEX: &str = "__index_level_";

pub fn read(frame: Frame, options: &ReadOptions) -> Result<Upload, Refusal> {
    let names = frame.names()?;
    let fields = fields_for(&names, options)?;
    let mut columns = frame.columns.into_iter().flatten().collect_vec();
    let empty_rows = (0..frame.rows).filter(|&row| columns.iter().all(|cells| cells.is_null(row))).collect_vec();
    if empty_rows.len() == frame.rows {
        return Err(Refusal::new(ErrorCode::EmptyTable, "The file has columns but no rows."));
    }
    let mut skipped = SkippedLines::default();
    empty_rows.iter().for_each(|&row| skipped.add(SkipReason::Empty, row));
    let warnings = frame.warnings.into_iter().chain(names.warning()).chain(skipped.warnings(Frame::location)).collect();

    let dialect = Dialect { encoding: frame.encoding.map(str::to_owned), ..Dialect::new(frame.format) };
    let mut inference = Inference::new(&dialect, &Frame::location, options, warnings);
    for cells in &mut columns {
        match cells {
            Cells::Text(dictionary) => inference.conventions.observe_column(dictionary),
            Cells::Numbers(numbers) => {
                if numbers.values_mut().iter().take(1000).any(|value| value.fract().abs() > 0.0) {
                    inference.conventions.observe_mark(DecimalMark::Point);
                }
            }
        }
    }
    let has_numbers = frame.schema.iter().any(|column_schema| column_schema.declared == DeclaredType::Number);
    let columns = izip!(fields, frame.schema, columns).map(|(field, column_schema, cells)| {
        let declared = column_schema.declared;
        let mut column = match cells {
            Cells::Numbers(mut numbers) => match typed_field(&field, declared, &mut numbers, options) {
                Some(field) => PackedColumn::new(field, numbers),
                None => inference.column(field, Cells::Numbers(numbers).into_dictionary(declared), false),
            },
            Cells::Text(dictionary) => {
                // If the file has typed numbers elsewhere, digits stored as text were meant as codes.
                let is_asked = options.type_of(&field.name).is_some();
                let code = sample_if_all_digits(&dictionary)
                    .filter(|_| declared == DeclaredType::Text && has_numbers && !is_asked);
                if let Some(code) = &code {
                    let what = format!(
                        "has digits such as {code} stored as text, so they count as codes. Pass `types` to \
                         decide otherwise."
                    );
                    inference.warn(WarningCode::CodesAsText, &field.name, &what);
                }
                inference.column(field, dictionary, declared == DeclaredType::Category || code.is_some())
            }
        };
        if let (DeclaredType::Duration { ticks_per_second }, ColumnType::Number) = (declared, column.field.kind) {
            column.field.ticks_per_second = Some(ticks_per_second);
            column.field.unit = Some(SECONDS.to_owned());
        }
        if column_schema.has_short_floats && column.field.kind == ColumnType::Number {
            let of_sentinels = decimals_of_floats(&column.field.missing_spellings().numbers);
            column.field.float_decimals = decimals_of_floats(&column.values()).max(of_sentinels).or(Some(0));
        }
        column.is_index = column_schema.is_index || column_schema.name.starts_with(UNNAMED_INDEX);
        if !empty_rows.is_empty() {
            column.cells.remove(&empty_rows);
        }
        column
    });
    let columns = columns.collect();
    let warnings = inference.finish()?;
    Ok(Upload { rows: frame.rows - empty_rows.len(), columns, dialect, warnings })
}

/// The field for a typed column of numbers or timestamps, whose values are converted in place. `None` if the options or
/// an out-of-range value require inference from text.
fn typed_field(
    field: &Field,
    declared: DeclaredType,
    numbers: &mut PackedValues,
    options: &ReadOptions,
) -> Option<Field> {
    let values = numbers.values_mut();
    let mut present = values.iter().copied().filter(|value| !value.is_nan());
    let (least, most) = crate::table::range(values)?;
    let kind = match (declared, options.type_of(&field.name)) {
        (DeclaredType::Timestamp, _) if date::civil(least).and(date::civil(most)).is_none() => return None,
        (DeclaredType::Timestamp, None) if present.all(|seconds| seconds % SECONDS_PER_DAY == 0.0) => ColumnType::Date,
        (DeclaredType::Timestamp, asked) => {
            Some(asked.unwrap_or(ColumnType::Datetime)).filter(|kind| kind.is_time())?
        }
        (_, None | Some(ColumnType::Number)) if number::is_allowed(least) && number::is_allowed(most) => {
            ColumnType::Number
        }
        _ => return None,
    };
    let field = Field {
        kind,
        decimal: options.decimal.filter(|_| !kind.is_time()).unwrap_or_default(),
        date_order: options.dates.filter(|_| kind.is_time()),
        ..field.clone()
    };
    for value in values {
        *value = if kind.is_time() { field.cell_from_timestamp(*value) } else { field.unless_missing(*value) };
    }
    Some(field)
}

/// The first cell, quoted, if all cells are digits. With a word such as NA among them, they may be numbers after all.
fn sample_if_all_digits(dictionary: &Dictionary) -> Option<String> {
    let mut texts = dictionary.texts().filter(|text| !text.is_empty());
    let first = texts.clone().next().map(quoted);
    first.filter(|_| texts.all(|text| text.bytes().all(|byte| byte.is_ascii_digit())))
}
