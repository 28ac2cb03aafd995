//! The OpenAPI document's examples, which follow one small table from upload to prediction.

use serde_json::{Value, json};

const DATASET: &str = "01936f6e-8a3c-7d21-9a55-3f1c2b7e4d10";
const MODEL: &str = "01936f6e-9c77-7f03-b1c8-0d2e4a6b8c34";

pub const CSV: &str = "temperature,outcome\n36.5,well\n39.5,ill\n37.1,well\n38.9,ill\n";

pub const RULES: &str = "Predict outcome = ill when the points add up to 1 or more.
Otherwise predict outcome = well.

  column       value       points
  temperature  under 38         0
               38 or more      +2
               unknown         +1

  total  chance of ill  in training
      0            17%       0 of 2
      1            50%       0 of 0
      2            83%       2 of 2

Take one row from each part. A blank or a value that is not listed is unknown.
The unknown has the average points of its column.
";

pub fn request() -> Value {
    json!({"dataset_id": DATASET, "target": "outcome", "positive_class": "ill", "params": {"max_terms": 4}})
}

pub fn rows() -> Value {
    json!({"rows": [{"temperature": 38.4}]})
}

pub fn predictions() -> Value {
    let prediction = json!({
        "label": "ill",
        "probabilities": {"ill": 0.83, "well": 0.17},
        "training_rows": 2,
        "cutoff": 1,
        "score": 2,
    });
    json!({"predictions": [prediction], "cutoff": 1, "model_id": MODEL})
}

pub fn inference() -> Value {
    json!({"inputs": [{"name": "temperature", "shape": [2], "datatype": "FP64", "data": [38.4, null]}]})
}
