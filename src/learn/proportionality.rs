//! Finds the columns whose effect on a time to an event changes over time.
//!
//! A card gives each range one hazard ratio for all times. Schoenfeld's residuals tell how much of that effect a column
//! has among the earlier half of the events, and how much among the later half.

use itertools::Itertools;
use rayon::prelude::*;

use super::sample::Sample;
use crate::diagnostics::listed;
use crate::model::{Characteristic, Definition, Output};

/// A change is clear from so many standard errors, and worth a word from this share of the column's effect.
const STANDARD_ERRORS: f64 = 3.3;
const LEAST_CHANGE: f64 = 0.5;
/// An even spread of so many rows shows any change that is worth a word.
const MOST_ROWS: usize = 200_000;

/// The warning's message, if there is any such column.
pub fn changing_effects(model: &Definition, sample: &Sample) -> Option<String> {
    let card = model.card()?;
    let Output::Survival(table) = &card.output else { return None };
    let positions = sample.positions_of(&model.features);
    let (totals, unit) = (sample.totals(card, 0, &positions), table.per_point.ln());
    let stride = sample.rows().div_ceil(MOST_ROWS);
    let rows = sample.outcomes.by_duration().iter().step_by(stride).map(|&row| row as usize).collect_vec();
    let highest = totals.iter().copied().max()?;
    let hazards = rows.iter().map(|&row| (unit * (totals[row] - highest) as f64).exp()).collect_vec();
    let change = |characteristic: &Characteristic| {
        let attribute = |row: usize| characteristic.index_of(|feature| sample.columns[positions[feature]].values[row]);
        let effects = rows.iter().map(|&row| unit * characteristic.attributes[attribute(row)].points[0]).collect_vec();
        let [[early_slope, early], [late_slope, late]] = by_half(sample, &rows, &hazards, &effects);
        let change = late_slope / late - early_slope / early;
        let is_clear = change.abs() > LEAST_CHANGE.max(STANDARD_ERRORS * (early.recip() + late.recip()).sqrt());
        is_clear.then_some((characteristic.column.clone()?, change > 0.0))
    };
    let changes: Vec<(String, bool)> = card.characteristics.par_iter().filter_map(change).collect();
    let sentence = |grows: bool| {
        let names = changes.iter().filter(|(_, own)| *own == grows).map(|(name, _)| name.as_str()).collect_vec();
        (!names.is_empty())
            .then(|| format!("The effect of {} {} with time. ", listed(names), if grows { "grows" } else { "fades" }))
    };
    let remedy = "The card gives each range one effect for all times, so its risks may be off at the first or the last \
        horizon. Check the calibration at each. If only one horizon matters, censor the rows there and train again.";
    (!changes.is_empty()).then(|| [false, true].into_iter().filter_map(sentence).join("") + remedy)
}

/// For the earlier and the later events: the slope of the log-likelihood as `effects` grow, and its curvature.
/// `rows` are by rising duration, and the other two are in their order.
fn by_half(sample: &Sample, rows: &[usize], hazards: &[f64], effects: &[f64]) -> [[f64; 2]; 2] {
    let weight = |place: usize| sample.weights.frequencies[rows[place]];
    let events = |place: usize| if sample.outcomes.has_event(rows[place]) { weight(place) } else { 0.0 };
    let all: f64 = (0..rows.len()).map(events).sum();
    let mut halves = [[0.0; 2]; 2];
    // The sums of the hazards at risk, times the effects to the powers 0, 1 and 2.
    let mut moments = [0.0; 3];
    let (mut end, mut later_events) = (rows.len(), 0.0);
    for ties in rows.chunk_by(|&a, &b| sample.outcomes.exposures[a] == sample.outcomes.exposures[b]).rev() {
        let places = end - ties.len()..end;
        end = places.start;
        for place in places.clone() {
            let (hazard, effect) = (weight(place) * hazards[place], effects[place]);
            moments = [moments[0] + hazard, moments[1] + hazard * effect, moments[2] + hazard * effect * effect];
        }
        let mean = moments[1] / moments[0];
        let own: f64 = places.clone().map(events).sum();
        let [slope, curvature] = &mut halves[usize::from(later_events + own / 2.0 < all / 2.0)];
        *slope += places.map(|place| events(place) * (effects[place] - mean)).sum::<f64>();
        *curvature += own * (moments[2] / moments[0] - mean * mean);
        later_events += own;
    }
    halves
}
