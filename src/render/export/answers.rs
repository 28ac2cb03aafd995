//! A program with all that predict answers: the label or the rate, the score and the probabilities.

use itertools::Itertools;

use super::outputs::Kind;
use super::program::{Decision, Derived, Match, Number, Program, Rival, Variable};
use super::translation::{TOTAL, numbered, program_of, refusals, staircase};
use crate::model::{Band, Boxes, ClassRisks, Definition, Output, Risk, Rule, Softmax, SurvivalTable, Target};

/// The variable with the index of the rival that wins.
pub const WINNER: &str = "winner";

/// The variable that counts the cells of a row that the model refuses.
pub const REFUSED: &str = "refused";

pub struct Answers {
    pub program: Program,
    pub score: Option<Number>,
    /// The probability of the positive class, or among more than two classes, of the predicted one.
    pub probability: Option<Number>,
    /// In the order of the classes, or of the horizons.
    pub probabilities: Vec<Number>,
    pub rate: Option<Number>,
    /// 1 or 0, for a time to an event with a cut-off.
    pub flagged: Option<Number>,
}

impl Answers {
    pub fn new(model: &Definition) -> Self {
        let mut answers = Self {
            program: program_of(model),
            score: None,
            probability: None,
            probabilities: Vec::new(),
            rate: None,
            flagged: None,
        };
        match &model.rule {
            Rule::Card(card) => match &card.output {
                Output::Risk(_) => {
                    let bands = card.bands_with_ends(0).into_iter().sorted_by_key(|(_, ends)| *ends);
                    answers.set_risks(model, &bands.map(|(band, [low, _])| (low as f64, &band.risk)).collect_vec());
                }
                Output::RiskByClass(tables) => answers.set_class_risks(tables),
                Output::Shares(softmax) => answers.set_softmax(softmax),
                Output::Amount(_) => {}
                Output::Survival(table) => answers.set_horizon_risks(table),
                Output::Rate(table) => {
                    answers.rate = Some(staircase(TOTAL, table.bands.iter().map(|band| (band.from as f64, band.rate))));
                    answers.score = Some(Number::Variable(TOTAL.to_owned()));
                }
            },
            Rule::Linear(linear) => {
                answers.set_risks(model, &[(f64::MIN, &linear.risk_below), (linear.threshold, &linear.risk_above)]);
            }
            Rule::Boxes(boxes) => answers.set_box_shares(model, boxes),
        }
        answers.probability = match model.target {
            Target::Binary { positive, .. } => Some(answers.probabilities[positive].clone()),
            Target::Multiclass { .. } => {
                Some(winners_value(answers.rivals().iter().map(|rival| answers.probabilities[rival.class].clone())))
            }
            Target::Amount | Target::Survival(_) | Target::Rate { .. } => None,
        };
        answers
    }

    /// Adds the variable [`REFUSED`], for a language that goes on with the other rows. Returns whether there is one.
    pub fn count_refused_cells(&mut self, model: &Definition) -> bool {
        let tests = refusals(model).into_iter().map(|(_, test)| test).collect_vec();
        let refuses = !tests.is_empty();
        if refuses {
            self.add(REFUSED, Number::Sum(tests));
        }
        refuses
    }

    /// None for the label, the grade and the reasons.
    pub fn numbers(&self, kind: Kind) -> &[Number] {
        match kind {
            Kind::Score => self.score.as_slice(),
            Kind::Probability => self.probability.as_slice(),
            Kind::Probabilities => &self.probabilities,
            Kind::Rate => self.rate.as_slice(),
            Kind::Flagged => self.flagged.as_slice(),
            Kind::Label | Kind::Grade | Kind::Reasons => &[],
        }
    }

    pub fn rivals(&self) -> &[Rival] {
        if let Decision::Greatest(rivals) | Decision::Least(rivals) = &self.program.decision { rivals } else { &[] }
    }

    fn add_layer(&mut self, layer: Vec<Variable>) -> Vec<Number> {
        let names = layer.iter().map(|variable| Number::Variable(variable.name.clone())).collect();
        self.program.layers.push(layer);
        names
    }

