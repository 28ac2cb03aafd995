//! A model as arithmetic that any language has.

use std::collections::HashSet;
use std::rc::Rc;

use crate::model::{Characteristic, Input};
use crate::table::UnknownCells;

#[derive(Clone, Debug)]
pub struct Program {
    /// Each layer may use the cells and the layers before it.
    pub layers: Vec<Vec<Variable>>,
    pub decision: Decision,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub value: Number,
}

/// A value that is never missing.
#[derive(Clone, Debug)]
pub enum Number {
    Constant(f64),
    /// A level has no stand-ins here: `translation` spells them out.
    Input(Input),
    /// 1 if the cell of this feature is among these, and else 0.
    IsAmong(usize, Rc<UnknownCells>),
    Variable(String),
    Times(f64, Box<Number>),
    /// Left to right. With no terms it is zero.
    Sum(Vec<Number>),
    /// The number, or zero if that is more.
    PositivePart(Box<Number>),
    /// The value that goes with the row's attribute in a characteristic. There is one for each attribute.
    Lookup(Rc<Characteristic>, Vec<f64>),
    /// The value of the last stair that `variable` reaches, or else `floor`. The stairs rise by `from`.
    Staircase {
        variable: String,
        floor: f64,
        stairs: Vec<Stair>,
    },
    Derived(Box<Derived>),
}

/// What only `answers` uses, and a network has no neurons for.
#[derive(Clone, Debug)]
pub enum Derived {
    /// The value of the first case whose variable equals its key.
    First {
        cases: Vec<Match>,
        otherwise: Number,
    },
    Quotient(Number, Number),
    /// The greatest or the least of one or more variables.
    Greatest(Vec<String>),
    Least(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Match {
    pub variable: String,
    pub key: Number,
    pub value: Number,
}

#[derive(Clone, Copy, Debug)]
pub struct Stair {
    pub from: f64,
    pub value: f64,
}

/// How the variables give a class, or an amount.
#[derive(Clone, Debug)]
pub enum Decision {
    /// `positive` if the score reaches the threshold.
    Threshold {
        score: String,
        threshold: f64,
        negative: usize,
        positive: usize,
    },
    /// The rival with the greatest value wins, and the first of equals. Each class has one.
    Greatest(Vec<Rival>),
    /// The rival with the least value wins, and the first of equals. Those of one class are neighbours.
    Least(Vec<Rival>),
    Amount(Scaled),
}

/// `multiplier * total / divisor`, of which one or the other is 1.
#[derive(Clone, Debug)]
pub struct Scaled {
    pub total: String,
    pub multiplier: f64,
    pub divisor: f64,
}

#[derive(Clone, Debug)]
pub struct Rival {
    pub variable: String,
    pub class: usize,
}

impl Number {
    pub fn times(coefficient: f64, number: Self) -> Self {
        if coefficient == 1.0 { number } else { Self::Times(coefficient, Box::new(number)) }
    }

    /// The variables that it reads.
    pub fn variables<'a>(&'a self) -> Vec<&'a str> {
        match self {
            Self::Constant(_) | Self::Input(_) | Self::IsAmong(..) | Self::Lookup(..) => Vec::new(),
            Self::Variable(variable) | Self::Staircase { variable, .. } => vec![variable],
            Self::Times(_, number) | Self::PositivePart(number) => number.variables(),
            Self::Sum(terms) => terms.iter().flat_map(Self::variables).collect(),
            Self::Derived(derived) => match &**derived {
                Derived::First { cases, otherwise } => {
                    let of_case = |case: &'a Match| {
                        [vec![case.variable.as_str()], case.key.variables(), case.value.variables()].concat()
                    };
                    cases.iter().flat_map(of_case).chain(otherwise.variables()).collect()
                }
                Derived::Quotient(above, below) => [above.variables(), below.variables()].concat(),
                Derived::Greatest(names) | Derived::Least(names) => names.iter().map(String::as_str).collect(),
            },
        }
    }
}

impl From<Derived> for Number {
    fn from(derived: Derived) -> Self {
        Self::Derived(Box::new(derived))
    }
}

impl Decision {
    pub fn variables(&self) -> Vec<&str> {
        match self {
            Self::Threshold { score, .. } | Self::Amount(Scaled { total: score, .. }) => vec![score],
            Self::Greatest(rivals) | Self::Least(rivals) => {
                rivals.iter().map(|rival| rival.variable.as_str()).collect()
            }
        }
    }
}

impl Program {
    /// The layers, with only these variables and those that they read.
    pub fn layers_for<'a>(&'a self, wanted: impl IntoIterator<Item = &'a str>) -> Vec<Vec<&'a Variable>> {
        let mut wanted: HashSet<&str> = wanted.into_iter().collect();
        let mut layers = Vec::new();
        for layer in self.layers.iter().rev() {
            let kept: Vec<&Variable> =
                layer.iter().filter(|variable| wanted.contains(variable.name.as_str())).collect();
            wanted.extend(kept.iter().flat_map(|variable| variable.value.variables()));
            layers.splice(..0, Some(kept).filter(|kept| !kept.is_empty()));
        }
        layers
    }

    /// The same arithmetic with no sum of more than `most` terms. A long one is carried on from layer to layer.
    pub fn with_sums_of_at_most(self, most: usize) -> Self {
        let mut layers = Vec::new();
        for mut layer in self.layers {
            for part in 1.. {
                let starts: Vec<Variable> =
                    layer.iter_mut().filter_map(|variable| variable.split_off_start(most, part)).collect();
                if starts.is_empty() {
                    break;
                }
                layers.push(starts);
            }
            layers.push(layer);
        }
        Self { layers, ..self }
    }
}

impl Variable {
    /// If it is a sum of more than `most` terms: the first of them as a variable, which takes their place.
    fn split_off_start(&mut self, most: usize, part: usize) -> Option<Self> {
        let Number::Sum(terms) = &mut self.value else { return None };
        (terms.len() > most).then(|| {
            let name = format!("{}_part_{part}", self.name);
            let start = terms.splice(..most, [Number::Variable(name.clone())]).collect();
            Self { name, value: Number::Sum(start) }
        })
    }
}
