//! The additive card: a few columns in a few ranges each, with whole points, for any kind of target.
//!
//! `growth` chooses the columns and gives each a smooth curve. `ranges` cuts the curves into ranges, `draft` fits an
//! effect for each range, `points` makes those whole, and last the totals get their risks, shares, intervals or rates.

mod amounts;
mod boundaries;
mod card;
mod cells;
mod draft;
mod hazards;
mod joint;
mod layout;
mod margins;
mod points;
mod poisson;
mod ranges;
mod rates;
mod risks;
mod table;

use std::convert::Infallible;

pub use boundaries::round_boundaries;
use draft::{Draft, Grown};
pub use hazards::count_survival_rows;
use layout::Layout;
pub use layout::characteristic_of;
pub use poisson::poisson_loss;
use ranges::RangeFinder;
pub use rates::count_rate_rows;

use super::growth::tuning::{LINES_A_COLUMN, ROWS_A_LINE, Strictness};
use super::growth::{Family, FitContext, Grower, Layer, Likelihood, Limits, Subsample, Vocabulary, bin_columns};
use super::request::Direction;
use super::request::settings::AdditiveSettings;
use super::run::{SearchResult, Stage};
use super::sample::Sample;
use super::{Fitted, TrainError};
use crate::model::{Characteristic, Output, Rule, Target};
use crate::separate::Monitor;

/// A smaller layer on the way becomes a card only if one pass over it takes fewer multiplications than this.
const MOST_WORK_ON_THE_WAY: usize = 1 << 23;
/// The last card's points are fitted on all rows only if one pass over them takes fewer.
const MOST_WORK_ON_ALL_ROWS: usize = 1 << 26;
/// A rate is fitted again if its dispersion falls below this share of what was assumed, and so many times in all.
const CLEAR_FALL: f64 = 0.67;
const MOST_DISPERSIONS: usize = 4;

pub fn fit(sample: &Sample, settings: &AdditiveSettings, stage: Stage) -> Result<Fitted, TrainError> {
    with_dispersion(sample, stage, |dispersion| grow(sample, settings, dispersion, stage))
}

/// Fits a card. A rate's lines are priced by the dispersion around the card, which is not known before. So it starts from
/// that around no card, and is fitted again while the card explains much of it.
fn with_dispersion<E>(
    sample: &Sample,
    stage: Stage,
    fit: impl Fn(Option<f64>) -> Result<Fitted, E>,
) -> Result<Fitted, E> {
    let Target::Rate { .. } = sample.task.target else { return fit(None) };
    let mut dispersion = rates::dispersion_without_lines(sample);
    let mut began = stage.time_left();
    let mut fitted = fit(Some(dispersion))?;
    for _ in 1..MOST_DISPERSIONS {
        let model = sample.model(fitted.rule.clone());
        let Some((card, Output::Rate(table))) = model.card().map(|card| (card, &card.output)) else { break };
        let totals = sample.totals(card, 0, &sample.positions_of(&model.features));
        let left = rates::dispersion(sample, totals.iter().map(|&total| table.band(total).rate), 1 + card.ranges());
        let has_time = stage.time_left() > began / 2 && !stage.should_stop();
        let Some(left) = left.filter(|left| *left < CLEAR_FALL * dispersion && has_time) else { break };
        (dispersion, began) = (left.max(dispersion / 100.0), stage.time_left());
        let again = fit(Some(dispersion))?;
        // A fit that was cut short may be worse than the one before.
        if stage.should_stop() {
            break;
        }
        fitted = again;
    }
    Ok(fitted)
}

/// Class weights say where to cut, and nothing about how rows rank, so it has none.
fn likelihood_of(sample: &Sample, dispersion: Option<f64>) -> Likelihood {
    let likelihood = Likelihood::new(sample, None, sample.weights.frequencies.clone());
    dispersion.into_iter().fold(likelihood, Likelihood::with_dispersion)
}

