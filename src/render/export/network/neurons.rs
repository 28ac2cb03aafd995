//! A program as single neurons, each of which reads inputs and earlier neurons.

use std::ops::{Add, Mul};

use foldhash::HashMap;
use itertools::Itertools;

use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Comparison, Input, Term};
use crate::render::export::program::{Decision, Number, Predicate, Program, Variable};

/// Dense layers grow with the square of a model's size. So many weights are about 10 MB of JSON.
const MOST_WEIGHTS: usize = 2_500_000;

pub fn check_size(weights: usize) -> Result<(), Refusal> {
    if weights <= MOST_WEIGHTS {
        return Ok(());
    }
    let detail = format!("As a network, this model has more than {MOST_WEIGHTS} weights. Use another format.");
    Err(Refusal::new(ErrorCode::ExportTooLarge, detail))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    Identity,
    Relu,
    /// 1 from zero up, else 0.
    Step,
}

/// An index into the inputs, or into the neurons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unit {
    Input(usize),
    Neuron(usize),
}

/// A weighted sum of units, plus a bias.
#[derive(Clone, Debug, Default)]
pub struct Affine {
    pub weights: Vec<(Unit, f64)>,
    pub bias: f64,
}

pub struct Neuron {
    pub sum: Affine,
    pub activation: Activation,
}

#[derive(Default)]
pub struct Neurons {
    pub inputs: Vec<Input>,
    pub hidden: Vec<Neuron>,
    /// The greatest wins, and the first of equals.
    pub outputs: Vec<Output>,
    /// Where each feature's inputs are.
    inputs_by_feature: HashMap<usize, Vec<usize>>,
    variables: HashMap<String, Affine>,
    /// Of all hidden neurons.
    weights: usize,
}

pub struct Output {
    pub sum: Affine,
    pub class: usize,
}

impl Affine {
    pub fn of(unit: Unit) -> Self {
        Self { weights: vec![(unit, 1.0)], bias: 0.0 }
    }

    fn constant(bias: f64) -> Self {
        Self { weights: Vec::new(), bias }
    }

    pub fn units(&self) -> impl Iterator<Item = Unit> {
        self.weights.iter().map(|&(unit, _)| unit)
    }

    fn as_unit(&self) -> Option<Unit> {
        if let ([(unit, 1.0)], 0.0) = (&self.weights[..], self.bias) { Some(*unit) } else { None }
    }
}

impl Add for Affine {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.weights.extend(other.weights);
        Self { bias: self.bias + other.bias, ..self }
    }
}

impl Add<f64> for Affine {
    type Output = Self;

    fn add(self, bias: f64) -> Self {
        Self { bias: self.bias + bias, ..self }
    }
}

impl Mul<f64> for Affine {
    type Output = Self;

    fn mul(mut self, factor: f64) -> Self {
        self.weights.iter_mut().for_each(|(_, weight)| *weight *= factor);
        Self { bias: self.bias * factor, ..self }
    }
}

impl Neurons {
    pub fn of(program: &Program) -> Result<Self, Refusal> {
        let mut neurons = Self::default();
        for (index, layer) in program.layers.iter().enumerate() {
            neurons.add_variables(layer, index + 1 < program.layers.len());
        }
        neurons.outputs = neurons.decision(&program.decision);
        check_size(neurons.weights).map(|()| neurons)
    }

    /// Whether the unit is always 0 or 1.
    pub fn is_binary(&self, unit: Unit) -> bool {
        match unit {
            Unit::Input(index) => self.inputs[index].is_indicator(),
            Unit::Neuron(index) => self.hidden[index].activation == Activation::Step,
        }
    }

    /// A variable is folded into the neurons that read it. Formulas over the inputs get neurons of
    /// their own if a later layer reads them, which would otherwise repeat them many times.
    fn add_variables(&mut self, layer: &[Variable], is_read_later: bool) {
        let values = layer.iter().map(|variable| self.number(&variable.value)).collect_vec();
        let is_formula =
            |value: &Affine| value.as_unit().is_none() && value.units().any(|unit| matches!(unit, Unit::Input(_)));
        let needs_neurons = is_read_later && values.iter().any(is_formula);
        for (variable, value) in layer.iter().zip(values) {
            let value = if needs_neurons { self.neuron(value, Activation::Identity) } else { value };
            self.variables.insert(variable.name.clone(), value);
        }
    }

    fn decision(&mut self, decision: &Decision) -> Vec<Output> {
        let (rivals, sign) = match decision {
            Decision::Greatest(rivals) => (rivals, 1.0),
            Decision::Least(rivals) => (rivals, -1.0),
            Decision::Amount(scaled) => return vec![Output { sum: self.variables[&scaled.total].clone(), class: 0 }],
            Decision::Threshold { score, threshold, negative, positive } => {
                let (score, least) = self.as_whole_number(self.variables[score].clone(), *threshold);
                let bar = Affine::constant(least - 0.5);
                return vec![Output { sum: bar, class: *negative }, Output { sum: score, class: *positive }];
            }
        };
        rivals
            .iter()
            .map(|rival| Output { sum: self.variables[&rival.variable].clone() * sign, class: rival.class })
            .collect()
    }

