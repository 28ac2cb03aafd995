//! Each kind of rule as a program.

use super::predicates::{count_of, predicate_of};
use super::program::{Decision, Number, Program, Rival, Scaled, Stair, Variable};
use crate::model::{Additive, Band, Boxes, Definition, Item, Output, PerClass, Rule, Side, Tally, WeightedInput};

/// The variable that a rule with one sum decides by.
pub const TOTAL: &str = "total";

pub fn program_of(model: &Definition) -> Program {
    match &model.rule {
        Rule::Scorecard(card) => by_threshold(model, total_of(model, &card.tally), card.cutoff as f64),
        Rule::Linear(linear) => by_threshold(model, formula(&linear.terms), linear.threshold),
        Rule::PerClass(cards) => by_highest_risk(model, cards),
        Rule::Additive(card) => by_lines(model, card),
        Rule::Boxes(boxes) => by_nearest_box(boxes),
    }
}

fn by_threshold(model: &Definition, value: Number, threshold: f64) -> Program {
    let [negative, positive] = model.sides();
    let score = TOTAL.to_owned();
    Program {
        layers: vec![vec![Variable { name: score.clone(), value }]],
        decision: Decision::Threshold { score, threshold, negative, positive },
    }
}

/// Risks count in thousandths, so that their products with the cards' weights are whole.
fn by_highest_risk(model: &Definition, cards: &PerClass) -> Program {
    let totals = numbered("total", cards.cards.iter().map(|card| total_of(model, &card.tally)));
    let risks = cards.cards.iter().zip(&totals).map(|(card, total)| {
        let worth = |band: &Band| (band.risk.per_thousand() * card.weight) as f64;
        let stairs = card.tally.bands[1..].iter().map(|band| Stair { from: band.from as f64, value: worth(band) });
        Number::Staircase { variable: total.name.clone(), floor: worth(&card.tally.bands[0]), stairs: stairs.collect() }
    });
    let risks = numbered("risk", risks);
    Program { decision: Decision::Greatest(rivals(&risks, 0..)), layers: vec![totals, risks] }
}

fn by_lines(model: &Definition, card: &Additive) -> Program {
    let counts = numbered("line", card.lines.iter().map(|line| count_of(&model.features, &line.test)));
    let total = |output: usize, start: i64| {
        let lines = card.lines.iter().zip(&counts).filter(|(line, _)| line.points[output] != 0);
        let points =
            lines.map(|(line, count)| Number::times(line.points[output] as f64, Number::Variable(count.name.clone())));
        Number::Sum((start != 0).then_some(Number::Constant(start as f64)).into_iter().chain(points).collect())
    };
    let mut program = match &card.output {
        Output::Risk(curve) => by_threshold(model, total(0, 0), curve.cutoff as f64),
        Output::Classes(softmax) => {
            let totals = numbered(
                "total",
                (0..softmax.start.len()).map(|class| total(class, softmax.start[class] + softmax.bonus[class])),
            );
            Program { decision: Decision::Greatest(rivals(&totals, 0..)), layers: vec![totals] }
        }
        Output::Amount(tariff) => Program {
            layers: vec![vec![Variable { name: TOTAL.to_owned(), value: total(0, tariff.base) }]],
            decision: Decision::Amount(Scaled {
                total: TOTAL.to_owned(),
                multiplier: tariff.unit.max(1.0),
                divisor: tariff.divisor().unwrap_or(1.0),
            }),
        },
    };
    program.layers.splice(..0, Some(counts).filter(|counts| !counts.is_empty()));
    program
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

fn total_of(model: &Definition, tally: &Tally) -> Number {
    let points = |item: &Item| Number::Points(item.points as f64, predicate_of(&model.features, &item.condition));
    Number::Sum(tally.items.iter().map(points).collect())
}

fn formula(terms: &[WeightedInput]) -> Number {
    Number::Sum(terms.iter().map(|term| Number::times(term.coefficient, Number::Input(term.input))).collect())
}

pub fn numbered(name: &str, values: impl Iterator<Item = Number>) -> Vec<Variable> {
    values.enumerate().map(|(index, value)| Variable { name: format!("{name}_{}", index + 1), value }).collect()
}

fn rivals(variables: &[Variable], classes: impl Iterator<Item = usize>) -> Vec<Rival> {
    variables.iter().zip(classes).map(|(variable, class)| Rival { variable: variable.name.clone(), class }).collect()
}
