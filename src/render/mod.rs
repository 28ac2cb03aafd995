//! A model in words, formulas and programs, and its answers as replies. Every number is printed in full.

mod attributes;
mod boxes;
mod card;
mod export;
mod hyperplane;
mod json;
mod labels;
mod latex;
mod notes;
mod phrase;
mod predictions;
mod prose;
mod reasons;
mod risks;
mod spreadsheet;
mod text;
mod unknown;

pub use card::card_csv;
pub use export::{NetworkJson, Outputs, ReasonOptions, SqlDialect, SqlOptions, network_json, onnx, pmml, python, sql};
pub use json::{RulesJson, rules_json};
pub use latex::latex;
pub use phrase::{Phrases, name as name_in_rules, value as value_in_rules};
pub use predictions::{CsvWriter, JsonWriter, Writer, id_as_text};
pub use prose::{Align, Prose};
pub use reasons::Reason;
pub use text::{html, html_form, markdown, text};
