//! Points for conditions that are given, and not grown.

use super::draft::DraftLine;
use super::line::Test;
use super::outline::Outline;
use crate::learn::Fitted;
use crate::learn::growth::{Ground, Likelihood};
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
    let ground = Ground { sample, likelihood, stage };
    let line = |condition: &Condition| DraftLine {
        test: Test::Condition(condition.clone()),
        sign: sign_of(condition, directions),
        is_required: given.are_required,
    };
    let outline = Outline::from_lines(ground, given.free.iter().map(line).collect(), max_points);
    let (card, bounds) = outline.card(ground, given);
    Fitted { rule: Rule::Card(card), path: Vec::new(), last: stage.report_loss(0, bounds, None), evidence: None }
}
