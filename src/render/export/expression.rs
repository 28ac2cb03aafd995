//! Text that knows how tightly it binds, and so gets parentheses exactly where it needs them.

use std::fmt;

use super::language::Operator;

/// From the loosest to the tightest. SQL and Python agree on this order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Precedence {
    Conditional,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

pub struct Expression {
    text: String,
    precedence: Precedence,
}

/// A language's words for the operators that SQL and Python spell differently.
pub struct Connectives {
    pub and: &'static str,
    pub or: &'static str,
    pub equal: &'static str,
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
    /// since sums of doubles depend on their order.
    pub fn infix(self, operator: Operator, right: Self, connectives: Connectives) -> Self {
        let (symbol, precedence) = match operator {
            Operator::Multiply => ("*", Precedence::Product),
            Operator::Divide => ("/", Precedence::Product),
            Operator::Add => ("+", Precedence::Sum),
            Operator::Compare(comparison) => (comparison.symbol(), Precedence::Comparison),
            Operator::AtMost => ("<=", Precedence::Comparison),
            Operator::Equal => (connectives.equal, Precedence::Comparison),
            Operator::And => (connectives.and, Precedence::And),
            Operator::Or => (connectives.or, Precedence::Or),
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
