//! What was proven of a model, and the data and settings behind it.

use maud::{Markup, html};
use serde_json::{Value, json};

use crate::decimal::{format, round_to_digits};
use crate::diagnostics::listed;
use crate::learn::StopReason;
use crate::model::{Basis, Feature, Target};
use crate::record::{Measure, ModelEvaluation, ModelRecord, Proof, Source};

/// Discloses the ranges that this model's own training did not choose.
pub fn ranges(record: &ModelRecord) -> Markup {
    let request = &record.origin.request;
    let binned = request.bins.iter().flat_map(|bins| bins.keys()).map(String::as_str).collect::<Vec<_>>();
    html! {
        @if record.range_origin().were_edited {
            p { b { "A person edited this model's rule by hand, after training had chosen it." } }
        } @else if request.refit.is_some() {
            p { "This is a refit: its ranges are those of an earlier model, and only its points were fitted." }
        }
        @if !binned.is_empty() {
            p {
                b { "The ranges of " (listed(binned)) " were set by hand." }
                " The figures flatter the model if they were chosen by looking at the outcomes of these rows."
            }
        }
    }
}

pub fn proof(record: &ModelRecord) -> Markup {
    html! {
        section {
            h2 { "What was and was not proven" }
            @match &record.origin.proof {
                Some(proof) if proof.is_unverified => p {
                    "Nothing: the model's file states bounds, but has no checksum that covers them."
                },
                Some(proof) => (bounds(record, proof)),
                None if record.definition.basis == Basis::Edited => p {
                    "Nothing: the model was edited after training."
                },
                None if record.origin.trained_by != "0.1.0" => p {
                    "Nothing: the model was adjusted, so the bounds of its training do not speak of it."
                },
                None => p {
                    "Nothing is claimed: the version that trained this model kept its bounds only with the job."
                },
            }
            p {
                "No bound speaks of new rows. The figures on unseen rows are estimates, whose intervals assume that "
                "rows are independent and that new ones are like them. The points show association, and not cause."
            }
            @if record.origin.imported {
                p {
                    b {
                        "This model was imported. Its origin, its bounds and its stored figures are its sender's word."
                    }
                }
            }
        }
    }
}

fn bounds(record: &ModelRecord, proof: &Proof) -> Markup {
    let (measure, scale, sign, side) = match (proof.measure, &record.definition.target) {
        (Measure::Accuracy, _) => ("weighted accuracy", 100.0, "%", "higher"),
        (Measure::Loss, Target::Amount) => ("mean squared error", 1.0, "", "lower"),
        (Measure::Loss, Target::Binary { .. } | Target::Multiclass { .. }) => ("mean log-loss", 1.0, "", "lower"),
        (Measure::Loss, Target::Survival(_)) => ("mean log-loss, in Cox's partial likelihood,", 1.0, "", "lower"),
        (Measure::Loss, Target::Rate { .. }) => ("mean Poisson deviance", 1.0, "", "lower"),
    };
    // Rounding must not make the dual claim more than it does.
    let outward = if proof.measure == Measure::Accuracy { 1.0 + 5e-5 } else { 1.0 - 5e-5 };
    let spell = |bound: f64| format(round_to_digits(scale * bound, 5)) + sign;
    let dual = if proof.measure == Measure::Accuracy { (proof.dual * outward).min(1.0) } else { proof.dual * outward };
    let ending = match proof.stop_reason {
        StopReason::Converged => "Training ended by itself.",
        StopReason::Tolerance => "Training ended when its bounds came within the tolerance.",
        StopReason::TimeLimit => "The job ran out of time, and kept the best that it had found.",
        StopReason::Cancelled => "The job was cancelled, and kept the best that it had found.",
    };
    html! {
        p {
            (ending) " Its last search reached a " (measure) " of " b { (spell(proof.primal)) } " in training. "
            @if proof.proven_optimal {
                b { "The model is proven to be the best within what the bounds cover." }
            } @else if proof.dual == f64::from(proof.measure == Measure::Accuracy) {
                b { "Nothing bounds how much better another model could do." }
            } @else {
                "Within what the bounds cover, none is " (side) " than " b { (spell(dual)) } ". "
                b { "The model is not proven optimal." }
            }
        }
        p { (proof.covers) }
        @if !proof.candidates.is_empty() {
            h3 { "The " (proof.candidates.len()) " candidate conditions" }
            ul.candidates { @for candidate in &proof.candidates { li { bdi { (candidate) } } } }
        }
    }
}

