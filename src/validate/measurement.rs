//! Figures for either kind of target.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::amounts::{Errors, RegressionFigures};
use super::calibration::Calibration;
use super::figures::{Counts, Figures};
use super::screening::Screening;
use super::test_set::TestSet;
use crate::model::{Definition, Target};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected the figures of a classifier or of a regression")]
#[expect(clippy::large_enum_variant, reason = "there are few, and most are of classes")]
pub enum Measured {
    Classes(Figures),
    Amount(RegressionFigures),
}

/// One object with the fields of both kinds, since client generators cannot merge a `oneOf` into another object.
impl PartialSchema for Measured {
    fn schema() -> RefOr<Schema> {
        fn fields(schema: RefOr<Schema>) -> Vec<(String, RefOr<Schema>)> {
            match schema {
                RefOr::T(Schema::Object(object)) => object.properties.into_iter().collect(),
                RefOr::T(Schema::AllOf(parts)) => parts.items.into_iter().flat_map(fields).collect(),
                _ => Vec::new(),
            }
        }
        let kinds = [Figures::schema(), RegressionFigures::schema(), Calibration::schema(), Screening::schema()];
        let about = "A regression has `rows`, `r2`, `mae`, `rmse`, `coverage` and `calibration`. A classifier has \
            `rows`, `calibration` and the others, and those from `score_auc` on if it has two classes. Rows count by \
            their weights in every figure but `rows` and `errors`. Intervals are of 95%.";
        let object = ObjectBuilder::new().description(Some(about)).required("rows");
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
}

impl Measured {
    pub fn for_classes(&self) -> Option<&Figures> {
        if let Self::Classes(figures) = self { Some(figures) } else { None }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Classes(figures) => figures.rows,
            Self::Amount(figures) => figures.rows,
        }
    }

    /// The one figure by which a model is first judged, with its name.
    pub fn headline(&self) -> Option<(&'static str, f64)> {
        match self {
            Self::Classes(Figures { screening: Some(screening), .. }) => Some(("AUC", screening.score_auc?)),
            Self::Classes(figures) => Some(("accuracy", figures.accuracy)),
            Self::Amount(figures) => Some(("R²", figures.r2?)),
        }
    }

    /// Without the tables of calibration and of cut-offs.
    pub fn in_brief(mut self) -> Self {
        match &mut self {
            Self::Classes(Figures { calibration, screening, .. }) => {
                calibration.iter_mut().for_each(|own| own.calibration.clear());
                screening.iter_mut().for_each(|own| own.by_cutoff.clear());
            }
            Self::Amount(figures) => figures.calibration.clear(),
        }
        self
    }

    pub fn for_amount(&self) -> Option<&RegressionFigures> {
        if let Self::Amount(figures) = self { Some(figures) } else { None }
    }
}

impl Measurement {
    pub fn empty(model: &Definition) -> Self {
        match model.target {
            Target::Binary { .. } | Target::Multiclass { .. } => Self::Classes(Counts::empty(model)),
            Target::Amount => Self::Amount(Errors::default()),
        }
    }

    /// One for each of `models`. All but the `chosen` one give only their accuracy or R².
    pub fn by_size(models: &[Definition], chosen: usize) -> Vec<Self> {
        let empty = |(index, model)| match Self::empty(model) {
            Self::Classes(counts) if index != chosen => Self::Classes(counts.without_probabilities()),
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
        }
    }

    pub fn accuracy(&self) -> Option<f64> {
        if let Self::Classes(counts) = self { Some(counts.accuracy()) } else { None }
    }

    pub fn r2(&self) -> Option<f64> {
        if let Self::Amount(errors) = self { errors.r2() } else { None }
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
        }
    }
}
