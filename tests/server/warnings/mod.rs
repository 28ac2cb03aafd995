//! Each warning is given for its cause, names that cause, and is absent without it.

mod events;
mod text_files;
mod training;
mod typed_files;

use serde_json::Value;

use crate::support::codes;

/// Asserts that a dataset, a job or a reply has this warning, with all of `named` in its message.
#[track_caller]
fn assert_warns(thing: &Value, code: &str, named: &[&str]) {
    let warning = thing["warnings"].as_array().into_iter().flatten().find(|warning| warning["code"] == code);
    let warning = warning.unwrap_or_else(|| panic!("no {code} in {}", thing["warnings"]));
    let message = warning["message"].as_str().unwrap();
    assert!(named.iter().all(|name| message.contains(name)), "{named:?} in {message}");
}

#[track_caller]
fn assert_lacks(thing: &Value, code: &str) {
    assert!(!codes(thing).contains(&code), "{code} in {}", thing["warnings"]);
}
