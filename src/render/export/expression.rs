//! Text that knows how tightly it binds, and so gets parentheses exactly where it needs them.

use std::fmt;

use super::language::Operator;

/// From the loosest to the tightest. SQL and Python agree on this order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Precedence {
    Conditional,
    Comparison,
    Sum,
    Product,
    Atom,
}

pub struct Expression {
    text: String,
    precedence: Precedence,
}

impl Expression {
    pub fn new(precedence: Precedence, text: String) -> Self {
        Self { text, precedence }
    }

    /// A name, a literal, a call, or anything else that brackets itself.
    pub fn atom(text: String) -> Self {
        Self::new(Precedence::Atom, text)
    }

    /// The text, for a place inside an expression of `precedence`.
    pub fn inside(self, precedence: Precedence) -> String {
        if self.precedence > precedence { self.text } else { format!("({})", self.text) }
    }

    /// Operators group to the left. A right operand of equal precedence keeps its parentheses,
    /// since sums of doubles depend on their order. `equal` is the language's sign for equality.
    pub fn infix(self, operator: Operator, right: Self, equal: &'static str) -> Self {
        let (symbol, precedence) = match operator {
            Operator::Multiply => ("*", Precedence::Product),
            Operator::Divide => ("/", Precedence::Product),
            Operator::Add => ("+", Precedence::Sum),
            Operator::Compare(comparison) => (comparison.symbol(), Precedence::Comparison),
            Operator::Equal => (equal, Precedence::Comparison),
        };
        let mut text = if self.precedence == precedence { self.text } else { self.inside(precedence) };
        text.extend([" ", symbol, " ", &right.inside(precedence)]);
        Self { text, precedence }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
