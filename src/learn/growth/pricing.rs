//! What a line must earn to be kept.

use super::line::LineSpec;
use super::tuning::*;
use crate::decimal::Decimal;
use crate::model::Term;

#[derive(Clone, Copy)]
pub struct Pricing {
    pub strictness: Strictness,
    pub columns: usize,
    pub outputs: usize,
}

impl Pricing {
    pub fn price(self, spec: &LineSpec) -> f64 {
        let terms = &spec.binned.terms;
        let is_sum = f64::from(terms.len() > 1);
        self.strictness.column * (self.columns as f64).ln() * terms.len() as f64
            + self.strictness.shape * (spec.price + is_sum * SUM_FREEDOM)
            + is_sum * SUM_PRICE
            + DIGIT_PRICE * f64::from(digits_of(terms))
            + CLASS_PRICE * self.outputs.saturating_sub(2) as f64
    }

    /// While few lines have shown that this table's columns matter, the next one pays more.
    pub fn total_price<'a>(self, specs: impl Iterator<Item = &'a LineSpec>) -> f64 {
        let early = |before: usize| if before == 0 { 0.0 } else { self.strictness.early / before as f64 };
        specs.enumerate().map(|(before, spec)| self.price(spec) + early(before)).sum()
    }

    pub fn full(self) -> Self {
        Self { strictness: Strictness::FULL, ..self }
    }
}

/// What a range must earn on top if its rows have this weight, of so much in all. Thin ranges are many, so one of them
/// is often lucky, and a range of two or three rows is mostly an outlier's.
pub fn thin_price(weight: f64, total: f64) -> f64 {
    let thinness = THIN_SHARE * total / weight.max(1e-9 * total);
    if thinness > 1.0 { thinness.ln() + if weight < FEWEST_RANGE_ROWS { OUTLIER_PRICE } else { 0.0 } } else { 0.0 }
}

/// The digits by which a reader must multiply.
pub fn digits_of(terms: &[Term]) -> u32 {
    let factors = terms.iter().map(|term| term.coefficient).filter(|factor| factor.abs() != 1.0);
    factors.map(|factor| Decimal::from_f64(factor).significant_digits()).sum()
}
