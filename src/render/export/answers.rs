//! A program with all that predict answers: the label, the score and the probabilities.

use itertools::Itertools;

use super::columns::total_by_column;
use super::outputs::Kind;
use super::program::{Decision, Derived, Guard, Number, Program, Rival, Stair, Variable};
use super::translation::{TOTAL, numbered, program_of};
use crate::model::{Additive, Band, Boxes, Definition, Linear, Output, PerClass, Risk, RiskCard, Rule, Softmax};

/// The variable with the index of the rival that wins.
pub const WINNER: &str = "winner";

pub struct Answers {
    pub program: Program,
    pub score: Option<Number>,
    /// Of the positive class, or among more than two, of the predicted one.
    pub probability: Option<Number>,
    /// In the order of the classes.
    pub probabilities: Vec<Number>,
}

impl Answers {
    pub fn of(model: &Definition) -> Self {
        let mut answers =
            Self { program: program_of(model), score: None, probability: None, probabilities: Vec::new() };
        match (&model.rule, model.rule.risk_card()) {
            (_, Some(card)) => answers.of_a_risk_card(model, card),
            (Rule::Linear(linear), _) => answers.of_a_hyperplane(model, linear),
            (Rule::PerClass(cards), _) => answers.of_class_cards(cards),
            (Rule::Boxes(boxes), _) => answers.of_boxes(model, boxes),
            (Rule::Additive(Additive { output: Output::Classes(softmax), .. }), _) => answers.of_a_joint_card(softmax),
            _ => answers
                .set_total(total_by_column(model, model.tariff().map_or(0, |tariff| tariff.base), |points| points)),
        }
        answers.probability = match model.positive_class {
            Some(positive) => Some(answers.probabilities[positive].clone()),
            None if model.classes.is_empty() => None,
            None => {
                Some(of_the_winner(answers.rivals().iter().map(|rival| answers.probabilities[rival.class].clone())))
            }
        };
        answers
    }

    /// None for the label and the reasons.
    pub fn numbers(&self, kind: Kind) -> &[Number] {
        match kind {
            Kind::Score => self.score.as_slice(),
            Kind::Probability => self.probability.as_slice(),
            Kind::Probabilities => &self.probabilities,
            Kind::Label | Kind::Reasons => &[],
        }
    }

    pub fn rivals(&self) -> &[Rival] {
        if let Decision::Greatest(rivals) | Decision::Least(rivals) = &self.program.decision { rivals } else { &[] }
    }

    fn set_total(&mut self, value: Number) {
        self.program.layers = vec![vec![Variable { name: TOTAL.to_owned(), value }]];
    }

    fn add_layer(&mut self, layer: Vec<Variable>) -> Vec<Number> {
        let names = layer.iter().map(|variable| Number::Variable(variable.name.clone())).collect();
        self.program.layers.push(layer);
        names
    }

    fn add(&mut self, name: &str, value: Number) -> Number {
        self.add_layer(vec![Variable { name: name.to_owned(), value }]).remove(0)
    }

    /// On a scale the total is the score itself, which falls as the risk rises.
    fn of_a_risk_card(&mut self, model: &Definition, card: RiskCard) {
        self.set_total(total_by_column(model, card.score(0), |points| card.score(points) - card.score(0)));
        let [negative, positive] = model.sides();
        let mut steps = card.bands.iter().map(|band| (band.from, &band.risk)).collect_vec();
        if card.scale.is_some() {
            let threshold = (card.score(card.cutoff) + 1) as f64;
            self.program.decision =
                Decision::Threshold { score: TOTAL.to_owned(), threshold, negative: positive, positive: negative };
            let ends = card.bands[1..].iter().map(|next| next.from - 1).chain([card.range[1]]);
            steps = ends.zip(card.bands).map(|(end, band)| (card.score(end), &band.risk)).collect();
            steps.reverse();
        }
        self.set_risks(model, &steps.into_iter().map(|(from, risk)| (from as f64, risk)).collect_vec());
    }

    fn of_a_hyperplane(&mut self, model: &Definition, linear: &Linear) {
        self.set_risks(model, &[(f64::MIN, &linear.risk_below), (linear.threshold, &linear.risk_above)]);
    }

