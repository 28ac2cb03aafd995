//! Sums of two columns for growth to cut: the exact search's best for the residuals, with rounder coefficients.

use itertools::Itertools;
use num_integer::Integer;
use rayon::prelude::*;

use super::search::{Budget, NeuronSearch};
use crate::decimal;
use crate::learn::TrainError;
use crate::learn::growth::tuning::*;
use crate::learn::growth::{Binned, FitContext, PairSearch, Residuals, Subsample, digits_of};
use crate::learn::neuron::Finder;
use crate::learn::request::Direction;
use crate::learn::request::settings::CpNetSettings;
use crate::learn::rounding::rounded_pairs;
use crate::learn::weights::WeightScale;
use crate::model::{Comparison, Condition, Term};
use crate::separate::Weight;
use crate::table::{Column, ColumnType};

/// Pairs times rows that one step may screen.
const MOST_SCREENED: usize = 1 << 22;
/// No reader would multiply by more digits.
const MOST_DIGITS: u32 = 6;
/// A column of so few whole numbers, which fill so little of their range, names things and measures nothing.
const MOST_CODES: usize = 50;
const CODES_SPARSENESS: i64 = 10;

#[derive(Clone, Copy)]
pub struct Pairs<'a> {
    pub context: FitContext<'a>,
    /// It searches the subsample's rows if there is one, and otherwise the context's.
    pub finder: &'a Finder<'a>,
    pub subsample: Option<&'a Subsample>,
    pub settings: &'a CpNetSettings,
    /// For each column.
    pub are_codes: &'a [bool],
    pub places: &'a [Option<i32>],
    /// The number of cards, one for each class, that share the search's budget.
    pub cards: usize,
    /// The number of the job's training rows.
    pub all_rows: usize,
}

pub fn holds_codes(column: &Column) -> bool {
    let amounts = column.amounts();
    if column.field.kind != ColumnType::Number || decimal::places(amounts.iter().copied()) != Some(0) {
        return false;
    }
    let present = amounts.iter().filter(|amount| !amount.is_nan()).map(|&amount| amount as i64);
    let codes = present.unique().take(MOST_CODES + 1).sorted().collect_vec();
    let steps = || codes.iter().tuple_windows().map(|(below, above)| above - below);
    let places = steps().sum::<i64>() / steps().fold(0, |grain, step| step.gcd(&grain)).max(1);
    codes.len() <= MOST_CODES.min(amounts.len() / 10) && places > CODES_SPARSENESS * codes.len() as i64
}

impl PairSearch for Pairs<'_> {
    fn sums(&self, residuals: &Residuals, max_terms: usize, step: usize) -> Result<Vec<Binned>, TrainError> {
        let settings = self.settings;
        let (weights, scale) = self.row_weights(residuals);
        let leading = self.leading_columns(&weights);
        let only = |pair: [usize; 2]| {
            !pair.iter().any(|&feature| self.are_codes[feature])
                && leading.as_ref().is_none_or(|leading| pair.iter().any(|feature| leading.contains(feature)))
        };
        // A sample gets no more pairs than the largest table that is searched whole.
        let counted_rows = weights.len().max(self.all_rows.min(2 * PAIR_ROWS));
        let budget = Budget {
            max_pairs: (PAIR_WORK / counted_rows / self.cards).max(2),
            only: if leading.is_some() || self.are_codes.contains(&true) { Some(&only) } else { None },
            sampled_rows: Some(weights.len()).filter(|&rows| rows < self.all_rows),
        };
        let search = NeuronSearch {
            finder: self.finder,
            settings,
            stage: self.context.stage,
            budget: Some(budget).filter(|_| !settings.has_no_budget()),
        };
        let best = search.run(&weights, scale, max_terms, step)?;
        Ok(best.pair.and_then(|pair| pair.neuron).map(|pair| self.roundings(&pair.condition)).unwrap_or_default())
    }
}

impl Pairs<'_> {
    /// The residuals of the finder's rows, as whole numbers.
    fn row_weights(&self, residuals: &Residuals) -> (Vec<Weight>, WeightScale) {
        let by_row = residuals.along(&[1.0]);
        let own_weights = &self.context.likelihood.weights;
        let pulls = match self.subsample {
            Some(subsample) => subsample
                .rows
                .iter()
                .zip(&subsample.sample.weights.frequencies)
                .map(|(&row, weight)| -by_row[row][0] / own_weights[row] * weight)
                .collect_vec(),
            None => by_row.iter().map(|[slope, _]| -slope).collect(),
        };
        let per_unit = f64::from(1 << 16) / pulls.iter().fold(1e-300, |largest, pull| pull.abs().max(largest));
        let weights = pulls.iter().map(|pull| decimal::nearest_whole(pull * per_unit) as Weight).collect_vec();
        let scale = WeightScale { total: weights.iter().map(|weight| weight.abs()).sum(), per_unit };
        (weights, scale)
    }

    /// If there are too many pairs to screen: the columns that do best alone, of which a pair must use one.
    fn leading_columns(&self, weights: &[Weight]) -> Option<Vec<usize>> {
        let columns = self.are_codes.len();
        let affordable = (MOST_SCREENED / self.cards / weights.len().max(1) / columns).max(1);
        (2 * affordable < columns).then(|| {
            let gain =
                |feature: usize| self.finder.on_column(feature, weights, 1).into_iter().map(|(gain, _)| gain).max();
            let gains: Vec<Option<Weight>> = (0..columns).into_par_iter().map(gain).collect();
            (0..columns).k_largest_by_key(affordable, |&feature| (gains[feature], feature)).collect()
        })
    }

    /// The exact sum and rounder ones, since most digits only fit noise.
    fn roundings(&self, exact: &Condition) -> Vec<Binned> {
        let Condition::Threshold { terms, comparison, .. } = exact else { return Vec::new() };
        let [first, second] = terms[..] else { return Vec::new() };
        let found = [first.coefficient, second.coefficient];
        let miss = |pair: &[f64; 2]| (pair[0] / pair[1] * found[1] / found[0]).ln().abs();
        let finer = rounded_pairs(found, 2).into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b)));
        let pairs = rounded_pairs(found, 1).into_iter().chain(finer).chain([found]);
        let is_directed = terms.iter().any(|term| self.settings.directions[term.feature].is_some());
        let direction = is_directed.then_some(if *comparison == Comparison::AtLeast {
            Direction::Increasing
        } else {
            Direction::Decreasing
        });
        let sums = pairs
            .unique_by(|pair| pair.map(f64::to_bits))
            .map(|pair| [Term { coefficient: pair[0], ..first }, Term { coefficient: pair[1], ..second }])
            .filter(|terms| digits_of(terms) <= MOST_DIGITS);
        let binned =
            |terms| Binned::sum(self.context.sample, terms, self.places, &self.context.likelihood.weights, direction);
        sums.collect_vec().into_par_iter().map(binned).collect()
    }
}
