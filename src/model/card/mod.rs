//! A card: the one form of every model that adds up points.
//!
//! It is a list of *characteristics*, one for each column or sum of two columns. Each has *attributes*: ranges or
//! groups of levels that exclude each other, special values, and the unknown. A row has exactly one attribute in each
//! characteristic, and its total is the sum of their points. The card's `Output` says what the total stands for.
//!
//! The stored form is the printed one: it names columns and levels, and holds the points as the text shows them.
//! `binding` resolves those names against a model's features, so that scoring is one look-up for each characteristic.

mod binding;
mod characteristic;
mod condition;
mod output;
mod rate;
mod size;
mod survival;
mod tabulation;
mod unknown;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use binding::read_bound;
pub use characteristic::{Attribute, Bound, Characteristic, Edge, Indicator, Span, When};
pub use condition::{Comparison, Condition, Term};
pub use output::{AmountOutput, ClassRisks, Margin, Output, RiskTable, Scaling, Softmax, Unit};
pub use rate::{RateBand, RateTable};
pub use survival::{HorizonCutoff, HorizonRisk, SurvivalBand, SurvivalTable};
pub use tabulation::{MOST_OTHER_LEVELS, Neuron, tabulate};

use super::{Band, Feature, Predicted, ScoreBand, Target, Verdict, band_at};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Card {
    /// The points that every row starts with: one entry, or one for each class if there are more than two.
    #[serde(serialize_with = "characteristic::as_printed")]
    pub start: Vec<f64>,
    pub characteristics: Vec<Characteristic>,
    pub output: Output,
}

impl Card {
    /// Resolves the card's names. The error says which one does not fit.
    pub(super) fn bind(&mut self, features: &[Feature], target: &Target) -> Result<(), String> {
        let names = binding::Names::new(features, target.classes(), self.output.unit());
        for (index, characteristic) in self.characteristics.iter_mut().enumerate() {
            names.bind(characteristic).map_err(|fault| characteristic.located(index, &fault))?;
        }
        Ok(())
    }

    /// Where a total starts, in whole units.
    #[inline]
    pub fn start_units(&self, total: usize) -> i64 {
        self.output.unit().count(self.start[total])
    }

    /// The characteristics that add to a total, each with the place of that total's points in its attributes.
    pub fn adding_to(&self, total: usize) -> impl Iterator<Item = (&Characteristic, usize)> {
        self.characteristics.iter().filter_map(move |characteristic| match characteristic.class_index() {
            Some(class) => (class == total).then_some((characteristic, 0)),
            None => Some((characteristic, total)),
        })
    }

    /// The least and the greatest value of a total, in whole units.
    pub fn range(&self, total: usize) -> [i64; 2] {
        let mut range = [self.start_units(total); 2];
        for (characteristic, place) in self.adding_to(total) {
            let points = || characteristic.attributes.iter().map(|attribute| attribute.units[place]);
            range[0] += points().min().unwrap_or(0);
            range[1] += points().max().unwrap_or(0);
        }
        range
    }

    /// The lower and the upper limit of an amount, if the card's total can pass them.
    pub fn limits(&self) -> [Option<f64>; 2] {
        if let Output::Amount(output) = &self.output { output.limits_within(self.range(0)) } else { [None; 2] }
    }

    /// The least and the greatest score or amount of a card with one total.
    pub fn score_range(&self) -> [f64; 2] {
        self.range(0).map(|units| self.output.unit().amount(units))
    }

    /// The step between the values that a total can take, such as 5 on a scale whose points are multiples of 5.
    pub fn step(&self, total: usize) -> i64 {
        let points = self.adding_to(total).flat_map(|(characteristic, place)| {
            characteristic.attributes.iter().map(move |attribute| attribute.units[place])
        });
        points.fold(0, num_integer::gcd).max(1)
    }

