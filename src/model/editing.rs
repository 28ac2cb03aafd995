//! Fills in what a person who edits a model's file need not work out.

use foldhash::HashMap;
use itertools::Itertools;

use super::card::{Bound, When, read_bound};
use super::{Attribute, Card, Characteristic, Definition, Feature, Output, Rule};
use crate::diagnostics::quoted;
use crate::table::{ColumnType, Field, normalised};

/// These bound the time and the memory that filling in takes.
const MOST_FEATURES: usize = 1000;
const MOST_POINTS: usize = 1 << 23;

/// The levels and special values that a card names for one feature, and that the feature may lack.
#[derive(Default)]
struct Additions {
    levels: Vec<String>,
    codes: Vec<f64>,
}

impl Definition {
    /// Adds the columns, levels and special values that a card names and `features` lacks, and drops the features that
    /// the rule no longer uses. Attributes are put in order, and get the points that their cells had before. What
    /// makes no sense is left for [`Definition::check`] to name.
    pub fn complete(&mut self) -> Result<(), String> {
        Self::check_columns(&self.target_column, &self.target, &self.features)?;
        if let Rule::Card(card) = &mut self.rule {
            complete_card(card, &mut self.features, self.target.totals())?;
        }
        let mut rule = self.rule.clone();
        let used = rule.keep_used_features(self.features.iter().map(|feature| feature.field.name.as_str()));
        for (_, unused) in self.features.iter().enumerate().filter(|(index, _)| !used.contains(index)) {
            self.labels.remove(&unused.field.name);
        }
        if let Some(features) = used.into_iter().map(|index| self.features.get(index).cloned()).collect() {
            (self.rule, self.features) = (rule, features);
        }
        Ok(())
    }
}

fn complete_card(card: &mut Card, features: &mut Vec<Feature>, totals: usize) -> Result<(), String> {
    let totals = if matches!(card.output, Output::RiskByClass(_)) { 1 } else { totals };
    if (card.attributes() + 2 * card.characteristics.len()) * totals > MOST_POINTS {
        return Err(format!("an edited card has at most {MOST_POINTS} points"));
    }
    let mut feature_by_name: HashMap<String, usize> =
        features.iter().map(|feature| feature.field.name.clone()).zip(0..).collect();
    let mut additions = HashMap::<usize, Additions>::default();
    for (index, characteristic) in card.characteristics.iter_mut().enumerate() {
        let kind = if characteristic.sum.is_empty() { kind_called_for(characteristic) } else { ColumnType::Number };
        for name in characteristic.columns() {
            feature_by_name.entry(name.clone()).or_insert_with(|| {
                features.push(Feature::unread(Field { name: name.clone(), kind, ..Field::default() }));
                features.len() - 1
            });
            if features.len() > MOST_FEATURES {
                return Err(format!("a model has at most {MOST_FEATURES} features"));
            }
        }
        let Some(first) = characteristic.columns().next().map(|name| feature_by_name[name]) else { continue };
        let field = &features[first].field;
        note_additions(&mut characteristic.attributes, field, additions.entry(first).or_default())
            .map_err(|fault| characteristic.located(index, &fault))?;
        put_in_order(&mut characteristic.attributes, field);
        fill_in_points(&mut characteristic.attributes, totals);
    }
    for (feature, Additions { levels, codes }) in additions {
        let field = &mut features[feature].field;
        if !levels.is_empty() {
            field.levels = field.levels.drain(..).chain(levels).sorted().dedup().collect();
        }
        field.special_values = field.special_values.drain(..).chain(codes).sorted_by(f64::total_cmp).dedup().collect();
    }
    Ok(())
}

