//! Greedy growth: add the best line, again and again, while lines pay their price.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::binning::Binned;
use super::candidates::{Candidate, Scan, TIE};
use super::layer::{FitContext, Layer};
use super::line::{LineSpec, Vocabulary};
use super::pricing::Pricing;
use super::residuals::Residuals;
use super::tuning::*;
use crate::diagnostics::quoted;
use crate::learn::TrainError;
use crate::learn::request::Direction;
use crate::learn::run::Stage;
use crate::learn::sample::Sample;
use crate::separate::Monitor;

/// From twice so many lines, each step adds one for every so many, so that the steps stay few.
const LINES_PER_ADDITION: usize = 12;
/// The most columns whose best lines one step compares by full fits.
const MOST_FULL_FITS: usize = 4;

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub max_terms: usize,
    pub max_lines: usize,
    pub required: &'a [usize],
    pub vocabulary: Vocabulary,
    /// The shares of the full prices that lines pay, once the first lines have beaten noise.
    pub strictness: Strictness,
    /// Whether the card gets its first line even after its time is up, so that it is not empty.
    pub owes_a_step: bool,
}

/// Proposes sums of two columns, which are then cut like a column.
pub trait PairSearch: Sync {
    /// `step` numbers the search in the job's progress.
    fn sums(&self, residuals: &Residuals, max_terms: usize, step: usize) -> Result<Vec<Binned>, TrainError>;
}

#[derive(Clone, Copy)]
pub struct Grower<'a> {
    pub context: FitContext<'a>,
    pub columns: &'a [Arc<Binned>],
    pub limits: Limits<'a>,
    pub pairs: Option<&'a dyn PairSearch>,
}

/// Where the search for one line looks.
#[derive(Clone, Copy, PartialEq)]
enum SearchScope {
    /// Only on this column, which the model must use.
    Required(usize),
    /// On all columns, as this step of growth.
    Step(usize),
}

/// Lines compete for the terms that are left, so those that pay are compared by their surplus for each term.
fn worth(surplus: f64, terms: usize) -> f64 {
    if surplus > 0.0 { surplus / terms as f64 } else { surplus }
}

/// Of two layers with their worths, the first unless the second is worth more.
fn better(first: Option<(f64, Layer)>, second: (f64, Layer)) -> Option<(f64, Layer)> {
    first.filter(|(worth, _)| *worth >= second.0).or(Some(second))
}

/// When time is up, a large table gets only a few of its columns, with those that are required.
pub fn bin_columns(
    sample: &Sample,
    weights: &[f64],
    directions: &[Option<Direction>],
    required: &[usize],
    stage: Stage,
) -> Vec<Arc<Binned>> {
    let is_due =
        |feature: &usize| sample.is_always_prepared(*feature) || required.contains(feature) || !stage.should_stop();
    let binned = |feature: usize| Arc::new(Binned::column(sample, feature, weights, directions[feature]));
    (0..sample.columns.len()).into_par_iter().filter(is_due).map(binned).collect()
}

