//! Where the table starts, and what its columns are called.

use csv::StringRecord;
use itertools::Itertools;

use super::records::{SampledRecord, non_empty_cells};
use crate::diagnostics::{Warning, WarningCode, counted};
use crate::table::names::{names_match, normalised_name};
use crate::table::{Layout, cell};

/// Titles and notes take no more lines than this.
const MAX_TITLES: usize = 40;
const MAX_UNIT_ROWS: usize = 3;
/// What data frames, databases and statistics programs call a column's type or role.
const TYPE_NAMES: &str = "bigint binary bool boolean cat categorical category char character chr class continuous date \
    datetime dbl decimal discrete double dttm enum f factor fct float i ignore int integer lgl logical long meta \
    nominal num number numeric object ordinal real smallint str string text time timestamp u uint varchar";

#[derive(Default)]
pub struct Header {
    /// The names as the file has them, before they are made unique.
    pub written: Vec<String>,
    pub lines: Vec<StringRecord>,
    /// The offsets at which the table starts, and at which its rows do.
    pub top: usize,
    pub end: usize,
    /// Where the names end, if lines of units or types follow them.
    pub units_start: Option<usize>,
    /// A row needs at least this many cells. Later columns exist only because of trailing delimiters.
    pub min_width: usize,
    pub holds_quantities: Vec<bool>,
    pub warnings: Vec<Warning>,
}

pub fn contains_names(line: &StringRecord, names: &[&str]) -> bool {
    names.iter().all(|name| non_empty_cells(line).any(|(_, cell)| names_match(cell, name)))
}

pub fn repeats(header: &StringRecord, record: &StringRecord) -> bool {
    non_empty_cells(header).eq(non_empty_cells(record)) && non_empty_cells(header).any(|(_, name)| cell::is_word(name))
}

/// Whether every cell names a type, such as `float64`, `<dbl>` or `VARCHAR(20)`.
fn is_type_row(line: &StringRecord) -> bool {
    non_empty_cells(line).all(|(_, text)| {
        let word =
            text.trim_start_matches(['<', '(', '[']).split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        !text.contains(' ') && TYPE_NAMES.split(' ').any(|kind| kind.eq_ignore_ascii_case(word))
    })
}

/// A sample of the non-missing cells below a candidate header, by column.
struct ColumnSamples<'a>(Vec<Vec<&'a str>>);

impl<'a> ColumnSamples<'a> {
    fn new(lines: &'a [SampledRecord], width: usize) -> Self {
        let mut columns = vec![Vec::new(); width];
        // Sample fewer rows of a wide table, to bound the time.
        let rows = lines.iter().filter(|line| line.len() + 1 >= width).take((20_000 / width).clamp(8, 60));
        rows.flat_map(|line| non_empty_cells(line))
            .filter(|&(column, cell)| column < width && !cell::missing_among_numbers(cell))
            .for_each(|(column, cell)| columns[column].push(cell));
        Self(columns)
    }

    fn holds_quantities(&self, column: usize) -> bool {
        self.0.get(column).is_some_and(|cells| {
            cells.iter().filter(|cell| cell::number::plain(cell).is_some() || cell::is_quantity(cell)).count() * 2
                > cells.len()
        })
    }

    fn has(&self, column: usize, text: &str) -> bool {
        self.0.get(column).is_some_and(|cells| cells.contains(&text))
    }

    /// Whether `line` is certainly a header: it has a word above a column of numbers or dates.
    fn is_headed_by(&self, line: &StringRecord) -> bool {
        non_empty_cells(line).any(|(column, text)| cell::is_word(text) && self.holds_quantities(column))
    }

    /// A first line is a header unless it looks like the lines below.
    fn looks_like_header(&self, line: &StringRecord) -> bool {
        let counts_columns = line.len() > 2 && non_empty_cells(line).all(|(column, text)| text == column.to_string());
        // The names may be numbers, such as years. One sign of a header is then a word above a category that is not one
        // of its levels.
        let heads_levels = |(column, text): (usize, &str)| {
            cell::is_word(text)
                && !self.has(column, text)
                && self.0.get(column).is_some_and(|cells| cells.iter().unique().count() * 10 <= cells.len())
        };
        let recurs = non_empty_cells(line).all(|(column, text)| self.has(column, text) || cell::usually_missing(text));
        let like_data = non_empty_cells(line).any(|(_, text)| cell::is_quantity(text)) || recurs;
        // A missing-value marker such as `?` above numbers is a cell, not a name.
        let has_missing_marker = non_empty_cells(line).any(|(column, text)| {
            self.holds_quantities(column) && cell::missing_among_numbers(text) && !text.contains(char::is_alphabetic)
        });
        // A header would not leave most columns of numbers unnamed.
        let blanks =
            line.iter().enumerate().filter(|&(column, text)| text.trim().is_empty() && self.holds_quantities(column));
        let is_mostly_blank = 2 * blanks.count() > line.len();
        self.is_headed_by(line)
            || counts_columns
            || (!has_missing_marker && !is_mostly_blank && (non_empty_cells(line).any(heads_levels) || !like_data))
    }
}

