//! Neurons and their points as the scorecard that is printed.

use super::hidden::Hidden;
use super::points::OutputWeights;
use super::problem::Problem;
use crate::learn::neuron::{Finder, Neuron};
use crate::learn::refit::GivenLines;
use crate::learn::risk;
use crate::learn::sample::Sample;
use crate::model::{self, Band, Characteristic, Condition, Output, RiskTable, Rule};

/// One class against the rest: conditions with whole points, and the risk at each total.
#[derive(Clone)]
pub struct Scorecard {
    /// Most points first.
    pub neurons: Vec<model::Neuron>,
    pub bands: Vec<Band>,
    /// The least total that predicts the class.
    pub cutoff: i64,
}

impl Scorecard {
    pub fn terms(&self) -> usize {
        self.neurons.iter().map(|neuron| neuron.condition.terms()).sum()
    }

    pub fn table(&self, sample: &Sample, given: &GivenLines) -> Vec<Characteristic> {
        sample.tabulate(given.layout_neurons(1).chain(self.neurons.iter().cloned()), |points| points as f64)
    }

    /// The whole model, if the target has two classes.
    pub fn rule(&self, sample: &Sample, given: &GivenLines) -> Rule {
        let output = Output::Risk(RiskTable { cutoff: self.cutoff, bands: self.bands.clone(), scaling: None });
        Rule::Card(model::Card { start: vec![0.0], characteristics: self.table(sample, given), output })
    }
}

pub(super) fn build(problem: &Problem, hidden: &Hidden, card: &OutputWeights) -> Scorecard {
    let scored =
        hidden.units.iter().zip(&card.points).map(|(unit, &points)| (&unit.condition, &unit.fires[..], points));
    assemble(problem.sample, problem.class, scored.filter(|(_, _, points)| *points != 0), card.cutoff)
}

/// The card that predicts `class` by one neuron. Without one, `otherwise` says whether it always does.
pub fn one_condition_card(finder: &Finder, class: usize, neuron: Option<&Neuron>, otherwise: bool) -> Rule {
    let sample = finder.sample;
    let card = match neuron {
        Some(neuron) => {
            let fires = sample.where_holds(&neuron.condition);
            let (points, cutoff) = if neuron.is_negated { (-1, 0) } else { (1, 1) };
            assemble(sample, class, [(&neuron.condition, &fires[..], points)].into_iter(), cutoff)
        }
        None => assemble(sample, class, std::iter::empty(), i64::from(!otherwise)),
    };
    card.rule(sample, &GivenLines::default())
}

fn assemble<'a>(
    sample: &Sample,
    class: usize,
    scored: impl Iterator<Item = (&'a Condition, &'a [bool], i64)>,
    mut cutoff: i64,
) -> Scorecard {
    let mut neurons = Vec::new();
    let mut totals = vec![0; sample.rows()];
    for (condition, fires, points) in scored {
        // Adding is easier than subtracting, so a condition turns round where it can.
        let turned = sample.opposite(condition).filter(|_| points < 0);
        let is_turned = turned.is_some();
        let points = if is_turned { -points } else { points };
        cutoff += if is_turned { points } else { 0 };
        totals.iter_mut().zip(fires).for_each(|(total, &fires)| *total += points * i64::from(fires != is_turned));
        neurons.push(model::Neuron { condition: turned.unwrap_or_else(|| condition.clone()), points: vec![points] });
    }
    neurons.sort_by_key(|neuron| (-neuron.points[0], neuron.condition.features()));
    let points = || neurons.iter().map(|neuron| neuron.points[0]);
    let lowest = points().filter(|points| *points < 0).sum();
    let largest = points().map(i64::abs).max().unwrap_or(1);
    let by_total = risk::by_total(sample, &totals, class);
    let bands = risk::bands(&by_total, lowest, largest, sample.task.target.positive().map(|_| cutoff));
    Scorecard { neurons, bands, cutoff }
}
