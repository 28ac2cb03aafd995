//! Resolves the names on a card against a model's features, and refuses a table that is out of order.

use foldhash::HashMap;
use itertools::Itertools;
use serde_json::json;

use super::characteristic::{Bound, Characteristic, Code, Edge, Lookup, Span, When};
use super::condition::Term;
use super::output::Unit;
use crate::diagnostics::quoted;
use crate::model::Feature;
use crate::table::{ColumnType, Field, decimals_of_floats};

pub(super) struct Names<'a> {
    features: &'a [Feature],
    feature_by_name: HashMap<&'a str, usize>,
    classes: &'a [String],
    unit: Unit,
}

/// The value of a bound on a column of this type.
pub fn read_bound(kind: ColumnType, bound: &Bound) -> Option<f64> {
    match bound {
        Bound::Number(value) => Some(*value),
        // The column's own field would read a date that stands for "missing" as NaN.
        Bound::Date(text) if kind.is_time() => {
            // A time of day in a date column gives a fraction of a day, which the model's check refuses.
            let seconds = Field { kind: ColumnType::Datetime, ..Field::default() }.read(text).ok()?;
            Some(seconds / kind.seconds_in_a_step()).filter(|value| !value.is_nan())
        }
        Bound::Date(_) => None,
    }
}

impl When {
    /// Attributes stand in the order of this number.
    pub fn rank(&self) -> usize {
        match self {
            Self::Special(_) => 0,
            Self::Lowest => 1,
            Self::From(_) | Self::Over(_) | Self::Levels(_) => 2,
            Self::Missing => 3,
            Self::Unknown => 4,
        }
    }
}

impl Characteristic {
    /// Resolves its names outside any card. Its points must be whole, and it must belong to no class.
    pub fn bind_alone(&mut self, features: &[Feature]) -> Result<(), String> {
        Names::new(features, &[], Unit::ONE).bind(self)
    }

    /// Makes a column of 4-byte floats be read to as many decimals as this characteristic's own numbers have.
    pub(in crate::model) fn cover_with_float_decimals(&self, features: &mut [Feature]) {
        let [Term { feature, .. }] = self.terms()[..] else { return };
        if let Some(decimals) = &mut features[feature].field.float_decimals {
            let numbers = self.edges().map(|(_, edge)| edge.at).chain(self.codes().iter().map(|code| code.value));
            *decimals = numbers.filter_map(|number| decimals_of_floats(&[number])).fold(*decimals, u8::max);
        }
    }
}

impl<'a> Names<'a> {
    pub fn new(features: &'a [Feature], classes: &'a [String], unit: Unit) -> Self {
        let feature_by_name = features.iter().map(|feature| feature.field.name.as_str()).zip(0..).collect();
        Self { features, feature_by_name, classes, unit }
    }

    pub fn bind(&self, characteristic: &mut Characteristic) -> Result<(), String> {
        let terms = self.terms(characteristic)?;
        let field = &self.features[terms[0].feature].field;
        check_order(characteristic, field)?;
        let mut high = None;
        for attribute in characteristic.attributes.iter_mut().rev() {
            attribute.span = span(&attribute.when, field, terms.len(), high)?;
            attribute.units = attribute.points.iter().map(|&points| self.unit.count(points)).collect();
            if let Span::Range { low, .. } = attribute.span {
                high = low;
            }
        }
        characteristic.lookup = self.lookup(characteristic, terms)?;
        for index in 0..characteristic.attributes.len() {
            characteristic.attributes[index].is_seen = self.is_seen(characteristic, index);
        }
        Ok(())
    }

    fn terms(&self, characteristic: &Characteristic) -> Result<Vec<Term>, String> {
        let term = |name: &str, coefficient: f64| match self.feature_by_name.get(name) {
            Some(&feature) => Ok(Term { feature, coefficient }),
            None => Err(format!("there is no feature {}", quoted(name))),
        };
        let terms: Vec<Term> = match (&characteristic.column, &characteristic.sum[..]) {
            (Some(column), []) => return Ok(vec![term(column, 1.0)?]),
            (None, sum @ ([_] | [_, _])) => sum.iter().map(|own| term(&own.column, own.coefficient)).try_collect()?,
            _ => return Err("it needs either a `column`, or a `sum` of one or two".to_owned()),
        };
        let are_numbers = terms.iter().all(|term| self.features[term.feature].field.kind == ColumnType::Number);
        if are_numbers { Ok(terms) } else { Err("a sum takes only number columns".to_owned()) }
    }

