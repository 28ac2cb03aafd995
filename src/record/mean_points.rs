//! The mean points of a card that was stored without them, from the training rows that its figures count.

use itertools::Itertools;

use crate::model::{Definition, Rule};
use crate::validate::LineFigures;

/// Sets each characteristic's `mean_points`, if it has none.
pub fn note_mean_points(model: &mut Definition, by_line: &[LineFigures]) {
    let Rule::Card(card) = &mut model.rule else { return };
    let key = |class: &Option<String>, columns: Vec<&String>| {
        (class.clone(), columns.into_iter().sorted().cloned().collect_vec())
    };
    let lines = by_line.iter().into_group_map_by(|line| key(&line.class, line.columns.iter().collect()));
    let sharing = card.characteristics.iter().counts_by(|own| key(&own.class, own.columns().collect()));
    for characteristic in card.characteristics.iter_mut().filter(|own| own.mean_points.is_empty()) {
        let own_key = key(&characteristic.class, characteristic.columns().collect());
        // The lines of two sums of the same columns cannot be told apart.
        let Some(lines) = lines.get(&own_key).filter(|_| sharing[&own_key] == 1) else { continue };
        let total: f64 = lines.iter().map(|line| line.weight()).sum();
        let mean = |place: usize| {
            let sum: Option<f64> = lines.iter().map(|line| Some(line.points.get(place)? * line.weight())).sum();
            Some(sum? / total).filter(|mean| mean.is_finite())
        };
        let means: Option<Vec<f64>> = (0..characteristic.attributes[0].points.len()).map(mean).collect();
        characteristic.mean_points = means.unwrap_or_default();
    }
}
