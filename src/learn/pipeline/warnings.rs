//! What a model's figures should make its user wary of. Each warning names its cause.

use itertools::Itertools;

use crate::diagnostics::{WarningCode, listed, quoted};
use crate::learn::run::{Interruption, Run};
use crate::model::{Aim, Basis, Definition};
use crate::validate::{Evaluated, Figures, Measured, Method, Metrics, RegressionFigures};

/// Recalls that lie this far apart are another operating point, if the share of rows given the class moves with them.
const FAR_IN_RECALL: f64 = 0.15;
const FAR_IN_SHARE: f64 = 1.2;

/// One class's row and column of a confusion matrix.
struct ClassCounts {
    rows: f64,
    found: f64,
    /// As a share of all rows.
    predicted: f64,
}

impl ClassCounts {
    fn new(figures: &Figures, class: usize) -> Self {
        Self {
            rows: figures.confusion[class].iter().sum::<usize>() as f64,
            found: figures.confusion[class][class] as f64,
            predicted: figures.confusion.iter().map(|predicted| predicted[class]).sum::<usize>() as f64
                / figures.confusion.iter().flatten().sum::<usize>() as f64,
        }
    }

    fn recall(&self) -> f64 {
        self.found / self.rows
    }
}

/// `interruption` is what cut the model's own training short.
pub fn about_figures(
    run: &Run,
    model: &Definition,
    metrics: &Metrics,
    class_weights: &[f64],
    interruption: Option<Interruption>,
) {
    // Folds that were cut short say little about the model, and have a warning of their own.
    let unseen = metrics.evaluation.as_ref().filter(|_| !run.has_warned(WarningCode::EvaluationRushed));
    let Some(train) = metrics.train.for_classes() else {
        return explains_nothing(run, model, unseen.and_then(|unseen| unseen.figures.for_amount()), interruption);
    };
    unpredicted_classes(run, model, train, interruption);
    if let Some(Evaluated { method, figures: Measured::Classes(unseen), .. }) = unseen {
        match model.aim {
            // The aim follows the weights, and these figures do not.
            Some(_) if model.basis == Basis::WeightedRows => {}
            Some(aim) => misses_its_aim(run, aim, unseen),
            None => no_better_than_majority(run, unseen, class_weights),
        }
        if *method == Method::Folds {
            other_operating_point(run, model.classes(), train, unseen);
        }
    }
}

/// A decision gives up accuracy on purpose, so it is judged by its own measure.
fn misses_its_aim(run: &Run, aim: Aim, unseen: &Figures) {
    let Some(figures) = &unseen.screening else { return };
    let is_under = |interval: Option<[f64; 2]>, least: f64| interval.is_some_and(|[_, high]| high < least);
    let (name, found, wanted) = match aim {
        Aim::MinSensitivity(least) if is_under(figures.sensitivity_interval, least) => {
            ("sensitivity", figures.sensitivity, least)
        }
        Aim::MinSpecificity(least) if is_under(figures.specificity_interval, least) => {
            ("specificity", figures.specificity, least)
        }
        Aim::MaxPositiveRate(most) if figures.positive_rate_interval[0] > most => {
            ("share flagged", Some(figures.positive_rate), most)
        }
        _ => return,
    };
    let [found, wanted] = [found.unwrap_or(0.0), wanted].map(|share| 100.0 * share);
    let message = format!(
        "On unseen rows the {name} is {found:.1}%, which misses the {wanted:.1}% of `decision` by more than chance. \
         Ask for a stricter one."
    );
    run.warn(WarningCode::DecisionMissed, message);
}

fn unpredicted_classes(run: &Run, model: &Definition, train: &Figures, interruption: Option<Interruption>) {
    let classes = model.classes();
    let (predicted, never): (Vec<usize>, Vec<usize>) =
        (0..classes.len()).partition(|&class| ClassCounts::new(train, class).predicted > 0.0);
    let cause = match interruption {
        Some(Interruption::Cancel) => "the job was cancelled before a better one was found.",
        Some(Interruption::TimeLimit) => "time ran out before a better one was found. Raise `time_limit_s`.",
        None if model.aim.is_some() && !model.features.is_empty() => {
            "no other cut-off meets `decision`. Ask for less, or allow more terms."
        }
        None if run.has_warned(WarningCode::StepTimeLimit) => {
            "a search ran out of time, which may be why. Raise `step_time_limit_s`."
        }
        None => {
            "nothing that was found within the job's limits makes fewer errors by more than chance. \
             For a rare class, try `class_weights`."
        }
    };
    if let [only] = predicted[..] {
        let message = format!("The model predicts {} for every training row: {cause}", quoted(&classes[only]));
        run.warn(WarningCode::ConstantModel, message);
    } else if !never.is_empty() {
        let never = listed(never.into_iter().map(|class| classes[class].as_str()));
        run.warn(WarningCode::ClassNeverPredicted, format!("The model predicts {never} for no training row: {cause}"));
    }
}

