//! A program's expressions in SQL.

use itertools::Itertools;

use super::dialect::SqlDialect;
use crate::model::Definition;
use crate::render::export::expression::{Connectives, Expression, Precedence};
use crate::render::export::language::{Case, Language, Operator};
use crate::render::export::program::{Decision, Rival};

/// SQLite lets a function take little more than this many arguments.
const MOST_ARGUMENTS: usize = 100;

pub struct Sql<'a> {
    pub model: &'a Definition,
    pub dialect: SqlDialect,
}

impl Sql<'_> {
    /// The label, on several lines.
    pub fn decision(&mut self, decision: &Decision) -> String {
        let label = |class: usize| self.dialect.string(&self.model.classes[class]);
        // A CASE takes the first rival that equals the best.
        let best_of = |function: &str, rivals: &[Rival]| {
            let best = call(function, rivals.iter().map(|rival| rival.variable.clone()).collect());
            let cases =
                rivals.iter().map(|rival| format!("        WHEN {} THEN {}\n", rival.variable, label(rival.class)));
            format!("CASE {best}\n{}    END", cases.format(""))
        };
        match decision {
            Decision::Threshold { score, threshold, negative, positive } => {
                let [negative, positive] = [*negative, *positive].map(label);
                format!("CASE WHEN {} THEN {positive} ELSE {negative} END", self.reaches(score, *threshold))
            }
            Decision::Amount(scaled) => self.amount(scaled).to_string(),
            Decision::Greatest(rivals) => best_of(self.greatest(), rivals),
            Decision::Least(rivals) => best_of(if self.dialect.is_sqlite() { "min" } else { "LEAST" }, rivals),
        }
    }

    fn greatest(&self) -> &'static str {
        if self.dialect.is_sqlite() { "max" } else { "GREATEST" }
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

/// A missing cell is NULL, and so is a comparison with one. WHEN, AND and OR all treat that as false.
impl Language for Sql<'_> {
    type Value = Expression;

    fn constant(&mut self, value: f64) -> Expression {
        Expression::atom(self.dialect.constant(value))
    }

    fn cell(&mut self, feature: usize) -> Expression {
        Expression::atom(format!("x{}", feature + 1))
    }

    fn variable(&mut self, name: &str) -> Expression {
        Expression::atom(name.to_owned())
    }

    fn binary(&mut self, left: Expression, operator: Operator, right: Expression) -> Expression {
        left.infix(operator, right, Connectives { and: "AND", or: "OR" })
    }

    fn positive_part(&mut self, value: Expression) -> Expression {
        Expression::atom(format!("{}({value}, 0)", self.greatest()))
    }

    fn cases(&mut self, cases: Vec<Case<Expression>>, otherwise: Expression) -> Expression {
        let cases = cases.iter().map(|Case { when, then }| format!("WHEN {when} THEN {then} "));
        Expression::atom(format!("CASE {}ELSE {otherwise} END", cases.format("")))
    }

    fn is_missing(&mut self, feature: usize) -> Expression {
        Expression::new(Precedence::Comparison, format!("{} IS NULL", self.cell(feature)))
    }

    fn is_one_of(&mut self, feature: usize, levels: &[usize]) -> Expression {
        let levels =
            self.dialect.strings(levels.iter().map(|&level| &self.model.features[feature].field.levels[level]));
        Expression::new(Precedence::Comparison, format!("{} IN {levels}", self.cell(feature)))
    }

    /// NOT alone keeps a NULL. The word FALSE would name the table's column of that name in SQLite.
    fn not(&mut self, predicate: Expression) -> Expression {
        Expression::new(Precedence::Not, format!("NOT COALESCE({predicate}, 1 = 0)"))
    }
}
