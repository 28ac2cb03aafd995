//! The tables of figures: by set of rows and by cut-off.

use itertools::Itertools;
use maud::{Markup, html};

use super::figure_list::{Figure, listed};
use super::figure_sets::FigureSet;
use super::format::{NONE, count, or_none, percent, weight, with_interval};
use crate::decimal::{format, round_to_digits};
use crate::model::{Basis, Definition, Target};
use crate::validate::{Cutoff, Figures};

/// About what a printed page holds.
const MOST_CUTOFFS: usize = 40;
const MOST_CLASSES_IN_A_MATRIX: usize = 10;

pub fn performance(model: &Definition, sets: &[FigureSet]) -> Markup {
    let Some(lead) = sets.first() else { return html! {} };
    let by_set = sets.iter().map(|own| listed(own.figures)).collect_vec();
    let fullest = by_set.iter().max_by_key(|figures| figures.len()).into_iter().flatten();
    html! {
        section {
            h2 { "Performance" }
            p {
                "The small figures are 95% intervals."
                @if model.basis == Basis::WeightedRows { " Rows count by their weights in every figure, table and plot." }
            }
            @if let Some(positive) = model.target.positive() {
                p {
                    "A row is positive if it is " code { (model.classes()[positive]) }
                    ", and flagged if the model predicts that."
                }
            }
            @if let Target::Survival(_) = model.target {
                p {
                    "Every figure allows for censoring, and takes it to be unrelated to a row's risk. "
                    "Competing risks are treated as censoring."
                    @if let Some(cutoff) = model.horizon_cutoff() {
                        " A row is positive if it has its event by " (format(cutoff.horizon)) "."
                    }
                }
            }
            div.wide { table {
                thead { tr { th { "figure" } @for own in sets { th.figure { (own.title) } } } }
                tbody {
                    tr { td { "Rows" } @for own in sets { td.figure { (count(own.figures.rows())) } } }
                    @for Figure { name, meaning, .. } in fullest {
                        tr {
                            td { (name) " " small { (meaning) } }
                            @for figures in &by_set {
                                @if let Some(own) = figures.iter().find(|own| own.name == *name) {
                                    (with_interval(own.value, own.interval, own.format))
                                } @else {
                                    td.figure { (NONE) }
                                }
                            }
                        }
                    }
                }
            } }
            @if let Some(figures) = lead.figures.for_classes() { (confusion(model, figures, lead.rows)) }
        }
    }
}

/// An imported model's figures may be of any shape.
fn confusion(model: &Definition, figures: &Figures, rows: &str) -> Markup {
    let is_narrow = model.classes().len() <= MOST_CLASSES_IN_A_MATRIX;
    html! {
        h3 { "True and predicted classes, on " (rows) }
        @if model.basis == Basis::WeightedRows { p { "Each cell is the sum of its rows' weights." } }
        div.wide { table.narrow {
            thead { tr {
                th { "true class" }
                @if is_narrow {
                    @for class in model.classes() { th.figure { "as " code { (class) } } }
                } @else {
                    th.figure { "right" } th.figure { "wrong" }
                }
            } }
            tbody {
                @for (own, (class, counts)) in model.classes().iter().zip(&figures.confusion).enumerate() {
                    @let right = counts.get(own).copied().unwrap_or(0.0);
                    @let all = counts.iter().sum::<f64>();
                    @let shown = if is_narrow { counts.clone() } else { vec![right, all - right] };
                    tr { td { code { (class) } } @for cell in shown { td.figure { (weight(cell)) } } }
                }
            }
        } }
    }
}

/// The folds' cards have scores of their own, so their table is followed by one in this card's scores.
pub fn cutoffs(model: &Definition, sets: &[FigureSet]) -> Markup {
    let tables = sets.iter().filter_map(|own| Some((own.rows, &own.screening()?.by_cutoff)));
    let tables = tables.filter(|(_, table)| !table.is_empty());
    let tables = tables.take_while_inclusive(|(_, table)| table[0].cutoff.is_none()).take(2).collect_vec();
    let side =
        if model.card().is_some_and(|card| card.output.direction() < 0) { "score at most" } else { "score at least" };
    html! {
        @if !tables.is_empty() {
            section {
                h2 { "Cut-offs" }
                p { "What comes of flagging every row that is at least so risky." }
                @for (rows, table) in tables { h3 { "On " (rows) } (cutoff_table(table, side)) }
            }
        }
    }
}

fn cutoff_table(table: &[Cutoff], side: &str) -> Markup {
    let has_scores = table[0].cutoff.is_some();
    let stride = table.len().div_ceil(if has_scores { MOST_CUTOFFS } else { MOST_CUTOFFS / 3 });
    let shown = table.iter().enumerate().filter(|(index, cutoff)| index % stride == 0 || cutoff.chosen);
    html! {
        div.wide { table {
            thead { tr {
                @if has_scores { th.figure { (side) } }
                @for title in ["risk at least", "flagged", "sensitivity", "specificity", "PPV", "NPV", ""] {
                    th.figure { (title) }
                }
            } }
            tbody {
                @for (_, own) in shown {
                    tr.chosen[own.chosen] {
                        @if let Some(score) = own.cutoff { td.figure { (format(round_to_digits(score, 10))) } }
                        @for share in [own.probability, own.positive_rate] { td.figure { (percent(share)) } }
                        @for share in [own.sensitivity, own.specificity, own.ppv, own.npv] {
                            td.figure { (or_none(share, percent)) }
                        }
                        td { @if own.chosen { "← the model" } }
                    }
                }
            }
        } }
    }
}
