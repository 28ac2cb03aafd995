//! What a refit takes over from the model that it starts from.

use std::collections::BTreeMap;

use super::ambiguity::unknown_direction;
use super::settings::invalid;
use super::{Algorithm, Decision, Params, Request, SpecialValues, TaskKind};
use crate::diagnostics::{Refusal, Warning, WarningCode, quoted};
use crate::model::{Band, Definition, Output, Scaling, Target, band_at, label_key};
use crate::table::Profile;

impl Request {
    /// Fills in what a refit leaves out, so that the stored request says all. `earlier` is the request behind `parent`.
    pub fn inheriting(mut self, parent: &Definition, earlier: &Self, columns: &[Profile]) -> Result<Self, Refusal> {
        let (algorithm, task) = (algorithm_of(parent, earlier), task_of(parent));
        self.check_refit(parent, algorithm)?;
        let has_column = |name: &str| columns.iter().any(|column| column.name == name.trim());
        let is_kept = |name: &str| parent.features.iter().any(|feature| feature.field.name == name.trim());
        // Settings for the dataset's other columns are idle. A name that it lacks stays, and is refused.
        let counts = |name: &str| is_kept(name) || !has_column(name);

        // A new direction must not rest on a class that the parent only guessed.
        let needs_a_class = self.directed_setting().filter(|_| self.positive_class.is_none());
        if let Some(setting) = needs_a_class.filter(|_| earlier.guesses_positive_class(&parent.target)) {
            return Err(unknown_direction(setting, &parent.target));
        }
        let mut params = self.params.take().unwrap_or_default();
        let earlier_params = earlier.params.clone().unwrap_or_default();
        params.max_points = params.max_points.or(earlier_params.max_points);
        if self.scaling.is_none() {
            params.objective = params.objective.or(earlier_params.objective);
        }
        self.weight_column = self.weight_column.or(earlier.weight_column.clone().filter(|name| has_column(name)));
        if self.weight_column.is_some() && self.weight_column == earlier.weight_column {
            self.weight_kind = self.weight_kind.or(earlier.weight_kind_of(parent));
        }
        self.unknown = self.unknown.or(parent.unknown.filter(|_| parent.refuses_unknown())).or(earlier.unknown);
        self.positive_class = self.positive_class.or(parent.target.risky_label().map(str::to_owned));
        self.inherit_times(&parent.target);
        self.inherit_labels(parent);
        if self.keeps_direction(parent) {
            // A recalibration bends the scale that was asked for, and a refit can meet that again.
            let asked_for = earlier.scaling.filter(|_| parent.recalibrated.is_some());
            self.scaling = self.scaling.or(asked_for).or(parent.risk_card().and_then(|(_, table)| table.scaling));
            self.grades = self.grades.or(Some(parent.grades.clone()).filter(|grades| !grades.is_empty()));
            if self.decision.is_none() && self.class_weights.is_none() {
                self.decision = earlier.decision.map(|decision| with_the_same_meaning(decision, parent, self.scaling));
                self.class_weights.clone_from(&earlier.class_weights);
            }
            let still_kept = |(name, _): &(String, _)| is_kept(name);
            params.monotone =
                params.monotone.or(earlier_params.monotone.map(|own| own.into_iter().filter(still_kept).collect()));
        }
        params.monotone.iter_mut().for_each(|by_column| by_column.retain(|name, _| counts(name)));
        params.monotone.take_if(|by_column| by_column.is_empty());
        if let Some(SpecialValues::ByColumn(by_column)) = &mut self.special_values {
            by_column.retain(|name, _| counts(name) || name.trim() == self.target.trim());
        }
        let given = self.ordered.into_iter().flatten().map(|(name, levels)| (name.trim().to_owned(), levels));
        let ordered: BTreeMap<_, _> = orders(parent).chain(given).filter(|(name, _)| counts(name)).collect();
        Ok(Self {
            algorithm: Some(algorithm),
            task: Some(task).filter(|task| *task != TaskKind::default()).or(self.task),
            params: Some(params).filter(|params| *params != Params::default()),
            ordered: Some(ordered).filter(|ordered| !ordered.is_empty()),
            ..self
        })
    }

    fn keeps_direction(&self, parent: &Definition) -> bool {
        self.positive_class.as_deref().map(label_key) == parent.target.risky_label().map(label_key)
    }

    /// A wording stays with the class that it was written for.
    fn inherit_labels(&mut self, parent: &Definition) {
        let mut labels = parent.labels.clone();
        labels.retain(|name, _| *name != parent.target_column || name == self.target.trim());
        for label in labels.values_mut().filter(|label| label.words_a_reason() && !self.keeps_direction(parent)) {
            label.reason_for = label.reason_for.take().or(parent.target.positive_label().map(str::to_owned));
        }
        self.labels = self.labels.take().or(Some(labels).filter(|labels| !labels.is_empty()));
    }

