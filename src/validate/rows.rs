//! A table's rows as a model takes them, with or without labels.

use itertools::Itertools;

use super::weights::{RowWeights, WeightKind};
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::{Definition, Verdict};
use crate::table::{Column, Field, TableSource, column_named};

/// Those rows of the table's columns with the fields' names, as the fields read them. A refusal calls it `place`.
pub(super) fn read_columns<T: TableSource>(
    table: &T,
    place: &str,
    fields: Vec<Field>,
    rows: &[usize],
) -> Result<Vec<Column>, T::Error> {
    let positions: Vec<usize> =
        fields.iter().map(|field| column_named(table.profiles(), place, &field.name)).try_collect()?;
    let read =
        |(field, position): (Field, usize)| Ok(Column { values: field.reread(&table.column(position)?, rows)?, field });
    fields.into_iter().zip(positions).map(read).collect()
}

/// The column that weighted a model's training rows.
#[derive(Clone, Copy)]
pub struct WeightColumn<'a> {
    pub name: &'a str,
    pub kind: WeightKind,
}

impl WeightColumn<'_> {
    pub(super) fn rows_with_weights<T: TableSource>(self, table: &T) -> Result<Vec<usize>, T::Error> {
        let Ok(position) = column_named(table.profiles(), "", self.name) else { return Ok(Vec::new()) };
        Ok(table.column(position)?.values.iter().positions(|weight| !weight.is_nan()).collect())
    }

    /// The weights of some rows of another table. They are equal if it lacks the column, or leaves it empty.
    pub(super) fn read<T: TableSource>(self, table: &T, rows: &[usize], place: &str) -> Result<RowWeights, T::Error> {
        let Ok(position) = column_named(table.profiles(), place, self.name) else { return Ok(RowWeights::Equal) };
        let column = table.column(position)?;
        if rows.iter().all(|&row| column.values[row].is_nan()) {
            return Ok(RowWeights::Equal);
        }
        let by_row = RowWeights::read(&column, rows, place)?;
        let values = rows.iter().map(|&row| by_row[row]).collect_vec();
        if values.iter().all(|weight| *weight == 0.0) {
            let detail = format!("{place}: the weight {} is 0 in every row that counts.", quoted(self.name));
            return Err(Refusal::new(ErrorCode::InvalidParameter, detail).into());
        }
        let are_counts = self.kind == WeightKind::Counts && RowWeights::can_be_counts(&values);
        Ok(if are_counts { RowWeights::Counts(values) } else { RowWeights::Sampling(values) })
    }
}

/// Visits each row with its cells, the model's verdict and its probabilities. `columns` must hold the model's.
pub(super) fn answer_rows(
    model: &Definition,
    columns: &[Column],
    rows: usize,
    mut visit: impl FnMut(usize, &[f64], Verdict, &[f64]),
) {
    let columns = columns_for(model, columns);
    let mut cells = vec![0.0; columns.len()];
    let mut probabilities = vec![0.0; model.target.probabilities()];
    for row in 0..rows {
        cells.iter_mut().zip(&columns).for_each(|(cell, column)| *cell = column[row]);
        let verdict = model.predict(&cells, &mut probabilities);
        visit(row, &cells, verdict, &probabilities);
    }
}

/// The cells of the model's features, in its order.
pub(super) fn columns_for<'a>(model: &Definition, columns: &'a [Column]) -> Vec<&'a [f64]> {
    let named = |name: &str| {
        let column = columns.iter().find(|column| column.field.name == name);
        &column.expect("rows hold every column that could be learned from").values[..]
    };
    model.features.iter().map(|feature| named(&feature.field.name)).collect()
}
