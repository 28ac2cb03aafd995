//! Single neurons stacked into dense layers, and the forward pass through those.

use foldhash::HashMap;
use itertools::Itertools;
use ndarray::{Array1, Array2};

use super::affine::{Affine, Unit};
use super::neurons::{Activation, Neurons, check_size};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::Input;
use crate::render::export::program::{Decision, Program};

pub enum Layer {
    /// `activation(weights · x + biases)`, with a row of weights for each output.
    Dense { weights: Array2<f64>, biases: Array1<f64>, activation: Activation },
    /// The greatest value of each group of inputs.
    Max { groups: Vec<Vec<usize>> },
}

pub struct Network {
    pub inputs: Vec<Input>,
    pub layers: Vec<Layer>,
    /// The class that each output stands for. The greatest output wins, and the first of equals.
    pub classes: Vec<usize>,
}

impl Network {
    pub fn new(program: &Program) -> Result<Self, Refusal> {
        let neurons = Neurons::new(program)?;
        let mut layers = stacked(&neurons)?;
        let mut classes = neurons.outputs.iter().map(|output| output.class).collect_vec();
        if matches!(program.decision, Decision::Least(_)) {
            classes.dedup();
            let members = |&class: &usize| neurons.outputs.iter().positions(|output| output.class == class).collect();
            layers.push(Layer::Max { groups: classes.iter().map(members).collect() });
        }
        Ok(Self { inputs: neurons.inputs, layers, classes })
    }

    /// The outputs before the softmax, for the values of `inputs`.
    pub fn logits(&self, inputs: Array1<f64>) -> Array1<f64> {
        self.layers.iter().fold(inputs, |values, layer| match layer {
            Layer::Dense { weights, biases, activation } => {
                (weights.dot(&values) + biases).mapv(|sum| match activation {
                    Activation::Identity => sum,
                    Activation::Relu => sum.max(0.0),
                    Activation::Step => f64::from(sum >= 0.0),
                })
            }
            Layer::Max { groups } => {
                groups.iter().map(|group| group.iter().map(|&index| values[index]).fold(f64::MIN, f64::max)).collect()
            }
        })
    }

    pub fn softmax(logits: &Array1<f64>) -> Array1<f64> {
        let greatest = logits.fold(f64::MIN, |greatest, logit| greatest.max(*logit));
        let raised = logits.mapv(|logit| (logit - greatest).exp());
        &raised / raised.sum()
    }
}

/// Each layer takes the neurons of one activation whose units are at hand, and carries along the
/// units that are still needed after it.
fn stacked(neurons: &Neurons) -> Result<Vec<Layer>, Refusal> {
    let mut layers = Vec::new();
    let mut weights = 0;
    let mut add_layer = |sums: &[Affine], columns: &HashMap<Unit, usize>, activation| {
        weights += sums.len() * columns.len();
        check_size(weights).map(|()| layers.push(dense(sums, columns, activation)))
    };
    let mut columns = numbered((0..neurons.inputs.len()).map(Unit::Input));
    let mut waiting = (0..neurons.hidden.len()).collect_vec();
    while let Some(&first) = waiting.first() {
        let activation = neurons.hidden[first].activation;
        let is_ready = |&index: &usize| {
            let neuron = &neurons.hidden[index];
            neuron.activation == activation && neuron.sum.units().all(|unit| columns.contains_key(&unit))
        };
        let (ready, later): (Vec<usize>, Vec<usize>) = waiting.into_iter().partition(is_ready);
        let readers = later.iter().map(|&index| &neurons.hidden[index].sum);
        let needed = readers.chain(neurons.outputs.iter().map(|output| &output.sum)).flat_map(Affine::units);
        let carried = needed.filter(|unit| columns.contains_key(unit)).sorted().dedup().collect_vec();

        let mut sums = ready.iter().map(|&index| neurons.hidden[index].sum.clone()).collect_vec();
        for &unit in &carried {
            sums.push(carrying(neurons, unit, activation)?);
        }
        add_layer(&sums, &columns, activation)?;
        columns = numbered(ready.into_iter().map(Unit::Neuron).chain(carried));
        waiting = later;
    }
    let outputs = neurons.outputs.iter().map(|output| output.sum.clone()).collect_vec();
    add_layer(&outputs, &columns, Activation::Identity)?;
    Ok(layers)
}

fn numbered(units: impl Iterator<Item = Unit>) -> HashMap<Unit, usize> {
    units.zip(0..).collect()
}

/// The sum that `activation` turns back into the unit.
fn carrying(neurons: &Neurons, unit: Unit, activation: Activation) -> Result<Affine, Refusal> {
    match activation {
        Activation::Identity => Ok(Affine::from_unit(unit)),
        Activation::Relu if neurons.is_binary(unit) => Ok(Affine::from_unit(unit)),
        Activation::Step if neurons.is_binary(unit) => Ok(Affine::from_unit(unit) + -0.5),
        Activation::Relu | Activation::Step => Err(Refusal::new(
            ErrorCode::InvalidParameter,
            "format: this model is no stack of layers with one activation each. Use another format.",
        )),
    }
}

fn dense(sums: &[Affine], columns: &HashMap<Unit, usize>, activation: Activation) -> Layer {
    let mut weights = Array2::zeros((sums.len(), columns.len()));
    for (row, sum) in sums.iter().enumerate() {
        sum.weights.iter().for_each(|(unit, weight)| weights[(row, columns[unit])] += weight);
    }
    // Adding zero keeps a bias from printing as -0.
    Layer::Dense { weights, biases: sums.iter().map(|sum| sum.bias + 0.0).collect(), activation }
}