fn grow(
    sample: &Sample,
    settings: &AdditiveSettings,
    dispersion: Option<f64>,
    stage: Stage,
) -> Result<Fitted, TrainError> {
    let likelihood = likelihood_of(sample, dispersion);
    let whole = FitContext { sample, likelihood: &likelihood, stage };
    let subsample =
        Subsample::for_growth(sample, &likelihood.weights, likelihood.outputs, &settings.required, stage.run.seed);
    let subsample_likelihood = subsample.as_ref().map(|subsample| likelihood_of(&subsample.sample, dispersion));
    let drawn = subsample.as_ref().zip(subsample_likelihood.as_ref()).map(|(subsample, likelihood)| FitContext {
        sample: &subsample.sample,
        likelihood,
        stage,
    });
    let context = FitContext { stage: stage.sparing(stage.time_left() / 4), ..drawn.unwrap_or(whole) };

    let weights = &context.likelihood.weights;
    let columns = bin_columns(context.sample, weights, &settings.directions, &settings.required, context.stage);
    let limits = Limits {
        max_terms: settings.max_terms,
        max_lines: most_lines(settings, columns.len(), context.likelihood),
        required: &settings.required,
        vocabulary: Vocabulary::Curves,
        strictness: Strictness::ADDITIVE,
        owes_a_step: true,
    };
    let grower = Grower { context, columns: &columns, limits, pairs: None };
    let finder = RangeFinder::new(context, settings);
    let grown = |layer: &Layer| Grown {
        lines: layer.lines.len(),
        noise: context.likelihood.spread * context.likelihood.variance(layer.fit.loss).sqrt(),
    };
    let finish = |layer: &Layer, context: FitContext, step: usize| {
        let sampled_rows = Some(context.sample.rows()).filter(|&rows| rows < sample.rows());
        let draft = Draft::new(context, finder.layouts(layer, context), Some(grown(layer)));
        finished(context, &draft, settings.max_points, step, sampled_rows)
    };
    let base = grower.required_lines()?;
    let mut path = Vec::new();
    let mut latest = (base.clone(), 0);
    grower.grow(&base, &mut |layer, step| {
        // The last layer of each size becomes a card on the way.
        let (before, its_step) = std::mem::replace(&mut latest, (layer.clone(), step));
        let is_outgrown = layer.columns().count() > before.columns().count();
        // A card of many classes has many more ranges than its layer has lines, and its fits take more passes.
        let work = before.design(context.likelihood).work() * likelihood.outputs.div_ceil(8);
        if is_outgrown && work < MOST_WORK_ON_THE_WAY && !context.stage.should_stop() {
            path.push(finish(&before, context, its_step).0);
        }
        Ok(())
    })?;

    let (layer, step) = latest;
    let can_use_all = likelihood.outputs == 1 || layer.design(&likelihood).work() < MOST_WORK_ON_ALL_ROWS;
    let (rule, last) = finish(&layer, if can_use_all { whole } else { FitContext { stage, ..context } }, step);
    Ok(Fitted { rule, path, last, evidence: None, candidates: Vec::new() })
}

/// The lines that may grow on a table with so many columns. A card of few columns gets as many as one of the default
/// size, since they refine its curves.
fn most_lines(settings: &AdditiveSettings, columns: usize, likelihood: &Likelihood) -> usize {
    const USUAL_COLUMNS: usize = 8;
    let columns = settings.max_terms.min(columns);
    let by_columns = ((LINES_A_COLUMN * columns.max(USUAL_COLUMNS) as f64) as usize).max(settings.max_ranges);
    // No prior restrains an amount's lines, so on a small table they would go on to fit every row.
    let by_rows = ((likelihood.total_weight / ROWS_A_LINE) as usize).max(USUAL_COLUMNS).max(settings.required.len());
    if likelihood.family == Family::Squared { by_columns.min(by_rows) } else { by_columns }
}

/// Points for ranges that are given, and not grown. If `are_required`, each characteristic gets at least one point.
pub fn fit_points(
    sample: &Sample,
    given: &[Characteristic],
    are_required: bool,
    directions: &[Option<Direction>],
    max_points: usize,
    stage: Stage,
) -> Fitted {
    let layout = |own: &Characteristic| Layout { is_required: are_required, ..Layout::given(sample, own, directions) };
    let Ok(fitted) = with_dispersion(sample, stage, |dispersion| {
        let context = FitContext { sample, likelihood: &likelihood_of(sample, dispersion), stage };
        let draft = Draft::new(context, given.iter().map(layout).collect(), None);
        let (rule, last) = finished(context, &draft, max_points, 0, None);
        Ok::<_, Infallible>(Fitted { rule, path: Vec::new(), last, evidence: None, candidates: Vec::new() })
    });
    fitted
}

/// The draft's card. The job's observer hears of its bounds, as those of `step`.
fn finished(
    context: FitContext,
    draft: &Draft,
    max_points: usize,
    step: usize,
    sampled_rows: Option<usize>,
) -> (Rule, SearchResult) {
    let (card, bounds) = draft.card(context, max_points);
    (Rule::Card(card), context.stage.report_loss(step, bounds, sampled_rows))
}
