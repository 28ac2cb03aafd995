//! A program's expressions in SQL.

use itertools::Itertools;

use super::dialect::SqlDialect;
use crate::model::Definition;
use crate::render::export::expression::{Expression, Precedence};
use crate::render::export::language::{Case, Language, Operator};
use crate::render::export::program::{Decision, Rival};
use crate::render::export::reasons::{Listed, Reasons};
use crate::render::export::translation::TOTAL;

/// SQLite lets a function take little more than this many arguments.
const MOST_ARGUMENTS: usize = 100;
/// A thousand such whole numbers add up within 32 bits.
const LARGEST_PLAIN: f64 = 1e6;
/// Ends a line of an expression. The query indents what follows. It cannot come from a user, whose line breaks in
/// names and levels must stay as they are.
pub const BREAK: &str = "\0";

pub struct Sql<'a> {
    pub model: &'a Definition,
    pub dialect: SqlDialect,
    /// What stands for every variable, in a query that has only one.
    pub only_variable: Option<&'a str>,
}

impl Sql<'_> {
    /// The label, or the value.
    pub fn decision(&mut self, decision: &Decision) -> String {
        let Self { model, dialect, .. } = *self;
        let label = |class: usize| dialect.string(&model.classes()[class]);
        match decision {
            Decision::Threshold { score, threshold, negative, positive } => {
                let [negative, positive] = [*negative, *positive].map(label);
                format!("CASE WHEN {} THEN {positive} ELSE {negative} END", self.reaches(score, *threshold))
            }
            Decision::Amount(scaled) => dialect.as_double(&self.amount(scaled).to_string()),
            // A CASE takes the first rival that equals the best.
            Decision::Greatest(rivals) | Decision::Least(rivals) => {
                let names = rivals.iter().map(|rival| rival.variable.clone()).collect();
                let best = call(self.extreme_name(matches!(decision, Decision::Greatest(_))), names);
                let case = |rival: &Rival| format!("{BREAK}    WHEN {} THEN {}", rival.variable, label(rival.class));
                format!("CASE {best}{}{BREAK}END", rivals.iter().map(case).format(""))
            }
        }
    }

    pub fn grade(&mut self) -> String {
        let Self { model, dialect, .. } = *self;
        let name = |grade: usize| dialect.string(&model.grades[grade].name);
        let steps = model.grade_steps();
        let case = |&(from, grade): &(f64, usize)| format!(" WHEN {} THEN {}", self.reaches(TOTAL, from), name(grade));
        // The lowest step is tested too, since a CASE needs one WHEN.
        let cases: String = steps.iter().rev().map(case).collect();
        format!("CASE{cases} ELSE {} END", name(steps[0].1))
    }

    /// A JSON array of those that apply.
    pub fn reasons(&mut self, reasons: &Reasons) -> String {
        let part = |reason: &Listed| {
            let json = self.dialect.string(&format!(",{}", reason.json));
            format!(
                "{BREAK}    CASE WHEN {} = {} THEN {json} ELSE '' END",
                reasons.cases[reason.factor].name, reason.case
            )
        };
        let parts = reasons.listed.iter().map(part).chain(["''".to_owned()]).collect_vec();
        let joined = match self.dialect {
            SqlDialect::Spark | SqlDialect::Duckdb => call("concat", parts),
            _ => parts.chunks(MOST_ARGUMENTS).map(|some| format!("({})", some.join(" || "))).join(" || "),
        };
        format!("'[' || SUBSTR({joined}, 2) || ']'")
    }

    fn extreme_name(&self, is_greatest: bool) -> &'static str {
        [["LEAST", "GREATEST"], ["min", "max"]][usize::from(self.dialect.is_sqlite())][usize::from(is_greatest)]
    }
}

/// For a function whose arguments may be grouped. With only one, SQLite would take it for an aggregate.
fn call(function: &str, arguments: Vec<String>) -> String {
    match arguments.len() {
        1 => arguments.concat(),
        ..=MOST_ARGUMENTS => format!("{function}({})", arguments.join(", ")),
        _ => call(function, arguments.chunks(MOST_ARGUMENTS).map(|some| call(function, some.to_vec())).collect()),
    }
}

/// A missing cell is NULL, and so is a comparison with one. WHEN treats that as false.
impl Language for Sql<'_> {
    type Value = Expression;

    fn constant(&mut self, value: f64) -> Expression {
        Expression::atom(self.dialect.constant(value))
    }

    fn plain(&mut self, value: f64) -> Expression {
        let is_plain = value.fract() == 0.0 && value.abs() <= LARGEST_PLAIN;
        if is_plain { Expression::atom((value as i64).to_string()) } else { self.constant(value) }
    }

    /// Its number keeps it apart from all others, and the start of its name tells the reader which it is.
    fn cell(&mut self, feature: usize) -> Expression {
        let words = self.model.features[feature].field.name.split(|c: char| !c.is_ascii_alphanumeric());
        let name: String =
            words.filter(|word| !word.is_empty()).map(|word| format!("_{word}")).join("").chars().take(40).collect();
        Expression::atom(format!("x{}{}", feature + 1, name.to_lowercase()))
    }

    fn variable(&mut self, name: &str) -> Expression {
        Expression::atom(self.only_variable.unwrap_or(name).to_owned())
    }

    fn binary(&mut self, left: Expression, operator: Operator, right: Expression) -> Expression {
        // Whole numbers would be divided without a remainder.
        let left = if matches!(operator, Operator::Divide) {
            Expression::atom(self.dialect.as_double(&left.to_string()))
        } else {
            left
        };
        left.infix(operator, right, "=")
    }

    fn extreme(&mut self, values: Vec<Expression>, is_greatest: bool) -> Expression {
        Expression::atom(call(self.extreme_name(is_greatest), values.iter().map(Expression::to_string).collect()))
    }

    fn cases(&mut self, cases: Vec<Case<Expression>>, otherwise: Expression) -> Expression {
        let [gap, last_gap] =
            if cases.len() > 1 { [format!("{BREAK}    "), BREAK.to_owned()] } else { [" ", " "].map(String::from) };
        let cases = cases.iter().map(|Case { when, then }| format!("{gap}WHEN {when} THEN {then}"));
        Expression::atom(format!("CASE{}{gap}ELSE {otherwise}{last_gap}END", cases.format("")))
    }

    fn is_missing(&mut self, feature: usize) -> Expression {
        Expression::new(Precedence::Comparison, format!("{} IS NULL", self.cell(feature)))
    }

    fn is_one_of(&mut self, feature: usize, levels: &[usize]) -> Expression {
        let field = &self.model.features[feature].field;
        let levels = self.dialect.strings(levels.iter().flat_map(|&level| field.lookalikes(&field.levels[level])));
        Expression::new(Precedence::Comparison, format!("{} IN {levels}", self.cell(feature)))
    }
}
