//! What the cards for a rate and for a time to an event share: each point multiplies by one factor.

use itertools::{Itertools, izip};
use nalgebra::DMatrix;

use super::draft::Draft;
use super::{hazards, rates};
use crate::decimal::round_to_digits;
use crate::learn::growth::{Design, Effort, Likelihood, Prior, Values};
use crate::learn::run::Stage;
use crate::learn::sample::Sample;
use crate::model::{Definition, Output};

/// No card spans more in its logarithm, so that every factor is finite.
const WIDEST_SPAN: f64 = 200.0;

/// The factor that fits these totals of the draft's cells best. `unit` is a guess at its logarithm.
pub fn factor_per_point(draft: &Draft, totals: &[i64], unit: f64, stage: Stage) -> f64 {
    let (least, most) = totals.iter().copied().minmax().into_option().unwrap_or_default();
    let span = (most - least).max(1) as f64;
    // The guess is an offset, and one line corrects it. A line's values are coarse, which matters little for that.
    let offsets = totals.iter().map(|total| unit * (total - least) as f64).collect_vec();
    let counts = totals.iter().map(|total| Values::count((total - least) as f64 / span)).collect();
    // The prior holds the slope where the draft's priors held the effects.
    let precision = draft.restraint.max(1e-3) / (unit * span).powi(2);
    let line = Values { counts, prior: Prior { mean: vec![-unit * span], precision, scale: 1e6 } };
    let design = Design { offsets: &offsets, ..Design::new(&draft.cells.likelihood, [&line]) };
    let mean = izip!(&offsets, &design.likelihood.weights).map(|(offset, weight)| offset * weight).sum::<f64>()
        / design.likelihood.total_weight;
    let fit = design.fit(DMatrix::from_row_slice(1, 2, &[-mean, 0.0]), Effort::Full, stage);
    let fitted = (unit + fit.effects(0)[0] / span).clamp(unit / 2.0, 2.0 * unit).min(WIDEST_SPAN / span);
    round_to_digits(1.0 + round_to_digits(fitted.exp_m1(), 3), 12)
}

/// The mean loss of a finished card on its training rows, if it is one of these two kinds.
pub fn poisson_loss(model: &Definition, sample: &Sample) -> Option<f64> {
    let card = model.card()?;
    let totals = || sample.totals(card, 0, &sample.positions_of(&model.features));
    match &card.output {
        Output::Rate(table) => Some(rates::loss(sample, table, &totals())),
        Output::Survival(table) => {
            let likelihood = Likelihood::new(sample, None, sample.weights.frequencies.clone());
            Some(hazards::loss(&likelihood, &totals(), table.per_point))
        }
        Output::Risk(_) | Output::RiskByClass(_) | Output::Shares(_) | Output::Amount(_) => None,
    }
}
