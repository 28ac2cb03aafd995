//! The points of a card's unknown.

use crate::learn::sample::Sample;
use crate::model::{Basis, Card, Characteristic, Definition, Output, Rule};

/// A mean is rounded to its column's safest points only from within this share of a step.
const NEAR_THE_SAFEST: f64 = 0.25;

/// Leaves each unknown to the cells on which training gave no evidence. Other rules stay as they are.
pub fn separate_unknown(model: &mut Definition) {
    // A card with a policy has points for a rare cell only as far as its rows justify, and an editor meant them.
    let drops_rare = model.unknown.is_none() && model.basis != Basis::Edited;
    let Rule::Card(card) = &mut model.rule else { return };
    card.characteristics.iter_mut().for_each(|own| own.separate_unknown(&model.features, drops_rare));
    bind_again(model);
}

pub fn give_riskiest(model: &mut Definition) {
    set_points(model, |card, characteristic| {
        let others = characteristic.attributes[..characteristic.unknown()].iter();
        Some(vec![others.map(|attribute| attribute.units[0]).max_by_key(|units| card.output.direction() * units)?])
    });
}

/// The mean is over the rows that are known in the characteristic, by their weights.
pub fn give_average(model: &mut Definition, sample: &Sample) {
    let positions = sample.positions_of(&model.features);
    set_points(model, |card, characteristic| {
        let mut weights = vec![0.0; characteristic.attributes.len()];
        for (row, weight) in sample.weights.frequencies.iter().enumerate() {
            weights[characteristic.index_of(|feature| sample.columns[positions[feature]].values[row])] += weight;
        }
        weights.pop();
        let all = Some(weights.iter().sum::<f64>()).filter(|all| *all > 0.0)?;
        let mean = |place: usize| {
            let each = weights.iter().zip(&characteristic.attributes);
            rounded(card, characteristic, each.map(|(weight, own)| weight * own.units[place] as f64).sum::<f64>() / all)
        };
        Some((0..characteristic.attributes[0].units.len()).map(mean).collect())
    });
}

/// A table of risks tells totals apart only by whole steps, so there the mean is rounded to one of those.
fn rounded(card: &Card, characteristic: &Characteristic, mean: f64) -> i64 {
    let step = match card.output {
        Output::Risk(_) | Output::RiskByClass(_) => {
            card.output.direction() * card.step(characteristic.class_index().unwrap_or(0))
        }
        Output::Shares(_) | Output::Amount(_) => 1,
    };
    let steps = mean / step as f64;
    let others = characteristic.attributes[..characteristic.unknown()].iter();
    match others.map(|attribute| attribute.units[0] / step).min() {
        Some(safest) if matches!(card.output, Output::Risk(_)) && steps - safest as f64 > NEAR_THE_SAFEST => {
            step * (steps.round() as i64).max(safest + 1)
        }
        _ => step * steps.round() as i64,
    }
}

/// `units` gives the unknown's new points in whole units, or `None` to leave them.
fn set_points(model: &mut Definition, units: impl Fn(&Card, &Characteristic) -> Option<Vec<i64>>) {
    let Rule::Card(card) = &mut model.rule else { return };
    let all: Vec<_> = card.characteristics.iter().map(|own| units(card, own)).collect();
    let unit = card.output.unit();
    for (characteristic, units) in card.characteristics.iter_mut().zip(all) {
        if let Some((unknown, units)) = characteristic.attributes.last_mut().zip(units) {
            unknown.points = units.into_iter().map(|units| unit.amount(units)).collect();
        }
    }
    bind_again(model);
}

fn bind_again(model: &mut Definition) {
    model.bind().expect("the card names only the columns, levels and special values that its features have");
    model.trim_bands();
}