impl Grower<'_> {
    /// The best line on each column that must appear.
    pub fn required_lines(&self) -> Result<Layer, TrainError> {
        let (context, required) = (self.context, self.limits.required);
        let mut layer = Layer::empty(context);
        for (done, &feature) in required.iter().enumerate() {
            if layer.design(context.likelihood).must_stop(context.stage) {
                return self.with_lines_chosen_alone(&layer, &required[done..]);
            }
            match self.best_addition(&layer, SearchScope::Required(feature))? {
                Some(larger) => layer = larger,
                None => self.check_may_be_absent(feature)?,
            }
        }
        Ok(layer)
    }

    /// For when time is up. Each column gets the line that would be best without any other, and all are fitted once.
    fn with_lines_chosen_alone(&self, layer: &Layer, required: &[usize]) -> Result<Layer, TrainError> {
        let empty = Layer::empty(self.context);
        let residuals = empty.residuals(self.context);
        let scan = self.scan(&empty, &residuals, 1);
        let best = |&feature: &usize| {
            let candidates = self.candidates(&scan, self.columns, SearchScope::Required(feature))?;
            let best = candidates.into_iter().max_by(|a, b| scan.surplus(a).total_cmp(&scan.surplus(b)));
            if best.is_none() {
                self.check_may_be_absent(feature)?;
            }
            Ok(best.map(|best| LineSpec { is_required: true, ..best.spec }))
        };
        let specs: Vec<Option<LineSpec>> = required.par_iter().map(best).collect::<Result<_, TrainError>>()?;
        Ok(layer.with(self.context, specs.into_iter().flatten().collect()))
    }

    /// For a required column without a line. A rare value may lie wholly in the fold that is held out.
    fn check_may_be_absent(&self, feature: usize) -> Result<(), TrainError> {
        let name = || quoted(&self.context.sample.columns[feature].field.name);
        self.context.stage.fold.map(drop).ok_or_else(|| TrainError::RequiredIsConstant(name()))
    }

    fn scan<'a>(&'a self, layer: &'a Layer, residuals: &'a Residuals, max_terms: usize) -> Scan<'a> {
        Scan {
            likelihood: self.context.likelihood,
            residuals,
            present: &layer.lines,
            vocabulary: self.limits.vocabulary,
            max_terms,
            pricing: self.pricing(),
        }
    }

    /// Tells `keep` of each layer on the way that pays, with its step. Returns the last.
    pub fn grow(
        &self,
        base: &Layer,
        keep: &mut dyn FnMut(&Layer, usize) -> Result<(), TrainError>,
    ) -> Result<Layer, TrainError> {
        let mut layer = base.clone();
        let mut kept = base.clone();
        let mut has_signal = self.context.likelihood.are_risks;
        let mut unpaid = 0;
        let mut step = 0;
        while unpaid < LOOK_AHEAD
            && !kept.fit.is_perfect
            && step < 2 * self.most_lines()
            && ((step == 0 && self.limits.owes_a_step && base.lines.is_empty()) || !self.is_late())
        {
            step += 1;
            let Some(larger) = self.best_addition(&layer, SearchScope::Step(step))? else {
                break;
            };
            layer = larger;
            has_signal |= self.full_cost(&layer) + NOISE_MARGIN < self.full_cost(base);
            // A handful of rows proves nothing, but whoever sends them expects the rule that fits.
            let fits_exactly = !has_signal
                && layer.fit.is_perfect
                && 2 * layer.terms(Vocabulary::Neurons) <= self.context.sample.rows();
            unpaid += 1;
            if fits_exactly || (has_signal && self.cost(&layer) < self.cost(&kept)) {
                keep(&layer, step)?;
                kept = layer.clone();
                unpaid = 0;
            }
        }
        Ok(kept)
    }

    /// Grows, and returns every layer that paid, each with its step.
    pub fn layers(&self, base: &Layer) -> Result<Vec<(Layer, usize)>, TrainError> {
        let mut layers = Vec::new();
        self.grow(base, &mut |layer, step| {
            layers.push((layer.clone(), step));
            Ok(())
        })?;
        Ok(layers)
    }

    fn most_lines(&self) -> usize {
        match self.limits.vocabulary {
            Vocabulary::Neurons => self.limits.max_terms.min(self.limits.max_lines),
            Vocabulary::Curves => self.limits.max_lines,
        }
    }

    fn is_late(&self) -> bool {
        self.context.stage.should_stop()
    }

    fn pricing(&self) -> Pricing {
        let outputs = self.context.likelihood.outputs;
        Pricing { strictness: self.limits.strictness, columns: self.context.sample.columns.len(), outputs }
    }

    /// About what the layer would lose on as many new rows. The full prices take the place of the prior's charge.
    pub fn full_cost(&self, layer: &Layer) -> f64 {
        layer.fit.cost - layer.charge_for_choices() + self.pricing().full().total_price(layer.specs())
    }

    fn cost(&self, layer: &Layer) -> f64 {
        let reversal = self.limits.strictness.reversal * layer.reversed_columns() as f64;
        let optimism = self.context.likelihood.optimism(layer.lines.len());
        layer.fit.cost + optimism * self.pricing().total_price(layer.specs()) + reversal
    }

    /// The layer with the line that is worth most, whether or not it pays.
    fn best_addition(&self, layer: &Layer, scope: SearchScope) -> Result<Option<Layer>, TrainError> {
        let vocabulary = self.limits.vocabulary;
        let max_terms = self.limits.max_terms.saturating_sub(layer.terms(vocabulary));
        let room = self.most_lines().saturating_sub(layer.lines.len());
        if room == 0 || (max_terms == 0 && vocabulary == Vocabulary::Neurons) {
            return Ok(None);
        }
        let is_required = matches!(scope, SearchScope::Required(_));
        let residuals = layer.residuals(self.context);
        let scan =
            self.scan(layer, &residuals, if is_required || vocabulary == Vocabulary::Curves { 1 } else { max_terms });
        // Once the terms are used up, only the curves of the present columns can still be refined.
        let columns = if max_terms == 0 { &layer.columns().cloned().collect_vec() } else { self.columns };
        let promised = |candidate: Candidate| (worth(scan.surplus(&candidate), candidate.spec.terms()), candidate.spec);
        let mut candidates = self.candidates(&scan, columns, scope)?.into_iter().map(promised).collect_vec();
        if !is_required
            && !layer.lines.is_empty()
            && layer.design(self.context.likelihood).must_stop(self.context.stage)
        {
            return Ok(None);
        }
        candidates.sort_by(|(a, _), (b, _)| (b / TIE).round().total_cmp(&(a / TIE).round()));
        let with = |specs: Vec<LineSpec>| layer.with(self.context, specs).settled(self.context, layer.lines.len());

        let at_once = if is_required { 1 } else { (layer.lines.len() / LINES_PER_ADDITION).min(room) };
        let at_once = if max_terms > 0 { at_once.min(max_terms) } else { at_once };
        if at_once > 1 {
            let paying = candidates.into_iter().filter(|(worth, spec)| spec.terms() == 1 && *worth > 0.0);
            let specs =
                paying.map(|(_, spec)| spec).unique_by(|spec| spec.binned.feature()).take(at_once).collect_vec();
            return Ok((!specs.is_empty()).then(|| with(specs)));
        }
        let fitted = |spec: LineSpec| {
            let terms = spec.terms();
            let larger = with(vec![LineSpec { is_required, ..spec }]);
            (worth(self.cost(layer) - self.cost(&larger), terms), larger)
        };
        // A promise is only an estimate, so the best column and the best sum are compared by full fits. Nor does it
        // foresee that a column will be reversed. If one is, the next column that promises more gets a full fit too.
        let mut best: Option<(f64, Layer)> = None;
        let (plain, sums): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|(_, spec)| spec.binned.terms.len() == 1);
        for (promised, spec) in plain.into_iter().unique_by(|(_, spec)| spec.binned.feature()).take(MOST_FULL_FITS) {
            let is_in_doubt = |(worth, larger): &(f64, Layer)| {
                promised > *worth && larger.reversed_columns() > layer.reversed_columns()
            };
            if best.as_ref().is_none_or(is_in_doubt) {
                best = better(best, fitted(spec));
            }
        }
        best = sums.into_iter().take(1).fold(best, |best, (_, spec)| better(best, fitted(spec)));
        Ok(best.map(|(_, larger)| larger))
    }

    fn candidates(
        &self,
        scan: &Scan,
        columns: &[Arc<Binned>],
        scope: SearchScope,
    ) -> Result<Vec<Candidate>, TrainError> {
        let step = match scope {
            SearchScope::Step(step) => step,
            SearchScope::Required(feature) => {
                let column = columns.iter().filter(|binned| binned.feature() == feature);
                return Ok(column.flat_map(|binned| scan.candidates(binned)).collect());
            }
        };
        let is_due = |_: &&Arc<Binned>| scan.present.is_empty() || !self.is_late();
        let mut candidates: Vec<Candidate> =
            columns.par_iter().filter(is_due).flat_map_iter(|binned| scan.candidates(binned)).collect();
        if let Some(pairs) = self.pairs {
            let sums = pairs.sums(scan.residuals, scan.max_terms, step)?;
            candidates.extend(sums.into_iter().flat_map(|sum| scan.candidates(&Arc::new(sum))));
        }
        // A negative promise goes against the column's direction.
        candidates.retain(|candidate| candidate.promise >= 0.0);
        Ok(candidates)
    }
}
