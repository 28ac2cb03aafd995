//! The formatting of a sheet that affects how it is read: hidden rows and columns, and merged cells.

use std::io::{BufReader, Cursor};
use std::ops::Range;

use calamine::Dimensions;
use itertools::Itertools;
use quick_xml::events::{BytesStart, Event};

use crate::diagnostics::{Warning, WarningCode, counted};
use crate::table::source::grid::Grid;

const MAX_LISTED: usize = 10;

pub type BoxError = Box<dyn std::error::Error>;

#[derive(Default)]
pub struct Formatting {
    /// Both lists are in ascending order.
    pub hidden_rows: Vec<Range<usize>>,
    pub hidden_columns: Vec<Range<usize>>,
    pub merges: Vec<Dimensions>,
}

impl Formatting {
    /// Warns of the hidden rows and columns that are not empty.
    pub fn warnings(&self, grid: &Grid) -> Vec<Warning> {
        let is_among = |ranges: &[Range<usize>], index: usize| {
            ranges.get(ranges.partition_point(|range| range.end <= index)).is_some_and(|range| range.contains(&index))
        };
        let rows = (0..grid.rows()).filter(|&row| is_among(&self.hidden_rows, row) && grid.row(row).next().is_some());
        let used = (0..grid.rows()).flat_map(|row| grid.row(row)).map(|(grid_cell, _)| usize::from(grid_cell.column));
        let columns = used.filter(|&column| is_among(&self.hidden_columns, column)).unique().sorted();
        let warning = |code: WarningCode, noun: &str, names: Vec<String>, way_out: &str| {
            let more = if names.len() > MAX_LISTED { ", …" } else { "" };
            let count = counted(names.len(), &format!("hidden {noun}"));
            let message =
                format!("Read {count} like the others: {}{more}. {way_out}", names.iter().take(MAX_LISTED).join(", "));
            (!names.is_empty()).then(|| Warning::new(code, message))
        };
        let rows = rows.map(|row| (row + 1).to_string()).collect();
        let columns = columns.map(column_letters).collect();
        let warnings = [
            warning(WarningCode::HiddenRows, "row", rows, "Delete those that should not count."),
            warning(WarningCode::HiddenColumns, "column", columns, "Name those that should not count in `exclude`."),
        ];
        warnings.into_iter().flatten().collect()
    }
}

/// A to Z, AA and so on.
fn column_letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    (column / 26).checked_sub(1).map_or_else(|| last.to_string(), |first| format!("{}{last}", column_letters(first)))
}

/// Visits the opening XML tags of one file in a zip archive. A file that is absent has none.
pub fn for_each_tag(archive: &[u8], part: &str, mut visit: impl FnMut(&str, &Tag)) -> Result<(), BoxError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive))?;
    let Some(index) = archive.index_for_name(part) else { return Ok(()) };
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.by_index(index)?));
    reader.config_mut().check_end_names = false;
    let mut buffer = Vec::new();
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) => visit(tag.local_name().as_ref(), &Tag(&tag)),
            Event::Eof => return Ok(()),
            _ => {}
        }
        buffer.clear();
    }
}

pub struct Tag<'a>(&'a BytesStart<'a>);

impl Tag<'_> {
    /// An attribute's value as it is written, by its name without a prefix.
    pub fn text(&self, name: &str) -> Option<String> {
        let found = self.0.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name);
        found.map(|attribute| attribute.value.into_owned())
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.text(name)?.parse::<u32>().ok().map(|count| count as usize)
    }
}