    fn lookup(&self, characteristic: &Characteristic, terms: Vec<Term>) -> Result<Lookup, String> {
        let spans = || characteristic.attributes.iter().map(|attribute| &attribute.span);
        let position = |wanted: Span| spans().position(|span| *span == wanted);
        let blank = position(Span::Missing).unwrap_or(characteristic.unknown());
        let mut codes = Vec::new();
        for &Term { feature, .. } in &terms {
            for &value in &self.features[feature].field.special_values {
                let own = position(Span::Special(value)).unwrap_or(characteristic.unknown());
                codes.push(Code { feature, value, attribute: if terms.len() == 1 { own } else { blank } });
            }
        }
        let mut levels = Vec::new();
        for (attribute, span) in spans().enumerate() {
            if let Span::Levels(own) = span {
                levels.extend(own.iter().map(|&level| (level, attribute)));
            }
        }
        levels.sort_unstable();
        if let Some(&[(level, _), _]) = levels.array_windows().find(|[one, other]| one.0 == other.0) {
            let name = &self.features[terms[0].feature].field.levels[level];
            return Err(format!("the level {} is listed twice", quoted(name)));
        }
        let edges = || characteristic.edges().map(|(_, edge)| edge);
        if let Some((_, edge)) = edges().tuple_windows().find(|(low, high)| low.first() >= high.first()) {
            let start = self.features[terms[0].feature].field.spell(edge.at);
            return Err(format!("the range from {start} is listed twice, or does not start above the one before"));
        }
        let starts = edges().map(Edge::first).collect();
        let class = characteristic.class.as_ref().map(|label| {
            self.classes.iter().position(|own| own == label).ok_or_else(|| format!("{} is no class", quoted(label)))
        });
        let lowest = characteristic.attributes.iter().position(|attribute| attribute.when == When::Lowest);
        Ok(Lookup { terms, class: class.transpose()?, codes, levels, lowest, starts, blank })
    }

    fn is_seen(&self, characteristic: &Characteristic, index: usize) -> bool {
        let features = || characteristic.terms().iter().map(|term| &self.features[term.feature]);
        let has_seen_code = characteristic
            .codes()
            .iter()
            .any(|code| code.attribute == index && !self.features[code.feature].unseen_specials.contains(&code.value));
        let has_seen_blank = index == characteristic.blank() && features().any(|feature| feature.had_missing);
        match characteristic.attributes[index].span {
            Span::Range { .. } | Span::Levels(_) => true,
            Span::Special(_) | Span::Missing => has_seen_code || has_seen_blank,
            Span::Unknown => {
                let has_unlisted_levels =
                    features().any(|feature| feature.field.levels.len() > characteristic.listed_levels().len());
                has_seen_code || has_seen_blank || has_unlisted_levels
            }
        }
    }
}

fn check_order(characteristic: &Characteristic, field: &Field) -> Result<(), String> {
    let whens = || characteristic.attributes.iter().map(|attribute| &attribute.when);
    let count = |wanted: When| whens().filter(|when| **when == wanted).count();
    let specials = whens().filter_map(|when| if let When::Special(value) = when { Some(value) } else { None });
    let fault = if !whens().is_sorted_by_key(When::rank) {
        "the attributes must stand in the order: special values, ranges or groups, \"missing\", \"unknown\""
    } else if count(When::Unknown) != 1 || count(When::Missing) > 1 {
        "it needs one attribute for \"unknown\", and at most one for \"missing\""
    } else if count(When::Lowest) != usize::from(field.is_number()) {
        "numbers and dates need one \"lowest\" range, and a category has groups of levels in place of ranges"
    } else if !specials.map(|value| (value + 0.0).to_bits()).all_unique() {
        "a special value is listed twice"
    } else {
        return Ok(());
    };
    Err(fault.to_owned())
}

/// `field` is that of the first of so many `terms`, and `high` is where the next range starts.
fn span(when: &When, field: &Field, terms: usize, high: Option<Edge>) -> Result<Span, String> {
    let name = || quoted(&field.name);
    let range = |bound: &Bound, is_over: bool| match read_bound(field.kind, bound).filter(|_| field.is_number()) {
        Some(at) => Ok(Span::Range { low: Some(Edge { at, is_over }), high }),
        None if field.kind.is_time() => Err(format!("write {} as a date such as 2026-03-31", json!(bound))),
        None => Err(format!("{} cannot be compared with {}", name(), json!(bound))),
    };
    let level = |text: &String| {
        field.level(text).map(|level| level as usize).ok_or_else(|| format!("{} has no level {}", name(), quoted(text)))
    };
    match when {
        When::Lowest => Ok(Span::Range { low: None, high }),
        When::From(bound) => range(bound, false),
        When::Over(bound) => range(bound, true),
        When::Levels(levels) if levels.is_empty() => Err("a group lists no level".to_owned()),
        When::Levels(levels) => Ok(Span::Levels(levels.iter().map(level).try_collect()?)),
        When::Special(_) if terms > 1 => Err("a sum of two columns lists no special values".to_owned()),
        When::Special(value) if field.special_values.contains(value) => Ok(Span::Special(*value)),
        When::Special(value) => Err(format!("{} has no special value {value}", name())),
        When::Missing => Ok(Span::Missing),
        When::Unknown => Ok(Span::Unknown),
    }
}
