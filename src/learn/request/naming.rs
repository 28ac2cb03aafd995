//! The name, the tags and the alias by which a job, a model or a dataset is found again.

use super::Tags;
use super::settings::invalid;
use crate::diagnostics::{Refusal, quoted};

const LONGEST_NAME: usize = 200;
const LONGEST_ALIAS: usize = 64;
const MOST_TAGS: usize = 32;
const KEY_BYTES: usize = 64;
const VALUE_BYTES: usize = 256;

pub fn check_naming(name: Option<&str>, tags: Option<&Tags>) -> Result<(), Refusal> {
    if name.is_some_and(|name| name.chars().count() > LONGEST_NAME) {
        return Err(invalid("name", format!("use at most {LONGEST_NAME} characters.")));
    }
    if tags.is_some_and(|tags| tags.len() > MOST_TAGS) {
        return Err(invalid("tags", format!("use at most {MOST_TAGS}.")));
    }
    for (key, value) in tags.into_iter().flatten() {
        // A filter parts key and value at the first colon.
        if !(1..=KEY_BYTES).contains(&key.len()) || key.contains(|sign: char| sign == ':' || sign.is_control()) {
            let detail = format!("{} is no key. Use 1 to {KEY_BYTES} bytes of text without a colon.", quoted(key));
            return Err(invalid("tags", detail));
        }
        if value.len() > VALUE_BYTES {
            return Err(invalid("tags", format!("the value of {} has more than {VALUE_BYTES} bytes.", quoted(key))));
        }
    }
    Ok(())
}

/// `field` is where the request gives the name.
pub fn check_alias_name(field: &str, name: &str) -> Result<(), Refusal> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    if is_plain && name.len() <= LONGEST_ALIAS && name.parse::<uuid::Uuid>().is_err() {
        return Ok(());
    }
    let detail = format!(
        "use up to {LONGEST_ALIAS} letters, digits, dots, hyphens and underscores, starting with a letter or digit, and \
         no UUID."
    );
    Err(invalid(field, detail))
}
