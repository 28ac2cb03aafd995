//! Every reason that a card can give for one outcome, in the order that predict would list them.
//!
//! That order is the same for all rows, so an export only has to pick out those that apply.

use itertools::Itertools;
use serde_json::json;

use super::program::{Number, Variable};
use super::translation::{by_attribute, numbered};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Baseline, Characteristic, Contribution, Definition, Factor, Outcome};
use crate::render::Reason;

const MOST_REASONS: usize = 10_000;
const MOST_BYTES: usize = 16 << 20;

/// Which reasons an export is asked for.
#[derive(Clone, Copy)]
pub struct ReasonOptions<'a> {
    pub reasons_for: Option<&'a str>,
    pub reasons_from: Option<Baseline>,
}

impl ReasonOptions<'_> {
    /// The name of an option that is set.
    pub fn given(self) -> Option<&'static str> {
        self.reasons_for.map(|_| "reasons_for").or(self.reasons_from.map(|_| "reasons_from"))
    }

    pub(super) fn outcome(self, model: &Definition) -> Result<Outcome<'_>, Refusal> {
        Outcome::named(model, self.reasons_for)?.with_baseline(self.reasons_from.unwrap_or_default())
    }
}

pub struct Reasons {
    /// For each factor: the number of the row's case.
    pub cases: Vec<Variable>,
    /// Most points first.
    pub listed: Vec<Listed>,
}

pub struct Listed {
    pub factor: usize,
    pub case: usize,
    /// As predict has it.
    pub json: String,
}

impl Reasons {
    pub fn new(model: &Definition, outcome: Outcome) -> Result<Self, Refusal> {
        let too_large = || {
            Refusal::new(
                ErrorCode::ExportTooLarge,
                "outputs: this card has too many different reasons to list. Use predict or Python for them.",
            )
        };
        let factors = outcome.factors();
        if factors.iter().map(|factor| sizes(factor).fold(1, usize::saturating_mul)).fold(0, usize::saturating_add)
            > MOST_REASONS
        {
            return Err(too_large());
        }
        let shortfalls = factors.iter().enumerate().flat_map(|(index, factor)| {
            let cases = sizes(factor).map(|size| 0..size).multi_cartesian_product().enumerate();
            cases.filter_map(move |(case, attributes)| {
                Some((index, case, Contribution::shortfall(outcome, factor, attributes)?))
            })
        });
        let mut bytes = 0;
        let list = |(factor, case, shortfall): (usize, usize, Contribution)| {
            let json = json!(Reason::new(model, &shortfall)).to_string();
            bytes += json.len();
            if bytes <= MOST_BYTES { Ok(Listed { factor, case, json }) } else { Err(too_large()) }
        };
        let listed = shortfalls.sorted_by(|a, b| a.2.by_falling_points(&b.2)).map(list).try_collect()?;
        Ok(Self { cases: numbered("case", factors.iter().map(|factor| case_of(factor))), listed })
    }
}

fn sizes(factor: &Factor) -> impl Iterator<Item = usize> {
    factor.characteristics.iter().map(|own| own.attributes.len())
}

/// The attributes' indexes as the digits of one number.
fn case_of(factor: &Factor) -> Number {
    let digit = |(place, characteristic): (usize, &&Characteristic)| {
        let worth: usize = sizes(factor).skip(place + 1).product();
        by_attribute(characteristic, |index| (index * worth) as f64)
    };
    Number::Sum(factor.characteristics.iter().enumerate().map(digit).collect())
}
