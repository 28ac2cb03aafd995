//! A card as credit modellers lay it out: characteristics, in each of which a row has exactly one attribute.

use itertools::Itertools;

use super::cells::{Cells, Feature, OneCell};
use super::condition::{Condition, Term};
use super::line::{Line, Test};
use super::schedule::{Edge, Schedule, Span};
use crate::table::UNSEEN;

/// All lines on one column, or one line on a sum.
#[derive(Clone)]
pub struct Characteristic {
    /// Rising.
    pub features: Vec<usize>,
    /// Empty for a column as it is.
    pub sum: Vec<Term>,
    /// The missing value, the special values, and then rising ranges or sets of levels.
    /// The last set is empty, and stands for all levels that the others do not list.
    pub attributes: Vec<Attribute>,
}

#[derive(Clone)]
pub struct Attribute {
    pub span: Span,
    /// As a line's.
    pub points: Vec<i64>,
    /// Whether training had such cells, as far as the model tells.
    pub is_known: bool,
}

impl Characteristic {
    /// Columns in the order of the lines, and then sums.
    pub fn all(features: &[Feature], lines: &[Line]) -> Vec<Self> {
        let (plain, sums): (Vec<&Line>, Vec<&Line>) = lines.iter().partition(|line| line.test.fits_a_schedule());
        let columns = plain.into_iter().filter_map(|line| line.test.lone_feature()).unique();
        let columns = columns.map(|index| Self::of_column(&features[index], &Schedule::of(features, lines, index)));
        columns.chain(sums.into_iter().filter_map(|line| Self::of_sum(features, line))).collect()
    }

    fn of_column(feature: &Feature, schedule: &Schedule) -> Self {
        let field = &feature.field;
        let at = |span: Span, cell: f64, is_known: bool| Attribute {
            span,
            points: schedule.points(OneCell::of(field, cell)),
            is_known,
        };
        let mut attributes = vec![at(Span::Missing, f64::NAN, feature.had_missing)];
        let special = |&value: &f64| at(Span::Special(value), value, !feature.unseen_specials.contains(&value));
        attributes.extend(field.special_values.iter().map(special));
        if field.is_number() {
            attributes.extend(schedule.steps().into_iter().map(|(span, points)| Attribute {
                span,
                points,
                is_known: true,
            }));
        } else {
            let mut listed = 0;
            for entry in schedule.level_groups() {
                listed += if let Span::Levels(levels) = &entry.span { levels.len() } else { 0 };
                attributes.push(Attribute { span: entry.span, points: entry.points, is_known: true });
            }
            attributes.push(at(Span::Levels(Vec::new()), UNSEEN, listed < field.levels.len()));
        }
        Self { features: vec![schedule.index], sum: Vec::new(), attributes }
    }

    fn of_sum(features: &[Feature], line: &Line) -> Option<Self> {
        let Test::Condition(Condition::Threshold { terms, comparison, threshold, or_missing, or_special }) = &line.test
        else {
            return None;
        };
        let attribute = |span: Span, holds: bool, is_known: bool| Attribute {
            span,
            points: line.points.iter().map(|points| points * i64::from(holds)).collect(),
            is_known,
        };
        let own = || terms.iter().map(|term| &features[term.feature]);
        let has_gaps = own().any(|feature| feature.had_missing || !feature.field.special_values.is_empty());
        let mut attributes = vec![attribute(Span::Missing, *or_missing, has_gaps)];
        if let Ok(feature) = own().exactly_one() {
            let special = |&value: &f64| attribute(Span::Special(value), or_special.contains(&value), true);
            attributes.extend(feature.field.special_values.iter().map(special));
        }
        let edge = Some(Edge { at: *threshold, is_over: false });
        let holds_above = comparison.holds(*threshold, *threshold);
        attributes.push(attribute(Span::Range { low: None, high: edge }, !holds_above, true));
        attributes.push(attribute(Span::Range { low: edge, high: None }, holds_above, true));
        Some(Self {
            features: line.test.features().into_iter().sorted().dedup().collect(),
            sum: terms.clone(),
            attributes,
        })
    }

    /// The index of the row's attribute.
    pub fn attribute_of(&self, row: impl Cells) -> usize {
        let cell = if self.sum.len() > 1 { f64::NAN } else { row.cell(self.features[0]) };
        let amount = match self.sum[..] {
            [] => row.amount(self.features[0]),
            _ => self.sum.iter().fold(0.0, |sum, term| sum + term.coefficient * row.amount(term.feature)),
        };
        let holds = |attribute: &Attribute| match &attribute.span {
            Span::Missing => cell.is_nan() && amount.is_nan(),
            Span::Special(value) => cell == *value,
            Span::Range { high, .. } => high.is_none_or(|high| amount < high.first()),
            Span::Levels(levels) => levels.is_empty() || levels.iter().any(|&level| level as f64 == cell),
        };
        self.attributes.iter().position(holds).unwrap_or(0)
    }

    /// Those that some attribute names.
    pub fn listed_levels(&self) -> impl Iterator<Item = usize> {
        self.attributes.iter().flat_map(|attribute| match &attribute.span {
            Span::Levels(levels) => levels.iter().copied(),
            _ => [].iter().copied(),
        })
    }
}
