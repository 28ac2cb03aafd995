//! The stored form of a model.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Additive, Aim, Band, Boxes, Characteristic, Feature, Line, Linear, Output, PerClass, Predicted, Risk, Row, Scale,
    Scorecard, Tally, Tariff, Verdict, risk_at, total_range, weighted_sum,
};

pub const FORMAT_VERSION: u32 = 1;

/// Everything that predict and the rule text need. Features and classes are referred to by index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Definition)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub format_version: u32,
    pub target: String,
    /// None if the target is an amount.
    pub classes: Vec<String>,
    /// With two classes, the one whose probability the rule speaks of.
    pub positive_class: Option<usize>,
    pub features: Vec<Feature>,
    pub rule: Rule,
    #[serde(default, skip_serializing_if = "Basis::is_rows")]
    pub basis: Basis,
    /// If the job had a `decision`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aim: Option<Aim>,
}

/// What a rule's chances and counts rest on.
///
/// `rows`: the training rows. `repeats`: those rows, each as often as its whole weight says. `weighted_rows`: the
/// chances follow the rows' weights, and the counts are of rows. `edited`: the rule was changed after training, so
/// its chances were not measured for it, and its counts are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    #[default]
    Rows,
    Repeats,
    WeightedRows,
    Edited,
}

impl Basis {
    fn is_rows(&self) -> bool {
        *self == Self::Rows
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    Scorecard(Scorecard),
    PerClass(PerClass),
    Linear(Linear),
    Boxes(Boxes),
    Additive(Additive),
}

/// What the two kinds of card for two classes have in common.
#[derive(Clone, Copy)]
pub struct RiskCard<'a> {
    pub cutoff: i64,
    pub bands: &'a [Band],
    pub scale: Option<Scale>,
    /// The lowest and the highest total.
    pub range: [i64; 2],
}

impl RiskCard<'_> {
    pub fn score(self, total: i64) -> i64 {
        self.scale.map_or(total, |scale| scale.score(total))
    }

    /// The least total whose risk passes this test, or one that no row reaches.
    pub fn first_total(self, passes: impl Fn(&Risk) -> bool) -> i64 {
        self.bands.iter().find(|band| passes(&band.risk)).map_or(self.range[1] + 1, |band| band.from)
    }
}

impl Definition {
    /// `rule` refers to some wider list of features, of which the model keeps those that it uses.
    pub fn new(
        target: &str,
        classes: &[String],
        positive_class: Option<usize>,
        basis: Basis,
        mut rule: Rule,
        feature: impl Fn(usize) -> Feature,
    ) -> Self {
        let features = rule.keep_used_features().into_iter().map(feature).collect();
        Self {
            format_version: FORMAT_VERSION,
            target: target.to_owned(),
            classes: classes.to_vec(),
            positive_class,
            features,
            rule,
            basis,
            aim: None,
        }
    }

    /// Drops the counts, which were those of another rule.
    pub fn mark_as_edited(&mut self) {
        let forget = |risk: &mut Risk| *risk = Risk { rows: 0, cases: 0, ..*risk };
        let forget_tally = |tally: &mut Tally| {
            tally.items.iter_mut().for_each(|item| item.rows = 0);
            tally.bands.iter_mut().for_each(|band| forget(&mut band.risk));
        };
        match &mut self.rule {
            Rule::Scorecard(card) => forget_tally(&mut card.tally),
            Rule::PerClass(cards) => cards.cards.iter_mut().for_each(|card| forget_tally(&mut card.tally)),
            Rule::Linear(linear) => [&mut linear.risk_below, &mut linear.risk_above].into_iter().for_each(forget),
            Rule::Boxes(boxes) => boxes.boxes.iter_mut().for_each(|hypercube| hypercube.rows = 0),
            Rule::Additive(card) => {
                card.lines.iter_mut().for_each(|line| line.rows = 0);
                match &mut card.output {
                    Output::Risk(curve) => curve.bands.iter_mut().for_each(|band| forget(&mut band.risk)),
                    Output::Classes(softmax) => softmax.rows = 0,
                    Output::Amount(tariff) => tariff.margins.iter_mut().for_each(|margin| margin.rows = 0),
                }
            }
        }
        self.basis = Basis::Edited;
        self.aim = None;
    }

    /// The negative and the positive class of a model with two.
    pub fn sides(&self) -> [usize; 2] {
        let positive = self.positive_class.unwrap_or(1);
        [1 - positive, positive]
    }

    /// How totals become values, if the target is an amount.
    pub fn tariff(&self) -> Option<&Tariff> {
        match &self.rule {
            Rule::Additive(Additive { output: Output::Amount(tariff), .. }) => Some(tariff),
            _ => None,
        }
    }

    /// A line's points as the rule text has them: on the card's scale, or as an amount.
    pub fn printed(&self, points: i64) -> f64 {
        let points = self.rule.scale().map_or(points, |scale| scale.points(points));
        self.tariff().map_or(points as f64, |tariff| tariff.amount(points))
    }

    /// One, or one for each class.
    pub fn cards(&self) -> usize {
        if matches!(self.rule, Rule::PerClass(_)) { self.classes.len() } else { 1 }
    }

    /// A card's, or of one card for each class, that class's.
    pub fn characteristics(&self, class: usize) -> Vec<Characteristic> {
        Characteristic::all(&self.features, &self.rule.lines(class))
    }

