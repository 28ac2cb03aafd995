//! A model's figures, as the API and the model file show them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::validate::{Evaluated, Figures, Measured, Method, Metrics, RegressionFigures, Size};

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Metrics)]
pub struct MetricsView {
    /// On the training rows. These figures flatter the model.
    train: MeasuredView,
    /// On rows that the model had not seen, if the job asked for that.
    evaluation: Option<EvaluatedView>,
    /// The models on the way, by rising size.
    by_size: Vec<SizeView>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected the figures of a classifier or of a regression")]
pub enum MeasuredView {
    Classes(FiguresView),
    Amount(RegressionView),
}

/// One object with the fields of both kinds, since client generators cannot merge a `oneOf` into another object.
impl PartialSchema for MeasuredView {
    fn schema() -> RefOr<Schema> {
        let kinds = [FiguresView::schema(), RegressionView::schema()];
        let fields = kinds.into_iter().flat_map(|kind| match kind {
            RefOr::T(Schema::Object(object)) => Vec::from_iter(object.properties),
            _ => Vec::new(),
        });
        let about = "A regression has `rows`, `r2`, `mae`, `rmse` and `coverage`, in which rows count by their weights. \
            A classifier has `rows` and the others. There a whole weight counts as so many rows, and other weights \
            count only in `weighted_accuracy`.";
        let object = ObjectBuilder::new().description(Some(about)).required("rows");
        fields.fold(object, |object, (name, field)| object.property(name, field)).into()
    }
}

impl ToSchema for MeasuredView {
    fn name() -> Cow<'static, str> {
        "Score".into()
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RegressionView {
    rows: usize,
    /// The share of the amounts' variance that the model explains. Null if they are all the same.
    r2: Option<f64>,
    mae: f64,
    rmse: f64,
    /// The share of the rows whose amount lies in its interval.
    coverage: f64,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct FiguresView {
    rows: usize,
    errors: usize,
    accuracy: f64,
    /// Wilson's 95% interval.
    accuracy_interval: [f64; 2],
    /// By row and class weights, if the job has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    weighted_accuracy: Option<f64>,
    /// The mean of the classes' recalls.
    balanced_accuracy: f64,
    /// Of the probabilities, and the mean of each class against the rest. Null if only one class occurs.
    auc: Option<f64>,
    log_loss: f64,
    /// A row for each true class and a column for each predicted one, in the order of `classes`.
    confusion: Vec<Vec<usize>>,
    /// The accuracy of always predicting the commonest class of these rows.
    majority_baseline: f64,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Evaluated)]
struct EvaluatedView {
    method: Method,
    #[serde(flatten)]
    figures: MeasuredView,
}

/// What one size of model achieves.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = SizePoint)]
struct SizeView {
    terms: usize,
    /// For classes.
    train_accuracy: Option<f64>,
    /// With folds, that of each fold's largest model of at most this size.
    evaluation_accuracy: Option<f64>,
    /// Whether this is the job's model.
    chosen: bool,
    /// For an amount.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    train_r2: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    evaluation_r2: Option<f64>,
}

impl From<Metrics> for MetricsView {
    fn from(metrics: Metrics) -> Self {
        Self {
            train: metrics.train.into(),
            evaluation: metrics.evaluation.map(Into::into),
            by_size: metrics.by_size.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<MetricsView> for Metrics {
    fn from(view: MetricsView) -> Self {
        Self {
            train: view.train.into(),
            evaluation: view.evaluation.map(Into::into),
            by_size: view.by_size.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<Measured> for MeasuredView {
    fn from(measured: Measured) -> Self {
        match measured {
            Measured::Classes(figures) => Self::Classes(figures.into()),
            Measured::Amount(RegressionFigures { rows, r2, mae, rmse, coverage }) => {
                Self::Amount(RegressionView { rows, r2, mae, rmse, coverage })
            }
        }
    }
}

impl From<MeasuredView> for Measured {
    fn from(view: MeasuredView) -> Self {
        match view {
            MeasuredView::Classes(figures) => Self::Classes(figures.into()),
            MeasuredView::Amount(RegressionView { rows, r2, mae, rmse, coverage }) => {
                Self::Amount(RegressionFigures { rows, r2, mae, rmse, coverage })
            }
        }
    }
}

impl From<Figures> for FiguresView {
    fn from(figures: Figures) -> Self {
        Self {
            rows: figures.rows,
            errors: figures.errors,
            accuracy: figures.accuracy,
            accuracy_interval: figures.accuracy_interval,
            weighted_accuracy: figures.weighted_accuracy,
            balanced_accuracy: figures.balanced_accuracy,
            auc: figures.auc,
            log_loss: figures.log_loss,
            confusion: figures.confusion,
            majority_baseline: figures.majority_baseline,
        }
    }
}

impl From<FiguresView> for Figures {
    fn from(view: FiguresView) -> Self {
        Self {
            rows: view.rows,
            errors: view.errors,
            accuracy: view.accuracy,
            accuracy_interval: view.accuracy_interval,
            weighted_accuracy: view.weighted_accuracy,
            balanced_accuracy: view.balanced_accuracy,
            auc: view.auc,
            log_loss: view.log_loss,
            confusion: view.confusion,
            majority_baseline: view.majority_baseline,
        }
    }
}

impl From<Evaluated> for EvaluatedView {
    fn from(evaluated: Evaluated) -> Self {
        Self { method: evaluated.method, figures: evaluated.figures.into() }
    }
}

impl From<EvaluatedView> for Evaluated {
    fn from(view: EvaluatedView) -> Self {
        Self { method: view.method, figures: view.figures.into() }
    }
}

impl From<Size> for SizeView {
    fn from(size: Size) -> Self {
        Self {
            terms: size.terms,
            train_accuracy: size.train_accuracy,
            evaluation_accuracy: size.evaluation_accuracy,
            chosen: size.chosen,
            train_r2: size.train_r2,
            evaluation_r2: size.evaluation_r2,
        }
    }
}

impl From<SizeView> for Size {
    fn from(view: SizeView) -> Self {
        Self {
            terms: view.terms,
            train_accuracy: view.train_accuracy,
            evaluation_accuracy: view.evaluation_accuracy,
            chosen: view.chosen,
            train_r2: view.train_r2,
            evaluation_r2: view.evaluation_r2,
        }
    }
}
