//! What training on resamples showed: each figure's optimism, each column's luck, and how far a row's prediction moves.

use itertools::Itertools;
use maud::{Markup, html};

use super::axes::{Axes, Axis};
use super::format::{Format, amount, fraction, of_predictions, percent, whole_percent};
use crate::model::{Definition, Target};
use crate::record::ModelRecord;
use crate::validate::Bootstrap;

/// Columns that are chosen more rarely than these are not listed, unless the model has them.
const MOST_COLUMNS: usize = 30;
/// The figures that are shown, by their names in the API.
const FIGURES: [(&str, &str, Format); 16] = [
    ("score_auc", "AUC", fraction),
    ("concordance", "Harrell's C", fraction),
    ("r2", "R²", fraction),
    ("deviance_explained", "Deviance explained", percent),
    ("gini", "Gini", fraction),
    ("sensitivity", "Sensitivity", percent),
    ("specificity", "Specificity", percent),
    ("ppv", "PPV", percent),
    ("npv", "NPV", percent),
    ("accuracy", "Accuracy", percent),
    ("log_loss", "Log-loss", fraction),
    ("mae", "MAE", amount),
    ("rmse", "RMSE", amount),
    ("brier", "Brier score", fraction),
    ("calibration_slope", "Calibration slope", fraction),
    ("observed_to_expected", "Observed / expected", fraction),
];

pub fn section(record: &ModelRecord) -> Markup {
    let Some(bootstrap) = record.origin.metrics.as_ref().and_then(|metrics| metrics.bootstrap.as_ref()) else {
        return html! {};
    };
    let model = &record.definition;
    let groups = record.origin.request.evaluation.as_ref().and_then(|asked| asked.group_column.as_ref());
    let times = bootstrap.chosen_columns.iter().map(|own| (own.name.as_str(), own.resamples));
    html! {
        section.plots {
            h2 { "Stability" }
            p {
                "The whole training was repeated on " (bootstrap.resamples) " resamples of the "
                @if let Some(name) = groups { "groups of " code { (name) } } @else { "rows" }
                ". A figure's optimism is how much better it is on a model's own resample than on the training rows. "
                "The corrected figure is what to expect on new rows."
            }
            div { figure { (optimism(model, bootstrap)) } (plot(model, bootstrap)) }
            (chosen_columns(model, "resamples", bootstrap.resamples, times))
        }
    }
}

fn optimism(model: &Definition, bootstrap: &Bootstrap) -> Markup {
    let last = model.target.probability_names().pop().filter(|_| !model.target.horizons().is_empty());
    let row = |&(key, name, spell): &(&str, &str, Format)| {
        let at_horizon = last.as_ref().map(|horizon| (format!("{key}_by_{horizon}"), format!("{name} by {horizon}")));
        let mut names = [(key.to_owned(), name.to_owned())].into_iter().chain(at_horizon);
        let (key, name) = names.find(|(key, _)| bootstrap.optimism.contains_key(key))?;
        let (optimism, corrected) = (bootstrap.optimism[&key], *bootstrap.corrected.get(&key)?);
        Some(
            html! { tr { td { (name) } @for value in [corrected + optimism, optimism, corrected] { td.figure { (spell(value)) } } } },
        )
    };
    html! {
        table {
            thead { tr { th { "figure" } @for title in ["training", "optimism", "corrected"] { th.figure { (title) } } } }
            tbody { @for own in FIGURES.iter().filter_map(row) { (own) } }
        }
    }
}

fn plot(model: &Definition, bootstrap: &Bootstrap) -> Markup {
    let is_amount = matches!(model.target, Target::Amount | Target::Rate { .. });
    let values = bootstrap.predictions.iter().flat_map(|own| own.interval.into_iter().chain([own.predicted]));
    let axes = Axes([Axis::around(values, if is_amount { amount } else { whole_percent }); 2]);
    let marks = html! {
        (axes.diagonal())
        @for own in &bootstrap.predictions { (axes.line("interval", own.interval.map(|end| [own.predicted, end]))) }
    };
    html! {
        figure {
            (axes.plot("Stability of predictions", ["this model's prediction", "the resamples' predictions"], marks))
            figcaption {
                "Each bar is one row, and holds 95% of the resamples' predictions for it. On average a prediction moves by "
                (of_predictions(&model.target)(bootstrap.prediction_change)) "."
                @if let Some(share) = bootstrap.label_change { " The decision changes for " (percent(share)) " of the rows." }
            }
        }
    }
}

/// `times` says in how many of `all` folds or resamples each column was chosen, from the most often.
pub fn chosen_columns<'a>(
    model: &Definition,
    noun: &str,
    all: usize,
    times: impl Iterator<Item = (&'a str, usize)>,
) -> Markup {
    let is_used = |name: &str| model.features.iter().any(|feature| feature.field.name == name);
    let shown = times.enumerate().filter(|(rank, (name, _))| *rank < MOST_COLUMNS || is_used(name)).collect_vec();
    html! {
        @if !shown.is_empty() {
            h3 { "How often each column was chosen" }
            table.narrow.long {
                thead { tr { th { "column" } th.figure { (noun) } th { "in this model" } } }
                tbody {
                    @for (_, (name, times)) in shown {
                        tr {
                            td { code { (name) } }
                            td.figure {
                                (times) " of " (all)
                                span.bar { span style=(format!("width:{:.0}%", 100.0 * (times as f64 / all as f64).min(1.0))) {} }
                            }
                            td { @if is_used(name) { "yes" } @else { "no" } }
                        }
                    }
                }
            }
        }
    }
}
