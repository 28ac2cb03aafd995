//! All that turns some rows into a rule, for the job's own model and for each fold's.

use super::kept::Kept;
use super::run::Stage;
use super::sample::Sample;
use super::settings::Learner;
use super::{Fitted, TrainError, additive, cpnet, cutoff, hypercube, hyperplane};
use crate::model::Rule;

pub struct Recipe {
    pub learner: Learner,
    /// For a refit, in place of growth.
    pub kept: Option<Kept>,
}

impl Recipe {
    pub(super) fn fit(&self, sample: &Sample, stage: Stage) -> Result<Fitted, TrainError> {
        let lines = self.kept.as_ref().map(|kept| kept.that_vary(sample, stage));
        let mut fitted = match (&self.learner, lines) {
            (Learner::CpNet(settings), Some(lines)) => cpnet::fit_points(sample, settings, &lines, stage)?,
            (Learner::CpNet(settings), None) => cpnet::fit(sample, settings, stage)?,
            (Learner::Additive(settings), Some(lines)) => additive::fit_points(sample, settings, &lines[0], stage),
            (Learner::Additive(settings), None) => additive::fit(sample, settings, stage)?,
            (Learner::Hyperplane(settings), _) => hyperplane::fit(sample, settings, stage)?,
            (Learner::Hypercube(settings), _) => hypercube::fit(sample, settings, stage),
        };
        if let (Learner::CpNet(settings), Rule::Scorecard(card), Some(_)) =
            (&self.learner, &fitted.rule, sample.task.scaling)
        {
            let (card, last) = additive::on_a_scale(sample, settings, card, stage);
            fitted = Fitted { rule: Rule::Scorecard(card), last, ..fitted };
        }
        Ok(match sample.task.aim {
            Some(aim) => cutoff::place(sample, aim, fitted, stage),
            None => fitted,
        })
    }
}
