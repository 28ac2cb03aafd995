//! Predict's reply as JSON.
//!
//! It is written by hand because a model has few distinct answers, and formatting each of them once
//! is several times quicker than serde is on every row.

use super::writer::{AnswerCache, Writer, append};
use crate::diagnostics::Warning;
use crate::model::{Answer, HorizonRisk, Predicted, Scorer, Scores};
use crate::render::reasons::Reason;

pub struct JsonWriter<'a> {
    scorer: &'a Scorer<'a>,
    cutoff: Option<i64>,
    model_id: &'a str,
    /// About the batch as a whole.
    warnings: &'a [Warning],
}

impl Writer for JsonWriter<'_> {
    fn begin(&self, output: &mut Vec<u8>) {
        output.extend_from_slice(b"{\"predictions\":[");
    }

    fn write(&self, scores: &Scores, output: &mut Vec<u8>) {
        let mut cache = AnswerCache::<Vec<u8>>::default();
        for row in scores.rows() {
            output.extend_from_slice(if row.index == 0 { b"{" } else { b",{" });
            match row.answer {
                Ok(answer) => {
                    output.extend_from_slice(cache.get_or_make(&answer, || self.shared_members(&answer)));
                    self.write_particular(&answer, output);
                }
                Err(refusal) => append(output, "\"error\":", refusal),
            }
            if let Some(id) = row.id {
                append(output, ",\"id\":", id);
            }
            output.push(b'}');
        }
    }

    fn end(&self, output: &mut Vec<u8>) {
        output.push(b']');
        if !self.warnings.is_empty() {
            append(output, ",\"warnings\":", self.warnings);
        }
        self.write_cutoff(output);
        append(output, ",\"model_id\":", self.model_id);
        output.push(b'}');
    }
}

impl<'a> JsonWriter<'a> {
    pub fn new(scorer: &'a Scorer<'a>, model_id: &'a str, warnings: &'a [Warning]) -> Self {
        Self { scorer, cutoff: scorer.cutoff(), model_id, warnings }
    }

    /// The members that many rows have in common.
    fn shared_members(&self, answer: &Answer) -> Vec<u8> {
        let mut members = Vec::with_capacity(128);
        let output = &mut members;
        let classes = self.scorer.model.classes();
        match answer.verdict.predicted {
            Predicted::Class(class) => {
                append(output, "\"label\":", &classes[class]);
                for (index, (class, probability)) in classes.iter().zip(answer.probabilities).enumerate() {
                    append(output, if index == 0 { ",\"probabilities\":{" } else { "," }, class);
                    append(output, ":", probability);
                }
                output.push(b'}');
            }
            Predicted::Amount(estimate) => {
                append(output, "\"value\":", &estimate.value);
                append(output, ",\"interval\":", &estimate.interval);
            }
            Predicted::Rate(rate) => append(output, "\"value\":", &rate),
            Predicted::Survival { is_flagged } => {
                append(
                    output,
                    "\"risks\":",
                    &HorizonRisk::all(self.scorer.model.target.horizons(), answer.probabilities),
                );
                is_flagged.iter().for_each(|is_flagged| append(output, ",\"flagged\":", is_flagged));
            }
        }
        if let Some(grade) = self.scorer.model.grade(answer.verdict, answer.probabilities) {
            append(output, ",\"grade\":", grade);
        }
        append(output, ",\"training_rows\":", &answer.verdict.support);
        self.write_cutoff(output);
        members
    }

    fn write_particular(&self, answer: &Answer, output: &mut Vec<u8>) {
        match answer.verdict.score {
            Some(whole) if whole as i64 as f64 == whole => append(output, ",\"score\":", &(whole as i64)),
            Some(score) => append(output, ",\"score\":", &score),
            None => {}
        }
        if self.scorer.gives_reasons() {
            append(output, ",\"reasons\":", &Reason::all(self.scorer.model, answer));
        }
        if !answer.warnings.is_empty() {
            append(output, ",\"warnings\":", answer.warnings);
        }
    }

    fn write_cutoff(&self, output: &mut Vec<u8>) {
        if let Some(cutoff) = self.cutoff {
            append(output, ",\"cutoff\":", &cutoff);
        }
    }
}
