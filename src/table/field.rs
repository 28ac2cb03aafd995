//! How one column is read. A model keeps the fields that it uses, so predict never guesses.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cell::date::{self, DateOrder, SECONDS_PER_DAY};
use super::cell::number::{self, PERCENT};
use super::duration::{DAYS, SECONDS, as_days, as_seconds, as_ticks};
use super::{Column, DecimalMark, cell};
use crate::decimal;
use crate::diagnostics::{ErrorCode, Refusal, quoted};

/// The cell of a category that training never saw. It equals no level's index.
pub const UNSEEN: f64 = -1.0;

/// What a column holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ColumnType {
    /// Quantities, which a rule may compare and add.
    #[default]
    Number,
    /// Levels without an order.
    Category,
    /// Words that hardly repeat, such as names and identifiers. Trained on only when asked for.
    Text,
    /// Held as days since 1970-01-01.
    Date,
    /// Held as whole seconds since 1970-01-01T00:00:00Z.
    Datetime,
}

impl ColumnType {
    /// Whether cells are quantities, which a rule may compare, and not levels.
    pub(crate) fn is_ordered(self) -> bool {
        !matches!(self, Self::Category | Self::Text)
    }

    pub(crate) fn is_time(self) -> bool {
        matches!(self, Self::Date | Self::Datetime)
    }

    /// The seconds in one unit of a cell: dates count days since 1970, and times count seconds.
    pub(crate) fn seconds_in_a_step(self) -> f64 {
        if self == Self::Date { SECONDS_PER_DAY } else { 1.0 }
    }
}

/// The digits of an integer, with or without `.0`: both `-999` and `-999.0` give `-999`.
pub(super) fn whole_number(text: &str) -> Option<&str> {
    Some(text.strip_suffix(".0").unwrap_or(text)).filter(|digits| digits.parse::<i64>().is_ok())
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// The values of a category or text column, sorted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub levels: Vec<String>,
    /// The spellings of a missing value that the upload named in place of the usual ones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing_words: Option<Vec<String>>,
    /// Further spellings of a missing value that the upload named.
    #[serde(default, skip_serializing_if = "is_default")]
    pub also_missing: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub decimal: DecimalMark,
    /// Whether the file separated thousands, with the other of point and comma.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_thousands: bool,
    /// The currency or percent sign that the numbers carried, or `s` or `d` for durations. 15% is held as 0.15.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Option<String>,
    /// Whether the file had readings past a detection limit, such as `>900`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_limits: bool,
    /// For a duration, which is held in seconds: how finely the file counted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ticks_per_second: Option<u32>,
    /// If the file held 4-byte floats: a value within their error of a number with so many decimals is that number.
    #[serde(default, skip_serializing_if = "is_default")]
    pub float_decimals: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub date_order: Option<DateOrder>,
    /// Whether a later column of the file had the same name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shares_name: bool,
    /// How the file wrote the numbers of a column with few of them, which may become class labels.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spellings: Vec<String>,
    /// Numbers that are codes and no amounts, rising. A job names them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub special_values: Vec<f64>,
    /// For a category that a job gave an order: each level's place in it, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ranks: Vec<usize>,
}

impl Field {
    /// Whether cells are quantities, dates among them.
    pub fn is_number(&self) -> bool {
        self.kind.is_ordered()
    }

    /// Whether its cells can be compared with a threshold.
    pub fn has_order(&self) -> bool {
        self.is_number() || !self.ranks.is_empty()
    }

    /// What a threshold is compared with: a number, or a level's rank. It is NaN for a missing value, a special
    /// value, and a level that has no rank.
    #[inline]
    pub fn amount(&self, cell: f64) -> f64 {
        match self.ranks.is_empty() {
            true if self.special_values.contains(&cell) => f64::NAN,
            true => cell,
            false if cell >= 0.0 => self.ranks.get(cell as usize).map_or(f64::NAN, |&rank| rank as f64),
            false => f64::NAN,
        }
    }

    /// The levels of an ordered category, from the lowest.
    pub fn levels_in_order(&self) -> Vec<usize> {
        let mut levels: Vec<usize> = (0..self.ranks.len()).collect();
        levels.sort_by_key(|&level| self.ranks[level]);
        levels
    }

