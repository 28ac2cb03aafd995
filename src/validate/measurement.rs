//! Figures for any kind of target.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use super::amounts::{Errors, RegressionFigures};
use super::calibration::Calibration;
use super::calibration_line::{CalibrationData, CalibrationLine};
use super::figures::{Counts, Figures};
use super::grades::GradeFigures;
use super::rates::{Experience, RateFigures};
use super::screening::Screening;
use super::survival::{Cohort, SurvivalFigures};
use super::test_set::TestSet;
use crate::model::{Definition, Target};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected the figures of a classifier, a regression, a survival or a rate")]
#[expect(clippy::large_enum_variant, reason = "there are few, and most are of classes")]
pub enum Measured {
    Classes(Figures),
    Amount(RegressionFigures),
    Survival(SurvivalFigures),
    Rate(RateFigures),
}

/// One object with the fields of all kinds, since client generators cannot merge a `oneOf` into another object.
impl PartialSchema for Measured {
    fn schema() -> RefOr<Schema> {
        fn fields(schema: RefOr<Schema>) -> Vec<(String, RefOr<Schema>)> {
            match schema {
                RefOr::T(Schema::Object(object)) => object.properties.into_iter().collect(),
                RefOr::T(Schema::AllOf(parts)) => parts.items.into_iter().flat_map(fields).collect(),
                _ => Vec::new(),
            }
        }
        let kinds = [
            Figures::schema(),
            RegressionFigures::schema(),
            SurvivalFigures::schema(),
            RateFigures::schema(),
            Calibration::schema(),
            Screening::schema(),
            CalibrationLine::schema(),
        ];
        let about = "A regression has `rows`, `r2`, `mae`, `rmse`, `coverage` and `calibration`. A time to an \
            event has `rows`, and those from `events` to `curves`. A rate has `rows`, `calibration`, and those from \
            `exposure` to `dispersion`. A classifier has `rows`, \
            `calibration` and the others, and those from `score_auc` to `net_benefit` if it has two classes. Rows count by \
            their weights in every figure but the counts of rows. Intervals are of 95%. All but a time to an event, \
            which has them for each horizon, have those from `calibration_slope` on. A table without the target has \
            only `rows`, `positive_rate`, `mean_prediction` and `by_grade`.";
        let mean = "Only on a table without the target: the rows' mean risk, rate or amount.";
        let mean = ObjectBuilder::new().schema_type(Type::Number).description(Some(mean));
        let object = ObjectBuilder::new().description(Some(about)).required("rows").property("mean_prediction", mean);
        kinds.into_iter().flat_map(fields).fold(object, |object, (name, field)| object.property(name, field)).into()
    }
}

impl ToSchema for Measured {
    fn name() -> Cow<'static, str> {
        "Score".into()
    }
}

/// The running counts from which figures are worked out.
#[derive(Clone)]
pub enum Measurement {
    Classes(Counts),
    Amount(Errors),
    Survival(Cohort),
    Rate(Experience),
}

impl Measured {
    pub fn for_classes(&self) -> Option<&Figures> {
        if let Self::Classes(figures) = self { Some(figures) } else { None }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Classes(figures) => figures.rows,
            Self::Amount(figures) => figures.rows,
            Self::Survival(figures) => figures.rows,
            Self::Rate(figures) => figures.rows,
        }
    }

    /// The one figure by which a model is first judged, with its name after an article.
    pub fn headline(&self) -> Option<(&'static str, f64)> {
        match self {
            Self::Classes(Figures { screening: Some(screening), .. }) => Some(("an AUC", screening.score_auc?)),
            Self::Classes(figures) => Some(("an accuracy", figures.accuracy)),
            Self::Amount(figures) => Some(("an R²", figures.r2?)),
            Self::Survival(figures) => Some(("a C", figures.concordance?)),
            Self::Rate(figures) => Some(("a share of deviance explained", figures.deviance_explained?)),
        }
    }

    /// The API's name for that figure.
    pub fn headline_name(&self) -> &'static str {
        match self {
            Self::Classes(Figures { screening: Some(_), .. }) => "score_auc",
            Self::Classes(_) => "accuracy",
            Self::Amount(_) => "r2",
            Self::Survival(_) => "concordance",
            Self::Rate(_) => "deviance_explained",
        }
    }

    /// Without the curves, and the tables of calibration and of cut-offs.
    pub fn in_brief(mut self) -> Self {
        match &mut self {
            Self::Classes(Figures { calibration, screening, .. }) => {
                calibration.iter_mut().for_each(|own| own.calibration.clear());
                screening.iter_mut().for_each(|own| (own.by_cutoff, own.net_benefit) = Default::default());
            }
            Self::Amount(figures) => figures.calibration.clear(),
            Self::Rate(figures) => figures.calibration.clear(),
            Self::Survival(figures) => {
                figures.curves.clear();
                for own in &mut figures.by_horizon {
                    own.calibration.clear();
                    own.net_benefit.clear();
                    own.decision.iter_mut().for_each(|decision| decision.by_cutoff.clear());
                }
            }
        }
        self
    }

    pub fn for_amount(&self) -> Option<&RegressionFigures> {
        if let Self::Amount(figures) = self { Some(figures) } else { None }
    }

    pub fn for_survival(&self) -> Option<&SurvivalFigures> {
        if let Self::Survival(figures) = self { Some(figures) } else { None }
    }

    pub fn for_rate(&self) -> Option<&RateFigures> {
        if let Self::Rate(figures) = self { Some(figures) } else { None }
    }

    pub fn by_grade(&self) -> &[GradeFigures] {
        match self {
            Self::Classes(figures) => &figures.by_grade,
            Self::Survival(figures) => &figures.by_grade,
            Self::Rate(figures) => &figures.by_grade,
            Self::Amount(_) => &[],
        }
    }

    /// For a model whose grades are no longer those that were measured.
    pub fn forget_grades(&mut self) {
        match self {
            Self::Classes(figures) => figures.by_grade.clear(),
            Self::Survival(figures) => figures.by_grade.clear(),
            Self::Rate(figures) => figures.by_grade.clear(),
            Self::Amount(_) => {}
        }
    }

    /// How the model's cut-off flags rows, if it has one.
    pub fn screening(&self) -> Option<&Screening> {
        match self {
            Self::Classes(figures) => figures.screening.as_ref(),
            Self::Survival(figures) => figures.by_horizon.iter().find_map(|own| own.decision.as_ref()),
            Self::Amount(_) | Self::Rate(_) => None,
        }
    }
}

