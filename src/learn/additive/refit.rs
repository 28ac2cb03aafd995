//! Points for conditions that are given, and not grown.

use super::draft::DraftLine;
use super::line::LineTest;
use super::scaled_draft::ScaledDraft;
use crate::learn::Fitted;
use crate::learn::growth::{FitContext, Likelihood};
use crate::learn::refit::{GivenLines, sign_of};
use crate::learn::request::Direction;
use crate::learn::run::Stage;
use crate::learn::sample::Sample;
use crate::model::{Condition, Rule};

pub fn fit_points(
    sample: &Sample,
    given: &GivenLines,
    directions: &[Option<Direction>],
    max_points: usize,
    stage: Stage,
) -> Fitted {
    let likelihood = &Likelihood::new(sample, None, sample.weights.frequencies.clone());
    let context = FitContext { sample, likelihood, stage };
    let line = |condition: &Condition| DraftLine {
        test: LineTest::Condition(condition.clone()),
        sign: sign_of(condition, directions),
        is_required: given.are_required,
    };
    let scaled_draft = ScaledDraft::from_lines(context, given.free.iter().map(line).collect(), max_points);
    let (card, bounds) = scaled_draft.card(context, given);
    Fitted { rule: Rule::Card(card), path: Vec::new(), last: stage.report_loss(0, bounds, None), evidence: None }
}
