//! The loop: add lines while they pay, then seek each again.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::binning::Binned;
use super::candidates::{Candidate, Scan};
use super::layer::{FitContext, Layer};
use super::line::LineSpec;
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
/// Lines are sought again only while a pass's products times the lines stay below this.
const MOST_REVISIT_WORK: usize = 1 << 27;
/// A smaller gain lies within the error of a fit.
const LEAST_GAIN: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub max_terms: usize,
    pub max_lines: usize,
    pub required: &'a [usize],
    pub has_ramps: bool,
    /// Once there is signal.
    pub strictness: Strictness,
    /// Whether the card gets its first line even after its time is up, so that it is not empty.
    pub owes_a_step: bool,
}

/// Proposes sums of two columns, which are then cut like a column.
pub trait PairSearch: Sync {
    /// A search with a `step` is reported.
    /// If `involving` names any columns, a sum must use one of them.
    fn sums(
        &self,
        residuals: &Residuals,
        max_terms: usize,
        involving: &[usize],
        step: Option<usize>,
    ) -> Result<Vec<Binned>, TrainError>;
}

#[derive(Clone, Copy)]
pub struct Grower<'a> {
    pub context: FitContext<'a>,
    pub columns: &'a [Arc<Binned>],
    pub limits: Limits<'a>,
    pub pairs: Option<&'a dyn PairSearch>,
}

/// What one search may return.
#[derive(Clone, Copy, Default)]
struct Quest<'a> {
    /// The column that the line must stand for.
    required: Option<usize>,
    /// The columns of the line that it is to replace.
    replacing: &'a [usize],
    step: Option<usize>,
}