    /// Each risk holds from its total up.
    fn set_risks(&mut self, model: &Definition, steps: &[(f64, &Risk)]) {
        let of_class = |class: usize| {
            let chance = if Some(class) == model.positive_class { Risk::probability } else { Risk::complement };
            staircase(TOTAL, steps.iter().map(|&(from, risk)| (from, chance(risk))))
        };
        self.probabilities = (0..2).map(of_class).collect();
        self.score = Some(Number::Variable(TOTAL.to_owned()));
    }

    fn add_winner(&mut self) {
        let names = self.rivals().iter().map(|rival| rival.variable.clone()).collect_vec();
        let extreme =
            if matches!(self.program.decision, Decision::Least(_)) { Derived::Least } else { Derived::Greatest };
        let best = self.add("best", extreme(names.clone()).into());
        let last = Number::Constant(names.len() as f64 - 1.0);
        let case =
            |(index, name): (usize, String)| (Guard::VariableIs(name, best.clone()), Number::Constant(index as f64));
        let cases = names.into_iter().enumerate().dropping_back(1).map(case).collect();
        self.add(WINNER, Derived::First { cases, otherwise: last }.into());
    }

    /// Whole numbers, so that their sum is the same in any order.
    fn set_shares(&mut self, shares: impl Iterator<Item = Number>) {
        let shares = self.add_layer(numbered("share", shares));
        let sum = self.add("all_shares", Number::Sum(shares.clone()));
        self.probabilities = shares.into_iter().map(|share| Derived::Quotient(share, sum.clone()).into()).collect();
    }

    fn of_class_cards(&mut self, cards: &PerClass) {
        let totals = self.program.layers[0].iter().map(|total| total.name.clone()).collect_vec();
        self.add_winner();
        let step = |band: &Band| (band.from as f64, band.risk.per_thousand() as f64);
        self.set_shares(
            cards.cards.iter().zip(&totals).map(|(card, total)| staircase(total, card.tally.bands.iter().map(step))),
        );
        self.score = Some(of_the_winner(totals.into_iter().map(Number::Variable)));
    }

    fn of_a_joint_card(&mut self, softmax: &Softmax) {
        let without_bonus = |(rival, &bonus): (&Rival, &i64)| {
            let standing = Number::Variable(rival.variable.clone());
            if bonus == 0 { standing } else { Number::Sum(vec![standing, Number::Constant(-bonus as f64)]) }
        };
        let totals = numbered("points", self.rivals().iter().zip(&softmax.bonus).map(without_bonus));
        let names = totals.iter().map(|total| total.name.clone()).collect();
        let totals = self.add_layer(totals);
        self.add_winner();
        let highest = self.add("highest", Derived::Greatest(names).into());
        let behind = totals.iter().map(|total| Number::Sum(vec![highest.clone(), Number::times(-1.0, total.clone())]));
        let behind = numbered("behind", behind);
        let steps = || softmax.shares.iter().enumerate().map(|(behind, &share)| (behind as f64, f64::from(share)));
        let shares = behind.iter().map(|behind| staircase(&behind.name, steps())).collect_vec();
        self.add_layer(behind);
        self.set_shares(shares.into_iter());
        self.score = Some(of_the_winner(totals.into_iter()));
    }

    fn of_boxes(&mut self, model: &Definition, boxes: &Boxes) {
        self.add_winner();
        let by_box = boxes.boxes.iter().map(|hypercube| hypercube.probabilities().collect_vec()).collect_vec();
        let of_class =
            |class: usize| staircase(WINNER, by_box.iter().enumerate().map(|(index, own)| (index as f64, own[class])));
        self.probabilities = self.add_layer(numbered("chance", (0..model.classes.len()).map(of_class)));
    }
}

/// Of one or more steps, each a start and a value. The first also holds below its start.
pub fn staircase(variable: &str, steps: impl Iterator<Item = (f64, f64)>) -> Number {
    let mut stairs = steps.dedup_by(|a, b| a.1 == b.1).map(|(from, value)| Stair { from, value });
    let floor = stairs.next().map_or(0.0, |first| first.value);
    Number::Staircase { variable: variable.to_owned(), floor, stairs: stairs.collect() }
}

/// `values` has one for each rival.
fn of_the_winner(values: impl Iterator<Item = Number>) -> Number {
    let case =
        |(index, value): (usize, Number)| (Guard::VariableIs(WINNER.to_owned(), Number::Constant(index as f64)), value);
    let mut cases = values.enumerate().map(case).collect_vec();
    let otherwise = cases.pop().map_or(Number::Constant(0.0), |(_, value)| value);
    Derived::First { cases, otherwise }.into()
}
