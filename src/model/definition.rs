//! The stored form of a model.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Aim, Boxes, Card, ColumnLabel, ColumnLabels, Feature, Grade, HorizonCutoff, Input, Linear, Output, Risk, RiskTable,
    Target, UnknownPolicy, Verdict, weighted_sum,
};

pub const FORMAT_VERSION: u32 = 2;

/// Everything that predict and the rule text need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Definition)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub format_version: u32,
    pub target_column: String,
    pub target: Target,
    /// Codes in the target that are no outcomes. Training and every figure leave their rows out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub target_special_values: Vec<f64>,
    pub features: Vec<Feature>,
    pub rule: Rule,
    #[serde(default, skip_serializing_if = "Basis::is_rows")]
    pub basis: Basis,
    /// If the job had a `decision`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aim: Option<Aim>,
    /// Whether `adjust` placed the cut-off by rows other than the training rows. A hyperplane's two chances and their
    /// counts are then of those rows too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cut_on_other_rows: bool,
    /// A model of version 0.2.0 or earlier has none, nor has an edited one unless it refuses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unknown: Option<UnknownPolicy>,
    /// The range of scores in which drift is counted, if it is not the card's own. A card of format 1, or an adjusted
    /// one, may have a wider one, on which its stored counts rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drift_range: Option<[f64; 2]>,
    /// The words for its columns and its target.
    #[serde(default, skip_serializing_if = "ColumnLabels::is_empty")]
    #[schema(value_type = std::collections::BTreeMap<String, ColumnLabel>)]
    pub labels: ColumnLabels,
    /// By rising risk.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grades: Vec<Grade>,
    /// If `adjust` fitted its risks to another table. Its counts are still those of training.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recalibrated: Option<Recalibration>,
}

/// What is fitted anew, while the points stay. `intercept` moves all risks up or down together. `slope` also spreads
/// them out or draws them in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Recalibration {
    Intercept,
    Slope,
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

/// A card names its features. A hyperplane and boxes refer to them by index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    Card(Card),
    Linear(Linear),
    Boxes(Boxes),
}

impl Definition {
    pub fn label(&self, feature: usize) -> Option<&ColumnLabel> {
        self.labels.get(&self.features[feature].field.name)
    }

    /// Takes those of the labels that are for its features or its target.
    pub fn set_labels(&mut self, labels: &ColumnLabels) {
        let names = self.features.iter().map(|feature| &feature.field.name).chain([&self.target_column]);
        self.labels = names.filter_map(|name| Some((name.clone(), labels.get(name)?.clone()))).collect();
    }

    /// The labels, in the order of the probabilities. Other targets have none.
    pub fn classes(&self) -> &[String] {
        self.target.classes()
    }

    pub fn card(&self) -> Option<&Card> {
        match &self.rule {
            Rule::Card(card) => Some(card),
            Rule::Linear(_) | Rule::Boxes(_) => None,
        }
    }

    /// A card for two classes, with its table of risks.
    pub fn risk_card(&self) -> Option<(&Card, &RiskTable)> {
        let card = self.card()?;
        if let Output::Risk(table) = &card.output { Some((card, table)) } else { None }
    }

    /// The cut-off of a card for a time to an event, if it has a `decision`.
    pub fn horizon_cutoff(&self) -> Option<HorizonCutoff> {
        if let Output::Survival(table) = &self.card()?.output { table.cutoff } else { None }
    }

    /// Resolves the names on a card, which must precede any other use of it.
    pub fn bind(&mut self) -> Result<(), String> {
        match &mut self.rule {
            Rule::Card(card) => {
                card.bind(&self.features, &self.target)?;
                card.characteristics.iter().for_each(|own| own.cover_with_float_decimals(&mut self.features));
                Ok(())
            }
            Rule::Linear(_) | Rule::Boxes(_) => Ok(()),
        }
    }

    /// Makes a bound card's tables of risk cover just the scores that it can give.
    pub fn trim_bands(&mut self) {
        if let Rule::Card(card) = &mut self.rule {
            card.trim_bands();
        }
    }

