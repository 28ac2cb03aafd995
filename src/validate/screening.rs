//! The figures of a model that flags rows of one class among two.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::interval::Mean;
use super::net_benefit::{NetBenefit, decision_curve};
use super::ranking::{Estimate, Ranking, Sides, Step, both};

/// A longer table of cut-offs is thinned to about so many.
const MOST_CUTOFFS: usize = 100;

/// How a model of two classes ranks and flags. Intervals are of 95%, and a figure is null where no row bears on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Screening {
    /// The chance that a positive row has a riskier score than a negative one. With folds, their mean.
    pub score_auc: Option<f64>,
    /// DeLong's.
    pub score_auc_interval: Option<[f64; 2]>,
    /// Twice the AUC, less 1.
    pub gini: Option<f64>,
    /// From the AUC's.
    pub gini_interval: Option<[f64; 2]>,
    /// The Kolmogorov-Smirnov distance between the two classes' scores. With folds, their mean.
    pub ks: Option<f64>,
    /// By the normal approximation, where the distance is greatest.
    pub ks_interval: Option<[f64; 2]>,
    /// The share of the positive rows that are flagged.
    pub sensitivity: Option<f64>,
    /// Wilson's, as are those below.
    pub sensitivity_interval: Option<[f64; 2]>,
    /// The share of the negative rows that are not flagged.
    pub specificity: Option<f64>,
    /// The interval of the specificity.
    pub specificity_interval: Option<[f64; 2]>,
    /// The share of the flagged rows that are positive.
    pub ppv: Option<f64>,
    /// The interval of the positive predictive value.
    pub ppv_interval: Option<[f64; 2]>,
    /// The share of the other rows that are negative.
    pub npv: Option<f64>,
    /// The interval of the negative predictive value.
    pub npv_interval: Option<[f64; 2]>,
    /// The share of the other rows that are positive: the rate of cases among those not flagged.
    pub false_omission_rate: Option<f64>,
    /// The interval of that rate.
    pub false_omission_rate_interval: Option<[f64; 2]>,
    /// The share of all rows that are flagged.
    pub positive_rate: f64,
    /// The interval of the share that is flagged.
    pub positive_rate_interval: [f64; 2],
    /// What each cut-off would give, from the one that flags every row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub by_cutoff: Vec<Cutoff>,
    /// The decision curve, by rising threshold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub net_benefit: Vec<NetBenefit>,
}

/// What comes of flagging the rows with this score, and all riskier ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Cutoff {
    /// The score. Null for boxes, and for folds, whose cards have only their probabilities in common.
    pub cutoff: Option<f64>,
    /// The probability of the positive class at that score.
    pub probability: f64,
    /// The rows from here up to the next entry.
    pub rows: usize,
    /// The positive ones among them. Both count rows, without their sampling weights.
    pub cases: usize,
    /// The share of all rows that are flagged.
    pub positive_rate: f64,
    /// The share of the positive rows that are flagged.
    pub sensitivity: Option<f64>,
    /// The share of the negative rows that are not.
    pub specificity: Option<f64>,
    /// The share of the flagged rows that are positive.
    pub ppv: Option<f64>,
    /// The share of the other rows that are negative.
    pub npv: Option<f64>,
    /// Whether it flags the rows that the model does.
    pub chosen: bool,
}

/// The rows, by whether they are flagged.
#[derive(Clone, Copy)]
pub struct Flags {
    pub cleared: Sides,
    pub flagged: Sides,
}

#[derive(Clone, Copy)]
struct Share {
    mean: Mean,
    /// The sets of rows from which those outside the share and those inside it come.
    sets: Sides,
}

impl Share {
    fn value(self) -> Option<f64> {
        (self.mean.size.weight > 0.0).then_some(self.mean.value)
    }

    fn interval(self, repeats: f64) -> Option<[f64; 2]> {
        self.mean.share_interval_between(self.sets, repeats)
    }
}

impl Flags {
    /// Sensitivity, specificity, the two predictive values, and the positive rate.
    fn shares(self) -> [Share; 5] {
        let Self { cleared: [true_negatives, misses], flagged: [false_alarms, hits] } = self;
        let [negatives, positives] = both(self.cleared, self.flagged);
        let share = |rest, part, sets| Share { mean: Mean::share([rest, part]), sets };
        [
            share(misses, hits, [positives; 2]),
            share(false_alarms, true_negatives, [negatives; 2]),
            share(false_alarms, hits, [negatives, positives]),
            share(misses, true_negatives, [positives, negatives]),
            share(true_negatives + misses, hits + false_alarms, [negatives + positives; 2]),
        ]
    }
}

