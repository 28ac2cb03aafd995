//! A stored model's figures on some table: for all rows, by group, and against another model.

use serde::Serialize;
use utoipa::ToSchema;

use super::ids::ModelId;
use super::model::{ModelRecord, Source};
use crate::diagnostics::{Warning, WarningCode, quoted};
use crate::model::{Definition, label_key};
use crate::table::{TableSource, column_named};
use crate::validate::{
    AnswerFigures, Counts, Differences, GroupEvaluation, LineFigures, Measurement, RowGroup, TableFigures, TestSchema,
    TestSet, by_group, by_line, check_comparable, compare, describe_rows,
};

/// The memory that a comparison needs for each row: both models' losses and ranks.
const COMPARISON_BYTES: usize = 200;

/// A model that is to be scored on a table.
pub struct EvaluatedModel<'a> {
    pub record: &'a ModelRecord,
    /// If the table holds, or may hold, rows that the model has seen.
    pub overlap: Option<Warning>,
}

#[derive(Serialize, ToSchema)]
pub struct ModelEvaluation {
    model_id: ModelId,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(required, value_type = uuid::Uuid)]
    pub dataset_id: Option<uuid::Uuid>,
    /// If true, the model was trained on this very file, and these are training figures.
    pub is_training_data: bool,
    classes: Vec<String>,
    #[serde(flatten)]
    pub figures: TableFigures,
    /// For a card: the rows in each of its ranges.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_line: Vec<LineFigures>,
    /// The column that `groups` are of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_by: Option<String>,
    /// With `group_by`, by rising value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<GroupEvaluation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<RivalEvaluation>,
    /// For example, that the dataset holds training rows, or that the risks are too low.
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub source: Source,
    /// For the report.
    #[serde(skip)]
    pub description: Vec<RowGroup>,
}

/// The other model's figures, with the first one's weights. They speak of its own positive class.
#[derive(Serialize, ToSchema)]
pub struct RivalEvaluation {
    pub model_id: ModelId,
    pub name: Option<String>,
    is_training_data: bool,
    classes: Vec<String>,
    #[serde(flatten)]
    pub figures: TableFigures,
    /// Empty on a table without the target.
    pub differences: Differences,
    pub warnings: Vec<Warning>,
}

impl ModelRecord {
    /// How to read a table for this model, with the target and the weights of `lead`.
    pub(super) fn schema_beside<'a>(&'a self, lead: &'a Self) -> TestSchema<'a> {
        let own = self.test_schema();
        TestSchema { fields: own.fields, target_column: own.target_column, ..lead.test_schema() }
    }
}

impl EvaluatedModel<'_> {
    /// Its rows, its figures and its warnings.
    fn score<T: TableSource>(
        &self,
        table: &T,
        lead: &ModelRecord,
        has_outcomes: bool,
    ) -> Result<(TestSet<'static>, TableFigures, Vec<Warning>), T::Error> {
        let (model, schema) = (&self.record.definition, self.record.schema_beside(lead));
        let rows = match has_outcomes {
            true => TestSet::read(table, "dataset_id", schema)?,
            false => TestSet::read_without_outcomes(table, "dataset_id", schema)?,
        };
        let figures = match has_outcomes {
            true => TableFigures::Labelled(Measurement::new(model, &rows).figures()),
            false => TableFigures::Unlabelled(AnswerFigures::new(model, &rows)),
        };
        let warnings =
            self.overlap.clone().filter(|_| has_outcomes).into_iter().chain(rows.refused_rows(model, "rows"));
        Ok((rows, figures, warnings.collect()))
    }
}

impl ModelEvaluation {
    /// A generous guess at the bytes that [`Self::new`] takes.
    pub fn memory_needed(model: &Definition, rival: Option<&Definition>, has_groups: bool, rows: usize) -> u64 {
        let for_rival = rival.map_or(0, |other| Counts::memory_needed(other, rows) + (COMPARISON_BYTES * rows) as u64);
        Counts::memory_needed(model, rows) * if has_groups { 3 } else { 1 } + for_rival
    }

    /// `source` is the table's file.
    pub fn new<T: TableSource>(
        own: &EvaluatedModel,
        rival: Option<&EvaluatedModel>,
        (table, source): (&T, Source),
        group_by: Option<&str>,
    ) -> Result<Self, T::Error> {
        let (record, model) = (own.record, &own.record.definition);
        let group_column = group_by.map(|name| column_named(table.profiles(), "group_by", name)).transpose()?;
        rival.iter().try_for_each(|rival| check_comparable(model, &rival.record.definition))?;
        let has_outcomes = record.test_schema().finds_outcomes(table)?;
        let (rows, figures, mut warnings) = own.score(table, record, has_outcomes)?;
        let is_training_data = source.sha256 == record.origin.dataset_sha256;
        warnings
            .extend(figures.labelled().filter(|_| !is_training_data).and_then(|own| own.miscalibration("these rows")));
        if has_outcomes && record.origin.recalibrated_on.as_ref() == Some(&source.sha256) {
            let message = "The model was recalibrated on this very table, so its calibration and its grades look right \
                here by construction. Test those on later rows.";
            warnings.push(Warning::new(WarningCode::OverlappingRows, message));
        }
        if !has_outcomes {
            let target = quoted(&model.target_column);
            let message = format!("The table has no value of {target}, so it gets only the figures that need none.");
            warnings.push(Warning::new(WarningCode::RowsWithoutTarget, message));
        }
        let groups = |position: usize| {
            let all = TestSet::read_without_outcomes(table, "dataset_id", record.test_schema())?;
            Ok::<_, T::Error>(by_group(model, &all, has_outcomes.then_some(&rows), &table.column(position)?)?)
        };
        let against = |rival: &EvaluatedModel| {
            let other = &rival.record.definition;
            let (its_rows, figures, mut warnings) = rival.score(table, record, has_outcomes)?;
            let positive = |model: &Definition| model.target.positive_label().map(label_key);
            if positive(model) != positive(other) {
                let message =
                    "This model has the other positive class, so its sensitivity is the first one's specificity.";
                warnings.push(Warning::new(WarningCode::OtherPositiveClass, message));
            }
            Ok::<_, T::Error>(RivalEvaluation {
                model_id: rival.record.id,
                name: rival.record.origin.request.name.clone(),
                is_training_data: source.sha256 == rival.record.origin.dataset_sha256,
                classes: other.classes().to_vec(),
                figures: figures.in_brief(),
                differences: if has_outcomes {
                    compare([(model, &rows), (other, &its_rows)])
                } else {
                    Differences::default()
                },
                warnings,
            })
        };
        Ok(Self {
            model_id: record.id,
            dataset_id: None,
            is_training_data,
            classes: model.classes().to_vec(),
            figures,
            by_line: if has_outcomes { by_line(model, &rows) } else { Vec::new() },
            group_by: group_column.map(|position| table.profiles()[position].name.clone()),
            groups: group_column.map(groups).transpose()?,
            against: rival.map(against).transpose()?,
            description: describe_rows(model, &rows).into_iter().take(1).collect(),
            warnings,
            source,
        })
    }
}
