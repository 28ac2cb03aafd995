//! Points for lines that are given, and not grown.

use super::draft::DraftLine;
use super::outline::Outline;
use crate::learn::Fitted;
use crate::learn::growth::{Ground, Likelihood};
use crate::learn::kept::sign_of;
use crate::learn::request::Direction;
use crate::learn::run::{Searched, Stage};
use crate::learn::sample::Sample;
use crate::learn::settings::{AdditiveSettings, CpNetSettings};
use crate::model::{Additive, Item, Line, Output, Rule, Scorecard, Tally, Test};

/// Without `max_points`, the steps of the scale that a condition may give.
const MOST_STEPS: usize = 10;

pub fn fit_points(sample: &Sample, settings: &AdditiveSettings, tests: &[Test], stage: Stage) -> Fitted {
    let (card, last) = card_of(sample, tests, &settings.directions, settings.max_points, stage);
    Fitted { rule: Rule::Additive(card), path: Vec::new(), last, evidence: None }
}

/// A CPNet's conditions, with the points and risks of the task's scale.
pub fn on_a_scale(sample: &Sample, settings: &CpNetSettings, card: &Scorecard, stage: Stage) -> (Scorecard, Searched) {
    let tests: Vec<Test> = card.tally.lines().into_iter().map(|line| line.test).collect();
    let max_points = settings.max_points.map_or(MOST_STEPS, |points| points.min(100) as usize);
    let (Additive { lines, output }, last) = card_of(sample, &tests, &settings.directions, max_points, stage);
    let Output::Risk(curve) = output else { unreachable!("a scale has two classes") };
    let item = |Line { test, points, rows }: Line| match test {
        Test::Condition(condition) => Some(Item { points: points[0], condition, rows }),
        Test::Ladder(_) => None,
    };
    let tally = Tally { items: lines.into_iter().filter_map(item).collect(), bands: curve.bands };
    (Scorecard { tally, cutoff: curve.cutoff, scale: curve.scale }, last)
}

fn card_of(
    sample: &Sample,
    tests: &[Test],
    directions: &[Option<Direction>],
    max_points: usize,
    stage: Stage,
) -> (Additive, Searched) {
    let likelihood = &Likelihood::new(sample, sample.task.positive, sample.weights.frequencies.clone());
    let ground = Ground { sample, likelihood, stage };
    let line = |test: &Test| DraftLine { test: test.clone(), sign: sign_of(test, directions), is_required: true };
    let outline = Outline::of_lines(ground, tests.iter().map(line).collect(), max_points);
    let card = outline.card(ground);
    let last = stage.report_loss(0, outline.bounds(ground, &card), None);
    (card, last)
}
