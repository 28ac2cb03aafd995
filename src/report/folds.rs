//! Each fold's figures, and how often the folds chose each column.

use maud::{Markup, html};

use super::figure_list::leading;
use super::figure_sets::GIVEN_LINES;
use super::format::{count, or_none};
use super::stability::chosen_columns;
use crate::record::ModelRecord;

pub fn section(record: &ModelRecord) -> Markup {
    let evaluated = record.origin.metrics.as_ref().and_then(|metrics| metrics.evaluation.as_ref());
    let Some((evaluated, first)) = evaluated.and_then(|own| Some((own, own.folds.first()?))) else { return html! {} };
    let repeats = evaluated.folds.iter().map(|fold| fold.repeat).max().unwrap_or(1);
    let request = record.origin.request.evaluation.as_ref();
    let is_refit = record.origin.request.refit.is_some();
    let times = evaluated.chosen_columns.iter().map(|own| (own.name.as_str(), own.folds));
    html! {
        section {
            h2 { "Folds" }
            p {
                "Each fold was tested by a model that was trained anew on "
                @if request.is_some_and(|own| own.time_column.is_some()) {
                    "earlier rows."
                } @else {
                    "the other folds."
                }
                @if let Some(name) = request.and_then(|own| own.group_column.as_ref()) {
                    " Rows with one value of " code { (name) } " were kept together."
                }
                " So the figures judge the method behind this model."
                @if is_refit && record.origin.ranges.is_none() { " " (GIVEN_LINES) }
                @if repeats > 1 {
                    " Each row was tested " (repeats) " times. It counts so often, but narrows no interval."
                }
            }
            div.wide { table {
                thead { tr {
                    @for title in ["fold", "rows", "terms"] { th.figure { (title) } }
                    @for figure in leading(&first.figures) { th.figure { (figure.name) } }
                } }
                tbody {
                    @for fold in &evaluated.folds {
                        tr {
                            td.figure { @if repeats > 1 { (fold.repeat) "." } (fold.fold) }
                            td.figure { (count(fold.figures.rows())) }
                            td.figure { (fold.terms) }
                            @for figure in leading(&fold.figures) {
                                td.figure { (or_none(figure.value, figure.format)) }
                            }
                        }
                    }
                }
            } }
            @if !is_refit {
                (chosen_columns(&record.definition, "folds", evaluated.folds.len(), times))
            }
        }
    }
}
