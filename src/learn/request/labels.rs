//! Reads the target column: the kind of target, and each row's class.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use itertools::Itertools;

use super::settings::invalid;
use super::{Request, TaskKind};
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, listed, quoted};
use crate::model::{Target, class_of, label_key};
use crate::table::{Column, ColumnType};
use crate::validate::{ExposureColumns, Outcomes, RowWeights};

const MOST_CLASSES: usize = 100;
/// More different numbers than this are seldom codes.
const MOST_CODES: usize = 12;
/// Whole amounts look like counts from this share of zeros, and this skewness.
const LEAST_ZEROS: f64 = 0.002;
const LEAST_SKEW: f64 = 0.3;

pub struct Labels {
    pub target: Target,
    /// Each row's label, as in `Outcomes`. A row without a target or without weight has none.
    pub of_row: Vec<Option<u32>>,
    /// Of the rows that have a class.
    pub outcomes: Outcomes,
    pub warnings: Vec<Warning>,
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
    /// Reads the target of each row that has weight.
    pub fn read(
        request: &Request,
        column: &Column,
        exposures: Option<&ExposureColumns>,
        weights: &RowWeights,
    ) -> Result<Self, Refusal> {
        let rows = || {
            (0..column.values.len())
                .filter(|&row| !column.values[row].is_nan() && weights.weight(row) > 0.0)
                .collect_vec()
        };
        match (request.task.unwrap_or_default(), exposures) {
            (TaskKind::Classification, _) => Self::read_classes(column, request.positive_class.as_deref(), weights),
            (TaskKind::Regression, _) => Self::read_amounts(column, &rows()),
            (TaskKind::Survival, Some(durations)) => Self::read_survival(request, column, durations, &rows()),
            (TaskKind::Survival, None) => Err(invalid(
                "duration_column",
                "task \"survival\" needs the column that says how long each row was followed. If that lies between two \
                 dates, give `start_column` and `end_column`.",
            )),
            (TaskKind::Rate, _) => Self::read_rates(request, column, exposures, &rows()),
        }
    }

    /// `outcomes` are those of these rows of the column.
    pub(super) fn of_rows(target: Target, outcomes: Outcomes, rows: &[usize], column: &Column) -> Self {
        let mut of_row = vec![None; column.values.len()];
        rows.iter().zip(&outcomes.labels).for_each(|(&row, &label)| of_row[row] = Some(label));
        Self { target, of_row, outcomes, warnings: Vec::new() }
    }

    fn read_amounts(target: &Column, rows: &[usize]) -> Result<Self, Refusal> {
        let name = quoted(&target.field.name);
        if target.field.kind != ColumnType::Number {
            let detail = format!("target: {name} does not hold numbers, which task \"regression\" needs.");
            return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
        }
        let outcomes = Outcomes::read(&Target::Amount, target, None, rows, "target")?;
        if outcomes.amounts.iter().all_equal() {
            let detail = format!("target: {name} has fewer than two different values in the rows that count.");
            return Err(Refusal::new(ErrorCode::OneClass, detail));
        }
        let warnings = Vec::from_iter(rate_warning(&outcomes.amounts, &name));
        Ok(Self { warnings, ..Self::of_rows(Target::Amount, outcomes, rows, target) })
    }

    fn read_classes(target: &Column, positive: Option<&str>, weights: &RowWeights) -> Result<Self, Refusal> {
        let name = quoted(&target.field.name);
        let is_used = |&(row, value): &(usize, &f64)| !value.is_nan() && weights.weight(row) > 0.0;
        let rows_by_value = target.values.iter().enumerate().filter(is_used).map(|(_, value)| value.to_bits()).counts();
        let too_many = |count: usize| {
            let detail = format!(
                "target: {name} has {count} different values, and a classifier takes at most {MOST_CLASSES}. \
                 {}",
                if target.field.kind == ColumnType::Number {
                    "If it is an amount, set task to \"regression\", or for a count to \"rate\". If not, pick the column of outcomes."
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
        let of_row: Vec<Option<u32>> = target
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
                WarningCode::MergedLabels,
                format!(
                    "Labels that differ only in case or in how a number is written count as one class: {}.",
                    listed(merged)
                ),
            )
        });
        let warnings = warning.into_iter().chain(amount_warning(classes.len(), target)).collect();
        let target = match (positive, classes.len()) {
            (Some(label), 2) => Target::Binary { positive: named_class(&classes, label, "positive_class")?, classes },
            (None, 2) => {
                let positive = settled_positive(&classes).unwrap_or_else(|| rarer_class(&of_row, weights));
                Target::Binary { positive, classes }
            }
            (None, _) => Target::Multiclass { classes },
            (Some(_), count) => {
                return Err(invalid("positive_class", format!("it needs two classes, and the target has {count}.")));
            }
        };
        let mut outcomes = Outcomes::default();
        outcomes.labels = of_row.iter().flatten().copied().collect();
        Ok(Self { target, of_row, outcomes, warnings })
    }

