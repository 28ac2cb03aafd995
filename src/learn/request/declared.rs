//! What a request says of its columns: the numbers that are only codes, and the order of a category's levels.

use itertools::Itertools;

use super::settings::{feature_named, invalid};
use super::{Algorithm, Request, SpecialValues, TaskKind};
use crate::diagnostics::{Refusal, listed, quoted};
use crate::model::{Definition, MOST_SPECIAL_VALUES};
use crate::table::{Column, ColumnType, Field};

const MOST_ORDERED_LEVELS: usize = 200;

/// The features' fields, with their special values and orders.
pub fn declared_fields(request: &Request, mut fields: Vec<Field>) -> Result<Vec<Field>, Refusal> {
    let given = [("special_values", request.special_values.is_some()), ("ordered", request.ordered.is_some())];
    if let Some((name, _)) = given.into_iter().find(|(_, is_given)| *is_given)
        && !matches!(request.chosen_algorithm(), Algorithm::Cpnet | Algorithm::Additive)
    {
        return Err(invalid(name, "only the algorithms cpnet and additive take it."));
    }
    match &request.special_values {
        Some(SpecialValues::Everywhere(values)) => {
            let mut numbers = fields.iter_mut().filter(|field| field.kind == ColumnType::Number);
            numbers.try_for_each(|field| set_special_values(field, values))?;
        }
        Some(SpecialValues::ByColumn(by_column)) => {
            for (name, values) in by_column.iter().filter(|(name, _)| name.trim() != request.target.trim()) {
                set_special_values(named(&mut fields, "special_values", name)?, values)?;
            }
        }
        None => {}
    }
    for (name, levels) in request.ordered.iter().flatten() {
        set_order(named(&mut fields, "ordered", name)?, levels)?;
    }
    Ok(fields)
}

/// The special values of the target, rising. A refit also has those of its `parent`.
pub fn target_codes(request: &Request, parent: Option<&Definition>, target: &Column) -> Result<Vec<f64>, Refusal> {
    let inherited = parent.map(|parent| parent.target_special_values.clone()).unwrap_or_default();
    let mut field = Field { special_values: inherited, ..target.field.clone() };
    match &request.special_values {
        Some(SpecialValues::Everywhere(codes)) if field.kind == ColumnType::Number => {
            // With the classes -1 and 1, a -1 that is a code in the other columns is still a class.
            let others = target.present().filter(|value| !codes.contains(value));
            if matches!(request.task, Some(TaskKind::Regression | TaskKind::Rate))
                || !others.map(f64::to_bits).all_equal()
            {
                set_special_values(&mut field, codes)?;
            }
        }
        Some(SpecialValues::ByColumn(by_column)) => {
            for (_, codes) in by_column.iter().filter(|(name, _)| name.trim() == target.field.name) {
                set_special_values(&mut field, codes)?;
            }
        }
        Some(SpecialValues::Everywhere(_)) | None => {}
    }
    Ok(field.special_values)
}

/// The column under its declared field, whose order may name levels that the table lacks.
pub fn with_field(mut column: Column, field: &Field) -> Column {
    if column.field.levels.len() < field.levels.len() {
        let cells = column.field.levels.iter().map(|level| field.level(level).unwrap_or(f64::NAN)).collect_vec();
        column.values.iter_mut().filter(|cell| !cell.is_nan()).for_each(|cell| *cell = cells[*cell as usize]);
    }
    Column { field: field.clone(), ..column }
}

fn named<'a>(fields: &'a mut [Field], place: &str, name: &str) -> Result<&'a mut Field, Refusal> {
    let position = feature_named(fields.iter().map(|field| field.name.as_str()), place, name)?;
    Ok(&mut fields[position])
}

fn set_special_values(field: &mut Field, values: &[f64]) -> Result<(), Refusal> {
    if field.kind != ColumnType::Number {
        return Err(invalid("special_values", format!("{} does not hold numbers.", quoted(&field.name))));
    }
    // A refit's field comes with those of its model.
    let values = values
        .iter()
        .chain(&field.special_values)
        .map(|value| value + 0.0)
        .sorted_by(f64::total_cmp)
        .dedup()
        .collect_vec();
    if values.len() > MOST_SPECIAL_VALUES || values.iter().any(|value| value.abs() > 1e100) {
        return Err(invalid(
            "special_values",
            format!("a column takes at most {MOST_SPECIAL_VALUES}, each within 1e100."),
        ));
    }
    field.special_values = values;
    Ok(())
}

fn set_order(field: &mut Field, written: &[String]) -> Result<(), Refusal> {
    let name = quoted(&field.name);
    let refuse = |fault: String| Err(invalid("ordered", fault));
    if field.is_number() {
        return refuse(format!("{name} holds numbers or dates, which have an order already."));
    }
    if written.len() > MOST_ORDERED_LEVELS {
        return refuse(format!("an order takes at most {MOST_ORDERED_LEVELS} levels."));
    }
    let mut order = Vec::new();
    for text in written.iter().map(|text| text.trim()) {
        match field.read(text) {
            Ok(level) if level >= 0.0 => order.push(field.levels[level as usize].clone()),
            Ok(unseen) if !unseen.is_nan() && !text.contains('\0') => order.push(text.to_owned()),
            _ => {
                return refuse(format!(
                    "{} stands for a missing value in {name}, and has no place in an order.",
                    quoted(text)
                ));
            }
        }
    }
    if let Some(twice) = order.iter().duplicates().next() {
        return refuse(format!("{} is listed twice for {name}.", quoted(twice)));
    }
    let unlisted = field.levels.iter().filter(|level| !order.contains(level)).map(String::as_str).collect_vec();
    if !unlisted.is_empty() {
        return refuse(format!("{name} also has {}. List every level.", listed(unlisted)));
    }
    (field.levels, field.ranks) = order.into_iter().zip(0_usize..).sorted().unzip();
    Ok(())
}
