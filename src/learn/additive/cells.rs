//! Merges the rows that a card cannot tell apart into *cells*, so that fitting its points takes a fraction of the time.

use foldhash::HashMap;
use itertools::Itertools;

use crate::learn::growth::{FitContext, Likelihood, Prior, Values};
use crate::learn::partition::Partition;

pub struct Cells {
    /// It has one row for each cell. The rows of a cell have the same class, and the same attribute in each column.
    pub likelihood: Likelihood,
    pub cell_of_row: Vec<u32>,
    /// For each column, each cell's attribute.
    pub attributes: Vec<Vec<u16>>,
}

impl Cells {
    pub fn new(context: FitContext, partitions: &[Partition]) -> Self {
        // A row's key has its class and its attributes as digits. Keys are numbered anew before they could overflow.
        let mut keys = context.sample.outcomes.labels.iter().map(|&label| u64::from(label)).collect_vec();
        let mut limit = context.sample.task.target.strata() as u64;
        for partition in partitions {
            let base = partition.attributes() as u64;
            if limit.checked_mul(base).is_none() {
                limit = renumber(&mut keys).len() as u64;
            }
            keys.iter_mut()
                .zip(&partition.attribute_of_row)
                .for_each(|(key, &own)| *key = *key * base + u64::from(own));
            limit *= base;
        }
        let first_rows = renumber(&mut keys);
        let cell_of_row = keys.into_iter().map(|cell| cell as u32).collect_vec();
        let by_cell = |partition: &Partition| first_rows.iter().map(|&row| partition.attribute_of_row[row]).collect();
        Self {
            likelihood: context.likelihood.merged(&cell_of_row, first_rows.len()),
            attributes: partitions.iter().map(by_cell).collect(),
            cell_of_row,
        }
    }

    pub fn count(&self) -> usize {
        self.likelihood.rows()
    }

    /// The line that has these counts in the attributes of a column.
    pub fn line(&self, column: usize, by_attribute: &[u8], prior: Prior) -> Values {
        Values { counts: self.attributes[column].iter().map(|&own| by_attribute[usize::from(own)]).collect(), prior }
    }

    /// Each cell's sum of points. `points` has them for each column and attribute.
    pub fn totals<'a>(&self, points: impl Iterator<Item = &'a Vec<i64>>) -> Vec<i64> {
        let mut totals = vec![0; self.count()];
        for (attributes, points) in self.attributes.iter().zip(points) {
            totals.iter_mut().zip(attributes).for_each(|(total, &own)| *total += points[usize::from(own)]);
        }
        totals
    }

    /// Gives each row what its cell has.
    pub fn by_row(&self, by_cell: &[i64]) -> Vec<i64> {
        self.cell_of_row.iter().map(|&cell| by_cell[cell as usize]).collect()
    }
}

/// Replaces each key by its place among the distinct ones. Returns the first row that had each.
fn renumber(keys: &mut [u64]) -> Vec<usize> {
    let mut first_rows = Vec::new();
    let mut numbers = HashMap::<u64, u64>::default();
    for (row, key) in keys.iter_mut().enumerate() {
        *key = *numbers.entry(*key).or_insert_with(|| {
            first_rows.push(row);
            first_rows.len() as u64 - 1
        });
    }
    first_rows
}
