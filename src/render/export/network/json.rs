//! A model's network as JSON.

use serde::Serialize;
use utoipa::ToSchema;

use super::layers::{Layer, Network};
use super::neurons::Activation;
use super::tables::add_table;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Definition, Unit};
use crate::render::export::program::Decision;
use crate::render::export::translation::program_of;
use crate::render::json::{NamedInput, named_input};

/// Work out `inputs` from a row, and pass them through `layers`. The label is the entry of `outputs`
/// at the greatest value before the softmax, and the first of equals. For an amount or a rate, the last layer is `scale`,
/// and its one output is the value. For a time to an event that layer gives the risk by each horizon in `outputs`.
#[derive(Serialize, ToSchema)]
#[schema(as = Network)]
pub struct NetworkJson {
    inputs: Vec<NamedInput>,
    layers: Vec<NetworkLayer>,
    outputs: Vec<String>,
    example: NetworkExample,
}

#[derive(Default, Serialize, ToSchema)]
struct NetworkLayer {
    /// `dense`: activation(weights · x + biases). `max`: the greatest of each group. `softmax`.
    /// `scale`: multiplier · x / divisor.
    #[serde(rename = "type")]
    kind: &'static str,
    /// A row for each output.
    #[serde(skip_serializing_if = "Option::is_none")]
    weights: Option<Vec<Vec<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    biases: Option<Vec<f64>>,
    /// `identity`, `relu`, or `step`, which is 1 from zero up.
    #[serde(skip_serializing_if = "Option::is_none")]
    activation: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<Vec<usize>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    multiplier: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    divisor: Option<f64>,
}

/// One forward pass, to check another implementation against.
#[derive(Serialize, ToSchema)]
struct NetworkExample {
    inputs: Vec<f64>,
    logits: Vec<f64>,
    softmax: Vec<f64>,
}

pub fn network_json(model: &Definition) -> Result<NetworkJson, Refusal> {
    if model.refuses_unknown() {
        let detail = "format: a network answers every row, so it cannot follow the model's `unknown`, which is \
            \"refuse\". Use another format, or adjust the model.";
        return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
    }
    let mut program = program_of(model);
    let unit = add_table(model, &mut program)?;
    let network = Network::new(&program)?;
    let layers = network.layers.iter().map(|layer| match layer {
        Layer::Dense { weights, biases, activation } => NetworkLayer {
            kind: "dense",
            weights: Some(weights.outer_iter().map(|row| row.to_vec()).collect()),
            biases: Some(biases.to_vec()),
            activation: Some(match activation {
                Activation::Identity => "identity",
                Activation::Relu => "relu",
                Activation::Step => "step",
            }),
            ..NetworkLayer::default()
        },
        Layer::Max { groups } => NetworkLayer { kind: "max", groups: Some(groups.clone()), ..NetworkLayer::default() },
    });
    let central = |feature: usize| model.features[feature].range.map_or(0.0, |[least, most]| least.midpoint(most));
    let inputs: Vec<f64> = network.inputs.iter().map(|input| input.value(central(input.feature()))).collect();
    let logits = network.logits(inputs.clone().into());
    let ratio = match &program.decision {
        Decision::Amount(scaled) => Some([scaled.multiplier, scaled.divisor]),
        _ => unit.map(Unit::ratio),
    };
    let (last, outputs) = match ratio {
        Some([multiplier, divisor]) => {
            let scale = NetworkLayer {
                kind: "scale",
                multiplier: Some(multiplier),
                divisor: Some(divisor),
                ..NetworkLayer::default()
            };
            let horizons = model.target.probability_names();
            (scale, if horizons.is_empty() { vec![model.target_column.clone()] } else { horizons })
        }
        None => (
            NetworkLayer { kind: "softmax", ..NetworkLayer::default() },
            network.classes.iter().map(|&class| model.classes()[class].clone()).collect(),
        ),
    };
    let softmax = if last.kind == "softmax" { Network::softmax(&logits).to_vec() } else { Vec::new() };
    Ok(NetworkJson {
        inputs: network.inputs.iter().map(|&input| named_input(model, input)).collect(),
        layers: layers.chain([last]).collect(),
        outputs,
        example: NetworkExample { inputs, softmax, logits: logits.to_vec() },
    })
}
