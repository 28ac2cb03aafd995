//! What a model's figures should make its user wary of. Each warning names its cause.

use itertools::Itertools;

use crate::decimal;
use crate::diagnostics::{WarningCode, listed, quoted};
use crate::learn::cutoff;
use crate::learn::run::{Interruption, Run};
use crate::learn::sample::Sample;
use crate::model::{Aim, Definition};
use crate::validate::{
    Evaluated, Figures, Measured, Method, Metrics, RateFigures, RegressionFigures, Screening, SurvivalFigures,
};

/// Recalls that lie this far apart are another operating point, if the share of rows given the class moves with them.
const FAR_IN_RECALL: f64 = 0.15;
const FAR_IN_SHARE: f64 = 1.2;
/// Below this share of the rows, even odds are a poor place to cut for a class.
const RARE: f64 = 1.0 / 3.0;
/// A row outweighs the others from this share of a rate's target, if it also has that of 20 rows with an event.
const OUTWEIGHING: f64 = 0.05;

/// One class's row and column of a confusion matrix.
struct ClassShares {
    /// Of all rows: those that are of the class, and those that are given it.
    actual: f64,
    predicted: f64,
    recall: f64,
}

impl ClassShares {
    fn new(figures: &Figures, class: usize) -> Self {
        let all: f64 = figures.confusion.iter().flatten().sum();
        let own: f64 = figures.confusion[class].iter().sum();
        Self {
            actual: own / all,
            predicted: figures.confusion.iter().map(|predicted| predicted[class]).sum::<f64>() / all,
            recall: figures.confusion[class][class] / own,
        }
    }
}

/// `interruption` is what cut the model's own training short.
pub fn about_figures(
    run: &Run,
    model: &Definition,
    metrics: &Metrics,
    sample: &Sample,
    interruption: Option<Interruption>,
) {
    // Folds that were cut short say little about the model, and have a warning of their own.
    let unseen = metrics.evaluation.as_ref().filter(|_| !run.has_warned(WarningCode::EvaluationRushed));
    if let Some(warning) = unseen.and_then(|unseen| unseen.figures.miscalibration("unseen rows")) {
        run.warn(warning.code, warning.message);
    }
    let Some(train) = metrics.train.for_classes() else {
        let unseen = unseen.map(|unseen| &unseen.figures);
        model.aim.into_iter().for_each(|aim| misses_its_aim(run, aim, unseen.and_then(Measured::screening)));
        cutoff::flags_all_or_none(model).into_iter().for_each(|message| run.warn(WarningCode::ConstantModel, message));
        untested_horizons(run, unseen);
        return explains_nothing(run, model, sample, unseen, interruption);
    };
    let has_own_cutoff = model.aim.is_some() || !sample.weights.by_class.iter().all_equal();
    if !has_own_cutoff {
        misses_a_rare_class(run, model, train);
    }
    // A card whose risks all lie on one side of even odds still ranks the rows.
    if has_own_cutoff || model.risk_card().is_none_or(|(_, table)| table.bands.len() == 1) || model.features.is_empty()
    {
        unpredicted_classes(run, model, train, interruption);
    }
    if let Some(Evaluated { method, figures: Measured::Classes(unseen), .. }) = unseen {
        let rows_by_class = sample.class_sizes().into_iter().map(|size| size.effective_rows()).collect_vec();
        model.aim.into_iter().for_each(|aim| misses_its_aim(run, aim, unseen.screening.as_ref()));
        ranks_by_chance(run, unseen);
        if *method == Method::Folds {
            other_operating_point(run, model.classes(), &rows_by_class, train, unseen);
        }
    }
}

