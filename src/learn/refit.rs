//! A refit: the ranges and groups of a card stay, and its points are fitted anew.
//!
//! An additive card takes them as they are. For a CPNet each boundary, group and gap becomes a condition, to which its
//! output layer gives points. Either way, a gap starts again from its column's mean points.

use itertools::Itertools;

use super::request::Direction;
use super::request::settings::invalid;
use super::run::Stage;
use super::sample::Sample;
use crate::diagnostics::{Refusal, WarningCode, counted, listed, quoted};
use crate::model::{
    Characteristic, Comparison, Condition, Definition, Indicator, Neuron, Output, Span, Target, Term, class_of,
};
use crate::separate::Monitor;
use crate::table::{Column, Field, UNSEEN};

/// The time of a fit grows with the square of its conditions.
const MOST_CONDITIONS: usize = 1000;
/// Rows times conditions that are tested even when time is up.
const QUICK_WORK: usize = 1 << 22;

/// The conditions of a card, or of each class's where each has its own.
pub struct Refit(Vec<GivenLines>);

#[derive(Clone, Default)]
pub struct GivenLines {
    /// The conditions that get points.
    pub free: Vec<Condition>,
    /// The conditions that part the card's columns, whatever points they get.
    pub layout: Vec<Condition>,
    /// The card's own table, which names its columns and levels.
    pub characteristics: Vec<Characteristic>,
}

impl Refit {
    /// `fields` are the sample's, one for each of the model's features in any order.
    pub fn new(parent: &Definition, fields: &[Field], target: &Target) -> Result<Self, Refusal> {
        let classes = target.classes();
        let own_classes: Option<Vec<usize>> = classes.iter().map(|class| class_of(parent.classes(), class)).collect();
        let own_classes = own_classes.filter(|own| own.len() == parent.classes().len()).ok_or_else(|| {
            let [old, new] = [parent.classes(), classes].map(|classes| listed(classes.iter().map(String::as_str)));
            invalid("refit", format!("the model has the classes {old}, and the dataset has {new}."))
        })?;
        // An inherited label of the event may mean the opposite in a table that is coded otherwise, such as by 1 and 2.
        if let (Target::Survival(old), Target::Survival(new)) = (&parent.target, target) {
            let known = [&old.event].into_iter().chain(&old.censored).cloned().collect_vec();
            if let Some(label) = new.censored.iter().find(|label| class_of(&known, label).is_none()) {
                let known = listed(known.iter().map(String::as_str));
                return Err(invalid(
                    "refit",
                    format!("the model knows the labels {known}, and the dataset has {}.", quoted(label)),
                ));
            }
        }
        let place = |old: &Field| fields.iter().position(|new| new.name == old.name).unwrap_or_default();
        let olds = parent.features.iter().map(|feature| &feature.field).collect_vec();
        olds.iter().try_for_each(|old| check_order(old, &fields[place(old)]))?;
        let places = olds.iter().map(|old| place(old)).collect_vec();
        let card = parent.card().ok_or_else(|| invalid("refit", "only a card has ranges to keep."))?;
        let of_total = |total: usize| {
            if card.adding_to(total).map(|(own, _)| own.attributes.len().saturating_sub(2)).sum::<usize>()
                > MOST_CONDITIONS
            {
                return Err(invalid("refit", format!("the card has more than {MOST_CONDITIONS} ranges. Join some.")));
            }
            let mut lines = GivenLines::default();
            for (characteristic, _) in card.adding_to(total) {
                let terms = characteristic.terms().iter().map(|term| Term { feature: places[term.feature], ..*term });
                let first = characteristic.terms()[0].feature;
                lines.add(characteristic, terms.collect(), olds[first], &fields[places[first]]);
            }
            Ok(lines)
        };
        let totals = if matches!(card.output, Output::RiskByClass(_)) { own_classes } else { vec![0] };
        Ok(Self(totals.into_iter().map(of_total).try_collect()?))
    }

    pub fn most_lines(&self) -> usize {
        self.0.iter().map(|lines| lines.free.len()).max().unwrap_or(0)
    }

