//! Neurons and their points as the scorecard that is printed.

use itertools::Itertools;

use super::hidden::Hidden;
use super::points::Card;
use super::problem::Problem;
use crate::learn::neuron::{Finder, Neuron};
use crate::learn::risk;
use crate::learn::sample::Sample;
use crate::model::{Condition, Item, Scorecard, Tally};

pub(super) fn build(problem: &Problem, hidden: &Hidden, card: &Card) -> Scorecard {
    let scored =
        hidden.units.iter().zip(&card.points).map(|(unit, &points)| (&unit.condition, &unit.fires[..], points));
    assemble(problem.sample, problem.class, scored.filter(|(_, _, points)| *points != 0), card.cutoff)
}

/// The card that predicts `class` by one neuron. Without one, `otherwise` says whether it always does.
pub fn one_condition_card(finder: &Finder, class: usize, neuron: Option<&Neuron>, otherwise: bool) -> Scorecard {
    let Some(neuron) = neuron else { return assemble(finder.sample, class, std::iter::empty(), i64::from(!otherwise)) };
    let fires = finder.sample.where_holds(&neuron.condition);
    let (points, cutoff) = if neuron.is_negated { (-1, 0) } else { (1, 1) };
    assemble(finder.sample, class, [(&neuron.condition, &fires[..], points)].into_iter(), cutoff)
}

fn assemble<'a>(
    sample: &Sample,
    class: usize,
    scored: impl Iterator<Item = (&'a Condition, &'a [bool], i64)>,
    mut cutoff: i64,
) -> Scorecard {
    let mut items = Vec::new();
    let mut totals = vec![0; sample.rows()];
    for (condition, fires, points) in scored {
        // Adding is easier than subtracting, so a condition turns round where it can.
        let turned = sample.opposite(condition).filter(|_| points < 0);
        let is_turned = turned.is_some();
        let points = if is_turned { -points } else { points };
        cutoff += if is_turned { points } else { 0 };
        totals.iter_mut().zip(fires).for_each(|(total, &fires)| *total += points * i64::from(fires != is_turned));
        items.push(Item {
            points,
            condition: turned.unwrap_or_else(|| condition.clone()),
            rows: fires.iter().positions(|&fires| fires != is_turned).map(|row| sample.repeats(row)).sum(),
        });
    }
    items.sort_by_key(|item| (-item.points, item.condition.features()));
    let by_total = risk::by_total(sample, &totals, class);
    let mut tally = Tally { items, bands: Vec::new() };
    tally.bands = risk::bands(&by_total, &tally, sample.task.positive.map(|_| cutoff));
    Scorecard { tally, cutoff, scale: None }
}