impl Header {
    /// Finds the header among the first records. `known` names the columns that a batch must have, and is empty for an
    /// upload. `None` if the file is empty.
    pub fn find(sample: &[SampledRecord], layout: &Layout, known: &[&str]) -> Option<Self> {
        let width =
            sample.iter().map(|line| line.len()).counts().into_iter().max_by_key(|&(width, count)| (count, width))?.0;
        let named_at = sample.iter().take(MAX_TITLES).position(|line| !known.is_empty() && contains_names(line, known));
        let first =
            if layout.skip_rows.is_some() { 0 } else { named_at.unwrap_or_else(|| first_line_of_table(sample, width)) };
        let line = &sample[first];
        let top = line.span.offset;
        let rest = &sample[first + 1..];
        let is_header = || named_at.is_some() || ColumnSamples::new(rest, width).looks_like_header(line);
        let mut header = Self { top, end: top, written: vec![String::new(); line.len()], ..Self::default() };
        if layout.header.unwrap_or_else(is_header) {
            header.written = line.iter().map(normalised_name).collect();
            header.lines = vec![line.cells.clone()];
            header.end = line.span.end;
            let is_a_guess = layout.header.is_none() && named_at.is_none();
            if is_a_guess
                && non_empty_cells(line).any(|(_, text)| cell::is_quantity(text))
                && !ColumnSamples::new(rest, width).is_headed_by(line)
            {
                header.warnings.push(Warning::new(
                    WarningCode::NumbersAsNames,
                    "The first line holds numbers, but was taken for names. Pass header=false if it is a row.",
                ));
            }
            if rest.first().is_some_and(|second| !is_type_row(second)) {
                header.take_second_line(rest, width, named_at.is_some());
            }
            header.take_unit_rows(rest, width, named_at.is_some());
            header.allow_for_row_names(rest, width);
        }
        let below = ColumnSamples::new(&sample[first + header.lines.len()..], header.written.len());
        header.holds_quantities = (0..header.written.len()).map(|column| below.holds_quantities(column)).collect();
        let is_used = |column: &usize| {
            !header.written[*column].is_empty()
                || sample[first..].iter().any(|line| line.get(*column).is_some_and(|cell| !cell.trim().is_empty()))
        };
        header.min_width = (0..header.written.len()).rfind(is_used).map_or(1, |last| last + 1);
        Some(header)
    }

    /// A second line of words above numbers is a line of units, or the names below a line of groups.
    fn take_second_line(&mut self, rest: &[SampledRecord], width: usize, has_all_names: bool) {
        let Some((second, rows)) = rest.split_first() else { return };
        let below = ColumnSamples::new(rows, width);
        let is_no_row =
            non_empty_cells(second).all(|(column, text)| !cell::is_quantity(text) && !below.has(column, text));
        // In a batch, a first row with one bad cell must fail as a row, and not be dropped as a line of units.
        let words =
            non_empty_cells(second).filter(|&(column, text)| cell::is_word(text) && below.holds_quantities(column));
        let looks_like_units = |(_, text): (usize, &str)| text.starts_with(['(', '[']);
        let is_sure =
            words.count() > 1 || non_empty_cells(second).all(looks_like_units) || (!has_all_names && rows.len() > 1);
        if !(is_no_row && below.is_headed_by(second) && is_sure) {
            return;
        }
        let lower = (0..self.written.len().max(second.len()))
            .map(|column| normalised_name(second.get(column).unwrap_or_default()))
            .collect_vec();
        let has_cells = |column: usize| below.0.get(column).is_some_and(|cells| !cells.is_empty());
        let suffices = |names: &[String]| {
            (0..lower.len())
                .filter(|&column| has_cells(column))
                .map(|column| names.get(column).filter(|name| !name.is_empty()))
                .chain([None])
                .all_unique()
        };
        let what = if has_all_names || suffices(&self.written) {
            self.units_start = Some(self.end);
            "the second was taken for units"
        } else if suffices(&lower) {
            self.written = lower;
            "the first was taken for groups"
        } else {
            // A merged cell above holds its name in its first column only.
            let groups = (0..lower.len()).scan("", |group, column| {
                *group = self
                    .written
                    .get(column)
                    .map(String::as_str)
                    .filter(|name| !name.is_empty())
                    .unwrap_or(if lower[column].is_empty() { "" } else { group });
                Some(*group)
            });
            self.written = groups
                .zip(&lower)
                .map(|(group, name)| [group, name].into_iter().dedup().join(" ").trim().to_owned())
                .collect();
            "their names were joined"
        };
        self.warnings.push(Warning::new(
            WarningCode::TwoHeaderRows,
            format!("The header has two rows, and {what}. To change that, edit the header or pass `skip_rows`."),
        ));
        self.lines.push(second.cells.clone());
        self.end = second.span.end;
    }