    /// The size of each class, or of the whole table for an amount. `size` gives a row's.
    pub fn by_class<T: Copy + Default + AddAssign>(&self, size: impl Fn(usize) -> T) -> Vec<T> {
        let mut sizes = vec![T::default(); self.target.strata()];
        for (row, class) in self.of_row.iter().enumerate() {
            if let Some(class) = class {
                sizes[*class as usize] += size(row);
            }
        }
        sizes
    }
}

/// Many different numbers, or fractions among several, are more likely measured than named.
fn amount_warning(classes: usize, target: &Column) -> Option<Warning> {
    let has_fractions = || target.present().any(|value| value.fract() != 0.0);
    let is_amount = classes > MOST_CODES || (classes > 4 && has_fractions());
    (target.field.kind == ColumnType::Number && is_amount).then(|| {
        let message = format!(
            "Each of the {} different numbers in {} counts as a class of its own. If they are amounts, set task to \
                 \"regression\", or for counts to \"rate\".",
            classes,
            quoted(&target.field.name),
        );
        Warning::new(WarningCode::TargetLooksLikeAmount, message)
    })
}

/// A regression fits differences, and takes no account of an exposure. Counts and costs differ by factors.
fn rate_warning(amounts: &[f64], name: &str) -> Option<Warning> {
    let rows = amounts.len() as f64;
    let zeros = amounts.iter().filter(|amount| **amount == 0.0).count() as f64 / rows;
    let mean = amounts.iter().sum::<f64>() / rows;
    let moment = |power: i32| amounts.iter().map(|amount| (amount - mean).powi(power)).sum::<f64>() / rows;
    // A rating from 0 up is whole too, but has no long tail of high values.
    let are_counts =
        || amounts.iter().all(|amount| amount.fract() == 0.0) && moment(3) > LEAST_SKEW * moment(2).powf(1.5);
    let kind = match zeros {
        _ if amounts.iter().any(|amount| *amount < 0.0) => return None,
        0.5.. => format!("is 0 in {:.0}% of the rows", 100.0 * zeros),
        LEAST_ZEROS.. if are_counts() => "looks like a count".to_owned(),
        _ => return None,
    };
    let message = format!(
        "{name} {kind}. For a count or a cost, set task to \"rate\". Its effects multiply, and it takes an `exposure_column`."
    );
    Some(Warning::new(WarningCode::TargetLooksLikeRate, message))
}

/// Of two classes: the one that says yes, or else the greater number.
pub fn settled_positive(classes: &[String]) -> Option<usize> {
    let says = |words: &[&str]| classes.iter().position(|class| words.contains(&label_key(class).as_str()));
    let numbers: Option<Vec<f64>> = classes.iter().map(|class| class.parse().ok()).collect();
    says(&["true", "yes", "y", "positive", "pos"])
        .or_else(|| says(&["false", "no", "negative", "neg"]).map(|negative| 1 - negative))
        .or_else(|| numbers?.into_iter().position_max_by(f64::total_cmp))
}

/// Of two classes, by weight.
fn rarer_class(of_row: &[Option<u32>], weights: &RowWeights) -> usize {
    let weight =
        |class: u32| of_row.iter().positions(|own| *own == Some(class)).map(|row| weights.weight(row)).sum::<f64>();
    usize::from(weight(1) <= weight(0))
}
