//! A model as plain text, Markdown or HTML.

use super::prose::Prose;
use super::{boxes, card, hyperplane, labels, notes, unknown};
use crate::model::{Definition, Rule};

pub fn text(model: &Definition) -> String {
    prose(model).to_text()
}

pub fn markdown(model: &Definition) -> String {
    prose(model).to_markdown()
}

pub fn html(model: &Definition) -> maud::Markup {
    prose(model).to_html(false)
}

/// The same words, with a box to tick before each row of points.
pub fn html_form(model: &Definition) -> maud::Markup {
    prose(model).to_html(true)
}

fn prose(model: &Definition) -> Prose {
    let mut prose = match &model.rule {
        Rule::Card(card) => card::prose(model, card),
        Rule::Linear(linear) => hyperplane::prose(model, linear),
        Rule::Boxes(boxes) => boxes::prose(model, boxes),
    };
    prose.add_to_opening(notes::notes(model));
    if model.card().is_none() {
        unknown::add_stand_ins(&mut prose, model);
    }
    prose.paragraph(labels::legend(model, true));
    prose
}

/// The text, with each line made a comment. No user's text in it holds a line break.
pub fn text_as_comment(model: &Definition, mark: &str) -> String {
    text(model).lines().map(|line| format!("{mark} {line}").trim_end().to_owned() + "\n").collect()
}
