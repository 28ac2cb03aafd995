//! A model as formulas of indicator functions, the way the CPNet paper writes one. It needs amsmath.

use itertools::Itertools;

use super::card::grades_as_a_sentence;
use super::phrase::{self, Phrases};
use super::prose::plain;
use super::unknown::refuses_blank;
use super::{labels, notes};
use crate::decimal;
use crate::model::{
    Boxes, Card, Characteristic, Definition, Indicator, Input, Linear, Output, Rule, Span, WeightedInput,
};

pub fn latex(model: &Definition) -> String {
    let math = Math { model, words: Phrases { model } };
    let mut lines = match &model.rule {
        Rule::Card(card) => math.card(card),
        Rule::Linear(linear) => math.hyperplane(linear),
        Rule::Boxes(boxes) => math.boxes(boxes),
    };
    lines.extend(notes::notes_on_formulas(model).iter().map(|sentence| note(sentence)));
    let words = labels::legend(model, false).into_iter().chain(grades_as_a_sentence(model));
    lines.extend(words.map(|sentence| note(&plain(&sentence))));
    format!("\\begin{{align*}}\n{}\n\\end{{align*}}\n", lines.join(" \\\\\n"))
}

fn text(plain: &str) -> String {
    let escape = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        '"' => "\\texttt{\\char34}".to_owned(),
        // Braces keep these from joining a neighbour in a ligature.
        '-' | '`' | '\'' => format!("{c}{{}}"),
        _ => c.to_string(),
    };
    format!("\\text{{{}}}", plain.chars().map(escape).join(""))
}

fn number(value: f64) -> String {
    let plain = decimal::format(value);
    plain.split_once('e').map(|(digits, exponent)| format!("{digits} \\times 10^{{{exponent}}}")).unwrap_or(plain)
}

fn indicator(statement: &str) -> String {
    format!("\\mathbf{{1}}\\{{{statement}\\}}")
}

/// `left = first + second …`, one term on each line.
fn equation(left: &str, terms: impl Iterator<Item = (f64, String)>) -> String {
    let line = |(index, (coefficient, factor)): (usize, (f64, String))| {
        let size = phrase::sum([(coefficient.abs(), factor)].into_iter(), number, " \\cdot ");
        match (index, coefficient < 0.0) {
            (0, is_negative) => format!("{}{size}", if is_negative { "-" } else { "" }),
            (_, is_negative) => format!("&\\quad {} {size}", if is_negative { '-' } else { '+' }),
        }
    };
    let lines = terms.enumerate().map(line).join(" \\\\\n");
    format!("{left} &= {}", if lines.is_empty() { "0" } else { &lines })
}

fn cases(left: &str, cases: impl Iterator<Item = (String, String)>) -> String {
    format!(
        "{left} &= \\begin{{cases}} {} \\end{{cases}}",
        cases.map(|(value, when)| format!("{value} & {when}")).join(" \\\\ ")
    )
}

fn note(sentence: &str) -> String {
    format!("&{}", text(sentence))
}

#[derive(Clone, Copy)]
struct Math<'a> {
    model: &'a Definition,
    words: Phrases<'a>,
}

