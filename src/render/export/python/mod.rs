//! A Python module that needs only the standard library.

mod printer;

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use printer::{Python, reading, string, strings};

use super::answers::Answers;
use super::language::Language;
use super::translation::{TOTAL, by_attribute, refusals};
use crate::diagnostics::quoted;
use crate::model::{Attribute, Baseline, Characteristic, Definition, Factor, Outcome, Output, Target};
use crate::render::Phrases;
use crate::render::text::text_as_comment;

/// Python takes an encoding from the first two lines, which this keeps clear of users' text.
const DOCSTRING: &str = r#""""A Hyperplain model. Each function takes a row: a mapping of column names to values.""""#;
const PRELUDE: &str = include_str!("prelude.py");
const REASONS: &str = include_str!("reasons.py");
const ROW: &str = "row: Mapping[str, Any]";

pub fn python(model: &Definition) -> String {
    let mut python = Python { model };
    let mut parts =
        vec![format!("{DOCSTRING}\n\n{}\n{}", text_as_comment(model, "#"), PRELUDE.trim_end()), python.cells()];
    parts.extend(python.answers());
    parts.extend(python.reasons());
    parts.join("\n\n\n") + "\n"
}

fn function(signature: &str, body: impl IntoIterator<Item = String>) -> String {
    format!("def {signature}:\n    {}", body.into_iter().format("\n    "))
}

impl Python<'_> {
    /// The function that reads a row. It raises an error for one that the model refuses.
    fn cells(&mut self) -> String {
        let model = self.model;
        let features = model.features.iter().zip(model.named_levels());
        let readings = features.map(|(feature, named)| format!("    {},", reading(&feature.field, &named)));
        let refusals = refusals(model);
        let start = if refusals.is_empty() { "return [" } else { "cells = [" };
        let mut body = [start.to_owned()].into_iter().chain(readings).chain(["]".to_owned()]).collect_vec();
        if !refusals.is_empty() {
            body.push(format!("{} = cells", self.cell_names()));
            for (feature, test) in refusals {
                let name = quoted(&model.features[feature].field.name);
                let message = format!("The value of {name} is unknown to this model, which refuses such a row.");
                body.extend([
                    format!("if {}:", self.number(&test)),
                    format!("    raise ValueError({})", string(&message)),
                ]);
            }
            body.push("return cells".to_owned());
        }
        function(&format!("_cells({ROW}) -> list[Any]"), body)
    }

    fn cell_names(&mut self) -> String {
        format!("[{}]", (0..self.model.features.len()).map(|feature| self.cell(feature)).format(", "))
    }

    fn unpacking(&mut self) -> String {
        format!("{} = _cells(row)", self.cell_names())
    }

    fn answers(&mut self) -> Vec<String> {
        let answers = Answers::new(self.model);
        let mut body = vec![self.unpacking()];
        for variable in answers.program.layers.iter().flatten() {
            body.push(format!("{} = {}", variable.name, self.number(&variable.value)));
        }
        let score = answers.score.as_ref().map(|score| self.number(score).to_string());
        let score = ("score", if score.is_some() { "float" } else { "None" }, score.unwrap_or("None".to_owned()));
        // Each function of the module, with the type and the expression of its answer.
        let mut parts = match &self.model.target {
            Target::Amount => {
                body.push(format!("return {}", self.decision(&answers.program.decision)));
                return vec![function(&format!("predict({ROW}) -> float"), body)];
            }
            Target::Binary { classes, .. } | Target::Multiclass { classes } => {
                body.push(format!("label = {}", self.decision(&answers.program.decision)));
                body.extend(self.chances(classes.iter().map(|class| string(class)), &answers));
                vec![
                    ("predict", "str", "label".to_owned()),
                    score,
                    ("probabilities", "dict[str, float]", "chances".to_owned()),
                ]
            }
            Target::Survival(survival) => {
                body.extend(self.chances(survival.horizons.iter().map(|horizon| format!("{horizon:?}")), &answers));
                vec![("predict", "dict[float, float]", "chances".to_owned()), score]
            }
            Target::Rate { .. } => {
                body.extend(answers.rate.iter().map(|rate| format!("rate = {}", self.number(rate))));
                vec![("predict", "float", "rate".to_owned()), score]
            }
        };
        parts.extend(
            self.model.horizon_cutoff().map(|cutoff| ("flagged", "bool", format!("{TOTAL} >= {}", cutoff.score))),
        );
        parts.extend(self.grade().map(|grade| ("grade", "str", grade)));
        body.push(format!("return {}", parts.iter().map(|(_, _, value)| value).format(", ")));
        let kinds = parts.iter().map(|(_, kind, _)| kind).join(", ");
        let part = |(place, (name, kind, _))| {
            function(&format!("{name}({ROW}) -> {kind}"), [format!("return _answer(row)[{place}]")])
        };
        let whole = function(&format!("_answer({ROW}) -> tuple[{kinds}]"), body);
        [whole].into_iter().chain(parts.into_iter().enumerate().map(part)).collect()
    }

    /// None if the model has no grades.
    fn grade(&self) -> Option<String> {
        let name = |grade: usize| string(&self.model.grades[grade].name);
        let mut steps = self.model.grade_steps().into_iter();
        let lowest = name(steps.next()?.1);
        Some(steps.fold(lowest, |below, (from, grade)| format!("{} if {TOTAL} >= {from} else {below}", name(grade))))
    }

    /// The lines that put the probabilities into a dictionary with these keys.
    fn chances(&mut self, keys: impl Iterator<Item = String>, answers: &Answers) -> Vec<String> {
        let entries = keys.zip(&answers.probabilities).map(|(key, own)| format!("    {key}: {},", self.number(own)));
        ["chances = {".to_owned()].into_iter().chain(entries).chain(["}".to_owned()]).collect()
    }

    /// None for a rule that is no card.
    fn reasons(&mut self) -> Vec<String> {
        let model = self.model;
        let outcomes = Outcome::all(model).collect_vec();
        let Some([multiplier, divisor]) = outcomes.first().map(|outcome| outcome.unit()) else { return Vec::new() };
        // A card for each class has factors of its own for each outcome.
        let is_by_class = model.card().is_some_and(|card| matches!(card.output, Output::RiskByClass(_)));
        let cards = outcomes.chunks(if is_by_class { 1 } else { outcomes.len() });
        let factors = cards.flat_map(by_wording).collect_vec();
        let table = factors
            .iter()
            .map(|(factor, outcomes)| format!("    {},\n", factor_as_data(model, factor, outcomes)))
            .join("");

        let has_means = outcomes[0].with_baseline(Baseline::Average).is_ok();
        let baselines = ["best"].into_iter().chain(has_means.then_some("average"));
        let labels = strings(outcomes.iter().map(|outcome| outcome.label()));
        let mut body = vec![
            r#""""The columns that draw the row toward this outcome, largest first.""""#.to_owned(),
            format!("outcome = {labels}.index(label)"),
            format!("is_from_average = bool({}.index(reasons_from))", strings(baselines)),
            self.unpacking(),
            "picks: list[list[float]] = [".to_owned(),
        ];
        for (factor, _) in &factors {
            let mut picks =
                factor.characteristics.iter().map(|own| self.number(&by_attribute(own, |index| index as f64)));
            body.push(format!("    [{}],", picks.join(", ")));
        }
        body.extend([
            "]".to_owned(),
            format!("return _reasons(_FACTORS, picks, outcome, is_from_average, ({multiplier:?}, {divisor:?}))"),
        ]);
        let usual =
            Outcome::named(model, None).map(|usual| format!(" = {}", string(usual.label()))).unwrap_or_default();
        vec![
            // The prelude has its imports.
            REASONS.lines().skip(2).join("\n"),
            format!("_FACTORS: list[_Factor] = [\n{table}]"),
            function(
                &format!("reasons({ROW}, label: str{usual}, reasons_from: str = \"best\") -> list[dict[str, Any]]"),
                body,
            ),
        ]
    }
}

