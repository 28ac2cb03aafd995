//! A model as formulas of indicator functions, the way the CPNet paper writes one. It needs amsmath.

use itertools::Itertools;

use super::basis;
use super::phrase::{self, Phrases};
use crate::decimal;
use crate::model::{
    Additive, Boxes, Comparison, Condition, Definition, Input, Ladder, Linear, Output, PerClass, Rule, Scorecard,
    Tally, Test, WeightedInput,
};

use crate::table::ColumnType;

pub fn latex(model: &Definition) -> String {
    let math = Math { model, words: Phrases { model } };
    let mut lines = match &model.rule {
        Rule::Scorecard(card) => math.scorecard(card),
        Rule::PerClass(cards) => math.per_class(cards),
        Rule::Linear(linear) => math.hyperplane(linear),
        Rule::Additive(card) => math.additive(card),
        Rule::Boxes(boxes) => math.boxes(boxes),
    };
    lines.extend(basis::notes_on_formulas(model).iter().map(|sentence| note(sentence)));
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
        text(&phrase::name(&self.model.target))
    }

    fn decision(self, threshold: f64) -> String {
        let [negative, positive] = self.model.sides().map(|class| text(&self.words.class(class)));
        cases(
            &self.target(),
            [(positive, format!("\\text{{if }} S \\geq {}", number(threshold))), (negative, text("otherwise"))]
                .into_iter(),
        )
    }

    fn condition(self, condition: &Condition) -> String {
        let fields = condition.features().into_iter().map(|feature| &self.model.features[feature].field);
        let is_plain = fields.into_iter().all(|field| field.is_number() && field.special_values.is_empty());
        let (Condition::Threshold { terms, comparison, threshold, or_missing, .. }, true) = (condition, is_plain)
        else {
            return text(&self.words.condition(condition));
        };
        let sum = phrase::sum(
            terms.iter().map(|term| (term.coefficient, text(&self.words.feature(term.feature)))),
            number,
            " \\cdot ",
        );
        let symbol = if *comparison == Comparison::AtLeast { "\\geq" } else { "<" };
        let missing = if *or_missing {
            text(if terms.len() == 1 { " or is missing" } else { " or either is missing" })
        } else {
            String::new()
        };
        let is_time = self.model.features[terms[0].feature].field.kind.is_time();
        format!(
            "{sum} {symbol} {}{missing}",
            if is_time { text(&self.words.quantity(terms[0].feature, *threshold)) } else { number(*threshold) }
        )
    }

    fn total(self, left: &str, tally: &Tally) -> String {
        equation(left, tally.items.iter().map(|item| (item.points as f64, indicator(&self.condition(&item.condition)))))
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
        let fills = numbers.iter().map(|term| {
            format!("{} &= {} {}", self.factor(term.input), number(term.input.of(f64::NAN)), text(" if missing"))
        });
        fills
            .chain(
                self.words.legend(numbers.iter().copied()).iter().map(|sentence| note(&sentence.replace('…', "..."))),
            )
            .collect()
    }

    fn scorecard(self, card: &Scorecard) -> Vec<String> {
        let lines = [self.total("S", &card.tally), self.decision(card.cutoff as f64)];
        lines.into_iter().chain(self.scaled_score()).chain([note(MISSING)]).collect()
    }

    fn scaled_score(self) -> Option<String> {
        self.model.rule.scale().map(|scale| format!("{} &= {} - {} \\, S", text("score"), scale.base, scale.step))
    }

    fn per_class(self, cards: &PerClass) -> Vec<String> {
        let mut lines = Vec::new();
        for (class, card) in cards.cards.iter().enumerate() {
            let label = text(&self.words.class(class));
            lines.push(self.total(&format!("S_{{{label}}}"), &card.tally));
            let bands = card.tally.bands_with_ends().into_iter();
            let risks = bands.map(|(band, end)| {
                (number(band.risk.probability()), format!("{} \\leq S_{{{label}}} \\leq {end}", band.from))
            });
            let weight = if card.weight == 1 { String::new() } else { format!("{} \\cdot ", card.weight) };
            lines.push(cases(&format!("R_{{{label}}}"), risks.map(|(risk, when)| (format!("{weight}{risk}"), when))));
        }
        lines.extend([
            format!("{} &= \\operatorname*{{arg\\,max}}_c R_c {}", self.target(), text(FIRST_OF_EQUALS)),
            note(MISSING),
        ]);
        lines
    }

    /// The rungs that a row reaches.
    fn ladder(self, left: &str, ladder: &Ladder) -> String {
        let field = &self.model.features[ladder.feature].field;
        let name = self.words.feature(ladder.feature);
        let is = |value: &str| text(&format!("if {name} is {value}"));
        let special_count = |value: f64| {
            ladder.if_special.iter().find(|special| special.value == value).map_or(0, |special| special.count)
        };
        let mut counts = field
            .special_values
            .iter()
            .map(|&value| (special_count(value).to_string(), is(&decimal::format(value))))
            .collect_vec();
        counts.push((ladder.if_missing.to_string(), is("missing")));
        let amount = match field.kind {
            ColumnType::Number => name.clone(),
            ColumnType::Date => format!("days from 1970 to {name}"),
            ColumnType::Datetime => format!("seconds from 1970 to {name}"),
            _ => format!(
                "place of {name} from 0 in {}",
                field.levels_in_order().into_iter().map(|level| self.words.level(ladder.feature, level)).join(", ")
            ),
        };
        let [symbol, sign] = if ladder.rises() { ["\\geq", "+"] } else { ["\\leq", "-"] };
        let reaches =
            format!("{} {symbol} {} {sign} {} i", text(&amount), number(ladder.from), number(ladder.step.abs()));
        counts.push((format!("\\sum_{{i=1}}^{{{}}} {}", ladder.rungs, indicator(&reaches)), text("otherwise")));
        cases(left, counts.into_iter())
    }

    fn additive(self, card: &Additive) -> Vec<String> {
        let count = |index: usize| format!("c_{{{}}}", index + 1);
        let counts = card.lines.iter().enumerate().map(|(index, line)| match &line.test {
            Test::Condition(condition) => format!("{} &= {}", count(index), indicator(&self.condition(condition))),
            Test::Ladder(ladder) => self.ladder(&count(index), ladder),
        });
        let total = |left: &str, start: i64, output: usize| {
            let worth = |points: i64| self.model.tariff().map_or(points as f64, |tariff| tariff.amount(points));
            let terms = card.lines.iter().enumerate().map(|(index, line)| (worth(line.points[output]), count(index)));
            let start = (worth(start).signum() * f64::from(start != 0), number(worth(start).abs()));
            equation(left, [start].into_iter().chain(terms).filter(|(coefficient, _)| *coefficient != 0.0))
        };
        let mut lines = counts.collect_vec();
        match &card.output {
            Output::Risk(curve) => lines.extend([total("S", 0, 0), self.decision(curve.cutoff as f64)]),
            Output::Amount(tariff) => lines.push(total(&self.target(), tariff.base, 0)),
            Output::Classes(softmax) => {
                let left = |class: usize| format!("S_{{{}}}", text(&self.words.class(class)));
                lines.extend(
                    (0..softmax.start.len())
                        .map(|class| total(&left(class), softmax.start[class] + softmax.bonus[class], class)),
                );
                lines.push(format!(
                    "{} &= \\operatorname*{{arg\\,max}}_k S_k {}",
                    self.target(),
                    text(FIRST_OF_EQUALS)
                ));
            }
        }
        lines.extend(self.scaled_score());
        lines.push(note(MISSING));
        lines
    }

    fn hyperplane(self, linear: &Linear) -> Vec<String> {
        [self.formula("S", &linear.terms), self.decision(linear.threshold)]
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

const MISSING: &str = "An indicator of a missing value is 0, unless it says otherwise.";
const FIRST_OF_EQUALS: &str = " (the first of equals)";
