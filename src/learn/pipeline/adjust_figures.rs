//! The figures of an adjusted model. It keeps one only if that still holds, and is measured anew on the training rows if
//! they are at hand.

use super::adjust_rows::AdjustRows;
use crate::learn::sample::Sample;
use crate::model::Definition;
use crate::validate::{Bootstrap, Evaluated, Measured, Measurement, Method, Metrics, by_line};

/// What may differ from the parent's answers, apart from the rows that are refused.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Effect {
    pub moves_cutoff: bool,
    /// Whether a total has another risk, rate or amount.
    pub moves_risks: bool,
    /// Whether the unknown has another score.
    pub moves_unknown: bool,
    /// Whether some training rows are among those.
    pub moves_training_rows: bool,
}

impl Effect {
    pub fn keeps_training_answers(self) -> bool {
        !self.moves_cutoff && !self.moves_risks && !self.moves_training_rows
    }
}

pub fn metrics_that_hold(
    model: &Definition,
    stored: &Metrics,
    effect: Effect,
    training: Option<&AdjustRows>,
) -> Option<Metrics> {
    if effect == Effect::default() {
        return Some(stored.clone());
    }
    let keeps_risks = !effect.moves_risks && !effect.moves_training_rows;
    let with_cutoff = |own: Bootstrap| if effect.moves_cutoff { own.without_cutoff() } else { own };
    let bootstrap = stored.bootstrap.clone().filter(|_| keeps_risks).map(with_cutoff);
    let Some(rows) = training else {
        let train = Some(stored.train.clone()).filter(|_| effect.keeps_training_answers())?;
        return Some(Metrics {
            train,
            evaluation: None,
            parent_evaluation: None,
            bootstrap,
            by_size: Vec::new(),
            by_line: Vec::new(),
        });
    };
    let figures = |sample: &Sample| Measurement::new(model, &sample.test_set()).figures();
    let evaluated = |held_out: &Sample| Evaluated::new(Method::Holdout, figures(held_out));
    Some(Metrics {
        train: figures(&rows.sample),
        evaluation: rows.held_out.as_ref().map(evaluated),
        parent_evaluation: None,
        bootstrap,
        by_size: Vec::new(),
        by_line: by_line(model, &rows.sample.test_set()),
    })
}

pub fn note_on_the_figures(stored: &Metrics, kept: Option<&Metrics>) -> Option<String> {
    let lost = match kept {
        None => "figures",
        Some(kept) if kept.evaluation.is_none() && stored.evaluation.is_some() => "figures on unseen rows",
        Some(_) => return None,
    };
    Some(format!(
        "The parent's {lost} were measured before this adjustment, so they were dropped. Evaluate this model on a \
         dataset to get its own."
    ))
}

/// For a model whose grades are new.
pub fn measure_grades(model: &Definition, metrics: &mut Metrics, training: Option<&AdjustRows>) {
    let evaluations = metrics.evaluation.iter_mut().chain(&mut metrics.parent_evaluation);
    let unseen =
        evaluations.flat_map(|own| own.folds.iter_mut().map(|fold| &mut fold.figures).chain([&mut own.figures]));
    unseen.chain([&mut metrics.train]).for_each(Measured::forget_grades);
    let Some(rows) = training else { return };
    metrics.train = Measurement::new(model, &rows.sample.test_set()).figures();
    if let (Some(evaluated), Some(held_out)) = (&mut metrics.evaluation, &rows.held_out) {
        evaluated.figures = Measurement::new(model, &held_out.test_set()).figures();
    }
}
