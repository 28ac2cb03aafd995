//! The record of an adjusted model: what it keeps of its parent's origin.

use super::model::{ModelRecord, Origin};
use crate::diagnostics::WarningCode;
use crate::learn::{Adjusted, Adjustment, Effect, Parent, adjust};
use crate::table::TableSource;

/// Warnings that rest on the labels that the training rows got.
const OF_THE_TRAINING_ROWS: [WarningCode; 3] =
    [WarningCode::ConstantModel, WarningCode::ClassNeverPredicted, WarningCode::ImbalancedClasses];
/// Warnings that rest on the figures on unseen rows.
const OF_THE_EVALUATION: [WarningCode; 8] = [
    WarningCode::NoBetterThanMajority,
    WarningCode::NoBetterThanMean,
    WarningCode::NoBetterThanChance,
    WarningCode::DecisionMissed,
    WarningCode::OperatingPointDiffers,
    WarningCode::EvaluationRushed,
    WarningCode::EvaluationIncomplete,
    WarningCode::OverlappingRows,
];

impl ModelRecord {
    /// A new model with this one as its parent, and how its answers differ. `table` comes with its file's hash.
    pub fn adjusted<T: TableSource>(
        &self,
        adjustment: &Adjustment,
        table: Option<(&T, &str)>,
    ) -> Result<(Self, Effect), T::Error> {
        let origin = &self.origin;
        let parent = Parent { model: &self.definition, request: &origin.request, metrics: origin.metrics.as_ref() };
        let recalibrated_on = adjustment.recalibrate.and(table).map(|(_, sha256)| sha256.to_owned());
        let table = table.map(|(table, sha256)| (table, sha256 == origin.dataset_sha256));
        let Adjusted { model, request, metrics, effect, warnings } = adjust(parent, adjustment, table)?;
        let still_holds = |code: WarningCode| match code {
            _ if warnings.iter().any(|new| new.code == code) => code == WarningCode::AdjustedModel,
            // The adjusted model's own figures give it anew.
            WarningCode::Miscalibrated => false,
            WarningCode::UnusedLabels => adjustment.labels.is_none(),
            WarningCode::RefusedRows => model.refuses_unknown(),
            _ if OF_THE_TRAINING_ROWS.contains(&code) => !effect.moves_cutoff,
            _ => !OF_THE_EVALUATION.contains(&code) || effect == Effect::default(),
        };
        let kept = origin.warnings.iter().filter(|old| still_holds(old.code) && !warnings.contains(old));
        let origin = Origin {
            job_id: None,
            parent_id: Some(self.id),
            request,
            metrics,
            recalibrated_on: recalibrated_on.or_else(|| origin.recalibrated_on.clone()),
            proof: origin.proof.clone().filter(|_| effect.keeps_training_answers()),
            warnings: kept.chain(&warnings).cloned().collect(),
            ..origin.clone()
        };
        Ok((Self::new(model, origin), effect))
    }
}
