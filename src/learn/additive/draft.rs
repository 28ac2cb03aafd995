//! A draft of a card: its rounded lines, with coefficients that are not yet whole points.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::line::LineTest;
use crate::decimal::roundest_between;
use crate::learn::growth::{Design, Fit, FitContext, LineSpec, Values};
use crate::separate::Monitor;

/// Rounding may move an amount's line by this share of the errors' spread, which costs a thousandth of their variance.
const AMOUNT_SLACK: f64 = 0.03;

#[derive(Clone)]
pub struct DraftLine {
    pub test: LineTest,
    /// As [`LineSpec::sign`], for this test.
    pub sign: f64,
    pub is_required: bool,
}

pub struct Draft {
    pub lines: Vec<DraftLine>,
    pub values: Vec<Values>,
    pub fit: Fit,
}

impl DraftLine {
    /// `is_turned` says whether the test counts where the spec is 0.
    pub fn new(test: LineTest, spec: &LineSpec, is_turned: bool) -> Self {
        Self { test, sign: if is_turned { -spec.sign() } else { spec.sign() }, is_required: spec.is_required }
    }
}

impl Draft {
    pub fn fitted(context: FitContext, lines: Vec<DraftLine>, start: DMatrix<f64>) -> Self {
        let values_of = |DraftLine { test, .. }: &DraftLine| Values {
            counts: test.counts(context.sample),
            full: test.highest_count(),
        };
        let values: Vec<Values> = lines.par_iter().map(values_of).collect();
        let design = Design { likelihood: context.likelihood, lines: values.iter().collect() };
        let fit = design.fit(start, &|| context.stage.should_stop());
        Self { lines, values, fit }
    }

    pub fn design<'a>(&'a self, context: FitContext<'a>) -> Design<'a> {
        Design { likelihood: context.likelihood, lines: self.values.iter().collect() }
    }

    /// Each line's amount for one count, as round as the errors allow.
    pub fn round_amounts(&self, context: FitContext) -> Vec<f64> {
        let likelihood = context.likelihood;
        let gram = self.design(context).curvature(&self.fit.coefficients).gram / likelihood.total_weight;
        let noise = likelihood.variance(self.fit.loss).sqrt();
        let amount = |(index, line): (usize, &DraftLine)| {
            let per_count = likelihood.spread / self.values[index].full as f64;
            let spread = (gram[(index + 1, index + 1)] - gram[(0, index + 1)].powi(2)).max(1e-12).sqrt();
            let effect = self.fit.coefficients[(0, index + 1)];
            let is_idle = effect * line.sign < 0.0 || effect.abs() < 1e-6 * noise;
            let effect = match (is_idle, line.is_required) {
                (false, _) => effect,
                (true, true) => AMOUNT_SLACK * noise * line.sign.signum(),
                (true, false) => return 0.0,
            };
            let slack = (AMOUNT_SLACK * noise / spread).min(effect.abs() / 5.0);
            roundest_between((effect - slack) * per_count, (effect + slack) * per_count)
        };
        self.lines.iter().enumerate().map(amount).collect()
    }
}
