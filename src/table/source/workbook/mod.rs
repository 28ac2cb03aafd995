//! Workbooks: xlsx, xls and ods. A formula counts as the value that was saved with it.

mod formatting;
mod ods;
mod xls;
mod xlsx;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{Cursor, Read};

use calamine::{Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx, XlsxError};

use super::format::{Format, unsupported};
use super::grid::{Grid, GridCell};
use crate::decimal::{format, round_to_digits};
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, listed, quoted};
use crate::table::Limits;
use crate::table::cell::date::SECONDS_PER_DAY;

/// The day after 9999-12-31, as a workbook counts.
const END_OF_DATES: f64 = 2_958_466.0;

struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    format: Format,
}

pub fn read(bytes: &[u8], format: Format, asked: Option<&str>, limits: Limits) -> Result<Grid, Refusal> {
    let mut workbook = Workbook::open(bytes, format, limits)?;
    let mut grid = Grid::new(format);
    let Some(name) = workbook.choose_sheet(asked, &mut grid.warnings)? else { return Ok(grid) };
    let position = workbook.sheets.sheet_names().iter().position(|other| *other == name).unwrap_or(0);
    let formatting = match &mut workbook.sheets {
        Sheets::Xlsx(sheets) => xlsx::formatting(bytes, sheets, &name),
        Sheets::Xls(sheets) => xls::formatting(bytes, sheets, &name, position),
        _ => ods::formatting(bytes, position),
    };
    let formatting = formatting.map_err(|error| format.damaged(&error))?;
    workbook.fill(&mut grid, &name, &formatting.merges, limits)?;
    grid.warnings.extend(formatting.warnings(&grid));
    grid.sheet = Some(name);
    Ok(grid)
}

/// Enforces the limit on unpacked bytes by decompressing every entry, because an archive's stated sizes can be false.
fn check_archive(bytes: &[u8], format: Format, limits: Limits) -> Result<(), Refusal> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| format.damaged(&error))?;
    let mut unpacked = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(|error| format.damaged(&error))?.take(limits.bytes as u64 + 1);
        unpacked += std::io::copy(&mut part, &mut std::io::sink()).map_err(|error| format.damaged(&error))? as usize;
        limits.check_unpacked(unpacked)?;
    }
    Ok(())
}

impl<'a> Workbook<'a> {
    fn open(bytes: &'a [u8], format: Format, limits: Limits) -> Result<Self, Refusal> {
        let file = Cursor::new(bytes);
        let sheets = if format == Format::Xls {
            let foreign = |_| unsupported("an encrypted or damaged Excel file, or another Office document");
            Sheets::Xls(Xls::new(file).map_err(foreign)?)
        } else {
            check_archive(bytes, format, limits)?;
            match format {
                Format::Ods => Sheets::Ods(Ods::new(file).map_err(|error| format.damaged(&error))?),
                _ => Sheets::Xlsx(Xlsx::new(file).map_err(|error| format.damaged(&error))?),
            }
        };
        Ok(Self { sheets, format })
    }

    /// Notes and covers often come first, so the sheet with the most cells is taken.
    fn choose_sheet(&mut self, asked: Option<&str>, warnings: &mut Vec<Warning>) -> Result<Option<String>, Refusal> {
        let sheets = self.sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let is_candidate =
            |sheet: &&calamine::Sheet| asked.map_or(sheet.visible == SheetVisible::Visible, |name| name == sheet.name);
        let mut candidates: Vec<String> = sheets.clone().filter(is_candidate).map(|sheet| sheet.name.clone()).collect();
        if let Some(name) = asked.filter(|_| candidates.is_empty()) {
            let names = sheets.map(|sheet| sheet.name.as_str());
            return Err(Refusal::unknown(ErrorCode::InvalidParameter, "sheet", name, "sheets", names));
        }
        if candidates.len() < 2 {
            return Ok(candidates.pop());
        }
        let mut filled = Vec::new();
        for name in &candidates {
            let mut cells = 0_usize;
            self.for_each_cell(name, |_, _| {
                cells += 1;
                Ok(())
            })?;
            filled.extend((cells > 0).then_some((cells, name.as_str())));
        }
        let Some(&(_, name)) = filled.iter().rev().max_by_key(|(cells, _)| cells) else { return Ok(None) };
        let others = listed(filled.iter().map(|&(_, other)| other).filter(|other| *other != name));
        let message = format!("Read the fullest sheet, {}. Pass `sheet` for {others}.", quoted(name));
        warnings.extend((filled.len() > 1).then(|| Warning::new(WarningCode::OtherSheets, message)));
        Ok(Some(name.to_owned()))
    }

