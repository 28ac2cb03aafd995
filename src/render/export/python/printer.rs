//! A program's expressions in Python.

use itertools::Itertools;

use crate::model::Definition;
use crate::render::export::expression::{Expression, Precedence};
use crate::render::export::language::{Case, Language, Operator};
use crate::render::export::names::letter_table;
use crate::render::export::program::{Decision, Rival};
use crate::table::{ColumnType, Field};

/// Python's compiler recurses for each `else`, so more cases go into a list.
const MOST_NESTED: usize = 100;

pub struct Python<'a> {
    pub model: &'a Definition,
}

impl Python<'_> {
    /// The label, or the value.
    pub fn decision(&mut self, decision: &Decision) -> String {
        let label = |class: usize| string(&self.model.classes()[class]);
        // Both `min` and `max` return the first of equals.
        let best_of = |function: &str, rivals: &[Rival]| {
            let pairs = rivals.iter().map(|rival| format!("({}, {})", rival.variable, label(rival.class)));
            format!("{function}([{}], key=lambda rival: rival[0])[1]", pairs.format(", "))
        };
        match decision {
            Decision::Threshold { score, threshold, negative, positive } => {
                let [negative, positive] = [*negative, *positive].map(label);
                format!("{positive} if {} else {negative}", self.reaches(score, *threshold))
            }
            Decision::Amount(scaled) => self.amount(scaled).to_string(),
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
        left.infix(operator, right, "==")
    }

    fn extreme(&mut self, values: Vec<Expression>, is_greatest: bool) -> Expression {
        Expression::atom(format!("{}({})", if is_greatest { "max" } else { "min" }, values.iter().format(", ")))
    }

    fn cases(&mut self, cases: Vec<Case<Expression>>, otherwise: Expression) -> Expression {
        if cases.len() > MOST_NESTED {
            let pairs = cases.iter().map(|Case { when, then }| format!("({when}, {then}), "));
            return Expression::atom(format!(
                "next(value for holds, value in [{}(True, {otherwise})] if holds)",
                pairs.format("")
            ));
        }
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
}

pub fn string(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ => format!("\\U{:08x}", c as u32),
    };
    format!("\"{}\"", text.chars().map(escape).join(""))
}

pub fn strings<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", texts.into_iter().map(|text| string(text.as_ref())).join(", "))
}

/// `named_levels` are those that the model tells from a new one.
pub fn reading(field: &Field, named_levels: &[usize]) -> String {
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
            let scale = field.float_scale().map(|scale| format!(", scale={scale:?}")).unwrap_or_default();
            format!("_number({}, {:?}, {may_misread_point}{in_days}{scale})", present(&cell), spellings.numbers)
        }
        ColumnType::Date | ColumnType::Datetime => {
            format!("_moment({}, {}, {:?})", present(&cell), field.kind.seconds_in_a_step(), spellings.numbers)
        }
        ColumnType::Category | ColumnType::Text => {
            let numbers = field.padded_levels().map(|level| (level, level)).chain(field.unpadded_levels()).collect();
            let level = format!(
                "_level({}, {}, {})",
                present(&format!("_text({cell})")),
                dictionary(numbers),
                dictionary(field.synonyms())
            );
            let by_folded_text = field.levels_by_folded_text(named_levels);
            if by_folded_text.is_empty() {
                return level;
            }
            let [capitals, small] = letter_table(&by_folded_text).map(|letters| string(&letters));
            let levels = dictionary(by_folded_text.iter().map(|(text, level)| (text.as_str(), *level)).collect());
            format!("_in_any_case({level}, {capitals}, {small}, {levels})")
        }
    }
}
