//! Upper guesses at how much is written about a model, known before any of it is.
//!
//! A text repeats names that a definition holds once, so a small one can stand for a huge text.

use super::{Card, Characteristic, ColumnLabel, Definition, Input, Output, Rule, Span, WeightedInput};

/// The words and numbers around one name, in any format.
const PER_PART: usize = 160;
/// The same around one number of points, or one level in a list.
const PER_ENTRY: usize = 32;

impl Definition {
    /// The bytes of its rule text, or of an export.
    pub fn printed_bytes(&self) -> usize {
        let longest_class = self.classes().iter().map(String::len).max().unwrap_or(0);
        let per_outcome = self.target_column.len() + longest_class + PER_PART;
        let rule = match &self.rule {
            Rule::Card(card) => self.card_bytes(card, per_outcome),
            Rule::Linear(linear) => self.terms_bytes(&linear.terms),
            Rule::Boxes(boxes) => {
                let names = boxes.axes.iter().map(|axis| self.terms_bytes(&axis.terms[..1])).sum::<usize>();
                let formulas = boxes.axes.iter().map(|axis| self.terms_bytes(&axis.terms)).sum::<usize>();
                let outcomes = boxes.boxes.iter().flat_map(|hypercube| &hypercube.counts).filter(|count| **count > 0.0);
                formulas + boxes.boxes.len() * (names + per_outcome) + outcomes.count() * per_outcome
            }
        };
        // An export tests each column for each spelling of a missing value.
        let cleaning = self
            .features
            .iter()
            .map(|feature| (feature.field.name.len() + PER_PART) * (8 + feature.field.named_missing().count()));
        // It also lists each level that it must know, in any letter case.
        let levels = self.named_levels().into_iter().zip(&self.features).flat_map(|(named, feature)| {
            named.into_iter().map(|level| 8 * feature.field.levels[level].len() + PER_ENTRY)
        });
        rule + self.classes().len() * per_outcome + cleaning.chain(levels).sum::<usize>()
    }

    /// The bytes of a card in which each characteristic lists all levels, as it does under a policy for the unknown.
    pub fn bytes_with_all_levels(&self) -> usize {
        let bytes = |levels: &[String]| levels.iter().map(|level| level.len() + PER_ENTRY).sum::<usize>();
        let by_feature: Vec<usize> = self.features.iter().map(|feature| bytes(&feature.field.levels)).collect();
        let characteristics = self.card().into_iter().flat_map(|card| &card.characteristics);
        characteristics.map(|characteristic| by_feature[characteristic.terms()[0].feature]).sum()
    }

    /// The bytes of one row's answer, without the cells that it repeats.
    pub(super) fn answer_bytes(&self, explain: bool) -> usize {
        let probabilities = self.classes().iter().map(|class| 2 * class.len() + 32).sum::<usize>()
            + self.target.horizons().len() * 2 * PER_ENTRY;
        let reasons = match &self.rule {
            _ if !explain => None,
            Rule::Card(card) => Some(card.characteristics.iter().map(|own| self.longest_statement(own)).sum()),
            Rule::Linear(linear) => Some(self.terms_bytes(&linear.terms)),
            Rule::Boxes(boxes) => Some(boxes.axes.iter().map(|axis| self.terms_bytes(&axis.terms)).sum()),
        };
        // Each feature may be warned of.
        let grade = self.grades.iter().map(|grade| grade.name.len() + PER_ENTRY).max().unwrap_or(0);
        PER_PART + probabilities + grade + self.features.len() * 2 * PER_PART + 2 * reasons.unwrap_or(0)
    }

    fn name_bytes(&self, feature: usize) -> usize {
        let label = self.label(feature).into_iter().flat_map(|label| [&label.text, &label.unit, &label.unit]);
        self.features[feature].field.name.len() + PER_PART + label.flatten().map(String::len).sum::<usize>()
    }

    fn level_bytes(&self, feature: usize, level: usize) -> usize {
        self.name_bytes(feature) + self.features[feature].field.levels[level].len()
    }

    /// The words for an attribute name its columns, and may list their special values and levels.
    fn longest_statement(&self, characteristic: &Characteristic) -> usize {
        let levels = &self.features[characteristic.terms()[0].feature].field.levels;
        let names: usize = characteristic.terms().iter().map(|term| self.name_bytes(term.feature)).sum();
        let listed: usize = characteristic.listed_levels().map(|level| levels[level].len() + PER_ENTRY).sum();
        let labels = self.label(characteristic.terms()[0].feature).map_or(0, ColumnLabel::bytes);
        names + listed + labels + characteristic.codes().len() * PER_ENTRY
    }

    fn card_bytes(&self, card: &Card, per_outcome: usize) -> usize {
        let titles: usize = self.classes().iter().map(|class| class.len() + PER_ENTRY).sum();
        let table = card.characteristics.iter().map(|own| {
            let names: usize = own.terms().iter().map(|term| self.name_bytes(term.feature)).sum();
            let class = own.class.as_ref().map_or(0, String::len);
            // A long group goes on in further rows, each with its points.
            let rows = own.attributes.iter().map(|attribute| match &attribute.span {
                Span::Levels(levels) => levels.len(),
                Span::Range { .. } | Span::Special(_) | Span::Missing | Span::Unknown => 1,
            });
            let per_row = names + class + own.attributes[0].points.len() * PER_ENTRY;
            2 * self.longest_statement(own) + rows.sum::<usize>() * per_row
        });
        let output = match &card.output {
            Output::Risk(table) => table.bands.len() * per_outcome,
            Output::RiskByClass(tables) => tables.iter().map(|table| table.bands.len() * per_outcome).sum(),
            // An export has the table of shares once for each class.
            Output::Shares(softmax) => softmax.shares.len() * self.classes().len().div_ceil(4) * PER_PART,
            Output::Amount(output) => output.margins.len() * PER_PART,
            Output::Survival(table) => table.bands.len() * self.target.horizons().len() * PER_PART,
            Output::Rate(table) => table.bands.len() * PER_PART,
        };
        table.sum::<usize>() + titles + output
    }

    fn terms_bytes(&self, terms: &[WeightedInput]) -> usize {
        let bytes = |term: &WeightedInput| match term.input {
            Input::Level { feature, level, .. } => self.level_bytes(feature, level),
            other => self.name_bytes(other.feature()),
        };
        terms.iter().map(bytes).sum()
    }
}
