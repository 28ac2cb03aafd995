//! All that turns some rows into a rule, for the job's own model and for each fold's.

use super::refit::Refit;
use super::request::settings::Learner;
use super::run::Stage;
use super::sample::Sample;
use super::{Fitted, TrainError, additive, cpnet, cutoff, hypercube, hyperplane, unknown};

pub struct Recipe {
    pub learner: Learner,
    /// The ranges to keep, in place of growth.
    pub refit: Option<Refit>,
}

impl Recipe {
    pub(super) fn fit(&self, sample: &Sample, stage: Stage) -> Result<Fitted, TrainError> {
        let given = self.refit.as_ref().map(|refit| refit.lines(sample, stage));
        let fitted = match (&self.learner, given) {
            (Learner::CpNet(settings), Some(given)) => cpnet::fit_points(sample, settings, &given, stage)?,
            (Learner::CpNet(settings), None) => cpnet::fit(sample, settings, stage)?,
            (Learner::Additive(settings), Some(given)) => additive::fit_points(
                sample,
                &given[0].characteristics,
                false,
                &settings.directions,
                settings.max_points,
                stage,
            ),
            (Learner::Additive(settings), None) => additive::fit(sample, settings, stage)?,
            (Learner::Hyperplane(settings), _) => hyperplane::fit(sample, settings, stage)?,
            (Learner::Hypercube(settings), _) => hypercube::fit(sample, settings, stage),
        };
        let fitted = unknown::apply_to_fitted(sample, fitted, stage);
        Ok(match sample.task.aim {
            Some(aim) => cutoff::place(sample, aim, fitted, stage),
            None => fitted,
        })
    }
}
