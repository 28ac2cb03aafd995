//! A hyperplane as prose.

use super::phrase::{Phrases, Rounded};
use super::prose::Align::{Left, Right};
use super::prose::{Prose, code};
use super::risks::add_risks;
use super::unknown::refuses_blank;
use crate::decimal::format;
use crate::model::{Definition, Input, Linear};

pub fn prose(model: &Definition, linear: &Linear) -> Prose {
    let words = Phrases { model };
    let [negative, positive] = model.target.sides();
    let Rounded { rounding, threshold } = Rounded::new(linear.threshold);
    let mut prose = Prose::default();
    prose.paragraph([
        "Multiply each value by its factor, and add up.".to_owned(),
        format!("Predict {} when the sum{rounding} is {threshold} or more.", code(words.outcome(positive))),
        format!("Otherwise predict {}.", code(words.outcome(negative))),
    ]);
    let rows = linear.terms.iter().map(|term| {
        let fill = match term.input {
            Input::Number { feature, .. } if refuses_blank(model, feature) => "refused".to_owned(),
            Input::Number { feature, fill } => words.quantity(feature, fill),
            Input::Level { .. } | Input::Missing { .. } => String::new(),
        };
        vec![format(term.coefficient), code(words.factor(term.input)), fill]
    });
    prose.table([("factor", Right), ("value", Left), ("if missing", Right)], rows);
    let sides =
        [(format!("below {threshold}"), &linear.risk_below), (format!("{threshold} or more"), &linear.risk_above)];
    add_risks(&mut prose, words, "sum", positive, sides);
    prose.paragraph(words.legend(linear.terms.iter()));
    prose
}
