//! Converts Arrow arrays to cells.

use std::borrow::Cow;
use std::collections::BTreeMap;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int64Type, IntervalMonthDayNanoType};
use arrow_array::{Array, RecordBatch};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Field, IntervalUnit, TimeUnit};
use encoding_rs::Encoding;

use super::period::Period;
use crate::decimal::{self, EXACT_WHOLE};
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, listed, quoted};
use crate::table::cell::date::SECONDS_PER_DAY;
use crate::table::dictionary::StringList;
use crate::table::source::encoding;
use crate::table::source::frame::{ColumnChunk, ColumnSchema, DeclaredType, Frame, Projection};

pub const EXTENSION: &str = "ARROW:extension:name";
pub const UUID: &str = "arrow.uuid";
/// A record batch with this many cells fits the processor's cache.
const BATCH_CELLS: usize = 1 << 17;
/// As DuckDB and PostgreSQL count a month when they compare intervals.
const DAYS_IN_A_MONTH: f64 = 30.0;

pub struct ArrowTable {
    /// The fields as the writer declared them. A batch may hold the underlying physical type.
    pub fields: Vec<Field>,
    /// pandas' metadata, as JSON.
    pub pandas: Option<String>,
    /// The record batches, with only the projected columns.
    pub batches: Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>>>,
}

/// Converts the projected columns batch by batch, and collects warnings.
pub struct BatchConverter {
    fields: Vec<Field>,
    encoding: Option<&'static Encoding>,
    rows: usize,
    /// For each kind of lossy conversion, the positions of the columns that had it.
    losses: BTreeMap<LossyConversion, Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LossyConversion {
    Binary,
    Months,
    Unreadable,
}

enum ConversionError {
    Arrow,
    /// Invalid UTF-8, in this row of the batch.
    InvalidText(usize),
}

impl From<ArrowError> for ConversionError {
    fn from(_: ArrowError) -> Self {
        Self::Arrow
    }
}

pub fn batch_rows(columns: usize) -> usize {
    (BATCH_CELLS / columns.max(1)).max(256)
}

fn ticks_per_second(unit: TimeUnit) -> u32 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}

fn declared(kind: &DataType) -> DeclaredType {
    match kind {
        DataType::Dictionary(_, values) if values.is_temporal() => declared(values),
        DataType::Dictionary(..) => DeclaredType::Category,
        DataType::Timestamp(..) | DataType::Date32 | DataType::Date64 => DeclaredType::Timestamp,
        DataType::Duration(unit) => DeclaredType::Duration { ticks_per_second: ticks_per_second(*unit) },
        DataType::Interval(_) => DeclaredType::Duration { ticks_per_second: 1 },
        _ if kind.is_numeric() => DeclaredType::Number,
        _ => DeclaredType::Text,
    }
}

impl ArrowTable {
    pub fn schema(&self) -> Vec<ColumnSchema> {
        let pandas: serde_json::Value = self.pandas.as_deref().and_then(|json| json.parse().ok()).unwrap_or_default();
        let indices = pandas["index_columns"].as_array().map_or(&[][..], Vec::as_slice);
        let categorical =
            pandas["columns"].as_array().into_iter().flatten().filter(|column| column["pandas_type"] == "categorical");
        let categorical: Vec<&str> = categorical.filter_map(|column| column["field_name"].as_str()).collect();
        let column_schema = |field: &Field| ColumnSchema {
            name: field.name().clone(),
            declared: match declared(field.data_type()) {
                _ if Period::from_field(field).is_some() => DeclaredType::Timestamp,
                DeclaredType::Number if categorical.contains(&field.name().as_str()) => DeclaredType::Category,
                declared => declared,
            },
            is_index: indices.iter().any(|index| index == field.name()),
            has_short_floats: matches!(field.data_type(), DataType::Float16 | DataType::Float32),
        };
        self.fields.iter().map(column_schema).collect()
    }
}

