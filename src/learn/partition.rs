//! How one characteristic parts the training rows, and which of its gaps those rows say anything about.
//!
//! A *gap* is a blank or a special value. It gets a row of its own on a card only where training gives evidence.
//! Otherwise it falls under the unknown, whose points are the mean over the training rows.

use foldhash::HashMap;
use itertools::Itertools;

use super::growth::commonest_levels;
use super::growth::tuning::{EVIDENT_GAIN, FEWEST_GAP_ROWS};
use super::sample::Sample;
use crate::model::{Attribute, Characteristic, FEW_ROWS, Span, When};
use crate::table::Field;
use crate::validate::WeightSum;

pub struct Partition {
    /// It has an attribute for the blank and for each special value, whether or not a row has it.
    pub characteristic: Characteristic,
    pub attribute_of_row: Vec<u16>,
    /// For each attribute.
    pub sizes: Vec<WeightSum>,
    /// Whether its ranges or groups have an order.
    pub is_ordered: bool,
}

impl Partition {
    /// `characteristic` names columns of the sample. An attribute that it lacks gets the points of its unknown.
    pub fn new(sample: &Sample, characteristic: &Characteristic) -> Self {
        let columns = characteristic.columns().filter_map(|name| sample.column_named(name)).collect_vec();
        let field = &sample.columns[columns[0]].field;
        let attributes = completed(characteristic, field);
        let mut characteristic = characteristic.with_attributes(attributes);
        let features = columns.iter().map(|&column| sample.feature(column).clone()).collect_vec();
        characteristic.bind_alone(&features).expect("a learner's characteristic names only the sample's levels");
        let cells = columns.iter().map(|&column| &sample.columns[column].values[..]).collect_vec();
        let attribute = |row: usize| characteristic.index_of(|feature| cells[feature][row]) as u16;
        let attribute_of_row = (0..sample.rows()).map(attribute).collect_vec();
        let mut sizes = vec![WeightSum::default(); characteristic.attributes.len()];
        for (row, &attribute) in attribute_of_row.iter().enumerate() {
            let size = &mut sizes[usize::from(attribute)];
            size.rows += sample.repeats(row);
            size.weight += sample.weights.frequencies[row];
        }
        Self { characteristic, attribute_of_row, sizes, is_ordered: field.has_order() }
    }

    pub fn attributes(&self) -> usize {
        self.sizes.len()
    }

    /// The attributes that are ranges or groups, in their order.
    pub fn ranges(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.attributes()).filter(|&attribute| self.is_range(attribute))
    }

    pub fn is_range(&self, attribute: usize) -> bool {
        matches!(self.characteristic.attributes[attribute].span, Span::Range { .. } | Span::Levels(_))
    }

    /// Whether a gap earns a row of its own, if points of its own gain so many nats over the mean points.
    pub fn is_evident(&self, attribute: usize, gain: f64) -> bool {
        let rows = self.sizes[attribute].rows;
        attribute != self.characteristic.unknown()
            && (rows >= FEW_ROWS || (rows >= FEWEST_GAP_ROWS && gain >= EVIDENT_GAIN))
    }

    /// The mean, over the training rows, of something that each attribute has.
    pub fn mean(&self, value: impl Fn(usize) -> f64) -> f64 {
        let sum: f64 = self.sizes.iter().enumerate().map(|(attribute, size)| size.weight * value(attribute)).sum();
        sum / self.sizes.iter().map(|size| size.weight).sum::<f64>()
    }
}

/// The same characteristic with one more group, of the levels that the sample has and that it does not list.
pub fn with_other_levels(sample: &Sample, characteristic: &Characteristic) -> Characteristic {
    let mut attributes = characteristic.attributes.clone();
    let column = characteristic.column.as_ref().and_then(|name| sample.column_named(name));
    if let Some(column) = column.map(|column| &sample.columns[column]).filter(|column| !column.field.has_order()) {
        let listed = groups_of_levels(characteristic);
        let levels = commonest_levels(column, &sample.weights.frequencies).into_iter();
        let others = levels.map(|level| &column.field.levels[level]).filter(|name| !listed.contains_key(name));
        let others = others.cloned().collect_vec();
        if !others.is_empty() {
            attributes.push(Attribute::new(When::Levels(others), unknown_points(characteristic)));
            attributes.sort_by_key(|attribute| attribute.when.rank());
        }
    }
    characteristic.with_attributes(attributes)
}

fn unknown_points(characteristic: &Characteristic) -> Vec<f64> {
    let unknown = characteristic.attributes.iter().find(|attribute| attribute.when == When::Unknown);
    unknown.map(|attribute| attribute.points.clone()).unwrap_or_default()
}

/// Each listed level, with the index of its attribute.
fn groups_of_levels(characteristic: &Characteristic) -> HashMap<&String, usize> {
    let groups = characteristic.attributes.iter().enumerate().filter_map(|(index, attribute)| match &attribute.when {
        When::Levels(levels) => Some(levels.iter().map(move |level| (level, index))),
        When::Lowest | When::From(_) | When::Over(_) | When::Special(_) | When::Missing | When::Unknown => None,
    });
    groups.flatten().collect()
}

/// Its attributes as they suit `field`, which is that of its first column, with one for each gap.
fn completed(characteristic: &Characteristic, field: &Field) -> Vec<Attribute> {
    let given = &characteristic.attributes;
    let unknown = unknown_points(characteristic);
    let attribute = |when: When| {
        let own = given.iter().find(|attribute| attribute.when == when);
        Attribute::new(when, own.map_or(&unknown, |own| &own.points).clone())
    };
    let codes = field.special_values.iter().filter(|_| characteristic.columns().count() == 1);
    let mut attributes = codes.map(|&code| attribute(When::Special(code))).collect_vec();
    if field.is_number() {
        attributes.push(attribute(When::Lowest));
        attributes.extend(given.iter().filter(|own| matches!(own.when, When::From(_) | When::Over(_))).cloned());
    } else if field.has_order() {
        // A level that no group lists, such as a new highest one, joins the group below it.
        let listed = groups_of_levels(characteristic);
        let names = field.levels_in_order().into_iter().map(|level| &field.levels[level]);
        let placed = names.scan(None, |group, name| {
            *group = listed.get(name).copied().or(*group);
            Some((*group, name.clone()))
        });
        for (group, run) in &placed.chunk_by(|(group, _)| *group) {
            let points = group.map_or(&unknown, |group| &given[group].points).clone();
            attributes.push(Attribute::new(When::Levels(run.map(|(_, name)| name).collect()), points));
        }
    } else {
        for own in given {
            let When::Levels(levels) = &own.when else { continue };
            let known = levels.iter().filter(|name| field.level(name).is_some()).cloned().collect_vec();
            attributes.extend((!known.is_empty()).then(|| Attribute::new(When::Levels(known), own.points.clone())));
        }
    }
    attributes.extend([When::Missing, When::Unknown].map(attribute));
    attributes
}
