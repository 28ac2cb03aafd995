//! Each kind of rule as a program.

use std::rc::Rc;

use itertools::Itertools;

use super::program::{Decision, Number, Program, Rival, Scaled, Stair, Variable};
use crate::model::{
    Band, Boxes, Card, Characteristic, ClassRisks, Definition, Input, Output, Rule, Side, Softmax, WeightedInput,
};
use crate::table::UnknownCells;

/// The variable that a rule with one sum decides by.
pub const TOTAL: &str = "total";

pub fn program_of(model: &Definition) -> Program {
    let is_new = |feature: usize| {
        let known_levels = Some((0..model.features[feature].field.levels.len()).collect());
        let new_levels = UnknownCells { known_levels, ..UnknownCells::default() };
        Variable { name: is_new_name(feature), value: Number::IsAmong(feature, Rc::new(new_levels)) }
    };
    let first_layer = model.features_with_stand_ins().into_iter().map(is_new).collect_vec();
    let mut program = rule_program(model);
    program.layers.splice(..0, Some(first_layer).filter(|layer| !layer.is_empty()));
    program
}

/// For each feature that has cells which the model refuses: 1 for those, and else 0.
pub fn refusals(model: &Definition) -> Vec<(usize, Number)> {
    let refused = model.refused_cells().into_iter().enumerate().filter(|(_, cells)| !cells.is_empty());
    refused.map(|(feature, cells)| (feature, Number::IsAmong(feature, Rc::new(cells)))).collect()
}

/// The variable that is 1 where a category has a level that training never saw.
fn is_new_name(feature: usize) -> String {
    format!("is_new_{}", feature + 1)
}

fn rule_program(model: &Definition) -> Program {
    let [negative, positive] = model.target.sides();
    let by_threshold = |threshold: f64, [negative, positive]: [usize; 2]| Decision::Threshold {
        score: TOTAL.to_owned(),
        threshold,
        negative,
        positive,
    };
    let (total, decision) = match &model.rule {
        Rule::Boxes(boxes) => return by_nearest_box(boxes),
        Rule::Linear(linear) => (formula(&linear.terms), by_threshold(linear.threshold, [negative, positive])),
        Rule::Card(card) => {
            let decision = match &card.output {
                Output::RiskByClass(tables) => return by_highest_risk(card, tables),
                Output::Shares(softmax) => return by_highest_total(card, softmax),
                Output::Risk(table) if table.direction() > 0 => by_threshold(table.cutoff as f64, [negative, positive]),
                Output::Risk(table) => by_threshold((table.cutoff + 1) as f64, [positive, negative]),
                // The program gives the total. `answers` and `network` each look up what that stands for.
                Output::Survival(_) | Output::Rate(_) => {
                    Decision::Amount(Scaled { total: TOTAL.to_owned(), multiplier: 1.0, divisor: 1.0 })
                }
                Output::Amount(output) => {
                    let [multiplier, divisor] = output.unit.ratio();
                    let decision = Decision::Amount(Scaled { total: TOTAL.to_owned(), multiplier, divisor });
                    return Program { layers: limited_total(card), decision };
                }
            };
            (total_of(card, 0), decision)
        }
    };
    Program { layers: vec![vec![Variable { name: TOTAL.to_owned(), value: total }]], decision }
}

/// The value that goes with the index of a row's attribute.
pub fn by_attribute(characteristic: &Characteristic, value: impl Fn(usize) -> f64) -> Number {
    Number::Lookup(Rc::new(characteristic.clone()), (0..characteristic.attributes.len()).map(value).collect())
}

/// In whole units, so that the sum is exact.
fn total_of(card: &Card, total: usize) -> Number {
    let points =
        |(own, place): (&Characteristic, usize)| by_attribute(own, |index| own.attributes[index].units[place] as f64);
    starting_with(card.start_units(total), card.adding_to(total).map(points))
}

/// The layers that lead to [`TOTAL`]: the sum, and then one for each limit that it can pass.
fn limited_total(card: &Card) -> Vec<Vec<Variable>> {
    let mut variables = Vec::new();
    let mut value = total_of(card, 0);
    for (limit, (name, side)) in card.limits().into_iter().zip([("unfloored", 1.0), ("uncapped", -1.0)]) {
        let Some(limit) = limit.map(|limit| card.output.unit().count(limit)) else { continue };
        variables.push(Variable { name: name.to_owned(), value });
        let distance = Number::times(side, starting_with(-limit, [Number::Variable(name.to_owned())].into_iter()));
        value = starting_with(limit, [Number::times(side, Number::PositivePart(Box::new(distance)))].into_iter());
    }
    variables.push(Variable { name: TOTAL.to_owned(), value });
    variables.into_iter().map(|variable| vec![variable]).collect()
}

