//! A finished model with another cut-off, policy for the unknown, table of risks, grades or words. Nothing is trained.

use itertools::Itertools;

use super::adjust_figures::{Effect, measure_grades, metrics_that_hold, note_on_the_figures};
use super::adjust_rows::{AdjustRows, Parent};
use super::recalibration::recalibrate;
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, listed, quoted};
use crate::learn::request::Request;
use crate::learn::request::adjustment::{Adjustment, Changes};
use crate::learn::sample::Sample;
use crate::learn::{cutoff, unknown};
use crate::model::{Aim, Basis, Card, ColumnLabels, Definition, Feature, Rule, UnknownPolicy};
use crate::render::Phrases;
use crate::table::{TableSource, UNSEEN};
use crate::validate::Metrics;

pub struct Adjusted {
    pub model: Definition,
    pub request: Request,
    pub metrics: Option<Metrics>,
    pub effect: Effect,
    /// About the adjustment.
    pub warnings: Vec<Warning>,
}

/// `table` comes with whether it is the file that the model was trained on.
pub fn adjust<T: TableSource>(
    parent: Parent,
    adjustment: &Adjustment,
    table: Option<(&T, bool)>,
) -> Result<Adjusted, T::Error> {
    let changes = adjustment.check(parent.model, parent.request)?;
    let request = adjustment.applied_to(parent.request);
    let read = |(table, is_training_file)| AdjustRows::read(parent, &request, table, is_training_file);
    let rows = table.filter(|_| adjustment.touches_the_rule()).map(read).transpose()?;
    check_rows(parent.model, changes, rows.as_ref().map(|rows| &rows.sample))?;

    let mut model = parent.model.clone();
    let mut effect = Effect::default();
    let mut warnings = Vec::new();
    let mut notes = Vec::new();
    if let Some(policy) = changes.unknown {
        effect = change_policy(&mut model, policy, rows.as_ref());
        notes.extend(notes_on_the_policy(parent.model, &model, effect, rows.as_ref()));
    }
    if let Some(kind) = adjustment.recalibrate {
        recalibrate(&mut model, kind, rows.as_ref().map(|rows| &rows.sample))?;
        keep_drift_slots(&mut model, parent.model);
        (effect.moves_risks, effect.moves_cutoff) = (true, cutoff_of(&model) != cutoff_of(parent.model));
    }
    if let Some(aim) = changes.aim {
        let before = model.rule.clone();
        cutoff::move_in(&mut model, aim, changes.horizon, rows.as_ref().map(|rows| &rows.sample));
        let uses_rows = aim.is_a_share() || model.card().is_none();
        model.is_cut_on_other_rows = uses_rows && rows.as_ref().is_some_and(|rows| !rows.is_training);
        effect.moves_cutoff |= model.rule != before;
        warnings.extend(flags_all_alike(&model));
    }
    // An edited model has no counts, and gets none here.
    if let (Basis::Edited, Rule::Linear(linear)) = (model.basis, &mut model.rule) {
        [&mut linear.risk_below, &mut linear.risk_above].into_iter().for_each(|risk| (risk.rows, risk.cases) = (0, 0));
    }
    let training = rows.as_ref().filter(|rows| rows.is_training);
    model.grades = adjustment.grades.clone().unwrap_or(model.grades);
    let mut metrics = parent.metrics.and_then(|stored| metrics_that_hold(&model, stored, effect, training));
    if let Some(metrics) = metrics.as_mut().filter(|_| model.grades != parent.model.grades) {
        measure_grades(&model, metrics, training);
    }
    if let Some((labels, unused)) = adjustment.labels_for(&model)? {
        relabel(&mut model, labels, metrics.as_mut());
        warnings.extend(unused);
    }
    let unseen = metrics.as_ref().and_then(|metrics| metrics.evaluation.as_ref());
    warnings.extend(unseen.and_then(|unseen| unseen.figures.miscalibration("unseen rows")));
    notes.extend(parent.metrics.and_then(|stored| note_on_the_figures(stored, metrics.as_ref())));
    warnings.extend((!notes.is_empty()).then(|| Warning::new(WarningCode::AdjustedModel, notes.join(" "))));
    warnings.extend(training.and_then(|rows| rows.sample.test_set().refused_rows(&model, "training rows")));
    Ok(Adjusted { model, request, metrics, effect, warnings })
}

fn check_rows(model: &Definition, changes: Changes, sample: Option<&Sample>) -> Result<(), Refusal> {
    let Some(need) = changes.need_for_rows(model) else { return Ok(()) };
    let Some(sample) = sample else {
        let detail = format!(
            "dataset_id: {need}, and the training table is not at hand. Give a table with the model's columns and its \
             target."
        );
        return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
    };
    let needs_both = match changes.aim {
        Some(Aim::MinSensitivity(_) | Aim::MinSpecificity(_)) => true,
        other => other.is_some() && model.card().is_none(),
    };
    if let (Some(horizon), true) = (changes.horizon, needs_both) {
        return cutoff::check_both_outcomes(&sample.outcomes, horizon, "dataset_id");
    }
    match (0..2).find(|class| needs_both && !sample.outcomes.labels.contains(class)) {
        Some(absent) => {
            let label = quoted(&model.classes()[absent as usize]);
            Err(Refusal::new(
                ErrorCode::OneClass,
                format!("dataset_id: no row is {label}, and this cut-off needs both classes."),
            ))
        }
        None => Ok(()),
    }
}