    fn add(&mut self, name: &str, value: Number) -> Number {
        self.add_layer(vec![Variable { name: name.to_owned(), value }]).remove(0)
    }

    /// Each risk holds from its total up.
    fn set_risks(&mut self, model: &Definition, steps: &[(f64, &Risk)]) {
        let of_class = |class: usize| {
            let chance = if Some(class) == model.target.positive() { Risk::probability } else { Risk::complement };
            staircase(TOTAL, steps.iter().map(|&(from, risk)| (from, chance(risk))))
        };
        self.probabilities = (0..2).map(of_class).collect();
        self.score = Some(Number::Variable(TOTAL.to_owned()));
    }

    fn set_horizon_risks(&mut self, SurvivalTable { bands, cutoff, .. }: &SurvivalTable) {
        let risk =
            |horizon: usize| staircase(TOTAL, bands.iter().map(|band| (band.from as f64, band.probability(horizon))));
        self.probabilities = (0..bands[0].percents.len()).map(risk).collect();
        self.flagged = cutoff.map(|cutoff| staircase(TOTAL, [(f64::MIN, 0.0), (cutoff.score as f64, 1.0)].into_iter()));
        self.score = Some(Number::Variable(TOTAL.to_owned()));
    }

    fn add_winner(&mut self) {
        let names = self.rivals().iter().map(|rival| rival.variable.clone()).collect_vec();
        let extreme =
            if matches!(self.program.decision, Decision::Least(_)) { Derived::Least } else { Derived::Greatest };
        let best = self.add("best", extreme(names.clone()).into());
        let last = Number::Constant(names.len() as f64 - 1.0);
        let case = |(index, variable): (usize, String)| Match {
            variable,
            key: best.clone(),
            value: Number::Constant(index as f64),
        };
        let cases = names.into_iter().enumerate().dropping_back(1).map(case).collect();
        self.add(WINNER, Derived::First { cases, otherwise: last }.into());
    }

    /// Whole numbers, so that their sum is the same in any order.
    fn set_shares(&mut self, shares: impl Iterator<Item = Number>) {
        let shares = self.add_layer(numbered("share", shares));
        let sum = self.add("all_shares", Number::Sum(shares.clone()));
        self.probabilities = shares.into_iter().map(|share| Derived::Quotient(share, sum.clone()).into()).collect();
    }

    fn set_class_risks(&mut self, tables: &[ClassRisks]) {
        let totals = self.program.layers[0].iter().map(|total| total.name.clone()).collect_vec();
        self.add_winner();
        let step = |band: &Band| (band.from as f64, band.risk.per_thousand() as f64);
        self.set_shares(
            tables.iter().zip(&totals).map(|(table, total)| staircase(total, table.bands.iter().map(step))),
        );
        self.score = Some(winners_value(totals.into_iter().map(Number::Variable)));
    }

    fn set_softmax(&mut self, softmax: &Softmax) {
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
        self.score = Some(winners_value(totals.into_iter()));
    }

    fn set_box_shares(&mut self, model: &Definition, boxes: &Boxes) {
        self.add_winner();
        let by_box = boxes.boxes.iter().map(|hypercube| hypercube.probabilities().collect_vec()).collect_vec();
        let of_class =
            |class: usize| staircase(WINNER, by_box.iter().enumerate().map(|(index, own)| (index as f64, own[class])));
        self.probabilities = self.add_layer(numbered("chance", (0..model.classes().len()).map(of_class)));
    }
}

/// `values` has one for each rival.
fn winners_value(values: impl Iterator<Item = Number>) -> Number {
    let case = |(index, value): (usize, Number)| Match {
        variable: WINNER.to_owned(),
        key: Number::Constant(index as f64),
        value,
    };
    let mut cases = values.enumerate().map(case).collect_vec();
    let otherwise = cases.pop().map_or(Number::Constant(0.0), |case| case.value);
    Derived::First { cases, otherwise }.into()
}