    /// The least risky and the most risky value of a total.
    pub fn risk_range(&self, total: usize) -> [i64; 2] {
        let [least, most] = self.range(total);
        if self.output.direction() > 0 { [least, most] } else { [most, least] }
    }

    /// The bands of a total, each with the lowest and the highest score in it.
    pub fn bands_with_ends(&self, total: usize) -> Vec<(&Band, [i64; 2])> {
        self.with_ends(total, self.output.bands(total))
    }

    /// The same for the bands of any kind of table.
    pub fn with_ends<'a, B: ScoreBand>(&self, total: usize, bands: &'a [B]) -> Vec<(&'a B, [i64; 2])> {
        let direction = self.output.direction();
        let step = self.step(total);
        let [safest, riskiest] = self.risk_range(total);
        let last_before = |next: &B| {
            let steps = (direction * (next.start() - safest) - 1).div_euclid(step);
            safest + direction * steps * step
        };
        let ends = bands.iter().skip(1).map(last_before).chain([riskiest]);
        let with_ends = bands.iter().zip(ends).map(|(band, end)| match direction {
            1 => (band, [band.start(), end.max(band.start())]),
            _ => (band, [end.min(band.start()), band.start()]),
        });
        with_ends.collect()
    }

    /// Drops the bands that no row can reach, and starts the first at the least risky score. Every score keeps the
    /// risk that it had, or else gets the nearest.
    pub(super) fn trim_bands(&mut self) {
        let direction = self.output.direction();
        for total in 0..self.start.len() {
            let ends = self.risk_range(total);
            match &mut self.output {
                Output::Risk(table) => trim(&mut table.bands, direction, ends),
                Output::RiskByClass(tables) => trim(&mut tables[total].bands, direction, ends),
                Output::Survival(table) => trim(&mut table.bands, direction, ends),
                Output::Rate(table) => trim(&mut table.bands, direction, ends),
                Output::Shares(_) | Output::Amount(_) => return,
            }
        }
    }

    /// The total of a card that has only one, in whole units.
    #[inline]
    fn total(&self, cells: &[f64]) -> i64 {
        let points = |characteristic: &Characteristic| characteristic.attribute_in(cells).units[0];
        self.start_units(0) + self.characteristics.iter().map(points).sum::<i64>()
    }

    /// Totals are whole and small, so doubles add them exactly.
    fn write_totals(&self, cells: &[f64], totals: &mut [f64]) {
        totals.copy_from_slice(&self.start);
        for characteristic in &self.characteristics {
            let own = totals[characteristic.class_index().unwrap_or(0)..].iter_mut();
            own.zip(&characteristic.attribute_in(cells).points).for_each(|(total, points)| *total += points);
        }
    }

    #[inline]
    pub(super) fn predict(&self, target: &Target, cells: &[f64], probabilities: &mut [f64]) -> Verdict {
        match &self.output {
            Output::Risk(table) => {
                let score = self.total(cells);
                let risk = Band::risk_at(&table.bands, table.direction(), score);
                Verdict::binary(target, table.flags(score), score as f64, risk, probabilities)
            }
            Output::RiskByClass(tables) => {
                self.write_totals(cells, probabilities);
                ClassRisks::decide(tables, probabilities)
            }
            Output::Shares(softmax) => {
                self.write_totals(cells, probabilities);
                softmax.decide(probabilities)
            }
            Output::Amount(output) => {
                let (estimate, support) = output.estimate(self.total(cells));
                Verdict { predicted: Predicted::Amount(estimate), score: None, support }
            }
            Output::Survival(table) => table.decide(self.total(cells), probabilities),
            Output::Rate(table) => table.decide(self.total(cells)),
        }
    }
}

fn trim(bands: &mut Vec<impl ScoreBand>, direction: i64, [safest, riskiest]: [i64; 2]) {
    bands.truncate(band_at(bands, direction, riskiest) + 1);
    bands.drain(..band_at(bands, direction, safest));
    bands.first_mut().into_iter().for_each(|first| first.set_start(safest));
}
