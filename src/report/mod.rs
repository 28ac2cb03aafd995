//! A model's report: one HTML page that can be filed as it is. `maud` escapes all text that goes into it.

mod evidence;
mod figures;
mod format;
mod lines;
mod plots;
mod provenance;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use evidence::Evidence;
pub use evidence::Trial;

use crate::diagnostics::{Warning, counted};
use crate::model::{Definition, Rule};
use crate::record::ModelRecord;
use crate::render;

/// The page states it too, so that it holds for a saved copy.
pub const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const STYLE: &str = include_str!("style.css");

pub fn page(record: &ModelRecord, trial: Option<&Trial>) -> String {
    let model = &record.definition;
    let evidence = Evidence::all(record, trial);
    let warnings = record.origin.warnings.iter().chain(trial.iter().flat_map(|trial| &trial.warnings));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { "Model report: " (model.target_column) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.kicker { "Model report" }
                    h1 { bdi { (model.target_column) } }
                    p.soft {
                        (kind(model)) ", with " (counted(record.terms(), "term")) ". Model " code { (record.id) }
                        "."
                    }
                }
                (figures::headline(&evidence))
                (list_of(warnings.collect()))
                section.rule { h2 { "The model" } (render::html(model)) }
                (figures::performance(model, &evidence))
                (plots::section(model, &evidence))
                (figures::cutoffs(model, &evidence))
                (lines::section(model, &evidence))
                (figures::folds(record))
                (provenance::proof(record))
                (provenance::settings(record, trial))
            }
        }
    };
    page.into_string() + "\n"
}

fn kind(model: &Definition) -> &'static str {
    match model.rule {
        Rule::Card(_) => "A card",
        Rule::Linear(_) => "A hyperplane",
        Rule::Boxes(_) => "A set of boxes",
    }
}

fn list_of(warnings: Vec<&Warning>) -> Markup {
    html! {
        section {
            h2 { "Warnings" }
            @if warnings.is_empty() {
                p { "There are none." }
            } @else {
                ul.warnings { @for warning in warnings { li { (warning.message) " " code.soft { (warning.code) } } } }
            }
        }
    }
}
