//! Which of a table's columns is the target, which the weight, and which are learned from.

use itertools::Itertools;

use super::Request;
use super::settings::invalid;
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, listed, quoted};
use crate::model::Definition;
use crate::table::{ColumnType, Profile, column_named};

/// The dataset's columns that a request names.
pub struct Roles {
    pub target: usize,
    pub weight: Option<usize>,
    /// The column of the duration or the exposure, or the dates at its start and its end.
    pub exposure_start: Option<usize>,
    pub exposure_end: Option<usize>,
    /// The evaluation's group or time column.
    pub split_column: Option<usize>,
    pub features: Vec<usize>,
    pub warnings: Vec<Warning>,
}

impl Roles {
    /// A refit learns from the columns of its `parent`, whatever they hold.
    pub fn assign(request: &Request, parent: Option<&Definition>, columns: &[Profile]) -> Result<Self, Refusal> {
        let all_named = |field, names: &Option<Vec<String>>| {
            names.iter().flatten().map(|name| column_named(columns, field, name)).collect::<Result<Vec<_>, _>>()
        };
        let target = column_named(columns, "target", &request.target)?;
        let named =
            |field: &str, name: Option<&String>| name.map(|name| column_named(columns, field, name)).transpose();
        let weight = named("weight_column", request.weight_column.as_ref())?;
        let exposure_start = named("start_column", request.start_column.as_ref())?;
        let exposure_end = named(request.exposure_field(), request.exposure_end())?;
        let split_column = split_column(request, columns)?;
        let kept = parent.map(|parent| parent.features.iter().map(|feature| feature.field.name.clone()).collect());
        let (asking, asked) = if kept.is_some() { ("refit", &kept) } else { ("features", &request.features) };
        let asked = all_named(asking, asked)?;
        let excluded = all_named("exclude", &request.exclude)?;
        if request.features.is_some() && request.exclude.is_some() {
            return Err(invalid("exclude", "give `features` or `exclude`, not both."));
        }
        if weight == Some(target) {
            return Err(invalid("weight_column", "the target cannot weight its own rows."));
        }
        if split_column == Some(target) {
            return Err(invalid(
                "evaluation",
                "the target cannot part the rows, since training would miss some of its values.",
            ));
        }
        if !([Some(target), weight, exposure_start, exposure_end].into_iter().flatten()).all_unique() {
            let detail = "the time at risk needs columns of its own, which are neither the target nor the weight.";
            return Err(invalid(request.exposure_field(), detail));
        }
        let has_a_role = |column: &usize| [Some(target), weight, exposure_start, exposure_end].contains(&Some(*column));
        if let Some(&column) = asked.iter().find(|column| has_a_role(column)) {
            return Err(invalid(
                asking,
                format!(
                    "{} is the target, the weight or the time at risk, so it cannot be learned from.",
                    quoted(&columns[column].name)
                ),
            ));
        }
        if kept.is_some() {
            return Ok(Self {
                target,
                weight,
                exposure_start,
                exposure_end,
                split_column,
                features: asked,
                warnings: Vec::new(),
            });
        }
        let required = request
            .params
            .iter()
            .flat_map(|params| params.required.iter().flatten())
            .chain(request.bins.iter().flat_map(|bins| bins.keys()))
            .map(|name| name.trim())
            .collect_vec();
        let is_asked = |column: usize| asked.contains(&column) || required.contains(&columns[column].name.as_str());
        let offered = (0..columns.len()).filter(|column| !has_a_role(column) && !excluded.contains(column));
        let offered = offered.filter(|column| request.features.is_none() || asked.contains(column)).collect_vec();

        let why_unused = |column: usize| match &columns[column] {
            profile if profile.constant => Some("constant"),
            _ if is_asked(column) => None,
            _ if Some(column) == split_column => Some("parts the rows for the evaluation"),
            profile if profile.kind == ColumnType::Text => Some("identifiers or free text"),
            // A lone column that counts the rows is more likely a plain number.
            profile if profile.identifier && offered.len() > 1 => Some("row numbers or identifiers"),
            _ => None,
        };
        let features = offered.iter().copied().filter(|&column| why_unused(column).is_none()).collect_vec();
        let unused = offered
            .iter()
            .filter_map(|&column| Some((why_unused(column)?, columns[column].name.as_str())))
            .into_group_map();
        let unused = unused.into_iter().sorted().map(|(why, names)| format!("{} ({why})", listed(names))).join("; ");
        if features.is_empty() {
            let detail = match unused.as_str() {
                "" => "No column is left to learn from, beside the target.".to_owned(),
                _ => format!(
                    "No column can be learned from: {unused}. \
                     Add a column that varies, or name one that is not constant in `features`."
                ),
            };
            return Err(Refusal::new(ErrorCode::NoUsableColumn, detail));
        }
        let message = format!("Not learned from: {unused}. To use one that is not constant, name it in `features`.");
        Ok(Self {
            target,
            weight,
            exposure_start,
            exposure_end,
            split_column,
            features,
            warnings: Vec::from_iter((!unused.is_empty()).then(|| Warning::new(WarningCode::UnusedColumns, message))),
        })
    }

    /// The target and the time at risk.
    pub fn outcomes(&self) -> impl Iterator<Item = usize> {
        [self.target].into_iter().chain(self.exposure_start).chain(self.exposure_end)
    }
}

fn split_column(request: &Request, columns: &[Profile]) -> Result<Option<usize>, Refusal> {
    match request.evaluation.as_ref().map(|asked| (&asked.group_column, &asked.time_column)) {
        Some((Some(_), Some(_))) => Err(invalid("evaluation", "give `group_column` or `time_column`, not both.")),
        Some((Some(name), None)) => column_named(columns, "evaluation.group_column", name).map(Some),
        Some((None, Some(name))) => column_named(columns, "evaluation.time_column", name).map(Some),
        _ => Ok(None),
    }
}
