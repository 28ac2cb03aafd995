//! The figures of a model on labelled rows.

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use super::calibration::{Calibration, CalibrationBin, in_tenths};
use super::calibration_line::{CalibrationData, Link, OutcomeSums};
use super::grades::GradeFigures;
use super::interval::{Mean, normal};
use super::ranking::{Ranking, Sides, Step, both};
use super::screening::{Flags, Screening};
use super::test_set::TestSet;
use super::weights::WeightSum;
use crate::decimal::{as_json, round_to_digits};
use crate::model::{Definition, Grade, Rule};

/// How a model does on some rows. Rows count by their weights in all but `rows` and `errors`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Figures {
    /// The rows that have a target. A row with a count is so many.
    pub rows: usize,
    /// Those of them that get another label.
    pub errors: usize,
    /// The share of the rows that get their own label.
    pub accuracy: f64,
    /// Wilson's 95% interval.
    pub accuracy_interval: [f64; 2],
    /// By row and class weights, if training had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weighted_accuracy: Option<f64>,
    /// The mean of the classes' recalls.
    pub balanced_accuracy: f64,
    /// Of the probabilities, and the mean of each class against the rest. None if only one class occurs. With two
    /// classes, read `score_auc`.
    pub auc: Option<f64>,
    /// The mean over the rows, in nats.
    pub log_loss: f64,
    /// A row for each true class and a column for each predicted one, in the order of the model's classes. Each cell
    /// is the sum of its rows' weights.
    #[serde(serialize_with = "without_empty_fractions")]
    pub confusion: Vec<Vec<f64>>,
    /// The accuracy of always predicting the commonest class of these rows.
    pub majority_baseline: f64,
    /// A model of version 0.1.0 has none.
    #[serde(flatten)]
    pub calibration: Option<Calibration>,
    /// For two classes. A model of version 0.1.0 has none.
    #[serde(flatten)]
    pub screening: Option<Screening>,
    /// For a model with grades: the back-test of each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub by_grade: Vec<GradeFigures>,
}

