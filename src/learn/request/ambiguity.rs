//! Requests that could be read in two ways. A new one is refused, while one that was stored still runs as it would have.

use super::Request;
use super::column_labels::words_the_positive_class;
use super::labels::settled_positive;
use super::settings::invalid;
use crate::diagnostics::{Refusal, quoted};
use crate::model::{Target, UnknownPolicy};
use crate::validate::RowWeights;

impl Request {
    pub(in crate::learn) fn ambiguity(&self, target: &Target, weights: &RowWeights) -> Option<Refusal> {
        let has_repeats = matches!(weights, RowWeights::Counts(counts) if counts.iter().any(|count| *count > 1.0));
        if has_repeats && self.weight_kind.is_none() {
            return Some(invalid(
                "weight_kind",
                "the weights are whole numbers, which may mean two things. Give \"counts\" if each row stands for so \
                 many equal observations. Give \"sampling\" if each row is one observation, as with amounts or after \
                 undersampling.",
            ));
        }
        let setting = self.directed_setting()?;
        self.guesses_positive_class(target).then(|| unknown_direction(setting, target))
    }

    /// Whether the positive class is only the rarer one, and so may be the other one on the next table.
    pub(in crate::learn) fn guesses_positive_class(&self, target: &Target) -> bool {
        target.positive().is_some() && self.positive_class.is_none() && settled_positive(target.classes()).is_none()
    }

    /// A setting that would do the opposite with the other class as the positive one.
    pub(in crate::learn) fn directed_setting(&self) -> Option<&'static str> {
        let monotone = self.params.as_ref().and_then(|params| params.monotone.as_ref());
        let settings = [
            ("decision", self.decision.is_some()),
            ("scaling", self.scaling.is_some()),
            ("monotone", monotone.is_some_and(|by_column| !by_column.is_empty())),
            ("grades", self.grades.as_ref().is_some_and(|grades| !grades.is_empty())),
            ("labels", words_the_positive_class(self.labels.as_ref())),
            ("unknown", self.unknown == Some(UnknownPolicy::Riskiest)),
        ];
        settings.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| name)
    }
}

/// The target must have two classes.
pub(in crate::learn) fn unknown_direction(setting: &str, target: &Target) -> Refusal {
    let [one, other] = [0, 1].map(|class| quoted(&target.classes()[class]));
    let detail = format!(
        "`{setting}` speaks of the risk of one class, and the labels do not say which. Name {one} or {other}: the \
         outcome that you want to find."
    );
    invalid("positive_class", detail)
}
