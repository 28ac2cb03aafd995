//! The one step from a batch's cells to its answers. Every kind of reply is written from these.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use serde_json::value::RawValue;

use super::{Baseline, Contribution, Definition, Factor, Feature, Outcome, Predicted, UnknownPolicy, Verdict};
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, quoted};
use crate::parallel;
use crate::table::{Batch, UNSEEN, UnknownCells};

/// The size of a span's answers by `answer_bytes`, an upper guess. Most answers take a tenth of it.
const BYTES_PER_SPAN: usize = 512 << 10;
const SPANS_AT_ONCE: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct ScoringOptions {
    /// Whether each answer lists its contributions.
    pub explain: bool,
    /// With two classes: predict the positive one from this probability up, in place of the model's own cut-off.
    pub min_probability: Option<f64>,
    /// The outcome for which each answer lists its shortfalls.
    pub reasons_for: Option<String>,
    /// What those are measured from. Without an outcome, it asks for the usual one's.
    pub reasons_from: Option<Baseline>,
}

/// A model with options that suit it.
pub struct Scorer<'a> {
    pub model: &'a Definition,
    options: ScoringOptions,
    outcome: Option<Outcome<'a>>,
    /// The card's factors for that outcome.
    factors: Vec<Arc<Factor<'a>>>,
    /// For each feature, once a warning needs them.
    unknown_cells: OnceLock<Vec<UnknownCells>>,
}

/// The answers for some rows of a batch.
pub struct Scores<'a> {
    batch: &'a Batch,
    rows: Range<usize>,
    /// For each row, unless it could not be read.
    scored: Vec<Result<Scored<'a>, &'a Refusal>>,
    /// Row after row.
    probabilities: Vec<f64>,
    probabilities_per_row: usize,
}

struct Scored<'a> {
    verdict: Verdict,
    contributions: Vec<Contribution<'a>>,
    warnings: Vec<Warning>,
}

pub struct ScoredRow<'a> {
    /// The row's place in the request, from 0.
    pub index: usize,
    pub id: Option<&'a RawValue>,
    pub answer: Result<Answer<'a>, &'a Refusal>,
}

/// All that a model says of one row.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    /// What the model read, for each of its features.
    pub cells: &'a [f64],
    pub verdict: Verdict,
    /// In the order of the classes, or of the horizons.
    pub probabilities: &'a [f64],
    pub contributions: &'a [Contribution<'a>],
    pub warnings: &'a [Warning],
}

impl<'a> Scorer<'a> {
    pub fn new(model: &'a Definition, options: ScoringOptions) -> Result<Self, Refusal> {
        let suits = |least| (0.0..=1.0).contains(&least) && model.target.positive().is_some();
        if !options.min_probability.is_none_or(suits) {
            let detail = "min_probability: use 0 to 1, with a model of two classes.";
            return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
        }
        let lists_shortfalls = options.reasons_for.is_some() || options.reasons_from.is_some();
        if options.explain && lists_shortfalls {
            let detail = "reasons_for: it takes the place of explain=true. Ask for one of the two.";
            return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
        }
        let named = || {
            Outcome::named(model, options.reasons_for.as_deref())?
                .with_baseline(options.reasons_from.unwrap_or_default())
        };
        let outcome = lists_shortfalls.then(named).transpose()?;
        let factors = outcome.map(Outcome::factors).unwrap_or_default();
        Ok(Self { model, options, outcome, factors, unknown_cells: OnceLock::new() })
    }

    pub fn gives_reasons(&self) -> bool {
        self.options.explain || self.outcome.is_some()
    }

    /// A card's least score for the positive class or for a flag, or on a scale, its greatest.
    pub fn cutoff(&self) -> Option<i64> {
        let Some((card, table)) = self.model.risk_card() else { return Some(self.model.horizon_cutoff()?.score) };
        let beyond_all = || card.risk_range(0)[1] + table.direction() * card.step(0);
        let reaching = |least| table.first_reaching(least).unwrap_or_else(beyond_all);
        Some(self.options.min_probability.map_or(table.cutoff, reaching))
    }

    /// An upper guess at the bytes of one row's answer, in any format.
    pub fn answer_bytes(&self) -> usize {
        self.model.answer_bytes(self.gives_reasons())
    }

    /// Scores the batches a span of rows at a time, so that memory does not grow with the answers. Each span's
    /// scores go to `write`, on several cores, and what that makes goes to `emit`, in the rows' order.
    pub fn score_in_spans<T: Send, E>(
        &self,
        batches: &[Batch],
        write: impl Fn(&Scores) -> T + Sync,
        mut emit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        if let [batch @ Batch { rows: 1, .. }] = batches {
            return emit(write(&self.score(batch, 0..1)));
        }
        let rows_per_span = (BYTES_PER_SPAN / self.answer_bytes()).max(1);
        let spans = batches.iter().flat_map(|batch| {
            (0..batch.rows)
                .step_by(rows_per_span)
                .map(move |start| (batch, start..batch.rows.min(start + rows_per_span)))
        });
        for at_once in &spans.chunks(SPANS_AT_ONCE) {
            let written = parallel::map(at_once.collect(), |(batch, rows)| write(&self.score(batch, rows)));
            written.into_iter().try_for_each(&mut emit)?;
        }
        Ok(())
    }

