//! A model's report, and its card as a form: each one HTML page that can be filed as it is. `maud` escapes all text
//! that goes into them. A section that would have no content is left out.

mod axes;
mod decision_curve;
mod equation;
mod figure_list;
mod figure_sets;
mod figures;
mod folds;
mod format;
mod grades;
mod groups;
mod lines;
mod plots;
mod provenance;
mod rows;
mod screening;
mod stability;
mod summary;
mod survival;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use figure_sets::FigureSet;
pub use screening::screening_text;

use crate::diagnostics::{ErrorCode, Refusal, counted};
use crate::model::{Definition, Rule};
use crate::record::{ModelEvaluation, ModelRecord};
use crate::render;

/// The page states it too, so that it holds for a saved copy.
pub const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const STYLE: &str = include_str!("style.css");

/// `test` has the model's figures on a table that was named for the report.
pub fn page(record: &ModelRecord, test: Option<&ModelEvaluation>) -> String {
    let model = &record.definition;
    let sets = FigureSet::all(record, test);
    let body = html! {
        (summary::section(record, &sets, test))
        section.rule { h2 { "The model" } (provenance::ranges(record)) (render::html(model)) (equation::section(model)) }
        (rows::description(record, test))
        (figures::performance(model, &sets))
        (survival::section(model, &sets))
        (plots::section(model, &sets))
        (decision_curve::section(&sets))
        (grades::section(model, &sets, test))
        (figures::cutoffs(model, &sets))
        @if let Some(test) = test { (groups::by_group(test)) (groups::against(test)) }
        (stability::section(record))
        (folds::section(record))
        (lines::section(model, &sets))
        (rows::candidates(record))
        (provenance::proof(record))
        (provenance::settings(record, test))
    };
    document(record, "Model report", body)
}

/// The card alone, to print and tick.
pub fn form(record: &ModelRecord) -> Result<String, Refusal> {
    let detail = "format: only a card has ranges to tick. Print this model's rules instead.";
    record.definition.card().ok_or_else(|| Refusal::new(ErrorCode::InvalidParameter, detail))?;
    let body = html! {
        main.form {
            p.total { @for field in ["Case", "Date", "Filled in by"] { span { (field) } span.blank {} } }
            (render::html_form(&record.definition))
        }
    };
    Ok(document(record, "Score card", body))
}

fn document(record: &ModelRecord, kicker: &str, body: Markup) -> String {
    let model = &record.definition;
    let name = record.origin.request.name.as_deref().filter(|name| !name.trim().is_empty());
    let title = name.unwrap_or(format::column_title(model, &model.target_column));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (kicker) ": " (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.kicker { (kicker) }
                    h1 { bdi { (title) } }
                    p.soft {
                        (kind(model)) " for " code { (model.target_column) } ", with " (counted(record.terms(), "term"))
                        ". Model " code { (record.id) } "."
                    }
                }
                (body)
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