impl BatchConverter {
    pub fn new(table: &ArrowTable, wanted: &Projection, encoding: Option<&str>) -> Result<Self, Refusal> {
        let fields = table.fields.iter().filter(|field| wanted.has(field.name())).cloned().collect();
        Ok(Self { fields, encoding: encoding.map(encoding::by_name).transpose()?, rows: 0, losses: BTreeMap::new() })
    }

    pub fn chunks(&mut self, batch: &RecordBatch) -> Result<Vec<ColumnChunk>, Refusal> {
        let mut chunks = Vec::new();
        for (position, (field, array)) in self.fields.iter().zip(batch.columns()).enumerate() {
            let mut converter = ArrayConverter { field, encoding: self.encoding, loss: None };
            chunks.push(match converter.chunk(field.data_type(), array) {
                Ok(chunk) => chunk,
                Err(ConversionError::Arrow) => {
                    converter.loss = Some(LossyConversion::Unreadable);
                    ColumnChunk::Numbers(vec![f64::NAN; array.len()])
                }
                Err(ConversionError::InvalidText(row)) => {
                    let detail = format!(
                        "{}, column {}: the text is not valid UTF-8. Repair it, or name its `encoding`.",
                        Frame::location(self.rows + row),
                        quoted(field.name())
                    );
                    return Err(Refusal::new(ErrorCode::BadEncoding, detail));
                }
            });
            if let Some(positions) = converter.loss.map(|loss| self.losses.entry(loss).or_default()) {
                positions.extend((!positions.contains(&position)).then_some(position));
            }
        }
        self.rows += batch.num_rows();
        Ok(chunks)
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let warning = |(loss, positions): (&LossyConversion, &Vec<usize>)| {
            let (code, what) = match loss {
                LossyConversion::Binary => (
                    WarningCode::BinaryCells,
                    "bytes that are no UTF-8 are read as hexadecimal. Pass `encoding` if they are text",
                ),
                LossyConversion::Months => (WarningCode::MonthsAsDays, "a month of an interval counts as 30 days"),
                LossyConversion::Unreadable => {
                    (WarningCode::UnreadableColumn, "the type cannot be read, so the cells count as missing")
                }
            };
            let names = listed(positions.iter().map(|&position| self.fields[position].name().as_str()));
            Warning::new(code, format!("In {names}, {what}."))
        };
        self.losses.iter().map(warning).collect()
    }
}

/// Converts one column of one batch.
struct ArrayConverter<'a> {
    field: &'a Field,
    encoding: Option<&'static Encoding>,
    loss: Option<LossyConversion>,
}

