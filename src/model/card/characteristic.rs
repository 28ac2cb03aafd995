//! One part of a card: a column or a sum of two, and its attributes with their points.

use itertools::Itertools;
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use super::condition::{Comparison, Term};
use crate::diagnostics::listed;

/// One part of a card. It has `column` or `sum`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Characteristic {
    /// Where each class has characteristics of its own: the class whose total this one adds to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// Number columns with their coefficients. If one of two is missing or special, the sum is missing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sum: Vec<Addend>,
    /// In this order: special values, rising ranges or groups of levels, `missing`, and `unknown`.
    pub attributes: Vec<Attribute>,
    /// The mean points of the training rows, with an entry for each of an attribute's. An edited card has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mean_points: Vec<f64>,
    #[serde(skip)]
    pub(super) lookup: Lookup,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Addend {
    pub column: String,
    pub coefficient: f64,
}

/// One row of a card's table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    pub when: When,
    /// As printed: one entry, or one for each class if the output is `shares`. An editor may leave them out.
    #[serde(default, serialize_with = "as_printed")]
    pub points: Vec<f64>,
    /// `when`, with its names resolved.
    #[serde(skip)]
    pub span: Span,
    /// `points`, in whole units of the card.
    #[serde(skip)]
    pub units: Vec<i64>,
    /// Whether training had such cells, as far as the model tells.
    #[serde(skip)]
    pub is_seen: bool,
}

/// The cells that have an attribute. A range ends where the next one starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum When {
    /// The range below all others.
    Lowest,
    /// The range that starts with this value.
    From(Bound),
    /// The range that starts just above this value.
    Over(Bound),
    Levels(Vec<String>),
    /// A special value of the column, which lies in no range.
    Special(f64),
    Missing,
    /// Any cell that no other attribute lists: a blank, a level or a special value.
    Unknown,
}

/// A number, or a date or time in ISO 8601.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected a number, or a date as text")]
#[schema(as = RangeBound)]
pub enum Bound {
    Number(f64),
    Date(String),
}

/// A [`When`] in the terms of a model's cells: dates as numbers, and levels by their indexes.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Span {
    Range {
        low: Option<Edge>,
        high: Option<Edge>,
    },
    Levels(Vec<usize>),
    Special(f64),
    Missing,
    #[default]
    Unknown,
}

/// Where one range ends and the next begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub at: f64,
    /// Whether `at` itself belongs to the lower range.
    pub is_over: bool,
}

/// All that finds a row's attribute. Each `attribute` is an index into the characteristic's list.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Lookup {
    /// A column is one term with the coefficient 1.
    pub terms: Vec<Term>,
    pub class: Option<usize>,
    pub codes: Vec<Code>,
    /// The listed levels of a category, rising, each with its attribute.
    pub levels: Vec<(usize, usize)>,
    /// The attribute of the lowest range. A category has none.
    pub lowest: Option<usize>,
    /// The least value of each further range.
    pub starts: Vec<f64>,
    /// The attribute of a missing value.
    pub blank: usize,
}

/// A special value of one of a characteristic's columns, whether or not it is listed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Code {
    pub feature: usize,
    pub value: f64,
    pub attribute: usize,
}

/// One neuron in the view of a characteristic as a sum of indicator functions: where `span` holds, it adds the points
/// of `attribute` less those of `baseline`.
pub struct Indicator {
    pub span: Span,
    pub attribute: usize,
    pub baseline: usize,
}

/// Writes whole points without a fraction.
pub(super) fn as_printed<S: Serializer>(points: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(points.iter().copied().map(crate::decimal::as_json))
}

impl Edge {
    /// The least value of the upper range.
    pub fn first(self) -> f64 {
        // Adding zero turns -0 into 0.
        (if self.is_over { self.at.next_up() } else { self.at }) + 0.0
    }

    /// The comparison with `at` that holds in the upper range.
    pub fn comparison(self) -> Comparison {
        if self.is_over { Comparison::Above } else { Comparison::AtLeast }
    }
}

impl Attribute {
    pub fn new(when: When, points: Vec<f64>) -> Self {
        Self { when, points, span: Span::Unknown, units: Vec::new(), is_seen: false }
    }
}

impl Characteristic {
    pub fn of_column(name: &str, attributes: Vec<Attribute>) -> Self {
        Self { column: Some(name.to_owned()), attributes, ..Self::default() }
    }

    /// One on the same column or sum, which is not yet bound and belongs to no class.
    pub fn with_attributes(&self, attributes: Vec<Attribute>) -> Self {
        Self { column: self.column.clone(), sum: self.sum.clone(), attributes, ..Self::default() }
    }

    /// The same, adding only to this class's total.
    pub fn for_class(self, class: &str) -> Self {
        Self { class: Some(class.to_owned()), ..self }
    }