impl Measurement {
    pub fn empty(model: &Definition) -> Self {
        match model.target {
            Target::Binary { .. } | Target::Multiclass { .. } => Self::Classes(Counts::empty(model)),
            Target::Amount => Self::Amount(Errors::default()),
            Target::Survival(_) => Self::Survival(Cohort::empty(model)),
            Target::Rate { .. } => Self::Rate(Experience::empty(model)),
        }
    }

    /// One for each of `models`. All but the `chosen` one give only the one figure that `Size` has.
    pub fn by_size(models: &[Definition], chosen: usize) -> Vec<Self> {
        let empty = |(index, model)| match Self::empty(model) {
            Self::Classes(counts) if index != chosen => Self::Classes(counts.without_probabilities()),
            Self::Survival(cohort) if index != chosen => Self::Survival(cohort.without_rows()),
            whole => whole,
        };
        models.iter().enumerate().map(empty).collect()
    }

    pub fn new(model: &Definition, test: &TestSet) -> Self {
        let mut measurement = Self::empty(model);
        measurement.add(model, test);
        measurement
    }

    pub fn add(&mut self, model: &Definition, test: &TestSet) {
        match self {
            Self::Classes(counts) => counts.add(model, test),
            Self::Amount(errors) => errors.add(model, test),
            Self::Survival(cohort) => cohort.add(model, test),
            Self::Rate(experience) => experience.add(model, test),
        }
    }

    pub fn accuracy(&self) -> Option<f64> {
        if let Self::Classes(counts) = self { Some(counts.accuracy()) } else { None }
    }

    pub fn r2(&self) -> Option<f64> {
        if let Self::Amount(errors) = self { errors.r2() } else { None }
    }

    pub fn concordance(&self) -> Option<f64> {
        if let Self::Survival(cohort) = self { Some(cohort.concordance()?.value) } else { None }
    }

    pub fn deviance_explained(&self) -> Option<f64> {
        if let Self::Rate(experience) = self { experience.deviance_explained() } else { None }
    }

    /// One, or for a time to an event one for each horizon.
    pub fn calibration_data(&self) -> Vec<CalibrationData> {
        match self {
            Self::Classes(counts) => vec![counts.calibration_data()],
            Self::Amount(errors) => vec![errors.calibration_data()],
            Self::Survival(cohort) => cohort.calibration_data(),
            Self::Rate(experience) => vec![experience.calibration_data()],
        }
    }

    pub fn figures(&self) -> Measured {
        self.figures_with_dependence(1.0)
    }

    /// Where so many of the scored rows tell only as much as one independent row, because each row was scored several
    /// times or because the rows come in groups.
    pub fn figures_with_dependence(&self, repeats: f64) -> Measured {
        match self {
            Self::Classes(counts) => Measured::Classes(counts.figures(repeats)),
            Self::Amount(errors) => Measured::Amount(errors.figures(repeats)),
            Self::Survival(cohort) => Measured::Survival(cohort.figures(repeats)),
            Self::Rate(experience) => Measured::Rate(experience.figures(repeats)),
        }
    }
}
