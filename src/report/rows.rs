//! The data behind a model: its rows in figures, and the columns that were candidates.

use itertools::Itertools;
use maud::{Markup, html};

use super::format::{NONE, amount, column_title, count, fraction, or_none, percent};
use crate::model::{Basis, Definition, Target};
use crate::record::{ModelEvaluation, ModelRecord};
use crate::validate::{ColumnDescription, RowGroup};

pub fn description(record: &ModelRecord, test: Option<&ModelEvaluation>) -> Markup {
    let model = &record.definition;
    let training = record.origin.training_summary.iter().flat_map(|summary| &summary.groups);
    let titled = training.map(|group| (group.outcome.as_deref().unwrap_or("Training"), group));
    let tested = test.into_iter().flat_map(|test| &test.description).map(|group| ("Test table", group));
    let (titles, groups): (Vec<&str>, Vec<&RowGroup>) = titled.chain(tested).unzip();
    let names = groups.iter().flat_map(|group| &group.columns).map(|column| &column.name).unique();
    html! {
        @if !groups.is_empty() {
            section {
                h2 { "The rows" }
                p {
                    "A number has its median, with the quartiles in small figures. A level has its share."
                    @if model.basis == Basis::WeightedRows { " Both follow the rows' weights." }
                    @if groups.iter().any(|group| group.outcome.is_some()) { " The training rows are also split by outcome." }
                }
                div.wide { table.lines.described {
                    thead { tr { th {} @for title in titles { th.figure { bdi { (title) } } } } }
                    tbody { tr { td { "Rows" } @for group in &groups { td.figure { (count(group.rows)) } } } }
                    @for name in names {
                        (column(model, name, &groups.iter().map(|group| group.columns.iter().find(|own| own.name == *name)).collect_vec()))
                    }
                } }
            }
        }
    }
}

/// `by_group` has the column's description in each group that has one.
fn column(model: &Definition, name: &str, by_group: &[Option<&ColumnDescription>]) -> Markup {
    let label = model.labels.get(name);
    let values = by_group.iter().flatten().flat_map(|own| &own.values);
    let values = values.filter(|own| own.share > 0.0).map(|own| &own.value).unique();
    let shares = |title: &str, share: &dyn Fn(&ColumnDescription) -> Option<f64>| {
        html! {
            tr { td.part { bdi { (title) } } @for own in by_group { td.figure { (or_none(own.and_then(share), percent)) } } }
        }
    };
    let has_quartiles = by_group.iter().flatten().any(|own| own.quartiles.is_some());
    html! {
        tbody {
            tr {
                td {
                    bdi { (column_title(model, name)) }
                    @if let Some(unit) = label.and_then(|label| label.unit.as_ref()) { " (" bdi { (unit) } ")" }
                }
                @for own in by_group {
                    td.figure {
                        @match own.and_then(|own| own.quartiles.as_ref()) {
                            Some([lower, median, upper]) => { small { (lower) " to " (upper) } " " span.value { (median) } },
                            None => @if has_quartiles { (NONE) },
                        }
                    }
                }
            }
            @for value in values {
                @let title = label.and_then(|label| label.levels.get(value).or(label.special_values.get(value)));
                (shares(title.unwrap_or(value), &|own| own.values.iter().find(|own| own.value == *value).map(|own| own.share)))
            }
            @if by_group.iter().flatten().any(|own| own.missing_share > 0.0) { (shares("missing", &|own| Some(own.missing_share))) }
        }
    }
}

pub fn candidates(record: &ModelRecord) -> Markup {
    let (model, request) = (&record.definition, &record.origin.request);
    let Some(summary) = record.origin.training_summary.as_ref().filter(|_| request.refit.is_none()) else {
        return html! {};
    };
    let is_used = |name: &str| model.features.iter().any(|feature| feature.field.name == name);
    let is_amount = model.target == Target::Amount;
    html! {
        section {
            h2 { "Candidate columns" }
            p {
                "Training chose among " (count(summary.candidate_count)) ". The information value is what each tells alone"
                @if is_amount { ": the mean distance of its bins' means from the table's" }
                ". A telling column may be left out because others say the same."
                @if summary.candidates.len() < summary.candidate_count { " The least telling are not listed." }
                @if let Some(rows) = summary.screened_rows { " These figures are of a sample of " (count(rows)) " rows." }
            }
            table.narrow.long {
                thead { tr { th { "column" } th.figure { "information value" } th.figure { "missing" } th { "in this model" } } }
                tbody {
                    @for own in &summary.candidates {
                        tr.chosen[is_used(&own.name)] {
                            td { code { (own.name) } }
                            td.figure { (or_none(own.information_value, if is_amount { amount } else { fraction })) }
                            td.figure { (or_none(own.missing_share, percent)) }
                            td { @if is_used(&own.name) { "yes" } @else { "no" } }
                        }
                    }
                }
            }
        }
    }
}