    /// Skips lines of units or types that `take_second_line` left: one with a unit that looks like data, or later ones.
    fn take_unit_rows(&mut self, rest: &[SampledRecord], width: usize, is_batch: bool) {
        let before = self.lines.len();
        for index in before - 1..MAX_UNIT_ROWS.min(rest.len()) {
            let line = &rest[index];
            // Sample below all candidate lines, so that one line of units does not make another look like data.
            let rows = rest.get(MAX_UNIT_ROWS..).filter(|rows| rows.len() > 2).unwrap_or(&rest[index + 1..]);
            let below = ColumnSamples::new(rows, width);
            // A dimensionless column may have the unit "1".
            let is_no_row = non_empty_cells(line)
                .all(|(column, text)| text == "1" || !(cell::is_quantity(text) || below.has(column, text)));
            let words =
                non_empty_cells(line).filter(|&(column, text)| cell::is_word(text) && below.holds_quantities(column));
            // A dash also marks a dimensionless column, but in a batch it is a missing value.
            let has_only_dashes =
                !is_batch && non_empty_cells(line).all(|(_, text)| text.chars().all(|c| "-–—".contains(c)));
            let is_sure = words.count() > 1
                || (has_only_dashes && non_empty_cells(line).next().is_some())
                || (is_type_row(line) && (index > 0 || non_empty_cells(line).count() > 1));
            if !(is_no_row && is_sure && rows.len() > 1) {
                break;
            }
            self.units_start.get_or_insert(self.end);
            self.lines.push(line.cells.clone());
            self.end = line.span.end;
        }
        if self.lines.len() > before {
            let message =
                format!("Left out {} of units or types below the names.", counted(self.lines.len() - before, "row"));
            self.warnings.push(Warning::new(WarningCode::UnitRows, message));
        }
    }

    /// R writes no name above its row numbers, so that its header is one cell short.
    fn allow_for_row_names(&mut self, rest: &[SampledRecord], width: usize) {
        let counts_rows = rest
            .iter()
            .zip(1..)
            .all(|(line, number): (_, usize)| line.len() == width && line[0].trim() == number.to_string());
        let ends_in_delimiter =
            rest.iter().all(|line| line.iter().next_back().is_some_and(|cell| cell.trim().is_empty()));
        if self.written.len() + 1 == width && rest.len() > 2 && width > 2 && counts_rows && !ends_in_delimiter {
            self.written.insert(0, String::new());
            self.warnings.push(Warning::new(
                WarningCode::RowNumbers,
                "The header is one cell short, so the first column was taken for row numbers without a name.",
            ));
        }
    }
}

/// The index of the table's first record, after any comments and titles. A title fills few cells, and is skipped only
/// if a header follows it, so that a sparse row is never lost.
fn first_line_of_table(sample: &[SampledRecord], width: usize) -> usize {
    let is_comment = |line: &SampledRecord| {
        line.len() != width
            && (line.as_slice().starts_with('#')
                || line.as_slice().starts_with("```")
                || line.as_slice().starts_with("sep="))
    };
    let is_hint = |line: &SampledRecord| non_empty_cells(line).map(|(_, text)| text).eq(["sep="]);
    let comments = sample.iter().take_while(|line| is_comment(line) || is_hint(line)).count().min(sample.len() - 1);
    let sample = &sample[comments..];
    let used = sample
        .iter()
        .filter(|line| line.len() == width)
        .flat_map(|line| non_empty_cells(line).map(|(column, _)| column))
        .unique()
        .count();
    let fills = |line: &SampledRecord| non_empty_cells(line).count();
    let is_title = |line: &SampledRecord| {
        fills(line) < used
            && (fills(line) == 1
                || (fills(line) == 2 && used > 3)
                || (line.len() + 1 < width && fills(line) * 2 <= used))
    };
    let titles = sample
        .iter()
        .take(MAX_TITLES)
        .take_while(|line| {
            is_title(line)
                || (fills(line) == 2 && (line.len() < width || used > 2) && line[0].trim_end().ends_with(':'))
        })
        .count();
    let Some((header, rest)) = sample[titles..].split_first().filter(|_| titles > 0) else { return comments };
    let is_complete = non_empty_cells(header).map(|(_, name)| name).all_unique() && fills(header) + 1 >= used;
    let is_padded_group_line = sample[titles - 1].len() == width && fills(&sample[titles - 1]) > 1 && !is_complete;
    let has_only_words = non_empty_cells(header).all(|(_, text)| !cell::is_quantity(text));
    let below = ColumnSamples::new(rest, width);
    match below.is_headed_by(header) || (has_only_words && !rest.is_empty() && below.looks_like_header(header)) {
        true => comments + titles - usize::from(is_padded_group_line),
        false => comments,
    }
}