fn starting_with(start: i64, points: impl Iterator<Item = Number>) -> Number {
    Number::Sum((start != 0).then_some(Number::Constant(start as f64)).into_iter().chain(points).collect())
}

/// Risks count in thousandths, so that their products with the classes' weights are whole.
fn by_highest_risk(card: &Card, tables: &[ClassRisks]) -> Program {
    let totals = numbered("total", (0..tables.len()).map(|class| total_of(card, class)));
    let risks = tables.iter().zip(&totals).map(|(table, total)| {
        let step = |band: &Band| (band.from as f64, (band.risk.per_thousand() * table.weight) as f64);
        staircase(&total.name, table.bands.iter().map(step))
    });
    let risks = numbered("risk", risks);
    Program { decision: Decision::Greatest(rivals(&risks, 0..)), layers: vec![totals, risks] }
}

/// The totals of all classes share each characteristic, so that a network has its neurons only once.
fn by_highest_total(card: &Card, softmax: &Softmax) -> Program {
    let characteristics = card.characteristics.iter().cloned().map(Rc::new).collect_vec();
    let total = |(class, bonus): (usize, &i64)| {
        let points = characteristics.iter().filter_map(|own| {
            let values = own.attributes.iter().map(|attribute| attribute.points[class]).collect_vec();
            values.iter().any(|points| *points != 0.0).then(|| Number::Lookup(Rc::clone(own), values))
        });
        starting_with(card.start_units(class) + bonus, points)
    };
    let totals = numbered("total", softmax.bonus.iter().enumerate().map(total));
    Program { decision: Decision::Greatest(rivals(&totals, 0..)), layers: vec![totals] }
}

/// Of one or more steps, each a start and a value. The first also holds below its start.
pub fn staircase(variable: &str, steps: impl Iterator<Item = (f64, f64)>) -> Number {
    let mut stairs = steps.dedup_by(|a, b| a.1 == b.1).map(|(from, value)| Stair { from, value });
    let floor = stairs.next().map_or(0.0, |first| first.value);
    Number::Staircase { variable: variable.to_owned(), floor, stairs: stairs.collect() }
}

fn by_nearest_box(boxes: &Boxes) -> Program {
    let axes = numbered("axis", boxes.axes.iter().map(|axis| formula(&axis.terms)));
    let distances = boxes.boxes.iter().enumerate().map(|(index, hypercube)| {
        let weighted = |side: &Side| Number::times(boxes.axes[side.axis].weight, excess(side, &axes[side.axis]));
        let handicap = Some(index as f64 * boxes.tie_step).filter(|handicap| *handicap > 0.0);
        Number::Sum(hypercube.sides.iter().map(weighted).chain(handicap.map(Number::Constant)).collect())
    });
    let distances = numbered("distance", distances);
    Program {
        decision: Decision::Least(rivals(&distances, boxes.boxes.iter().map(|hypercube| hypercube.class))),
        layers: [axes, distances].into_iter().filter(|layer| !layer.is_empty()).collect(),
    }
}

/// How far an axis's value lies outside a side.
fn excess(side: &Side, axis: &Variable) -> Number {
    let beyond = |sign: f64, end: f64| {
        let value = Number::times(sign, Number::Variable(axis.name.clone()));
        Number::PositivePart(Box::new(Number::Sum(vec![value, Number::Constant(-sign * end)])))
    };
    let above = side.high.map(|high| beyond(1.0, high));
    let below = side.low.map(|low| beyond(-1.0, low));
    Number::Sum(above.into_iter().chain(below).collect())
}

fn formula(terms: &[WeightedInput]) -> Number {
    Number::Sum(terms.iter().map(|term| Number::times(term.coefficient, input(term.input))).collect())
}

/// At most one part of a level's sum is not 0, so the sum is exact.
fn input(input: Input) -> Number {
    let plain = Number::Input(input.without_stand_ins());
    let Some(stand_ins) = input.stand_ins() else { return plain };
    let feature = input.feature();
    let cases = [Number::Input(Input::Missing { feature }), Number::Variable(is_new_name(feature))];
    let parts = stand_ins.into_iter().zip(cases).filter(|(stand_in, _)| *stand_in != 0.0);
    Number::Sum([plain].into_iter().chain(parts.map(|(stand_in, case)| Number::times(stand_in, case))).collect())
}

pub fn numbered(name: &str, values: impl Iterator<Item = Number>) -> Vec<Variable> {
    values.enumerate().map(|(index, value)| Variable { name: format!("{name}_{}", index + 1), value }).collect()
}

pub fn rivals(variables: &[Variable], classes: impl Iterator<Item = usize>) -> Vec<Rival> {
    variables.iter().zip(classes).map(|(variable, class)| Rival { variable: variable.name.clone(), class }).collect()
}
