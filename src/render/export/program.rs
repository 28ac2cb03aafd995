//! A model as arithmetic that any language has.

use itertools::Itertools;

use crate::model::{Boxes, Comparison, Condition, Input, Model, PerClass, Rule, Tally, WeightedInput};

pub enum Number {
    Constant(f64),
    /// A number feature's cell. If it is missing, so is every sum with it.
    Cell(usize),
    Variable(String),
    Times(f64, Box<Number>),
    /// Left to right. It has one term at least.
    Sum(Vec<Number>),
    /// The number, or zero if that is more.
    PositivePart(Box<Number>),
    /// The first number whose test holds, or else the last.
    Cases(Vec<(Test, Number)>, Box<Number>),
}

pub enum Test {
    /// False for a missing number.
    Compare(Number, Comparison, f64),
    Missing(usize),
    /// False for a missing value.
    OneOf(usize, Vec<usize>),
    Any(Vec<Test>),
}

pub struct Program {
    /// Named numbers. Each layer may use the cells and the layers before it.
    pub layers: Vec<Vec<(String, Number)>>,
    /// Variables, each with a class. The least wins, and the first of equals.
    pub rivals: Vec<(String, usize)>,
}

fn sum(terms: impl IntoIterator<Item = Number>) -> Number {
    let terms = terms.into_iter().collect_vec();
    if terms.is_empty() { Number::Constant(0.0) } else { Number::Sum(terms) }
}

fn times(coefficient: f64, number: Number) -> Number {
    if coefficient == 1.0 { number } else { Number::Times(coefficient, Box::new(number)) }
}

fn either(test: Test, then: f64, otherwise: Number) -> Number {
    Number::Cases(vec![(test, Number::Constant(then))], Box::new(otherwise))
}

fn reaches(variable: &str, threshold: f64) -> Test {
    Test::Compare(Number::Variable(variable.to_owned()), Comparison::AtLeast, threshold)
}

fn test_of(condition: &Condition) -> Test {
    let (test, or_missing) = match condition {
        Condition::Threshold { terms, comparison, threshold, or_missing } => (
            Test::Compare(
                sum(terms.iter().map(|term| times(term.coefficient, Number::Cell(term.feature)))),
                *comparison,
                *threshold,
            ),
            *or_missing,
        ),
        Condition::OneOf { feature, levels, or_missing } => (Test::OneOf(*feature, levels.clone()), *or_missing),
        Condition::Missing { feature } => (Test::Missing(*feature), false),
    };
    if or_missing {
        Test::Any([test].into_iter().chain(condition.features().into_iter().map(Test::Missing)).collect())
    } else {
        test
    }
}

fn total_of(tally: &Tally) -> Number {
    sum(tally.items.iter().map(|item| either(test_of(&item.condition), item.points as f64, Number::Constant(0.0))))
}

fn formula(terms: &[WeightedInput]) -> Number {
    let value = |input: Input| match input {
        Input::Number { feature, fill } => either(Test::Missing(feature), fill, Number::Cell(feature)),
        Input::Level { feature, level } => either(Test::OneOf(feature, vec![level]), 1.0, Number::Constant(0.0)),
        Input::Missing { feature } => either(Test::Missing(feature), 1.0, Number::Constant(0.0)),
    };
    sum(terms.iter().map(|term| times(term.coefficient, value(term.input))))
}

fn numbered(name: &str, numbers: impl Iterator<Item = Number>) -> Vec<(String, Number)> {
    numbers.zip(1..).map(|(number, index): (_, usize)| (format!("{name}_{index}"), number)).collect()
}

impl Program {
    pub fn of(model: &Model) -> Self {
        match &model.rule {
            Rule::Scorecard(card) => Self::by_threshold(model, total_of(&card.tally), card.cutoff as f64),
            Rule::Linear(linear) => Self::by_threshold(model, formula(&linear.terms), linear.threshold),
            Rule::PerClass(cards) => Self::by_highest_risk(cards),
            Rule::Boxes(boxes) => Self::by_nearest_box(boxes),
        }
    }

    /// A score that reaches the threshold is no more than it, with the signs turned, and so wins as the first of equals.
    fn by_threshold(model: &Model, score: Number, threshold: f64) -> Self {
        let [negative, positive] = model.sides();
        let turned = [
            ("minus_score", times(-1.0, Number::Variable("score".to_owned()))),
            ("minus_threshold", Number::Constant(-threshold)),
        ];
        let rivals = vec![(turned[0].0.to_owned(), positive), (turned[1].0.to_owned(), negative)];
        Self {
            layers: vec![
                vec![("score".to_owned(), score)],
                turned.map(|(name, number)| (name.to_owned(), number)).into(),
            ],
            rivals,
        }
    }

    fn by_highest_risk(cards: &PerClass) -> Self {
        let totals = numbered("total", cards.cards.iter().map(|card| total_of(&card.tally)));
        let risks = cards.cards.iter().zip(&totals).map(|(card, (total, _))| {
            let turned = |band: &crate::model::Band| Number::Constant(-(band.risk.per_thousand() * card.weight) as f64);
            let cases =
                card.tally.bands.iter().skip(1).rev().map(|band| (reaches(total, band.from as f64), turned(band)));
            Number::Cases(cases.collect(), Box::new(turned(&card.tally.bands[0])))
        });
        let risks = numbered("minus_risk", risks);
        Self { rivals: risks.iter().map(|(name, _)| name.clone()).zip(0..).collect(), layers: vec![totals, risks] }
    }

    fn by_nearest_box(boxes: &Boxes) -> Self {
        let axes = numbered("axis", boxes.axes.iter().map(|axis| formula(&axis.terms)));
        let distances = boxes.boxes.iter().enumerate().map(|(index, hypercube)| {
            let excesses = hypercube.sides.iter().map(|side| {
                let beyond = |sign: f64, end: f64| {
                    Number::PositivePart(Box::new(sum([
                        times(sign, Number::Variable(axes[side.axis].0.clone())),
                        Number::Constant(-sign * end),
                    ])))
                };
                times(
                    boxes.axes[side.axis].weight,
                    sum(side
                        .high
                        .map(|high| beyond(1.0, high))
                        .into_iter()
                        .chain(side.low.map(|low| beyond(-1.0, low)))),
                )
            });
            sum(excesses
                .chain(Some(index as f64 * boxes.tie_step).filter(|handicap| *handicap > 0.0).map(Number::Constant)))
        });
        let distances = numbered("distance", distances);
        let rivals =
            distances.iter().zip(&boxes.boxes).map(|((name, _), hypercube)| (name.clone(), hypercube.class)).collect();
        Self { layers: [axes, distances].into_iter().filter(|layer| !layer.is_empty()).collect(), rivals }
    }
}
