//! Counting rows in a model's slots.

use super::slots::{Slots, score_of};
use crate::model::{Basis, Definition, Scores};
use crate::table::{Column, TableSource, column_named};
use crate::validate::rows::{answer_rows, read_columns, weights_in};
use crate::validate::test_set::{TestSchema, TestSet};
use crate::validate::weights::RowWeights;

/// How many rows lie in each slot. `counts` may end early.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    pub rows: u64,
    pub counts: Vec<u64>,
}

/// The slots of a few rows, which take less room than a count for every slot would.
#[derive(Default)]
pub struct SlotHits {
    pub rows: u64,
    pub slots: Vec<u32>,
}

impl Distribution {
    pub fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        self.counts.resize(self.counts.len().max(other.counts.len()), 0);
        self.counts.iter_mut().zip(&other.counts).for_each(|(count, more)| *count += more);
    }

    pub fn add_hits(&mut self, slots: &Slots, hits: &SlotHits) {
        self.rows += hits.rows;
        self.counts.resize(slots.count, 0);
        hits.slots.iter().for_each(|&slot| self.counts[slot as usize] += 1);
    }
}

impl Slots {
    /// The slots that the answered rows fall in.
    pub fn hits(&self, model: &Definition, scores: &Scores) -> SlotHits {
        let answered = scores.rows().filter_map(|row| row.answer.ok());
        let mut hits = SlotHits { rows: 0, slots: Vec::with_capacity(scores.rows().len() * (self.columns.len() + 1)) };
        for answer in answered {
            hits.rows += 1;
            hits.slots.extend(self.row_slots(answer.cells, score_of(model, &answer.verdict, answer.probabilities)));
        }
        hits
    }

    pub fn count_rows(&self, model: &Definition, rows: &TestSet) -> Distribution {
        self.count(model, &rows.columns, rows.rows(), &rows.weights)
    }

    /// The table needs no target. Whole weights count as repeats, as they did in training.
    pub fn count_table<T: TableSource>(
        &self,
        model: &Definition,
        table: &T,
        weight_column: Option<&str>,
    ) -> Result<Distribution, T::Error> {
        let place = "dataset_id";
        let rows = Vec::from_iter(0..table.rows());
        let columns = read_columns(table, place, TestSchema::new(model, None).fields, &rows)?;
        let weight_column = weight_column.filter(|_| model.basis == Basis::Repeats);
        let position = weight_column.and_then(|name| column_named(table.profiles(), place, name).ok());
        let weights = position.map(|position| table.column(position)).transpose()?;
        let weights = weights.and_then(|column| weights_in(&column, &rows));
        let weights = weights.map_or(RowWeights::Equal, |values| RowWeights::infer(values, |_| true));
        Ok(self.count(model, &columns, rows.len(), &weights))
    }

    fn count(&self, model: &Definition, columns: &[Column], rows: usize, weights: &RowWeights) -> Distribution {
        let mut distribution = Distribution { rows: 0, counts: vec![0; self.count] };
        answer_rows(model, columns, rows, |row, cells, verdict, probabilities| {
            let repeats = weights.repeats(row) as u64;
            distribution.rows += repeats;
            for slot in self.row_slots(cells, score_of(model, &verdict, probabilities)) {
                distribution.counts[slot as usize] += repeats;
            }
        });
        distribution
    }
}
