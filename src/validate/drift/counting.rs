//! Counting rows in a model's slots.

use super::slots::{Slots, score_of};
use crate::model::{Definition, Scores};
use crate::table::{Column, TableSource};
use crate::validate::rows::{WeightColumn, answer_rows, read_columns};
use crate::validate::test_set::{TestSchema, TestSet};
use crate::validate::weights::{RowWeights, WeightSum};

/// How many rows lie in each slot. Sampling weights share the rows out among the slots. `counts` may end early.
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

    /// The table needs no target.
    pub fn count_table<T: TableSource>(
        &self,
        model: &Definition,
        table: &T,
        weight_column: Option<WeightColumn>,
    ) -> Result<Distribution, T::Error> {
        let place = "dataset_id";
        let rows = Vec::from_iter(0..table.rows());
        let columns = read_columns(table, place, TestSchema::new(model, None).fields, &rows)?;
        let weights = weight_column.map(|column| column.read(table, &rows, place)).transpose()?;
        Ok(self.count(model, &columns, rows.len(), &weights.unwrap_or_default()))
    }

    fn count(&self, model: &Definition, columns: &[Column], rows: usize, weights: &RowWeights) -> Distribution {
        let mut all = WeightSum::default();
        let mut by_slot = vec![0.0; self.count];
        answer_rows(model, columns, rows, |row, cells, verdict, probabilities| {
            all += weights.sum(row);
            for slot in self.row_slots(cells, score_of(model, &verdict, probabilities)) {
                by_slot[slot as usize] += weights.weight(row);
            }
        });
        // Rounding the running sum keeps every run of neighbouring slots within one row of its share.
        let rows_per_weight = all.rows as f64 / all.weight;
        let mut owed = 0.0;
        let whole_rows = |weight: f64| {
            owed += weight * rows_per_weight;
            let count = if weight > 0.0 { owed.round().max(0.0) } else { 0.0 };
            owed -= count;
            count as u64
        };
        Distribution { rows: all.rows as u64, counts: by_slot.into_iter().map(whole_rows).collect() }
    }
}