/// It also adds the unknown and the lowest range, which every column of its type has.
fn put_in_order(attributes: &mut Vec<Attribute>, field: &Field) {
    for when in [When::Unknown].into_iter().chain(field.is_number().then_some(When::Lowest)) {
        if attributes.iter().all(|attribute| attribute.when != when) {
            attributes.push(Attribute::new(when, Vec::new()));
        }
    }
    // Only the levels of an ordered category have one.
    let rank = |level: &String| Some(*field.ranks.get(field.levels.binary_search(level).ok()?)? as f64);
    for attribute in attributes.iter_mut() {
        if let When::Levels(levels) = &mut attribute.when {
            levels.sort_by_cached_key(|level| rank(level).map(|own| own as usize));
        }
    }
    let start = |when: &When| match when {
        When::From(bound) => read_bound(field.kind, bound),
        When::Over(bound) => read_bound(field.kind, bound).map(f64::next_up),
        When::Levels(levels) => rank(levels.first()?),
        When::Lowest | When::Special(_) | When::Missing | When::Unknown => None,
    };
    attributes.sort_by(|Attribute { when: one, .. }, Attribute { when: other, .. }| {
        one.rank().cmp(&other.rank()).then_with(|| start(one).unwrap_or(0.0).total_cmp(&start(other).unwrap_or(0.0)))
    });
}

/// The type of a column that only these attributes tell of.
fn kind_called_for(characteristic: &Characteristic) -> ColumnType {
    let kinds = characteristic.attributes.iter().filter_map(|attribute| match &attribute.when {
        When::From(Bound::Date(text)) | When::Over(Bound::Date(text)) if text.contains(':') => {
            Some(ColumnType::Datetime)
        }
        When::From(Bound::Date(_)) | When::Over(Bound::Date(_)) => Some(ColumnType::Date),
        When::From(Bound::Number(_)) | When::Over(Bound::Number(_)) | When::Special(_) => Some(ColumnType::Number),
        When::Levels(_) => Some(ColumnType::Category),
        When::Lowest | When::Missing | When::Unknown => None,
    });
    let has_a_range = characteristic.attributes.iter().any(|attribute| attribute.when == When::Lowest);
    // A column that is only tested for blanks is read as a category, which takes any cell.
    kinds.max_by_key(|kind| *kind == ColumnType::Datetime).unwrap_or(match has_a_range {
        true => ColumnType::Number,
        false => ColumnType::Category,
    })
}

/// A level that the field knows gets the field's spelling.
fn note_additions(attributes: &mut [Attribute], field: &Field, additions: &mut Additions) -> Result<(), String> {
    for attribute in attributes {
        match &mut attribute.when {
            When::From(Bound::Number(number)) | When::Over(Bound::Number(number)) if field.kind.is_time() => {
                return Err(format!("write {number} as a date in quotes, such as \"2026-03-31\""));
            }
            When::Special(_) if field.kind != ColumnType::Number => {
                return Err("only a number column has special values".to_owned());
            }
            When::Special(code) => additions.codes.push(*code + 0.0),
            When::Levels(levels) => {
                for level in levels {
                    *level = match field.read(level.trim()) {
                        Ok(cell) if cell >= 0.0 && !field.is_number() => field.spell(cell),
                        Ok(cell) if cell < 0.0 && !field.has_order() => {
                            additions.levels.push_mut(normalised(level.trim()).into_owned()).clone()
                        }
                        _ => return Err(format!("{} can have no level {}", quoted(&field.name), quoted(level))),
                    };
                }
            }
            When::Lowest | When::From(_) | When::Over(_) | When::Missing | When::Unknown => {}
        }
    }
    Ok(())
}

/// A new range gets the points of the range that it was cut from, and any other new attribute those of the unknown.
fn fill_in_points(attributes: &mut [Attribute], totals: usize) {
    let nothing = vec![0.0; totals];
    let unknown = attributes.last().map(|last| last.points.clone()).filter(|points| points.len() == totals);
    let mut below = nothing.clone();
    for attribute in attributes {
        let is_range = matches!(attribute.when, When::Lowest | When::From(_) | When::Over(_));
        if attribute.points.is_empty() {
            attribute.points.clone_from(if is_range { &below } else { unknown.as_ref().unwrap_or(&nothing) });
        }
        if is_range && attribute.points.len() == totals {
            below.clone_from(&attribute.points);
        }
    }
}
