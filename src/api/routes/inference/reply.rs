//! Predictions as output tensors.

use axum::http::{HeaderName, HeaderValue, header};
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::request::InferenceRequest;
use super::tensor::TensorParameters;
use crate::api::drift_recorder::DriftRecorder;
use crate::api::response_writer::ResponseWriter;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Definition, Scorer, Scores, ScoringOptions, Target};
use crate::record::{ModelId, ModelRecord};
use crate::table::CheckedRows;
use crate::validate::Distribution;

/// With more probabilities than this, none are kept, and the rows are scored again when that tensor is written.
const MOST_KEPT_PROBABILITIES: usize = 1 << 20;
const VALUES_AT_ONCE: usize = 4096;

/// With the binary tensor extension: the length of the JSON that comes before the tensors.
pub const JSON_LENGTH: HeaderName = HeaderName::from_static("inference-header-content-length");

#[derive(Clone, Copy)]
pub enum Output {
    Label,
    Probabilities,
    Value,
    Interval,
}

impl Output {
    pub fn all(model: &Definition) -> [Self; 2] {
        match model.target {
            Target::Binary { .. } | Target::Multiclass { .. } => [Self::Label, Self::Probabilities],
            Target::Amount => [Self::Value, Self::Interval],
        }
    }

    /// This output's numbers for the scored rows.
    fn numbers(self, scores: &Scores) -> Vec<f64> {
        let answers = scores.rows().filter_map(|row| row.answer.ok());
        match self {
            Self::Label | Self::Probabilities => answers.flat_map(|answer| answer.probabilities).copied().collect(),
            Self::Value => {
                answers.filter_map(|answer| answer.verdict.estimate()).map(|estimate| estimate.value).collect()
            }
            Self::Interval => {
                answers.filter_map(|answer| answer.verdict.estimate()).flat_map(|estimate| estimate.interval).collect()
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Label => "label",
            Self::Probabilities => "probabilities",
            Self::Value => "value",
            Self::Interval => "interval",
        }
    }

    pub fn datatype(self) -> &'static str {
        match self {
            Self::Label => "BYTES",
            Self::Probabilities | Self::Value | Self::Interval => "FP64",
        }
    }

    pub fn shape(self, rows: i64, model: &Definition) -> Vec<i64> {
        match self {
            Self::Label | Self::Value => vec![rows],
            Self::Interval => vec![rows, 2],
            Self::Probabilities => vec![rows, model.classes().len() as i64],
        }
    }
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "documents what `write` writes; the tests hold replies to it")]
pub struct InferenceReply {
    model_name: String,
    /// The id of the model that answered.
    model_version: ModelId,
    id: String,
    parameters: ReplyParameters,
    outputs: Vec<OutputTensor>,
}

/// Some clients drop `model_version`, and all keep the parameters.
#[derive(Serialize, ToSchema)]
struct ReplyParameters {
    model_id: ModelId,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "as for `InferenceReply`")]
struct OutputTensor {
    name: String,
    datatype: String,
    shape: Vec<i64>,
    data: Option<Vec<serde_json::Value>>,
    parameters: Option<TensorParameters>,
}

type Sink<'a> = &'a mut dyn FnMut(Vec<u8>) -> Result<(), Refusal>;

/// The outputs for a request's rows.
struct Tensors<'a> {
    scorer: Scorer<'a>,
    rows: &'a CheckedRows<'a>,
    classes: Vec<u32>,
    /// None if there are too many to keep.
    probabilities: Option<Vec<f64>>,
}

pub fn write(
    name: &str,
    stored: &ModelRecord,
    recorder: DriftRecorder,
    request: &InferenceRequest,
    rows: &CheckedRows,
    response: &mut ResponseWriter,
) -> Result<(), Refusal> {
    let outputs = requested(request, &stored.definition)?;
    let tensors = Tensors::score(&stored.definition, rows, recorder, &mut response.drift_counts)?;
    let opening = format!(
        r#"{{"model_name":{},"model_version":"{}","id":{},"parameters":{},"outputs":["#,
        json!(name),
        stored.id,
        json!(request.id.as_deref().unwrap_or_default()),
        json!(ReplyParameters { model_id: stored.id }),
    );
    let write_json = |sink: Sink| {
        sink(opening.clone().into())?;
        for (index, &(output, is_binary)) in outputs.iter().enumerate() {
            sink(if index == 0 { "" } else { "," }.into())?;
            tensors.write_object(output, is_binary, sink)?;
        }
        sink("]}".into())
    };
    let in_binary = outputs.iter().filter(|(_, is_binary)| *is_binary).collect_vec();
    let media_type = if in_binary.is_empty() { "application/json" } else { "application/octet-stream" };
    response.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    if !in_binary.is_empty() {
        let mut length = 0;
        write_json(&mut |bytes| {
            length += bytes.len();
            Ok(())
        })?;
        response.headers.insert(JSON_LENGTH, length.into());
    }
    let sink: Sink = &mut |bytes| response.send(bytes);
    write_json(sink)?;
    in_binary.into_iter().try_for_each(|&(output, _)| tensors.write_values(output, true, sink))
}