    fn for_each_cell(
        &mut self,
        sheet: &str,
        mut visit: impl FnMut((u32, u32), &Data) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let Sheets::Xlsx(sheets) = &mut self.sheets else {
            let range = self.sheets.worksheet_range(sheet).map_err(|error| self.format.damaged(&error))?;
            let (top, left) = range.start().unwrap_or_default();
            let mut cells = range.used_cells();
            return cells.try_for_each(|(row, column, value)| visit((top + row as u32, left + column as u32), value));
        };
        // Only xlsx can be read cell by cell, which needs no room for the empty ones.
        let mut cells = sheets.worksheet_cells_reader(sheet).map_err(|error| self.format.damaged(&error))?;
        loop {
            match cells.next_cell() {
                Ok(None) => return Ok(()),
                Ok(Some(cell)) => match Data::from(cell.get_value().clone()) {
                    Data::Empty => {}
                    value => visit(cell.get_position(), &value)?,
                },
                // An error that calamine does not know is a missing value like the others.
                Err(XlsxError::CellError(_)) => {}
                Err(error) => return Err(self.format.damaged(&error)),
            }
        }
    }

    /// Copies a sheet's cells into the grid. A cell merged downward is repeated in each of its rows, although the file
    /// holds it only in the first. A row with no cell of its own stays empty: it only makes the row above look taller.
    fn fill(&mut self, grid: &mut Grid, sheet: &str, merges: &[Dimensions], limits: Limits) -> Result<(), Refusal> {
        // Cells merged across columns are titles, or name groups of columns.
        let downward = merges.iter().filter(|merge| merge.start.1 == merge.end.1);
        let last_rows: HashMap<(u32, u32), u32> = downward.map(|merge| (merge.start, merge.end.0)).collect();
        // By column, the current row's cells: the last row of the merge, the text, and whether it is a literal.
        let mut shown: BTreeMap<u16, (u32, String, bool)> = BTreeMap::new();
        let mut present = 0;
        let mut durations = BTreeSet::new();
        let mut end_row = |row: u32, shown: &BTreeMap<u16, (u32, String, bool)>| {
            shown.iter().try_for_each(|(&column, (_, text, is_literal))| {
                grid.push(row as usize, GridCell { column, is_literal: *is_literal }, text, limits)
            })
        };
        self.for_each_cell(sheet, |(row, column), value| {
            if row != present {
                end_row(present, &shown)?;
                shown.retain(|_, (last_row, ..)| *last_row >= row);
                present = row;
            }
            let last_row = last_rows.get(&(row, column)).copied().unwrap_or(row);
            let column = u16::try_from(column).map_err(|_| limits.too_many_columns())?;
            durations.extend(is_duration(value).then_some(usize::from(column)));
            shown.insert(column, (last_row, cell_text(value), !matches!(value, Data::String(_))));
            Ok(())
        })?;
        end_row(present, &shown)?;
        grid.duration_columns = durations;
        Ok(())
    }
}

fn is_duration(value: &Data) -> bool {
    matches!(value, Data::DurationIso(_)) || matches!(value, Data::DateTime(time) if time.is_duration())
}

fn cell_text(value: &Data) -> String {
    // A spreadsheet shows 15 digits, and further ones are rounding errors of its formulas.
    let number = |value: f64| format(round_to_digits(value, 15));
    match value {
        Data::Float(value) => number(*value),
        Data::DateTime(time) if time.is_duration() || !(0.0..END_OF_DATES).contains(&time.as_f64()) => {
            number(time.as_f64())
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let date = if time.as_f64() < 1.0 { String::new() } else { format!("{year:04}-{month:02}-{day:02} ") };
            format!("{date}{hour:02}:{minute:02}:{second:02}").replace(" 00:00:00", "")
        }
        Data::DurationIso(text) => match text.parse::<jiff::SignedDuration>() {
            Ok(length) => number(length.as_secs_f64() / SECONDS_PER_DAY),
            Err(_) => text.clone(),
        },
        other => other.to_string(),
    }
}