fn without_empty_fractions<S: Serializer>(matrix: &[Vec<f64>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(matrix.iter().map(|row| row.iter().copied().map(as_json).collect_vec()))
}

/// What [`Figures`] follow from. Several models may add to them, each on its own rows.
#[derive(Clone)]
pub struct Counts {
    confusion: Vec<Vec<WeightSum>>,
    /// For each class, by the bits of its probability: the weight of the other classes, and its own.
    by_probability: Vec<HashMap<u64, [f64; 2]>>,
    /// By row and class weights, if there are any: the weight of the rows that are wrong, and that are right.
    weighted: Option<[f64; 2]>,
    positive: Option<usize>,
    /// With two classes: one for each model.
    rankings: Vec<Ranking>,
    /// With more: by the predicted class's probability in thousandths, the rows that are wrong and that are right.
    by_confidence: Vec<Sides>,
    brier: Mean,
    grades: Vec<Grade>,
}

impl Counts {
    pub fn empty(model: &Definition) -> Self {
        let classes = model.classes().len();
        Self {
            confusion: vec![vec![WeightSum::default(); classes]; classes],
            by_probability: vec![HashMap::default(); classes],
            weighted: None,
            positive: model.target.positive(),
            rankings: Vec::new(),
            by_confidence: vec![Sides::default(); if classes > 2 { 1001 } else { 0 }],
            brier: Mean::default(),
            grades: model.grades.clone(),
        }
    }

    /// It gives only the accuracy. With many classes, the probabilities take most of the time and memory.
    pub fn without_probabilities(self) -> Self {
        Self { by_probability: Vec::new(), ..self }
    }

    pub fn new(model: &Definition, test: &TestSet) -> Self {
        let mut counts = Self::empty(model);
        counts.add(model, test);
        counts
    }

    pub fn add(&mut self, model: &Definition, test: &TestSet) {
        let is_weighted = test.is_weighted();
        let mut steps = HashMap::<u64, Step>::default();
        test.for_each_answer(model, |row, verdict, probabilities| {
            let label = test.outcomes.labels[row] as usize;
            let size = test.weights.sum(row);
            let predicted = verdict.class().unwrap_or(label);
            self.confusion[label][predicted] += size;
            if is_weighted {
                let weight = size.weight * test.class_weight(label);
                self.weighted.get_or_insert_default()[usize::from(predicted == label)] += weight;
            }
            if self.by_probability.is_empty() {
                return;
            }
            for (class, (rows, probability)) in self.by_probability.iter_mut().zip(probabilities).enumerate() {
                rows.entry(probability.to_bits()).or_default()[usize::from(class == label)] += size.weight;
            }
            self.brier.add(squared_error(probabilities, label), size);
            if let Some(positive) = self.positive {
                let step = Step::new(model, verdict, probabilities);
                steps.entry(step.rank.to_bits()).or_insert(step).sides[usize::from(label == positive)] += size;
            } else {
                let thousandths = (probabilities[predicted] * 1e3).round() as usize;
                self.by_confidence[thousandths][usize::from(predicted == label)] += size;
            }
        });
        self.rankings.extend((!steps.is_empty()).then(|| Ranking::new(steps.into_values().collect())));
    }

    /// A generous guess at the bytes that reading and counting so many rows takes.
    pub fn memory_needed(model: &Definition, rows: usize) -> u64 {
        // Several cards' chances are scaled together, so each row may have probabilities of its own.
        let probabilities =
            if model.classes().len() > 2 && !matches!(model.rule, Rule::Boxes(_)) { model.classes().len() } else { 0 };
        let matrices = 24 * 3 * model.classes().len().pow(2);
        // So may it have a hyperplane's sum.
        let scores = if matches!(model.rule, Rule::Linear(_)) { 3 * size_of::<Step>() } else { 0 };
        // A time to an event has its rows sorted, once for each of the threads that count them by line.
        let follow_up = if model.target.horizons().is_empty() { 0 } else { 96 + 40 * rayon::current_num_threads() };
        (matrices + rows * (8 * model.features.len() + 48 * probabilities + scores + follow_up + 72)) as u64
    }

    /// The rows that get another label, and those that get their own.
    fn wrong_and_right(&self) -> Sides {
        let mut sides = Sides::default();
        for (label, by_prediction) in self.confusion.iter().enumerate() {
            for (predicted, &size) in by_prediction.iter().enumerate() {
                sides[usize::from(predicted == label)] += size;
            }
        }
        sides
    }

    pub fn accuracy(&self) -> f64 {
        Mean::share(self.wrong_and_right()).value
    }

    /// By class weights too, if there are any.
    pub fn weighted_accuracy(&self) -> f64 {
        self.weighted.map_or_else(|| self.accuracy(), |[wrong, right]| right / (wrong + right))
    }

    /// Each probability of the positive class, or else of the predicted one, rising, with its rows.
    fn by_risk(&self) -> Vec<(f64, Sides)> {
        let steps =
            self.rankings.iter().flat_map(|ranking| &ranking.0).map(|step| (step.probability.to_bits(), step.sides));
        let confidences = self.by_confidence.iter().zip(0..).map(|(&own, at)| ((f64::from(at) / 1e3).to_bits(), own));
        let by_bits = steps.chain(confidences).into_grouping_map().reduce(|sum, _, own| both(sum, own));
        by_bits
            .into_iter()
            .sorted_by_key(|(bits, _)| *bits)
            .map(|(bits, sides)| (f64::from_bits(bits), sides))
            .collect()
    }

    pub fn calibration_data(&self) -> CalibrationData {
        // Thousandths round to 0 and 1, which have no log-odds.
        let edge = if self.positive.is_some() { 1e-9 } else { 5e-4 };
        let point = |(risk, sides): (f64, Sides)| (risk.clamp(edge, 1.0 - edge), OutcomeSums::from_sides(sides));
        CalibrationData { link: Link::Logit, points: self.by_risk().into_iter().map(point).collect() }
    }

    fn calibration(&self, by_risk: &[(f64, Sides)], repeats: f64) -> Calibration {
        let all = by_risk.iter().map(|(_, sides)| *sides).fold(Sides::default(), both);
        let bands = in_tenths(by_risk.iter().map(|&(risk, sides)| CalibrationBin::from_sides(risk, sides)));
        let expected =
            Mean::from_weighted(by_risk.iter().map(|(risk, sides)| (*risk, sides[0].weight + sides[1].weight)));
        let observed = Mean::share(all);
        let interval = observed.share_interval_between(all, repeats);
        Calibration {
            brier: self.brier.value,
            brier_interval: normal(self.brier.value, self.brier.variance() * repeats, [0.0, 2.0]),
            line: self.calibration_data().line(Some(observed.value), interval, expected.value, repeats),
            calibration: bands.into_iter().map(|bin| bin.as_share(all, repeats)).collect(),
        }
    }

    fn screening(&self, repeats: f64) -> Option<Screening> {
        let sides = self.positive.map(|positive| [1 - positive, positive])?;
        let [cleared, flagged] = sides.map(|predicted| sides.map(|label| self.confusion[label][predicted]));
        Some(Screening::new(&self.rankings, Flags { cleared, flagged }, repeats))
    }

    /// Each row was scored `repeats` times, which narrows no interval.
    pub fn figures(&self, repeats: f64) -> Figures {
        let [wrong, right] = self.wrong_and_right();
        let accuracy = Mean::share([wrong, right]);
        let total = accuracy.size.weight;
        let sizes = self.confusion.iter().map(|own| own.iter().map(|size| size.weight).sum::<f64>()).collect_vec();
        let recalls = (0..sizes.len())
            .filter(|&class| sizes[class] > 0.0)
            .map(|class| self.confusion[class][class].weight / sizes[class]);
        // Positive doubles rise with their bits.
        let rising = self
            .by_probability
            .iter()
            .map(|own| {
                own.iter().map(|(&bits, &weights)| (bits, weights)).sorted_by_key(|(bits, _)| *bits).collect_vec()
            })
            .collect_vec();
        let surprise: f64 = rising.iter().flatten().map(|&(bits, [_, own])| -own * f64::from_bits(bits).ln()).sum();
        let (screening, by_risk) = (self.screening(repeats), self.by_risk());
        // Several models' probabilities rank worse together than any of them does alone.
        let mean_of_models = screening.as_ref().filter(|_| self.rankings.len() > 1).and_then(|own| own.score_auc);
        let pooled = || mean(rising.iter().filter_map(|rising| auc(rising.iter().map(|(_, weights)| *weights))));
        // Sums of fractions end in digits that only rounding made.
        let tidy =
            |size: &WeightSum| if size.weight.fract() == 0.0 { size.weight } else { round_to_digits(size.weight, 12) };
        Figures {
            rows: accuracy.size.rows,
            errors: wrong.rows,
            accuracy: accuracy.value,
            accuracy_interval: accuracy.share_interval(repeats).unwrap_or([0.0, 1.0]),
            weighted_accuracy: self.weighted.map(|[wrong, right]| right / (wrong + right)),
            balanced_accuracy: mean(recalls).unwrap_or(0.0),
            auc: mean_of_models.or_else(pooled),
            log_loss: surprise / total,
            confusion: self.confusion.iter().map(|own| own.iter().map(tidy).collect()).collect(),
            majority_baseline: sizes.iter().copied().fold(0.0, f64::max) / total,
            calibration: Some(self.calibration(&by_risk, repeats)),
            by_grade: GradeFigures::for_two_classes(&self.grades, &by_risk, repeats),
            screening,
        }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then_some(sum / count)
}

/// What one row adds to the Brier score.
pub(super) fn squared_error(probabilities: &[f64], label: usize) -> f64 {
    let errors = probabilities.iter().enumerate().map(|(class, chance)| (chance - f64::from(class == label)).powi(2));
    errors.sum::<f64>() / if probabilities.len() == 2 { 2.0 } else { 1.0 }
}

/// From the negative and positive weight at each rising score. A tie counts half.
fn auc(rising: impl Iterator<Item = [f64; 2]>) -> Option<f64> {
    let mut negatives = 0.0;
    let mut positives = 0.0;
    let mut wins = 0.0;
    for [negative, positive] in rising {
        wins += positive * (negatives + negative / 2.0);
        negatives += negative;
        positives += positive;
    }
    (negatives * positives > 0.0).then(|| wins / (negatives * positives))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auc_counts_a_tie_as_half() {
        assert_eq!(auc([[2.0, 0.0], [1.0, 1.0], [0.0, 1.0]].into_iter()), Some(5.5 / 6.0));
        assert_eq!(auc([[3.0, 0.0]].into_iter()), None);
    }
}
