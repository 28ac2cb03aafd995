//! What a reader must know to take a rule's numbers for what they are.

use super::phrase;
use crate::model::{Basis, Definition, Rule};

pub fn notes(model: &Definition) -> Vec<String> {
    let scaling = match &model.rule {
        Rule::PerClass(_) => {
            Some("A class's probability is its chance divided by the sum of the chances on all cards.")
        }
        Rule::Scorecard(_) | Rule::Linear(_) | Rule::Boxes(_) | Rule::Additive(_) => None,
    };
    let basis = match (model.basis, &model.rule) {
        (Basis::Rows | Basis::Repeats, _) => None,
        (Basis::WeightedRows, Rule::Boxes(_) | Rule::Additive(_)) => Some("The training rows count by their weights."),
        (Basis::WeightedRows, _) => Some("The chances follow the rows' weights. The counts are of rows, without them."),
        (Basis::Edited, _) if model.tariff().is_some() => {
            Some("This rule was edited after training. Its intervals were not measured for it.")
        }
        (Basis::Edited, _) => Some("This rule was edited after training. Its probabilities were not measured for it."),
    };
    let fields = model.features.iter().map(|feature| &feature.field);
    let durations =
        fields.filter_map(|field| Some(format!("{} is in {}.", phrase::name(&field.name), field.duration_unit()?)));
    durations.chain(scaling.into_iter().chain(basis).map(str::to_owned)).collect()
}