impl ArrayConverter<'_> {
    fn chunk(&mut self, declared: &DataType, array: &dyn Array) -> Result<ColumnChunk, ConversionError> {
        let counted = |seconds: &dyn Fn(i64) -> f64| {
            Ok(numbers(cast(array, &DataType::Int64)?.as_primitive::<Int64Type>().iter(), seconds))
        };
        if let Some(period) = Period::from_field(self.field) {
            return counted(&|ordinal| period.start(ordinal));
        }
        match (declared, array.data_type()) {
            (DataType::Dictionary(_, values), DataType::Dictionary(_, held)) => self.chunk(values, &cast(array, held)?),
            (DataType::Dictionary(_, values), _) => self.chunk(values, array),
            (_, DataType::Timestamp(unit, _)) | (DataType::Timestamp(unit, _), _) => {
                counted(&|ticks| ticks.div_euclid(ticks_per_second(*unit).into()) as f64)
            }
            (_, DataType::Date32) => counted(&|days| days as f64 * SECONDS_PER_DAY),
            (DataType::Date64, _) => counted(&|milliseconds| milliseconds.div_euclid(1000) as f64),
            (DataType::Duration(unit), _) => counted(&|ticks| ticks as f64 / f64::from(ticks_per_second(*unit))),
            (DataType::Interval(_), _) => self.intervals(array),
            (_, DataType::Float16 | DataType::Float32) => {
                Ok(numbers(cast(array, &DataType::Float32)?.as_primitive::<Float32Type>().iter(), decimal::from_f32))
            }
            (_, held) if held.is_numeric() => {
                let doubles = cast(array, &DataType::Float64)?;
                let values = doubles.as_primitive::<Float64Type>();
                // Past 15 digits, an integer may be a code and a decimal would be rounded twice, so both are passed as
                // text.
                let exact = match *held {
                    DataType::Decimal32(_, scale)
                    | DataType::Decimal64(_, scale)
                    | DataType::Decimal128(_, scale)
                    | DataType::Decimal256(_, scale) => EXACT_WHOLE / 10_f64.powi(scale.into()),
                    _ => EXACT_WHOLE,
                };
                if held.is_floating() || values.iter().flatten().all(|value| value.abs() < exact) {
                    return Ok(numbers(values.iter(), |value| value));
                }
                Ok(ColumnChunk::Literals(displayed(array)?))
            }
            (_, DataType::Binary | DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_)) => {
                self.texts(declared.is_string(), array)
            }
            _ => Ok(ColumnChunk::Texts(displayed(array)?)),
        }
    }

    fn intervals(&mut self, array: &dyn Array) -> Result<ColumnChunk, ConversionError> {
        let mut seconds = |months: i32, days: i32, seconds: f64| {
            self.loss = self.loss.or((months != 0).then_some(LossyConversion::Months));
            (f64::from(months) * DAYS_IN_A_MONTH + f64::from(days)) * SECONDS_PER_DAY + seconds
        };
        if let Some(stored) = array.as_fixed_size_binary_opt() {
            return Ok(numbers(stored.iter(), |bytes| {
                let part = |index: usize| bytes.as_chunks().0.get(index).map_or(0, |&part| i32::from_le_bytes(part));
                seconds(part(0), part(1), f64::from(part(2)) / 1e3)
            }));
        }
        let intervals = cast(array, &DataType::Interval(IntervalUnit::MonthDayNano))?;
        let intervals = intervals.as_primitive::<IntervalMonthDayNanoType>().iter();
        Ok(numbers(intervals, |length| seconds(length.months, length.days, length.nanoseconds as f64 / 1e9)))
    }

    fn texts(&mut self, is_text: bool, array: &dyn Array) -> Result<ColumnChunk, ConversionError> {
        let is_uuid = self.field.metadata().get(EXTENSION).is_some_and(|extension| extension == UUID);
        let mut texts = StringList::default();
        for (row, bytes) in cast(array, &DataType::LargeBinary)?.as_binary::<i64>().iter().enumerate() {
            let bytes = bytes.unwrap_or_default();
            let uuid = uuid::Uuid::from_slice(bytes).ok().filter(|_| is_uuid).map(|uuid| Cow::from(uuid.to_string()));
            let in_utf8 =
                || std::str::from_utf8(bytes).ok().filter(|text| is_text || !text.contains('\0')).map(Cow::from);
            let as_named = || self.encoding?.decode_without_bom_handling_and_without_replacement(bytes);
            match uuid.or_else(in_utf8).or_else(as_named) {
                Some(text) => texts.push(&text),
                None if is_text => return Err(ConversionError::InvalidText(row)),
                None => {
                    self.loss = Some(LossyConversion::Binary);
                    texts.push(&format!("0x{}", hex::encode(bytes)));
                }
            }
        }
        Ok(ColumnChunk::Texts(texts))
    }
}

/// Adding zero turns -0 into 0, so that equal numbers have equal bits.
fn numbers<T>(cells: impl Iterator<Item = Option<T>>, mut value: impl FnMut(T) -> f64) -> ColumnChunk {
    ColumnChunk::Numbers(
        cells.map(|cell| cell.map(&mut value).filter(|value| !value.is_nan()).unwrap_or(f64::NAN) + 0.0).collect(),
    )
}

fn displayed(array: &dyn Array) -> Result<StringList, ArrowError> {
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::new())?;
    (0..array.len()).map(|row| formatter.value(row).try_to_string()).collect()
}
