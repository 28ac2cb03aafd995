//! Bytes to text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::notice::{Refusal, Warning, quoted};

const OTHER_FORMATS: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "an xlsx or zip file"),
    (b"\xD0\xCF\x11\xE0", "an xls file"),
    (b"\x1F\x8B", "a gzip file"),
    (b"PAR1\x15", "a Parquet file"),
    (b"%PDF-", "a PDF file"),
];

pub struct Text<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static str,
    pub warning: Option<Warning>,
}

pub fn decode<'a>(bytes: &'a [u8], named: Option<&str>) -> Result<Text<'a>, Refusal> {
    if let Some((_, format)) = OTHER_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(not_csv(format));
    }
    let named = named.map(by_name).transpose()?;
    let marked = Encoding::for_bom(bytes);
    let body = &bytes[marked.map_or(0, |(_, length)| length)..];
    let known = marked.map(|(encoding, _)| encoding).or(named);
    let encoding = known.unwrap_or_else(|| if mostly_utf8(body) { UTF_8 } else { WINDOWS_1252 });

    let (text, malformed) = encoding.decode_without_bom_handling(body);
    if malformed {
        let line = text.split('\u{FFFD}').next().unwrap_or_default().matches('\n').count() + 1;
        let detail = format!("Line {line} is not valid {}. Repair it, or name the file's `encoding`.", encoding.name());
        return Err(Refusal::new("bad_encoding", detail));
    }
    if text.contains('\0') {
        let detail = "The file holds NUL bytes, so it is not text. For UTF-16 without a byte order mark, pass encoding=utf-16le.";
        return Err(Refusal::new("bad_encoding", detail));
    }
    if is_json(&text) {
        return Err(not_csv("JSON"));
    }
    let warning = (known.is_none() && encoding != UTF_8).then(|| {
        Warning::new(
            "guessed_encoding",
            "The file is not UTF-8 and was read as Windows-1252. If letters look wrong, pass `encoding`.",
        )
    });
    Ok(Text { text, encoding: encoding.name(), warning })
}

/// UTF-8 with a damaged byte must not pass for Windows-1252, which would garble all its accents.
fn mostly_utf8(bytes: &[u8]) -> bool {
    std::str::from_utf8(bytes).is_ok() || bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii())
}

fn is_json(text: &str) -> bool {
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(2).collect();
    ["[{", "[[", "{\""].contains(&start.as_str())
}

fn by_name(name: &str) -> Result<&'static Encoding, Refusal> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        let detail = format!("encoding: {} is unknown. Try utf-8, utf-16le or windows-1252.", quoted(name));
        Refusal::new("invalid_parameter", detail)
    })
}

fn not_csv(format: &str) -> Refusal {
    Refusal::new("unsupported_format", format!("The body is {format}, not CSV. Save the table as CSV and send that."))
}