    /// A whole number and its least value where `score` reaches `threshold`, so that no two outputs tie.
    /// A total of points is such a number already.
    fn as_whole_number(&mut self, score: Affine, threshold: f64) -> (Affine, f64) {
        let is_points = |&(unit, weight): &(Unit, f64)| {
            matches!(unit, Unit::Neuron(_)) && self.is_binary(unit) && weight.fract() == 0.0
        };
        if score.weights.iter().all(is_points) && score.bias.fract() == 0.0 {
            (score, threshold.ceil())
        } else {
            (self.neuron(score + -threshold, Activation::Step), 1.0)
        }
    }

    fn input(&mut self, input: Input) -> Affine {
        let known = self.inputs_by_feature.entry(input.feature()).or_default();
        let index = known.iter().copied().find(|&index| self.inputs[index] == input).unwrap_or_else(|| {
            known.push(self.inputs.len());
            self.inputs.push(input);
            self.inputs.len() - 1
        });
        Affine::of(Unit::Input(index))
    }

    fn neuron(&mut self, sum: Affine, activation: Activation) -> Affine {
        self.weights += sum.weights.len();
        // Past the limit nothing more is kept, and the network is refused in the end.
        let sum = if self.weights > MOST_WEIGHTS { Affine::default() } else { sum };
        self.hidden.push(Neuron { sum, activation });
        Affine::of(Unit::Neuron(self.hidden.len() - 1))
    }

    fn number(&mut self, number: &Number) -> Affine {
        match number {
            Number::Constant(value) => Affine::constant(*value),
            Number::Input(input) => self.input(*input),
            Number::Variable(name) => self.variables[name].clone(),
            Number::Times(coefficient, number) => self.number(number) * *coefficient,
            Number::Sum(terms) => terms.iter().fold(Affine::default(), |sum, term| sum + self.number(term)),
            Number::PositivePart(number) => {
                let sum = self.number(number);
                self.neuron(sum, Activation::Relu)
            }
            Number::Points(points, predicate) => {
                let truth = self.truth(predicate, &[]);
                let is_neuron = matches!(truth.as_unit(), Some(Unit::Neuron(_)));
                (if is_neuron { truth } else { self.neuron(truth + -0.5, Activation::Step) }) * *points
            }
            Number::Derived(_) => unreachable!("a network is made from `translation` alone"),
            Number::Staircase { variable, floor, stairs } => {
                let mut sum = Affine::constant(*floor);
                let mut below = *floor;
                for stair in stairs {
                    let is_reached = self.neuron(self.variables[variable].clone() + -stair.from, Activation::Step);
                    sum = sum + is_reached * (stair.value - below);
                    below = stair.value;
                }
                sum
            }
        }
    }

    /// 1 where the predicate holds, else 0. Where a `settled` feature is missing, it may be either.
    fn truth(&mut self, predicate: &Predicate, settled: &[usize]) -> Affine {
        match predicate {
            Predicate::Compare { terms, comparison, threshold } => {
                let compared = self.compared(terms, *comparison, *threshold);
                let unsettled = terms.iter().filter(|term| !settled.contains(&term.feature));
                let is_present = |term: &Term| Predicate::Not(Box::new(Predicate::Missing { feature: term.feature }));
                let present = unsettled.map(is_present).collect_vec();
                if present.is_empty() {
                    return compared;
                }
                let are_present = self.truth(&Predicate::All(present), &[]);
                self.neuron(compared + are_present + -1.5, Activation::Step)
            }
            Predicate::OneOf { feature, levels } => levels
                .iter()
                .unique()
                .fold(Affine::default(), |sum, &level| sum + self.input(Input::Level { feature: *feature, level })),
            Predicate::Missing { feature } => self.input(Input::Missing { feature: *feature }),
            Predicate::Any(parts) => {
                // Where one part says that a feature is missing, the other parts make no difference.
                let named = parts.iter().filter_map(|part| match part {
                    Predicate::Missing { feature } => Some(*feature),
                    _ => None,
                });
                self.at_least(1, parts, &named.chain(settled.iter().copied()).collect_vec())
            }
            Predicate::All(parts) => self.at_least(parts.len(), parts, settled),
            Predicate::Not(denied) => self.truth(denied, settled) * -1.0 + 1.0,
        }
    }

    /// A missing cell counts as 0 here.
    fn compared(&mut self, terms: &[Term], comparison: Comparison, threshold: f64) -> Affine {
        let sum = terms.iter().fold(Affine::constant(-threshold), |sum, term| {
            sum + self.input(Input::Number { feature: term.feature, fill: 0.0 }) * term.coefficient
        });
        let is_reached = self.neuron(sum, Activation::Step);
        if comparison == Comparison::AtLeast { is_reached } else { is_reached * -1.0 + 1.0 }
    }

    fn at_least(&mut self, count: usize, parts: &[Predicate], settled: &[usize]) -> Affine {
        let sum = parts.iter().fold(Affine::default(), |sum, part| sum + self.truth(part, settled));
        self.neuron(sum + (0.5 - count as f64), Activation::Step)
    }
}