/// For a model that cuts at even odds, or makes the fewest errors.
fn misses_a_rare_class(run: &Run, model: &Definition, train: &Figures) {
    let classes = model.classes();
    let shares = (0..classes.len()).map(|class| (class, ClassShares::new(train, class)));
    let is_missed = |(_, own): &(usize, ClassShares)| {
        let is_rare = own.actual * (classes.len() as f64) < 2.0 * RARE;
        (is_rare && own.recall < 0.5)
            || (own.recall == 0.0 && model.risk_card().is_some() && !model.features.is_empty())
    };
    let Some((class, own)) = shares.filter(is_missed).min_by(|(_, a), (_, b)| a.recall.total_cmp(&b.recall)) else {
        return;
    };
    let remedy = match (model.risk_card(), model.features.is_empty()) {
        (Some(_), false) => {
            "The card cuts at about even odds, which takes a miss to cost no more than a false alarm. Its ranking does \
             not depend on that. To move the cut-off, give a `decision`, or adjust the model."
        }
        _ => "To rank rows by their risk, use the algorithm \"additive\". To find more of them, use `class_weights`.",
    };
    let message = format!(
        "{:.1}% of the training rows are {}, and the model's labels miss {:.0}% of those. {remedy}",
        100.0 * own.actual,
        quoted(&classes[class]),
        100.0 * (1.0 - own.recall),
    );
    run.warn(WarningCode::ImbalancedClasses, message);
}

/// A decision gives up accuracy on purpose, so it is judged by its own measure.
fn misses_its_aim(run: &Run, aim: Aim, unseen: Option<&Screening>) {
    let Some(figures) = unseen else { return };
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
        (0..classes.len()).partition(|&class| ClassShares::new(train, class).predicted > 0.0);
    let cause = match interruption {
        Some(Interruption::Cancel) => "the job was cancelled before a better one was found.",
        Some(Interruption::TimeLimit) => "time ran out before a better one was found. Raise `time_limit_s`.",
        None if model.aim.is_some() && !model.features.is_empty() => {
            "no other cut-off meets `decision`. Ask for less, or allow more terms."
        }
        None if run.has_warned(WarningCode::StepTimeLimit) => {
            "a search ran out of time, which may be why. Raise `step_time_limit_s`."
        }
        None if model.features.is_empty() => "no column tells the classes apart by more than chance.",
        None => "wherever it occurs, another class outweighs it. To change that, use `class_weights`.",
    };
    if let [only] = predicted[..] {
        let message = format!("The model predicts {} for every training row: {cause}", quoted(&classes[only]));
        run.warn(WarningCode::ConstantModel, message);
    } else if !never.is_empty() {
        let never = listed(never.into_iter().map(|class| classes[class].as_str()));
        run.warn(WarningCode::ClassNeverPredicted, format!("The model predicts {never} for no training row: {cause}"));
    }
}

fn untested_horizons(run: &Run, unseen: Option<&Measured>) {
    let by_horizon = unseen.and_then(Measured::for_survival).into_iter().flat_map(|figures| &figures.by_horizon);
    let untested = by_horizon.filter(|own| own.auc.is_none()).map(|own| decimal::format(own.horizon)).join(", ");
    if !untested.is_empty() {
        let message = format!(
            "The unseen rows do not test the risk by {untested}: none was followed so long, or none had its event by then."
        );
        run.warn(WarningCode::HorizonNotTested, message);
    }
}

/// For a rate: a sentence on the row that holds so much of the target that it hides all effects, if there is one.
fn outweighing_row(sample: &Sample) -> Option<String> {
    let amounts = sample.outcomes.amounts.iter().zip(&sample.weights.frequencies).map(|(own, weight)| own * weight);
    let (row, largest) = amounts.clone().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let (share, events) = (largest / amounts.sum::<f64>(), sample.outcomes.labels.iter().sum::<u32>());
    (share > OUTWEIGHING && share * f64::from(events) > 20.0).then(|| {
        format!(
            " Row {} alone holds {:.0}% of the target, which can hide every effect. Cap the largest values, or train on \
             the number of events.",
            sample.source_rows[row] + 1,
            100.0 * share
        )
    })
}