pub fn settings(record: &ModelRecord, test: Option<&ModelEvaluation>) -> Markup {
    let ModelRecord { origin, definition, .. } = record;
    let mut request = json!(origin.request);
    request["algorithm"] = json!(origin.request.chosen_algorithm());
    // The card shows the labels and the grades, and the list below has the dataset.
    if let Some(fields) = request.as_object_mut() {
        fields.retain(|name, _| !["dataset_id", "labels", "grades"].contains(&name.as_str()));
    }
    let ids = [
        ("Model", Some(record.id.to_string())),
        ("Made from model", origin.parent_id.map(|id| id.to_string())),
        ("Job", origin.job_id.map(|id| id.to_string())),
        ("Training dataset", origin.request.dataset_id.map(|id| id.to_string())),
        ("Checksum", Some(record.checksum())),
    ];
    html! {
        section {
            h2 { "Data and settings" }
            dl {
                dt { "Training file" }
                dd { (file(&Source { sha256: origin.dataset_sha256.clone(), name: origin.dataset_name.clone() })) }
                @if let Some(test) = test { dt { "Test file" } dd { (file(&test.source)) } }
                dt { "Made" } dd { (record.created_at) ", from training by hyperplain " (origin.trained_by) }
                @for (name, id) in ids { @if let Some(id) = id { dt { (name) } dd { code { (id) } } } }
            }
            h3 { "The request" }
            p { "What it leaves out had that version's default." }
            dl {
                @for (name, value) in flattened(String::new(), request) {
                    dt { code { (name) } } dd { code { (value) } }
                }
            }
            @if !definition.features.is_empty() {
                h3 { "The columns, as training saw them" }
                div.wide { table {
                    thead { tr { @for title in ["column", "type", "values", "had gaps"] { th { (title) } } } }
                    tbody { @for feature in &definition.features { (column(feature)) } }
                } }
            }
        }
    }
}

fn file(source: &Source) -> Markup {
    html! { @if let Some(name) = &source.name { bdi { (name) } br; } small { "SHA-256 " } code { (source.sha256) } }
}

/// An object's members go by their paths.
fn flattened(path: String, value: Value) -> Vec<(String, String)> {
    let dot = if path.is_empty() { "" } else { "." };
    match value {
        Value::Object(members) if !path.contains('.') => {
            members.into_iter().flat_map(|(name, member)| flattened(format!("{path}{dot}{name}"), member)).collect()
        }
        Value::String(text) => vec![(path, text)],
        Value::Number(number) => vec![(
            path,
            number.as_u64().map_or_else(|| format(number.as_f64().unwrap_or_default()), |whole| whole.to_string()),
        )],
        other => vec![(path, other.to_string())],
    }
}

fn column(Feature { field, range, had_missing, .. }: &Feature) -> Markup {
    html! {
        tr {
            td { code { (field.name) } }
            td { (json!(field.kind).as_str().unwrap_or_default()) }
            td {
                @match range {
                    Some([least, most]) => { (field.spell(*least)) " to " (field.spell(*most)) },
                    None if field.is_number() => "none",
                    None => { (field.levels.len()) @if field.has_order() { " ordered" } " levels" },
                }
                @for (index, &code) in field.special_values.iter().enumerate() {
                    @if index == 0 { "; codes " } @else { ", " } (format(code))
                }
            }
            td { @if *had_missing { "yes" } @else { "no" } }
        }
    }
}