impl Quest<'_> {
    /// New lines compete for the terms that are left, so they are compared by what each of their terms earns.
    fn worth(&self, surplus: f64, terms: usize) -> f64 {
        if self.replacing.is_empty() && surplus > 0.0 { surplus / terms as f64 } else { surplus }
    }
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
        let context = self.context;
        self.limits.required.iter().try_fold(Layer::empty(context), |layer, &feature| {
            match self.best_addition(&layer, Quest { required: Some(feature), ..Quest::default() })? {
                Some(larger) => Ok(larger),
                // A rare value may lie wholly in the fold that is held out.
                None if context.stage.fold.is_some() => Ok(layer),
                None => Err(TrainError::RequiredIsConstant(quoted(&context.sample.columns[feature].field.name))),
            }
        })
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
            && step < 2 * self.limits.max_terms
            && ((step == 0 && self.limits.owes_a_step) || !self.is_late())
        {
            step += 1;
            let Some(larger) = self.best_addition(&layer, Quest { step: Some(step), ..Quest::default() })? else {
                break;
            };
            layer = larger;
            has_signal |= self.full_cost(&layer) + NOISE_MARGIN < self.full_cost(base);
            // A handful of rows proves nothing, but whoever sends them expects the rule that fits.
            let fits_exactly = !has_signal && layer.fit.is_perfect && 2 * layer.terms() <= self.context.sample.rows();
            unpaid += 1;
            if fits_exactly || (has_signal && self.cost(&layer) < self.cost(&kept)) {
                keep(&layer, step)?;
                kept = layer.clone();
                unpaid = 0;
            }
        }
        for _ in (0..REVISITS).filter(|_| has_signal) {
            let revisited = self.filled(self.revisited(kept.clone())?)?;
            if self.cost(&revisited) >= self.cost(&kept) {
                break;
            }
            step += 1;
            keep(&revisited, step)?;
            kept = revisited;
        }
        Ok(kept)
    }

    /// Those that `grow` keeps, each with its step.
    pub fn layers(&self, base: &Layer) -> Result<Vec<(Layer, usize)>, TrainError> {
        let mut layers = Vec::new();
        self.grow(base, &mut |layer, step| {
            layers.push((layer.clone(), step));
            Ok(())
        })?;
        Ok(layers)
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
        layer.fit.cost - layer.fit.charge + self.pricing().full().total_price(layer.specs())
    }

    fn cost(&self, layer: &Layer) -> f64 {
        layer.fit.cost + self.pricing().total_price(layer.specs())
    }

    fn is_better(&self, new: &Layer, old: &Layer) -> bool {
        self.cost(new) < self.cost(old) - LEAST_GAIN
    }

    /// The layer with the line that is worth most, whether or not it pays.
    fn best_addition(&self, layer: &Layer, quest: Quest) -> Result<Option<Layer>, TrainError> {
        let max_terms = self.limits.max_terms.saturating_sub(layer.terms());
        let room = max_terms.min(self.limits.max_lines.saturating_sub(layer.lines.len()));
        if room == 0 {
            return Ok(None);
        }
        let residuals = layer.residuals(self.context.likelihood);
        let scan = Scan {
            residuals: &residuals,
            present: &layer.lines,
            has_ramps: self.limits.has_ramps,
            max_terms: if quest.required.is_some() { 1 } else { max_terms },
            pricing: self.pricing(),
        };
        let promised = |candidate: &Candidate| quest.worth(scan.surplus(candidate), candidate.spec.terms());
        let mut candidates = self.candidates(&scan, quest)?;
        candidates.sort_by(|a, b| promised(b).total_cmp(&promised(a)));

        let at_once = if quest.step.is_some() { (layer.lines.len() / LINES_PER_ADDITION).min(room) } else { 1 };
        if at_once > 1 {
            let paying = candidates.iter().filter(|candidate| candidate.spec.terms() == 1 && promised(candidate) > 0.0);
            let specs = paying.map(|candidate| candidate.spec.clone()).unique_by(|spec| spec.binned.feature());
            let specs = specs.take(at_once).collect_vec();
            return Ok(
                (!specs.is_empty()).then(|| layer.with(self.context, specs).settled(self.context, layer.lines.len()))
            );
        }
        let hopeless = |best: &Candidate| promised(best) - HOPELESS_SHARE * best.promise - HOPELESS_NATS;
        let floor = candidates.first().map_or(0.0, hopeless);
        candidates.retain(|candidate| promised(candidate) >= floor);
        let (singles, sums): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|candidate| candidate.spec.binned.terms.len() == 1);
        let shortlist = [singles, sums].into_iter().flat_map(|kind| kind.into_iter().take(SHORTLIST)).collect_vec();
        let fitted = |candidate: Candidate| {
            let terms = candidate.spec.terms();
            let larger =
                layer.with(self.context, [LineSpec { is_required: quest.required.is_some(), ..candidate.spec }]);
            let larger = larger.settled(self.context, layer.lines.len());
            (quest.worth(self.cost(layer) - self.cost(&larger), terms), larger)
        };
        let fits: Vec<(f64, Layer)> = shortlist.into_par_iter().map(fitted).collect();
        let best = fits.into_iter().min_by(|(a, _), (b, _)| b.total_cmp(a));
        Ok(best.map(|(_, larger)| larger))
    }

    fn candidates(&self, scan: &Scan, quest: Quest) -> Result<Vec<Candidate>, TrainError> {
        let columns =
            self.columns.par_iter().filter(|binned| quest.required.is_none_or(|feature| feature == binned.feature()));
        let mut candidates: Vec<Candidate> = columns.flat_map_iter(|binned| scan.candidates(binned)).collect();
        if quest.required.is_some() {
            return Ok(candidates);
        }
        let wants_pairs = quest.step.is_some() || !quest.replacing.is_empty();
        if let Some(pairs) = self.pairs.filter(|_| wants_pairs) {
            let sums = pairs.sums(scan.residuals, scan.max_terms, quest.replacing, quest.step)?;
            candidates.extend(sums.into_iter().flat_map(|sum| scan.candidates(&Arc::new(sum))));
        }
        candidates.retain(|candidate| candidate.promise >= 0.0);
        Ok(candidates)
    }

    /// Seeks each line again with the others fixed, and drops it if they do as well alone.
    fn revisited(&self, mut layer: Layer) -> Result<Layer, TrainError> {
        if layer.design(self.context.likelihood).work() * layer.lines.len() > MOST_REVISIT_WORK {
            return Ok(layer);
        }
        for line in layer.lines.clone().into_iter().take_while(|_| !self.is_late()) {
            let Some(index) = layer.lines.iter().position(|other| Arc::ptr_eq(other, &line)) else { continue };
            let others = layer.without(self.context, index);
            let spec = &line.spec;
            let replacing = spec.binned.terms.iter().map(|term| term.feature).collect_vec();
            let required = spec.is_required.then(|| spec.binned.feature());
            let quest = Quest { required, replacing: &replacing, step: None };
            let mut rivals = Vec::from_iter(self.best_addition(&others, quest)?);
            if spec.terms() > 1 && !spec.is_required {
                rivals.push(self.filled(others.clone())?);
            }
            rivals.extend((!spec.is_required).then_some(others));
            for rival in rivals {
                if self.is_better(&rival, &layer) {
                    layer = rival;
                }
            }
        }
        Ok(layer)
    }

    /// With lines on single columns in the room that is left, while they pay.
    fn filled(&self, mut layer: Layer) -> Result<Layer, TrainError> {
        while !self.is_late() && !layer.fit.is_perfect {
            match self.best_addition(&layer, Quest::default())? {
                Some(larger) if self.is_better(&larger, &layer) => layer = larger,
                _ => break,
            }
        }
        Ok(layer)
    }
}
