//! Whole points for several classes.
//!
//! Coarse points lie far from the draft, where no parabola describes the loss. So each trial is rated by its true loss,
//! and may lower what a point is worth. As that worth goes to 0 the card becomes the empty one, so it never loses to it.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::draft::Draft;
use super::points::{WholePoints, give_a_point_if_required};
use crate::learn::run::Stage;
use crate::separate::Monitor;

/// The shares of a point's worth that are tried in turn, for as long as the loss falls.
const TEMPERINGS: [f64; 7] = [1.0, 0.85, 0.7, 0.5, 0.3, 0.1, 0.01];
/// Points are mended one at a time only if rounding has cost each row more log-loss than this.
const NOTICED_LOSS: f64 = 0.003;
const MOST_SWEEPS: usize = 8;
/// The cells times columns times classes up to which several trials are made, and up to which they are mended.
const MOST_TRIAL_WORK: usize = 1 << 23;
const MOST_MENDING_WORK: usize = 1 << 19;

#[derive(Clone)]
pub struct JointPoints {
    pub points: WholePoints,
    /// For each class.
    pub start: Vec<i64>,
    pub loss: f64,
}

impl JointPoints {
    pub fn new(draft: &Draft, max_points: usize, stage: Stage) -> Self {
        let likelihood = &draft.cells.likelihood;
        let work = draft.cells.count() * draft.columns.len() * likelihood.outputs;
        let mut trials = WholePoints::trials(draft, max_points, None);
        let first = Self::tempered(draft, trials.next().expect("there is a trial"));
        let is_close = |joint: &Self| joint.loss - draft.loss < NOTICED_LOSS * likelihood.total_weight;
        if is_close(&first) || work > MOST_TRIAL_WORK || (work > MOST_MENDING_WORK && stage.should_stop()) {
            return first;
        }
        let improved = |mut joint: Self| {
            for _ in (0..MOST_SWEEPS).take_while(|_| work <= MOST_MENDING_WORK && !stage.should_stop()) {
                let mended = (!is_close(&joint)).then(|| joint.mended(draft, max_points as i64));
                match mended.filter(|mended| mended.loss < joint.loss - 1e-4 * likelihood.total_weight) {
                    Some(mended) => joint = mended,
                    None => break,
                }
            }
            joint
        };
        let others = trials.collect_vec().into_par_iter().map(|points| Self::tempered(draft, points));
        let all: Vec<Self> = [first].into_par_iter().chain(others).map(improved).collect();
        all.into_iter().min_by(|a, b| a.loss.total_cmp(&b.loss)).expect("there is a trial")
    }

    /// Mixes the points' scores with those of the empty card, as far as that lowers the loss.
    fn tempered(draft: &Draft, points: WholePoints) -> Self {
        let likelihood = &draft.cells.likelihood;
        let mut sizes = vec![1e-3; likelihood.outputs];
        (0..likelihood.rows()).for_each(|cell| sizes[likelihood.class(cell)] += likelihood.weights[cell]);
        let totals = totals(draft, &points);
        let mut best: Option<(f64, f64, Vec<i64>)> = None;
        for share in TEMPERINGS {
            let unit = share * points.unit;
            let intercepts =
                izip!(&points.intercepts, &sizes).map(|(own, size)| share * own + (1.0 - share) * size.ln());
            let start = intercepts.map(|intercept| (intercept / unit).round() as i64).collect_vec();
            let loss = loss(draft, &odds(&totals, &start, unit));
            if best.as_ref().is_some_and(|(least, ..)| *least <= loss) {
                break;
            }
            best = Some((loss, unit, start));
        }
        let (loss, unit, start) = best.expect("there is a share");
        Self { points: WholePoints { unit, ..points }, start, loss }
    }