    pub fn score(&self, batch: &'a Batch, rows: Range<usize>) -> Scores<'a> {
        let each = self.model.target.probabilities();
        let mut probabilities = vec![0.0; rows.len() * each];
        let score_row = |(place, row): (usize, usize)| match batch.failure(row) {
            Some(refusal) => Err(refusal),
            None => Ok(self.score_row(batch, row, &mut probabilities[place * each..][..each])),
        };
        let scored = rows.clone().enumerate().map(score_row).collect();
        Scores { batch, rows, scored, probabilities, probabilities_per_row: each }
    }

    fn score_row(&self, batch: &Batch, row: usize, probabilities: &mut [f64]) -> Scored<'a> {
        let cells = batch.row(row);
        let mut verdict = self.model.predict(cells, probabilities);
        if let Some(least) = self.options.min_probability {
            let [negative, positive] = self.model.target.sides();
            verdict.predicted = Predicted::Class(if probabilities[positive] >= least { positive } else { negative });
        }
        let contributions = match self.outcome {
            Some(outcome) => Contribution::shortfalls(outcome, &self.factors, cells),
            None if self.options.explain => Contribution::all(self.model, cells, &verdict),
            None => Vec::new(),
        };
        let mut warnings = Vec::new();
        for (index, (feature, &value)) in self.model.features.iter().zip(cells).enumerate() {
            if !is_familiar(feature, value) {
                let warning = warning_for(feature, value, batch.unseen.get(&(row, index)));
                warnings.extend(warning.map(|warning| self.with_treatment(warning, index, value)));
            }
        }
        for (&(_, index), text) in batch.limits.range((row, 0)..(row + 1, 0)) {
            let field = &self.model.features[index].field;
            let message =
                format!("{} is {}, which counts as {}.", quoted(&field.name), quoted(text), field.spell(cells[index]));
            warnings.push(Warning::new(WarningCode::DetectionLimit, message));
        }
        Scored { verdict, contributions, warnings }
    }

    /// Adds what the model's policy does with the cell, if that is unknown to it.
    fn with_treatment(&self, mut warning: Warning, feature: usize, cell: f64) -> Warning {
        let treatment = match (self.model.unknown, self.model.card()) {
            (Some(UnknownPolicy::Average), Some(_)) => " It gets the column's average points.",
            (Some(UnknownPolicy::Riskiest), Some(_)) => " It gets the column's riskiest points.",
            (Some(UnknownPolicy::Average), None) => " It counts as an average value.",
            (Some(UnknownPolicy::Riskiest), None) => " It counts as the riskiest value.",
            (Some(UnknownPolicy::Refuse) | None, _) => return warning,
        };
        if self.unknown_cells.get_or_init(|| self.model.unknown_cells())[feature].contains(cell) {
            warning.message.push_str(treatment);
        }
        warning
    }
}

impl Scores<'_> {
    pub fn rows(&self) -> impl ExactSizeIterator<Item = ScoredRow<'_>> {
        let each = self.probabilities_per_row;
        let probabilities = (0..self.scored.len()).map(move |place| &self.probabilities[place * each..][..each]);
        let scored = self.scored.iter().zip(probabilities);
        self.rows.clone().zip(scored).map(|(row, (scored, probabilities))| ScoredRow {
            index: self.batch.first_row + row,
            id: self.batch.ids.get(row).map(Box::as_ref),
            answer: match scored {
                Ok(Scored { verdict, contributions, warnings }) => {
                    Ok(Answer { cells: self.batch.row(row), verdict: *verdict, probabilities, contributions, warnings })
                }
                Err(refusal) => Err(refusal),
            },
        })
    }
}

/// Whether training saw enough values like this one.
#[inline]
fn is_familiar(feature: &Feature, value: f64) -> bool {
    match feature.range {
        _ if value.is_nan() => feature.knows_blanks(),
        _ if !feature.knows_code(value) => false,
        Some(_) => !feature.is_far_out(value),
        None => value != UNSEEN || feature.field.is_number(),
    }
}

/// `unseen` is the text of a category that training never saw.
fn warning_for(feature: &Feature, value: f64, unseen: Option<&String>) -> Option<Warning> {
    let field = &feature.field;
    let how_often = |was_seen: bool| if was_seen { "seldom" } else { "never" };
    let (code, what) = match feature.range {
        _ if value.is_nan() => (
            WarningCode::UnexpectedMissing,
            format!("is missing, and {} was in training", how_often(feature.had_missing)),
        ),
        _ if !feature.knows_code(value) => {
            let often = how_often(feature.rare_specials.contains(&value));
            (WarningCode::UnseenSpecialValue, format!("is {}, a code that training {often} saw", field.spell(value)))
        }
        Some([least, _]) => {
            let side = if value < least { "below" } else { "above" };
            (WarningCode::OutOfRange, format!("is {}, far {side} all that training saw", field.spell(value)))
        }
        None => (WarningCode::UnseenCategory, format!("is {}, which training never saw", quoted(unseen?))),
    };
    Some(Warning::new(code, format!("{} {what}.", quoted(&field.name))))
}
