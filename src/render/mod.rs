//! A model in words and formulas. Every number is printed in full: nothing here rounds.

mod boxes;
mod document;
mod export;
mod json;
mod latex;
mod network;
mod phrase;
mod predictions;
mod reasons;
mod scorecard;

pub use export::{SqlDialect, SqlOptions, onnx, python, sql};
pub use json::{RulesJson, rules_json};
pub use latex::latex;
pub use network::{NetworkJson, network_json};
pub use predictions::{Asked, Predictions};
pub use reasons::Reason;

use document::Document;

use crate::model::{Model, Rule};

pub fn text(model: &Model) -> String {
    document(model).to_text()
}

pub fn markdown(model: &Model) -> String {
    document(model).to_markdown()
}

fn document(model: &Model) -> Document {
    match &model.rule {
        Rule::Scorecard(card) => scorecard::two_classes(model, card),
        Rule::PerClass(cards) => scorecard::per_class(model, cards),
        Rule::Linear(linear) => scorecard::hyperplane(model, linear),
        Rule::Boxes(boxes) => boxes::document(model, boxes),
    }
}
