//! Sentences and tables, laid out as plain text, Markdown or HTML.

use itertools::Itertools;
use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

/// Stands before and after a user's words, which Markdown sets as code. `phrase` lets no control
/// character through, so the mark cannot come from a user.
const MARK: char = '\u{1}';

/// Stands before and after a user's label, which is prose. A label has no control character either.
const LABEL_MARK: char = '\u{2}';

/// A wider cell sticks out, so that one long name does not pad every row of its table.
const WIDEST_COLUMN: usize = 200;

/// The columns that plain text keeps within, as far as its names allow.
pub const PAGE: usize = 100;

/// The columns that a cell takes in plain text.
pub fn width(cell: &str) -> usize {
    plain(cell).width()
}

/// The text without the marks of [`code`] and [`label`].
pub fn plain(text: &str) -> String {
    text.replace([MARK, LABEL_MARK], "")
}

/// Joins parts into as few lines of this width as hold them.
pub fn wrapped(parts: impl IntoIterator<Item = String>, between: &str, room: usize) -> Vec<String> {
    let join = |line: String, part: String| {
        if width(&line) + between.len() + width(&part) <= room { Ok(line + between + &part) } else { Err((line, part)) }
    };
    parts.into_iter().coalesce(join).collect()
}

/// Marks text that holds a user's names or values.
pub fn code(text: impl AsRef<str>) -> String {
    format!("{MARK}{}{MARK}", text.as_ref())
}

/// Marks the text of a label.
pub fn label(text: &str) -> String {
    format!("{LABEL_MARK}{text}{LABEL_MARK}")
}

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

enum Block {
    /// Sentences, one on each line of the plain text.
    Paragraph(Vec<String>),
    /// The first row is the header. A row with only one cell spans the table.
    Table(Vec<Align>, Vec<Vec<String>>),
    /// A card's table, whose cells are a subject, a value and points. The subject stands only in its part's first row.
    Points(Vec<Align>, Vec<Vec<String>>),
    /// As much of a strip as fits the page of plain text.
    Panel(Vec<Align>, Vec<Vec<String>>),
}

#[derive(Default)]
pub struct Prose {
    blocks: Vec<Block>,
}

impl Prose {
    pub fn paragraph(&mut self, sentences: impl IntoIterator<Item = String>) {
        let sentences = sentences.into_iter().collect_vec();
        if !sentences.is_empty() {
            self.blocks.push(Block::Paragraph(sentences));
        }
    }

    /// Puts the sentences at the end of the first paragraph, where no reader misses them.
    pub fn add_to_opening(&mut self, sentences: Vec<String>) {
        if let Some(Block::Paragraph(opening)) = self.blocks.first_mut() {
            opening.extend(sentences);
        }
    }

    pub fn table<T: Into<String>>(
        &mut self,
        header: impl IntoIterator<Item = (T, Align)>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let (titles, aligns): (Vec<String>, _) = header.into_iter().map(|(title, align)| (title.into(), align)).unzip();
        self.blocks.push(Block::Table(aligns, [titles].into_iter().chain(rows).collect()));
    }

    /// As [`Prose::table`], for a card's points.
    pub fn points_table<T: Into<String>>(
        &mut self,
        header: impl IntoIterator<Item = (T, Align)>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        self.table(header, rows);
        if let Some(Block::Table(aligns, rows)) = self.blocks.pop() {
            self.blocks.push(Block::Points(aligns, rows));
        }
    }

    /// A table of two rows that runs across the page, and goes on below.
    pub fn strip(&mut self, titles: [String; 2], columns: impl Iterator<Item = [String; 2]>) {
        let room = |column: &[String; 2]| 2 + width(&column[0]).max(width(&column[1]));
        let mut columns = columns.peekable();
        while let Some(first) = columns.next() {
            let mut used = room(&titles) + room(&first);
            let mut panel = vec![first];
            while let Some(column) = columns.next_if(|column| used + room(column) <= PAGE) {
                used += room(&column);
                panel.push(column);
            }
            let aligns = [Align::Left].into_iter().chain(panel.iter().map(|_| Align::Right)).collect();
            let row = |row: usize| [&titles].into_iter().chain(&panel).map(|column| column[row].clone()).collect();
            self.blocks.push(Block::Panel(aligns, vec![row(0), row(1)]));
        }
    }

    pub fn to_text(&self) -> String {
        let block = |block: &Block| match block {
            Block::Paragraph(sentences) => plain(&sentences.join("\n")),
            Block::Table(aligns, rows) | Block::Points(aligns, rows) | Block::Panel(aligns, rows) => {
                let rows = rows.iter().map(|row| row.iter().map(|cell| plain(cell)).collect_vec()).collect_vec();
                let widths = (0..aligns.len())
                    .map(|column| {
                        let cells = rows.iter().filter(|row| row.len() == aligns.len()).map(|row| row[column].width());
                        cells.max().unwrap_or(0).min(WIDEST_COLUMN)
                    })
                    .collect_vec();
                let cell = |(column, cell): (usize, &String)| {
                    let padding = " ".repeat(widths[column].saturating_sub(cell.width()));
                    if aligns[column] == Align::Left {
                        format!("  {cell}{padding}")
                    } else {
                        format!("  {padding}{cell}")
                    }
                };
                rows.iter().map(|row| row.iter().enumerate().map(cell).join("").trim_end().to_owned()).join("\n")
            }
        };
        self.blocks.iter().map(block).join("\n\n") + "\n"
    }

