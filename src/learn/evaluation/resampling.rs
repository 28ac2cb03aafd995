//! The bootstrap: trains anew on rows that are drawn with replacement.

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::blocks::SplitColumn;
use super::scheme::check_split_column;
use super::time_to_score;
use crate::diagnostics::{Refusal, WarningCode};
use crate::learn::recipe::Recipe;
use crate::learn::request::labels::Labels;
use crate::learn::request::settings::{CpNetSettings, Learner, invalid, within};
use crate::learn::request::{Engine, Request};
use crate::learn::run::{Interruption, SearchResult, Stage};
use crate::learn::sample::Sample;
use crate::model::Definition;
use crate::separate::Monitor;
use crate::table::Column;
use crate::validate::{Bootstrap, Measured, Original, RowWeights};

/// Fewer resamples give no figures worth showing.
const FEWEST: usize = 10;
const MOST: usize = 2000;
/// One training on a table with so few cells leaves cores idle, so several run at once.
const FEW_CELLS: usize = 1 << 20;
const MOST_AT_ONCE: usize = 8;
/// From this mean on, a Poisson count is drawn as a normal one.
const LARGE_COUNT: f64 = 100.0;

pub struct Resampling {
    count: usize,
    pub at_once: usize,
    /// If given, whole groups are drawn.
    groups: Option<SplitColumn>,
}

impl Resampling {
    /// `column` is the evaluation's group or time column.
    pub fn check(
        request: &Request,
        learner: &Learner,
        cells: usize,
        labels: &Labels,
        column: Option<&Column>,
    ) -> Result<Option<Self>, Refusal> {
        let Some(asked) = &request.evaluation else { return Ok(None) };
        let Some(count) = within("evaluation.bootstrap", asked.bootstrap, FEWEST..=MOST)? else { return Ok(None) };
        if request.refit.is_some() {
            let detail = "a refit keeps its ranges, so its resamples would hide the luck in their choice. Train anew, \
                with the ranges as `bins` if you want to keep them.";
            return Err(invalid("evaluation.bootstrap", detail));
        }
        let groups = column.filter(|_| asked.group_column.is_some());
        let groups = groups.map(|column| check_split_column(asked, column.clone(), labels, 2)).transpose()?;
        let runs_cbc = matches!(learner, Learner::CpNet(CpNetSettings { engine: Engine::Milp, .. }));
        let is_light = cells <= FEW_CELLS && !learner.seeks_a_proof() && !runs_cbc;
        let at_once = if is_light { MOST_AT_ONCE.min(4 * rayon::current_num_threads()) } else { 1 };
        Ok(Some(Self { count, at_once, groups }))
    }

    /// `training` has the figures of the job's `model` on `sample`, and `last` is the search behind it.
    /// None if too few resamples gave a model.
    pub fn run(
        &self,
        sample: &Sample,
        recipe: &Recipe,
        (model, training, last): (&Definition, &Measured, &SearchResult),
        stage: Stage,
    ) -> Option<Bootstrap> {
        let rows = sample.test_set();
        let original = Original::new(model, &rows);
        let units = self.units(sample);
        // A search for a proof takes any time that it is given, so it gets a share and keeps its best model.
        let shares_time = recipe.learner.seeks_a_proof();
        let replicate = |index: usize| {
            // Far apart, so that neighbouring seeds share no resample.
            let resample = draw(sample, &units, Rng::with_seed(stage.run.seed.wrapping_add((index as u64 + 1) << 40)))?;
            let own = if shares_time { stage.share(self.count - index) } else { stage };
            let (fitted, cut) = own.sparing(3 * time_to_score(sample)).unheard(|own| recipe.fit(&resample, own));
            let is_whole = cut.is_none() || (shares_time && cut == Some(Interruption::TimeLimit));
            let model = resample.model(fitted.ok().filter(|_| is_whole)?.rule);
            Some(original.replicate(&model, &resample.test_set()))
        };
        let mut replicates = Vec::new();
        let mut tried = 0;
        while tried < self.count && !stage.sparing(3 * time_to_score(sample)).should_stop() {
            let batch = tried..self.count.min(tried + self.at_once);
            tried = batch.end;
            if self.at_once == 1 {
                replicates.extend(batch.filter_map(replicate));
            } else {
                replicates.par_extend(batch.into_par_iter().filter_map(replicate));
            }
            stage.run.report_resamples(last, tried);
        }
        self.warn_if_short(replicates.len(), stage.sparing(3 * time_to_score(sample)));
        (replicates.len() >= FEWEST.min(self.count / 2)).then(|| original.summary(training, &replicates))
    }

    /// The rows of each group, or none if single rows are drawn.
    fn units(&self, sample: &Sample) -> Vec<Vec<usize>> {
        let Some(cells) = self.groups.as_ref().and_then(SplitColumn::groups) else { return Vec::new() };
        let by_group = (0..sample.rows()).into_group_map_by(|&row| (cells[sample.source_rows[row]] + 0.0).to_bits());
        by_group.into_values().sorted().collect()
    }

    fn warn_if_short(&self, done: usize, stage: Stage) {
        let cause = match done {
            _ if done == self.count => return,
            _ if stage.run.is_cancelled() => "the job was cancelled",
            _ if stage.should_stop() => "time ran out. Raise `time_limit_s`",
            // A few resamples of a rare outcome may have none of it.
            _ if 2 * done > self.count => return,
            _ => "the others lacked an outcome, or the values of a required column",
        };
        let message = format!("Only {done} of {} resamples gave a model, since {cause}.", self.count);
        stage.run.warn(WarningCode::EvaluationIncomplete, message);
    }
}

/// None if it has only one of the sample's outcomes.
fn draw(sample: &Sample, groups: &[Vec<usize>], mut rng: Rng) -> Option<Sample> {
    let mut picks = |count: usize| (0..count).map(|_| rng.usize(..count)).collect_vec();
    let resample = match &sample.row_weights {
        _ if !groups.is_empty() => {
            sample.part(&picks(groups.len()).into_iter().flat_map(|own| &groups[own]).copied().sorted().collect_vec())
        }
        // Each of a row's repeats is drawn once on average.
        RowWeights::Counts(counts) => {
            sample.some_repeats(&counts.iter().map(|&own| poisson(own, &mut rng)).collect_vec())
        }
        RowWeights::Equal | RowWeights::Sampling(_) => {
            sample.part(&picks(sample.rows()).into_iter().sorted().collect_vec())
        }
    };
    let varies = |own: &Sample| !own.outcomes.labels.iter().all_equal();
    (resample.rows() > 0 && varies(&resample) == varies(sample)).then_some(resample)
}

fn poisson(mean: f64, rng: &mut Rng) -> usize {
    if mean >= LARGE_COUNT {
        return (mean + mean.sqrt() * Normal::standard().inverse_cdf(rng.f64().max(f64::EPSILON))).round() as usize;
    }
    // It counts the arrivals within the time `mean`, whose gaps are exponential.
    let arrivals = std::iter::successors(Some(0.0), |time| Some(time - (1.0 - rng.f64()).ln()));
    arrivals.skip(1).take_while(|time| *time < mean).count()
}
