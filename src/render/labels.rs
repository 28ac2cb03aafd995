//! A model's labels in its text. A label stands beside the name or the value that it explains, and never in its place,
//! so that the card can still be applied to a file.

use itertools::Itertools;

use super::phrase::{self, Phrases};
use super::prose::{self, code};
use crate::decimal::format;
use crate::model::{Characteristic, ColumnLabel, Definition, label_key};

impl<'a> Phrases<'a> {
    /// What people call a column: its label, or else its name.
    pub fn title(self, feature: usize) -> String {
        self.model.label(feature).and_then(|label| label.text.clone()).unwrap_or_else(|| self.feature(feature))
    }

    /// The label of a characteristic's column. A sum has none.
    pub(super) fn label_of(self, characteristic: &Characteristic) -> Option<&'a ColumnLabel> {
        self.model.labels.get(characteristic.column.as_ref()?)
    }

    /// What follows each of a characteristic's numbers in a sentence.
    pub(super) fn unit(self, characteristic: &Characteristic) -> String {
        match self.label_of(characteristic).and_then(|label| label.unit.as_deref()) {
            Some("%") => "%".to_owned(),
            Some(unit) => format!(" {unit}"),
            None => String::new(),
        }
    }
}

/// `Rents a home [rents]`, or without a label, the value alone.
pub fn beside(label: Option<&String>, value: String) -> String {
    label.map_or(value.clone(), |label| format!("{} [{value}]", prose::label(label)))
}

/// `Income ($) [income]`. `name` is as the rule prints it.
pub fn heading(label: Option<&ColumnLabel>, name: String) -> String {
    let unit = label.and_then(|label| label.unit.as_ref()).map(|unit| format!(" ({})", prose::label(unit)));
    match label.and_then(|label| label.text.as_ref()) {
        Some(text) => format!("{}{} [{}]", prose::label(text), unit.unwrap_or_default(), code(name)),
        None => code(name) + &unit.unwrap_or_default(),
    }
}

/// Sentences for the labels that no table of points shows. `has_table` says whether the card's table is printed.
pub fn legend(model: &Definition, has_table: bool) -> Vec<String> {
    let characteristics = model.card().into_iter().flat_map(|card| &card.characteristics).filter(|_| has_table);
    let in_table: foldhash::HashSet<_> = characteristics.filter_map(|own| own.column.as_ref()).collect();
    let sentences = |(name, label): (&String, &ColumnLabel)| {
        let column = code(phrase::name(name));
        let meaning = match (&label.text, &label.unit) {
            (Some(text), Some(unit)) => Some(format!("stands for: {} ({})", prose::label(text), prose::label(unit))),
            (Some(text), None) => Some(format!("stands for: {}", prose::label(text))),
            (None, Some(unit)) => Some(format!("is in {}", prose::label(unit))),
            (None, None) => None,
        };
        let is_printed = |level: &String| {
            *name != model.target_column
                || model
                    .classes()
                    .iter()
                    .map(String::as_str)
                    .chain(model.target.risky_label())
                    .any(|own| label_key(own) == label_key(level))
        };
        let values = label.levels.iter().filter(|(level, _)| is_printed(level)).chain(&label.special_values);
        let values =
            values.map(|(value, text)| format!("= {} stands for: {}", code(phrase::value(value)), prose::label(text)));
        meaning.into_iter().chain(values).map(|rest| format!("{column} {rest}.")).collect_vec()
    };
    model.labels.iter().filter(|(name, _)| !in_table.contains(name)).flat_map(sentences).collect()
}

/// The label of a special value.
pub fn of_code(label: Option<&ColumnLabel>, code: f64) -> Option<&String> {
    label?.special_values.get(&format(code))
}