/// For a target without classes.
fn explains_nothing(
    run: &Run,
    model: &Definition,
    sample: &Sample,
    unseen: Option<&Measured>,
    interruption: Option<Interruption>,
) {
    if model.features.is_empty() {
        let cause = match interruption {
            Some(Interruption::Cancel) => "the job was cancelled before a line was found.",
            Some(Interruption::TimeLimit) => "time ran out before a line was found. Raise `time_limit_s`.",
            None => "no line that was found lowers the errors by more than chance.",
        };
        let outlier = outweighing_row(sample).unwrap_or_default();
        run.warn(WarningCode::ConstantModel, format!("The model predicts the same for every row: {cause}{outlier}"));
        return;
    }
    let (code, finding) = match unseen {
        Some(Measured::Amount(RegressionFigures { r2: Some(r2 @ ..=0.0), .. })) => {
            (WarningCode::NoBetterThanMean, format!("R² is {r2:.2}, so the model is no better than their mean"))
        }
        Some(Measured::Rate(RateFigures { deviance_explained: Some(share @ ..=0.0), .. })) => (
            WarningCode::NoBetterThanMean,
            format!("the share of deviance explained is {share:.3}, so the model is no better than their mean rate"),
        ),
        Some(Measured::Survival(SurvivalFigures { concordance_interval: Some([least @ ..=0.5, most]), .. })) => (
            WarningCode::NoBetterThanChance,
            format!("Harrell's C is {least:.3} to {most:.3}, which is not clearly better than the 0.5 of chance"),
        ),
        _ => return,
    };
    run.warn(code, format!("On unseen rows {finding}."));
}

/// A model is judged by how it ranks. Its accuracy depends on the cut-off, and with a rare class it says little.
fn ranks_by_chance(run: &Run, unseen: &Figures) {
    let (auc, interval) = match &unseen.screening {
        Some(screening) => (screening.score_auc, screening.score_auc_interval),
        None => (unseen.auc, unseen.auc.map(|auc| interval_of_mean_auc(auc, unseen))),
    };
    if let (Some(auc), Some([least, most])) = (auc, interval.filter(|[least, _]| *least <= 0.5)) {
        let message = format!(
            "On unseen rows the AUC is {auc:.3} ({least:.3} to {most:.3}), which is not clearly better than the 0.5 of \
             always predicting the commonest class."
        );
        run.warn(WarningCode::NoBetterThanMajority, message);
    }
}

/// For more than two classes, from the variance that each one's AUC has by chance (Mann and Whitney).
fn interval_of_mean_auc(auc: f64, figures: &Figures) -> [f64; 2] {
    let shares = (0..figures.confusion.len()).map(|class| ClassShares::new(figures, class).actual);
    let variances = shares.map(|share| 1.0 / (12.0 * figures.rows as f64 * share * (1.0 - share)));
    let variances = variances.filter(|variance| variance.is_finite()).collect_vec();
    let spread = 1.96 * variances.iter().sum::<f64>().sqrt() / variances.len() as f64;
    [(auc - spread).max(0.0), (auc + spread).min(1.0)]
}

/// Each fold chooses a cut-off of its own. Where those lie elsewhere than the model's, their figures are not its
/// figures.
fn other_operating_point(run: &Run, classes: &[String], rows_by_class: &[f64], train: &Figures, folds: &Figures) {
    let gap = |class: usize| {
        let [own, pooled] = [train, folds].map(|figures| ClassShares::new(figures, class));
        let gap = (own.recall - pooled.recall).abs();
        let middle = own.recall.midpoint(pooled.recall);
        let noise = 2.0 * (middle * (1.0 - middle) / rows_by_class[class]).sqrt();
        // A model that only fits its training rows better gives the class to as many rows as the folds do.
        let [lower, higher] = if own.recall < pooled.recall { [&own, &pooled] } else { [&pooled, &own] };
        (gap > FAR_IN_RECALL.max(noise) && higher.predicted > FAR_IN_SHARE * lower.predicted).then_some((class, gap))
    };
    if let Some((class, _)) = (0..classes.len()).filter_map(gap).max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        let [own, pooled] = [train, folds].map(|figures| 100.0 * ClassShares::new(figures, class).recall);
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
        let rows_by_class = train.map(|[one, other]| (one + other) as f64);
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
        other_operating_point(&run, &["no".into(), "yes".into()], &rows_by_class, &train, &folds);
        run.has_warned(WarningCode::OperatingPointDiffers)
    }

    #[test]
    fn another_cut_off_is_told_from_overfitting_and_from_noise() {
        assert!(is_warned_of([[880, 20], [70, 30]], [[700, 200], [25, 75]]));
        assert!(!is_warned_of([[890, 10], [10, 90]], [[850, 50], [50, 50]]));
        assert!(!is_warned_of([[90, 0], [3, 3]], [[88, 2], [2, 4]]));
    }
}
