//! The points of a card's unknown.

use itertools::{Itertools, izip};

use crate::learn::averages::{Average, rounded_together};
use crate::learn::sample::Sample;
use crate::model::{Basis, Card, Characteristic, Definition, Output, Rule};

/// Leaves each unknown to the cells on which training gave no evidence. Other rules stay as they are.
pub fn separate_unknown(model: &mut Definition) {
    // A card with a policy has points for a rare cell only as far as its rows justify, and an editor meant them.
    let drops_rare = model.unknown.is_none() && model.basis != Basis::Edited;
    let Rule::Card(card) = &mut model.rule else { return };
    card.characteristics.iter_mut().for_each(|own| own.separate_unknown(&model.features, drops_rare));
    bind_again(model);
}

pub fn give_riskiest(model: &mut Definition) {
    let Rule::Card(card) = &mut model.rule else { return };
    let direction = card.output.direction() as f64;
    for characteristic in &mut card.characteristics {
        let Some((unknown, others)) = characteristic.attributes.split_last_mut() else { continue };
        let riskiest = others.iter().max_by(|a, b| (direction * a.points[0]).total_cmp(&(direction * b.points[0])));
        riskiest.into_iter().for_each(|riskiest| unknown.points.clone_from(&riskiest.points));
    }
    bind_again(model);
}

/// The mean is over the rows that are known in the characteristic, by their weights.
pub fn give_average(model: &mut Definition, sample: &Sample) {
    let positions = sample.positions_of(&model.features);
    let Rule::Card(card) = &mut model.rule else { return };
    let known_weights = |characteristic: &Characteristic| {
        let mut weights = vec![0.0; characteristic.attributes.len()];
        for (row, weight) in sample.weights.frequencies.iter().enumerate() {
            weights[characteristic.index_of(|feature| sample.columns[positions[feature]].values[row])] += weight;
        }
        weights.pop();
        weights
    };
    let weights = card.characteristics.iter().map(known_weights).collect_vec();
    let (step, unit) = (step_of(card), card.output.unit());
    for total in 0..card.start.len() {
        let place = |own: &Characteristic| own.class_index().map_or(Some(total), |class| (class == total).then_some(0));
        let known = izip!(&mut card.characteristics, &weights).filter(|(_, weights)| weights.iter().sum::<f64>() > 0.0);
        let adding = known.filter_map(|(own, weights)| Some((place(own)?, own, weights))).collect_vec();
        let average = |(place, own, weights): &(usize, &mut Characteristic, &Vec<f64>)| {
            let steps = own.attributes[..weights.len()].iter().map(|attribute| attribute.units[*place] / step);
            let sum: f64 = izip!(steps.clone(), *weights).map(|(steps, weight)| steps as f64 * weight).sum();
            Average { mean: sum / weights.iter().sum::<f64>(), least: steps.min().unwrap_or(0) }
        };
        let means = rounded_together(&adding.iter().map(average).collect_vec());
        for ((place, own, weights), mean) in izip!(adding, means) {
            own.attributes[weights.len()].points[place] = unit.amount(step * mean);
        }
    }
    bind_again(model);
}

/// The units of one point toward more risk. A scale has a risk only for each whole step of its score.
fn step_of(card: &Card) -> i64 {
    match &card.output {
        Output::Risk(table) if table.scaling.is_some() => {
            let steps = table.bands.iter().map(|band| band.from - table.bands[0].from);
            -steps.fold(card.step(0), num_integer::gcd)
        }
        Output::Risk(_)
        | Output::RiskByClass(_)
        | Output::Shares(_)
        | Output::Amount(_)
        | Output::Survival(_)
        | Output::Rate(_) => 1,
    }
}

fn bind_again(model: &mut Definition) {
    model.bind().expect("the card names only the columns, levels and special values that its features have");
    model.trim_bands();
}
