//! The mean points of a card that has no policy for the unknown, from the training rows that its figures count.

use itertools::Itertools;

use crate::model::{Definition, Rule};
use crate::validate::LineFigures;

/// Sets each characteristic's `mean_points`, by which the rule text tells where a blank would gain.
pub fn note_mean_points(model: &mut Definition, by_line: &[LineFigures]) {
    let (Rule::Card(card), None) = (&mut model.rule, model.unknown) else { return };
    let key = |class: &Option<String>, columns: Vec<&String>| {
        (class.clone(), columns.into_iter().sorted().cloned().collect_vec())
    };
    let lines = by_line.iter().into_group_map_by(|line| key(&line.class, line.columns.iter().collect()));
    let sharing = card.characteristics.iter().counts_by(|own| key(&own.class, own.columns().collect()));
    for characteristic in &mut card.characteristics {
        let own_key = key(&characteristic.class, characteristic.columns().collect());
        // The lines of two sums of the same columns cannot be told apart.
        let Some(lines) = lines.get(&own_key).filter(|_| sharing[&own_key] == 1) else { continue };
        let total: f64 = lines.iter().map(|line| line.weight()).sum();
        let mean = |place: usize| {
            let sum: Option<f64> = lines.iter().map(|line| Some(line.points.get(place)? * line.weight())).sum();
            Some(sum? / total).filter(|mean| mean.is_finite())
        };
        characteristic.mean_points = (0..characteristic.attributes[0].points.len()).map_while(mean).collect();
    }
}
