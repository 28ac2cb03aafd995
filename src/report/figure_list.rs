//! The figures that a report shows for each kind of target, with their names and meanings.

use super::format::{Format, amount, fraction, percent, weight};
use crate::decimal::format;
use crate::validate::{CalibrationLine, Figures, HorizonFigures, Measured, RateFigures, Screening, SurvivalFigures};

pub struct Figure {
    pub name: String,
    pub meaning: &'static str,
    pub value: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub format: Format,
}

pub fn figure(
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
        Measured::Amount(own) => [
            figure("R²", "share of the variance explained", own.r2, None, fraction),
            figure("MAE", "mean absolute error", Some(own.mae), own.mae_interval, amount),
            figure("RMSE", "root of the mean squared error", Some(own.rmse), own.rmse_interval, amount),
            figure("Coverage", "amounts inside their interval", Some(own.coverage), own.coverage_interval, percent),
        ]
        .into_iter()
        .chain(of_calibration(&own.line, "", amount))
        .collect(),
    }
}

/// Those that have a value. `ending` follows each name, and `shift` writes the intercept.
fn of_calibration(own: &CalibrationLine, ending: &str, shift: Format) -> impl Iterator<Item = Figure> + use<> {
    let named = |name: &str| format!("{name}{ending}");
    let all = [
        figure(
            named("Observed / expected"),
            "1 is right on average",
            own.observed_to_expected,
            own.observed_to_expected_interval,
            fraction,
        ),
        figure(
            named("Calibration slope"),
            "1 is right; less is too extreme",
            own.calibration_slope,
            own.calibration_slope_interval,
            fraction,
        ),
        figure(
            named("Calibration intercept"),
            "0 is right; more is too low",
            own.calibration_intercept,
            own.calibration_intercept_interval,
            shift,
        ),
    ];
    all.into_iter().filter(|own| own.value.is_some())
}

fn of_flags(own: &Screening) -> [Figure; 6] {
    [
        figure("Sensitivity", "positive rows that are flagged", own.sensitivity, own.sensitivity_interval, percent),
        figure("Specificity", "negative rows that are not", own.specificity, own.specificity_interval, percent),
        figure("Flagged", "share of all rows", Some(own.positive_rate), Some(own.positive_rate_interval), percent),
        figure("PPV", "flagged rows that are positive", own.ppv, own.ppv_interval, percent),
        figure("NPV", "other rows that are negative", own.npv, own.npv_interval, percent),
        figure(
            "Rate when not flagged",
            "other rows that are positive",
            own.false_omission_rate,
            own.false_omission_rate_interval,
            percent,
        ),
    ]
}

fn of_classes(own: &Figures) -> Vec<Figure> {
    let mut all = Vec::new();
    if let Some(own) = &own.screening {
        all.push(figure("AUC", "of the score; 0.5 is chance", own.score_auc, own.score_auc_interval, fraction));
        all.extend(of_flags(own));
        all.push(figure("Gini", "twice the AUC, less 1", own.gini, own.gini_interval, fraction));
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
    all.extend(own.calibration.iter().flat_map(|own| of_calibration(&own.line, "", fraction)));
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
        .into_iter()
        .chain(of_calibration(&own.line, &by(""), fraction))
    };
    let concordance = figure("Harrell's C", "0.5 is chance", own.concordance, own.concordance_interval, fraction);
    let flags = own.by_horizon.iter().filter_map(|own| own.decision.as_ref()).flat_map(of_flags);
    let events = figure("Events", "that were seen", Some(own.events as f64), None, weight);
    [concordance]
        .into_iter()
        .chain(own.by_horizon.iter().rev().flat_map(at_horizon))
        .chain(flags)
        .chain([figure("Gini", "twice C, less 1", own.gini, None, fraction), events])
        .collect()
}

fn of_rate(own: &RateFigures) -> Vec<Figure> {
    let ranking = [
        figure("Deviance explained", "against one rate for all", own.deviance_explained, None, percent),
        figure("Gini", "of the Lorenz curve", own.gini, None, fraction),
    ];
    let sums = [
        figure("Observed", "the sum of the target", Some(own.observed), None, weight),
        figure("Expected", "rates times exposures", Some(own.expected), None, weight),
        figure("Exposure", "of all rows", Some(own.exposure), None, weight),
        figure("Deviance", "Poisson, for each unit of exposure", own.deviance, None, amount),
        figure("Dispersion", "variance over mean; 1 for Poisson counts", own.dispersion, None, amount),
    ];
    ranking.into_iter().chain(of_calibration(&own.line, "", fraction)).chain(sums).collect()
}

/// The few that stand for all in a row of a table. A calibration figure is not among them, since it may have no value.
pub fn leading(measured: &Measured) -> Vec<Figure> {
    let is_of_calibration = |own: &Figure| own.name.starts_with("Calibration") || own.name.contains('/');
    listed(measured).into_iter().filter(|own| !is_of_calibration(own)).take(4).collect()
}
