//! Whether a job's model may take the place of a live one. The verdict is stored, so a new field needs a default.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ids::ModelId;
use super::model::ModelRecord;
use crate::decimal::{format, round_to_digits};
use crate::diagnostics::{Warning, WarningCode, counted, quoted};
use crate::learn::TestedRows;
use crate::learn::request::PromoteRequest;
use crate::table::TableSource;
use crate::validate::{Differences, Evaluated, Measured, Measurement, Method, TestSet, compare};

/// Equal models may differ by so much, since their sums are added in another order.
const ROUNDING: f64 = 1e-12;

/// What came of a job's `promote`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Promotion {
    pub alias: String,
    /// Whether the alias was moved to the job's model.
    pub promoted: bool,
    pub reason: PromotionReason,
    /// The reason, for people.
    pub detail: String,
    /// The model that the alias had.
    pub live_model_id: Option<ModelId>,
    #[schema(inline)]
    pub comparison: Option<Comparison>,
    /// What the alias's callers would find changed, and whether the live model may have seen the tested rows.
    pub warnings: Vec<Warning>,
}

/// The first two promote. `other_answers`: the model has another target, classes, scale or grades, or lacks the live
/// one's `decision`. `not_compared`: the evaluation or the live model gave no figure. `alias_moved`: someone moved the
/// alias during the comparison.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PromotionReason {
    FirstModel,
    NoWorse,
    Worse,
    ConstantModel,
    OtherColumns,
    OtherAnswers,
    NotCompared,
    AliasMoved,
    Cancelled,
    NoModel,
}

/// Both models on the rows that the job's evaluation tested.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Comparison {
    /// `score_auc` or `concordance`, where more is better. Or `log_loss`, `mse` or `deviance`, where less is.
    pub figure: String,
    pub rows: usize,
    /// The new model's. With folds it is that of their models.
    pub new: f64,
    pub live: f64,
    /// The paired 95% interval of the new less the live one. Folds have none.
    pub difference_interval: Option<[f64; 2]>,
}

/// The model that an alias points to.
pub struct LiveModel<'a> {
    pub record: &'a ModelRecord,
    /// The comparison with it, or why there is none.
    pub comparison: Result<Comparison, String>,
    pub has_seen_the_rows: bool,
}

/// The figure by which models are compared, with its name in the API.
fn merit(figures: &Measured) -> Option<(&'static str, f64)> {
    match figures {
        Measured::Classes(own) => match &own.screening {
            Some(screening) => Some(("score_auc", screening.score_auc?)),
            None => Some(("log_loss", own.log_loss)),
        },
        Measured::Amount(own) => Some(("mse", own.rmse * own.rmse)),
        Measured::Survival(own) => Some(("concordance", own.concordance?)),
        Measured::Rate(own) => Some(("deviance", own.deviance?)),
    }
}

impl Comparison {
    /// How much better the new model is.
    fn gain(&self) -> f64 {
        if ["score_auc", "concordance"].contains(&self.figure.as_str()) {
            self.new - self.live
        } else {
            self.live - self.new
        }
    }
}

impl ModelRecord {
    /// `table` is the one that this model's evaluation tested, and `rows` says which of its rows, unless all.
    /// None if the evaluation or the rows give no figure.
    pub fn compared_with<T: TableSource>(
        &self,
        live: &Self,
        table: &T,
        rows: Option<&TestedRows>,
    ) -> Result<Option<Comparison>, T::Error> {
        let evaluated = self.origin.metrics.as_ref().and_then(|metrics| metrics.evaluation.as_ref());
        let Some(Evaluated { method, figures, .. }) = evaluated else { return Ok(None) };
        let read = |model: &Self| {
            let all = TestSet::read(table, "promote", model.schema_beside(self))?;
            Ok::<_, T::Error>(rows.map(|rows| all.restricted_to(&rows.source_rows, &rows.weights)).unwrap_or(all))
        };
        let its_rows = read(live)?;
        let its_figures = Measurement::new(&live.definition, &its_rows).figures();
        let Some(((figure, new), (_, its_own))) = merit(figures).zip(merit(&its_figures)) else { return Ok(None) };
        let Differences { score_auc, log_loss, mse, concordance, deviance, .. } = match method {
            Method::Folds => Differences::default(),
            Method::Holdout | Method::Dataset => {
                compare([(&self.definition, &read(self)?), (&live.definition, &its_rows)])
            }
        };
        let difference_interval =
            score_auc.or(log_loss).or(mse).or(concordance).or(deviance).and_then(|own| own.interval);
        Ok(Some(Comparison {
            figure: figure.to_owned(),
            rows: its_figures.rows(),
            new,
            live: its_own,
            difference_interval,
        }))
    }

