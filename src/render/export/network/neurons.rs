//! A program as single neurons, each of which reads inputs and earlier neurons.

use std::rc::Rc;

use foldhash::HashMap;
use itertools::Itertools;

use super::affine::{Affine, Unit};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Characteristic, Input, Span};
use crate::render::export::program::{Decision, Number, Program, Variable};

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
    /// For each characteristic that was looked up: 1 or 0 for each of its attributes.
    memberships: HashMap<*const Characteristic, Vec<Affine>>,
    /// A count of the weights so far.
    weights: usize,
}

pub struct Output {
    pub sum: Affine,
    pub class: usize,
}

impl Neurons {
    pub fn new(program: &Program) -> Result<Self, Refusal> {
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
        Affine::from_unit(Unit::Input(index))
    }

    fn neuron(&mut self, sum: Affine, activation: Activation) -> Affine {
        self.weights += sum.weights.len();
        // Past the limit nothing more is kept, and the network is refused in the end.
        let sum = if self.weights > MOST_WEIGHTS { Affine::default() } else { sum };
        self.hidden.push(Neuron { sum, activation });
        Affine::from_unit(Unit::Neuron(self.hidden.len() - 1))
    }

    fn number(&mut self, number: &Number) -> Affine {
        match number {
            Number::Constant(value) => Affine::constant(*value),
            Number::Input(input) => self.input(*input),
            // A network refuses no row, so this only asks whether a level is new.
            Number::IsAmong(feature, cells) => {
                let known = cells.known_levels.iter().flatten().map(|&level| Input::level(*feature, level));
                let others = known.chain([Input::Missing { feature: *feature }]);
                others.fold(Affine::constant(1.0), |rest, input| rest + self.input(input) * -1.0)
            }
            Number::Variable(name) => self.variables[name].clone(),
            Number::Times(coefficient, number) => self.number(number) * *coefficient,
            Number::Sum(terms) => terms.iter().fold(Affine::default(), |sum, term| sum + self.number(term)),
            Number::PositivePart(number) => {
                let sum = self.number(number);
                self.neuron(sum, Activation::Relu)
            }
            Number::Lookup(characteristic, values) => self.lookup(characteristic, values),
            Number::Derived(_) => unreachable!("a network is made from `translation` alone"),
            Number::Staircase { variable, floor, stairs } => {
                let mut sum = Affine::constant(*floor);
                let mut below = *floor;
                for stair in stairs {
                    let is_reached = self.neuron(self.variables[variable].clone() + -stair.from, Activation::Step);
                    sum += is_reached * (stair.value - below);
                    below = stair.value;
                }
                sum
            }
        }
    }

    fn lookup(&mut self, characteristic: &Rc<Characteristic>, values: &[f64]) -> Affine {
        let key = Rc::as_ptr(characteristic);
        if !self.memberships.contains_key(&key) {
            let memberships = match characteristic.lowest_range() {
                Some(lowest) => self.range_memberships(characteristic, lowest),
                None => self.level_memberships(characteristic),
            };
            self.memberships.insert(key, memberships);
        }
        let each = self.memberships[&key].iter().zip(values);
        let sum = each.fold(Affine::default(), |sum, (membership, &value)| sum + membership.clone() * value);
        self.weights += sum.weights.len();
        if self.weights > MOST_WEIGHTS { Affine::default() } else { sum }
    }

    /// For each attribute of a category: 1 where a row has it, and else 0.
    fn level_memberships(&mut self, characteristic: &Characteristic) -> Vec<Affine> {
        let feature = characteristic.terms()[0].feature;
        let mut memberships = Vec::new();
        for attribute in &characteristic.attributes[..characteristic.unknown()] {
            let inputs = match &attribute.span {
                Span::Levels(levels) => levels.iter().map(|&level| Input::level(feature, level)).collect(),
                _ => vec![Input::Missing { feature }],
            };
            let sum = inputs.into_iter().fold(Affine::default(), |sum, input| sum + self.input(input));
            memberships.push(self.neuron(sum + -0.5, Activation::Step));
        }
        let unknown = memberships.iter().fold(Affine::constant(1.0), |rest, listed| rest + listed.clone() * -1.0);
        memberships.push(unknown);
        memberships
    }

    /// The same for a number or a sum. Each boundary is one threshold neuron.
    ///
    /// A missing number enters as 0, and a special value as itself, so both first land in some range. For a single
    /// column that range is known, and they are moved from it to their own attribute. For a sum it is not, so a second
    /// layer switches its thresholds off.
    fn range_memberships(&mut self, characteristic: &Characteristic, lowest: usize) -> Vec<Affine> {
        let terms = characteristic.terms();
        let mut sum = Affine::default();
        // Each neuron that detects a blank or a code, with that cell's value and its attribute.
        let mut gaps = Vec::new();
        for term in terms {
            sum += self.input(Input::Number { feature: term.feature, fill: 0.0 }) * term.coefficient;
            let is_missing = self.input(Input::Missing { feature: term.feature });
            let is_missing = self.neuron(is_missing + -0.5, Activation::Step);
            gaps.push((is_missing.clone(), 0.0, characteristic.blank()));
            for code in characteristic.codes().iter().filter(|code| code.feature == term.feature) {
                let distance = self.input(Input::Number { feature: code.feature, fill: 0.0 }) + -code.value;
                let sides =
                    self.neuron(distance.clone(), Activation::Step) + self.neuron(distance * -1.0, Activation::Step);
                let is_code = sides + -1.0 + is_missing.clone() * -f64::from(code.value == 0.0);
                gaps.push((is_code, code.value, code.attribute));
            }
        }
        let mut reached = vec![Affine::constant(1.0)];
        for (_, edge) in characteristic.edges() {
            let distance = sum.clone() + -edge.at;
            reached.push(match edge.is_over {
                true => self.neuron(distance * -1.0, Activation::Step) * -1.0 + 1.0,
                false => self.neuron(distance, Activation::Step),
            });
        }
        let mut memberships = vec![Affine::default(); characteristic.attributes.len()];
        if let [term] = terms {
            for (is_gap, value, attribute) in gaps {
                let range = characteristic.range_of(term.coefficient * value).unwrap_or(lowest);
                memberships[range] += is_gap.clone() * -1.0;
                memberships[attribute] += is_gap;
            }
        } else {
            let count = gaps.into_iter().fold(Affine::default(), |count, (is_gap, ..)| count + is_gap);
            let switched = |is_reached: Affine| self.neuron(is_reached + count.clone() * -1.0 + -0.5, Activation::Step);
            reached = reached.into_iter().map(switched).collect();
            memberships[characteristic.blank()] = reached[0].clone() * -1.0 + 1.0;
        }
        for (index, is_reached) in reached.iter().enumerate() {
            let next = reached.get(index + 1).cloned().unwrap_or_default();
            memberships[lowest + index] += is_reached.clone() + next * -1.0;
        }
        memberships
    }
}
