//! The figures of a model whose target is a time to an event. They all allow for censoring.

mod concordance;
mod figures;
mod follow_up;
mod kaplan_meier;

use itertools::Itertools;

pub use concordance::Concordance;
pub use figures::{HorizonFigures, RiskCurve, SurvivalFigures};
pub use follow_up::FollowUp;
use kaplan_meier::KaplanMeier;

use super::calibration::{CalibrationBand, in_parts};
use super::calibration_line::{CalibrationData, Link, OutcomeSums};
use super::grades::{GradeFigures, jeffreys};
use super::interval::{Mean, normal};
use super::ranking::{Estimate, Ranking, Sides, Step, both};
use super::screening::{Flags, Screening, gini};
use super::test_set::TestSet;
use super::weights::WeightSum;
use crate::decimal::round_to_digits;
use crate::model::{Definition, Grade};

/// The bands of the score that get a curve. More would be hard to tell apart in a plot.
const BANDS: usize = 5;
const CURVE_STEPS: usize = 50;

/// The rows to which one model gave one score.
#[derive(Clone)]
pub struct ScoreGroup {
    /// Which of the measured models it was.
    model: usize,
    score: f64,
    risks: Vec<f64>,
    is_flagged: bool,
    size: WeightSum,
}

/// What [`SurvivalFigures`] follow from. Several models may add to it, each on its own rows.
#[derive(Clone)]
pub struct Cohort {
    horizons: Vec<f64>,
    decision_horizon: Option<f64>,
    grades: Vec<Grade>,
    /// The index of the horizon that the grades are about.
    grade_horizon: usize,
    /// One for each model.
    concordances: Vec<Option<Estimate>>,
    groups: Vec<ScoreGroup>,
    /// Each row's group is its index in `groups`. None if only the concordance is wanted.
    rows: Option<FollowUp>,
}

/// The model's scores, rising, and the rows with the rank of their score as their group.
pub fn ranked(model: &Definition, test: &TestSet) -> (Vec<ScoreGroup>, FollowUp) {
    let mut groups = indexmap::IndexMap::<i64, ScoreGroup, foldhash::fast::RandomState>::default();
    let mut group_of_row = Vec::with_capacity(test.rows());
    test.for_each_answer(model, |row, verdict, risks| {
        let score = verdict.score.unwrap_or_default();
        let entry = groups.entry(score as i64);
        group_of_row.push(entry.index() as u32);
        let is_flagged = verdict.is_flagged() == Some(true);
        let empty = || ScoreGroup { model: 0, score, risks: risks.to_vec(), is_flagged, size: WeightSum::default() };
        entry.or_insert_with(empty).size += test.weights.sum(row);
    });
    let scores = groups.keys().copied().collect_vec();
    groups.sort_unstable_keys();
    let ranks = scores.iter().filter_map(|score| groups.get_index_of(score)).collect_vec();
    let rows = FollowUp::new(&test.outcomes, &test.weights, |row| ranks[group_of_row[row] as usize] as u32);
    (groups.into_values().collect(), rows)
}

impl Cohort {
    pub fn empty(model: &Definition) -> Self {
        Self {
            horizons: model.target.horizons().to_vec(),
            decision_horizon: model.horizon_cutoff().map(|cutoff| cutoff.horizon),
            grades: model.grades.clone(),
            grade_horizon: model.main_horizon().unwrap_or(0),
            concordances: Vec::new(),
            groups: Vec::new(),
            rows: Some(FollowUp::default()),
        }
    }

    /// It gives only the concordance, and keeps no row.
    pub fn without_rows(self) -> Self {
        Self { rows: None, ..self }
    }

    pub fn add(&mut self, model: &Definition, test: &TestSet) {
        let (groups, mut rows) = ranked(model, test);
        let model = self.concordances.len();
        self.concordances.push(Concordance::new(&rows, groups.len()).map(|own| own.estimate(&rows)));
        let Some(all) = &mut self.rows else { return };
        rows.0.iter_mut().for_each(|own| own.group += self.groups.len() as u32);
        all.merge(rows);
        self.groups.extend(groups.into_iter().map(|group| ScoreGroup { model, ..group }));
    }