impl Math<'_> {
    fn target(self) -> String {
        text(&phrase::name(&self.model.target_column))
    }

    /// The positive class is predicted if the score stands in this relation to the threshold.
    fn decision(self, relation: &str, threshold: f64) -> String {
        let [negative, positive] = self.model.target.sides().map(|class| text(&self.words.class(class)));
        let when = format!("\\text{{if }} S {relation} {}", number(threshold));
        cases(&self.target(), [(positive, when), (negative, text("otherwise"))].into_iter())
    }

    /// A threshold is a formula, and any other span is put in words.
    fn statement(self, characteristic: &Characteristic, span: &Span) -> String {
        let (edge, relations) = match *span {
            Span::Range { low: Some(edge), high: None } => (edge, ["\\geq", ">"]),
            Span::Range { low: None, high: Some(edge) } => (edge, ["<", "\\leq"]),
            _ => return text(&self.words.statement(characteristic, span)),
        };
        let terms = characteristic.terms();
        let factors = terms.iter().map(|term| (term.coefficient, text(&self.words.feature(term.feature))));
        let is_time = self.model.features[terms[0].feature].field.kind.is_time();
        let threshold = if is_time { text(&self.words.quantity(terms[0].feature, edge.at)) } else { number(edge.at) };
        format!("{} {} {threshold}", phrase::sum(factors, number, " \\cdot "), relations[usize::from(edge.is_over)])
    }

    /// A total as a constant and a sum of indicator neurons. `bonus` is added to the constant.
    fn total(self, left: &str, card: &Card, total: usize, bonus: i64) -> String {
        let unit = card.output.unit();
        let mut constant = card.start_units(total) + bonus;
        let mut neurons = Vec::new();
        for (characteristic, place) in card.adding_to(total) {
            let points = |attribute: usize| characteristic.attributes[attribute].units[place];
            let (baseline, indicators) = characteristic.indicators();
            constant += points(baseline);
            for Indicator { span, attribute, baseline } in indicators {
                if span == Span::Unknown && self.model.refuses_unknown() {
                    continue;
                }
                let weight = unit.amount(points(attribute) - points(baseline));
                neurons.extend((weight != 0.0).then(|| (weight, indicator(&self.statement(characteristic, &span)))));
            }
        }
        let constant = (constant != 0).then(|| (constant.signum() as f64, number(unit.amount(constant.abs()))));
        equation(left, constant.into_iter().chain(neurons))
    }

    fn factor(self, input: Input) -> String {
        if input.is_indicator() {
            indicator(&text(&self.words.input(input, false)))
        } else {
            text(&self.words.factor(input))
        }
    }

    fn formula(self, left: &str, terms: &[WeightedInput]) -> String {
        equation(left, terms.iter().map(|term| (term.coefficient, self.factor(term.input))))
    }

    fn fills<'a>(self, terms: impl IntoIterator<Item = &'a WeightedInput>) -> Vec<String> {
        let numbers = terms
            .into_iter()
            .filter(|term| !term.input.is_indicator())
            .unique_by(|term| term.input.feature())
            .collect_vec();
        let fills = numbers.iter().filter(|term| !refuses_blank(self.model, term.input.feature())).map(|term| {
            format!("{} &= {} {}", self.factor(term.input), number(term.input.value(f64::NAN)), text(" if missing"))
        });
        fills
            .chain(
                self.words.legend(numbers.iter().copied()).iter().map(|sentence| note(&sentence.replace('…', "..."))),
            )
            .collect()
    }

    fn card(self, card: &Card) -> Vec<String> {
        let of_class = |symbol: &str, class: usize| format!("{symbol}_{{{}}}", text(&self.words.class(class)));
        let best = |symbol: &str| {
            format!("{} &= \\operatorname*{{arg\\,max}}_c {symbol}_c {}", self.target(), text(FIRST_OF_EQUALS))
        };
        let mut lines = Vec::new();
        match &card.output {
            Output::Risk(table) => {
                let relation = if table.direction() > 0 { "\\geq" } else { "\\leq" };
                lines.extend([self.total("S", card, 0, 0), self.decision(relation, table.cutoff as f64)]);
            }
            Output::RiskByClass(tables) => {
                for (class, table) in tables.iter().enumerate() {
                    let total = of_class("S", class);
                    let weight = if table.weight == 1 { String::new() } else { format!("{} \\cdot ", table.weight) };
                    let risks = card.bands_with_ends(class).into_iter().map(|(band, [low, high])| {
                        (
                            format!("{weight}{}", number(band.risk.probability())),
                            format!("{low} \\leq {total} \\leq {high}"),
                        )
                    });
                    lines.extend([self.total(&total, card, class, 0), cases(&of_class("R", class), risks)]);
                }
                lines.push(best("R"));
            }
            Output::Shares(softmax) => {
                let each = softmax.bonus.iter().enumerate();
                lines.extend(each.map(|(class, &bonus)| self.total(&of_class("S", class), card, class, bonus)));
                lines.push(best("S"));
            }
            Output::Survival(table) => {
                let risks = card.with_ends(0, &table.bands).into_iter().map(|(band, [low, high])| {
                    let mut risks = (0..band.percents.len()).map(|horizon| number(band.probability(horizon)));
                    (format!("({})", risks.join(", ")), format!("{low} \\leq S \\leq {high}"))
                });
                let left = format!(
                    "({})",
                    self.model.target.horizons().iter().map(|&own| format!("R_{{{}}}", number(own))).join(", ")
                );
                lines.extend([self.total("S", card, 0, 0), cases(&left, risks)]);
                lines.push(note(&format!("Each R is the risk of {} by that time.", self.words.event())));
                lines.extend(
                    table.cutoff.map(|cutoff| note(&format!("Flag a row when S is {} or more.", cutoff.score))),
                );
            }
            Output::Rate(table) => {
                let bands = card.with_ends(0, &table.bands).into_iter();
                let rates = bands.map(|(band, [low, high])| (number(band.rate), format!("{low} \\leq S \\leq {high}")));
                lines.extend([self.total("S", card, 0, 0), cases(&self.target(), rates)]);
            }
            Output::Amount(_) if card.limits() == [None; 2] => lines.push(self.total(&self.target(), card, 0, 0)),
            Output::Amount(_) => {
                let limits = card.limits().into_iter().zip(["max", "min"]);
                let limited = limits.fold("S".to_owned(), |inner, (limit, function)| match limit {
                    Some(limit) => format!("\\{function}({}, {inner})", number(limit)),
                    None => inner,
                });
                lines.extend([self.total("S", card, 0, 0), format!("{} &= {limited}", self.target())]);
            }
        }
        lines.push(note("A comparison with a missing value is false."));
        lines
    }

    fn hyperplane(self, linear: &Linear) -> Vec<String> {
        [self.formula("S", &linear.terms), self.decision("\\geq", linear.threshold)]
            .into_iter()
            .chain(self.fills(&linear.terms))
            .collect()
    }

    fn boxes(self, boxes: &Boxes) -> Vec<String> {
        let mut lines = boxes
            .axes
            .iter()
            .enumerate()
            .map(|(index, axis)| self.formula(&format!("x_{{{}}}", index + 1), &axis.terms))
            .collect_vec();
        for (index, hypercube) in boxes.boxes.iter().enumerate() {
            let excesses = hypercube.sides.iter().map(|side| {
                let axis = format!("x_{{{}}}", side.axis + 1);
                let signed = |end: f64| if end < 0.0 { format!("({})", number(end)) } else { number(end) };
                let beyond = [
                    side.low.map(|low| format!("{} - {axis}", number(low))),
                    side.high.map(|high| format!("{axis} - {}", signed(high))),
                ];
                (boxes.axes[side.axis].weight, format!("\\max(0, {})", beyond.into_iter().flatten().join(", ")))
            });
            let handicap = (index > 0 && boxes.tie_step > 0.0).then(|| (index as f64, number(boxes.tie_step)));
            lines.push(equation(&format!("\\Theta_{{{}}}", index + 1), excesses.chain(handicap)));
        }
        lines.push(format!("k &= \\operatorname*{{arg\\,min}}_i \\Theta_i {}", text(FIRST_OF_EQUALS)));
        let by_class = boxes.boxes.iter().zip(1..).chunk_by(|(hypercube, _)| hypercube.class);
        let members = by_class.into_iter().map(|(class, members)| {
            (
                text(&self.words.class(class)),
                format!("k \\in \\{{{}\\}}", members.map(|(_, number): (_, usize)| number).join(", ")),
            )
        });
        lines.push(cases(&self.target(), members));
        lines.extend(self.fills(boxes.axes.iter().flat_map(|axis| &axis.terms)));
        lines
    }
}

const FIRST_OF_EQUALS: &str = " (the first of equals)";
