//! Reads each row's time at risk: from a number, a duration, or two dates.

use itertools::Itertools;

use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::{Exposure, TimeUnit};
use crate::table::{Column, ColumnType, Field, TableSource, column_named};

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
            unit: if self.start.is_some() { Some(TimeUnit::Days) } else { unit_of(&self.end.field) },
        }
    }

    /// The times of some rows, in `unit`. None of them may be one of the special values in `codes`.
    pub fn read(
        &self,
        unit: Option<TimeUnit>,
        rows: &[usize],
        codes: &[f64],
        place: &str,
    ) -> Result<Vec<f64>, Refusal> {
        let refuse = |fault: String| Refusal::new(ErrorCode::InvalidParameter, format!("{place}: {fault}"));
        self.check_types(unit).map_err(refuse)?;
        let Self { start, end } = self;
        let name = quoted(&end.field.name);
        let seconds = |column: &Column, row: usize| column.values[row] * column.field.kind.seconds_in_a_step();
        let own_unit = unit_of(&end.field);
        let time_of = |&row: &usize| {
            if let Some(blank) = start.iter().chain([end]).find(|column| column.values[row].is_nan()) {
                let name = quoted(&blank.field.name);
                return Err(format!("{name} is missing in row {}. Give it a value, or drop that row.", row + 1));
            }
            let cell = end.values[row];
            let time = match (start, own_unit.zip(unit)) {
                (Some(start), _) => (seconds(end, row) - seconds(start, row)) / TimeUnit::Days.seconds(),
                (None, Some((own, wanted))) if own != wanted => cell * own.seconds() / wanted.seconds(),
                (None, _) => cell,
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

    fn check_types(&self, unit: Option<TimeUnit>) -> Result<(), String> {
        let Self { start, end } = self;
        let name = quoted(&end.field.name);
        if let Some(start) = start {
            let other = [start, end].into_iter().find(|column| !column.field.kind.is_time());
            return other.map_or(Ok(()), |other| Err(format!("{} does not hold dates.", quoted(&other.field.name))));
        }
        match end.field.kind {
            ColumnType::Number if unit.is_none() && unit_of(&end.field).is_some() => Err(format!(
                "{name} holds durations, and training had plain numbers. Give numbers in the unit of training."
            )),
            ColumnType::Number => Ok(()),
            ColumnType::Date | ColumnType::Datetime => {
                Err(format!("{name} holds dates. To count the days between two, give `start_column` and `end_column`."))
            }
            ColumnType::Category | ColumnType::Text => Err(format!("{name} holds neither numbers nor durations.")),
        }
    }
}

fn unit_of(field: &Field) -> Option<TimeUnit> {
    field.duration_unit().map(|unit| if unit == "days" { TimeUnit::Days } else { TimeUnit::Seconds })
}
