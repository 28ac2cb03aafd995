//! The back-test of a model's grades.

use maud::{Markup, html};

use super::figure_sets::FigureSet;
use super::format::{count, fraction, of_predictions, or_none, with_interval};
use crate::model::Definition;
use crate::record::ModelEvaluation;
use crate::validate::GradeFigures;

/// The usual level of a back-test.
pub const SIGNIFICANT: f64 = 0.05;

pub fn section(model: &Definition, sets: &[FigureSet], test: Option<&ModelEvaluation>) -> Markup {
    let unlabelled = test.filter(|test| test.figures.labelled().is_none()).map(|test| test.figures.by_grade());
    let unlabelled = unlabelled.filter(|grades| !grades.is_empty());
    let tested = sets.iter().find(|own| !own.figures.by_grade().is_empty());
    html! {
        @if tested.is_some() || unlabelled.is_some() {
            section {
                h2 { "Grades" }
                @if let Some(own) = tested {
                    p {
                        "On " (own.rows) ". The p-value is that of the one-sided Jeffreys test. A small one says that "
                        "more happened than the grade's prediction allows."
                        @if own.is_training { " The model was fitted to these rows, so this is no back-test." }
                    }
                    (table(model, own.figures.by_grade(), true))
                }
                @if let Some(grades) = unlabelled { p { "On the test table, which has no outcomes." } (table(model, grades, false)) }
            }
        }
    }
}

fn table(model: &Definition, grades: &[GradeFigures], has_outcomes: bool) -> Markup {
    let spell = of_predictions(&model.target);
    let has_cases = grades.iter().any(|own| own.cases.is_some());
    let p_value = |chance: f64| if chance < 0.001 { "<0.001".to_owned() } else { fraction(chance) };
    html! {
        div.wide { table.narrow {
            thead { tr {
                th { "grade" } th.figure { "rows" } @if has_cases { th.figure { "cases" } } th.figure { "predicted" }
                @if has_outcomes { th.figure { "observed" } th.figure { "p-value" } th {} }
            } }
            tbody {
                @for own in grades {
                    tr {
                        td { bdi { (own.grade) } }
                        td.figure { (count(own.rows)) }
                        @if has_cases { td.figure { (count(own.cases.unwrap_or(0))) } }
                        td.figure { (or_none(own.predicted, spell)) }
                        @if has_outcomes {
                            (with_interval(own.observed, own.observed_interval, spell))
                            td.figure { (or_none(own.p_value, p_value)) }
                            td.alert { @if own.p_value.is_some_and(|chance| chance < SIGNIFICANT) { "too low" } }
                        }
                    }
                }
            }
        } }
    }
}
