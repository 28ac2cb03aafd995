//! Predictions as output tensors.

use axum::http::{HeaderName, HeaderValue, header};
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::request::InferenceRequest;
use super::tensor::TensorParameters;
use crate::api::app::App;
use crate::api::model_cache::ServedModel;
use crate::api::response_writer::ResponseWriter;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Definition, Scorer, Scores, ScoringOptions, Target};
use crate::record::ModelId;
use crate::table::CheckedRows;
use crate::validate::Distribution;

/// With the binary tensor extension: the length of the JSON that comes before the tensors.
pub const JSON_LENGTH: HeaderName = HeaderName::from_static("inference-header-content-length");

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Output {
    Label,
    Probabilities,
    Value,
    Interval,
    Risks,
    Score,
    /// 1 or 0.
    Flagged,
    Grade,
}

impl Output {
    pub fn all(model: &Definition) -> Vec<Self> {
        let outputs = match model.target {
            Target::Binary { .. } | Target::Multiclass { .. } => vec![Self::Label, Self::Probabilities],
            Target::Amount => vec![Self::Value, Self::Interval],
            Target::Survival(_) => {
                [Self::Risks, Self::Score].into_iter().chain(model.horizon_cutoff().map(|_| Self::Flagged)).collect()
            }
            Target::Rate { .. } => vec![Self::Value, Self::Score],
        };
        outputs.into_iter().chain(model.grades.first().map(|_| Self::Grade)).collect()
    }

    /// This output's texts for the scored rows, if it has any.
    fn texts<'a>(self, model: &'a Definition, scores: &'a Scores) -> impl Iterator<Item = &'a String> {
        scores.rows().filter_map(|row| row.answer.ok()).filter_map(move |answer| match self {
            Self::Grade => model.grade(answer.verdict, answer.probabilities),
            _ => Some(&model.classes()[answer.verdict.class()?]),
        })
    }

    /// This output's numbers for the scored rows.
    fn numbers(self, scores: &Scores) -> Vec<f64> {
        let answers = scores.rows().filter_map(|row| row.answer.ok());
        match self {
            Self::Label | Self::Grade | Self::Probabilities | Self::Risks => {
                answers.flat_map(|answer| answer.probabilities).copied().collect()
            }
            Self::Value => answers.filter_map(|answer| answer.verdict.value()).collect(),
            Self::Score => answers.filter_map(|answer| answer.verdict.score).collect(),
            Self::Flagged => answers.filter_map(|answer| answer.verdict.is_flagged()).map(f64::from).collect(),
            Self::Interval => {
                answers.filter_map(|answer| answer.verdict.estimate()).flat_map(|estimate| estimate.interval).collect()
            }
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn datatype(self) -> &'static str {
        match self {
            Self::Label | Self::Grade => "BYTES",
            Self::Probabilities | Self::Value | Self::Interval | Self::Risks | Self::Score | Self::Flagged => "FP64",
        }
    }

    pub fn shape(self, rows: i64, model: &Definition) -> Vec<i64> {
        match self {
            Self::Label | Self::Grade | Self::Value | Self::Score | Self::Flagged => vec![rows],
            Self::Interval => vec![rows, 2],
            Self::Probabilities | Self::Risks => vec![rows, model.target.probabilities() as i64],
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

/// The outputs for a request's rows. None is kept in memory: the rows are scored again as each is written.
struct Tensors<'a> {
    scorer: Scorer<'a>,
    rows: &'a CheckedRows<'a>,
    /// The sizes of the outputs `label` and `grade` in binary.
    text_bytes: [usize; 2],
}

pub fn write(
    app: &App,
    name: &str,
    stored: &ServedModel,
    request: &InferenceRequest,
    rows: &CheckedRows,
    response: &mut ResponseWriter,
) -> Result<(), Refusal> {
    let outputs = requested(request, &stored.definition)?;
    let tensors = Tensors::score(app, stored, rows, &mut response.drift_counts)?;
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
        app: &App,
        stored: &'a ServedModel,
        rows: &'a CheckedRows<'a>,
        drift_counts: &mut Distribution,
    ) -> Result<Self, Refusal> {
        let model = &stored.definition;
        let scorer = Scorer::new(model, ScoringOptions::default())?;
        let mut text_bytes = [0; 2];
        let summarize = |scores: &Scores| {
            let failure = scores.rows().find_map(|row| row.answer.err().cloned());
            let size = |output: Output| output.texts(model, scores).map(|text| 4 + text.len()).sum::<usize>();
            let bytes = [Output::Label, Output::Grade].map(size);
            (failure, bytes, app.drift_hits(stored, scores))
        };
        rows.for_each(|batches| {
            scorer.score_in_spans(batches, summarize, |(failure, bytes, hits)| {
                drift_counts.add_hits(&stored.slots, &hits);
                text_bytes = [text_bytes[0] + bytes[0], text_bytes[1] + bytes[1]];
                failure.map_or(Ok(()), Err)
            })
        })?;
        Ok(Self { scorer, rows, text_bytes })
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
        let size = match output {
            Output::Label => self.text_bytes[0],
            Output::Grade => self.text_bytes[1],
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
        let model = self.scorer.model;
        let with_length = |label: &String| [&(label.len() as u32).to_le_bytes(), label.as_bytes()].concat();
        let write = |scores: &Scores| match (output, is_binary) {
            (Output::Label | Output::Grade, true) => output.texts(model, scores).flat_map(with_length).collect(),
            (Output::Label | Output::Grade, false) => each_after_a_comma(output.texts(model, scores)),
            (_, true) => output.numbers(scores).into_iter().flat_map(f64::to_le_bytes).collect(),
            (_, false) => each_after_a_comma(output.numbers(scores)),
        };
        self.rows.for_each(|batches| self.scorer.score_in_spans(batches, write, &mut emit))
    }
}

fn each_after_a_comma(values: impl IntoIterator<Item: Serialize>) -> Vec<u8> {
    let mut json = Vec::new();
    for value in values {
        json.push(b',');
        serde_json::to_writer(&mut json, &value).expect("plain data can be written to memory");
    }
    json
}

/// The outputs to send, each once, and whether in binary.
fn requested(request: &InferenceRequest, model: &Definition) -> Result<Vec<(Output, bool)>, Refusal> {
    let all_binary = request.parameters.and_then(|parameters| parameters.binary_data_output).unwrap_or(false);
    if request.outputs.is_empty() {
        return Ok(Output::all(model).into_iter().map(|output| (output, all_binary)).collect());
    }
    let named = request.outputs.iter().unique_by(|asked| &asked.name).map(|asked| {
        let output = Output::all(model).into_iter().find(|output| output.name() == asked.name);
        let output = output.ok_or_else(|| {
            Refusal::unknown(
                ErrorCode::InvalidParameter,
                "outputs",
                &asked.name,
                "outputs",
                Output::all(model).into_iter().map(Output::name),
            )
        })?;
        Ok((output, asked.parameters.and_then(|parameters| parameters.binary_data).unwrap_or(all_binary)))
    });
    named.collect()
}
