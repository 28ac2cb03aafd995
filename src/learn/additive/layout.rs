//! A column's ranges or groups before they have points, and what is known of those points already.

use itertools::Itertools;

use crate::learn::partition::with_other_levels;
use crate::learn::request::Direction;
use crate::learn::request::settings::GivenRanges;
use crate::learn::sample::Sample;
use crate::model::{Attribute, Characteristic, When};
use crate::table::Field;

pub struct Layout {
    pub characteristic: Characteristic,
    pub origin: Origin,
    /// The only way in which points may move from one range to the next.
    pub direction: Option<Direction>,
    /// Whether it must give points, however little it matters.
    pub is_required: bool,
}

pub enum Origin {
    /// A modeller, or an earlier card. Its ranges stay, whatever points they get.
    Given,
    /// The ranges follow a grown curve. This is its mean in each, for each output, in log-odds or in the target's unit.
    Curve(Vec<Vec<f64>>),
    /// The groups hold levels with like effects. This is the prior's precision for one level's effect.
    Levels { precision: f64 },
}

impl Layout {
    pub fn given(sample: &Sample, characteristic: &Characteristic, directions: &[Option<Direction>]) -> Self {
        let coefficients = characteristic.sum.iter().map(|addend| addend.coefficient).chain([1.0]);
        let direction = characteristic.columns().zip(coefficients).find_map(|(name, coefficient)| {
            let sign = directions[sample.column_named(name)?]?.sign() * coefficient;
            Some(if sign > 0.0 { Direction::Increasing } else { Direction::Decreasing })
        });
        let characteristic = with_other_levels(sample, characteristic);
        Self { characteristic, origin: Origin::Given, direction, is_required: false }
    }

    pub fn is_given(&self) -> bool {
        matches!(self.origin, Origin::Given)
    }
}

/// A characteristic without points, with these ranges or groups of one column.
pub fn characteristic_of(field: &Field, ranges: &GivenRanges) -> Characteristic {
    let names = |levels: &[usize]| When::Levels(levels.iter().map(|&level| field.levels[level].clone()).collect());
    let whens = match ranges {
        GivenRanges::Groups(groups) => groups.iter().map(|levels| names(levels)).collect_vec(),
        GivenRanges::Starts(starts) if field.is_number() => {
            [When::Lowest].into_iter().chain(starts.iter().map(|&start| When::starting_at(field, start))).collect()
        }
        // The starts of an ordered category are ranks.
        GivenRanges::Starts(starts) => {
            let range_of = |level: usize| starts.partition_point(|&start| start <= field.ranks[level] as f64);
            field.levels_in_order().chunk_by(|&a, &b| range_of(a) == range_of(b)).map(names).collect()
        }
    };
    let attributes = whens.into_iter().map(|when| Attribute::new(when, Vec::new())).collect();
    Characteristic::of_column(&field.name, attributes)
}
