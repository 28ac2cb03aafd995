//! The hidden and merged cells of an ods sheet, which calamine does not report.

use calamine::Dimensions;

use super::formatting::{BoxError, Formatting, Tag, for_each_tag};

/// `position` counts the sheets from 0.
pub fn formatting(bytes: &[u8], position: usize) -> Result<Formatting, BoxError> {
    let mut formatting = Formatting::default();
    let is_hidden = |tag: &Tag| tag.text("visibility").is_some_and(|visibility| visibility != "visible");
    let mut sheets = 0;
    // The range that the latest tag of each kind covers. One tag may stand for repeated rows, columns or cells.
    let mut rows = 0..0;
    let mut columns = 0..0;
    let mut cells = 0..0;
    for_each_tag(bytes, "content.xml", |kind, tag| {
        sheets += usize::from(kind == "table");
        let after = |end: usize, repeats: &str| end..end + tag.count(repeats).unwrap_or(1);
        match kind {
            _ if sheets != position + 1 => {}
            "table-column" => {
                columns = after(columns.end, "number-columns-repeated");
                formatting.hidden_columns.extend(is_hidden(tag).then(|| columns.clone()));
            }
            "table-row" => {
                rows = after(rows.end, "number-rows-repeated");
                cells = 0..0;
                formatting.hidden_rows.extend(is_hidden(tag).then(|| rows.clone()));
            }
            "table-cell" | "covered-table-cell" => {
                cells = after(cells.end, "number-columns-repeated");
                let last = |first: usize, spanned: &str| (first + tag.count(spanned).unwrap_or(1).max(1) - 1) as u32;
                let start = (rows.start as u32, cells.start as u32);
                let end = (last(rows.start, "number-rows-spanned"), last(cells.start, "number-columns-spanned"));
                formatting.merges.extend((start != end).then(|| Dimensions::new(start, end)));
            }
            _ => {}
        }
    })?;
    Ok(formatting)
}
