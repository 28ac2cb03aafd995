//! The lines of a format 1 card as neurons. A ladder is one neuron for each rung.

use itertools::Itertools;

use super::schema::{self, Ladder, Line, Test};
use crate::decimal;
use crate::model::{Comparison, Condition, Feature, MOST_OTHER_LEVELS, Neuron, Term};

const MOST_LINES: usize = 1000;
const MOST_RUNGS: usize = 100;
/// A thousand full ladders of such points still add up exactly in a double.
const MOST_POINTS: u64 = 10_000_000_000;

/// Each line must have so many points. The neurons refer only to features, levels and special values that exist.
pub fn neurons(lines: Vec<Line>, features: &[Feature], totals: usize) -> Result<Vec<Neuron>, String> {
    if lines.len() > MOST_LINES {
        return Err(format!("a card has more than {MOST_LINES} lines"));
    }
    let of_line = |Line { test, points }: Line| {
        if points.len() != totals || points.iter().any(|points| points.unsigned_abs() > MOST_POINTS) {
            return Err(format!("it needs a list of {totals} points, which are not too large"));
        }
        let conditions = match test {
            Test::Condition(condition) => vec![condition.into()],
            Test::Ladder(ladder) => rungs(&ladder)?,
        };
        conditions.iter().try_for_each(|condition| check(condition, features))?;
        Ok(conditions.into_iter().map(move |condition| Neuron { condition, points: points.clone() }))
    };
    let each = lines.into_iter().map(of_line).enumerate();
    each.map(|(index, neurons)| neurons.map_err(|fault| format!("lines[{index}]: {fault}"))).flatten_ok().collect()
}

impl From<schema::Condition> for Condition {
    fn from(condition: schema::Condition) -> Self {
        match condition {
            schema::Condition::Threshold { terms, comparison, threshold, or_missing, or_special } => Self::Threshold {
                terms: terms.iter().map(|term| Term { feature: term.feature, coefficient: term.coefficient }).collect(),
                comparison: match comparison {
                    schema::Comparison::AtLeast => Comparison::AtLeast,
                    schema::Comparison::Below => Comparison::Below,
                },
                threshold,
                or_missing,
                or_special,
            },
            schema::Condition::OneOf { feature, levels, or_missing } => Self::OneOf { feature, levels, or_missing },
            schema::Condition::Missing { feature } => Self::Missing { feature },
            schema::Condition::Special { feature, value } => Self::Special { feature, value },
        }
    }
}

fn rungs(ladder: &Ladder) -> Result<Vec<Condition>, String> {
    let mut counts = ladder.if_special.iter().map(|special| special.count).chain([ladder.if_missing]);
    if !(1..=MOST_RUNGS).contains(&ladder.rungs) || ladder.step == 0.0 || counts.any(|count| count > ladder.rungs) {
        return Err(format!("a ladder needs a step, 1 to {MOST_RUNGS} rungs, and no count above its rungs"));
    }
    if !ladder.if_special.iter().map(|special| (special.value + 0.0).to_bits()).all_unique() {
        return Err("a special value is listed twice".to_owned());
    }
    let rung = |number: usize| {
        let reaching = ladder.if_special.iter().filter(|special| special.count >= number);
        Ok(Condition::Threshold {
            terms: vec![Term { feature: ladder.feature, coefficient: 1.0 }],
            comparison: if ladder.step > 0.0 { Comparison::AtLeast } else { Comparison::AtMost },
            threshold: decimal::stepped(ladder.from, ladder.step, number).ok_or("a rung has more than 15 digits")?,
            or_missing: ladder.if_missing >= number,
            or_special: reaching.map(|special| special.value).collect(),
        })
    };
    (1..=ladder.rungs).map(rung).collect()
}

fn check(condition: &Condition, features: &[Feature]) -> Result<(), String> {
    let fields: Option<Vec<_>> =
        condition.features().into_iter().map(|index| Some(&features.get(index)?.field)).collect();
    let fits = match (condition, fields.as_deref()) {
        (Condition::Threshold { terms, or_special, .. }, Some([field])) => {
            let is_comparable = field.is_number() || (field.has_order() && terms[0].coefficient == 1.0);
            is_comparable && or_special.iter().all(|value| field.special_values.contains(value))
        }
        (Condition::Threshold { or_special, .. }, Some([one, other])) => {
            one.is_number() && other.is_number() && or_special.is_empty()
        }
        (Condition::OneOf { levels, .. }, Some([field])) => {
            !levels.is_empty() && levels.iter().all(|&level| level < field.levels.len())
        }
        (Condition::Special { value, .. }, Some([field])) => field.special_values.contains(value),
        (Condition::Missing { .. }, Some(_)) => true,
        _ => false,
    };
    if fits { Ok(()) } else { Err("it tests a feature, a level or a special value that the model lacks".to_owned()) }
}

/// An upper guess at the memory that a line takes in a table, which can be many times its share of the file.
pub fn table_bytes(line: &Line, features: &[Feature]) -> usize {
    const PER_ROW: usize = 600;
    const PER_POINT: usize = 64;
    let (feature, rows, listed) = match &line.test {
        Test::Ladder(ladder) => (Some(ladder.feature), ladder.rungs.min(MOST_RUNGS), &[][..]),
        Test::Condition(schema::Condition::OneOf { feature, levels, .. }) => (Some(*feature), 1, &levels[..]),
        Test::Condition(schema::Condition::Threshold { terms, .. }) => {
            (terms.first().map(|term| term.feature), 1, &[][..])
        }
        Test::Condition(schema::Condition::Missing { feature } | schema::Condition::Special { feature, .. }) => {
            (Some(*feature), 1, &[][..])
        }
    };
    let Some(Feature { field, .. }) = feature.and_then(|index| features.get(index)) else { return 0 };
    let points = PER_POINT * line.points.len();
    let others = field.levels.iter().take(if field.has_order() { usize::MAX } else { MOST_OTHER_LEVELS });
    let levels = listed.iter().filter_map(|&level| field.levels.get(level)).chain(others);
    let level_bytes: usize = levels.map(|level| 2 * level.len() + points).sum();
    field.name.len() + (rows + field.special_values.len() + 2) * (PER_ROW + points) + level_bytes
}
