//! The warnings that a model may be luck: too few cases for its candidates, or resamples that disagree with it.

use crate::diagnostics::{Warning, WarningCode, counted, listed};
use crate::learn::sample::Sample;
use crate::model::{Definition, Target};
use crate::validate::{Bootstrap, Measured};

/// The classic rule asks for ten cases for each candidate. Below five, a choice among them is mostly luck.
const CASES_A_CANDIDATE: usize = 5;
/// So few columns leave little to choose.
const FEW_CANDIDATES: usize = 5;
/// A steady model's columns are chosen at least so often, on average.
const STEADY_SHARE: f64 = 2.0 / 3.0;
/// Riley's (2019) bound on the optimism of a model with enough rows.
const LARGE_OPTIMISM: f64 = 0.05;

/// For a training that chose its columns.
pub fn few_cases(sample: &Sample) -> Option<Warning> {
    let sizes: Vec<usize> = sample.class_sizes().into_iter().map(|size| size.rows).collect();
    let (cases, noun) = match sample.task.target {
        Target::Binary { .. } => (*sizes.iter().min()?, "of the rarer class"),
        Target::Multiclass { .. } => (sizes.iter().sum::<usize>() - sizes.iter().max()?, "outside the commonest class"),
        Target::Survival(_) | Target::Rate { .. } => (sizes[1], "with an event"),
        Target::Amount => (sizes[0], "in all"),
    };
    let candidates = sample.columns.len();
    let message = format!(
        "Training has {} {noun}, which is too few for {candidates} candidate columns: other rows may well give \
         another model. Aim for ten or more for each. Name fewer in `features`, and see how steady the model is with \
         `evaluation.bootstrap`.",
        counted(cases, "row"),
    );
    let is_short = candidates > FEW_CANDIDATES && cases < CASES_A_CANDIDATE * candidates;
    is_short.then(|| Warning::new(WarningCode::FewCases, message))
}

/// `training` has the model's figures on its own rows.
pub fn unstable_card(model: &Definition, training: &Measured, bootstrap: &Bootstrap) -> Option<Warning> {
    let is_used = |name: &String| model.features.iter().any(|feature| feature.field.name == *name);
    let own = || bootstrap.chosen_columns.iter().filter(|column| is_used(&column.name));
    let steady = STEADY_SHARE * bootstrap.resamples as f64;
    let is_fickle = own().map(|column| column.resamples as f64 - steady).sum::<f64>() < 0.0;
    let columns = is_fickle.then(|| {
        format!(
            " {} of {} resamples chose just its columns, and these were left out of over a third: {}.",
            bootstrap.same_columns,
            bootstrap.resamples,
            listed(own().filter(|column| (column.resamples as f64) < steady).map(|column| column.name.as_str())),
        )
    });
    let optimism = bootstrap.optimism.get(training.headline_name()).filter(|optimism| **optimism >= LARGE_OPTIMISM);
    let figure = optimism.zip(training.headline()).map(|(optimism, (name, value))| {
        format!(" It has {name} of {value:.3} in training, and {:.3} is to be expected on new rows.", value - optimism)
    });
    let findings: String = columns.into_iter().chain(figure).collect();
    let message = format!("Much of this model is luck.{findings} Use more rows, or fewer candidate columns.");
    (!findings.is_empty()).then(|| Warning::new(WarningCode::UnstableCard, message))
}