    /// What the callers of `live` would find changed.
    pub fn changes_from(&self, live: &Self) -> Vec<Warning> {
        let [new, old] = [self, live].map(|model| &model.definition.target_column);
        let message =
            format!("The new model's target is {}, and that of the one before is {}.", quoted(new), quoted(old));
        let other_target = (new != old).then(|| Warning::new(WarningCode::OtherClasses, message));
        self.definition.changes_from(&live.definition).into_iter().chain(other_target).collect()
    }
}

impl Promotion {
    /// For a job that compared nothing.
    pub fn new(asked: &PromoteRequest, reason: PromotionReason, detail: impl Into<String>) -> Self {
        Self {
            alias: asked.alias.clone(),
            promoted: matches!(reason, PromotionReason::FirstModel | PromotionReason::NoWorse),
            reason,
            detail: detail.into(),
            live_model_id: None,
            comparison: None,
            warnings: Vec::new(),
        }
    }

    pub fn decide(asked: &PromoteRequest, new: &ModelRecord, live: Option<LiveModel>) -> Self {
        let mut warnings = live.iter().flat_map(|live| new.changes_from(live.record)).collect::<Vec<_>>();
        let is_constant = new.definition.features.is_empty()
            || new.origin.warnings.iter().any(|warning| warning.code == WarningCode::ConstantModel);
        let change =
            |is_of_columns: bool| warnings.iter().find(|own| (own.code == WarningCode::OtherColumns) == is_of_columns);
        let (reason, detail) = match (live.as_ref().map(|live| &live.comparison), change(false), change(true)) {
            _ if is_constant => {
                (PromotionReason::ConstantModel, "The new model gives every row the same answer.".to_owned())
            }
            (None, ..) => {
                (PromotionReason::FirstModel, "The alias had no model, so there was none to compare with.".to_owned())
            }
            (_, Some(change), _) => (PromotionReason::OtherAnswers, change.message.clone()),
            (Some(Err(cause)), ..) => {
                (PromotionReason::NotCompared, format!("The models could not be compared. {cause}"))
            }
            (Some(Ok(own)), ..) if own.gain() < -ROUNDING * own.live.abs() => {
                (PromotionReason::Worse, finding(own, "worse"))
            }
            (_, _, Some(change)) if !asked.allow_other_columns => (
                PromotionReason::OtherColumns,
                format!("{} Set `allow_other_columns` once its callers send them.", change.message),
            ),
            (Some(Ok(own)), ..) => (PromotionReason::NoWorse, finding(own, "no worse")),
        };
        let Some(live) = live else { return Self::new(asked, reason, detail) };
        let message = "The live model was trained on some of the tested rows, which favours it. To test on later rows \
            only, give the evaluation a `time_column` or a table of its own.";
        warnings.extend(live.has_seen_the_rows.then(|| Warning::new(WarningCode::OverlappingRows, message)));
        Self {
            live_model_id: Some(live.record.id),
            comparison: live.comparison.ok(),
            warnings,
            ..Self::new(asked, reason, detail)
        }
    }

    /// Takes back a promotion that has not been made.
    pub fn declined(self, reason: PromotionReason, detail: &str) -> Self {
        Self { promoted: false, reason, detail: detail.to_owned(), ..self }
    }
}

fn finding(comparison: &Comparison, verdict: &str) -> String {
    // As few digits as tell the two apart.
    let rounded = |digits: u32| [comparison.new, comparison.live].map(|own| round_to_digits(own, digits));
    let [new, live] = (4..=12).map(rounded).find(|[new, live]| new != live).unwrap_or(rounded(4)).map(format);
    let rows = counted(comparison.rows, "held-out row");
    format!(
        "On {rows} the new model is {verdict}: its `{}` is {new}, and the live model's is {live}.",
        comparison.figure
    )
}
