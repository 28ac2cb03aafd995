//! The figures that a report shows for each kind of target, with their names and meanings.

use super::format::{Format, amount, fraction, percent, weight};
use crate::decimal::format;
use crate::validate::{Figures, HorizonFigures, Measured, RateFigures, Screening, SurvivalFigures};

pub struct Figure {
    pub name: String,
    pub meaning: &'static str,
    pub value: Option<f64>,
    interval: Option<[f64; 2]>,
    pub format: Format,
}

impl Figure {
    pub fn interval(&self) -> Option<String> {
        self.interval.map(|ends| ends.map(self.format).join(" to "))
    }
}

fn figure(
    name: impl Into<String>,
    meaning: &'static str,
    value: Option<f64>,
    interval: Option<[f64; 2]>,
    format: Format,
) -> Figure {
    Figure { name: name.into(), meaning, value, interval, format }
}

/// The most telling first.
pub fn listed(measured: &Measured) -> Vec<Figure> {
    match measured {
        Measured::Classes(own) => of_classes(own),
        Measured::Survival(own) => of_survival(own),
        Measured::Rate(own) => of_rate(own),
        Measured::Amount(own) => vec![
            figure("R²", "share of the variance explained", own.r2, None, fraction),
            figure("MAE", "mean absolute error", Some(own.mae), own.mae_interval, amount),
            figure("RMSE", "root of the mean squared error", Some(own.rmse), own.rmse_interval, amount),
            figure("Coverage", "amounts inside their interval", Some(own.coverage), own.coverage_interval, percent),
        ],
    }
}

fn of_flags(own: &Screening) -> [Figure; 5] {
    [
        figure("Sensitivity", "positive rows that are flagged", own.sensitivity, own.sensitivity_interval, percent),
        figure("Specificity", "negative rows that are not", own.specificity, own.specificity_interval, percent),
        figure("Flagged", "share of all rows", Some(own.positive_rate), Some(own.positive_rate_interval), percent),
        figure("PPV", "flagged rows that are positive", own.ppv, own.ppv_interval, percent),
        figure("NPV", "other rows that are negative", own.npv, own.npv_interval, percent),
    ]
}

fn of_classes(own: &Figures) -> Vec<Figure> {
    let mut all = Vec::new();
    if let Some(own) = &own.screening {
        all.push(figure("AUC", "of the score; 0.5 is chance", own.score_auc, own.score_auc_interval, fraction));
        all.extend(of_flags(own));
        all.push(figure("KS", "widest gap between the classes", own.ks, own.ks_interval, fraction));
    }
    all.extend([
        figure("Accuracy", "rows given their own label", Some(own.accuracy), Some(own.accuracy_interval), percent),
        figure("Baseline", "always the commonest class", Some(own.majority_baseline), None, percent),
        figure("Balanced accuracy", "mean of the classes' recalls", Some(own.balanced_accuracy), None, percent),
        figure("Log-loss", "of the probabilities; lower is better", Some(own.log_loss), None, fraction),
    ]);
    all.extend(
        own.calibration
            .as_ref()
            .map(|own| figure("Brier score", "lower is better", Some(own.brier), own.brier_interval, fraction)),
    );
    all
}

fn of_survival(own: &SurvivalFigures) -> Vec<Figure> {
    let at_horizon = |own: &HorizonFigures| {
        let by = |name: &str| format!("{name} by {}", format(own.horizon));
        [
            figure(by("AUC"), "time-dependent; 0.5 is chance", own.auc, own.auc_interval, fraction),
            figure(by("Observed"), "the Kaplan-Meier risk", own.observed, own.observed_interval, percent),
            figure(by("Predicted"), "the mean risk", Some(own.predicted), None, percent),
            figure(by("Brier score"), "lower is better", own.brier, own.brier_interval, fraction),
        ]
    };
    let concordance = figure("Harrell's C", "0.5 is chance", own.concordance, own.concordance_interval, fraction);
    let flags = own.by_horizon.iter().filter_map(|own| own.decision.as_ref()).flat_map(of_flags);
    let events = figure("Events", "that were seen", Some(own.events as f64), None, weight);
    [concordance]
        .into_iter()
        .chain(own.by_horizon.iter().rev().flat_map(at_horizon))
        .chain(flags)
        .chain([events])
        .collect()
}

fn of_rate(own: &RateFigures) -> Vec<Figure> {
    vec![
        figure("Deviance explained", "against one rate for all", own.deviance_explained, None, percent),
        figure(
            "Observed / expected",
            "1 is right on average",
            own.observed_to_expected,
            own.observed_to_expected_interval,
            fraction,
        ),
        figure("Observed", "the sum of the target", Some(own.observed), None, weight),
        figure("Expected", "rates times exposures", Some(own.expected), None, weight),
        figure("Exposure", "of all rows", Some(own.exposure), None, weight),
        figure("Deviance", "Poisson, for each unit of exposure", own.deviance, None, amount),
        figure("Dispersion", "variance over mean; 1 for Poisson counts", own.dispersion, None, amount),
    ]
}