    /// This field, with the decimal mark and the date order overridden by a batch's options.
    pub fn with_format(&self, decimal: Option<DecimalMark>, dates: Option<DateOrder>) -> Cow<'_, Self> {
        if !self.is_number() || (decimal, dates) == (None, None) {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self {
            decimal: decimal.unwrap_or(self.decimal),
            has_thousands: self.has_thousands || decimal.is_some(),
            date_order: dates.or(self.date_order),
            ..self.clone()
        })
    }

    /// Reads trimmed text. The error says what is wrong with it.
    #[inline]
    pub fn read(&self, text: &str) -> Result<f64, &'static str> {
        match self.kind {
            ColumnType::Category | ColumnType::Text => Ok(self.read_level(text)),
            ColumnType::Number => match number::plain(text) {
                Some(value) if self.decimal == DecimalMark::Point => Ok(self.unless_missing(value)),
                _ if self.is_missing(text) => Ok(f64::NAN),
                _ => match number::limit(text) {
                    Some(limit) => number::plain(limit)
                        .filter(|_| self.decimal == DecimalMark::Point)
                        .map_or_else(|| self.read_formatted(limit), Ok),
                    None => self.read_formatted(text).map(|value| self.unless_missing(value)),
                },
            },
            _ if self.is_missing(text) => Ok(f64::NAN),
            ColumnType::Date | ColumnType::Datetime => {
                self.read_seconds(text).map(|seconds| self.cell_from_timestamp(seconds))
            }
        }
    }

    /// Reads a number, a date or a boolean as a program spells it, whatever the column's decimal mark.
    #[inline]
    pub fn read_literal(&self, text: &str) -> Result<f64, &'static str> {
        match number::plain(text) {
            Some(value) if self.kind == ColumnType::Number => Ok(self.unless_missing(value)),
            Some(value) if !self.is_number() && self.level(text).is_none() && text.contains(['e', 'E']) => {
                self.read(&decimal::format(value))
            }
            _ => self.read(text),
        }
    }

    fn read_formatted(&self, text: &str) -> Result<f64, &'static str> {
        let Some(number) = number::parse(text) else {
            // Programs send a boolean for a column of 0 and 1.
            return cell::boolean(text).filter(|_| text.len() > 3).map(f64::from).ok_or(number::rejection_reason(text));
        };
        match (number.unit, self.unit.as_deref()) {
            (Some(PERCENT), own) if own != Some(PERCENT) => {
                return Err("has a percent sign, which the column's other values lack");
            }
            (Some(unit), Some(own)) if unit != own => return Err("has another unit than the column's other values"),
            _ => {}
        }
        let own_mark = if self.decimal == DecimalMark::Comma { ',' } else { '.' };
        let as_in_training = number.with(self.decimal).filter(|_| self.has_thousands || text.contains(own_mark));
        number
            .unambiguous()
            .or(as_in_training)
            .ok_or("may have a decimal mark or a thousands separator, unlike the column's other values")
    }

    /// `seconds` or `days`, if it holds durations.
    pub fn duration_unit(&self) -> Option<&'static str> {
        match self.unit.as_deref()? {
            SECONDS => Some("seconds"),
            DAYS => Some("days"),
            _ => None,
        }
    }

    /// Converts a duration to this field's unit. `ticks_per_second` is the resolution of the file that it came from.
    pub(super) fn cell_from_duration(&self, seconds: f64, ticks_per_second: u32) -> f64 {
        match self.unit.as_deref() {
            Some(SECONDS) => seconds,
            Some(DAYS) => as_days(seconds),
            _ => as_ticks(seconds, ticks_per_second),
        }
    }

    /// Converts seconds since 1970 to a cell of this date or time field.
    pub(super) fn cell_from_timestamp(&self, seconds: f64) -> f64 {
        self.unless_missing((seconds / self.kind.seconds_in_a_step()).floor())
    }

    fn read_seconds(&self, text: &str) -> Result<f64, &'static str> {
        let moment = date::parse(text).ok_or("is not a date")?;
        moment.with(self.date_order).ok_or(match self.date_order {
            Some(_) => "has day and month in another order than the column's other dates",
            None => "may have the day or the month first; write it as year-month-day",
        })
    }

    fn read_level(&self, text: &str) -> f64 {
        let same_truth = || {
            let truth = cell::boolean(text).or(match number::shortest(text) {
                "1" => Some(true),
                "0" => Some(false),
                _ => None,
            })?;
            self.is_boolean()
                .then(|| self.levels.iter().position(|level| cell::boolean(level) == Some(truth)))?
                .map(|level| level as f64)
        };
        let missing = || self.is_missing(text).then_some(f64::NAN);
        self.level(text)
            .or_else(missing)
            .or_else(|| self.level(&cell::normalised(text)))
            .or_else(|| self.level_of_number(number::shortest(text)))
            .or_else(same_truth)
            .or_else(|| self.level_in_any_case(&cell::normalised(text)).map(|level| level as f64))
            .unwrap_or(UNSEEN)
    }

    /// The level that is this number, with or without zeros that end its fraction. Data frames turn the code 7
    /// into 7.0 as soon as a column has a gap.
    fn level_of_number(&self, shortest: &str) -> Option<f64> {
        self.level(shortest).or_else(|| {
            // Zeros sort before other digits, so a zero-padded spelling is the first level from `start` on.
            let start = format!("{shortest}{}", if shortest.contains('.') { '0' } else { '.' });
            let first = self.levels.partition_point(|level| *level < start);
            self.levels.get(first).filter(|level| number::shortest(level) == shortest).map(|_| first as f64)
        })
    }

    /// Whether the levels are a yes and a no, which any spelling of either then matches.
    pub fn is_boolean(&self) -> bool {
        matches!(&self.levels[..], [a, b] if cell::boolean(a).zip(cell::boolean(b)).is_some_and(|(a, b)| a != b))
    }

    /// Some rows of another table's column, as this field would have read them from that table's file.
    pub fn reread(&self, column: &Column, rows: &[usize]) -> Result<Vec<f64>, Refusal> {
        let convert = |value: f64| match (column.field.ticks_per_second, column.field.unit.as_deref()) {
            _ if value.is_nan() => value,
            (Some(ticks_per_second), _) => self.cell_from_duration(value, ticks_per_second),
            (None, Some(DAYS)) if self.duration_unit() == Some("seconds") => as_seconds(value),
            _ => value,
        };
        let are_durations = self.duration_unit().and(column.field.duration_unit()).is_some();
        if self.unit.is_some() && column.field.unit.is_some() && self.unit != column.field.unit && !are_durations {
            return Err(Refusal::new(
                ErrorCode::NotANumber,
                format!("Column {} has another unit than in training.", quoted(&self.name)),
            ));
        }
        let cell = |&row: &usize| match convert(column.values[row]) {
            missing if missing.is_nan() => Ok(missing),
            number if self.is_number() && self.kind == column.field.kind => Ok(self.unless_missing(number)),
            value => self.read(&column.field.spell(value)).map_err(|why| {
                let detail = format!(
                    "Row {}, column {}: {} {why}.",
                    row + 1,
                    quoted(&self.name),
                    quoted(&column.field.spell(value))
                );
                Refusal::new(ErrorCode::NotANumber, detail)
            }),
        };
        rows.iter().map(cell).collect()
    }

    /// The cell for a number or a date. It is NaN for one that stands for "missing", such as -999 or 9999-12-31,
    /// however it was written.
    #[inline]
    pub fn unless_missing(&self, value: f64) -> f64 {
        let value = self.as_decimal(value);
        // Nearly every cell passes here, and building the empty iterator would take a tenth of the reading time.
        if self.missing_words.is_none() && self.also_missing.is_empty() {
            return value;
        }
        if self.sentinels().any(|sentinel| sentinel == value) { f64::NAN } else { value }
    }

    /// The cells of the numbers, or of the dates, that the upload named as missing.
    pub(super) fn sentinels(&self) -> impl Iterator<Item = f64> {
        let moment = |word: &str| {
            let steps = date::parse(word)?.with(self.date_order)? / self.kind.seconds_in_a_step();
            (steps.fract() == 0.0).then_some(steps)
        };
        self.named_missing()
            .filter_map(move |word| if self.kind.is_time() { moment(word) } else { number::plain(word) })
    }

    /// The spellings of a missing value that the upload named, in place of the usual ones or beside them.
    #[inline]
    pub fn named_missing(&self) -> impl Iterator<Item = &String> + Clone {
        self.missing_words.iter().flatten().chain(&self.also_missing)
    }

    pub(super) fn is_missing(&self, text: &str) -> bool {
        text.is_empty()
            || self
                .named_missing()
                .any(|word| word == text || whole_number(word).is_some_and(|code| whole_number(text) == Some(code)))
            || match &self.missing_words {
                Some(_) => false,
                None if self.is_number() => cell::missing_among_numbers(text),
                None => cell::usually_missing(text),
            }
    }

    /// The cell value for the level with exactly this text, which is its index.
    pub fn level(&self, text: &str) -> Option<f64> {
        self.levels.binary_search_by(|level| level.as_str().cmp(text)).ok().map(|index| index as f64)
    }

    /// A cell of a stored table, in the form that predict reads.
    pub fn to_json(&self, value: f64) -> serde_json::Value {
        match self.kind {
            _ if value.is_nan() => serde_json::Value::Null,
            ColumnType::Number if decimal::places([value]) == Some(0) => (value as i64).into(),
            ColumnType::Number => value.into(),
            _ => self.spell(value).into(),
        }
    }

    /// As [`Self::spell`], but a level that is a number stays as the file had it most often.
    pub fn label(&self, value: f64) -> String {
        self.as_written(value).unwrap_or_else(|| self.spell(value))
    }

    fn as_written(&self, value: f64) -> Option<String> {
        self.spellings.iter().find(|text| self.read(text) == Ok(value)).cloned()
    }

    /// A cell that is neither missing nor unseen, as the user wrote it, or a date as year-month-day.
    pub fn spell(&self, value: f64) -> String {
        match self.kind {
            ColumnType::Category | ColumnType::Text => self.levels[value as usize].clone(),
            ColumnType::Date => date::spell_days(value),
            ColumnType::Datetime => date::spell_seconds(value),
            ColumnType::Number => self.as_written(value).unwrap_or_else(|| decimal::format(value)),
        }
    }
}
