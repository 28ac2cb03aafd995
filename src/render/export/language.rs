//! The few operations that a language must spell, and a program's expressions in terms of them.

use super::program::{Derived, Guard, Number, Predicate, Scaled, Stair};
use crate::model::{Comparison, Input};

pub struct Case<T> {
    pub when: T,
    pub then: T,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Multiply,
    Divide,
    Add,
    /// It must not hold for a missing number.
    Compare(Comparison),
    AtMost,
    Equal,
    And,
    Or,
}

pub trait Language {
    /// A piece of text, or a node of a graph.
    type Value;

    fn constant(&mut self, value: f64) -> Self::Value;
    /// A number feature's cell. If it is missing, so is every sum and product with it.
    fn cell(&mut self, feature: usize) -> Self::Value;
    fn variable(&mut self, name: &str) -> Self::Value;
    fn binary(&mut self, left: Self::Value, operator: Operator, right: Self::Value) -> Self::Value;
    /// Of two or more.
    fn extreme(&mut self, values: Vec<Self::Value>, is_greatest: bool) -> Self::Value;
    /// The first case that holds, of one or more.
    fn cases(&mut self, cases: Vec<Case<Self::Value>>, otherwise: Self::Value) -> Self::Value;
    fn is_missing(&mut self, feature: usize) -> Self::Value;
    fn is_one_of(&mut self, feature: usize, levels: &[usize]) -> Self::Value;
    /// It must hold wherever `predicate` does not, also where that is for a missing value.
    fn not(&mut self, predicate: Self::Value) -> Self::Value;

    /// A constant that is only compared or added, and so need not be a double if it is whole.
    fn plain(&mut self, value: f64) -> Self::Value {
        self.constant(value)
    }

    fn number(&mut self, number: &Number) -> Self::Value {
        match number {
            Number::Constant(value) => self.plain(*value),
            Number::Input(input) => self.input(*input),
            Number::Variable(name) => self.variable(name),
            Number::Times(coefficient, number) => {
                let value = self.number(number);
                self.times(*coefficient, value)
            }
            Number::Sum(terms) => {
                let terms = terms.iter().map(|term| self.number(term)).collect();
                self.chain(Operator::Add, terms)
            }
            Number::PositivePart(number) => {
                let values = vec![self.number(number), self.plain(0.0)];
                self.extreme(values, true)
            }
            Number::Points(points, predicate) => {
                let when = self.predicate(predicate);
                self.points(*points, when)
            }
            Number::Staircase { floor, stairs, .. } if stairs.is_empty() => self.plain(*floor),
            Number::Staircase { variable, floor, stairs } => self.staircase(variable, *floor, stairs),
            Number::Derived(derived) => self.derived(derived),
        }
    }

    /// With one or more stairs.
    fn staircase(&mut self, variable: &str, floor: f64, stairs: &[Stair]) -> Self::Value {
        let case = |stair: &Stair| Case { when: self.reaches(variable, stair.from), then: self.plain(stair.value) };
        let cases = stairs.iter().rev().map(case).collect();
        let floor = self.plain(floor);
        self.cases(cases, floor)
    }

    fn derived(&mut self, derived: &Derived) -> Self::Value {
        match derived {
            Derived::First { cases, otherwise } => {
                let case =
                    |(guard, value): &(Guard, Number)| Case { when: self.guard(guard), then: self.number(value) };
                let cases: Vec<_> = cases.iter().map(case).collect();
                let otherwise = self.number(otherwise);
                if cases.is_empty() { otherwise } else { self.cases(cases, otherwise) }
            }
            Derived::Quotient(above, below) => {
                let [above, below] = [above, below].map(|number| self.number(number));
                self.binary(above, Operator::Divide, below)
            }
            Derived::Greatest(names) | Derived::Least(names) => {
                let mut values: Vec<_> = names.iter().map(|name| self.variable(name)).collect();
                if values.len() == 1 {
                    values.remove(0)
                } else {
                    self.extreme(values, matches!(derived, Derived::Greatest(_)))
                }
            }
        }
    }

    fn guard(&mut self, guard: &Guard) -> Self::Value {
        let (left, operator, right) = match guard {
            Guard::Holds(predicate) => return self.predicate(predicate),
            Guard::CellIs(feature, value) => (self.cell(*feature), Operator::Equal, self.plain(*value)),
            Guard::CellAtMost(feature, value) => (self.cell(*feature), Operator::AtMost, self.plain(*value)),
            Guard::VariableIs(name, value) => (self.variable(name), Operator::Equal, self.number(value)),
        };
        self.binary(left, operator, right)
    }

    fn predicate(&mut self, predicate: &Predicate) -> Self::Value {
        match predicate {
            Predicate::Compare { terms, comparison, threshold } => {
                let products = terms.iter().map(|term| {
                    let cell = self.cell(term.feature);
                    self.times(term.coefficient, cell)
                });
                let products = products.collect();
                let sum = self.chain(Operator::Add, products);
                let threshold = self.plain(*threshold);
                self.binary(sum, Operator::Compare(*comparison), threshold)
            }
            Predicate::OneOf { feature, levels } => self.is_one_of(*feature, levels),
            Predicate::Missing { feature } => self.is_missing(*feature),
            Predicate::Any(parts) | Predicate::All(parts) => {
                let parts = parts.iter().map(|part| self.predicate(part)).collect();
                self.chain(if matches!(predicate, Predicate::Any(_)) { Operator::Or } else { Operator::And }, parts)
            }
            Predicate::Not(denied) => {
                let denied = self.predicate(denied);
                self.not(denied)
            }
        }
    }

    fn input(&mut self, input: Input) -> Self::Value {
        match input {
            Input::Number { feature, fill } => {
                let filled = Case { when: self.is_missing(feature), then: self.constant(fill) };
                let cell = self.cell(feature);
                self.cases(vec![filled], cell)
            }
            Input::Level { feature, level } => {
                let when = self.is_one_of(feature, &[level]);
                self.points(1.0, when)
            }
            Input::Missing { feature } => {
                let when = self.is_missing(feature);
                self.points(1.0, when)
            }
        }
    }

    fn points(&mut self, points: f64, when: Self::Value) -> Self::Value {
        let case = Case { when, then: self.plain(points) };
        let none = self.plain(0.0);
        self.cases(vec![case], none)
    }

    fn amount(&mut self, scaled: &Scaled) -> Self::Value {
        let total = self.variable(&scaled.total);
        if scaled.divisor == 1.0 {
            return self.times(scaled.multiplier, total);
        }
        let divisor = self.constant(scaled.divisor);
        self.binary(total, Operator::Divide, divisor)
    }

    fn reaches(&mut self, variable: &str, threshold: f64) -> Self::Value {
        let value = self.variable(variable);
        let threshold = self.plain(threshold);
        self.binary(value, Operator::Compare(Comparison::AtLeast), threshold)
    }

    fn times(&mut self, coefficient: f64, value: Self::Value) -> Self::Value {
        if coefficient == 1.0 {
            return value;
        }
        let coefficient = self.constant(coefficient);
        self.binary(coefficient, Operator::Multiply, value)
    }

    /// Left to right. Only a sum may have no operands.
    fn chain(&mut self, operator: Operator, operands: Vec<Self::Value>) -> Self::Value {
        let chained = operands.into_iter().reduce(|left, right| self.binary(left, operator, right));
        chained.unwrap_or_else(|| self.constant(0.0))
    }
}
