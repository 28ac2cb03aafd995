//! A request to adjust a finished model, and its checks.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use uuid::Uuid;

use super::ambiguity::unknown_direction;
use super::column_labels::{LabelledColumns, words_the_positive_class};
use super::decision::{check_aim, check_grades, check_unknown};
use super::naming::check_naming;
use super::settings::invalid;
use super::{Algorithm, Decision, Request, Tags};
use crate::decimal::format;
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, listed, quoted};
use crate::model::{Aim, ColumnLabel, ColumnLabels, Definition, Grade, Recalibration, Rule, UnknownPolicy, label_key};

/// What to change in a model. What is left out stays as it is.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = AdjustRequest)]
pub struct Adjustment {
    /// The rows, with the target, on which shares and averages are taken. By default the training table, if it is
    /// still stored. `recalibrate` needs it.
    pub dataset_id: Option<Uuid>,
    pub decision: Option<Decision>,
    pub unknown: Option<UnknownPolicy>,
    pub recalibrate: Option<Recalibration>,
    /// They take the place of all the model's labels.
    #[schema(value_type = Option<std::collections::BTreeMap<String, ColumnLabel>>)]
    pub labels: Option<ColumnLabels>,
    /// They take the place of the model's grades. An empty list removes those.
    #[schema(max_items = 50)]
    pub grades: Option<Vec<Grade>>,
    /// Confirms the model's own. A `decision`, `grades`, a worded reason or the riskiest `unknown` needs it if neither
    /// the job nor the target's values settled the class.
    pub positive_class: Option<String>,
    #[schema(max_length = 200)]
    pub name: Option<String>,
    /// They take the place of all the model's tags.
    #[schema(value_type = Option<std::collections::BTreeMap<String, String>>)]
    pub tags: Option<Tags>,
}

/// The changes to a rule that an adjustment asks for.
#[derive(Clone, Copy)]
pub struct Changes {
    pub aim: Option<Aim>,
    /// That of the aim, for a time to an event.
    pub horizon: Option<f64>,
    /// Unless the model has it already.
    pub unknown: Option<UnknownPolicy>,
}

impl Adjustment {
    pub(in crate::learn) fn check(&self, model: &Definition, request: &Request) -> Result<Changes, Refusal> {
        if !self.touches_the_rule() && self.labels.is_none() && self.name.is_none() && self.tags.is_none() {
            let detail = "There is nothing to adjust. Give `decision`, `unknown`, `recalibrate`, `labels`, `grades`, \
                `name` or `tags`.";
            return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
        }
        check_naming(self.name.as_deref(), self.tags.as_ref())?;
        let kind = match model.rule {
            Rule::Card(_) => Algorithm::Additive,
            Rule::Linear(_) => Algorithm::Hyperplane,
            Rule::Boxes(_) => Algorithm::Hypercube,
        };
        let aim = self.decision.map(|decision| check_aim(decision, &model.target, kind)).transpose()?;
        if let (Some(Aim::Score(score)), Some(card)) = (aim, model.card()) {
            let [least, most] = card.score_range();
            if !(least..=most).contains(&score) {
                let [score, least, most] = [score, least, most].map(format);
                let detail = format!("{score} is no score of this card, whose scores run from {least} to {most}.");
                return Err(invalid("decision.score", detail));
            }
        }
        self.unknown.into_iter().try_for_each(|policy| check_unknown(policy, &model.target, kind))?;
        self.grades.iter().try_for_each(|grades| check_grades(grades, &model.target, kind))?;
        self.check_direction(model, request, aim)?;
        Ok(Changes {
            aim,
            horizon: self.decision.and_then(|decision| decision.horizon),
            unknown: self.unknown.filter(|policy| model.unknown != Some(*policy)),
        })
    }

    fn check_direction(&self, model: &Definition, request: &Request, aim: Option<Aim>) -> Result<(), Refusal> {
        if let Some(label) = &self.positive_class {
            if model.target.risky_label().map(label_key) == Some(label_key(label)) {
                return Ok(());
            }
            let detail =
                format!("the model's points do not count toward {}. Train or refit it for that.", quoted(label));
            return Err(invalid("positive_class", detail));
        }
        // A score is read off the card, which shows its direction.
        let settings = [
            ("decision", !matches!(aim, Some(Aim::Score(_)) | None)),
            ("unknown", self.unknown == Some(UnknownPolicy::Riskiest)),
            ("grades", self.grades.as_ref().is_some_and(|grades| !grades.is_empty())),
            ("labels", words_the_positive_class(self.labels.as_ref())),
        ];
        let setting = settings.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| name);
        match setting.filter(|_| request.guesses_positive_class(&model.target)) {
            Some(setting) => Err(unknown_direction(setting, &model.target)),
            None => Ok(()),
        }
    }

    /// Whether it may change the model's answers.
    pub fn touches_the_rule(&self) -> bool {
        self.decision.is_some() || self.unknown.is_some() || self.recalibrate.is_some() || self.grades.is_some()
    }

    /// Its labels as the model keeps them, if it has any, with warnings of those that the model has no use for.
    pub(in crate::learn) fn labels_for(
        &self,
        model: &Definition,
    ) -> Result<Option<(ColumnLabels, Vec<Warning>)>, Refusal> {
        let Some(given) = &self.labels else { return Ok(None) };
        let columns = LabelledColumns {
            features: &model.features.iter().map(|feature| feature.field.clone()).collect::<Vec<_>>(),
            target_column: &model.target_column,
            target: &model.target,
            target_codes: &model.target_special_values,
        };
        let (labels, warning) = columns.resolve(given)?;
        let others = given.keys().map(|name| name.trim()).filter(|name| !labels.contains_key(*name));
        let message = format!("The model does not use {}, so their labels are left out.", listed(others));
        let unused = (labels.len() < given.len()).then(|| Warning::new(WarningCode::UnusedLabels, message));
        Ok(Some((labels, warning.into_iter().chain(unused).collect())))
    }

    /// The model's request, as a refit of the adjusted model should inherit it.
    pub(in crate::learn) fn applied_to(&self, request: &Request) -> Request {
        Request {
            decision: self.decision.or(request.decision),
            // Both place the cut-off, so the new one takes the place of the old.
            class_weights: request.class_weights.clone().filter(|_| self.decision.is_none()),
            unknown: self.unknown.or(request.unknown),
            labels: self.labels.clone().or(request.labels.clone()),
            grades: self.grades.clone().or(request.grades.clone()),
            positive_class: request.positive_class.clone().or(self.positive_class.clone()),
            name: self.name.clone().or(request.name.clone()),
            tags: self.tags.clone().or(request.tags.clone()),
            ..request.clone()
        }
    }
}

impl Changes {
    /// Why they cannot be made without a table, if that is so.
    pub fn need_for_rows(self, model: &Definition) -> Option<&'static str> {
        match self.aim {
            Some(_) if model.card().is_none() => Some("A hyperplane's two chances are counted anew for its cut-off"),
            Some(aim) if aim.is_a_share() => Some("This `decision` is a share of some rows"),
            _ => (self.unknown == Some(UnknownPolicy::Average)).then_some("An average is taken over some rows"),
        }
    }
}