fn change_policy(model: &mut Definition, policy: UnknownPolicy, rows: Option<&AdjustRows>) -> Effect {
    let training = rows.filter(|rows| rows.is_training).map(|rows| &rows.sample);
    // Earlier releases did not note which blanks and special values were rare.
    if let (None, Some(sample)) = (model.unknown, training) {
        for (feature, column) in model.features.iter_mut().zip(&sample.columns) {
            feature.note_rare_cells(&column.values, |row| sample.repeats(row));
        }
    }
    let before = model.clone();
    // What is to be refused keeps its score, so that the figures still hold.
    unknown::apply(model, policy, rows.map(|rows| &rows.sample).filter(|_| policy == UnknownPolicy::Average));
    keep_drift_slots(model, &before);
    let moves_unknown = unknown_scores(model) != unknown_scores(&before);
    let moves_training_rows = moves_unknown && model.features.iter().any(Feature::had_rare_cells);
    if moves_training_rows {
        training.into_iter().for_each(|sample| unknown::recount(model, sample));
        // The cut-off stays, and so may no longer meet its share.
        model.aim.take_if(|aim| aim.is_a_share());
    }
    Effect { moves_unknown, moves_training_rows, ..Effect::default() }
}

/// Drift is counted in slots that follow the range of scores, and the parent's reference must still fit them.
fn keep_drift_slots(model: &mut Definition, before: &Definition) {
    let range = |model: &Definition| model.drift_range.or(model.card().map(Card::score_range));
    if model.target.totals() == 1 && range(model) != range(before) {
        model.drift_range = range(before);
    }
}

fn cutoff_of(model: &Definition) -> Option<i64> {
    model.risk_card().map(|(_, table)| table.cutoff).or(model.horizon_cutoff().map(|cutoff| cutoff.score))
}

/// The figures name a card's lines in its own words, so they get the new ones.
fn relabel(model: &mut Definition, labels: ColumnLabels, metrics: Option<&mut Metrics>) {
    let statements = |model: &Definition| {
        let characteristics = model.card().into_iter().flat_map(|card| &card.characteristics);
        let lines = characteristics.flat_map(|own| own.attributes.iter().map(move |attribute| (own, &attribute.span)));
        lines.map(|(own, span)| Phrases { model }.statement(own, span)).collect_vec()
    };
    let before = statements(model);
    model.labels = labels;
    let reworded: foldhash::HashMap<String, String> = before.into_iter().zip(statements(model)).collect();
    for line in metrics.into_iter().flat_map(|metrics| &mut metrics.by_line) {
        line.text = reworded.get(&line.text).unwrap_or(&line.text).clone();
    }
}

/// What each blank, special value and new level adds to a score or to an axis.
fn unknown_scores(model: &Definition) -> Vec<f64> {
    let characteristics = model.card().into_iter().flat_map(|card| &card.characteristics);
    let points = characteristics.flat_map(|own| {
        let attributes = own.codes().iter().map(|code| code.attribute).chain([own.blank(), own.unknown()]);
        attributes.flat_map(|attribute| own.attributes[attribute].points.clone())
    });
    let stand_ins = model.rule.inputs().into_iter().flat_map(|input| [f64::NAN, UNSEEN].map(|cell| input.value(cell)));
    let terms = if let Rule::Linear(linear) = &model.rule { &linear.terms[..] } else { &[] };
    points.chain(stand_ins).chain(terms.iter().map(|term| term.coefficient)).collect()
}

fn notes_on_the_policy(
    parent: &Definition,
    model: &Definition,
    effect: Effect,
    rows: Option<&AdjustRows>,
) -> Vec<String> {
    if rows.is_some_and(|rows| rows.is_training) || model.basis == Basis::Edited {
        return Vec::new();
    }
    let has_gaps =
        |feature: &&Feature| feature.had_missing || feature.field.special_values.len() > feature.unseen_specials.len();
    let names = model.features.iter().filter(has_gaps).map(|feature| feature.field.name.as_str()).collect_vec();
    let unweighed = (parent.unknown.is_none() && !names.is_empty()).then(|| {
        format!(
            "The blanks and special values that training saw in {} keep their scores, however few they were: only the \
             training rows could tell.",
            listed(names)
        )
    });
    let uncounted = "The printed counts are those of training, since when a few of its rows have got other scores.";
    unweighed.into_iter().chain(effect.moves_training_rows.then(|| uncounted.to_owned())).collect()
}

fn flags_all_alike(model: &Definition) -> Option<Warning> {
    if model.horizon_cutoff().is_some() {
        return cutoff::flags_all_or_none(model).map(|message| Warning::new(WarningCode::ConstantModel, message));
    }
    let flags_all = match (&model.rule, model.risk_card()) {
        (Rule::Linear(linear), _) if linear.risk_below.rows.min(linear.risk_above.rows) == 0 => {
            linear.risk_below.rows == 0
        }
        (_, Some((card, table))) => {
            card.risk_range(0).map(|end| table.flags(end)).into_iter().all_equal_value().ok()?
        }
        _ => return None,
    };
    let label = quoted(&model.classes()[model.target.sides()[usize::from(flags_all)]]);
    Some(Warning::new(
        WarningCode::ConstantModel,
        format!("With this `decision`, the model predicts {label} for every row."),
    ))
}
