//! CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;

pub type Lines<'a> = csv::Writer<&'a mut Vec<u8>>;

/// Appends the lines that `write` makes, which must all have the same number of cells.
pub fn write_csv(output: &mut Vec<u8>, write: impl FnOnce(&mut Lines) -> csv::Result<()>) {
    let mut lines = csv::Writer::from_writer(output);
    write(&mut lines).and_then(|()| Ok(lines.flush()?)).expect("lines of one width can be written to memory");
}

/// Text that a spreadsheet will not run as a formula. A plain number such as -1 is left as it is.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠']);
    if is_formula && !text.parse::<f64>().is_ok_and(f64::is_finite) { format!("'{text}").into() } else { text.into() }
}