    /// Scores a row, and writes each class's probability.
    pub fn predict(&self, cells: &[f64], probabilities: &mut [f64]) -> Verdict {
        let row = Row { features: &self.features, cells };
        let mut two_sided = |is_positive: bool, score: f64, risk: &Risk| {
            let [negative, positive] = self.sides();
            probabilities[positive] = risk.probability();
            probabilities[negative] = risk.complement();
            let predicted = Predicted::Class(if is_positive { positive } else { negative });
            Verdict { predicted, score: Some(score), support: risk.rows }
        };
        let score = |total: i64, scale: Option<Scale>| scale.map_or(total, |scale| scale.score(total)) as f64;
        match &self.rule {
            Rule::Scorecard(card) => {
                let total = card.tally.total(row);
                two_sided(total >= card.cutoff, score(total, card.scale), risk_at(&card.tally.bands, total))
            }
            Rule::Linear(linear) => {
                let sum = weighted_sum(&linear.terms, cells);
                let is_positive = sum >= linear.threshold;
                two_sided(is_positive, sum, if is_positive { &linear.risk_above } else { &linear.risk_below })
            }
            Rule::PerClass(cards) => cards.predict(row, probabilities),
            Rule::Boxes(boxes) => boxes.predict(cells, probabilities),
            Rule::Additive(card) => match &card.output {
                Output::Risk(curve) => {
                    let total = card.total(row);
                    two_sided(total >= curve.cutoff, score(total, curve.scale), risk_at(&curve.bands, total))
                }
                Output::Classes(softmax) => softmax.predict(&card.lines, row, probabilities),
                Output::Amount(tariff) => tariff.predict(card.total(row)),
            },
        }
    }
}

impl Rule {
    /// One for each number in a condition or formula, each category listed, each lone "is missing" or
    /// special value, each ladder, and each axis that a box limits.
    pub fn terms(&self) -> usize {
        match self {
            Self::Scorecard(card) => card.tally.terms(),
            Self::PerClass(cards) => cards.cards.iter().map(|card| card.tally.terms()).sum(),
            Self::Linear(linear) => linear.terms.len(),
            Self::Boxes(boxes) => boxes.terms(),
            Self::Additive(card) => card.terms(),
        }
    }

    pub fn is_card(&self) -> bool {
        !matches!(self, Self::Linear(_) | Self::Boxes(_))
    }

    /// As [`Definition::characteristics`].
    pub fn lines(&self, class: usize) -> Vec<Line> {
        match self {
            Self::Scorecard(card) => card.tally.lines(),
            Self::PerClass(cards) => cards.cards[class].tally.lines(),
            Self::Additive(card) => card.lines.clone(),
            Self::Linear(_) | Self::Boxes(_) => Vec::new(),
        }
    }

    pub fn risk_card(&self) -> Option<RiskCard<'_>> {
        let (cutoff, bands, range) = match self {
            Self::Scorecard(Scorecard { tally, cutoff, .. }) => {
                (*cutoff, &tally.bands, [tally.lowest_total(), tally.highest_total()])
            }
            Self::Additive(Additive { lines, output: Output::Risk(curve) }) => {
                (curve.cutoff, &curve.bands, total_range(lines, 0))
            }
            _ => return None,
        };
        Some(RiskCard { cutoff, bands, scale: self.scale(), range })
    }

    pub fn scale(&self) -> Option<Scale> {
        match self {
            Self::Scorecard(card) => card.scale,
            Self::Additive(Additive { output: Output::Risk(curve), .. }) => curve.scale,
            _ => None,
        }
    }

    /// Numbers the features that it uses from 0, and returns the numbers that they had.
    pub(super) fn keep_used_features(&mut self) -> Vec<usize> {
        let mut used = Vec::new();
        self.for_each_feature(&mut |index| used.push(*index));
        used.sort_unstable();
        used.dedup();
        self.for_each_feature(&mut |index| *index = used.partition_point(|other| other < index));
        used
    }

    /// The scorecards' tallies, if the rule has any.
    pub fn tallies(&self) -> Vec<&Tally> {
        match self {
            Self::Scorecard(card) => vec![&card.tally],
            Self::PerClass(cards) => cards.cards.iter().map(|card| &card.tally).collect(),
            Self::Linear(_) | Self::Boxes(_) | Self::Additive(_) => Vec::new(),
        }
    }

    /// The threshold neurons of a card, which has one for each condition and each rung.
    pub fn neurons(&self) -> Option<usize> {
        match self {
            Self::Additive(card) => Some(card.lines.iter().map(|line| line.test.highest_count()).sum()),
            _ => self.tallies().into_iter().map(|tally| tally.items.len()).reduce(|sum, neurons| sum + neurons),
        }
    }

    pub(super) fn for_each_feature(&mut self, visit: &mut dyn FnMut(&mut usize)) {
        let mut tally =
            |tally: &mut Tally| tally.items.iter_mut().for_each(|item| item.condition.for_each_feature(visit));
        match self {
            Self::Scorecard(card) => tally(&mut card.tally),
            Self::PerClass(cards) => cards.cards.iter_mut().for_each(|card| tally(&mut card.tally)),
            Self::Additive(card) => card.lines.iter_mut().for_each(|line| line.test.for_each_feature(visit)),
            Self::Linear(linear) => linear.terms.iter_mut().for_each(|term| visit(term.input.feature_mut())),
            Self::Boxes(boxes) => {
                boxes.axes.iter_mut().flat_map(|axis| &mut axis.terms).for_each(|term| visit(term.input.feature_mut()))
            }
        }
    }
}
