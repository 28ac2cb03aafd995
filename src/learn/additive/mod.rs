//! The additive card: cuts, sets and ladders with whole points, for two classes, several, or an amount.
//!
//! The lines come from `growth` with real coefficients. Ramps then become ladders of round numbers, the points
//! are fitted again for those and made whole, and last the totals get their risks, shares or intervals.

mod card;
mod draft;
mod ladder;
mod line;
mod outline;
mod outputs;
mod points;
mod ramp_rounding;
mod refit;

use std::collections::HashSet;

use outline::Outline;
pub use refit::fit_points;

use super::growth::tuning::Strictness;
use super::growth::{Draw, Ground, Grower, Layer, Likelihood, Limits, bin_columns};
use super::refit::GivenLines;
use super::run::Stage;
use super::sample::Sample;
use super::settings::AdditiveSettings;
use super::{Fitted, TrainError};
use crate::model::Rule;
use crate::separate::Monitor;

/// A layer on the way becomes a card only if one pass over it takes fewer products.
const MOST_WORK_ON_THE_WAY: usize = 1 << 23;
/// The last card's points are fitted on all rows only if one pass over them takes fewer.
const MOST_WORK_ON_ALL_ROWS: usize = 1 << 26;

pub fn fit(sample: &Sample, settings: &AdditiveSettings, stage: Stage) -> Result<Fitted, TrainError> {
    // Class weights say where to cut, and nothing about how rows rank.
    let likelihood = Likelihood::new(sample, None, sample.weights.frequencies.clone());
    let whole = Ground { sample, likelihood: &likelihood, stage };
    let draw = Draw::for_growth(sample, &likelihood.weights, likelihood.outputs, stage.run.seed);
    let drawn_likelihood = draw.as_ref().map(|draw| Likelihood::new(&draw.sample, None, draw.weights.clone()));
    let drawn = draw.as_ref().zip(drawn_likelihood.as_ref()).map(|(draw, likelihood)| Ground {
        sample: &draw.sample,
        likelihood,
        stage,
    });
    let ground = Ground { stage: stage.sparing(stage.time_left() / 4), ..drawn.unwrap_or(whole) };

    let columns =
        bin_columns(ground.sample, &ground.likelihood.weights, &settings.directions, &settings.required, ground.stage);
    let limits = Limits {
        max_terms: settings.max_terms,
        max_lines: usize::MAX,
        required: &settings.required,
        has_ramps: true,
        strictness: Strictness::ADDITIVE,
        owes_a_step: true,
    };
    let grower = Grower { ground, columns: &columns, limits, pairs: None };
    let finish = |outline: &Outline, ground: Ground, step: usize| {
        let (card, bounds) = outline.card(ground, &GivenLines::default());
        let drawn_rows = Some(ground.sample.rows()).filter(|&rows| rows < sample.rows());
        let searched = stage.report_loss(step, bounds, drawn_rows);
        (Rule::Card(card), searched)
    };
    let mut path = Vec::new();
    let mut sizes = HashSet::new();
    let mut steps = 0;
    let mut keep = |layer: &Layer, step: usize| {
        steps = step;
        // The last card is about to take the place of a full one.
        let is_new_size = layer.terms() < settings.max_terms && sizes.insert(layer.terms());
        if is_new_size && layer.design(ground.likelihood).work() < MOST_WORK_ON_THE_WAY && !ground.stage.should_stop() {
            path.push(finish(&Outline::quick(ground, layer, settings.max_points), ground, step).0);
        }
        Ok(())
    };
    let base = grower.required_lines()?;
    keep(&base, 0)?;
    let layer = grower.grow(&base, &mut keep)?;

    let ground = Ground { stage, ..ground };
    let outline = Outline::best(ground, &layer, settings.max_points);
    let can_use_all = likelihood.outputs == 1 || layer.design(&likelihood).work() < MOST_WORK_ON_ALL_ROWS;
    let (rule, last) = match drawn {
        Some(_) if can_use_all => finish(&outline.moved_to(whole), whole, steps),
        _ => finish(&outline, ground, steps),
    };
    Ok(Fitted { rule, path, last, evidence: None })
}
