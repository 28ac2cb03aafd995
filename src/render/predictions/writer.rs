//! What every format of answers can do.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

use crate::model::{Answer, Predicted, Scores};

/// Only writes: all that it says of a row is in the [`Scores`].
pub trait Writer: Sync {
    /// What stands before the first row.
    fn begin(&self, output: &mut Vec<u8>);
    fn write(&self, scores: &Scores, output: &mut Vec<u8>);
    /// What stands after the last row.
    fn end(&self, output: &mut Vec<u8>);

    /// The text of these rows, in a buffer of its own.
    fn written(&self, scores: &Scores) -> Vec<u8> {
        let mut output = Vec::with_capacity(160 * scores.rows().len());
        self.write(scores, &mut output);
        output
    }
}

/// Writes `prefix` as it is, and then `value` as JSON.
pub(super) fn append(output: &mut Vec<u8>, prefix: &str, value: &(impl Serialize + ?Sized)) {
    output.extend_from_slice(prefix.as_bytes());
    serde_json::to_writer(output, value).expect("plain data can be written to memory");
}

/// The formatted label and probabilities of each distinct answer. A model has few, and formatting is slow.
#[derive(Default)]
pub(super) struct AnswerCache<T> {
    formatted: IndexMap<Vec<u64>, T, RandomState>,
    /// A buffer for the present answer's key.
    key: Vec<u64>,
}

impl<T> AnswerCache<T> {
    pub fn get_or_make(&mut self, answer: &Answer, make: impl FnOnce() -> T) -> &T {
        let predicted = match answer.verdict.predicted {
            Predicted::Class(class) => class as u64,
            Predicted::Amount(estimate) => estimate.value.to_bits(),
            Predicted::Rate(rate) => rate.to_bits(),
            Predicted::Survival { is_flagged } => u64::from(is_flagged == Some(true)),
        };
        self.key.clear();
        self.key.extend([predicted, answer.verdict.support as u64]);
        self.key.extend(answer.probabilities.iter().map(|probability| probability.to_bits()));
        let known = self.formatted.get_index_of(&self.key);
        let index = known.unwrap_or_else(|| self.formatted.insert_full(self.key.clone(), make()).0);
        &self.formatted[index]
    }
}
