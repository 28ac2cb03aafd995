//! Bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use itertools::Itertools;

use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, quoted};
use crate::table::cell::line_breaks;

/// The detector is slow, and sure long before so many cells.
const DETECTED_CELLS: usize = 5000;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static str,
    pub warnings: Vec<Warning>,
}

pub fn decode<'a>(bytes: Cow<'a, [u8]>, named: Option<&str>) -> Result<Decoded<'a>, Refusal> {
    let named = named.map(by_name).transpose()?;
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    let known = marked.or(named);
    let encoding = known.unwrap_or_else(|| detected(&bytes));
    let text: Cow<str> = match bytes {
        Cow::Borrowed(bytes) => decode_as(encoding, bytes)?,
        // An unpacked file is large, and need not be copied.
        Cow::Owned(bytes) if encoding == UTF_8 && marked.is_none() && std::str::from_utf8(&bytes).is_ok() => {
            String::from_utf8(bytes).unwrap_or_default().into()
        }
        Cow::Owned(bytes) => decode_as(encoding, &bytes)?.into_owned().into(),
    };
    if let Some(at) = text.find('\0') {
        return Err(fault_after(&text[..at], "holds a NUL byte, which no text does"));
    }
    let warnings = Vec::from_iter((known.is_none() && encoding != UTF_8).then(|| guess_warning(encoding, &text)));
    Ok(Decoded { text, encoding: encoding.name(), warnings })
}

fn decode_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Result<Cow<'a, str>, Refusal> {
    let (text, malformed) = encoding.decode_with_bom_removal(bytes);
    if malformed {
        let sound = text.split('\u{FFFD}').next().unwrap_or_default();
        return Err(fault_after(sound, &format!("is not valid {}", encoding.name())));
    }
    Ok(text)
}

fn fault_after(sound: &str, fault: &str) -> Refusal {
    let detail = format!("Line {} {fault}. Repair it, or name the file's `encoding`.", line_breaks(sound) + 1);
    Refusal::new(ErrorCode::BadEncoding, detail)
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    // The detector would say the same, far more slowly.
    if std::str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // A short word that fills a column would outweigh all the others.
    let cells = bytes.split(|byte| b",;\t\r\n".contains(byte)).filter(|cell| !cell.is_ascii());
    for cell in cells.take(DETECTED_CELLS).unique() {
        detector.feed(cell, false);
        detector.feed(b" ", false);
    }
    detector.guess(None, Utf8Detection::Allow)
}

/// It quotes the first word that the guess decides, from which a reader can tell whether the guess is right.
fn guess_warning(encoding: &'static Encoding, text: &str) -> Warning {
    let mut words = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
    let message = format!(
        "The file is not UTF-8 and was read as {}, which gives {}. If that looks wrong, pass `encoding`.",
        encoding.name(),
        quoted(words.find(|word| !word.is_ascii()).unwrap_or_default()),
    );
    Warning::new(WarningCode::GuessedEncoding, message)
}

pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    // The usual hyphen of "latin-1" is no label that browsers know.
    let known = |name: &str| Encoding::for_label_no_replacement(name.as_bytes());
    known(name).or_else(|| known(&name.replace(['-', '_'], "")))
}

pub fn by_name(name: &str) -> Result<&'static Encoding, Refusal> {
    encoding_named(name).ok_or_else(|| {
        Refusal::new(
            ErrorCode::InvalidParameter,
            format!("encoding: {} is unknown. Try utf-8, utf-16le or windows-1252.", quoted(name)),
        )
    })
}
