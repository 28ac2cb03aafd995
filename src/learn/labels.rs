//! The target column as classes.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::diagnostics::{ErrorCode, Refusal, Warning, listed, quoted};
use crate::model::{class_of, label_key};
use crate::table::{Column, ColumnType};

const MOST_CLASSES: usize = 100;
/// More different numbers than this are seldom codes.
const MOST_CODES: usize = 12;

pub struct Labels {
    pub classes: Vec<String>,
    /// Each row's class. A row without a target has none.
    pub of_row: Vec<Option<u32>>,
    pub warning: Option<Warning>,
}

/// One way in which the target column writes a class.
struct Spelling {
    label: String,
    value: f64,
    rows: usize,
}

pub fn named_class(classes: &[String], label: &str, field: &str) -> Result<usize, Refusal> {
    class_of(classes, label).ok_or_else(|| {
        Refusal::unknown(ErrorCode::UnknownClass, field, label, "classes", classes.iter().map(String::as_str))
    })
}

impl Labels {
    /// For an amount: no classes, and 0 for each row that has a value and `counts`.
    pub fn of_an_amount(target: &Column, counts: impl Fn(usize) -> bool) -> Result<Self, Refusal> {
        let name = quoted(&target.field.name);
        if target.field.kind != ColumnType::Number {
            let detail = format!("target: {name} does not hold numbers, which task \"regression\" needs.");
            return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
        }
        let of_row = target
            .values
            .iter()
            .enumerate()
            .map(|(row, value)| (!value.is_nan() && counts(row)).then_some(0))
            .collect_vec();
        if of_row.iter().positions(Option::is_some).map(|row| target.values[row]).all_equal() {
            let detail = format!("target: {name} has fewer than two different values in the rows that count.");
            return Err(Refusal::new(ErrorCode::OneClass, detail));
        }
        Ok(Self { classes: Vec::new(), of_row, warning: None })
    }

    /// Many different numbers, or fractions among several, are more likely measured than named.
    pub fn amount_warning(&self, target: &Column) -> Option<Warning> {
        let has_fractions = || target.present().any(|value| value.fract() != 0.0);
        let is_amount = self.classes.len() > MOST_CODES || (self.classes.len() > 4 && has_fractions());
        (target.field.kind == ColumnType::Number && is_amount).then(|| {
            let message = format!(
                "Each of the {} different numbers in {} counts as a class of its own. If they are amounts, set task to \
                 \"regression\".",
                self.classes.len(),
                quoted(&target.field.name),
            );
            Warning::new("target_looks_like_amount", message)
        })
    }

    /// Only the rows that `counts` make a class.
    pub fn read(target: &Column, counts: impl Fn(usize) -> bool) -> Result<Self, Refusal> {
        let name = quoted(&target.field.name);
        let is_used = |&(row, value): &(usize, &f64)| !value.is_nan() && counts(row);
        let rows_by_value = target.values.iter().enumerate().filter(is_used).map(|(_, value)| value.to_bits()).counts();
        let too_many = |count: usize| {
            let detail = format!(
                "target: {name} has {count} different values, and a classifier takes at most {MOST_CLASSES}. \
                 {}",
                if target.field.kind == ColumnType::Number {
                    "If it is an amount, set task to \"regression\". If not, pick the column of outcomes."
                } else {
                    "Pick the column of outcomes, or group these values into a few classes."
                }
            );
            Refusal::new(ErrorCode::TooManyClasses, detail)
        };
        if rows_by_value.len() > 8 * MOST_CLASSES {
            return Err(too_many(rows_by_value.len()));
        }
        let mut spellings: BTreeMap<String, Vec<Spelling>> = BTreeMap::new();
        for (&bits, &rows) in &rows_by_value {
            let label = target.field.label(f64::from_bits(bits));
            spellings.entry(label_key(&label)).or_default().push(Spelling { label, value: f64::from_bits(bits), rows });
        }
        // The commonest spelling names the class, and numbers go in their own order.
        let mut groups = spellings
            .into_values()
            .map(|group| {
                group.into_iter().sorted_by(|a, b| b.rows.cmp(&a.rows).then(a.label.cmp(&b.label))).collect_vec()
            })
            .collect_vec();
        if target.field.is_number() {
            groups.sort_by(|a, b| a[0].value.total_cmp(&b[0].value));
        }
        let classes = groups.iter().map(|group| group[0].label.clone()).collect_vec();
        match &classes[..] {
            [] => {
                return Err(Refusal::new(
                    ErrorCode::OneClass,
                    format!("target: {name} has no value in any row that counts."),
                ));
            }
            [only] => {
                return Err(Refusal::new(
                    ErrorCode::OneClass,
                    format!("target: {name} has only one class, {}. Add rows of another.", quoted(only)),
                ));
            }
            many if many.len() > MOST_CLASSES => return Err(too_many(many.len())),
            _ => {}
        }
        let class_by_value: foldhash::HashMap<u64, u32> = groups
            .iter()
            .zip(0..)
            .flat_map(|(group, class)| group.iter().map(move |spelling| (spelling.value.to_bits(), class)))
            .collect();
        let of_row = target
            .values
            .iter()
            .enumerate()
            .map(|(row, value)| is_used(&(row, value)).then(|| class_by_value[&value.to_bits()]))
            .collect();

        let among_levels = groups.iter().filter(|group| group.len() > 1).flatten().map(|spelling| &spelling.label);
        let written = &target.field.spellings;
        let has_a_twin =
            |text: &&String| written.iter().filter(|other| label_key(other) == label_key(text)).count() > 1;
        let merged = among_levels.chain(written.iter().filter(has_a_twin)).map(String::as_str).collect_vec();
        let warning = (!merged.is_empty()).then(|| {
            Warning::new(
                "merged_labels",
                format!(
                    "Labels that differ only in case or in how a number is written count as one class: {}.",
                    listed(merged)
                ),
            )
        });
        Ok(Self { classes, of_row, warning })
    }

    pub fn rows_by_class(&self, repeats: Option<&[f64]>) -> Vec<usize> {
        let mut rows = vec![0; self.classes.len().max(1)];
        for (row, class) in self.of_row.iter().enumerate() {
            if let Some(class) = class {
                rows[*class as usize] += repeats.map_or(1, |repeats| repeats[row] as usize);
            }
        }
        rows
    }

    /// Of two classes: the one that says yes, else the greater number, else the rarer.
    ///
    /// Rarity counts no weights, so that a released request keeps the class that its scores speak of.
    pub fn usual_positive(&self) -> usize {
        let says = |words: &[&str]| self.classes.iter().position(|class| words.contains(&label_key(class).as_str()));
        let are_numbers = self.classes.iter().all(|class| class.parse::<f64>().is_ok());
        let rows = self.rows_by_class(None);
        says(&["true", "yes", "y", "positive", "pos"])
            .or_else(|| says(&["false", "no", "negative", "neg"]).map(|negative| 1 - negative))
            .unwrap_or(usize::from(are_numbers || rows[1] <= rows[0]))
    }
}
