//! What a reader must know to take a rule's numbers for what they are.

use itertools::Itertools;

use super::phrase::{self, Phrases};
use super::prose::{code, plain};
use super::unknown;
use crate::decimal::{format, round_to_digits};
use crate::model::{Aim, Basis, Costs, Definition, Output, Rule, Scaling, Target};

pub fn notes(model: &Definition) -> Vec<String> {
    let is_by_class = model.card().is_some_and(|card| matches!(card.output, Output::RiskByClass(_)));
    let shares =
        is_by_class.then_some("A class's probability is its chance divided by the sum of the chances on all cards.");
    let has_counts = model.card().map_or(matches!(model.rule, Rule::Linear(_)), |card| {
        !card.output.bands(0).is_empty() || matches!(card.output, Output::Survival(_))
    });
    let basis = match (model.basis, &model.target) {
        (Basis::Rows | Basis::Repeats, _) => None,
        (Basis::WeightedRows, _) if has_counts => {
            Some("The chances follow the rows' weights. The counts are of rows, without them.")
        }
        (Basis::WeightedRows, _) => Some("The training rows count by their weights."),
        (Basis::Edited, Target::Amount) => {
            Some("This rule was edited after training. Its intervals were not measured for it.")
        }
        (Basis::Edited, Target::Rate { .. }) => {
            Some("This rule was edited after training. Its rates were not measured for it.")
        }
        (Basis::Edited, Target::Binary { .. } | Target::Multiclass { .. } | Target::Survival(_)) => {
            Some("This rule was edited after training. Its probabilities were not measured for it.")
        }
    };
    let fields = model.features.iter().map(|feature| &feature.field);
    let durations = fields
        .filter_map(|field| Some(format!("{} is in {}.", code(phrase::name(&field.name)), field.duration_unit()?)));
    let scaling = model.risk_card().and_then(|(_, table)| table.scaling);
    let scale = scaling.filter(|_| model.basis != Basis::Edited).map(|scaling| odds(model, scaling));
    let about_the_score = model.aim.and_then(|aim| cutoff(model, aim)).into_iter().chain(scale);
    let other_rows = (model.is_cut_on_other_rows && matches!(model.rule, Rule::Linear(_)))
        .then_some("The chances and counts are of the table on which the cut-off was placed, and not of training.");
    let recalibrated = model.recalibrated.map(|_| match model.target {
        Target::Amount => "Its start was recalibrated on another table. The intervals are as wide as in training.",
        Target::Rate { .. } => "The rates were recalibrated on another table.",
        _ => "The chances were recalibrated on another table. The counts are still those of training.",
    });
    let about_the_chances = shares.into_iter().chain(basis).chain(other_rows).chain(recalibrated).map(str::to_owned);
    about_the_score.chain(durations).chain(about_the_chances).chain(unknown::cautions(model)).collect()
}

/// As plain text, for LaTeX and JSON.
pub fn notes_on_formulas(model: &Definition) -> Vec<String> {
    let coded = model.features.iter().map(|feature| &feature.field).filter(|field| !field.special_values.is_empty());
    let codes = coded.map(|field| {
        let codes = field.special_values.iter().map(|&value| format(value)).join(" or ");
        format!(
            "If {} is {codes}, it lies in no range, and a sum of two counts it as missing.",
            phrase::name(&field.name)
        )
    });
    notes(model).iter().chain(&unknown::notes_on_formulas(model)).map(|note| plain(note)).chain(codes).collect()
}

fn cutoff(model: &Definition, aim: Aim) -> Option<String> {
    let by = model.horizon_cutoff().map(|cutoff| format!(" by {}", format(cutoff.horizon))).unwrap_or_default();
    let [negative, positive] = match model.target {
        Target::Survival(_) => [format!("have no event{by}"), format!("have the event{by}")],
        _ => model.target.sides().map(|class| format!("are {}", code(Phrases { model }.class(class)))),
    };
    let percent = |share: f64| format(round_to_digits(100.0 * share, 12));
    let rows = if model.is_cut_on_other_rows { "another table's rows" } else { "the training rows" };
    let purpose = match aim {
        // The rule itself states it.
        Aim::Score(_) => return None,
        Aim::MinSensitivity(share) => {
            format!("find at least {}% of {rows} that {positive}", percent(share))
        }
        Aim::MinSpecificity(share) => {
            format!("clear at least {}% of {rows} that {negative}", percent(share))
        }
        Aim::MaxPositiveRate(share) => format!("flag at most {}% of {rows}", percent(share)),
        Aim::MinProbability(chance) => format!("flag a chance of {}% or more{by}", percent(chance)),
        Aim::Costs(Costs { false_positive, false_negative }) => {
            format!(
                "cost least, at {} for a false alarm and {} for a miss{by}",
                format(false_positive),
                format(false_negative)
            )
        }
    };
    Some(format!("The cut-off was set to {purpose}."))
}

fn odds(model: &Definition, scaling: Scaling) -> String {
    let [points, odds, double] = [scaling.points, scaling.odds, scaling.double].map(format);
    let positive = code(Phrases { model }.class(model.target.sides()[1]));
    format!("At {points}, the odds are {odds} to 1 against {positive}. Each {double} points more double them.")
}