    /// Drops the counts, which were those of another rule.
    pub fn mark_as_edited(&mut self) {
        let forget = |risk: &mut Risk| *risk = Risk { rows: 0, cases: 0, ..*risk };
        match &mut self.rule {
            Rule::Linear(linear) => [&mut linear.risk_below, &mut linear.risk_above].into_iter().for_each(forget),
            Rule::Boxes(boxes) => boxes.boxes.iter_mut().for_each(|hypercube| hypercube.rows = 0),
            Rule::Card(card) => match &mut card.output {
                Output::Risk(table) => table.bands.iter_mut().for_each(|band| forget(&mut band.risk)),
                Output::RiskByClass(tables) => {
                    tables.iter_mut().flat_map(|table| &mut table.bands).for_each(|band| forget(&mut band.risk));
                }
                Output::Shares(softmax) => softmax.rows = 0,
                Output::Amount(output) => output.margins.iter_mut().for_each(|margin| margin.rows = 0),
                Output::Survival(table) => table.bands.iter_mut().for_each(|band| (band.rows, band.events) = (0, 0)),
                Output::Rate(table) => table.bands.iter_mut().for_each(|band| band.rows = 0),
            },
        }
        if let Rule::Card(card) = &mut self.rule {
            card.characteristics.iter_mut().for_each(|characteristic| characteristic.mean_points.clear());
        }
        self.basis = Basis::Edited;
        self.aim = None;
        self.is_cut_on_other_rows = false;
        // An edit may leave the unknown's points neither average nor the riskiest.
        self.unknown.take_if(|policy| *policy != UnknownPolicy::Refuse);
        self.drift_range = None;
        self.recalibrated = None;
    }

    /// Whether an answer is the positive class or a flag. None if the model has no cut-off.
    #[inline]
    pub fn flags(&self, verdict: Verdict) -> Option<bool> {
        verdict.is_flagged().or_else(|| Some(verdict.class()? == self.target.positive()?))
    }

    /// Scores a row, and writes the probability of each class or horizon. It also scores a row that the model refuses.
    #[inline]
    pub fn predict(&self, cells: &[f64], probabilities: &mut [f64]) -> Verdict {
        match &self.rule {
            Rule::Card(card) => card.predict(&self.target, cells, probabilities),
            Rule::Linear(linear) => {
                let sum = weighted_sum(&linear.terms, cells);
                let is_positive = sum >= linear.threshold;
                let risk = if is_positive { &linear.risk_above } else { &linear.risk_below };
                Verdict::binary(&self.target, is_positive, sum, risk, probabilities)
            }
            Rule::Boxes(boxes) => boxes.predict(cells, probabilities),
        }
    }
}

impl Rule {
    /// The inputs of a hyperplane or of boxes. A card has none.
    pub fn inputs(&self) -> Vec<Input> {
        match self {
            Self::Card(_) => Vec::new(),
            Self::Linear(linear) => linear.terms.iter().map(|term| term.input).collect(),
            Self::Boxes(boxes) => boxes.axes.iter().flat_map(|axis| &axis.terms).map(|term| term.input).collect(),
        }
    }

    pub fn inputs_mut(&mut self) -> Vec<&mut Input> {
        match self {
            Self::Card(_) => Vec::new(),
            Self::Linear(linear) => linear.terms.iter_mut().map(|term| &mut term.input).collect(),
            Self::Boxes(boxes) => {
                boxes.axes.iter_mut().flat_map(|axis| &mut axis.terms).map(|term| &mut term.input).collect()
            }
        }
    }

    /// Returns the positions among `names` of the features that it uses, rising. Its indexes then refer to that list.
    /// An index that lies beyond `names` is returned as it is.
    pub fn keep_used_features<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Vec<usize> {
        if let Self::Card(card) = self {
            let columns = card.characteristics.iter().flat_map(|characteristic| characteristic.columns());
            let used: foldhash::HashSet<&str> = columns.map(String::as_str).collect();
            return names.positions(|name| used.contains(name)).collect();
        }
        let mut inputs = self.inputs_mut();
        let used = inputs.iter().map(|input| input.feature()).sorted().dedup().collect_vec();
        for index in inputs.iter_mut().map(|input| input.feature_mut()) {
            *index = used.partition_point(|other| other < index);
        }
        used
    }
}
