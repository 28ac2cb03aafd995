//! Whether a refit can be judged on unseen rows. Its ranges were chosen in an earlier training, which saw some rows.

use super::plan::Plan;
use crate::diagnostics::{Warning, WarningCode};
use crate::learn::evaluation::Evaluation;
use crate::model::Definition;
use crate::validate::{Evaluated, Metrics, Overlap};

/// The model that is refitted.
pub struct RefitParent<'a> {
    pub model: &'a Definition,
    /// Its own, or if it was edited, those that it had before.
    pub metrics: Option<&'a Metrics>,
    /// Whether the rows that the refit would be tested on are among those that chose the ranges.
    pub overlap: Overlap,
}

impl RefitParent<'_> {
    /// Takes the evaluation out of the plan unless its rows are new to the ranges, and shows the parent's instead.
    pub(super) fn drop_flattering_evaluation(self, plan: &mut Plan) {
        let earlier = self.metrics.and_then(|own| own.evaluation.as_ref().or(own.parent_evaluation.as_ref()));
        let earlier = earlier.map(|own| Evaluated::new(own.method, own.figures.clone().in_brief()));
        let cause = match (&plan.evaluation, &self.overlap) {
            (Evaluation::None, _) => return plan.parent_evaluation = earlier,
            (_, Overlap::None) => return,
            // Whoever names a test table vouches for it.
            (Evaluation::Dataset, Overlap::Unknown) => return plan.warnings.extend(self.overlap.warning()),
            (_, Overlap::Found(_)) => "The card's ranges were chosen on rows that the evaluation would test",
            (_, Overlap::Unknown) => {
                "The table on which the card's ranges were chosen is not at hand, and may hold the rows that the \
                 evaluation would test"
            }
        };
        let figure = earlier
            .as_ref()
            .and_then(|own| own.figures.headline())
            .map(|(name, value)| format!(" The model that chose the ranges had {name} of {value:.3} on unseen rows."));
        let message = format!(
            "{cause}. Such rows are not unseen, so the refit was fitted on all rows and has no evaluation.{} To judge \
             it, test it on a table of other rows. Or train anew with the ranges as `bins`.",
            figure.unwrap_or_default()
        );
        plan.warnings.push(Warning::new(WarningCode::RowsChoseRanges, message));
        plan.evaluation = Evaluation::None;
        plan.parent_evaluation = earlier;
    }
}
