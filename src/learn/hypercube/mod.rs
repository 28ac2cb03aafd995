//! One-shot hypercube networks: the feature space is cut into boxes until each holds one class.

mod cover;
mod cut;
mod projection;
mod shape;
mod space;
mod tight;

use std::time::Instant;

use super::progress::Scope;
use super::request::Projection;
use super::request::settings::HypercubeSettings;
use super::run::Stage;
use super::sample::Sample;
use super::{Fitted, split};
use crate::model::{BoxShape, Rule};
use crate::separate::{Monitor, Termination};
use crate::validate::Counts;
use cover::Cover;
use space::Space;

const INNER_FOLDS: usize = 5;
/// The inner folds are dealt again until they have tested this many rows, since a few give a noisy choice.
const INNER_ROWS: usize = 600;

/// In accuracy, for none, discriminants and components. Near ties are noise, and in them
/// discriminants give the fewest boxes and components the most.
const HEAD_STARTS: [f64; 3] = [0.0, 0.01, -0.01];

pub fn fit(sample: &Sample, settings: &HypercubeSettings, stage: Stage) -> Fitted {
    if settings.projection != Projection::Auto {
        return fit_on(settings.projection, sample, settings, stage);
    }
    // The plain boxes come first, so that there is a real model whenever time runs out.
    let began = Instant::now();
    let plain = fit_on(Projection::None, sample, settings, stage);
    let for_the_last_fit = (2 * began.elapsed()).max(stage.time_left() / 4);
    match choose_projection(sample, settings, stage.sparing(for_the_last_fit)) {
        Projection::None => plain,
        chosen => Some(fit_on(chosen, sample, settings, stage))
            .filter(|fitted| fitted.last.ending != Termination::Stopped)
            .unwrap_or(plain),
    }
}

fn fit_on(projection: Projection, sample: &Sample, settings: &HypercubeSettings, stage: Stage) -> Fitted {
    let space = Space::new(sample, projection, &stage);
    let search = stage.search(Scope::Cover, 0, sample.weights.scale, None);
    let (cover, ending) = Cover::build(sample, &space, settings, &search);
    let rule = |cuts| match settings.shape {
        BoxShape::Cells => Rule::Boxes(shape::cells(sample, &space, &cover.leaves(cuts))),
        BoxShape::Tight => Rule::Boxes(tight::boxes(sample, &space, &cover.leaves(cuts))),
    };
    let is_worth_a_path = !stage.is_silent && !stage.should_stop();
    let path = (0..if is_worth_a_path { cover.cuts() } else { 0 })
        .step_by(cover.cuts() / 16 + 1)
        .take_while(|_| !stage.should_stop())
        .map(rule)
        .collect();
    Fitted {
        rule: rule(cover.cuts()),
        path,
        last: search.finish(cover.errors, ending),
        evidence: None,
        candidates: Vec::new(),
    }
}

/// The projection that does best in cross-validation.
fn choose_projection(sample: &Sample, settings: &HypercubeSettings, stage: Stage) -> Projection {
    let candidates = [Projection::None, Projection::Lda, Projection::Pca];
    let mut accuracies = [0.0; 3];
    let deals = if sample.rows() < INNER_FOLDS { 0 } else { INNER_ROWS.div_ceil(sample.rows()).min(10) as u64 };
    let folds = (0..deals).flat_map(|deal| split::folds(sample, INNER_FOLDS, stage.run.seed.wrapping_add(deal)));
    for [training, testing] in folds.take_while(|_| !stage.should_stop()) {
        let trial = |projection| {
            let fitted = fit_on(projection, &training, settings, Stage { is_silent: true, ..stage });
            Counts::new(&training.model(fitted.rule), &testing.test_set()).weighted_accuracy()
        };
        let found = candidates.map(trial);
        if !stage.should_stop() {
            accuracies = std::array::from_fn(|index| accuracies[index] + found[index] + HEAD_STARTS[index]);
        }
    }
    candidates
        .into_iter()
        .zip(accuracies)
        .min_by(|a, b| b.1.total_cmp(&a.1))
        .map_or(Projection::None, |(projection, _)| projection)
}
