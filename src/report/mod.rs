//! A model's report: one HTML page that can be filed as it is. `maud` escapes all text that goes into it.

mod axes;
mod figure_list;
mod figure_sets;
mod figures;
mod format;
mod lines;
mod plots;
mod provenance;
mod survival;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use figure_sets::FigureSet;
pub use figure_sets::TestFigures;

use crate::diagnostics::{Warning, counted};
use crate::model::{Definition, Rule};
use crate::record::ModelRecord;
use crate::render;

/// The page states it too, so that it holds for a saved copy.
pub const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const STYLE: &str = include_str!("style.css");

pub fn page(record: &ModelRecord, test: Option<&TestFigures>) -> String {
    let model = &record.definition;
    let sets = FigureSet::all(record, test);
    let warnings = record.origin.warnings.iter().chain(test.iter().flat_map(|test| &test.warnings));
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
                (figures::headline(record, &sets))
                (list_of(warnings.collect()))
                section.rule { h2 { "The model" } (provenance::ranges(record)) (render::html(model)) }
                (figures::performance(model, &sets))
                (survival::section(model, &sets))
                (plots::section(model, &sets))
                (figures::cutoffs(model, &sets))
                (lines::section(model, &sets))
                (figures::folds(record))
                (provenance::proof(record))
                (provenance::settings(record, test))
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
