//! Reads each row's time at risk: from a number, a duration, or two dates.

use itertools::Itertools;

use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::Exposure;
use crate::table::{Column, ColumnType, TableSource, column_named};

const SECONDS_IN_A_DAY: f64 = 86_400.0;

/// The columns of one table that an [`Exposure`] names.
pub struct ExposureColumns {
    start: Option<Column>,
    end: Column,
}

impl ExposureColumns {
    pub fn load<T: TableSource>(table: &T, start: Option<usize>, end: usize) -> Result<Self, T::Error> {
        Ok(Self { start: start.map(|start| table.column(start)).transpose()?, end: table.column(end)? })
    }

    /// A refusal calls the table `place`.
    pub fn named<T: TableSource>(table: &T, exposure: &Exposure, place: &str) -> Result<Self, T::Error> {
        let position = |name: &String| column_named(table.profiles(), place, name);
        Self::load(table, exposure.start_column.as_ref().map(position).transpose()?, position(&exposure.column)?)
    }

    /// As a model that is trained on these columns keeps them.
    pub fn exposure(&self) -> Exposure {
        Exposure {
            column: self.end.field.name.clone(),
            start_column: self.start.as_ref().map(|start| start.field.name.clone()),
            is_in_days: self.start.is_some() || self.end.field.duration_unit().is_some(),
        }
    }

    /// The times of some rows, for a model that has them `in_days` or as plain numbers. None of them may be one of the special values in `codes`.
    pub fn read(&self, in_days: bool, rows: &[usize], codes: &[f64], place: &str) -> Result<Vec<f64>, Refusal> {
        let refuse = |fault: String| Refusal::new(ErrorCode::InvalidParameter, format!("{place}: {fault}"));
        self.check_types(in_days).map_err(refuse)?;
        let Self { start, end } = self;
        let name = quoted(&end.field.name);
        let seconds = |column: &Column, row: usize| column.values[row] * column.field.kind.seconds_in_a_step();
        let time_of = |&row: &usize| {
            if let Some(blank) = start.iter().chain([end]).find(|column| column.values[row].is_nan()) {
                let name = quoted(&blank.field.name);
                return Err(format!("{name} is missing in row {}. Give it a value, or drop that row.", row + 1));
            }
            let cell = end.values[row];
            let time = match start {
                Some(start) => (seconds(end, row) - seconds(start, row)) / SECONDS_IN_A_DAY,
                None if end.field.duration_unit() == Some("seconds") => cell / SECONDS_IN_A_DAY,
                None => cell,
            };
            match start {
                Some(start) if time < 0.0 => {
                    Err(format!("{name} is before {} in row {}.", quoted(&start.field.name), row + 1))
                }
                None if codes.contains(&cell) => Err(format!(
                    "{name} is one of the `special_values` in row {}. Drop that row. If it is a true time, give the \
                     special values by column.",
                    row + 1
                )),
                None if time < 0.0 => Err(format!("{name} is negative in row {}.", row + 1)),
                // Adding zero turns -0 into 0.
                _ => Ok(time + 0.0),
            }
        };
        rows.iter().map(time_of).try_collect().map_err(refuse)
    }

    fn check_types(&self, in_days: bool) -> Result<(), String> {
        let Self { start, end } = self;
        let name = quoted(&end.field.name);
        if let Some(start) = start {
            let other = [start, end].into_iter().find(|column| !column.field.kind.is_time());
            return other.map_or(Ok(()), |other| Err(format!("{} does not hold dates.", quoted(&other.field.name))));
        }
        match end.field.kind {
            ColumnType::Number if !in_days && end.field.duration_unit().is_some() => Err(format!(
                "{name} holds durations, and training had plain numbers. Give numbers in the unit of training."
            )),
            ColumnType::Number if in_days && end.field.duration_unit().is_none() => Err(format!(
                "{name} holds plain numbers, whose unit is unknown, and training had durations. Give durations."
            )),
            ColumnType::Number => Ok(()),
            ColumnType::Date | ColumnType::Datetime => {
                Err(format!("{name} holds dates. To count the days between two, give `start_column` and `end_column`."))
            }
            ColumnType::Category | ColumnType::Text => Err(format!("{name} holds neither numbers nor durations.")),
        }
    }
}
