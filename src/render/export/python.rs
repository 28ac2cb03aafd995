//! A Python module that needs only the standard library.

use itertools::Itertools;

use super::expression::{Connectives, Expression, Precedence};
use super::language::{Case, Language, Operator};
use super::program::{Decision, Rival};
use super::translation::program_of;
use crate::model::Definition;
use crate::render::text::text_as_comment;
use crate::table::{ColumnType, Field};

/// Python takes an encoding from the first two lines, which this keeps clear of users' text.
const DOCSTRING: &str = r#""""A Hyperplain model. predict(row) takes a mapping of column names to values.""""#;
const PRELUDE: &str = include_str!("prelude.py");

pub(super) struct Python<'a> {
    pub model: &'a Definition,
}

pub fn python(model: &Definition) -> String {
    let program = program_of(model);
    let mut python = Python { model };
    let mut body = Vec::new();
    for (index, feature) in model.features.iter().enumerate() {
        body.push(format!("{} = {}", python.cell(index), reading(&feature.field)));
    }
    for variable in program.layers.iter().flatten() {
        body.push(format!("{} = {}", variable.name, python.number(&variable.value)));
    }
    body.extend(python.decision(&program.decision));
    format!(
        "{DOCSTRING}\n\n{}\n{PRELUDE}\n\ndef predict(row: Mapping[str, Any]) -> {}:\n    {}\n",
        text_as_comment(model, "#"),
        if model.tariff().is_some() { "float" } else { "str" },
        body.join("\n    "),
    )
}

impl Python<'_> {
    /// The lines that return the label.
    fn decision(&mut self, decision: &Decision) -> Vec<String> {
        let label = |class: usize| string(&self.model.classes[class]);
        // Both `min` and `max` return the first of equals.
        let best_of = |function: &str, rivals: &[Rival]| {
            let mut lines = vec!["rivals = [".to_owned()];
            lines.extend(rivals.iter().map(|rival| format!("    ({}, {}),", rival.variable, label(rival.class))));
            lines.push("]".to_owned());
            lines.push(format!("return {function}(rivals, key=lambda rival: rival[0])[1]"));
            lines
        };
        match decision {
            Decision::Threshold { score, threshold, negative, positive } => {
                let [negative, positive] = [*negative, *positive].map(label);
                vec![format!("return {positive} if {} else {negative}", self.reaches(score, *threshold))]
            }
            Decision::Amount(scaled) => vec![format!("return {}", self.amount(scaled))],
            Decision::Greatest(rivals) => best_of("max", rivals),
            Decision::Least(rivals) => best_of("min", rivals),
        }
    }
}

impl Language for Python<'_> {
    type Value = Expression;

    fn constant(&mut self, value: f64) -> Expression {
        Expression::atom(format!("{value:?}"))
    }

    fn cell(&mut self, feature: usize) -> Expression {
        Expression::atom(format!("x{}", feature + 1))
    }

    fn variable(&mut self, name: &str) -> Expression {
        Expression::atom(name.to_owned())
    }

    fn binary(&mut self, left: Expression, operator: Operator, right: Expression) -> Expression {
        left.infix(operator, right, Connectives { and: "and", or: "or" })
    }

    fn positive_part(&mut self, value: Expression) -> Expression {
        Expression::atom(format!("max({value}, 0.0)"))
    }

    fn cases(&mut self, cases: Vec<Case<Expression>>, otherwise: Expression) -> Expression {
        let cases = cases.into_iter().map(|Case { when, then }| {
            format!("{} if {} else ", then.inside(Precedence::Conditional), when.inside(Precedence::Conditional))
        });
        Expression::new(Precedence::Conditional, format!("{}{otherwise}", cases.format("")))
    }

    fn is_missing(&mut self, feature: usize) -> Expression {
        let cell = self.cell(feature);
        if self.model.features[feature].field.is_number() {
            Expression::atom(format!("math.isnan({cell})"))
        } else {
            Expression::new(Precedence::Comparison, format!("{cell} is None"))
        }
    }

    fn is_one_of(&mut self, feature: usize, levels: &[usize]) -> Expression {
        let levels = strings(levels.iter().map(|&level| &self.model.features[feature].field.levels[level]));
        Expression::new(Precedence::Comparison, format!("{} in {levels}", self.cell(feature)))
    }

    fn not(&mut self, predicate: Expression) -> Expression {
        Expression::new(Precedence::Not, format!("not {}", predicate.inside(Precedence::Not)))
    }
}

fn string(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ => format!("\\U{:08x}", c as u32),
    };
    format!("\"{}\"", text.chars().map(escape).join(""))
}

fn strings<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", texts.into_iter().map(|text| string(text.as_ref())).join(", "))
}

fn reading(field: &Field) -> String {
    let cell = format!("row[{}]", string(&field.name));
    let spellings = field.missing_spellings();
    let [usual, named, exceptions] =
        [strings(spellings.usual), strings(spellings.named), strings(spellings.exceptions)];
    let present = |cell: &str| format!("_present({cell}, {usual}, {named}, {exceptions})");
    let dictionary = |pairs: Vec<(&str, &str)>| {
        format!(
            "{{{}}}",
            pairs.into_iter().map(|(text, level)| format!("{}: {}", string(text), string(level))).join(", ")
        )
    };
    match field.kind {
        ColumnType::Number => {
            let may_misread_point = if field.may_misread_point() { "True" } else { "False" };
            let in_days = if field.duration_unit() == Some("days") { ", in_days=True" } else { "" };
            format!("_number({}, {:?}, {may_misread_point}{in_days})", present(&cell), spellings.numbers)
        }
        ColumnType::Date => format!("_seconds({}) // 86400", present(&cell)),
        ColumnType::Datetime => format!("_seconds({})", present(&cell)),
        ColumnType::Category | ColumnType::Text => {
            let numbers = field.padded_levels().map(|level| (level, level)).chain(field.unpadded_levels()).collect();
            format!(
                "_level({}, {}, {})",
                present(&format!("_text({cell})")),
                dictionary(numbers),
                dictionary(field.synonyms())
            )
        }
    }
}