    /// The horizons, and the columns of the duration or the exposure.
    fn inherit_times(&mut self, target: &Target) {
        if let Target::Survival(survival) = target {
            self.horizons.get_or_insert_with(|| survival.horizons.clone());
        }
        let Some(exposure) = target.exposure().filter(|_| self.exposure_end().is_none()) else { return };
        let field = match (&exposure.start_column, target) {
            (Some(_), _) => &mut self.end_column,
            (None, Target::Survival(_)) => &mut self.duration_column,
            (None, _) => &mut self.exposure_column,
        };
        *field = Some(exposure.column.clone());
        self.start_column = self.start_column.take().or(exposure.start_column.clone());
    }

    fn check_refit(&self, parent: &Definition, algorithm: Algorithm) -> Result<(), Refusal> {
        if parent.card().is_none() {
            return Err(invalid("refit", "a hyperplane or a box has no ranges to keep. Train it anew."));
        }
        if parent.features.is_empty() {
            return Err(invalid("refit", "the model uses no column. Train it anew."));
        }
        if self.algorithm.is_some_and(|own| own != algorithm) {
            return Err(invalid("algorithm", "a refit keeps the kind of its card. Leave it out."));
        }
        if self.task.is_some_and(|task| task != task_of(parent)) {
            return Err(invalid("task", "a refit keeps the task of its card. Leave it out."));
        }
        let names = |names: &[String], name: &str| names.iter().any(|other| other.trim() == name);
        let is_barred = |name: &&String| {
            self.features.as_ref().is_some_and(|own| !names(own, name))
                || self.exclude.as_ref().is_some_and(|own| names(own, name))
        };
        match parent.features.iter().map(|feature| &feature.field.name).find(is_barred) {
            Some(name) => Err(invalid(
                "refit",
                format!(
                    "`features` or `exclude` leaves out {}, which the model uses. Drop it from its `characteristics`.",
                    quoted(name)
                ),
            )),
            None => Ok(()),
        }
    }

    /// Warns if a refit's positive class is not its parent's.
    pub(in crate::learn) fn not_inherited(&self, parent: &Definition) -> Option<Warning> {
        let message = "The positive class is not the parent's, so its `decision`, `class_weights`, `scaling`, \
            `grades` and `monotone` are not taken over. Give those that you want.";
        (!self.keeps_direction(parent)).then(|| Warning::new(WarningCode::NotInherited, message))
    }

    /// Warns if a refit has parameters of growth, which it cannot use.
    pub(in crate::learn) fn idle_params(&self) -> Option<Warning> {
        let params = self.params.clone().filter(|_| self.refit.is_some())?;
        let given = [
            ("max_terms", params.max_terms.is_some()),
            ("max_ranges", params.max_ranges.is_some()),
            ("max_neurons", params.max_neurons.is_some()),
            ("max_features", params.max_features.is_some()),
            ("max_output_weights", params.max_output_weights.is_some()),
            ("growth", params.growth.is_some()),
        ];
        let names: Vec<&str> = given.into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name).collect();
        let message = format!("A refit keeps every range, so it has no use for {}.", names.join(", "));
        (!names.is_empty()).then(|| Warning::new(WarningCode::UnusedParams, message))
    }
}

/// A score keeps its meaning only on the same scale. Without that, the refit cuts at the risk that the score had.
fn with_the_same_meaning(decision: Decision, parent: &Definition, scaling: Option<Scaling>) -> Decision {
    let risk = match parent.card().filter(|_| decision.score.is_some()).map(|card| &card.output) {
        Some(Output::Risk(table)) if scaling.is_none() || scaling != table.scaling => {
            Some(Band::risk_at(&table.bands, table.direction(), table.cutoff).probability())
        }
        Some(Output::Survival(table)) => table.cutoff.and_then(|cutoff| {
            let horizon = parent.target.horizon_index(cutoff.horizon)?;
            Some(table.bands[band_at(&table.bands, 1, cutoff.score)].probability(horizon))
        }),
        _ => None,
    };
    risk.map_or(decision, |risk| Decision {
        min_probability: Some(risk),
        horizon: decision.horizon,
        ..Decision::default()
    })
}

/// Both learners make cards for two classes, so there the request tells which did.
fn algorithm_of(parent: &Definition, earlier: &Request) -> Algorithm {
    match parent.card().map(|card| &card.output) {
        Some(Output::Shares(_) | Output::Amount(_) | Output::Survival(_) | Output::Rate(_)) => Algorithm::Additive,
        Some(Output::Risk(_)) if earlier.chosen_algorithm() == Algorithm::Additive => Algorithm::Additive,
        Some(Output::Risk(_) | Output::RiskByClass(_)) | None => Algorithm::Cpnet,
    }
}

fn task_of(parent: &Definition) -> TaskKind {
    match parent.target {
        Target::Binary { .. } | Target::Multiclass { .. } => TaskKind::Classification,
        Target::Amount => TaskKind::Regression,
        Target::Survival(_) => TaskKind::Survival,
        Target::Rate { .. } => TaskKind::Rate,
    }
}

fn orders(parent: &Definition) -> impl Iterator<Item = (String, Vec<String>)> {
    let fields = parent.features.iter().map(|feature| &feature.field).filter(|field| !field.ranks.is_empty());
    fields.map(|field| {
        (field.name.clone(), field.levels_in_order().into_iter().map(|level| field.levels[level].clone()).collect())
    })
}
