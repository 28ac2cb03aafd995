//! A model's figures, as the API and the model file show them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::validate::{
    Calibration, CalibrationBand, ChosenColumn, Evaluated, Figures, Fold, LineFigures, Measured, Method, Metrics,
    RegressionFigures, Screening, Size,
};

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Metrics)]
pub struct MetricsView {
    /// On the training rows. These figures flatter the model.
    train: MeasuredView,
    /// On rows that the model had not seen, if the job asked for that.
    evaluation: Option<EvaluatedView>,
    /// The models on the way, by rising size.
    by_size: Vec<SizeView>,
    /// For a card: the training rows in each of its ranges.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    by_line: Vec<LineFigures>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected the figures of a classifier or of a regression")]
#[expect(clippy::large_enum_variant, reason = "there are few, and most are of classes")]
pub enum MeasuredView {
    Classes(ClassifierView),
    Amount(RegressionView),
}

/// One object with the fields of both kinds, since client generators cannot merge a `oneOf` into another object.
impl PartialSchema for MeasuredView {
    fn schema() -> RefOr<Schema> {
        let kinds = [FiguresView::schema(), RegressionView::schema(), Calibration::schema(), Screening::schema()];
        let fields = kinds.into_iter().flat_map(|kind| match kind {
            RefOr::T(Schema::Object(object)) => Vec::from_iter(object.properties),
            _ => Vec::new(),
        });
        let about = "A regression has `rows`, `r2`, `mae`, `rmse`, `coverage` and `calibration`, in which rows count \
            by their weights. A classifier has `rows`, `calibration` and the others, and those from `score_auc` on if \
            it has two classes. There a whole weight counts as so many rows, and other weights count only in \
            `weighted_accuracy`. Intervals are of 95%.";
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
    mae_interval: Option<[f64; 2]>,
    rmse_interval: Option<[f64; 2]>,
    coverage_interval: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    calibration: Vec<CalibrationBand>,
}

#[derive(Serialize, Deserialize)]
pub struct ClassifierView {
    #[serde(flatten)]
    figures: FiguresView,
    #[serde(flatten)]
    calibration: Option<Calibration>,
    #[serde(flatten)]
    screening: Option<Screening>,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct FiguresView {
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
    /// Each fold's own figures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    folds: Vec<FoldView>,
    /// With folds: the columns that their models use, from the most often chosen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    chosen_columns: Vec<ChosenColumn>,
}

/// The model that was trained without one fold, on that fold.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Fold)]
struct FoldView {
    repeat: usize,
    fold: usize,
    terms: usize,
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
            by_line: metrics.by_line,
        }
    }
}

impl From<MetricsView> for Metrics {
    fn from(view: MetricsView) -> Self {
        Self {
            train: view.train.into(),
            evaluation: view.evaluation.map(Into::into),
            by_size: view.by_size.into_iter().map(Into::into).collect(),
            by_line: view.by_line,
        }
    }
}

impl From<Measured> for MeasuredView {
    fn from(measured: Measured) -> Self {
        match measured {
            Measured::Classes(figures) => Self::Classes(figures.into()),
            Measured::Amount(figures) => Self::Amount(figures.into()),
        }
    }
}

impl From<MeasuredView> for Measured {
    fn from(view: MeasuredView) -> Self {
        match view {
            MeasuredView::Classes(figures) => Self::Classes(figures.into()),
            MeasuredView::Amount(view) => Self::Amount(view.into()),
        }
    }
}

impl From<RegressionFigures> for RegressionView {
    fn from(figures: RegressionFigures) -> Self {
        Self {
            rows: figures.rows,
            r2: figures.r2,
            mae: figures.mae,
            rmse: figures.rmse,
            coverage: figures.coverage,
            mae_interval: figures.mae_interval,
            rmse_interval: figures.rmse_interval,
            coverage_interval: figures.coverage_interval,
            calibration: figures.calibration,
        }
    }
}

impl From<RegressionView> for RegressionFigures {
    fn from(view: RegressionView) -> Self {
        Self {
            rows: view.rows,
            r2: view.r2,
            mae: view.mae,
            rmse: view.rmse,
            coverage: view.coverage,
            mae_interval: view.mae_interval,
            rmse_interval: view.rmse_interval,
            coverage_interval: view.coverage_interval,
            calibration: view.calibration,
        }
    }
}

impl From<Figures> for ClassifierView {
    fn from(figures: Figures) -> Self {
        let view = FiguresView {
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
        };
        Self { figures: view, calibration: figures.calibration, screening: figures.screening }
    }
}

impl From<ClassifierView> for Figures {
    fn from(ClassifierView { figures: view, calibration, screening }: ClassifierView) -> Self {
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
            calibration,
            screening,
        }
    }
}

impl From<Evaluated> for EvaluatedView {
    fn from(evaluated: Evaluated) -> Self {
        let fold = |Fold { repeat, fold, terms, figures }| FoldView { repeat, fold, terms, figures: figures.into() };
        Self {
            method: evaluated.method,
            figures: evaluated.figures.into(),
            folds: evaluated.folds.into_iter().map(fold).collect(),
            chosen_columns: evaluated.chosen_columns,
        }
    }
}

impl From<EvaluatedView> for Evaluated {
    fn from(view: EvaluatedView) -> Self {
        let fold = |FoldView { repeat, fold, terms, figures }| Fold { repeat, fold, terms, figures: figures.into() };
        Self {
            method: view.method,
            figures: view.figures.into(),
            folds: view.folds.into_iter().map(fold).collect(),
            chosen_columns: view.chosen_columns,
        }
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
