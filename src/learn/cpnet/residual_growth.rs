//! The default growth: on the labels, and for a small table again on a teacher's risks.

use super::pairs::Pairs;
use super::path::Path;
use super::teacher;
use crate::learn::TrainError;
use crate::learn::growth::tuning::*;
use crate::learn::growth::{FitContext, Grower, Layer, Limits};
use crate::separate::Monitor;

/// Cells times cards, with which the time of the two further growths rises.
const MOST_TAUGHT_WORK: usize = 1 << 20;

/// Goes on from the path's first card, which is `base`.
pub fn grow(path: &mut Path, grower: Grower, pairs: Pairs, base: &Layer) -> Result<(), TrainError> {
    let sample = grower.context.sample;
    if !may_be_taught(grower, pairs) {
        return grower.grow(base, &mut |layer, step| path.record_grown(layer, sample, step)).map(drop);
    }
    let mut layers = grower.layers(base)?;
    if let Some(risks) = teacher::risks(grower, base, &layers)? {
        let context = FitContext { likelihood: &grower.context.likelihood.with_risks(risks), ..grower.context };
        let limits = Limits { strictness: Strictness::TAUGHT, ..grower.limits };
        let student = Grower { context, limits, pairs: Some(&Pairs { context, ..pairs }), ..grower };
        let taught = student.layers(&student.required_lines()?)?;
        if !taught.is_empty() && !context.stage.should_stop() {
            layers = taught;
        }
    }
    // Once time is up, only the last layer still becomes a card.
    let is_due = |(index, _): &(usize, _)| index + 1 == layers.len() || !grower.context.stage.should_stop();
    layers.iter().enumerate().filter(is_due).try_for_each(|(_, (layer, step))| path.record_grown(layer, sample, *step))
}

/// Whoever asks for exact searches or for a single neuron wants the best for the real labels.
fn may_be_taught(Grower { context, limits, .. }: Grower, pairs: Pairs) -> bool {
    !pairs.settings.has_no_budget()
        && limits.max_terms.min(limits.max_lines) > 1
        && context.likelihood.total_weight <= TAUGHT_ROWS
        && pairs.all_rows * context.sample.columns.len() * pairs.cards <= MOST_TAUGHT_WORK
}