    /// Moves each of the points and of the starts by 1 where that lowers the loss, and then tries other worths.
    fn mended(&self, draft: &Draft, max_points: i64) -> Self {
        let Self { mut points, mut start, .. } = self.clone();
        let unit = points.unit;
        let mut chances = odds(&totals(draft, &points), &start, unit);
        let everywhere = vec![0; draft.cells.count()];
        for class in 0..start.len() {
            for (attributes, by_class) in izip!(&draft.cells.attributes, &mut points.columns) {
                mend(draft, &mut chances, unit, class, attributes, &mut by_class[class], [0, max_points]);
            }
            mend(draft, &mut chances, unit, class, &everywhere, &mut start[class..=class], [i64::MIN, i64::MAX]);
        }
        izip!(&draft.columns, &mut points.columns).for_each(|(column, own)| give_a_point_if_required(column, own));
        let totals = totals(draft, &points);
        let rated = [0.9, 1.0, 1.1].map(|share| (loss(draft, &odds(&totals, &start, share * unit)), share * unit));
        let (loss, unit) = rated.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a share");
        Self { points: WholePoints { unit, ..points }, start, loss }
    }
}

/// For each class and cell, without the start.
pub fn totals(draft: &Draft, points: &WholePoints) -> Vec<Vec<i64>> {
    (0..points.intercepts.len()).into_par_iter().map(|class| draft.cells.totals(points.toward(class))).collect()
}

/// Cell after cell, a number for each class that is in proportion to its chance.
pub fn odds(totals: &[Vec<i64>], start: &[i64], unit: f64) -> Vec<f64> {
    shares(totals, start, |behind| (-unit * behind as f64).max(-500.0).exp())
}

/// The same, where `share` gives that number for a class that lies so many points behind the first.
pub fn shares(totals: &[Vec<i64>], start: &[i64], share: impl Fn(i64) -> f64) -> Vec<f64> {
    let mut shares = Vec::with_capacity(totals[0].len() * start.len());
    for cell in 0..totals[0].len() {
        let own = || izip!(totals, start).map(|(totals, start)| totals[cell] + start);
        let highest = own().max().unwrap_or(0);
        shares.extend(own().map(|total| share(highest - total)));
    }
    shares
}

/// The log-loss of the training rows, by such numbers.
pub fn loss(draft: &Draft, odds: &[f64]) -> f64 {
    let likelihood = &draft.cells.likelihood;
    let of_cell = |(cell, odds): (usize, &[f64])| {
        likelihood.weights[cell] * (odds.iter().sum::<f64>() / odds[likelihood.class(cell)]).ln()
    };
    odds.chunks_exact(likelihood.outputs).enumerate().map(of_cell).sum()
}

/// Moves one class's `points` for each attribute of a column up or down by 1, within `limits`, and keeps `odds` true.
fn mend(
    draft: &Draft,
    odds: &mut [f64],
    unit: f64,
    class: usize,
    attributes: &[u16],
    points: &mut [i64],
    limits: [i64; 2],
) {
    const MOVES: [i64; 2] = [-1, 1];
    let likelihood = &draft.cells.likelihood;
    let factors = MOVES.map(|by| (by as f64 * unit).exp());
    let mut changes = vec![[0.0; 2]; points.len()];
    for (cell, (odds, &attribute)) in odds.chunks_exact(likelihood.outputs).zip(attributes).enumerate() {
        let chance = odds[class] / odds.iter().sum::<f64>();
        let is_own = f64::from(likelihood.class(cell) == class);
        for (change, factor, by) in izip!(&mut changes[usize::from(attribute)], factors, MOVES) {
            *change += likelihood.weights[cell] * ((chance * (factor - 1.0)).ln_1p() - is_own * by as f64 * unit);
        }
    }
    let mut applied = vec![1.0; points.len()];
    for (points, applied, changes) in izip!(points, &mut applied, changes) {
        // The loss is convex, so at most one of the two moves lowers it.
        let is_gain =
            |&side: &usize| changes[side] < -0.5 && (limits[0]..=limits[1]).contains(&(*points + MOVES[side]));
        if let Some(side) = (0..2).find(is_gain) {
            *points += MOVES[side];
            *applied = factors[side];
        }
    }
    for (odds, &attribute) in odds.chunks_exact_mut(likelihood.outputs).zip(attributes) {
        odds[class] *= applied[usize::from(attribute)];
    }
}
