//! Training in order to judge: folds, held-out rows, resamples, the smaller models on the way, and suspect columns.

mod blocks;
mod cross;
mod leak;
mod resampling;
mod scheme;

use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;

pub use cross::cross_validate;
pub use leak::leak;
pub use resampling::Resampling;
pub use scheme::Evaluation;

use super::sample::Sample;
use crate::model::{Definition, Rule};
use crate::validate::{Evaluated, GroupedErrors, HeldOut, Measurement, Method, TestSet};

/// A guess at the time that scoring the training rows takes, which a learner must leave.
pub fn time_to_score(sample: &Sample) -> Duration {
    let cards = sample.task.target.totals();
    // The figures of a time to an event walk through the rows several times more.
    let per_row = Duration::from_nanos(if sample.task.target.horizons().is_empty() { 200 } else { 600 });
    per_row * sample.rows() as u32 * cards as u32
}

/// One model of each size on the way: the chosen one, or else the latest.
pub fn by_size(sample: &Sample, path: Vec<Rule>, chosen: &Definition) -> Vec<Definition> {
    let terms = |model: &Definition| sample.task.algorithm.terms(model);
    let latest_first = [chosen.clone()].into_iter().chain(path.into_iter().rev().map(|rule| sample.model(rule)));
    latest_first.unique_by(terms).sorted_by_key(terms).collect()
}

/// The figures of a model, and of the smaller ones on its way, on rows that they had not seen.
pub struct Unseen {
    /// One for each model.
    pub by_size: Vec<Measurement>,
    pub evaluated: Evaluated,
    pub held_out: Option<HeldOut>,
    /// The index in its dataset of each row that was tested, rising.
    pub source_rows: Vec<usize>,
}

/// The job's own model among those on its way.
#[derive(Clone, Copy)]
pub struct Sizes<'a> {
    pub models: &'a [Definition],
    pub chosen: usize,
}

impl Sizes<'_> {
    pub fn on(self, test: &TestSet) -> Vec<Measurement> {
        let mut measurements = Measurement::by_size(self.models, self.chosen);
        measurements.par_iter_mut().zip(self.models).for_each(|(measurement, model)| measurement.add(model, test));
        measurements
    }

    /// `source_rows` has each test row's index in its dataset, and `groups` the group of each row of that.
    pub fn tested(self, method: Method, test: &TestSet, source_rows: &[usize], groups: Option<&[f64]>) -> Unseen {
        let model = &self.models[self.chosen];
        let by_size = self.on(test);
        let mut held_out = HeldOut::with_room(source_rows.len(), &model.target);
        held_out.iter_mut().for_each(|held_out| held_out.add(model, test, source_rows, 1, 1));
        let mut errors = GroupedErrors::default();
        groups.iter().for_each(|groups| errors.add(model, test, |row| groups[source_rows[row]]));
        let figures = by_size[self.chosen].figures_with_dependence(errors.design_effect());
        Unseen { by_size, evaluated: Evaluated::new(method, figures), held_out, source_rows: source_rows.to_vec() }
    }
}
