//! JSON rows: an array of objects, an object with such an array under `rows`, or one object on each line.

use std::borrow::Cow;

use indexmap::IndexSet;
use itertools::Either;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::format::Format;
use super::frame::{ColumnSchema, DeclaredType, Frame, Projection};
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::table::Limits;

/// A member takes 40 bytes in memory and as few as 5 in the text, so their number is capped.
const MAX_MEMBERS: usize = 1 << 18;

/// A JSON string, borrowed where it has no escapes.
#[derive(serde::Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// An object's members in order. A map would hide duplicate keys.
pub struct Members<'a>(pub Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object of column names and values")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            if self.0.len() == MAX_MEMBERS {
                return Err(A::Error::custom(format!("an object has more than {MAX_MEMBERS} members")));
            }
            self.0.push(member);
        }
        Ok(self)
    }
}

pub fn is_json(text: &str) -> bool {
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(2).collect();
    ["[{", "[[", "[]", "{\"", "{}", "{'"].contains(&start.as_str())
}

/// Rows of JSON below a comment or a Markdown fence would otherwise pass for a table of one column.
pub fn check_unwrapped(text: &str) -> Result<(), Refusal> {
    let is_wrapping =
        |line: &&str| line.trim().is_empty() || ["//", "/*", "#", "```"].iter().any(|mark| line.starts_with(mark));
    let start: usize = text.split_inclusive('\n').take_while(is_wrapping).map(str::len).sum();
    if is_json(&text[start..]) {
        let detail = "The file is JSON below a comment or a code fence, which JSON does not allow. Remove that.";
        return Err(Refusal::new(ErrorCode::MalformedJson, detail));
    }
    Ok(())
}

/// Replaces each bare `NaN`, which Python writes but JSON does not allow, with `null`.
pub fn without_bare_nan(json: &[u8]) -> Cow<'_, [u8]> {
    let mut repaired = Vec::new();
    let mut copied = 0;
    let mut in_string = false;
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'N' if !in_string && json[at..].starts_with(b"NaN") => {
                repaired.extend(json[copied..at].iter().chain(b"null"));
                copied = at + 3;
                at += 2;
            }
            _ => {}
        }
        at += 1;
    }
    if copied == 0 {
        return json.into();
    }
    repaired.extend(&json[copied..]);
    repaired.into()
}

fn invalid(error: serde_json::Error) -> Refusal {
    let cause: String = error.to_string().chars().take(300).collect();
    Refusal::new(
        ErrorCode::MalformedJson,
        format!(
            "The JSON cannot be read as rows: {cause}. Send an array of objects (in pandas, \
             orient=\"records\"), or one object on each line."
        ),
    )
}

/// The elements of an array, one by one, since a list of them can take eight times the bytes of their text.
pub fn elements(array: &RawValue) -> impl Iterator<Item = &RawValue> {
    let mut rest = array.get().strip_prefix('[').unwrap_or_default();
    std::iter::from_fn(move || {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        // The array is valid JSON, so only its closing bracket is no value.
        let element = values.next()?.ok()?;
        rest = rest[values.byte_offset()..].trim_start().strip_prefix(',').unwrap_or_default();
        Some(element)
    })
}

/// The rows of a text that is known to be valid JSON.
enum Rows<'a> {
    Array(&'a RawValue),
    /// JSON Lines, or any other sequence of values.
    Lines(&'a str),
}

impl<'a> Rows<'a> {
    fn find(text: &'a str) -> Result<Self, Refusal> {
        let mut count = 0;
        let mut last = None;
        for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
            last = Some(value.map_err(invalid)?);
            count += 1;
        }
        let Some(only) = last.filter(|_| count == 1) else { return Ok(Self::Lines(text)) };
        if only.get().starts_with('[') {
            return Ok(Self::Array(only));
        }
        let Members(members) = serde_json::from_str(only.get()).map_err(invalid)?;
        let mut nested = members.iter().filter(|(_, value)| value.get().starts_with(['[', '{']));
        let mut arrays = nested.clone().filter(|(_, value)| value.get().starts_with('[') && is_json(value.get()));
        match (arrays.next(), arrays.next(), nested.next()) {
            (Some((_, rows)), None, _) => Ok(Self::Array(rows)),
            (_, _, None) => Ok(Self::Lines(text)),
            _ => Err(Refusal::new(
                ErrorCode::MalformedJson,
                "The JSON is one object, but not with one array of rows in it. Send an array of objects, \
                 one for each row.",
            )),
        }
    }

    fn iter(&self) -> impl Iterator<Item = &'a RawValue> {
        match *self {
            Self::Array(array) => Either::Left(elements(array)),
            Self::Lines(text) => {
                Either::Right(serde_json::Deserializer::from_str(text).into_iter().map_while(Result::ok))
            }
        }
    }
}

/// A name that a row lacks is a missing value there. A nested value stays as its JSON text.
pub fn read(text: &str, limits: Limits, wanted: &Projection) -> Result<Frame, Refusal> {
    let repaired = without_bare_nan(text.as_bytes());
    let text = String::from_utf8_lossy(&repaired);
    let mut frame = Frame::new(Format::Json, limits);
    let mut names = IndexSet::<String, foldhash::fast::RandomState>::default();
    let mut cells: Vec<Option<&str>> = Vec::new();
    for (row, object) in Rows::find(&text)?.iter().enumerate() {
        let refusal = |code: ErrorCode, what: &str| Refusal::new(code, format!("{} {what}.", Frame::location(row)));
        let no_object = |_| refusal(ErrorCode::MalformedJson, "is not an object of column names and values");
        for (Text(name), value) in serde_json::from_str::<Members>(object.get()).map_err(no_object)?.0 {
            let column = names.get_index_of(name.trim()).unwrap_or(names.len());
            if column == names.len() {
                names.insert(name.trim().to_owned());
                frame.add_column(
                    ColumnSchema {
                        name: name.to_string(),
                        declared: DeclaredType::Nothing,
                        is_index: false,
                        has_short_floats: false,
                    },
                    wanted,
                )?;
                cells.push(None);
            }
            if cells[column].replace(value.get()).is_some() {
                return Err(refusal(ErrorCode::DuplicateColumn, &format!("has {} twice", quoted(&name))));
            }
        }
        for (column, cell) in cells.iter_mut().enumerate() {
            match cell.take().filter(|cell| *cell != "null").unwrap_or_default() {
                string if string.starts_with('"') => {
                    frame.push(column, row, &serde_json::from_str::<Text>(string).map_err(invalid)?.0, false)?
                }
                literal => frame.push(column, row, literal, true)?,
            }
        }
        frame.end_rows(1)?;
    }
    Ok(frame)
}
