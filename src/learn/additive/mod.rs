//! The additive card: cuts, sets and ladders with whole points, for two classes, several, or an amount.
//!
//! The lines come from `growth` with real coefficients. Ramps then become ladders of round numbers, the points
//! are fitted again for those and made whole, and last the totals get their risks, shares or intervals.

mod card;
mod draft;
mod ladder;
mod line;
mod outputs;
mod points;
mod ramp_rounding;
mod refit;
mod scaled_draft;

use std::collections::HashSet;

pub use refit::fit_points;
use scaled_draft::ScaledDraft;

use super::growth::tuning::Strictness;
use super::growth::{FitContext, Grower, Layer, Likelihood, Limits, Subsample, bin_columns};
use super::refit::GivenLines;
use super::request::settings::AdditiveSettings;
use super::run::Stage;
use super::sample::Sample;
use super::{Fitted, TrainError};
use crate::model::Rule;
use crate::separate::Monitor;

/// A smaller layer on the way becomes a card only if one pass over it takes fewer multiplications than this.
const MOST_WORK_ON_THE_WAY: usize = 1 << 23;
/// The last card's points are fitted on all rows only if one pass over them takes fewer.
const MOST_WORK_ON_ALL_ROWS: usize = 1 << 26;

pub fn fit(sample: &Sample, settings: &AdditiveSettings, stage: Stage) -> Result<Fitted, TrainError> {
    // Class weights say where to cut, and nothing about how rows rank.
    let likelihood = Likelihood::new(sample, None, sample.weights.frequencies.clone());
    let whole = FitContext { sample, likelihood: &likelihood, stage };
    let subsample = Subsample::for_growth(sample, &likelihood.weights, likelihood.outputs, stage.run.seed);
    let subsample_likelihood =
        subsample.as_ref().map(|subsample| Likelihood::new(&subsample.sample, None, subsample.weights.clone()));
    let drawn = subsample.as_ref().zip(subsample_likelihood.as_ref()).map(|(subsample, likelihood)| FitContext {
        sample: &subsample.sample,
        likelihood,
        stage,
    });
    let context = FitContext { stage: stage.sparing(stage.time_left() / 4), ..drawn.unwrap_or(whole) };

    let columns = bin_columns(
        context.sample,
        &context.likelihood.weights,
        &settings.directions,
        &settings.required,
        context.stage,
    );
    let limits = Limits {
        max_terms: settings.max_terms,
        max_lines: usize::MAX,
        required: &settings.required,
        has_ramps: true,
        strictness: Strictness::ADDITIVE,
        owes_a_step: true,
    };
    let grower = Grower { context, columns: &columns, limits, pairs: None };
    let finish = |scaled_draft: &ScaledDraft, context: FitContext, step: usize| {
        let (card, bounds) = scaled_draft.card(context, &GivenLines::default());
        let sampled_rows = Some(context.sample.rows()).filter(|&rows| rows < sample.rows());
        let searched = stage.report_loss(step, bounds, sampled_rows);
        (Rule::Card(card), searched)
    };
    let mut path = Vec::new();
    let mut sizes = HashSet::new();
    let mut steps = 0;
    let mut keep = |layer: &Layer, step: usize| {
        steps = step;
        // The last card is about to take the place of a full one.
        let is_new_size = layer.terms() < settings.max_terms && sizes.insert(layer.terms());
        if is_new_size && layer.design(context.likelihood).work() < MOST_WORK_ON_THE_WAY && !context.stage.should_stop()
        {
            path.push(finish(&ScaledDraft::quick(context, layer, settings.max_points), context, step).0);
        }
        Ok(())
    };
    let base = grower.required_lines()?;
    keep(&base, 0)?;
    let layer = grower.grow(&base, &mut keep)?;

    let context = FitContext { stage, ..context };
    let scaled_draft = ScaledDraft::best(context, &layer, settings.max_points);
    let can_use_all = likelihood.outputs == 1 || layer.design(&likelihood).work() < MOST_WORK_ON_ALL_ROWS;
    let (rule, last) = match drawn {
        Some(_) if can_use_all => finish(&scaled_draft.moved_to(whole), whole, steps),
        _ => finish(&scaled_draft, context, steps),
    };
    Ok(Fitted { rule, path, last, evidence: None })
}