    /// The names of its columns.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.column.iter().chain(self.sum.iter().map(|addend| &addend.column))
    }

    /// A fault, with the place and the columns by which an editor finds this characteristic in the file.
    pub(in crate::model) fn located(&self, index: usize, fault: &str) -> String {
        format!("characteristics[{index}], on {}: {fault}", listed(self.columns().map(String::as_str)))
    }

    /// Its columns with their coefficients. A plain column has the coefficient 1.
    pub fn terms(&self) -> &[Term] {
        &self.lookup.terms
    }

    /// Its columns, rising.
    pub fn features(&self) -> Vec<usize> {
        self.terms().iter().map(|term| term.feature).sorted().dedup().collect()
    }

    #[inline]
    pub fn class_index(&self) -> Option<usize> {
        self.lookup.class
    }

    pub fn codes(&self) -> &[Code] {
        &self.lookup.codes
    }

    /// The index of the attribute that a missing value has.
    pub fn blank(&self) -> usize {
        self.lookup.blank
    }

    /// The index of the attribute for the unknown, which is the last.
    #[inline]
    pub fn unknown(&self) -> usize {
        self.attributes.len() - 1
    }

    /// The index of the lowest range, unless this is a category.
    pub fn lowest_range(&self) -> Option<usize> {
        self.lookup.lowest
    }

    /// The index of the range that holds a value, unless this is a category.
    #[inline]
    pub fn range_of(&self, value: f64) -> Option<usize> {
        Some(self.lookup.lowest? + self.lookup.starts.partition_point(|start| *start <= value))
    }

    /// The boundaries between its ranges, each with the index of the range above it.
    pub fn edges(&self) -> impl Iterator<Item = (usize, Edge)> {
        self.attributes.iter().enumerate().filter_map(|(index, attribute)| match attribute.span {
            Span::Range { low, .. } => Some((index, low?)),
            Span::Levels(_) | Span::Special(_) | Span::Missing | Span::Unknown => None,
        })
    }

    /// The levels that some group lists, rising.
    pub fn listed_levels(&self) -> impl ExactSizeIterator<Item = usize> {
        self.lookup.levels.iter().map(|&(level, _)| level)
    }

    /// The index of a row's attribute. `cell` gives the row's cell for a feature.
    #[inline]
    pub fn index_of(&self, cell: impl Fn(usize) -> f64) -> usize {
        let Lookup { terms, codes, levels, blank, .. } = &self.lookup;
        if let Some(code) = codes.iter().find(|code| cell(code.feature) == code.value) {
            return code.attribute;
        }
        let value = terms.iter().fold(0.0, |sum, term| sum + term.coefficient * cell(term.feature));
        if value.is_nan() {
            return *blank;
        }
        self.range_of(value).unwrap_or_else(|| {
            let listed = levels.binary_search_by(|&(level, _)| (level as f64).total_cmp(&value));
            listed.map_or(self.unknown(), |place| levels[place].1)
        })
    }

    #[inline]
    pub fn attribute_in(&self, cells: &[f64]) -> &Attribute {
        &self.attributes[self.index_of(|feature| cells[feature])]
    }

    /// The same function as the points of one attribute, the *baseline*, plus an indicator for each other attribute.
    /// Each boundary between ranges is one threshold, which points away from the baseline. Returns the baseline too.
    pub fn indicators(&self) -> (usize, Vec<Indicator>) {
        let size = |&index: &usize| self.attributes[index].units.iter().map(|units| units.abs()).sum::<i64>();
        let levels = |&index: &usize| match &self.attributes[index].span {
            Span::Levels(levels) => Some(levels.len()),
            Span::Range { .. } => Some(0),
            Span::Special(_) | Span::Missing | Span::Unknown => None,
        };
        // The baseline is the range or the group with the fewest points, and of those the one with most levels.
        let candidates = (0..self.attributes.len()).filter(|index| levels(index).is_some());
        let candidates = candidates.chain(self.lookup.lowest.is_none().then_some(self.unknown()));
        let baseline = candidates.min_by_key(|index| (size(index), std::cmp::Reverse(levels(index)))).unwrap_or(0);
        let indicator = |attribute: usize| match self.attributes[attribute].span {
            Span::Range { low, .. } if attribute > baseline => {
                Indicator { span: Span::Range { low, high: None }, attribute, baseline: attribute - 1 }
            }
            Span::Range { high, .. } => {
                Indicator { span: Span::Range { low: None, high }, attribute, baseline: attribute + 1 }
            }
            ref span => Indicator { span: span.clone(), attribute, baseline },
        };
        (baseline, (0..self.attributes.len()).filter(|&index| index != baseline).map(indicator).collect())
    }
}
