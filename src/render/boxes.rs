//! Boxes as prose: a list of rules for cells, a table of ranges for tight boxes.

use itertools::Itertools;

use super::phrase::{self, Phrases};
use super::prose::Align::{Left, Right};
use super::prose::{PAGE, Prose, code, width, wrapped};
use super::unknown::refuses_blank;
use crate::decimal::format;
use crate::model::{Basis, BoxShape, Boxes, Definition, Hypercube, WeightedInput};

/// What the page leaves for a cell beside a short first column.
const WIDE_CELL: usize = PAGE - 14;

pub fn prose(model: &Definition, boxes: &Boxes) -> Prose {
    let words = Phrases { model };
    let mut prose = Prose::default();
    match boxes.shape {
        _ if boxes.axes.is_empty() => {
            prose.paragraph([format!("Predict {} for every row.", code(words.outcome(boxes.boxes[0].class)))])
        }
        BoxShape::Cells => add_cells(&mut prose, words, boxes),
        BoxShape::Tight => add_tight(&mut prose, words, boxes),
    }
    add_counts(&mut prose, words, boxes);
    let terms = || boxes.axes.iter().flat_map(|axis| &axis.terms);
    let mut fills = phrase::fills(terms());
    fills.retain(|&(feature, _)| !refuses_blank(model, feature));
    if !fills.is_empty() {
        prose.table(
            [("if missing", Left), ("use", Right)],
            fills.into_iter().map(|(feature, fill)| vec![code(words.feature(feature)), words.quantity(feature, fill)]),
        );
    }
    prose
}

fn add_formulas(prose: &mut Prose, words: Phrases, boxes: &Boxes) {
    let projections = || boxes.axes.iter().enumerate().filter(|(_, axis)| axis.is_projection());
    if projections().next().is_some() {
        prose.table(
            [("work out", Left), ("as", Left)],
            projections()
                .flat_map(|(index, axis)| below_one_title(words.axis(boxes, index), formula_lines(words, &axis.terms))),
        );
        prose.paragraph(words.legend(projections().flat_map(|(_, axis)| &axis.terms)));
    }
}

fn below_one_title(title: String, lines: Vec<String>) -> impl Iterator<Item = Vec<String>> {
    [title].into_iter().chain(std::iter::repeat(String::new())).zip(lines).map(|(title, line)| vec![title, line])
}

/// A line after the first starts with its sign.
fn formula_lines(words: Phrases, terms: &[WeightedInput]) -> Vec<String> {
    let parts = terms.iter().enumerate().map(|(index, term)| {
        let size = words.formula(&[WeightedInput { coefficient: term.coefficient.abs(), ..*term }]);
        if index == 0 {
            words.formula(&[*term])
        } else {
            format!("{} {size}", if term.coefficient < 0.0 { '-' } else { '+' })
        }
    });
    wrapped(parts, " ", WIDE_CELL).into_iter().map(code).collect()
}

fn add_cells(prose: &mut Prose, words: Phrases, boxes: &Boxes) {
    prose.paragraph([format!(
        "Predict {} by the first box whose conditions all hold. There is always one.",
        code(phrase::name(&words.model.target_column))
    )]);
    add_formulas(prose, words, boxes);
    let rows = boxes.boxes.iter().enumerate().flat_map(|(index, hypercube)| {
        hypercube.sides.iter().filter(|side| !boxes.is_implied(hypercube, side)).enumerate().map(move |(line, side)| {
            match (line, code(words.side(boxes, side))) {
                (0, when) => vec![(index + 1).to_string(), code(words.class(hypercube.class)), when],
                (_, when) => vec![String::new(), String::new(), format!("and {when}")],
            }
        })
    });
    prose.table([("box", Right), ("predict", Left), ("when", Left)], rows);
}