    pub fn to_markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Paragraph(sentences) => sentences.iter().map(|sentence| with_code_spans(sentence)).join("\n"),
            Block::Table(aligns, rows) | Block::Points(aligns, rows) | Block::Panel(aligns, rows) => {
                let line = |row: &Vec<String>| {
                    let cells = row.iter().map(|cell| with_code_spans(cell).replace('|', "\\|"));
                    format!("| {} |", cells.pad_using(aligns.len(), |_| String::new()).join(" | "))
                };
                let rule = format!(
                    "|{}|",
                    aligns.iter().map(|align| if *align == Align::Left { " :-- " } else { " --: " }).join("|")
                );
                [line(&rows[0]), rule].into_iter().chain(rows[1..].iter().map(line)).join("\n")
            }
        };
        self.blocks.iter().map(block).join("\n\n") + "\n"
    }

    /// In a form, each row of points has a box to tick.
    pub fn to_html(&self, is_form: bool) -> Markup {
        let is_one_strip = |a: &Block, b: &Block| match (a, b) {
            (Block::Panel(_, a), Block::Panel(_, b)) => a.iter().map(|row| &row[0]).eq(b.iter().map(|row| &row[0])),
            _ => false,
        };
        html! {
            @for blocks in self.blocks.chunk_by(is_one_strip) {
                @match &blocks[0] {
                    Block::Paragraph(sentences) => p {
                        @for sentence in sentences { (with_code_tags(sentence)) " " }
                    },
                    Block::Points(_, rows) if is_form => (html_form(rows)),
                    Block::Table(aligns, rows) | Block::Points(aligns, rows) => (html_table(aligns, rows)),
                    Block::Panel(_, rows) => (html_strip(rows, blocks)),
                }
            }
        }
    }
}

/// The browser breaks it, where the page ends.
fn html_strip(first: &[Vec<String>], panels: &[Block]) -> Markup {
    let columns = panels.iter().flat_map(|panel| match panel {
        Block::Panel(_, rows) => rows[0].iter().zip(&rows[1]).skip(1).collect(),
        _ => Vec::new(),
    });
    html! {
        p { "For each " b { (with_code_tags(&first[0][0])) } ", the " (with_code_tags(&first[1][0])) ":" }
        dl.strip {
            @for (above, below) in columns {
                div { dt { (with_code_tags(above)) } dd { (with_code_tags(below)) } }
            }
        }
    }
}

fn html_table(aligns: &[Align], rows: &[Vec<String>]) -> Markup {
    let class = |align: &Align| (*align == Align::Right).then_some("figure");
    html! {
        table {
            thead { tr { @for (title, align) in rows[0].iter().zip(aligns) { th class=[class(align)] { (with_code_tags(title)) } } } }
            tbody {
                @for row in &rows[1..] {
                    @let span = (row.len() < aligns.len()).then_some(aligns.len());
                    tr {
                        @for (cell, align) in row.iter().zip(aligns) {
                            td class=[class(align)] colspan=[span] { (with_code_tags(cell)) }
                        }
                    }
                }
            }
        }
    }
}

/// Each part of a card as a small table of its own, so that they can flow in columns, and a blank for the total.
fn html_form(rows: &[Vec<String>]) -> Markup {
    let titles = &rows[0][2..];
    html! {
        div.parts {
            @for part in rows[1..].chunk_by(|_, next| next[0].is_empty()) {
                table {
                    caption { (with_code_tags(&part[0][0])) }
                    @if titles.len() > 1 { tr { td {} @for title in titles { th.figure { (with_code_tags(title)) } } } }
                    @for row in part.iter().filter(|row| row.len() > 1) {
                        tr {
                            td { label { input type="checkbox"; span { (with_code_tags(&row[1])) } } }
                            @for points in &row[2..] { td.figure { (points) } }
                        }
                    }
                }
            }
        }
        p.total {
            @for title in titles.iter().filter(|title| *title != "relativity") {
                span { "Total " (with_code_tags(title)) } span.blank {}
            }
        }
    }
}

fn with_code_tags(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split(MARK).enumerate() {
            @if index % 2 == 1 {
                code { (part) }
            } @else {
                @for (index, part) in part.split(LABEL_MARK).enumerate() {
                    @if index % 2 == 1 { bdi { (part) } } @else { (part) }
                }
            }
        }
    }
}

fn with_code_spans(text: &str) -> String {
    let span = |(index, part): (usize, &str)| {
        if index % 2 == 0 {
            return part.split(LABEL_MARK).enumerate().map(|(index, own)| escaped_if(index % 2 == 1, own)).collect();
        }
        // Backticks occur only inside quotes, so none stands at either end of the span.
        let fence = "`".repeat(part.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
        format!("{fence}{part}{fence}")
    };
    text.split(MARK).enumerate().map(span).collect()
}

/// A label must not turn into Markdown's links, emphasis or HTML. A table escapes its own `|`.
fn escaped_if(is_label: bool, text: &str) -> String {
    let needs_escape = |c: char| is_label && c.is_ascii_punctuation() && !"|,'\"%/?;".contains(c);
    text.chars().flat_map(|c| needs_escape(c).then_some('\\').into_iter().chain([c])).collect()
}
