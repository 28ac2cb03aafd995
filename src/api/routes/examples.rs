//! The OpenAPI document's examples, which follow one small table from upload to prediction.

use serde_json::{Value, json};

const DATASET: &str = "01936f6e-8a3c-7d21-9a55-3f1c2b7e4d10";
const JOB: &str = "01936f6e-9b10-7c44-8e02-6a9d0c5f1b22";
const MODEL: &str = "01936f6e-9c77-7f03-b1c8-0d2e4a6b8c34";

pub const CSV: &str = "temperature,cough,outcome\n36.5,no,well\n39.5,yes,ill\n37.1,yes,well\n38.9,no,ill\n";

pub const RULES: &str = "Predict outcome = ill when the points add up to 1 or more.
Otherwise predict outcome = well.

  column       value       points
  temperature  under 38         0
               38 or more      +1
               unknown          0

  total  chance of ill  in training
      0            17%       0 of 2
      1            83%       2 of 2

Take one row from each part. A blank or a value that is not listed is unknown.
";

pub fn dataset() -> Value {
    let levels = |first, second| json!([{"value": first, "rows": 2}, {"value": second, "rows": 2}]);
    json!({
        "id": DATASET,
        "created_at": "2026-01-15T09:30:00.000Z",
        "name": "fever",
        "tags": {},
        "rows": 4,
        "columns": [
            {"name": "temperature", "type": "number", "missing": 0, "constant": false, "min": 36.5, "max": 39.5},
            {
                "name": "cough",
                "type": "category",
                "missing": 0,
                "constant": false,
                "levels": 2,
                "commonest": levels("no", "yes"),
            },
            {
                "name": "outcome",
                "type": "category",
                "missing": 0,
                "constant": false,
                "levels": 2,
                "commonest": levels("ill", "well"),
            },
        ],
        "warnings": [],
        "dialect": {"format": "csv", "delimiter": ",", "header": true, "encoding": "UTF-8"},
        "sha256": crate::table::sha256(CSV.as_bytes()),
    })
}

pub fn request() -> Value {
    json!({"dataset_id": DATASET, "target": "outcome", "positive_class": "ill", "params": {"max_terms": 4}})
}

pub fn job() -> Value {
    let bounds = json!({"primal": 0.75, "dual": 1.0, "gap": 0.25, "primal_errors": 1.0, "dual_errors": 0.0});
    json!({
        "id": JOB,
        "status": "running",
        "stop_reason": null,
        "model_id": null,
        "error": null,
        "warnings": [],
        "progress": {
            "elapsed_s": 0.002,
            "search": 3,
            "step": 1,
            "scope": "output",
            "best_accuracy": 0.5,
            "bounds": bounds,
            "proven_optimal": false,
            "covers": "The bounds cover the points and the cut-off for these conditions, on the training rows. \
                Other conditions may do better.",
        },
        "metrics": null,
        "processor_s": null,
        "dataset_id": DATASET,
        "target": "outcome",
        "algorithm": "cpnet",
        "request": request(),
        "attempts": 1,
        "created_at": "2026-01-15T09:30:01.000Z",
        "started_at": "2026-01-15T09:30:01.004Z",
        "finished_at": null,
    })
}

pub fn rows() -> Value {
    json!({"rows": [{"temperature": 38.4, "cough": "no"}]})
}

pub fn predictions() -> Value {
    let prediction = json!({
        "label": "ill",
        "probabilities": {"ill": 0.83, "well": 0.17},
        "training_rows": 2,
        "cutoff": 1,
        "score": 1,
    });
    json!({"predictions": [prediction], "cutoff": 1, "model_id": MODEL})
}

pub fn inference() -> Value {
    json!({"inputs": [{"name": "temperature", "shape": [2], "datatype": "FP64", "data": [38.4, null]}]})
}
