//! The test table's figures for each group, and beside another model's.

use itertools::Itertools;
use maud::{Markup, html};

use super::figure_list::{Figure, figure, leading, listed};
use super::format::{Format, NONE, amount, count, fraction, or_none, percent, with_interval};
use crate::record::ModelEvaluation;
use crate::validate::{Difference, Differences, GroupEvaluation, TableFigures};

/// The adverse-impact ratio below which the Uniform Guidelines of 1978 presume an adverse impact.
pub const FOUR_FIFTHS: f64 = 0.8;

pub fn group_name(group: &GroupEvaluation) -> String {
    match &group.group {
        serde_json::Value::Null => "(missing)".to_owned(),
        serde_json::Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The leading figures, and whether the predictions are right on average.
fn compared(figures: &TableFigures) -> Vec<Figure> {
    match figures {
        TableFigures::Labelled(own) => {
            leading(own).into_iter().chain(listed(own).into_iter().find(|own| own.name.contains('/'))).collect()
        }
        TableFigures::Unlabelled(own) => vec![
            figure("Flagged", "", own.positive_rate, own.positive_rate_interval, percent),
            figure("Mean prediction", "", own.mean_prediction, None, amount),
        ],
    }
}

/// A row for each of `rows`, with the figures that any of them has.
fn figure_table(title: &str, rows: &[(String, usize, Vec<Figure>)]) -> Markup {
    let all = rows.iter().flat_map(|(_, _, figures)| figures).filter(|own| own.value.is_some());
    let names = all.map(|own| &own.name).unique().collect_vec();
    html! {
        div.wide { table.stacked {
            thead { tr { th { bdi { (title) } } th.figure { "rows" } @for name in &names { th.figure { (name) } } } }
            tbody {
                @for (title, rows, figures) in rows {
                    tr {
                        td { bdi { (title) } } td.figure { (count(*rows)) }
                        @for name in &names {
                            @match figures.iter().find(|own| own.name == **name) {
                                Some(own) => (with_interval(own.value, own.interval, own.format)),
                                None => td.figure { (NONE) },
                            }
                        }
                    }
                }
            }
        } }
    }
}

fn row(title: String, figures: &TableFigures) -> (String, usize, Vec<Figure>) {
    (title, figures.rows(), compared(figures))
}

pub fn by_group(test: &ModelEvaluation) -> Markup {
    let Some((column, groups)) = test.group_by.as_ref().zip(test.groups.as_ref()) else { return html! {} };
    html! {
        section {
            h2 { "Groups" }
            p { "On the test table, by " code { (column) } ". The small figures are 95% intervals." }
            (figure_table(column, &groups.iter().map(|own| row(group_name(own), &own.figures)).collect_vec()))
            @if groups.iter().any(|own| own.cleared_rate.is_some()) {
                h3 { "Adverse impact" }
                p {
                    "The ratio is a group's share of rows that are not flagged, over the highest such share. It counts "
                    "all rows, also those without an outcome, and takes a flag to be the adverse decision."
                }
                div.wide { table.narrow {
                    thead { tr { th { bdi { (column) } } @for title in ["rows", "not flagged", "ratio", ""] { th.figure { (title) } } } }
                    tbody {
                        @for own in groups {
                            tr {
                                td { bdi { (group_name(own)) } }
                                td.figure { (count(own.scored_rows)) }
                                td.figure { (or_none(own.cleared_rate, percent)) }
                                (with_interval(own.adverse_impact_ratio, own.adverse_impact_ratio_interval, fraction))
                                td.alert { @if own.adverse_impact_ratio.is_some_and(|ratio| ratio < FOUR_FIFTHS) { "below four fifths" } }
                            }
                        }
                    }
                } }
            }
        }
    }
}

/// Those that there are, the most telling first.
pub fn differences(all: &Differences) -> Vec<Figure> {
    let [more, less] = ["more is better", "less is better"];
    let small: Format = |value| format!("{value:.4}");
    let named: [(_, _, Option<Difference>, Format); 8] = [
        ("AUC", more, all.score_auc, small),
        ("Harrell's C", more, all.concordance, small),
        ("deviance", less, all.deviance, amount),
        ("mean squared error", less, all.mse, amount),
        ("mean absolute error", less, all.mae, amount),
        ("log-loss", less, all.log_loss, small),
        ("Brier score", less, all.brier, small),
        ("accuracy", more, all.accuracy, percent),
    ];
    let present = |(name, meaning, own, format): (&str, _, Option<Difference>, _)| {
        Some(figure(name, meaning, Some(own?.value), own?.interval, format))
    };
    named.into_iter().filter_map(present).collect()
}

pub fn against(test: &ModelEvaluation) -> Markup {
    let Some(rival) = &test.against else { return html! {} };
    let differences = differences(&rival.differences);
    let rows = [row("This model".to_owned(), &test.figures), row("The other".to_owned(), &rival.figures)];
    html! {
        section {
            h2 { "Against another model" }
            p {
                "Both on the test table. The other is " @if let Some(name) = &rival.name { bdi { (name) } ", " }
                "model " code { (rival.model_id) } "."
            }
            ul.warnings { @for warning in &rival.warnings { li { "The other model: " (warning.message) } } }
            (figure_table("", &rows))
            @if !differences.is_empty() {
                h3 { "This model less the other" }
                p { "The intervals are paired. If one holds 0, these rows do not tell the models apart in that figure." }
                table.narrow { tbody {
                    @for own in differences {
                        tr { td { (own.name) " " small { (own.meaning) } } (with_interval(own.value, own.interval, own.format)) }
                    }
                } }
            }
        }
    }
}
