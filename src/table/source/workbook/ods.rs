//! What calamine does not tell of an ods sheet.

use calamine::Dimensions;

use super::appearance::{Appearance, Failure, Tag, for_each_tag};

/// `position` counts the sheets from 0.
pub fn appearance(bytes: &[u8], position: usize) -> Result<Appearance, Failure> {
    let mut appearance = Appearance::default();
    let is_hidden = |tag: &Tag| tag.text("visibility").is_some_and(|visibility| visibility != "visible");
    let mut sheets = 0;
    // Those of the last tag of each kind, which may stand for several.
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
                appearance.hidden_columns.extend(is_hidden(tag).then(|| columns.clone()));
            }
            "table-row" => {
                rows = after(rows.end, "number-rows-repeated");
                cells = 0..0;
                appearance.hidden_rows.extend(is_hidden(tag).then(|| rows.clone()));
            }
            "table-cell" | "covered-table-cell" => {
                cells = after(cells.end, "number-columns-repeated");
                let last = |first: usize, spanned: &str| (first + tag.count(spanned).unwrap_or(1).max(1) - 1) as u32;
                let start = (rows.start as u32, cells.start as u32);
                let end = (last(rows.start, "number-rows-spanned"), last(cells.start, "number-columns-spanned"));
                appearance.merges.extend((start != end).then(|| Dimensions::new(start, end)));
            }
            _ => {}
        }
    })?;
    Ok(appearance)
}