/// For an amount.
fn explains_nothing(
    run: &Run,
    model: &Definition,
    unseen: Option<&RegressionFigures>,
    interruption: Option<Interruption>,
) {
    if model.features.is_empty() {
        let cause = match interruption {
            Some(Interruption::Cancel) => "the job was cancelled before a line was found.",
            Some(Interruption::TimeLimit) => "time ran out before a line was found. Raise `time_limit_s`.",
            None => "no line that was found lowers the errors by more than chance.",
        };
        run.warn(WarningCode::ConstantModel, format!("The model predicts the same amount for every row: {cause}"));
    } else if let Some(r2) = unseen.and_then(|unseen| unseen.r2).filter(|r2| *r2 <= 0.0) {
        run.warn(
            WarningCode::NoBetterThanMean,
            format!("On unseen rows R² is {r2:.2}, so the model is no better than their mean."),
        );
    }
}

/// Class weights give up accuracy on purpose, so with them it is the weighted accuracy that must beat the majority.
fn no_better_than_majority(run: &Run, unseen: &Figures, class_weights: &[f64]) {
    let message = if class_weights.iter().all_equal() {
        let [least, most] = unseen.accuracy_interval.map(|end| 100.0 * end);
        (least <= 100.0 * unseen.majority_baseline).then(|| {
            format!(
                "On unseen rows the model is right for {:.1}% ({least:.1} to {most:.1}), which is not clearly better \
                 than the {:.1}% of always predicting the commonest class.",
                100.0 * unseen.accuracy,
                100.0 * unseen.majority_baseline,
            )
        })
    } else {
        let classes =
            || class_weights.iter().enumerate().map(|(class, weight)| (ClassCounts::new(unseen, class), weight));
        let all: f64 = classes().map(|(counts, weight)| counts.rows * weight).sum();
        let right = classes().map(|(counts, weight)| counts.found * weight).sum::<f64>() / all;
        let majority = classes().map(|(counts, weight)| counts.rows * weight).fold(0.0, f64::max) / all;
        let variance: f64 = classes()
            .map(|(counts, weight)| weight * weight * counts.found * (1.0 - counts.found / counts.rows.max(1.0)))
            .sum();
        (right - 1.96 * variance.sqrt() / all <= majority).then(|| {
            format!(
                "By the class weights, the model is right for {:.1}% of unseen rows, which is not clearly better \
                 than the {:.1}% of always predicting the heaviest class.",
                100.0 * right,
                100.0 * majority,
            )
        })
    };
    let ranking = unseen.auc.map(|auc| format!(" Its AUC is {auc:.2}, where 0.5 is chance.")).unwrap_or_default();
    if let Some(message) = message {
        run.warn(WarningCode::NoBetterThanMajority, message + &ranking);
    }
}

/// Each fold chooses a cut-off of its own. Where those lie elsewhere than the model's, their figures are not its
/// figures.
fn other_operating_point(run: &Run, classes: &[String], train: &Figures, folds: &Figures) {
    let gap = |class: usize| {
        let [own, pooled] = [train, folds].map(|figures| ClassCounts::new(figures, class));
        let gap = (own.recall() - pooled.recall()).abs();
        let middle = own.recall().midpoint(pooled.recall());
        let noise = 2.0 * (middle * (1.0 - middle) / own.rows).sqrt();
        // A model that only fits its training rows better gives the class to as many rows as the folds do.
        let [lower, higher] = if own.recall() < pooled.recall() { [&own, &pooled] } else { [&pooled, &own] };
        (gap > FAR_IN_RECALL.max(noise) && higher.predicted > FAR_IN_SHARE * lower.predicted).then_some((class, gap))
    };
    if let Some((class, _)) = (0..classes.len()).filter_map(gap).max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        let [own, pooled] = [train, folds].map(|figures| 100.0 * ClassCounts::new(figures, class).recall());
        let message = format!(
            "The folds' models find {pooled:.0}% of the rows of {}, and this model finds {own:.0}% of them in \
             training. They cut elsewhere, so the evaluation's accuracy and confusion matrix are not this model's. \
             Test it on a `holdout` or another dataset.",
            quoted(&classes[class]),
        );
        run.warn(WarningCode::OperatingPointDiffers, message);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use serde_json::json;

    use super::*;
    use crate::child::ChildProgram;
    use crate::learn::{Environment, Observer, Progress};

    struct Deaf;

    impl Observer for Deaf {
        fn observe(&self, _: Progress) {}

        fn is_cancelled(&self) -> bool {
            false
        }
    }

    fn is_warned_of(train: [[usize; 2]; 2], folds: [[usize; 2]; 2]) -> bool {
        let [train, folds]: [Figures; 2] = [train, folds].map(|confusion| {
            let figures = json!({
                "rows": 0, "errors": 0, "accuracy": 0, "accuracy_interval": [0, 0], "balanced_accuracy": 0,
                "log_loss": 0, "confusion": confusion, "majority_baseline": 0,
            });
            serde_json::from_value(figures).unwrap()
        });
        let child_program = &ChildProgram::new("");
        let run =
            Run::new(Environment { observer: &Deaf, began: Instant::now(), child_program, keeps_reference: false }, 0);
        other_operating_point(&run, &["no".into(), "yes".into()], &train, &folds);
        run.has_warned(WarningCode::OperatingPointDiffers)
    }

    #[test]
    fn another_cut_off_is_told_from_overfitting_and_from_noise() {
        assert!(is_warned_of([[880, 20], [70, 30]], [[700, 200], [25, 75]]));
        assert!(!is_warned_of([[890, 10], [10, 90]], [[850, 50], [50, 50]]));
        assert!(!is_warned_of([[90, 0], [3, 3]], [[88, 2], [2, 4]]));
    }
}
