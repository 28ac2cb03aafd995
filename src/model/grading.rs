//! Which grade an answer has, and which scores each grade takes.

use itertools::Itertools;

use super::{Definition, Grade, Output, Verdict};

impl Definition {
    /// For a time to an event: the index of the horizon that its grades are about, or else of the last.
    pub fn main_horizon(&self) -> Option<usize> {
        let named = self.grades.iter().find_map(|grade| self.target.horizon_index(grade.horizon?));
        named.or(self.target.horizons().len().checked_sub(1))
    }

    /// An answer as one number: the risk of the positive class or by the main horizon, the rate, or the amount. With
    /// more than two classes there is none.
    #[inline]
    pub fn prediction(&self, verdict: Verdict, probabilities: &[f64]) -> Option<f64> {
        verdict.value().or_else(|| Some(probabilities[self.target.positive().or_else(|| self.main_horizon())?]))
    }

    /// The grade of an answer, if the model has grades.
    pub fn grade(&self, verdict: Verdict, probabilities: &[f64]) -> Option<&String> {
        self.grades.first()?;
        Some(&self.grades[Grade::index(&self.grades, self.prediction(verdict, probabilities)?)].name)
    }

    /// For each grade, its lowest and its highest score. None for a grade that no score has.
    pub fn scores_by_grade(&self) -> Vec<Option<[i64; 2]>> {
        let Some(card) = self.card().filter(|_| !self.grades.is_empty()) else { return Vec::new() };
        let horizon = self.main_horizon().unwrap_or(0);
        let risks = match &card.output {
            Output::Risk(_) => {
                card.bands_with_ends(0).into_iter().map(|(band, ends)| (band.risk.probability(), ends)).collect_vec()
            }
            Output::Survival(table) => card
                .with_ends(0, &table.bands)
                .into_iter()
                .map(|(band, ends)| (band.probability(horizon), ends))
                .collect(),
            Output::Rate(table) => {
                card.with_ends(0, &table.bands).into_iter().map(|(band, ends)| (band.rate, ends)).collect()
            }
            Output::RiskByClass(_) | Output::Shares(_) | Output::Amount(_) => Vec::new(),
        };
        let mut scores = vec![None; self.grades.len()];
        for (risk, [low, high]) in risks {
            let own = scores[Grade::index(&self.grades, risk)].get_or_insert([low, high]);
            *own = [own[0].min(low), own[1].max(high)];
        }
        scores
    }

    /// The lowest score of each grade that has any, rising, with the grade's index.
    pub fn grade_steps(&self) -> Vec<(f64, usize)> {
        let starts = self.scores_by_grade().into_iter().zip(0..).filter_map(|(ends, grade)| Some((ends?[0], grade)));
        starts.sorted().map(|(score, grade)| (score as f64, grade)).collect()
    }
}