/// The factors of one card, each with the outcomes that it serves. A factor whose label words the reason for one outcome
/// is listed once for that outcome, and once for the others.
fn by_wording<'a>(outcomes: &[Outcome<'a>]) -> Vec<(Arc<Factor<'a>>, Vec<Outcome<'a>>)> {
    let mut listed = IndexMap::<(usize, bool), (Arc<Factor>, Vec<Outcome>)>::new();
    for &outcome in outcomes {
        for (place, factor) in outcome.factors().into_iter().enumerate() {
            listed.entry((place, factor.wording.is_some())).or_insert((factor, Vec::new())).1.push(outcome);
        }
    }
    listed.sort_keys();
    listed.into_values().collect()
}

fn factor_as_data(model: &Definition, factor: &Factor, outcomes: &[Outcome]) -> String {
    let words = Phrases { model };
    let table = |own: &&Characteristic| {
        let leasts = outcomes.iter().map(|outcome| outcome.baseline(own) as i64).collect_vec();
        let range = |attribute: &Attribute| {
            let pulls = outcomes
                .iter()
                .zip(&leasts)
                .map(|(outcome, least)| (outcome.index, outcome.pull(&attribute.units) - least));
            let mut pulls = pulls.filter(|(_, pull)| *pull != 0).map(|(outcome, pull)| format!("{outcome}: {pull}"));
            format!("({}, {{{}}})", string(&words.reason(factor, own, &attribute.span)), pulls.join(", "))
        };
        format!("[{}]", own.attributes.iter().map(range).format(", "))
    };
    let columns = strings(factor.features.iter().map(|&feature| &model.features[feature].field.name));
    let mean = |best: &Outcome| {
        let average = best.with_baseline(Baseline::Average).ok()?;
        let lead: f64 = factor.characteristics.iter().map(|own| average.baseline(own) - best.baseline(own)).sum();
        Some(format!("{}: {:?}", best.index, average.rounded(lead)))
    };
    format!(
        "({}, {columns}, [{}], {{{}}})",
        string(&words.code_of(factor)),
        factor.characteristics.iter().map(table).format(", "),
        outcomes.iter().filter_map(mean).format(", ")
    )
}