impl<'a> Tensors<'a> {
    fn score(
        model: &'a Definition,
        rows: &'a CheckedRows<'a>,
        recorder: DriftRecorder,
        drift_counts: &mut Distribution,
    ) -> Result<Self, Refusal> {
        let scorer = Scorer::new(model, ScoringOptions::default())?;
        let keeps = rows.rows * model.classes().len() <= MOST_KEPT_PROBABILITIES;
        let mut classes = Vec::with_capacity(rows.rows);
        let mut probabilities = Vec::new();
        let outputs_of = |scores: &Scores| {
            let answers = scores
                .rows()
                .map(|row| row.answer.map(|answer| answer.verdict.class().unwrap_or(0) as u32).map_err(Refusal::clone));
            (
                answers.collect::<Result<Vec<_>, _>>(),
                if keeps { Output::Probabilities.numbers(scores) } else { Vec::new() },
                recorder.hits(scores),
            )
        };
        rows.for_each(|batches| {
            scorer.score_in_spans(batches, outputs_of, |(more_classes, more_probabilities, hits)| {
                recorder.record(drift_counts, hits);
                classes.extend(more_classes?);
                probabilities.extend(more_probabilities);
                Ok(())
            })
        })?;
        Ok(Self { scorer, rows, classes, probabilities: keeps.then_some(probabilities) })
    }

    fn labels(&self) -> impl Iterator<Item = &str> {
        self.classes.iter().map(|&class| self.scorer.model.classes()[class as usize].as_str())
    }

    fn write_object(&self, output: Output, is_binary: bool, sink: Sink) -> Result<(), Refusal> {
        let model = self.scorer.model;
        let shape = json!(output.shape(self.rows.rows as i64, model));
        sink(format!(r#"{{"name":"{}","datatype":"{}","shape":{shape},"#, output.name(), output.datatype()).into())?;
        if !is_binary {
            sink(r#""data":["#.into())?;
            self.write_values(output, false, sink)?;
            return sink("]}".into());
        }
        let size: usize = match output {
            Output::Label => self.labels().map(|label| 4 + label.len()).sum(),
            _ => 8 * output.shape(self.rows.rows as i64, model).iter().product::<i64>() as usize,
        };
        sink(format!(r#""parameters":{{"binary_data_size":{size}}}}}"#).into())
    }

    fn write_values(&self, output: Output, is_binary: bool, sink: Sink) -> Result<(), Refusal> {
        let mut is_first = true;
        let mut emit = |mut bytes: Vec<u8>| {
            if !is_binary && !bytes.is_empty() && std::mem::take(&mut is_first) {
                bytes.remove(0);
            }
            sink(bytes)
        };
        let numbers = |numbers: &[f64]| match is_binary {
            true => numbers.iter().flat_map(|number| number.to_le_bytes()).collect(),
            false => each_after_a_comma(numbers),
        };
        match (output, &self.probabilities) {
            (Output::Label, _) => {
                let label = |class: &String| match is_binary {
                    true => [&(class.len() as u32).to_le_bytes(), class.as_bytes()].concat(),
                    false => each_after_a_comma(&[class]),
                };
                let labels = self.scorer.model.classes().iter().map(label).collect_vec();
                let longest = labels.iter().map(Vec::len).max().unwrap_or(1);
                let mut spans = self.classes.chunks((16 * VALUES_AT_ONCE).div_ceil(longest));
                spans.try_for_each(|span| {
                    emit(span.iter().flat_map(|&class| &labels[class as usize]).copied().collect())
                })
            }
            (Output::Probabilities, Some(kept)) => kept.chunks(VALUES_AT_ONCE).map(numbers).try_for_each(emit),
            _ => {
                let write = |scores: &Scores| numbers(&output.numbers(scores));
                self.rows.for_each(|batches| self.scorer.score_in_spans(batches, write, &mut emit))
            }
        }
    }
}

fn each_after_a_comma(values: &[impl Serialize]) -> Vec<u8> {
    let mut json = Vec::new();
    for value in values {
        json.push(b',');
        serde_json::to_writer(&mut json, value).expect("plain data can be written to memory");
    }
    json
}

/// The outputs to send, each once, and whether in binary.
fn requested(request: &InferenceRequest, model: &Definition) -> Result<Vec<(Output, bool)>, Refusal> {
    let all_binary = request.parameters.and_then(|parameters| parameters.binary_data_output).unwrap_or(false);
    if request.outputs.is_empty() {
        return Ok(Output::all(model).map(|output| (output, all_binary)).into());
    }
    let named = request.outputs.iter().unique_by(|asked| &asked.name).map(|asked| {
        let output = Output::all(model).into_iter().find(|output| output.name() == asked.name);
        let output = output.ok_or_else(|| {
            Refusal::unknown(
                ErrorCode::InvalidParameter,
                "outputs",
                &asked.name,
                "outputs",
                Output::all(model).map(Output::name).into_iter(),
            )
        })?;
        Ok((output, asked.parameters.and_then(|parameters| parameters.binary_data).unwrap_or(all_binary)))
    });
    named.collect()
}