impl Screening {
    /// `rankings` has one for each model that scored some of the rows. Each row was scored `repeats` times.
    pub(super) fn new(rankings: &[Ranking], flags: Flags, repeats: f64) -> Self {
        let mean = |figure: fn(&Ranking) -> Option<Estimate>| {
            let mean = Estimate::mean(rankings.iter().filter_map(figure));
            (mean.map(|own| own.value), mean.and_then(|own| own.share_interval(repeats)))
        };
        let (score_auc, score_auc_interval) = mean(Ranking::auc);
        let (ks, ks_interval) = mean(Ranking::ks);
        let [sensitivity, specificity, ppv, npv, positive_rate] = flags.shares();
        Self {
            score_auc,
            score_auc_interval,
            gini: score_auc.map(gini),
            gini_interval: score_auc_interval.map(|ends| ends.map(gini)),
            ks,
            ks_interval,
            sensitivity: sensitivity.value(),
            sensitivity_interval: sensitivity.interval(repeats),
            specificity: specificity.value(),
            specificity_interval: specificity.interval(repeats),
            ppv: ppv.value(),
            ppv_interval: ppv.interval(repeats),
            npv: npv.value(),
            npv_interval: npv.interval(repeats),
            false_omission_rate: npv.value().map(|npv| 1.0 - npv),
            false_omission_rate_interval: npv.interval(repeats).map(|[low, high]| [1.0 - high, 1.0 - low]),
            net_benefit: decision_curve(rankings),
            positive_rate: positive_rate.value().unwrap_or(0.0),
            positive_rate_interval: positive_rate.interval(repeats).unwrap_or([0.0, 1.0]),
            by_cutoff: match rankings {
                [only] => cutoffs(only),
                _ => cutoffs(&pooled(rankings)),
            },
        }
    }
}

/// From an AUC or a concordance.
pub(super) fn gini(auc: f64) -> f64 {
    2.0 * auc - 1.0
}

fn pooled(rankings: &[Ranking]) -> Ranking {
    let by_probability = |step: &Step| Step { rank: step.probability, score: None, is_flagged: false, ..*step };
    Ranking::new(rankings.iter().flat_map(|ranking| &ranking.0).map(by_probability).collect())
}

fn cutoffs(ranking: &Ranking) -> Vec<Cutoff> {
    let all = ranking.sides();
    let chosen = ranking.0.iter().position(|step| step.is_flagged);
    let chosen = chosen.filter(|&first| ranking.0[first..].iter().all(|step| step.is_flagged));
    // Half the entries go by each class's weight, so that a rare class keeps its detail.
    let part_of =
        |below: Sides| [0, 1].map(|side| (below[side].weight * (MOST_CUTOFFS / 2) as f64 / all[side].weight) as usize);
    let mut last = None;
    let kept = ranking.with_rows_below().enumerate().filter(|&(index, (_, below))| {
        let opens_a_part = last.replace(part_of(below)) != Some(part_of(below));
        opens_a_part || ranking.0.len() <= MOST_CUTOFFS || Some(index) == chosen
    });
    let mut cutoffs = Vec::new();
    let (mut flagged, mut end) = (Sides::default(), ranking.0.len());
    for (index, (step, cleared)) in kept.collect_vec().into_iter().rev() {
        let own = ranking.0[index..end].iter().map(|step| step.sides).fold(Sides::default(), both);
        (flagged, end) = (both(flagged, own), index);
        let [sensitivity, specificity, ppv, npv, positive_rate] = Flags { cleared, flagged }.shares().map(Share::value);
        cutoffs.push(Cutoff {
            cutoff: step.score,
            probability: step.probability,
            rows: own[0].rows + own[1].rows,
            cases: own[1].rows,
            positive_rate: positive_rate.unwrap_or(0.0),
            sensitivity,
            specificity,
            ppv,
            npv,
            chosen: Some(index) == chosen,
        });
    }
    cutoffs.reverse();
    cutoffs
}
