//! A model with its origin, as one JSON document: what the API shows, exports and imports, and what `train` saves.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::checksum::{checksum, checksum_of_format_1};
use super::ids::ModelId;
use super::model::{ModelRecord, Origin};
use super::version::{invalid_definition, invalid_model, parse_definition};
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::learn::request::Algorithm;
use crate::learn::{Tags, check_naming};
use crate::model::{Card, Definition, FORMAT_VERSION, Rule};
use crate::table::ColumnType;

/// The fields that only repeat the definition and the request.
const SUMMARY: [&str; 6] = ["algorithm", "target", "classes", "positive_class", "features", "size"];
/// Those of them that an editor of the rule need not keep in step.
const OF_THE_RULE: [&str; 2] = ["features", "size"];

#[derive(Serialize, ToSchema)]
#[schema(as = Model)]
pub struct ModelFile {
    id: ModelId,
    /// The job's. An import may give another, and other tags.
    #[schema(required = false)]
    name: Option<String>,
    #[schema(required = false)]
    tags: BTreeMap<String, String>,
    algorithm: Algorithm,
    target: String,
    classes: Vec<String>,
    positive_class: Option<String>,
    /// Only the columns that the model uses.
    features: Vec<UsedColumn>,
    size: ModelSize,
    #[serde(flatten)]
    origin: Origin,
    #[schema(format = DateTime)]
    created_at: String,
    definition: Definition,
    /// Of the definition, the request, the figures, the proof and the warnings. An import that does not match it counts as edited.
    #[schema(required = false)]
    checksum: String,
}

/// What a file's checksum says.
#[derive(Clone, Copy, PartialEq)]
pub enum Integrity {
    Intact,
    Edited,
    /// The file has no checksum, like those of version 0.1.0.
    Unknown,
    /// Its rule and its figures are intact. The checksums of version 0.2.0 cover no more.
    Partial,
}

impl Integrity {
    fn has_intact_rule(self) -> bool {
        matches!(self, Self::Intact | Self::Partial)
    }
}

#[derive(Serialize, ToSchema)]
struct UsedColumn {
    name: String,
    #[serde(rename = "type")]
    kind: ColumnType,
}

#[derive(Serialize, ToSchema)]
struct ModelSize {
    /// additive: the columns. cpnet: one for each column at each boundary, and for each level that stands out.
    /// A hyperplane or boxes: one for each coefficient and each side.
    terms: usize,
    /// A card's ranges and groups of levels. Special values, missing values and the unknown are not counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    ranges: Option<usize>,
    /// A card's boundaries between ranges, and its groups of levels that stand out.
    #[serde(skip_serializing_if = "Option::is_none")]
    neurons: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    boxes: Option<usize>,
}

/// What a file says beside its definition and its summary.
#[derive(Deserialize)]
struct Heading {
    id: ModelId,
    created_at: String,
    name: Option<String>,
    tags: Option<Tags>,
    #[serde(flatten)]
    origin: Origin,
}

impl ModelRecord {
    pub fn checksum(&self) -> String {
        checksum(&json!(self.definition), &json!(self.origin))
    }
}

impl From<&ModelRecord> for ModelFile {
    fn from(record: &ModelRecord) -> Self {
        let model = &record.definition;
        let fields = model.features.iter().map(|feature| &feature.field);

        Self {
            checksum: record.checksum(),
            id: record.id,
            name: record.origin.request.name.clone(),
            tags: record.origin.request.tags.clone().unwrap_or_default(),
            algorithm: record.origin.request.chosen_algorithm(),
            target: model.target_column.clone(),
            classes: model.classes().to_vec(),
            positive_class: model.target.positive_label().map(str::to_owned),
            features: fields.map(|field| UsedColumn { name: field.name.clone(), kind: field.kind }).collect(),
            size: ModelSize {
                terms: record.terms(),
                ranges: model.card().map(Card::ranges),
                neurons: model.card().map(Card::neurons),
                boxes: if let Rule::Boxes(boxes) = &model.rule { Some(boxes.boxes.len()) } else { None },
            },
            origin: record.origin.clone(),
            created_at: record.created_at.clone(),
            definition: model.clone(),
        }
    }
}

