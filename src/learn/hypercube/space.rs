//! The axes that boxes are cut along, with every row's place on each.

use std::borrow::Cow;

use itertools::Itertools;
use rayon::prelude::*;

use super::projection;
use crate::decimal;
use crate::learn::request::Projection;
use crate::learn::rounding::Grid;
use crate::learn::sample::{InputColumn, Sample};
use crate::model::{Input, WeightedInput};
use crate::separate::Monitor;

/// Rarer levels of a category get no axis of their own.
const MOST_LEVELS: usize = 32;

pub struct Dimension<'a> {
    pub terms: Vec<WeightedInput>,
    pub values: Cow<'a, [f64]>,
    pub range: [f64; 2],
    pub grid: Grid,
    pub is_indicator: bool,
    /// Whether its values are whole days or seconds, which print as dates.
    pub is_time: bool,
}

pub struct Space<'a> {
    pub dimensions: Vec<Dimension<'a>>,
}

impl<'a> Space<'a> {
    pub fn new(sample: &'a Sample, projection: Projection, monitor: &dyn Monitor) -> Self {
        let inputs: Vec<InputColumn> = (0..sample.columns.len())
            .into_par_iter()
            .flat_map_iter(|feature| sample.inputs(feature, MOST_LEVELS))
            // A few blanks get no axis, on which they could win a box of their own.
            .filter(|own| !matches!(own.input, Input::Missing { feature } if sample.feature(feature).had_few_missing))
            .collect();
        let places: Vec<_> = inputs.par_iter().map(|input| decimal::grid(&input.values)).collect();
        let formulas = match projection {
            Projection::Pca | Projection::Lda if !monitor.should_stop() => {
                projection::formulas(sample, &inputs, projection)
            }
            _ => Vec::new(),
        };
        if formulas.is_empty() {
            let plain = |(input, places): (InputColumn<'a>, _)| {
                Dimension::new(
                    sample,
                    vec![WeightedInput { input: input.input, coefficient: 1.0 }],
                    input.values,
                    Grid::for_sum([(1.0, places)]),
                )
            };
            return Self { dimensions: inputs.into_iter().zip(places).map(plain).collect() };
        }
        let projected = |formula: Vec<(usize, f64)>| {
            let sum = |row: usize| {
                formula.iter().fold(0.0, |sum, &(input, coefficient)| sum + coefficient * inputs[input].values[row])
            };
            let terms = formula
                .iter()
                .map(|&(input, coefficient)| WeightedInput { input: inputs[input].input, coefficient })
                .collect();
            Dimension::new(
                sample,
                terms,
                (0..sample.rows()).map(sum).collect(),
                Grid::for_sum(formula.iter().map(|&(input, coefficient)| (coefficient, places[input]))),
            )
        };
        Self { dimensions: formulas.into_iter().map(projected).filter(|dimension| dimension.span() > 0.0).collect() }
    }
}

impl<'a> Dimension<'a> {
    fn new(sample: &Sample, terms: Vec<WeightedInput>, values: Cow<'a, [f64]>, grid: Grid) -> Self {
        let range = values.iter().copied().minmax().into_option().unwrap_or_default().into();
        let is_indicator = matches!(terms[..], [WeightedInput { input, coefficient: 1.0 }] if input.is_indicator());
        let is_time = match terms[..] {
            [WeightedInput { input: Input::Number { feature, .. }, coefficient: 1.0 }] => {
                sample.columns[feature].field.kind.is_time()
            }
            _ => false,
        };
        Self { terms, values, range, grid, is_indicator, is_time }
    }

    pub fn span(&self) -> f64 {
        self.range[1] - self.range[0]
    }
}
