//! The hidden and merged cells of an xlsx sheet. calamine reports only the merges.

use std::io::Cursor;

use calamine::Xlsx;

use super::formatting::{BoxError, Formatting, Tag, for_each_tag};

pub fn formatting(bytes: &[u8], sheets: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Formatting, BoxError> {
    let mut formatting = Formatting { merges: sheets.merge_cells_by_sheet_name(name)?, ..Formatting::default() };
    let Some(part) = sheet_path(bytes, name)? else { return Ok(formatting) };
    let is_hidden = |tag: &Tag| tag.text("hidden").is_some_and(|hidden| hidden == "1" || hidden == "true");
    // The XML numbers rows and columns from 1.
    let mut row = 0;
    for_each_tag(bytes, &part, |kind, tag| match kind {
        "row" => {
            row = tag.count("r").unwrap_or(row + 1);
            formatting.hidden_rows.extend(is_hidden(tag).then_some(row.saturating_sub(1)..row));
        }
        "col" if is_hidden(tag) => {
            let ends = tag.count("min").zip(tag.count("max"));
            formatting.hidden_columns.extend(ends.map(|(first, last)| first.saturating_sub(1)..last));
        }
        _ => {}
    })?;
    Ok(formatting)
}

/// Where in the archive a sheet is.
fn sheet_path(bytes: &[u8], sheet: &str) -> Result<Option<String>, BoxError> {
    let is_its_name = |written: String| quick_xml::escape::unescape(&written).is_ok_and(|name| name == sheet);
    let mut id = None;
    for_each_tag(bytes, "xl/workbook.xml", |kind, tag| {
        if kind == "sheet" && tag.text("name").is_some_and(is_its_name) {
            id = tag.text("id");
        }
    })?;
    let mut target = None;
    for_each_tag(bytes, "xl/_rels/workbook.xml.rels", |_, tag| {
        if id.is_some() && tag.text("Id") == id {
            target = tag.text("Target");
        }
    })?;
    Ok(target.map(|target| target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned)))
}
