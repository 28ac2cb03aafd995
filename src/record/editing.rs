//! The short forms that an editor may use in a card's lines: names in place of indexes, and fields left out.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::version::invalid_model;
use crate::diagnostics::{Refusal, quoted};
use crate::model::Feature;
use crate::table::{ColumnType, Field, normalised};

type Object = Map<String, Value>;

/// What a model may have of either, so that no search here is long.
const MOST_PARTS: usize = 1000;

/// Rewrites a definition in the stored form, and says whether that changed it. What is beyond help is left for the
/// parser to name.
pub fn spell_out(definition: &mut Value) -> Result<bool, Refusal> {
    let features = serde_json::from_value::<Vec<Feature>>(definition["features"].clone());
    let Some(mut features) = features.ok().filter(|features| features.len() <= MOST_PARTS) else { return Ok(false) };
    let is_joint = definition.pointer("/rule/additive/output/classes").is_some();
    let outputs =
        definition["classes"].as_array().filter(|_| is_joint).map_or(1, |classes| classes.len().min(MOST_PARTS));
    let Some(rule) = definition.get_mut("rule") else { return Ok(false) };
    let as_given = rule.clone();
    let mut tests = lines(rule).into_iter().filter_map(|line| test_of(line, outputs)).collect_vec();
    // Any other test says more of a new column's type.
    tests.sort_by_key(|test| kind_of(test) == "missing");
    for test in &mut tests {
        fill_in(test);
        name_features(test, &mut features)?;
    }
    name_levels(&mut tests, &mut features)?;
    let has_changed = *rule != as_given;
    definition["features"] = json!(features);
    Ok(has_changed)
}

fn fault(cause: String) -> Refusal {
    invalid_model(&format!("definition: {cause}"))
}

/// Of any kind of card.
fn lines(part: &mut Value) -> Vec<&mut Object> {
    match part {
        Value::Array(cards) => cards.iter_mut().flat_map(lines).collect(),
        Value::Object(members) => {
            let of_member = |(name, member): (&String, _)| match (name.as_str(), member) {
                ("items" | "lines", &mut Value::Array(ref mut own)) => {
                    own.iter_mut().take(MOST_PARTS + 1).filter_map(Value::as_object_mut).collect()
                }
                (_, member) => lines(member),
            };
            members.iter_mut().flat_map(of_member).collect()
        }
        _ => Vec::new(),
    }
}

/// The line's condition or ladder. A line without points has none until it is refitted.
fn test_of(line: &mut Object, outputs: usize) -> Option<&mut Object> {
    line.entry("rows").or_insert(0.into());
    if line.contains_key("condition") {
        line.entry("points").or_insert(0.into());
        return line.get_mut("condition")?.as_object_mut();
    }
    line.entry("points").or_insert_with(|| vec![0; outputs].into());
    line.get_mut("test")?.as_object_mut()?.values_mut().next()?.as_object_mut()
}

fn kind_of(test: &Object) -> &str {
    test.get("type").and_then(Value::as_str).unwrap_or(if test.contains_key("rungs") { "ladder" } else { "" })
}

fn terms(test: &mut Object) -> impl Iterator<Item = &mut Object> {
    test.get_mut("terms").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

fn fill_in(test: &mut Object) {
    if kind_of(test) == "threshold"
        && !test.contains_key("terms")
        && let Some(feature) = test.shift_remove("feature")
    {
        test.insert("terms".to_owned(), json!([{ "feature": feature }]));
    }
    for term in terms(test) {
        term.entry("coefficient").or_insert(1.into());
    }
    match kind_of(test) {
        "threshold" | "one_of" => test.entry("or_missing").or_insert(false.into()),
        "ladder" => test.entry("if_missing").or_insert(0.into()),
        _ => return,
    };
}

/// A name that the model lacks adds a feature, of the type that its test calls for.
fn name_features(test: &mut Object, features: &mut Vec<Feature>) -> Result<(), Refusal> {
    let written = ["threshold", "from"].into_iter().find_map(|name| Some((name, test.get(name)?.as_str()?.to_owned())));
    let kind = match (kind_of(test), &written) {
        ("one_of" | "missing", _) => ColumnType::Category,
        (_, Some((_, text))) if text.contains(':') => ColumnType::Datetime,
        (_, Some((_, text))) if text.parse::<f64>().is_err() => ColumnType::Date,
        _ => ColumnType::Number,
    };
    let mut index_of = |holder: &mut Object| {
        let feature = holder.get_mut("feature")?;
        if let Some(name) = feature.as_str().map(str::trim).filter(|_| features.len() <= MOST_PARTS) {
            let index = features.iter().position(|known| known.field.name == name).unwrap_or_else(|| {
                features.push(Feature::unread(Field { name: name.to_owned(), kind, ..Field::default() }));
                features.len() - 1
            });
            *feature = index.into();
        }
        usize::try_from(feature.as_u64()?).ok()
    };
    let in_terms = terms(test).filter_map(&mut index_of).last();
    let Some(Feature { field, .. }) = in_terms.or_else(|| index_of(test)).and_then(|index| features.get_mut(index))
    else {
        return Ok(());
    };
    if let Some((name, text)) = written {
        let amount = field.read(text.trim()).ok().filter(|_| field.has_order()).map(|cell| field.amount(cell));
        let unfit = || fault(format!("{} cannot be compared with {}", quoted(&field.name), quoted(&text)));
        test[name] = amount.filter(|amount| !amount.is_nan()).ok_or_else(unfit)?.into();
    }
    if let Some(code) = test.get("value").and_then(Value::as_f64).filter(|code| !field.special_values.contains(code)) {
        field.special_values.push(code);
        field.special_values.sort_by(f64::total_cmp);
    }
    Ok(())
}

/// A level that its feature lacks is added. That moves the others, so all go by way of their names.
fn name_levels(tests: &mut [&mut Object], features: &mut [Feature]) -> Result<(), Refusal> {
    let sets = tests.iter_mut().filter_map(|test| {
        let feature = usize::try_from(test.get("feature")?.as_u64()?).ok().filter(|&index| index < features.len())?;
        Some((feature, test.get_mut("levels")?.as_array_mut()?))
    });
    for (feature, sets) in sets.into_group_map() {
        let field = &mut features[feature].field;
        let mut levels = sets.into_iter().flatten().collect_vec();
        if !levels.iter().any(|level| level.is_string()) {
            continue;
        }
        let name_of = |level: &&mut Value| match level.as_str().map(str::trim) {
            Some(text) => match field.read(text) {
                Ok(cell) if cell >= 0.0 && !field.is_number() => Ok(field.spell(cell)),
                Ok(cell) if cell < 0.0 && !field.has_order() => Ok(normalised(text).into_owned()),
                _ => Err(fault(format!("{} can have no level {}", quoted(&field.name), quoted(text)))),
            },
            None => {
                let known = level.as_u64().and_then(|index| field.levels.get(index as usize).cloned());
                known.ok_or_else(|| fault(format!("feature {feature} has no level {level}")))
            }
        };
        let names: Vec<String> = levels.iter().map(name_of).try_collect()?;
        field.levels = field.levels.iter().chain(&names).cloned().sorted().dedup().collect();
        for (level, name) in levels.iter_mut().zip(names) {
            **level = field.level(&name).map(|cell| cell as usize).into();
        }
    }
    Ok(())
}
