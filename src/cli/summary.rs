//! What `hyperplain train` says of a search and of a finished model.

use crate::decimal;
use crate::{Bootstrap, Figures, Model, Progress, RateFigures, RegressionFigures, Scope, StopReason, SurvivalFigures};

fn short(value: f64) -> String {
    decimal::format(decimal::round_to_digits(value, 4))
}

pub fn describe(progress: &Progress) -> String {
    if let Some(done) = progress.resamples {
        return format!("{done} resamples done");
    }
    let fold = progress.fold.map(|fold| format!("fold {fold}, ")).unwrap_or_default();
    let bounds = progress
        .bounds
        .map(|bounds| match progress.scope {
            Scope::Cover => format!("{:.2}% right", 100.0 * bounds.primal),
            _ => format!("primal {:.2}%, dual {:.2}%", 100.0 * bounds.primal, 100.0 * bounds.dual),
        })
        .or(progress.loss_bounds.map(|loss| format!("primal loss {}, dual {}", short(loss.primal), short(loss.dual))))
        .unwrap_or_default();
    let scope = format!("{:?}", progress.scope).to_lowercase();
    let class = progress.class.as_ref().map(|class| format!(" for the card of {class:?}")).unwrap_or_default();
    let state = match progress.share_done {
        _ if progress.proven_optimal => ", proven".to_owned(),
        Some(share) => format!(", {:.2}% searched", 100.0 * share),
        None => String::new(),
    };
    format!("{fold}{scope} search{class}: {bounds}{state}")
}

pub fn report(model: &Model, last: &Progress, stop_reason: StopReason) {
    let ending = match stop_reason {
        StopReason::Converged => "Converged",
        StopReason::Tolerance => "Within the tolerance",
        StopReason::TimeLimit => "Out of time",
        StopReason::Cancelled => "Cancelled",
    };
    eprintln!("\n{ending} after {:.2} s. Last {}.", last.elapsed_s, describe(last));
    eprintln!("{}", last.covers());
    let accuracy = |figures: &Figures| {
        format!(
            "{:.1}% of {}, against {:.1}% for the commonest class",
            100.0 * figures.accuracy,
            figures.rows,
            100.0 * figures.majority_baseline
        )
    };
    model.training_metrics().inspect(|figures| eprintln!("Right on training rows: {}.", accuracy(figures)));
    model.evaluation_metrics().inspect(|figures| eprintln!("Right on unseen rows: {}.", accuracy(figures)));
    if let Some(figures) = model.evaluation_metrics().and_then(|figures| figures.screening.as_ref()) {
        let named =
            [("AUC", figures.score_auc), ("sensitivity", figures.sensitivity), ("specificity", figures.specificity)];
        let known = named.into_iter().filter_map(|(name, figure)| Some(format!("{name} {:.3}", figure?)));
        eprintln!("On unseen rows: {}.", known.collect::<Vec<_>>().join(", "));
    }
    let errors = |figures: &RegressionFigures| {
        let r2 = figures.r2.map(|r2| format!("R² {r2:.3}, ")).unwrap_or_default();
        let [mae, rmse] = [figures.mae, figures.rmse].map(short);
        format!(
            "{r2}MAE {mae}, RMSE {rmse}, and {:.1}% of {} in their intervals",
            100.0 * figures.coverage,
            figures.rows
        )
    };
    model.training_errors().inspect(|figures| eprintln!("On training rows: {}.", errors(figures)));
    model.evaluation_errors().inspect(|figures| eprintln!("On unseen rows: {}.", errors(figures)));
    model.training_survival().inspect(|figures| eprintln!("On training rows: {}.", survival(figures)));
    model.evaluation_survival().inspect(|figures| eprintln!("On unseen rows: {}.", survival(figures)));
    model.training_rates().inspect(|figures| eprintln!("On training rows: {}.", rates(figures)));
    model.evaluation_rates().inspect(|figures| eprintln!("On unseen rows: {}.", rates(figures)));
    model.bootstrap().inspect(|own| eprintln!("{}", resamples(own)));
    model.warnings().for_each(|warning| eprintln!("warning: {warning}"));
}

fn resamples(bootstrap: &Bootstrap) -> String {
    let names = [
        ("score_auc", "AUC"),
        ("accuracy", "accuracy"),
        ("r2", "R²"),
        ("concordance", "C"),
        ("deviance_explained", "deviance explained"),
    ];
    let corrected = names
        .into_iter()
        .find_map(|(key, name)| Some(format!(" Corrected for optimism: {name} {:.3}.", bootstrap.corrected.get(key)?)));
    format!(
        "{} of {} resamples chose just these columns.{}",
        bootstrap.same_columns,
        bootstrap.resamples,
        corrected.unwrap_or_default()
    )
}

fn survival(figures: &SurvivalFigures) -> String {
    let concordance = figures.concordance.map(|own| format!("Harrell's C {own:.3}, ")).unwrap_or_default();
    format!("{concordance}with {} events among {}", figures.events, figures.rows)
}

fn rates(figures: &RateFigures) -> String {
    let explained = figures.deviance_explained.map(|own| format!("{:.1}% of the deviance explained, ", 100.0 * own));
    let [observed, expected] = [figures.observed, figures.expected].map(short);
    format!("{}{observed} observed and {expected} expected", explained.unwrap_or_default())
}
