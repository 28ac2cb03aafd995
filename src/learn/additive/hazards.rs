//! What a card's totals stand for if the target is a time to an event: the risk by each horizon.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};

use super::risks::{Totals, readable_percent};
use crate::learn::growth::Likelihood;
use crate::learn::sample::Sample;
use crate::model::{SurvivalBand, SurvivalTable, band_at};

/// The few bands of totals that lose least against the curves of all horizons, each with its mean risks.
pub fn table(sample: &Sample, horizons: &[f64], totals: &[i64], reachable: &[i64], per_point: f64) -> SurvivalTable {
    let (highest, unit) = (totals.iter().copied().max().unwrap_or(0), per_point.ln());
    let log_hazard = |total: i64| (unit * (total - highest) as f64).clamp(-200.0, 200.0);
    let baselines = cumulative_hazards(sample, horizons, |row| log_hazard(totals[row]).exp());
    let risks = |total: i64| baselines.iter().map(move |baseline| -(-baseline * log_hazard(total).exp()).exp_m1());

    let mut seen = foldhash::HashMap::<i64, f64>::default();
    izip!(totals, &sample.weights.frequencies).for_each(|(&total, weight)| *seen.entry(total).or_default() += weight);
    let all = Totals::new(BTreeMap::from_iter(seen), reachable);
    let variance = |total: i64| risks(total).map(|risk| risk * (1.0 - risk)).sum::<f64>() / horizons.len() as f64;
    let band = |totals: Vec<i64>| {
        let percent = |horizon: usize| 100.0 * all.mean(&totals, |total| risks(total).nth(horizon).unwrap_or_default());
        let percents = (0..horizons.len()).map(percent).map(readable_percent).collect();
        SurvivalBand { from: totals[0], percents, rows: 0, events: 0 }
    };
    // No table tells risks apart where all are under 0.001% or over 99.9%.
    let [lowest, highest] =
        [-12.0 - baselines[baselines.len() - 1].max(1e-100).ln(), 2.0 - baselines[0].max(1e-100).ln()];
    let score = |total: i64| log_hazard(total).clamp(lowest, highest.min(lowest + 30.0));
    let bands = all.in_bands(score, variance).into_iter().map(band).dedup_by(|a, b| a.percents == b.percents);
    let mut table = SurvivalTable { per_point, bands: bands.collect(), cutoff: None };
    count_survival_rows(&mut table, sample, totals);
    table
}

pub fn count_survival_rows(table: &mut SurvivalTable, sample: &Sample, totals: &[i64]) {
    table.bands.iter_mut().for_each(|band| (band.rows, band.events) = (0, 0));
    for (row, &total) in totals.iter().enumerate() {
        let band = band_at(&table.bands, 1, total);
        table.bands[band].rows += sample.repeats(row);
        table.bands[band].events += if sample.outcomes.has_event(row) { sample.repeats(row) } else { 0 };
    }
}

/// The cumulative hazard at each horizon, of a row whose `hazard` ratio is 1.
///
/// The events at one time leave the rows at risk gradually, as in the likelihood. With equal hazards
/// this gives Kaplan and Meier's estimate exactly.
fn cumulative_hazards(sample: &Sample, horizons: &[f64], hazard: impl Fn(usize) -> f64) -> Vec<f64> {
    let (outcomes, weights) = (&sample.outcomes, &sample.weights.frequencies);
    let mut cumulative = vec![0.0; horizons.len()];
    // The sum of the hazards of the rows that outlive the present time.
    let mut surviving = 0.0;
    for ties in
        outcomes.by_duration().chunk_by(|&a, &b| outcomes.exposures[a as usize] == outcomes.exposures[b as usize]).rev()
    {
        let [mut events, mut leaving] = [0.0; 2];
        for row in ties.iter().map(|&row| row as usize) {
            *(if outcomes.has_event(row) { &mut leaving } else { &mut surviving }) += weights[row] * hazard(row);
            events += if outcomes.has_event(row) { weights[row] } else { 0.0 };
        }
        if events > 0.0 {
            // If the last rows all have their events, half a row stands in for the survivors.
            let left = if surviving > 0.0 { surviving } else { leaving * (0.5 / events).min(0.5) };
            let step = events / leaving * (leaving / left).ln_1p();
            let later = horizons.partition_point(|horizon| *horizon < outcomes.exposures[ties[0] as usize]);
            cumulative[later..].iter_mut().for_each(|sum| *sum += step);
        }
        surviving += leaving;
    }
    cumulative
}

/// The mean loss of the partial likelihood, where its rows have these totals.
pub fn loss(likelihood: &Likelihood, totals: &[i64], per_point: f64) -> f64 {
    let (highest, unit) = (totals.iter().copied().max().unwrap_or(0), per_point.ln());
    let scores = || totals.iter().map(|total| unit * (total - highest) as f64).collect();
    (likelihood.to_mean_loss * likelihood.at(scores).map_or(0.0, |(_, loss)| loss)).min(f64::MAX)
}
