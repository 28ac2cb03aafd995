//! A card's table of risks or rates as one equation, which journals ask for. The table stays the model.

use itertools::Itertools;
use maud::{Markup, html};

use super::format::{amount, fraction};
use crate::decimal::{format, round_to_digits};
use crate::model::{Card, Definition, Output};
use crate::validate::{Link, Mean};

/// One band of the table.
struct Point {
    scores: [i64; 2],
    value: f64,
    rows: usize,
}

/// A kind of equation, in which `{}` stands for a line in the total.
struct Curve {
    formula: &'static str,
    link: fn(f64) -> f64,
    inverse: fn(f64) -> f64,
    /// How far a value of the equation lies from the table's.
    gap: fn(f64, f64) -> f64,
    unit: &'static str,
}

const LOGISTIC: Curve = Curve {
    formula: "1 / (1 + exp(-({})))",
    link: |risk| Link::Logit.apply(risk),
    inverse: |line| Link::Logit.invert(line),
    gap: |own, printed| 100.0 * (own - printed).abs(),
    unit: " percentage points",
};
const HAZARD: Curve = Curve {
    formula: "1 - exp(-exp({}))",
    link: |risk| (-(-risk).ln_1p()).ln(),
    inverse: |line| -(-line.exp()).exp_m1(),
    ..LOGISTIC
};
const RATE: Curve = Curve {
    formula: "exp({})",
    link: f64::ln,
    inverse: f64::exp,
    gap: |own, printed| 100.0 * (own / printed - 1.0).abs(),
    unit: "%",
};

/// A scaled card's own text has its formula already.
pub fn section(model: &Definition) -> Markup {
    let equations = model.card().map(|card| equations(model, card)).unwrap_or_default();
    html! {
        @if !equations.is_empty() {
            h3 { "The risk equation" }
            p { "This is the curve that lies nearest to the table. Predictions come from the table." }
            @for equation in equations { (equation) }
        }
    }
}

fn equations(model: &Definition, card: &Card) -> Vec<Markup> {
    let point = |scores: [i64; 2], value: f64, rows: usize| Point { scores, value, rows };
    match &card.output {
        Output::Risk(table) if table.scaling.is_none() => {
            let bands = card.bands_with_ends(0).into_iter();
            let points = bands.map(|(band, ends)| point(ends, band.risk.probability(), band.risk.rows));
            LOGISTIC.fitted("risk", &points.collect_vec()).into_iter().collect()
        }
        Output::Survival(table) => {
            let by_horizon = |(index, &horizon): (usize, &f64)| {
                let bands = card.with_ends(0, &table.bands).into_iter();
                let points = bands.map(|(band, ends)| point(ends, band.probability(index), band.rows));
                HAZARD.fitted(&format!("risk by {}", format(horizon)), &points.collect_vec())
            };
            model.target.horizons().iter().enumerate().filter_map(by_horizon).collect()
        }
        Output::Rate(table) => {
            let points =
                card.with_ends(0, &table.bands).into_iter().map(|(band, ends)| point(ends, band.rate, band.rows));
            RATE.fitted("rate", &points.collect_vec()).into_iter().collect()
        }
        Output::Risk(_) | Output::RiskByClass(_) | Output::Shares(_) | Output::Amount(_) => Vec::new(),
    }
}

impl Curve {
    /// By weighted least squares. None if the table has only one band.
    fn fitted(&self, name: &str, bands: &[Point]) -> Option<Markup> {
        // The outer bands pool a long tail, whose rows lie at its inner end.
        let bands = if bands.len() > 4 { &bands[1..bands.len() - 1] } else { bands };
        let middle = |own: &Point| (own.scores[0] as f64).midpoint(own.scores[1] as f64);
        let mean = |value: &dyn Fn(&Point) -> f64| {
            Mean::from_weighted(bands.iter().map(|own| (value(own), own.rows as f64 + 1.0)))
        };
        let (scores, values) = (mean(&middle), mean(&|own| (self.link)(own.value)));
        let covariance = mean(&|own| (middle(own) - scores.value) * (self.link)(own.value)).value;
        let slope =
            round_to_digits(Some(covariance / scores.spread()).filter(|slope| *slope > 0.0 && slope.is_finite())?, 4);
        let intercept = fraction(values.value - slope * scores.value);
        let start: f64 = intercept.parse().ok()?;
        let gaps = bands.iter().flat_map(|own| {
            own.scores.map(|score| (self.gap)((self.inverse)(start + slope * score as f64), own.value))
        });
        let line = format!("{intercept} + {} * total", format(slope));
        Some(html! {
            p {
                code.equation { (name) " = " (self.formula.replace("{}", &line)) } " "
                small {
                    "Within " (amount(round_to_digits(gaps.fold(0.0, f64::max), 2))) (self.unit) " of the table, for totals from "
                    (bands[0].scores[0]) " to " (bands[bands.len() - 1].scores[1]) "."
                }
            }
        })
    }
}
