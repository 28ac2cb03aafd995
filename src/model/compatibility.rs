//! What the callers of one model will find changed in another.

use itertools::Itertools;

use super::{Definition, Exposure, Survival, Target};
use crate::diagnostics::{Warning, WarningCode, listed, quoted};

impl Definition {
    /// For a model that takes the place of `before`.
    pub fn changes_from(&self, before: &Self) -> Vec<Warning> {
        [self.other_columns(before), self.other_classes(before), self.other_scale(before), self.other_decisions(before)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn other_columns(&self, before: &Self) -> Option<Warning> {
        let kinds: foldhash::HashMap<_, _> =
            before.features.iter().map(|feature| (&feature.field.name, feature.field.kind)).collect();
        let fields = self.features.iter().map(|feature| &feature.field);
        let others = fields.filter(|field| kinds.get(&field.name) != Some(&field.kind)).collect_vec();
        let message = format!(
            "The new model needs columns that the one before did not, or of another type: {}. A row without them is \
             refused.",
            listed(others.iter().map(|field| field.name.as_str()))
        );
        (!others.is_empty()).then(|| Warning::new(WarningCode::OtherColumns, message))
    }

    fn other_classes(&self, before: &Self) -> Option<Warning> {
        let describe = |model: &Self| match &model.target {
            Target::Binary { classes, positive } => {
                format!(
                    "{}, with {} as positive",
                    listed(classes.iter().map(String::as_str)),
                    quoted(&classes[*positive])
                )
            }
            Target::Multiclass { classes } => listed(classes.iter().map(String::as_str)),
            Target::Amount => "an amount".to_owned(),
            Target::Survival(Survival { event, duration, .. }) => {
                format!(
                    "the risk of {} by {}, in {}",
                    quoted(event),
                    model.target.probability_names().join(", "),
                    unit_of(duration)
                )
            }
            Target::Rate { exposure: Some(exposure) } => format!("a rate, with the exposure in {}", unit_of(exposure)),
            Target::Rate { exposure: None } => "a rate for each row".to_owned(),
        };
        let message =
            format!("The new model predicts {}. The one before predicted {}.", describe(self), describe(before));
        (self.classes() != before.classes() || describe(self) != describe(before))
            .then(|| Warning::new(WarningCode::OtherClasses, message))
    }

    fn other_scale(&self, before: &Self) -> Option<Warning> {
        let [new, old] = [self, before].map(|model| model.risk_card().and_then(|(_, table)| table.scaling));
        let message = "The new model's `scaling` is not that of the one before, so a score means another risk.";
        (new != old).then(|| Warning::new(WarningCode::OtherScale, message))
    }

    /// Callers act on the cut-off and on the grades' names.
    fn other_decisions(&self, before: &Self) -> Option<Warning> {
        let names = |model: &Self| model.grades.iter().map(|grade| grade.name.clone()).collect_vec();
        let message = if !before.grades.is_empty() && names(self) != names(before) {
            "The new model does not have the `grades` of the one before."
        } else if before.aim.is_some() && self.aim.is_none() {
            "The cut-off of the model before was set by a `decision`, and the new model has none."
        } else {
            return None;
        };
        Some(Warning::new(WarningCode::OtherDecisions, message))
    }
}

fn unit_of(exposure: &Exposure) -> String {
    if exposure.is_in_days { "days".to_owned() } else { format!("the unit of {}", quoted(&exposure.column)) }
}
