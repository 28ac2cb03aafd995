//! The lines that a refit keeps, and the columns that they read.

use itertools::Itertools;

use super::request::Direction;
use super::run::Stage;
use super::sample::Sample;
use super::settings::invalid;
use crate::diagnostics::{Refusal, counted, listed, quoted};
use crate::model::{Comparison, Condition, Definition, Line, Rule, Test, class_of};
use crate::table::{Column, Field, UNSEEN};

/// The tests of one card, or of each class's.
pub struct Kept(Vec<Vec<Test>>);

impl Kept {
    /// `fields` are the sample's, one for each of the model's features in any order.
    pub fn of(parent: &Definition, fields: &[Field], classes: &[String]) -> Result<Self, Refusal> {
        let own_classes: Option<Vec<usize>> = classes.iter().map(|class| class_of(&parent.classes, class)).collect();
        let own_classes = own_classes.filter(|own| own.len() == parent.classes.len()).ok_or_else(|| {
            let [old, new] = [&parent.classes[..], classes].map(|classes| listed(classes.iter().map(String::as_str)));
            invalid("refit", format!("the model has the classes {old}, and the dataset has {new}."))
        })?;
        let place = |old: &Field| fields.iter().position(|new| new.name == old.name).unwrap_or_default();
        let olds = || parent.features.iter().map(|feature| &feature.field);
        olds().try_for_each(|old| check_order(old, &fields[place(old)]))?;
        let places = olds().map(place).collect_vec();
        let moved = |Line { mut test, .. }: Line| {
            if let Test::Condition(Condition::OneOf { feature, levels, .. }) = &mut test {
                let [old, new] = [&parent.features[*feature].field, &fields[places[*feature]]];
                *levels = levels.iter().filter_map(|&level| Some(new.level(&old.levels[level])? as usize)).collect();
            }
            test.for_each_feature(&mut |feature| *feature = places[*feature]);
            test
        };
        let cards = if matches!(parent.rule, Rule::PerClass(_)) { own_classes } else { vec![0] };
        Ok(Self(cards.into_iter().map(|card| parent.rule.lines(card).into_iter().map(moved).collect()).collect()))
    }

    pub fn most_lines(&self) -> usize {
        self.0.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// These rows say nothing of the points for a line that treats them all alike, or just as an earlier line does.
    pub fn that_vary(&self, sample: &Sample, stage: Stage) -> Vec<Vec<Test>> {
        let mut idle = Vec::new();
        let of_card = |tests: &Vec<Test>| {
            let mut seen = foldhash::HashSet::default();
            let varies = |test: &Test| {
                let counts = sample.counts(test);
                !counts.iter().all_equal()
                    && seen.insert(counts.iter().map(|count| count.abs_diff(counts[0])).collect_vec())
            };
            let (varying, others): (Vec<Test>, Vec<Test>) = tests.iter().cloned().partition(varies);
            idle.extend(others);
            varying
        };
        let cards = self.0.iter().map(of_card).collect();
        if !idle.is_empty() && stage.fold.is_none() {
            let columns =
                idle.iter().flat_map(Test::features).unique().map(|own| sample.columns[own].field.name.as_str());
            let message = format!(
                "Dropped {} on {}. Such a line gives all training rows the same, or parts them as another line does.",
                counted(idle.len(), "line"),
                listed(columns),
            );
            stage.run.warn("line_dropped", message);
        }
        cards
    }
}

/// 1 if `monotone` lets the test have no negative points, -1 if no positive ones, and else 0.
pub fn sign_of(test: &Test, directions: &[Option<Direction>]) -> f64 {
    let sign =
        |feature: usize| directions[feature].map_or(0.0, |own| if own == Direction::Increasing { 1.0 } else { -1.0 });
    match test {
        Test::Ladder(ladder) => sign(ladder.feature) * ladder.step.signum(),
        Test::Condition(Condition::Threshold { terms, comparison, .. }) => {
            let side = if *comparison == Comparison::AtLeast { 1.0 } else { -1.0 };
            let mut signs = terms.iter().map(|term| side * sign(term.feature) * term.coefficient.signum());
            signs.find(|sign| *sign != 0.0).unwrap_or(0.0)
        }
        Test::Condition(_) => 0.0,
    }
}

/// Thresholds are ranks, which must keep their meaning.
fn check_order(old: &Field, new: &Field) -> Result<(), Refusal> {
    if old
        .ranks
        .iter()
        .zip(&old.levels)
        .all(|(rank, level)| new.level(level).and_then(|own| new.ranks.get(own as usize)) == Some(rank))
    {
        return Ok(());
    }
    Err(invalid(
        "ordered",
        format!("a refit keeps the model's order for {}. New levels can only follow it.", quoted(&old.name)),
    ))
}

/// The field that reads `column` as the model does, and also knows what is new in it. It has no order yet.
pub fn widened(parent: &Definition, column: &Column) -> Field {
    let new = &column.field;
    let old = parent.features.iter().find(|feature| feature.field.name == new.name);
    // A column that an editor only tested for gaps has no type of its own.
    let Some(old) = old.filter(|old| old.field.is_number() || !old.field.levels.is_empty()) else { return new.clone() };
    let mut field = Field { ranks: Vec::new(), ..old.field.clone() };
    if field.kind == new.kind {
        let Field { decimal, has_thousands, has_limits, date_order, .. } = *new;
        field = Field { decimal, has_thousands, has_limits, date_order, ..field };
        // A column that an editor added was never read, so it has no unit yet.
        if old.range.is_none() {
            field = Field { unit: new.unit.clone(), ticks_per_second: new.ticks_per_second, ..field };
        }
    }
    let is_new = |word: &&String| !old.field.named_missing().contains(word) && old.field.level(word).is_none();
    field.also_missing.extend(new.named_missing().filter(is_new).cloned());
    if !field.is_number() {
        let spelled = column.present().unique_by(|value| value.to_bits()).map(|value| new.spell(value));
        field.levels.extend(spelled.filter(|level| old.field.read(level) == Ok(UNSEEN)));
        field.levels.sort();
    }
    field
}