fn add_tight(prose: &mut Prose, words: Phrases, boxes: &Boxes) {
    prose.paragraph([
        format!(
            "Predict {} from the box that holds the row, or else from the nearest box.",
            code(phrase::name(&words.model.target_column))
        ),
        "For a box's distance, take how far each value lies outside its range, times its weight, and add up."
            .to_owned(),
    ]);
    add_formulas(prose, words, boxes);
    let axes = || 0..boxes.axes.len();
    let names = axes().map(|axis| width(&words.axis(boxes, axis))).fold("then predict".len(), usize::max);
    let weights = boxes.axes.iter().map(|axis| format(axis.weight).len()).fold("weight".len(), usize::max);
    let cells = boxes.boxes.iter().flat_map(|hypercube| {
        axes().map(|axis| range(words, boxes, hypercube, axis)).chain([words.class(hypercube.class)])
    });
    let each = cells.map(|cell| width(&cell)).fold("box 100".len(), usize::max) + 2;
    for panel in &boxes.boxes.iter().enumerate().chunks((PAGE.saturating_sub(names + weights + 4) / each).max(1)) {
        let panel = panel.collect_vec();
        let titles = panel.iter().map(|(index, _)| (format!("box {}", index + 1), Left));
        let ranges = boxes.axes.iter().enumerate().map(|(index, axis)| {
            let ranges = panel.iter().map(|(_, hypercube)| range(words, boxes, hypercube, index));
            [code(words.axis(boxes, index)), format(axis.weight)].into_iter().chain(ranges).collect()
        });
        let classes = ["then predict".to_owned(), String::new()]
            .into_iter()
            .chain(panel.iter().map(|(_, hypercube)| code(words.class(hypercube.class))));
        prose.table(
            [("value".to_owned(), Left), ("weight".to_owned(), Right)].into_iter().chain(titles),
            ranges.chain([classes.collect()]),
        );
    }
    let has_statements = (0..boxes.axes.len()).any(|axis| phrase::indicator(boxes, axis).is_some());
    let statements = has_statements.then(|| "A yes for a no, or a no for a yes, lies 1 outside.".to_owned());
    let ties = format!(
        "A tie goes to the first box: each box adds {} to its distance for every box before it.",
        format(boxes.tie_step)
    );
    let units = boxes
        .axes
        .iter()
        .filter(|axis| !axis.is_projection())
        .filter_map(|axis| words.time_unit(axis.terms[0].input))
        .unique();
    let units =
        units.map(|unit| format!("{} lie apart by their {unit}.", if unit == "days" { "Dates" } else { "Times" }));
    prose.paragraph(statements.into_iter().chain(units).chain([ties]));
}

fn range(words: Phrases, boxes: &Boxes, hypercube: &Hypercube, axis: usize) -> String {
    let Some(side) = hypercube.sides.iter().find(|side| side.axis == axis) else { return "any".to_owned() };
    let [low, high] = words.ends(boxes, side);
    match (phrase::indicator(boxes, axis), low, high) {
        (Some(_), low, _) => if low.is_some() { "yes" } else { "no" }.to_owned(),
        (None, Some(low), Some(high)) if low == high => low,
        (None, Some(low), Some(high)) => format!("{low} to {high}"),
        (None, Some(low), None) => format!("{low} or more"),
        (None, None, high) => format!("{} or less", high.unwrap_or_default()),
    }
}

fn add_counts(prose: &mut Prose, words: Phrases, boxes: &Boxes) {
    let row = |(index, hypercube): (usize, &Hypercube)| {
        let present = hypercube.counts.iter().enumerate().filter(|(_, count)| **count > 0.0);
        let mix = present.map(|(class, &count)| format!("{} of {}", format(count), code(words.outcome(class))));
        let lines = wrapped(mix, ", ", WIDE_CELL);
        below_one_title((index + 1).to_string(), if lines.is_empty() { vec!["none".to_owned()] } else { lines })
    };
    let title = if words.model.basis == Basis::Edited { "stated counts" } else { "training rows" };
    prose.table([("box", Right), (title, Left)], boxes.boxes.iter().enumerate().flat_map(row));
    let classes = words.model.classes().len();
    prose.paragraph([format!(
        "A class's probability is its count in the box plus 1/{classes}, divided by all the box's counts plus 1."
    )]);
}