impl ModelFile {
    /// Reads and checks a file of any released format. A model that was edited comes without its old figures.
    pub fn read(mut given: Value) -> Result<(ModelRecord, Integrity), Refusal> {
        let definition = given.as_object_mut().and_then(|fields| fields.shift_remove("definition"));
        let definition =
            definition.ok_or_else(|| invalid_model("The model cannot be read: missing field `definition`"))?;
        let is_of_an_older_format = definition["format_version"] != FORMAT_VERSION;
        let mut integrity = match given["checksum"].as_str() {
            None => Integrity::Unknown,
            Some(stated) if stated == checksum(&definition, &given) => Integrity::Intact,
            Some(stated) if is_of_an_older_format && stated == checksum_of_format_1(&definition, &given) => {
                Integrity::Partial
            }
            Some(_) => Integrity::Edited,
        };
        let mut definition = parse_definition(definition, true)?;
        let heading: Heading = serde_path_to_error::deserialize(&given)
            .map_err(|error| invalid_model(&format!("The model cannot be read: {error}")))?;
        let as_given = (integrity == Integrity::Unknown).then(|| json!(definition));
        if !integrity.has_intact_rule() {
            definition.complete().map_err(invalid_definition)?;
        }
        definition.check().map_err(invalid_definition)?;
        let needed_help = as_given.is_some_and(|as_given| as_given != json!(definition));
        let mut origin = heading.origin;
        // Earlier releases wrote the nil UUID for a model that was trained outside a server.
        origin.request.dataset_id.take_if(|id| id.is_nil());
        if given.get("name").is_some() {
            origin.request.name = heading.name;
        }
        if heading.tags.as_ref().is_some_and(|tags| *tags != origin.request.tags.clone().unwrap_or_default()) {
            origin.request.tags = heading.tags;
        }
        check_naming(origin.request.name.as_deref(), origin.request.tags.as_ref())?;
        let mut record = ModelRecord::recalled(heading.id, heading.created_at, definition, origin);
        if is_of_an_older_format {
            // Each format has its own way to count a model's size.
            given.as_object_mut().map(|fields| fields.shift_remove("size"));
        }
        let is_stale = check_other_fields(&given, &record, integrity)?;
        if needed_help || is_stale {
            integrity = Integrity::Edited;
        }
        match (integrity, &mut record.origin.proof) {
            (Integrity::Edited, _) => record.mark_as_edited(),
            (Integrity::Unknown | Integrity::Partial, Some(proof)) => proof.is_unverified = true,
            (Integrity::Intact | Integrity::Unknown | Integrity::Partial, _) => {}
        }
        record.origin.proof.take_if(|proof| proof.is_unverified && !proof.is_consistent());
        Ok((record, integrity))
    }
}

/// An edit of the summary must not pass for a change of the model. Returns whether it lags behind an edited rule.
fn check_other_fields(given: &Value, record: &ModelRecord, integrity: Integrity) -> Result<bool, Refusal> {
    let expected = serde_json::to_value(ModelFile::from(record)).map_err(|error| invalid_model(&error.to_string()))?;
    let mut is_stale = false;
    for (name, value) in given.as_object().into_iter().flatten() {
        let unknown = || Refusal::new(ErrorCode::UnknownField, format!("A model has no field {}.", quoted(name)));
        if expected.get(name).ok_or_else(unknown)? == value || !SUMMARY.contains(&name.as_str()) {
            continue;
        }
        if integrity.has_intact_rule() || !OF_THE_RULE.contains(&name.as_str()) {
            return Err(invalid_model(&format!("{name} does not match the definition")));
        }
        is_stale = true;
    }
    Ok(is_stale)
}
