//! What a refit takes over from the model that it starts from.

use std::collections::BTreeMap;

use super::request::{Algorithm, Params, Request, SpecialValues, TaskKind};
use super::settings::invalid;
use crate::diagnostics::{Refusal, Warning, quoted};
use crate::model::{Definition, Rule, class_of};
use crate::table::Profile;

impl Request {
    /// Fills in what a refit leaves out, so that the stored request says all. `earlier` is the request behind `parent`.
    pub fn inheriting(mut self, parent: &Definition, earlier: &Self, columns: &[Profile]) -> Result<Self, Refusal> {
        self.check_refit(parent)?;
        let has_column = |name: &str| columns.iter().any(|column| column.name == name.trim());
        let is_kept = |name: &str| parent.features.iter().any(|feature| feature.field.name == name.trim());
        // Settings for the dataset's other columns are idle. A name that it lacks stays, and is refused.
        let counts = |name: &str| is_kept(name) || !has_column(name);

        let mut params = self.params.take().unwrap_or_default();
        let earlier_params = earlier.params.clone().unwrap_or_default();
        params.max_points = params.max_points.or(earlier_params.max_points);
        if self.scaling.is_none() {
            params.objective = params.objective.or(earlier_params.objective);
        }
        self.weight_column = self.weight_column.or(earlier.weight_column.clone().filter(|name| has_column(name)));
        self.positive_class = self.positive_class.or(parent.positive_class.map(|class| parent.classes[class].clone()));
        if self.positive_class.as_ref().and_then(|label| class_of(&parent.classes, label)) == parent.positive_class {
            if self.decision.is_none() && self.class_weights.is_none() {
                self.decision = earlier.decision;
                self.class_weights.clone_from(&earlier.class_weights);
            }
            self.scaling = self.scaling.or(parent.rule.scale().map(|scale| scale.scaling));
            let still_kept = |(name, _): &(String, _)| is_kept(name);
            params.monotone =
                params.monotone.or(earlier_params.monotone.map(|own| own.into_iter().filter(still_kept).collect()));
        }
        params.monotone.iter_mut().for_each(|by_column| by_column.retain(|name, _| counts(name)));
        params.monotone.take_if(|by_column| by_column.is_empty());
        if let Some(SpecialValues::ByColumn(by_column)) = &mut self.special_values {
            by_column.retain(|name, _| counts(name));
        }
        let given = self.ordered.into_iter().flatten().map(|(name, levels)| (name.trim().to_owned(), levels));
        let ordered: BTreeMap<_, _> = orders(parent).chain(given).filter(|(name, _)| counts(name)).collect();
        Ok(Self {
            algorithm: Some(algorithm_of(parent)),
            task: parent.tariff().map(|_| TaskKind::Regression).or(self.task),
            params: Some(params).filter(|params| *params != Params::default()),
            ordered: Some(ordered).filter(|ordered| !ordered.is_empty()),
            ..self
        })
    }

    fn check_refit(&self, parent: &Definition) -> Result<(), Refusal> {
        if !parent.rule.is_card() {
            return Err(invalid("refit", "a hyperplane or a box has no lines to keep. Train it anew."));
        }
        if parent.features.is_empty() {
            return Err(invalid("refit", "the model has no line. Train it anew."));
        }
        if self.algorithm.is_some_and(|algorithm| algorithm != algorithm_of(parent)) {
            return Err(invalid("algorithm", "a refit keeps the kind of its card. Leave it out."));
        }
        if self.task.is_some() && self.is_regression() != parent.tariff().is_some() {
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
                    "`features` or `exclude` leaves out {}, which the model uses. Drop its lines in the model's file.",
                    quoted(name)
                ),
            )),
            None => Ok(()),
        }
    }

    /// For a refit whose positive class is not its parent's.
    pub(super) fn not_inherited(&self, parent: &Definition) -> Option<Warning> {
        let positive = self.positive_class.as_ref().and_then(|label| class_of(&parent.classes, label));
        let message = "The positive class is not the parent's, so its `decision`, `class_weights`, `scaling` and \
            `monotone` are not taken over. Give those that you want.";
        (positive != parent.positive_class).then(|| Warning::new("not_inherited", message))
    }

    /// For a refit that has parameters of growth.
    pub(super) fn idle_params(&self) -> Option<Warning> {
        let params = self.params.clone().filter(|_| self.refit.is_some())?;
        let given = [
            ("max_terms", params.max_terms.is_some()),
            ("max_neurons", params.max_neurons.is_some()),
            ("max_features", params.max_features.is_some()),
            ("max_output_weights", params.max_output_weights.is_some()),
            ("growth", params.growth.is_some()),
        ];
        let names: Vec<&str> = given.into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name).collect();
        let message = format!("A refit keeps every line, so it has no use for {}.", names.join(", "));
        (!names.is_empty()).then(|| Warning::new("unused_params", message))
    }
}

fn algorithm_of(parent: &Definition) -> Algorithm {
    if matches!(parent.rule, Rule::Additive(_)) { Algorithm::Additive } else { Algorithm::Cpnet }
}

fn orders(parent: &Definition) -> impl Iterator<Item = (String, Vec<String>)> {
    let fields = parent.features.iter().map(|feature| &feature.field).filter(|field| !field.ranks.is_empty());
    fields.map(|field| {
        (field.name.clone(), field.levels_in_order().into_iter().map(|level| field.levels[level].clone()).collect())
    })
}
