//! The table that describes some rows, which a journal calls Table 1. It is stored, so a new field needs a default.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rows::columns_for;
use super::test_set::TestSet;
use crate::decimal::{format, round_to_digits};
use crate::model::{Definition, Feature, Target};
use crate::table::Field;

/// A larger group is described by evenly spread rows, of which it takes between half so many and so many.
const MOST_ROWS: usize = 40_000;
const MOST_COLUMNS: usize = 40;
const MOST_CLASSES: usize = 4;
const MOST_LEVELS: usize = 6;

/// All rows, or those of one outcome.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RowGroup {
    /// A class, `event` or `no event`. Null for all rows.
    pub outcome: Option<String>,
    pub rows: usize,
    /// A target that is a number, a duration or an exposure, and the model's first 40 columns.
    #[schema(inline)]
    pub columns: Vec<ColumnDescription>,
}

/// Rows count by their weights. Beyond 40,000 rows, the figures are those of a sample.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ColumnDescription {
    pub name: String,
    /// For numbers and dates, without their special values: the lower quartile, the median and the upper quartile.
    pub quartiles: Option<[String; 3]>,
    /// The table's commonest levels, a flag's 1, or the special values.
    #[schema(inline)]
    pub values: Vec<ValueShare>,
    pub missing_share: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ValueShare {
    pub value: String,
    pub share: f64,
}

/// A column that is to be described.
struct Described<'a> {
    field: Field,
    cells: &'a [f64],
    /// The cells whose shares are given.
    listed: Vec<f64>,
    has_quartiles: bool,
}

pub fn describe_rows(model: &Definition, test: &TestSet) -> Vec<RowGroup> {
    let outcomes = match &model.target {
        Target::Binary { classes, .. } | Target::Multiclass { classes } if classes.len() <= MOST_CLASSES => {
            classes.clone()
        }
        Target::Survival(_) | Target::Rate { .. } => vec!["no event".to_owned(), "event".to_owned()],
        Target::Binary { .. } | Target::Multiclass { .. } | Target::Amount => Vec::new(),
    };
    let columns = described(model, test);
    let group = |label: Option<usize>| {
        let is_in = |&row: &usize| label.is_none_or(|label| test.outcomes.labels[row] as usize == label);
        let rows = (0..test.rows()).filter(|row| is_in(row) && test.weights.weight(*row) > 0.0).collect_vec();
        let weighted = spread(&rows).map(|&row| (row, test.weights.weight(row))).collect_vec();
        RowGroup {
            outcome: label.map(|label| outcomes[label].clone()),
            rows: rows.iter().map(|&row| test.repeats(row)).sum(),
            columns: columns.par_iter().map(|column| column.on(&weighted)).collect(),
        }
    };
    [None].into_iter().chain((0..outcomes.len()).map(Some)).map(group).filter(|group| group.rows > 0).collect()
}

fn spread<T>(all: &[T]) -> impl Iterator<Item = &T> {
    all.iter().step_by(all.len().div_ceil(MOST_ROWS).max(1))
}

fn described<'a>(model: &Definition, test: &'a TestSet) -> Vec<Described<'a>> {
    let number = |name: String, cells: &'a [f64]| {
        let field = Field { name, ..Field::default() };
        (!cells.is_empty()).then_some(Described { field, cells, listed: Vec::new(), has_quartiles: true })
    };
    let time = model.target.exposure().and_then(|own| {
        let name = own
            .start_column
            .as_ref()
            .map_or(own.column.clone(), |start| format!("days from {start} to {}", own.column));
        number(name, &test.outcomes.exposures)
    });
    let feature = |(feature, cells): (&Feature, &'a [f64])| {
        let listed = match feature.field.is_number() {
            true => feature.is_flag().then_some(1.0).into_iter().chain(feature.field.special_values.clone()).collect(),
            false => {
                let counts = spread(cells).filter(|cell| **cell >= 0.0).counts_by(|&cell| cell as usize);
                let commonest = counts.into_iter().sorted_by_key(|&(level, rows)| (std::cmp::Reverse(rows), level));
                commonest.take(MOST_LEVELS).map(|(level, _)| level as f64).collect()
            }
        };
        let has_quartiles = feature.field.is_number() && !feature.is_flag();
        Described { field: feature.field.clone(), cells, listed, has_quartiles }
    };
    let features = model.features.iter().zip(columns_for(model, &test.columns)).take(MOST_COLUMNS).map(feature);
    number(model.target_column.clone(), &test.outcomes.amounts).into_iter().chain(time).chain(features).collect()
}

impl Described<'_> {
    /// `rows` come with their weights.
    fn on(&self, rows: &[(usize, f64)]) -> ColumnDescription {
        let cells = || rows.iter().map(|&(row, weight)| (self.cells[row], weight));
        let total: f64 = cells().map(|(_, weight)| weight).sum();
        let share = |is_counted: &dyn Fn(f64) -> bool| {
            let weights = cells().filter(|(cell, _)| is_counted(*cell)).map(|(_, weight)| weight);
            round_to_digits(weights.fold(0.0, |sum, weight| sum + weight) / total, 4)
        };
        let value = |&own: &f64| ValueShare { value: self.field.spell(own), share: share(&|cell| cell == own) };
        let amounts = cells().filter(|(cell, _)| self.has_quartiles && !self.field.amount(*cell).is_nan());
        let rising = amounts.sorted_unstable_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let spell =
            |own: f64| if self.field.kind.is_time() { self.field.spell(own) } else { format(round_to_digits(own, 6)) };
        ColumnDescription {
            name: self.field.name.clone(),
            quartiles: (!rising.is_empty()).then(|| [0.25, 0.5, 0.75].map(|share| spell(quantile(&rising, share)))),
            values: self.listed.iter().map(value).collect(),
            missing_share: share(&f64::is_nan),
        }
    }
}

/// The least of the weighted values up to which so large a share of the weight lies.
fn quantile(rising: &[(f64, f64)], share: f64) -> f64 {
    let mut left = share * rising.iter().map(|(_, weight)| weight).sum::<f64>();
    let reached = rising.iter().find_or_last(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    reached.map_or(f64::NAN, |(value, _)| *value)
}
