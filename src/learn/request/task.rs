//! The fields of a request that only some tasks have.

use super::settings::invalid;
use super::{Algorithm, Request, TaskKind};
use crate::diagnostics::Refusal;

impl Request {
    /// Refuses the fields that the task cannot have.
    pub(in crate::learn) fn check_task(&self) -> Result<(), Refusal> {
        use TaskKind::{Classification, Rate, Survival};
        let task = self.task.unwrap_or_default();
        if task != Classification && self.chosen_algorithm() != Algorithm::Additive {
            return Err(invalid("algorithm", format!("only additive takes task \"{task}\".")));
        }
        let fields: [(_, _, &[TaskKind]); 7] = [
            ("positive_class", self.positive_class.is_some(), &[Classification, Survival]),
            ("class_weights", self.class_weights.is_some(), &[Classification]),
            ("duration_column", self.duration_column.is_some(), &[Survival]),
            ("horizons", self.horizons.is_some(), &[Survival]),
            ("exposure_column", self.exposure_column.is_some(), &[Rate]),
            ("start_column", self.start_column.is_some(), &[Survival, Rate]),
            ("end_column", self.end_column.is_some(), &[Survival, Rate]),
        ];
        if let Some((field, _, tasks)) =
            fields.into_iter().find(|(_, is_given, tasks)| *is_given && !tasks.contains(&task))
        {
            let lack = if tasks[0] == Classification { " has no classes" } else { " does not take it" };
            return Err(invalid(
                field,
                format!("task \"{task}\"{lack}. Leave it out, or set task to \"{}\".", tasks[0]),
            ));
        }
        let has_one_column = self.duration_column.is_some() || self.exposure_column.is_some();
        match (has_one_column, self.start_column.is_some(), self.end_column.is_some()) {
            (_, false, false) | (false, true, true) => Ok(()),
            (true, ..) => {
                Err(invalid(self.exposure_field(), "give it, or `start_column` and `end_column`, but not both."))
            }
            (false, ..) => Err(invalid("start_column", "it and `end_column` go together.")),
        }
    }

    /// The column of the duration or the exposure, or that of the date on which it ends.
    pub(in crate::learn) fn exposure_end(&self) -> Option<&String> {
        self.duration_column.as_ref().or(self.exposure_column.as_ref()).or(self.end_column.as_ref())
    }

    /// The field that names it.
    pub(in crate::learn) fn exposure_field(&self) -> &'static str {
        match (&self.duration_column, &self.exposure_column) {
            (Some(_), _) => "duration_column",
            (None, Some(_)) => "exposure_column",
            (None, None) => "end_column",
        }
    }
}
