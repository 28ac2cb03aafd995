//! The figures that need no outcome: what a model says of some rows, such as this month's applicants.

use serde::Serialize;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::grades::GradeFigures;
use super::interval::Mean;
use super::measurement::Measured;
use super::test_set::TestSet;
use crate::model::{Definition, Grade};

/// A model's figures on a table, which may lack the target.
#[derive(Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "there are few, and most have outcomes")]
pub enum TableFigures {
    Labelled(Measured),
    Unlabelled(AnswerFigures),
}

#[derive(Serialize)]
pub struct AnswerFigures {
    pub rows: usize,
    /// If the model has a cut-off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive_rate: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive_rate_interval: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_prediction: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_grade: Vec<GradeFigures>,
    /// The mean of 1 for each flagged row, and of 0 for the others.
    #[serde(skip)]
    pub(super) flagged: Mean,
}

impl AnswerFigures {
    pub fn new(model: &Definition, rows: &TestSet) -> Self {
        let [mut flagged, mut predicted] = [Mean::default(); 2];
        let mut by_grade = vec![Mean::default(); model.grades.len()];
        let mut count = 0;
        rows.for_each_answer(model, |row, verdict, probabilities| {
            let size = rows.weights.sum(row);
            count += size.rows;
            model.flags(verdict).into_iter().for_each(|is_flagged| flagged.add(f64::from(is_flagged), size));
            let Some(prediction) = model.prediction(verdict, probabilities) else { return };
            predicted.add(prediction, size);
            if !by_grade.is_empty() {
                by_grade[Grade::index(&model.grades, prediction)].add(prediction, size);
            }
        });
        let value = |mean: Mean| Some(mean.value).filter(|_| mean.size.weight > 0.0);
        Self {
            rows: count,
            positive_rate: value(flagged),
            positive_rate_interval: flagged.share_interval(1.0),
            mean_prediction: value(predicted),
            by_grade: model.grades.iter().zip(by_grade).map(|(grade, own)| GradeFigures::new(grade, own)).collect(),
            flagged,
        }
    }
}

impl TableFigures {
    pub fn labelled(&self) -> Option<&Measured> {
        if let Self::Labelled(figures) = self { Some(figures) } else { None }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Labelled(figures) => figures.rows(),
            Self::Unlabelled(figures) => figures.rows,
        }
    }

    pub fn in_brief(self) -> Self {
        if let Self::Labelled(figures) = self { Self::Labelled(figures.in_brief()) } else { self }
    }

    pub fn by_grade(&self) -> &[GradeFigures] {
        match self {
            Self::Labelled(figures) => figures.by_grade(),
            Self::Unlabelled(figures) => &figures.by_grade,
        }
    }
}

/// The schema of [`Measured`] lists these fields too.
impl PartialSchema for TableFigures {
    fn schema() -> RefOr<Schema> {
        Measured::schema()
    }
}

impl ToSchema for TableFigures {
    fn name() -> std::borrow::Cow<'static, str> {
        Measured::name()
    }
}
