//! The few operations that a language must spell, and a program's expressions in terms of them.

use super::program::{Derived, Match, Number, Scaled, Stair};
use crate::model::{Characteristic, Comparison, Edge, Input, Span, Term};
use crate::table::UnknownCells;

const MOST_EDGES_IN_A_ROW: usize = 64;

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
    Equal,
}

pub trait Language {
    /// A piece of text, or a node of a graph.
    type Value;

    fn constant(&mut self, value: f64) -> Self::Value;
    /// A number feature's cell. If it is missing, so is every sum and product with it.
    fn cell(&mut self, feature: usize) -> Self::Value;
    fn variable(&mut self, name: &str) -> Self::Value;
    fn binary(&mut self, left: Self::Value, operator: Operator, right: Self::Value) -> Self::Value;
    /// The greatest or the least of two or more values.
    fn extreme(&mut self, values: Vec<Self::Value>, is_greatest: bool) -> Self::Value;
    /// The first case that holds, of one or more.
    fn cases(&mut self, cases: Vec<Case<Self::Value>>, otherwise: Self::Value) -> Self::Value;
    fn is_missing(&mut self, feature: usize) -> Self::Value;
    fn is_one_of(&mut self, feature: usize, levels: &[usize]) -> Self::Value;

    /// A constant that is only compared or added, and so need not be a double if it is whole.
    fn plain(&mut self, value: f64) -> Self::Value {
        self.constant(value)
    }

    fn number(&mut self, number: &Number) -> Self::Value {
        match number {
            Number::Constant(value) => self.plain(*value),
            Number::Input(input) => self.input(*input),
            Number::IsAmong(feature, cells) => self.is_among(*feature, cells),
            Number::Variable(name) => self.variable(name),
            Number::Times(coefficient, number) => {
                let value = self.number(number);
                self.times(*coefficient, value)
            }
            Number::Sum(terms) => {
                let terms = terms.iter().map(|term| self.number(term)).collect();
                self.sum(terms)
            }
            Number::PositivePart(number) => {
                let values = vec![self.number(number), self.plain(0.0)];
                self.extreme(values, true)
            }
            Number::Lookup(characteristic, values) => self.lookup(characteristic, values),
            Number::Staircase { floor, stairs, .. } if stairs.is_empty() => self.plain(*floor),
            Number::Staircase { variable, floor, stairs } => self.staircase(variable, *floor, stairs),
            Number::Derived(derived) => self.derived(derived),
        }
    }

    /// A step function of a variable, with one or more stairs.
    fn staircase(&mut self, variable: &str, floor: f64, stairs: &[Stair]) -> Self::Value {
        let case = |stair: &Stair| Case { when: self.reaches(variable, stair.from), then: self.plain(stair.value) };
        let cases = stairs.iter().rev().map(case).collect();
        let floor = self.plain(floor);
        self.cases(cases, floor)
    }

    fn derived(&mut self, derived: &Derived) -> Self::Value {
        match derived {
            Derived::First { cases, otherwise } => {
                let case = |Match { variable, key, value }: &Match| {
                    let [variable, key] = [self.variable(variable), self.number(key)];
                    Case { when: self.binary(variable, Operator::Equal, key), then: self.number(value) }
                };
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

    fn lookup(&mut self, characteristic: &Characteristic, values: &[f64]) -> Self::Value {
        let mut cases = Vec::new();
        for feature in characteristic.features() {
            cases.push(Case { when: self.is_missing(feature), then: self.plain(values[characteristic.blank()]) });
        }
        for code in characteristic.codes() {
            let [cell, value] = [self.cell(code.feature), self.plain(code.value)];
            cases.push(Case {
                when: self.binary(cell, Operator::Equal, value),
                then: self.plain(values[code.attribute]),
            });
        }
        if let Some(lowest) = characteristic.lowest_range() {
            let edges = characteristic.edges().map(|(_, edge)| edge).collect::<Vec<_>>();
            return self.ranges(cases, characteristic.terms(), &edges, &values[lowest..=lowest + edges.len()]);
        }
        for (attribute, &value) in characteristic.attributes.iter().zip(values) {
            if let Span::Levels(levels) = &attribute.span {
                let when = self.is_one_of(characteristic.terms()[0].feature, levels);
                cases.push(Case { when, then: self.plain(value) });
            }
        }
        let unknown = self.plain(values[characteristic.unknown()]);
        self.cases(cases, unknown)
    }

    /// The value of the range that a sum lies in, unless one of `cases` holds. `values` has one more than `edges`.
    /// A long list is halved first, since some languages nest one level deeper for each case.
    fn ranges(
        &mut self,
        mut cases: Vec<Case<Self::Value>>,
        terms: &[Term],
        edges: &[Edge],
        values: &[f64],
    ) -> Self::Value {
        if edges.len() > MOST_EDGES_IN_A_ROW {
            let middle = edges.len() / 2;
            let lower = self.ranges(Vec::new(), terms, &edges[..middle], &values[..=middle]);
            cases.push(Case { when: self.is_below(terms, edges[middle]), then: lower });
            let upper = self.ranges(Vec::new(), terms, &edges[middle + 1..], &values[middle + 1..]);
            return self.cases(cases, upper);
        }
        for (&edge, &value) in edges.iter().zip(values) {
            cases.push(Case { when: self.is_below(terms, edge), then: self.plain(value) });
        }
        let highest = self.plain(values[edges.len()]);
        self.cases(cases, highest)
    }

    fn is_below(&mut self, terms: &[Term], edge: Edge) -> Self::Value {
        let [sum, threshold] = [self.weighted_sum(terms), self.plain(edge.at)];
        self.binary(sum, Operator::Compare(edge.comparison().opposite()), threshold)
    }

    fn weighted_sum(&mut self, terms: &[Term]) -> Self::Value {
        let products = terms.iter().map(|term| {
            let cell = self.cell(term.feature);
            self.times(term.coefficient, cell)
        });
        let products = products.collect();
        self.sum(products)
    }

    fn input(&mut self, input: Input) -> Self::Value {
        match input {
            Input::Number { feature, fill } => {
                let filled = Case { when: self.is_missing(feature), then: self.constant(fill) };
                let cell = self.cell(feature);
                self.cases(vec![filled], cell)
            }
            Input::Level { feature, level, .. } => {
                let when = self.is_one_of(feature, &[level]);
                self.points(1.0, when)
            }
            Input::Missing { feature } => {
                let when = self.is_missing(feature);
                self.points(1.0, when)
            }
        }
    }

    /// 1 or 0.
    fn is_among(&mut self, feature: usize, cells: &UnknownCells) -> Self::Value {
        let mut cases = vec![Case { when: self.is_missing(feature), then: self.plain(f64::from(cells.blank)) }];
        for &code in &cells.codes {
            let [cell, code] = [self.cell(feature), self.plain(code)];
            cases.push(Case { when: self.binary(cell, Operator::Equal, code), then: self.plain(1.0) });
        }
        if let Some(known) = cells.known_levels.as_ref().filter(|known| !known.is_empty()) {
            cases.push(Case { when: self.is_one_of(feature, known), then: self.plain(0.0) });
        }
        let otherwise = self.plain(f64::from(cells.known_levels.is_some()));
        self.cases(cases, otherwise)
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

    /// Left to right.
    fn sum(&mut self, terms: Vec<Self::Value>) -> Self::Value {
        let sum = terms.into_iter().reduce(|left, right| self.binary(left, Operator::Add, right));
        sum.unwrap_or_else(|| self.constant(0.0))
    }
}
