//! PMML 4.4: a Scorecard where the rule is one, and else derived fields under a tree that only names the class.

mod element;
mod printer;
mod scorecard;

use itertools::Itertools;

use element::Element;
use printer::{Pmml, apply, double, field, literal};

use super::answers::{Answers, WINNER};
use super::language::Language;
use super::names::{inner_prefix, output_name, texts_of_levels, texts_of_missing};
use super::program::{Decision, Scaled};
use super::reasons::ReasonOptions;
use super::translation::TOTAL;
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::{Card, Definition, Outcome};
use crate::render::text::text;
use crate::table::{ColumnType, FLOAT_ERROR, Field, UnknownCells};

/// As many as the usual rules for a letter ask for.
const MOST_REASON_CODES: usize = 5;

pub fn pmml(model: &Definition, reasons: ReasonOptions) -> Result<Vec<u8>, Refusal> {
    check_texts(model)?;
    let mut pmml = Pmml { model, prefix: inner_prefix(model, &[&model.target_column]) };
    let answers = Answers::new(model);
    let scorecard = model.card().filter(|card| card.start.len() == 1);
    let is_scorecard = scorecard.is_some();
    if let Some(field) = reasons.given().filter(|_| !is_scorecard) {
        let detail = format!("{field}: PMML has reason codes only for a card with one total.");
        return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
    }
    let body = if let Some(card) = scorecard {
        pmml.as_a_scorecard(card, &answers, reasons.outcome(model)?)
    } else {
        pmml.as_a_tree(&answers)
    };
    let refused = model.refused_cells();
    let features = model.features.iter().enumerate();
    let mut fields = features.map(|(index, feature)| data_field(&feature.field, refused.get(index))).collect_vec();
    fields.push(match is_scorecard {
        true => typed("DataField", &pmml.inner("target"), "double"),
        false => typed("DataField", &pmml.inner("target"), "string")
            .with(model.classes().iter().map(|class| Element::new("Value", [("value", class)]))),
    });
    let application = Element::new("Application", [("name", "hyperplain"), ("version", env!("CARGO_PKG_VERSION"))]);
    let header = Element::new("Header", []).with([application, Element::new("Annotation", []).saying(&text(model))]);
    let root = Element::new("PMML", [("xmlns", "http://www.dmg.org/PMML-4_4"), ("version", "4.4")]);
    Ok(root.with([header, Element::new("DataDictionary", []).with(fields), body]).to_document())
}

/// XML has no way to write most control characters.
fn check_texts(model: &Definition) -> Result<(), Refusal> {
    let fields = model.features.iter().map(|feature| &feature.field);
    let texts = fields.flat_map(|field| field.levels.iter().chain(field.named_missing()).chain([&field.name]));
    let is_barred = |c: char| (c < ' ' && !"\t\n\r".contains(c)) || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    let Some(text) = texts.chain(model.classes()).chain([&model.target_column]).find(|text| text.contains(is_barred))
    else {
        return Ok(());
    };
    Err(Refusal::new(
        ErrorCode::InvalidParameter,
        format!("format: PMML cannot hold the control character in {}.", quoted(text)),
    ))
}

fn typed(tag: &'static str, name: &str, kind: &str) -> Element {
    Element::new(
        tag,
        [("name", name), ("optype", if kind == "string" { "categorical" } else { "continuous" }), ("dataType", kind)],
    )
}

/// Rounds a 4-byte float to the decimal that it stands for, as predict does.
fn as_decimal(name: &str, scale: f64) -> Element {
    let number = |value: f64| literal("double", &double(value));
    let rounded = || apply("/", [apply("rint", [apply("*", [field(name), number(scale)])]), number(scale)]);
    let error = apply("abs", [apply("-", [rounded(), field(name)])]);
    let allowed = apply("*", [apply("abs", [field(name)]), number(FLOAT_ERROR)]);
    apply("if", [apply("lessOrEqual", [error, allowed]), rounded(), field(name)])
}

/// A number as a column may hold it. In a column of 4-byte floats, that is also the nearest of those.
fn forms_of(field: &Field, number: f64) -> impl Iterator<Item = String> {
    [number].into_iter().chain(field.float_scale().map(|_| f64::from(number as f32))).map(double).dedup()
}

/// As the upload named them, and as PMML writes them.
fn missing_moments(field: &Field) -> Vec<String> {
    let spellings = field.missing_spellings();
    let moments = spellings.numbers.into_iter().map(|cell| field.spell(cell).trim_end_matches('Z').to_owned());
    spellings.named.into_iter().chain(moments).unique().collect()
}

