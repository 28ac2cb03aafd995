//! Upper guesses at how much is written about a model, known before any of it is.
//!
//! A definition names a column or a level once and refers to it by index, so a small one can stand for a huge text.

use super::{Additive, Condition, Definition, Feature, Input, Line, Output, Rule, Tally, Test, WeightedInput};

/// The words and numbers around one name, in any format.
const PER_PART: usize = 160;

impl Definition {
    /// Of its rule text or an export.
    pub fn printed_bytes(&self) -> usize {
        let longest_class = self.classes.iter().map(String::len).max().unwrap_or(0);
        let per_outcome = self.target.len() + longest_class + PER_PART;
        let rule = match &self.rule {
            Rule::Scorecard(_) | Rule::PerClass(_) => {
                let card = |tally: &&Tally| self.conditions_bytes(tally) + tally.bands.len() * per_outcome;
                self.rule.tallies().iter().map(card).sum()
            }
            Rule::Linear(linear) => self.terms_bytes(&linear.terms),
            Rule::Additive(card) => self.additive_bytes(card),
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
        rule + self.classes.len() * per_outcome + cleaning.sum::<usize>()
    }

    /// Of one row's answer, without the cells that it repeats.
    pub(super) fn answer_bytes(&self, explain: bool) -> usize {
        let probabilities = self.classes.iter().map(|class| 2 * class.len() + 32).sum::<usize>();
        let reasons = match &self.rule {
            _ if !explain => None,
            Rule::Scorecard(_) | Rule::PerClass(_) => {
                self.rule.tallies().into_iter().map(|tally| self.conditions_bytes(tally)).max()
            }
            Rule::Additive(card) => {
                let line = |line: &Line| match &line.test {
                    Test::Condition(condition) => self.condition_bytes(condition),
                    Test::Ladder(ladder) => self.comparison_bytes(ladder.feature),
                };
                let longest_level = |feature: &Feature| feature.field.levels.iter().map(String::len).max();
                Some(card.lines.iter().map(line).chain(self.features.iter().filter_map(longest_level)).sum())
            }
            Rule::Linear(linear) => Some(self.terms_bytes(&linear.terms)),
            Rule::Boxes(boxes) => Some(boxes.axes.iter().map(|axis| self.terms_bytes(&axis.terms)).sum()),
        };
        // Each feature may be warned of.
        PER_PART + probabilities + self.features.len() * 2 * PER_PART + 2 * reasons.unwrap_or(0)
    }

    fn name_bytes(&self, feature: usize) -> usize {
        self.features[feature].field.name.len() + PER_PART
    }

    fn level_bytes(&self, feature: usize, level: usize) -> usize {
        self.name_bytes(feature) + self.features[feature].field.levels[level].len()
    }

    /// A comparison names its column, and may list its special values or its ordered levels.
    fn comparison_bytes(&self, feature: usize) -> usize {
        let field = &self.features[feature].field;
        let levels = (0..field.ranks.len()).map(|level| field.levels[level].len() + 8).sum::<usize>();
        self.name_bytes(feature) + field.special_values.len() * PER_PART + levels
    }

    fn condition_bytes(&self, condition: &Condition) -> usize {
        match condition {
            Condition::Threshold { terms, .. } => terms.iter().map(|term| self.comparison_bytes(term.feature)).sum(),
            Condition::OneOf { feature, levels, .. } => {
                levels.iter().map(|&level| self.level_bytes(*feature, level)).sum()
            }
            Condition::Missing { feature } | Condition::Special { feature, .. } => self.name_bytes(*feature),
        }
    }

    fn conditions_bytes(&self, tally: &Tally) -> usize {
        tally.items.iter().map(|item| self.condition_bytes(&item.condition)).sum()
    }

    fn additive_bytes(&self, card: &Additive) -> usize {
        let lines = card.lines.iter().map(|line| {
            let test = match &line.test {
                Test::Condition(condition) => self.condition_bytes(condition),
                Test::Ladder(ladder) => (ladder.rungs + 1) * self.comparison_bytes(ladder.feature),
            };
            let points = self.classes.iter().map(|class| class.len() + 32).sum::<usize>();
            test + (line.test.highest_count() + line.test.terms() + 1) * points
        });
        let parts = match &card.output {
            Output::Risk(curve) => curve.bands.len(),
            // An export has the table of shares once for each class.
            Output::Classes(softmax) => softmax.shares.len() * self.classes.len().div_ceil(4),
            Output::Amount(tariff) => tariff.margins.len(),
        };
        lines.sum::<usize>() + parts * PER_PART
    }

    fn terms_bytes(&self, terms: &[WeightedInput]) -> usize {
        let bytes = |term: &WeightedInput| match term.input {
            Input::Level { feature, level } => self.level_bytes(feature, level),
            other => self.name_bytes(other.feature()),
        };
        terms.iter().map(bytes).sum()
    }
}
