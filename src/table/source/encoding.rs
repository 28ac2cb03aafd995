//! Bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use itertools::Itertools;

use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, quoted};
use crate::table::cell::line_breaks;

/// The detector is slow, and sure long before so many cells.
const DETECTED_CELLS: usize = 5000;
/// The detector takes its default from a country's domain.
const WESTERN_DOMAIN: &[u8] = b"fr";
const NOT_IN_WINDOWS_1252: [u8; 5] = [0x81, 0x8D, 0x8F, 0x90, 0x9D];

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static str,
    pub warnings: Vec<Warning>,
}

pub fn decode<'a>(bytes: Cow<'a, [u8]>, named: Option<&str>) -> Result<Decoded<'a>, Refusal> {
    let named = named.map(by_name).transpose()?;
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    let known = marked.or(named).or_else(|| unmarked_utf16(&bytes));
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
    let guess =
        format!("The file is not UTF-8 and was read as {}. If letters look wrong, pass `encoding`.", encoding.name());
    let warnings = Vec::from_iter(
        (known.is_none() && encoding != UTF_8).then(|| Warning::new(WarningCode::GuessedEncoding, guess)),
    );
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

/// The detector is made for prose, and has two gaps that tables fall into. It takes UTF-8 with one damaged
/// byte for another encoding, and a lone sign of Windows-1252, as in `µg/L` or `£5`, for a letter of another script.
fn detected(bytes: &[u8]) -> &'static Encoding {
    if std::str::from_utf8(bytes).is_ok() || is_mostly_utf8(bytes) {
        return UTF_8;
    }
    let is_not_western = |three: &[u8]| NOT_IN_WINDOWS_1252.contains(&three[1]) || !three.iter().any(u8::is_ascii);
    if !bytes.windows(3).any(is_not_western) {
        return WINDOWS_1252;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // A short word that fills a column would outweigh all the others.
    let cells = bytes.split(|byte| b",;\t\r\n".contains(byte)).filter(|cell| !cell.is_ascii());
    for cell in cells.take(DETECTED_CELLS).unique() {
        detector.feed(cell, false);
        detector.feed(b" ", false);
    }
    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Deny)
}

fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let tally = |(accents, faults), chunk: std::str::Utf8Chunk| {
        (accents + chunk.valid().len() - chunk.valid().chars().count(), faults + chunk.invalid().len())
    };
    let (accents, faults): (usize, usize) = bytes.utf8_chunks().fold((0, 0), tally);
    accents >= faults
}

/// The detector knows no UTF-16, in which delimiters and digits leave every other byte zero.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let units = bytes.as_chunks::<2>().0.iter().take(512);
    let zeros = |side: usize| units.clone().filter(|unit| unit[side] == 0 && unit[1 - side] != 0).count();
    [(UTF_16LE, 1), (UTF_16BE, 0)]
        .into_iter()
        .find(|&(_, side)| zeros(side) * 3 > units.len().max(6))
        .map(|(encoding, _)| encoding)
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