    pub fn concordance(&self) -> Option<Estimate> {
        Estimate::mean(self.concordances.iter().flatten().copied())
    }

    /// Each row was scored `repeats` times, which narrows no interval.
    pub fn figures(&self, repeats: f64) -> SurvivalFigures {
        let none = FollowUp::default();
        let rows = self.rows.as_ref().unwrap_or(&none);
        let bands = self.bands();
        let mut band_of_group = vec![0; self.groups.len()];
        for (band, groups) in bands.iter().enumerate() {
            groups.iter().for_each(|&group| band_of_group[group] = band);
        }
        let by_band = |times: &[f64]| rows.kaplan_meier(bands.len(), |group| band_of_group[group as usize], times);

        let (overall, at_horizons) = (rows.kaplan_meier(1, |_| 0, &self.horizons), by_band(&self.horizons));
        let of_horizon = |horizon: usize| {
            let band = |(groups, estimates): (&Vec<usize>, &Vec<KaplanMeier>)| {
                let predicted = self.mean_risk(groups.iter().copied(), horizon);
                Some(CalibrationBand {
                    rows: predicted.size.rows,
                    predicted: predicted.value,
                    observed: estimates[horizon].risk()?,
                    observed_interval: estimates[horizon].interval(repeats),
                })
            };
            let calibration = bands.iter().zip(&at_horizons).filter_map(band).collect();
            HorizonFigures { calibration, ..self.at_horizon(horizon, overall[0][horizon], repeats) }
        };

        let last = self.horizons.last().copied().unwrap_or(1.0);
        let times =
            (0..=CURVE_STEPS).map(|step| round_to_digits(last * step as f64 / CURVE_STEPS as f64, 12)).collect_vec();
        let curve = |(groups, estimates): (&Vec<usize>, Vec<KaplanMeier>)| {
            let scores = groups.iter().map(|&group| self.groups[group].score).minmax().into_option();
            RiskCurve {
                scores: scores.filter(|_| self.concordances.len() == 1).map(Into::into),
                times: times.clone(),
                at_risk: estimates.iter().map(|own| own.at_risk).collect(),
                risks: estimates.iter().map_while(|own| own.risk()).map(|risk| round_to_digits(risk, 6)).collect(),
            }
        };
        let concordance = self.concordance();
        SurvivalFigures {
            rows: rows.0.iter().map(|own| own.size.rows).sum(),
            events: rows.0.iter().filter(|own| own.has_event).map(|own| own.size.rows).sum(),
            concordance: concordance.map(|own| own.value),
            concordance_interval: concordance.and_then(|own| own.share_interval(repeats)),
            gini: concordance.map(|own| gini(own.value)),
            by_grade: self.by_grade(rows, repeats),
            by_horizon: (0..self.horizons.len()).map(of_horizon).collect(),
            curves: bands.iter().zip(by_band(&times)).map(curve).collect(),
        }
    }

    /// The groups in each band, by rising risk. The cards of folds have only their risks in common.
    fn bands(&self) -> Vec<Vec<usize>> {
        let risk = |&group: &usize| self.groups[group].risks.iter().sum::<f64>();
        let rising = (0..self.groups.len()).sorted_by(|a, b| risk(a).total_cmp(&risk(b)));
        in_parts(rising.collect(), BANDS, |&group| self.groups[group].size)
    }

    fn mean_risk(&self, groups: impl Iterator<Item = usize>, horizon: usize) -> Mean {
        let mut mean = Mean::default();
        groups.for_each(|group| mean.add(self.groups[group].risks[horizon], self.groups[group].size));
        mean
    }

