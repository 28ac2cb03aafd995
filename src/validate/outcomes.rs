//! What became of each row: its class, its amount, or its events and its time at risk.

use std::sync::OnceLock;

use itertools::Itertools;
use rayon::prelude::*;

use crate::diagnostics::{ErrorCode, Refusal, listed, quoted};
use crate::model::{Survival, Target, class_of};
use crate::table::{Column, ColumnType, Field};

#[derive(Clone, Default)]
pub struct Outcomes {
    /// Each row's class. For a time to an event or a rate it is 1 if the row has an event, and for an amount it is 0.
    pub labels: Vec<u32>,
    /// Each row's target, if that is an amount, a count or a cost.
    pub amounts: Vec<f64>,
    /// Each row's duration for a time to an event, or its exposure for a rate.
    pub exposures: Vec<f64>,
    by_duration: OnceLock<Vec<u32>>,
}

pub fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().filter_map(|&row| values.get(row).copied()).collect()
}

impl Outcomes {
    /// Of some rows of a target column, which have these exposures if the target has any. A refusal starts with `place`.
    pub fn read(
        target: &Target,
        column: &Column,
        exposures: Option<Vec<f64>>,
        rows: &[usize],
        place: &str,
    ) -> Result<Self, Refusal> {
        let numbers = || match column.field.kind {
            ColumnType::Number => Ok(pick(&column.values, rows)),
            _ => Field { name: column.field.name.clone(), ..Field::default() }.reread(column, rows),
        };
        let mut outcomes = Self { exposures: exposures.unwrap_or_default(), ..Self::default() };
        match target {
            Target::Binary { classes, .. } | Target::Multiclass { classes } => {
                outcomes.labels = labels_of(column, rows, classes)?;
            }
            Target::Amount => (outcomes.labels, outcomes.amounts) = (vec![0; rows.len()], numbers()?),
            Target::Survival(Survival { event, censored, .. }) => {
                let labels = labels_of(column, rows, &[event].into_iter().chain(censored).cloned().collect_vec())?;
                outcomes.labels = labels.into_iter().map(|label| u32::from(label == 0)).collect();
            }
            Target::Rate { .. } => {
                outcomes.amounts = numbers()?;
                outcomes.labels = outcomes.amounts.iter().map(|amount| u32::from(*amount > 0.0)).collect();
                outcomes.exposures.resize(rows.len(), 1.0);
                outcomes.check_counts(&column.field.name, rows, place)?;
            }
        }
        Ok(outcomes)
    }

    fn check_counts(&self, name: &str, rows: &[usize], place: &str) -> Result<(), Refusal> {
        for (row, &amount, &exposure) in itertools::izip!(rows, &self.amounts, &self.exposures) {
            let fault = match amount {
                _ if amount < 0.0 => "is negative. A rate needs a count or a cost of 0 or more",
                _ if amount > 0.0 && exposure == 0.0 => "is above 0, and the exposure is 0. Correct or drop that row",
                _ if amount > 0.0 && !(1e-100..=1e100).contains(&(amount / exposure)) => {
                    "makes a rate beyond 1e-100 to 1e100"
                }
                _ => continue,
            };
            let detail = format!("{place}: in row {}, {} {fault}.", row + 1, quoted(name));
            return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
        }
        Ok(())
    }

    pub fn part(&self, rows: &[usize]) -> Self {
        Self {
            labels: pick(&self.labels, rows),
            amounts: pick(&self.amounts, rows),
            exposures: pick(&self.exposures, rows),
            by_duration: OnceLock::new(),
        }
    }

    #[inline]
    pub fn has_event(&self, row: usize) -> bool {
        self.labels[row] == 1
    }

    /// The rows by rising duration. Among equals, those with an event come first.
    pub fn by_duration(&self) -> &[u32] {
        // Rayon may run other work while it sorts, and that work may ask for this too. So no lock is held meanwhile.
        if let Some(order) = self.by_duration.get() {
            return order;
        }
        // Durations are never negative, so they rise with their bits, of which the top one is free.
        let key = |row: usize| (self.exposures[row].to_bits() << 1 | u64::from(!self.has_event(row)), row as u32);
        let mut keys = (0..self.exposures.len()).map(key).collect_vec();
        keys.par_sort_unstable();
        self.by_duration.get_or_init(|| keys.into_iter().map(|(_, row)| row).collect())
    }
}

fn labels_of(target: &Column, rows: &[usize], classes: &[String]) -> Result<Vec<u32>, Refusal> {
    let mut known = foldhash::HashMap::default();
    let class_at = |&row: &usize| {
        let label = || target.field.spell(target.values[row]);
        let class = *known.entry(target.values[row].to_bits()).or_insert_with(|| class_of(classes, &label()));
        class.map(|class| class as u32).ok_or_else(|| {
            let detail = format!(
                "Row {} of the dataset to score has the label {}, and the model knows only {}.",
                row + 1,
                quoted(&label()),
                listed(classes.iter().map(String::as_str)),
            );
            Refusal::new(ErrorCode::UnknownClass, detail)
        })
    };
    rows.iter().map(class_at).collect()
}