    /// Without the conditions of which these rows say nothing: those that treat all rows alike, or part them just as
    /// an earlier condition does.
    pub fn lines(&self, sample: &Sample, stage: Stage) -> Vec<GivenLines> {
        let mut idle = Vec::new();
        let of_card = |lines: &GivenLines| {
            let mut seen = foldhash::HashSet::default();
            let varies = |condition: &Condition| {
                // Keeping an idle condition does no harm.
                if sample.rows() * lines.free.len() > QUICK_WORK && stage.should_stop() {
                    return true;
                }
                let holds = sample.where_holds(condition);
                !holds.iter().all_equal() && seen.insert(holds.iter().map(|own| *own == holds[0]).collect_vec())
            };
            let (free, others): (Vec<Condition>, Vec<Condition>) = lines.free.iter().cloned().partition(varies);
            idle.extend(
                others.into_iter().filter(|own| matches!(own, Condition::Threshold { .. } | Condition::OneOf { .. })),
            );
            GivenLines { free, ..lines.clone() }
        };
        let cards = self.0.iter().map(of_card).collect();
        if !idle.is_empty() && stage.fold.is_none() {
            let columns =
                idle.iter().flat_map(Condition::features).unique().map(|own| sample.columns[own].field.name.as_str());
            let message = format!(
                "No points of their own were fitted for {} of {}. Such a range has no training rows, or the same rows \
                 as one of another column.",
                counted(idle.len(), "range"),
                listed(columns),
            );
            stage.run.warn(WarningCode::LineDropped, message);
        }
        cards
    }
}

impl GivenLines {
    /// The layout as neurons without points, for a card with so many totals.
    pub fn layout_neurons(&self, totals: usize) -> impl Iterator<Item = Neuron> {
        self.layout.iter().map(move |condition| Neuron { condition: condition.clone(), points: vec![0; totals] })
    }

    /// `terms` refer to the sample's columns. The first is `new` there, and `old` in the characteristic's model.
    fn add(&mut self, characteristic: &Characteristic, terms: Vec<Term>, old: &Field, new: &Field) {
        let feature = terms[0].feature;
        self.characteristics.push(characteristic.with_attributes(characteristic.attributes.clone()));
        let threshold = |comparison: Comparison, threshold: f64| Condition::Threshold {
            terms: terms.clone(),
            comparison,
            threshold,
            or_missing: false,
            or_special: Vec::new(),
        };
        let set = |levels: &[usize]| {
            let levels = levels.iter().filter_map(|&level| Some(new.level(&old.levels[level])? as usize)).collect();
            Condition::OneOf { feature, levels, or_missing: false }
        };
        let groups =
            characteristic.attributes.iter().enumerate().filter_map(|(index, attribute)| match &attribute.span {
                Span::Levels(levels) => Some((index, levels)),
                Span::Range { .. } | Span::Special(_) | Span::Missing | Span::Unknown => None,
            });
        let mut free = Vec::new();
        if old.is_number() {
            for Indicator { span, .. } in characteristic.indicators().1 {
                free.extend(match span {
                    Span::Range { low: Some(edge), .. } => Some(threshold(edge.comparison(), edge.at)),
                    Span::Range { high: Some(edge), .. } => Some(threshold(edge.comparison().opposite(), edge.at)),
                    Span::Range { .. } | Span::Levels(_) | Span::Special(_) | Span::Missing | Span::Unknown => None,
                });
            }
        } else if old.ranks.is_empty() {
            // Points count from the levels that no group lists, or if there are none, from the baseline group.
            let listed = characteristic.listed_levels().filter(|&level| new.level(&old.levels[level]).is_some());
            let baseline = (listed.count() == new.levels.len()).then(|| characteristic.indicators().0);
            for (index, levels) in groups {
                free.extend((Some(index) != baseline).then(|| set(levels)));
                self.layout.push(set(levels));
            }
        } else {
            let starts = groups.skip(1).map(|(_, levels)| old.ranks[levels[0]] as f64);
            free.extend(starts.map(|rank| threshold(Comparison::AtLeast, rank)));
        }
        self.layout.extend(free.iter().filter(|own| matches!(own, Condition::Threshold { .. })).cloned());
        if characteristic.column.is_some() {
            self.layout.extend(free.is_empty().then_some(Condition::Missing { feature }));
            free.push(Condition::Missing { feature });
            free.extend(new.special_values.iter().map(|&value| Condition::Special { feature, value }));
        }
        self.free.extend(free);
    }
}

/// 1 if `monotone` lets the condition have no negative points, -1 if no positive ones, and else 0.
pub fn sign_of(condition: &Condition, directions: &[Option<Direction>]) -> f64 {
    let Condition::Threshold { terms, comparison, .. } = condition else { return 0.0 };
    let sign = |feature: usize| directions[feature].map_or(0.0, Direction::sign);
    let side = if comparison.rises() { 1.0 } else { -1.0 };
    let mut signs = terms.iter().map(|term| side * sign(term.feature) * term.coefficient.signum());
    signs.find(|sign| *sign != 0.0).unwrap_or(0.0)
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
        let float_decimals = field.float_decimals.max(new.float_decimals);
        field = Field { decimal, has_thousands, has_limits, date_order, float_decimals, ..field };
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