/// A cell that is listed as invalid, or is not among the valid ones, makes its row's result invalid.
fn data_field(field: &Field, refused: Option<&UnknownCells>) -> Element {
    let (kind, missing) = match field.kind {
        ColumnType::Number => {
            let sentinels = field.missing_spellings().numbers.into_iter().flat_map(|own| forms_of(field, own));
            ("double", sentinels.chain(["NaN".to_owned()]).collect())
        }
        ColumnType::Date => ("date", missing_moments(field)),
        ColumnType::Datetime => ("dateTime", missing_moments(field)),
        ColumnType::Category | ColumnType::Text => ("string", texts_of_missing(field)),
    };
    let known_levels = refused.and_then(|refused| refused.known_levels.as_ref());
    let valid = known_levels.map(|known| texts_of_levels(field, known)).unwrap_or_default();
    let invalid =
        refused.into_iter().flat_map(|refused| &refused.codes).flat_map(|&code| forms_of(field, code)).collect();
    let values =
        [(valid, "valid"), (invalid, "invalid"), (missing, "missing")].into_iter().flat_map(|(texts, property)| {
            texts.into_iter().map(move |text| Element::new("Value", [("value", &text), ("property", property)]))
        });
    typed("DataField", &field.name, kind).with(values)
}

impl Pmml<'_> {
    fn output(&self, title: &str, kind: &str, feature: &str) -> Element {
        typed("OutputField", &output_name(self.model, title), kind).set("feature", feature)
    }

    fn computed(&self, title: &str, kind: &str, value: Element) -> Element {
        self.output(title, kind, "transformedValue").with([value])
    }

    /// All numbers but an amount.
    fn figures(&mut self, answers: &Answers) -> Vec<Element> {
        let single = [
            ("value", &answers.rate),
            ("score", &answers.score),
            ("probability", &answers.probability),
            ("flagged", &answers.flagged),
        ];
        let single = single.into_iter().filter_map(|(title, number)| Some((title.to_owned(), number.as_ref()?)));
        let word = if self.model.classes().is_empty() { "risk" } else { "probability" };
        let each = self
            .model
            .target
            .probability_names()
            .into_iter()
            .map(|own| format!("{word}({own})"))
            .zip(&answers.probabilities);
        let output = |(title, number): (String, _)| {
            let value = self.number(number);
            self.computed(&title, "double", value)
        };
        single.chain(each).collect_vec().into_iter().map(output).collect()
    }

    /// The parts that every kind of model begins with.
    fn opening(&mut self, outputs: Vec<Element>, targets: Option<Element>, derived: Vec<Element>) -> Vec<Element> {
        let refused = self.model.refused_cells();
        let inputs = self.model.features.iter().enumerate().map(|(index, feature)| {
            let input = Element::new("MiningField", [("name", &feature.field.name)]);
            match refused.get(index) {
                Some(refused) if refused.blank => input.set("missingValueTreatment", "returnInvalid"),
                _ => input,
            }
        });
        let target = Element::new("MiningField", [("name", &self.inner("target")), ("usageType", "target")]);
        let schema = Element::new("MiningSchema", []).with(inputs).with([target]);
        let derived = (0..self.model.features.len()).filter_map(|feature| self.derived_cell(feature)).chain(derived);
        let transformations = Element::new("LocalTransformations", []).with(derived);
        [schema, Element::new("Output", []).with(outputs)].into_iter().chain(targets).chain([transformations]).collect()
    }

    /// For a date, the time since 1970. For a 4-byte float, the decimal that it stands for.
    fn derived_cell(&self, feature: usize) -> Option<Element> {
        let own @ Field { name, kind, .. } = &self.model.features[feature].field;
        let days = apply("dateDaysSinceYear", [field(name), literal("integer", "1970")]);
        let value = match kind {
            ColumnType::Date => days,
            // In seconds alone, the count would overflow an engine's integer in 2038.
            ColumnType::Datetime => apply(
                "+",
                [apply("*", [literal("double", "86400"), days]), apply("dateSecondsSinceMidnight", [field(name)])],
            ),
            _ => as_decimal(name, own.float_scale()?),
        };
        // The date functions fail on a missing value, and an `if` without its last part passes one on.
        Some(self.derived_field(&self.cell_name(feature), apply("if", [apply("isNotMissing", [field(name)]), value])))
    }

    fn as_a_scorecard(&mut self, card: &Card, answers: &Answers, outcome: Outcome) -> Element {
        let model = self.model;
        let start = card.start[0];
        let limits = ["min", "max"].into_iter().zip(card.limits()).filter_map(|(side, limit)| Some((side, limit?)));
        let target = Element::new("Target", [("field", &self.inner("target"))]);
        let target = limits.fold(target, |target, (side, limit)| target.set(side, &double(limit)));
        let targets = (card.limits() != [None; 2]).then(|| Element::new("Targets", []).with([target]));
        let card = self.scorecard(card, outcome);
        let inner = |name: &str, feature: &str| {
            typed("OutputField", &self.inner(name), "double").set("feature", feature).set("isFinalResult", "false")
        };
        let mut outputs = match &answers.program.decision {
            Decision::Amount(_) if answers.score.is_some() => vec![inner(TOTAL, "predictedValue")],
            // The points are amounts, whose sum has rounding errors that a whole number of units does not have.
            Decision::Amount(scaled @ Scaled { multiplier, divisor, .. }) => {
                let units = apply(
                    "/",
                    [
                        apply("*", [field(&self.inner("amount")), literal("double", &double(*divisor))]),
                        literal("double", &double(*multiplier)),
                    ],
                );
                let mut outputs = vec![
                    inner("amount", "predictedValue"),
                    inner(TOTAL, "transformedValue").with([apply("rint", [units])]),
                ];
                let value = self.amount(scaled);
                outputs.push(self.computed("value", "double", value));
                outputs
            }
            decision => {
                let total = inner(TOTAL, "predictedValue");
                let label = self.label(decision);
                vec![total, self.computed("label", "string", label)]
            }
        };
        outputs.extend(self.figures(answers));
        outputs.extend(self.grade().map(|grade| self.computed("grade", "string", grade)));
        let reason =
            |rank: usize| self.output(&format!("reason_{rank}"), "string", "reasonCode").set("rank", &rank.to_string());
        outputs.extend((1..=card.factors.min(MOST_REASON_CODES)).map(reason));
        let heading = [
            ("modelName", model.target_column.as_str()),
            ("functionName", "regression"),
            ("initialScore", &double(start)),
            ("useReasonCodes", if card.factors > 0 { "true" } else { "false" }),
            ("reasonCodeAlgorithm", if card.is_rising { "pointsAbove" } else { "pointsBelow" }),
        ];
        Element::new("Scorecard", heading)
            .with(self.opening(outputs, targets, card.derived))
            .with([card.characteristics])
    }

    /// None if the model has no grades.
    fn grade(&mut self) -> Option<Element> {
        let model = self.model;
        let name = |grade: usize| literal("string", &model.grades[grade].name);
        let mut steps = model.grade_steps().into_iter();
        let lowest = name(steps.next()?.1);
        Some(steps.fold(lowest, |below, (from, grade)| apply("if", [self.reaches(TOTAL, from), name(grade), below])))
    }

    fn label(&mut self, decision: &Decision) -> Element {
        let Decision::Threshold { score, threshold, negative, positive } = decision else {
            unreachable!("a Scorecard has a cut-off")
        };
        let [negative, positive] = [negative, positive].map(|&class| literal("string", &self.model.classes()[class]));
        apply("if", [self.reaches(score, *threshold), positive, negative])
    }

    fn as_a_tree(&mut self, answers: &Answers) -> Element {
        let mut derived = Vec::new();
        for variable in answers.program.layers.iter().flatten() {
            let value = self.number(&variable.value);
            derived.push(self.derived_field(&self.inner(&variable.name), value));
        }
        let node = |class: usize, variable: &str, operator: &str, value: f64| {
            let test = Element::new(
                "SimplePredicate",
                [("field", &self.inner(variable)), ("operator", operator), ("value", &double(value))],
            );
            Element::new("Node", [("score", &self.model.classes()[class])]).with([test])
        };
        let nodes = match &answers.program.decision {
            Decision::Threshold { score, threshold, negative, positive } => {
                vec![
                    node(*positive, score, "greaterOrEqual", *threshold),
                    node(*negative, score, "lessThan", *threshold),
                ]
            }
            _ => answers
                .rivals()
                .iter()
                .enumerate()
                .map(|(index, rival)| node(rival.class, WINNER, "equal", index as f64))
                .collect(),
        };
        let mut outputs = vec![self.output("label", "string", "predictedValue")];
        outputs.extend(self.figures(answers));
        let root = Element::new("Node", []).with([Element::new("True", [])]).with(nodes);
        let heading =
            Element::new("TreeModel", [("modelName", &self.model.target_column), ("functionName", "classification")]);
        heading.with(self.opening(outputs, None, derived)).with([root])
    }
}