    fn by_grade(&self, rows: &FollowUp, repeats: f64) -> Vec<GradeFigures> {
        let (grades, horizon) = (&self.grades, self.grade_horizon);
        if grades.is_empty() {
            return Vec::new();
        }
        let grade_of = self.groups.iter().map(|group| Grade::index(grades, group.risks[horizon])).collect_vec();
        let estimates = rows.kaplan_meier(grades.len(), |group| grade_of[group as usize], &[self.horizons[horizon]]);
        let back_test = |(index, grade): (usize, &Grade)| {
            let predicted = self.mean_risk(grade_of.iter().positions(|own| *own == index), horizon);
            let estimate = estimates[index][0];
            // Where every row had its event before the horizon, none was censored after the last one.
            let size = Some(estimate.equivalent_rows()).filter(|rows| rows.is_normal());
            let size = size.unwrap_or(predicted.size.effective_rows()) / repeats;
            GradeFigures {
                observed: estimate.risk(),
                observed_interval: estimate.interval(repeats),
                p_value: estimate.risk().and_then(|observed| jeffreys(observed, size, predicted.value)),
                ..GradeFigures::new(grade, predicted)
            }
        };
        grades.iter().enumerate().map(back_test).collect()
    }

    /// For each group: its rows without and with an event by this horizon, which also stand for the censored ones.
    fn known_outcomes(&self, horizon: usize) -> Vec<Sides> {
        let time = self.horizons[horizon];
        let mut known = vec![Sides::default(); self.groups.len()];
        if let Some(rows) = self.rows.as_ref().filter(|rows| rows.reaches(time)) {
            rows.for_each_known(time, |own, is_case, size| known[own.group as usize][usize::from(is_case)] += size);
        }
        known
    }

    fn calibration_at(&self, horizon: usize, known: &[Sides]) -> CalibrationData {
        let points =
            self.groups.iter().zip(known).map(|(own, &sides)| (own.risks[horizon], OutcomeSums::from_sides(sides)));
        CalibrationData { link: Link::Logit, points: points.sorted_by(|(a, _), (b, _)| a.total_cmp(b)).collect() }
    }

    /// One for each horizon.
    pub fn calibration_data(&self) -> Vec<CalibrationData> {
        (0..self.horizons.len()).map(|horizon| self.calibration_at(horizon, &self.known_outcomes(horizon))).collect()
    }

    /// `horizon` is an index, and `observed` is the estimate there for all rows.
    fn at_horizon(&self, horizon: usize, observed: KaplanMeier, repeats: f64) -> HorizonFigures {
        let time = self.horizons[horizon];
        let known = self.known_outcomes(horizon);
        let predicted = self.mean_risk(0..self.groups.len(), horizon).value;
        let line =
            self.calibration_at(horizon, &known).line(observed.risk(), observed.interval(repeats), predicted, repeats);
        let mut brier = Mean::default();
        let mut flags = [Sides::default(); 2];
        let mut flagged = Mean::default();
        let mut steps = vec![Vec::new(); self.concordances.len()];
        for (group, sides) in self.groups.iter().zip(known) {
            let (probability, is_flagged) = (group.risks[horizon], group.is_flagged);
            brier.add(probability.powi(2), sides[0]);
            brier.add((1.0 - probability).powi(2), sides[1]);
            flags[usize::from(is_flagged)] = both(flags[usize::from(is_flagged)], sides);
            flagged.add(f64::from(is_flagged), group.size);
            steps[group.model].push(Step {
                rank: group.score,
                score: Some(group.score),
                probability,
                is_flagged,
                sides,
            });
        }
        let rankings = steps.into_iter().map(Ranking::new).collect_vec();
        let mut screening = Screening::new(&rankings, Flags { cleared: flags[0], flagged: flags[1] }, repeats);
        let has_known_rows = brier.size.weight > 0.0;
        HorizonFigures {
            horizon: time,
            at_risk: observed.at_risk,
            predicted,
            line,
            net_benefit: std::mem::take(&mut screening.net_benefit),
            observed: observed.risk(),
            observed_interval: observed.interval(repeats),
            auc: screening.score_auc,
            auc_interval: screening.score_auc_interval,
            brier: has_known_rows.then_some(brier.value),
            brier_interval: normal(brier.value, brier.variance() * repeats, [0.0, 1.0]),
            calibration: Vec::new(),
            // Whether a row is flagged is known for all rows, the censored ones too.
            decision: (self.decision_horizon == Some(time)).then(|| Screening {
                positive_rate: flagged.value,
                positive_rate_interval: flagged.share_interval(repeats).unwrap_or([0.0, 1.0]),
                ..screening
            }),
        }
    }
}
