//! A hash that tells whether a model file was edited. It guards against mistakes, and is no signature.

use itertools::Itertools;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// It stays the same when another program writes the JSON anew: in another order, with `1` for `1.0`, or
/// without its nulls. Files hold it, so its method must never change.
fn hash<'a>(parts: impl IntoIterator<Item = &'a Value>) -> String {
    let mut hasher = Sha256::new();
    parts.into_iter().for_each(|part| feed(&mut hasher, part));
    hex::encode(hasher.finalize())
}

/// Of the definition, and of all in `origin` that tells what was measured and how.
pub fn checksum(definition: &Value, origin: &Value) -> String {
    let mut request = origin["request"].clone();
    if let Some(fields) = request.as_object_mut() {
        fields.retain(|name, _| !["name", "tags", "dataset_id"].contains(&name.as_str()));
    }
    let measured = ["metrics", "proof", "training_summary", "warnings"];
    let sources = ["dataset_sha256", "trained_by", "ranges", "recalibrated_on"];
    hash([definition, &request].into_iter().chain(measured.into_iter().chain(sources).map(|name| &origin[name])))
}

/// Files of format 1 have one that covers less.
pub fn checksum_of_format_1(definition: &Value, origin: &Value) -> String {
    hash([definition, &origin["metrics"]])
}

fn feed(hasher: &mut Sha256, value: &Value) {
    let mut tagged = |tag: u8, word: u64| {
        hasher.update([tag]);
        hasher.update(word.to_le_bytes());
    };
    match value {
        Value::Null => tagged(b'0', 0),
        Value::Bool(truth) => tagged(b'b', u64::from(*truth)),
        // Adding zero turns -0 into 0.
        Value::Number(number) => tagged(b'n', (number.as_f64().unwrap_or_default() + 0.0).to_bits()),
        Value::String(text) => {
            tagged(b's', text.len() as u64);
            hasher.update(text);
        }
        Value::Array(items) => {
            tagged(b'a', items.len() as u64);
            items.iter().for_each(|item| feed(hasher, item));
        }
        Value::Object(members) => {
            let members = members.iter().filter(|(_, member)| !member.is_null()).sorted_by_key(|(name, _)| *name);
            tagged(b'o', members.len() as u64);
            for (name, member) in members {
                feed(hasher, &Value::from(name.as_str()));
                feed(hasher, member);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_change_of_meaning_changes_the_checksum() {
        let of = |definition| hash([&definition]);
        assert_eq!(of(json!({"a": 1.0, "b": [-0.0], "c": null})), of(json!({"b": [0], "a": 1})));
        let different =
            [json!([1, 2]), json!([2, 1]), json!([[1], 2]), json!(["1", 2]), json!([1, 2, null]), json!({"1": 2})];
        assert!(different.map(of).iter().all_unique());
    }
}
