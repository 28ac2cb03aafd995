//! Neurons and their points as the scorecard that is printed.

use itertools::izip;

use super::hidden::Hidden;
use super::points::OutputWeights;
use super::problem::Problem;
use super::unknown::{Solution, with_unknown};
use crate::learn::neuron::{Finder, Neuron};
use crate::learn::refit::GivenLines;
use crate::learn::request::Growth;
use crate::learn::risk::{self, reachable_totals};
use crate::learn::sample::Sample;
use crate::model::{self, Band, Characteristic, Condition, Output, RiskTable, Rule};
use crate::separate::Weight;

/// One class against the rest: a table of whole points, and the risk at each total.
#[derive(Clone)]
pub struct Scorecard {
    pub characteristics: Vec<Characteristic>,
    /// Those of its conditions.
    pub terms: usize,
    pub bands: Vec<Band>,
    /// The least total that predicts the class.
    pub cutoff: i64,
    /// The weight of the training rows that it gets wrong, and of those that it scores otherwise than its output layer.
    pub errors: Weight,
    pub moved: Weight,
}

impl Scorecard {
    /// The whole model, if the target has two classes.
    pub fn rule(&self) -> Rule {
        let output = Output::Risk(RiskTable { cutoff: self.cutoff, bands: self.bands.clone(), scaling: None });
        Rule::Card(model::Card { start: vec![0.0], characteristics: self.characteristics.clone(), output })
    }
}

pub(super) fn build(problem: &Problem, hidden: &Hidden, card: &OutputWeights) -> Scorecard {
    let scored = izip!(&hidden.units, &card.points).map(|(unit, &points)| (&unit.condition, points));
    let scored = scored.filter(|(_, points)| *points != 0);
    let solution = solution(problem.sample, problem.class, scored, card.cutoff, problem.given);
    let (max_points, keeps_common_gaps) = (problem.settings.max_points, problem.settings.growth == Growth::Exact);
    assemble(problem.sample, &Solution { max_points, keeps_common_gaps, ..solution }).0
}

/// The card that predicts `class` by one neuron, and whether it does for each row. Without a neuron, `otherwise` says
/// whether it always does.
pub fn one_condition_card(
    finder: &Finder,
    class: usize,
    neuron: Option<&Neuron>,
    otherwise: bool,
) -> (Rule, Vec<bool>) {
    let scored = neuron.map(|neuron| (&neuron.condition, if neuron.is_negated { -1 } else { 1 }));
    let cutoff = i64::from(!neuron.map_or(otherwise, |neuron| neuron.is_negated));
    let solution = solution(finder.sample, class, scored.into_iter(), cutoff, &GivenLines::default());
    let (card, totals) = assemble(finder.sample, &solution);
    (card.rule(), totals.into_iter().map(|total| total >= card.cutoff).collect())
}

fn solution<'a>(
    sample: &Sample,
    class: usize,
    scored: impl Iterator<Item = (&'a Condition, i64)>,
    mut cutoff: i64,
    given: &GivenLines,
) -> Solution {
    let mut neurons = Vec::new();
    for (condition, points) in scored {
        // Adding is easier than subtracting, so a condition turns round where it can.
        let turned = (points < 0).then(|| sample.opposite(condition)).flatten();
        let points = if turned.is_some() { -points } else { points };
        cutoff += if turned.is_some() { points } else { 0 };
        neurons.push(model::Neuron { condition: turned.unwrap_or_else(|| condition.clone()), points: vec![points] });
    }
    neurons.sort_by_key(|neuron| (-neuron.points[0], neuron.condition.features()));
    Solution {
        class,
        cutoff,
        terms: neurons.iter().map(|neuron| neuron.condition.terms()).sum(),
        largest: neurons.iter().map(|neuron| neuron.points[0].abs()).max().unwrap_or(1),
        max_points: None,
        keeps_common_gaps: false,
        table: sample.tabulate(given.layout_neurons(1).chain(neurons), |points| points as f64),
    }
}

/// Also returns each row's total.
fn assemble(sample: &Sample, solution: &Solution) -> (Scorecard, Vec<i64>) {
    let printed = with_unknown(sample, solution);
    let by_total = risk::by_total(sample, &printed.totals, solution.class);
    let cutoff = printed.cutoff;
    let own_cutoff = sample.task.target.positive().map(|_| cutoff);
    let bands = risk::bands(&by_total, &reachable_totals(printed.points.iter()), printed.largest, own_cutoff);
    let rows = izip!(&printed.totals, &sample.outcomes.labels, &sample.weights.whole);
    let wrong = rows.filter(|&(&total, &label, _)| (total >= cutoff) != (label as usize == solution.class));
    let errors = wrong.map(|(.., weight)| weight).sum();
    (
        Scorecard {
            characteristics: printed.characteristics,
            terms: solution.terms,
            bands,
            cutoff,
            errors,
            moved: printed.moved,
        },
        printed.totals,
    )
}
