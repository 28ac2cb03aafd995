//! The columns of a Parquet, Arrow or JSON file. Only text is looked into.

use itertools::{Itertools, izip};

use super::Upload;
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::table::cell::date::{self, SECONDS_PER_DAY};
use crate::table::cell::number;
use crate::table::duration::SECONDS;
use crate::table::infer::{Inference, fields_for};
use crate::table::packed::{Numbers, PackedColumn};
use crate::table::sheet::{Skip, Skipped};
use crate::table::source::{Cells, Declared, Frame};
use crate::table::spellings::Spellings;
use crate::table::{ColumnType, DecimalMark, Dialect, Field, ReadOptions};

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
    let mut skipped = Skipped::default();
    empty_rows.iter().for_each(|&row| skipped.add(Skip::Empty, row));
    let warnings = frame.warnings.into_iter().chain(names.warning()).chain(skipped.warnings(Frame::place)).collect();

    let dialect = Dialect { encoding: frame.encoding.map(str::to_owned), ..Dialect::of(frame.format) };
    let mut inference = Inference::new(&dialect, &Frame::place, options, warnings);
    for cells in &mut columns {
        match cells {
            Cells::Spelled(spellings) => inference.habits.look_through(spellings),
            Cells::Numbers(numbers) => {
                if numbers.values_mut().iter().take(1000).any(|value| value.fract().abs() > 0.0) {
                    inference.habits.saw(DecimalMark::Point);
                }
            }
        }
    }
    let has_numbers = frame.headings.iter().any(|heading| heading.declared == Declared::Number);
    let columns = izip!(fields, frame.headings, columns).map(|(field, heading, cells)| {
        let declared = heading.declared;
        let mut column = match cells {
            Cells::Numbers(mut numbers) => match typed(&field, declared, &mut numbers, options) {
                Some(field) => PackedColumn::new(field, numbers),
                None => inference.column(field, Cells::Numbers(numbers).into_spellings(declared), false),
            },
            Cells::Spelled(spellings) => {
                // A file that has a type for numbers had a reason to store these as text.
                let is_asked = options.type_of(&field.name).is_some();
                let code = some_digits(&spellings).filter(|_| declared == Declared::Text && has_numbers && !is_asked);
                if let Some(code) = &code {
                    let what = format!(
                        "has digits such as {code} stored as text, so they count as codes. Pass `types` to \
                         decide otherwise."
                    );
                    inference.warn("codes_as_text", &field.name, &what);
                }
                inference.column(field, spellings, declared == Declared::Category || code.is_some())
            }
        };
        if let (Declared::Duration { ticks_per_second }, ColumnType::Number) = (declared, column.field.kind) {
            column.field.ticks_per_second = Some(ticks_per_second);
            column.field.unit = Some(SECONDS.to_owned());
        }
        column.is_index = heading.is_index || heading.name.starts_with(UNNAMED_INDEX);
        if !empty_rows.is_empty() {
            column.cells.remove(&empty_rows);
        }
        column
    });
    let columns = columns.collect();
    let warnings = inference.finish()?;
    Ok(Upload { rows: frame.rows - empty_rows.len(), columns, dialect, warnings })
}

/// The field for numbers or moments, which become its cells. `None` if the options or a cell call for a closer look.
fn typed(field: &Field, declared: Declared, numbers: &mut Numbers, options: &ReadOptions) -> Option<Field> {
    let values = numbers.values_mut();
    let mut present = values.iter().copied().filter(|value| !value.is_nan());
    let (least, most) = crate::table::range(values)?;
    let kind = match (declared, options.type_of(&field.name)) {
        (Declared::Moment, _) if date::civil(least).and(date::civil(most)).is_none() => return None,
        (Declared::Moment, None) if present.all(|seconds| seconds % SECONDS_PER_DAY == 0.0) => ColumnType::Date,
        (Declared::Moment, asked) => Some(asked.unwrap_or(ColumnType::Datetime)).filter(|kind| kind.is_time())?,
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
        *value = if kind.is_time() { field.of_moment(*value) } else { field.unless_missing(*value) };
    }
    Some(field)
}

/// One of the cells, if all are digits. A word for "missing" would be reason enough to store numbers as text.
fn some_digits(spellings: &Spellings) -> Option<String> {
    let mut texts = spellings.texts().filter(|text| !text.is_empty());
    let first = texts.clone().next().map(quoted);
    first.filter(|_| texts.all(|text| text.bytes().all(|byte| byte.is_ascii_digit())))
}
