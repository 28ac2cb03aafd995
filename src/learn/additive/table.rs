//! The printed rows of a draft's columns, once their points are whole.

use std::cmp::Reverse;

use itertools::Itertools;

use super::draft::DraftColumn;
use crate::model::{Attribute, Characteristic, When};

/// One column as the card prints it.
pub struct PrintedColumn {
    /// Each printed row, with its whole points for each output.
    rows: Vec<(When, Vec<i64>)>,
    /// For each attribute of the draft, its printed row.
    pub row_of_attribute: Vec<usize>,
}

impl PrintedColumn {
    /// `points` are for each output and attribute. A gap without evidence goes under the unknown. Unless the ranges
    /// were given, neighbours with the same points are joined. `None` if the column is then of no use.
    pub fn new(column: &DraftColumn, points: &[Vec<i64>]) -> Option<Self> {
        let DraftColumn { partition, layout, is_average, .. } = column;
        let points_of = |attribute: usize| points.iter().map(|own| own[attribute]).collect_vec();
        let when_of = |attribute: usize| &partition.characteristic.attributes[attribute].when;
        let unknown = partition.characteristic.unknown();
        let has_a_row =
            |&attribute: &usize| partition.is_range(attribute) || !is_average[attribute] || attribute == unknown;
        let mut attributes = (0..partition.attributes()).filter(has_a_row).collect_vec();
        if !partition.is_ordered && !layout.is_given() {
            attributes.sort_by_key(|&attribute| (when_of(attribute).rank(), Reverse(points_of(attribute))));
        }
        let is_idle = attributes.iter().map(|&attribute| points_of(attribute)).all_equal();
        if is_idle && !layout.is_given() && !layout.is_required {
            return None;
        }
        let are_joined = |&one: &usize, &other: &usize| {
            !layout.is_given()
                && partition.is_range(one)
                && partition.is_range(other)
                && points_of(one) == points_of(other)
        };
        let runs = attributes.chunk_by(are_joined).collect_vec();
        let mut row_of_attribute = vec![runs.len() - 1; partition.attributes()];
        let mut rows = Vec::new();
        for run in runs {
            run.iter().for_each(|&attribute| row_of_attribute[attribute] = rows.len());
            let mut when = when_of(run[0]).clone();
            if let When::Levels(levels) = &mut when {
                for &other in &run[1..] {
                    let When::Levels(more) = when_of(other) else { continue };
                    levels.extend_from_slice(more);
                }
                if !partition.is_ordered {
                    levels.sort();
                }
            }
            rows.push((when, points_of(run[0])));
        }
        Some(Self { rows, row_of_attribute })
    }

    /// The most points that it gives.
    pub fn span(&self) -> i64 {
        self.rows.iter().flat_map(|(_, points)| points).copied().max().unwrap_or(0)
    }

    /// `printed` turns whole points into the numbers that the card shows.
    pub fn characteristic(&self, column: &DraftColumn, printed: impl Fn(i64) -> f64) -> Characteristic {
        let attribute = |(when, points): &(When, Vec<i64>)| {
            Attribute::new(when.clone(), points.iter().map(|&own| printed(own)).collect())
        };
        column.partition.characteristic.with_attributes(self.rows.iter().map(attribute).collect())
    }
}
