//! What a reader must know to take a rule's numbers for what they are.

use itertools::Itertools;

use super::phrase::{self, Phrases};
use super::prose::{code, plain};
use crate::decimal::{format, round_to_digits};
use crate::model::{Aim, Basis, Costs, Definition, Rule, Scaling};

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
    let durations = fields
        .filter_map(|field| Some(format!("{} is in {}.", code(phrase::name(&field.name)), field.duration_unit()?)));
    let scale = model.rule.scale().filter(|_| model.basis != Basis::Edited).map(|scale| odds(model, scale.scaling));
    let about_the_score = model.aim.map(|aim| cutoff(model, aim)).into_iter().chain(scale);
    about_the_score.chain(durations).chain(scaling.into_iter().chain(basis).map(str::to_owned)).collect()
}

/// As plain text, for the forms that state each line as a formula.
pub fn notes_on_formulas(model: &Definition) -> Vec<String> {
    let sums = (0..model.cards()).flat_map(|card| model.rule.lines(card)).filter(|line| !line.test.fits_a_schedule());
    let codes = sums.flat_map(|line| line.test.features()).unique().filter_map(|feature| {
        let field = &model.features[feature].field;
        let codes = field.special_values.iter().map(|&value| format(value)).join(" or ");
        (!codes.is_empty())
            .then(|| format!("In a sum, {} counts as missing if it is {codes}.", phrase::name(&field.name)))
    });
    notes(model).iter().map(|note| plain(note)).chain(codes).collect()
}

fn cutoff(model: &Definition, aim: Aim) -> String {
    let [negative, positive] = model.sides().map(|class| code(Phrases { model }.class(class)));
    let percent = |share: f64| format(round_to_digits(100.0 * share, 12));
    let purpose = match aim {
        Aim::MinSensitivity(share) => {
            format!("find at least {}% of the training rows that are {positive}", percent(share))
        }
        Aim::MinSpecificity(share) => {
            format!("clear at least {}% of the training rows that are {negative}", percent(share))
        }
        Aim::MaxPositiveRate(share) => format!("flag at most {}% of the training rows", percent(share)),
        Aim::MinProbability(chance) => format!("flag a chance of {}% or more", percent(chance)),
        Aim::Costs(Costs { false_positive, false_negative }) => {
            format!(
                "cost least, at {} for a false alarm and {} for a miss",
                format(false_positive),
                format(false_negative)
            )
        }
    };
    format!("The cut-off was set to {purpose}.")
}

fn odds(model: &Definition, scaling: Scaling) -> String {
    let [points, odds, double] = [scaling.points, scaling.odds, scaling.double].map(format);
    let positive = code(Phrases { model }.class(model.sides()[1]));
    format!("At {points}, the odds are {odds} to 1 against {positive}. Each {double} points more double them.")
}
