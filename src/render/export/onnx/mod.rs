//! An ONNX graph, with a tensor for each output.

mod builder;
mod proto;

use itertools::Itertools;
use prost::Message;

use builder::{Builder, tensor_info};
use proto::{DOUBLE, INT64, STRING};

use super::answers::{Answers, REFUSED};
use super::language::Language;
use super::names::{inner_prefix, output_name};
use super::outputs::{Kind, Outputs};
use super::program::{Decision, Variable};
use super::reasons::Reasons;
use super::translation::{TOTAL, staircase};
use crate::model::{Definition, Target};
use crate::render::text::text;

/// The first in which Equal takes strings, and the version of the file format that came with it.
const OPSET: i64 = 19;
const IR_VERSION: i64 = 9;

pub fn onnx(model: &Definition, outputs: &Outputs) -> Vec<u8> {
    let names = outputs.wanted.iter().map(|(_, name)| output_name(model, name)).collect_vec();
    let mut builder = Builder::new(model, inner_prefix(model, &names.iter().map(String::as_str).collect_vec()));
    let mut answers = Answers::new(model);
    let refuses = answers.count_refused_cells(model);
    let numbers = outputs.wanted.iter().flat_map(|&(kind, _)| answers.numbers(kind));
    let wanted = numbers.flat_map(|number| number.variables()).chain(answers.program.decision.variables());
    let wanted = wanted.chain(refuses.then_some(REFUSED));
    answers.program.layers_for(wanted).into_iter().flatten().for_each(|variable| builder.define(variable));

    for (&(kind, _), name) in outputs.wanted.iter().zip(names) {
        let mut values = answers.numbers(kind).iter().map(|number| builder.number(number)).collect_vec();
        let (node, element, width) = match (kind, &outputs.reasons) {
            (Kind::Label, _) => (
                builder.decision(&answers.program.decision),
                match model.target {
                    Target::Binary { .. } | Target::Multiclass { .. } => STRING,
                    Target::Amount | Target::Survival(_) | Target::Rate { .. } => DOUBLE,
                },
                None,
            ),
            (Kind::Grade, _) => (builder.grade(), STRING, None),
            (Kind::Reasons, Some(reasons)) => (builder.reasons(reasons), STRING, Some(reasons.cases.len().max(1))),
            (Kind::Probabilities, _) => (builder.side_by_side(values), DOUBLE, Some(model.target.probabilities())),
            _ => (builder.flat(values.remove(0)), DOUBLE, None),
        };
        let node = if refuses { builder.unless_refused(node, element, width.is_some()) } else { node };
        let sizes = [None].into_iter().chain(width.map(|width| Some(width as i64))).collect_vec();
        builder.graph.output.push(tensor_info(&name, element, &sizes));
        builder.node_named(name, "Identity", [node], &[]);
    }
    proto::ModelProto {
        ir_version: IR_VERSION,
        producer_name: "hyperplain".to_owned(),
        doc_string: text(model),
        graph: builder.graph,
        opset_import: vec![proto::OperatorSet { version: OPSET }],
    }
    .encode_to_vec()
}

impl Builder<'_> {
    fn define(&mut self, variable: &Variable) {
        let [name, value] = [self.variable(&variable.name), self.number(&variable.value)];
        self.node_named(name, "Identity", [value], &[]);
    }

    /// An output, with NaN or the empty text in each row that the model refuses.
    fn unless_refused(&mut self, output: String, element: i32, has_columns: bool) -> String {
        let mut count = self.variable(REFUSED);
        if !has_columns {
            count = self.flat(count);
        }
        let one = self.constant(1.0);
        let is_refused = self.node("GreaterOrEqual", [count, one]);
        let nothing = if element == STRING { self.strings(vec![String::new()]) } else { self.constant(f64::NAN) };
        self.node("Where", [is_refused, nothing, output])
    }

    /// The node of the label. Every class is the place of the best among some values.
    fn decision(&mut self, decision: &Decision) -> String {
        let (values, classes): (Vec<String>, Vec<usize>) = match decision {
            Decision::Greatest(rivals) | Decision::Least(rivals) => {
                rivals.iter().map(|rival| (self.variable(&rival.variable), rival.class)).unzip()
            }
            Decision::Amount(scaled) => {
                let amount = self.amount(scaled);
                return self.flat(amount);
            }
            Decision::Threshold { score, threshold, negative, positive } => {
                let is_positive = self.reaches(score, *threshold);
                (vec![self.constant(0.5), self.points(1.0, is_positive)], vec![*negative, *positive])
            }
        };
        let side_by_side = self.side_by_side(values);
        let operator = if matches!(decision, Decision::Least(_)) { "ArgMin" } else { "ArgMax" };
        let winner = self.node_with(operator, [side_by_side], &[("axis", 1), ("keepdims", 0)]);
        let labels = self.strings(classes.into_iter().map(|class| self.model.classes()[class].clone()).collect());
        self.node("Gather", [labels, winner])
    }

    fn grade(&mut self) -> String {
        let steps = self.model.grade_steps().into_iter().map(|(from, grade)| (from, grade as f64));
        let index = self.number(&staircase(TOTAL, steps));
        let index = self.flat(index);
        let index = self.node_with("Cast", [index], &[("to", INT64.into())]);
        let names = self.strings(self.model.grades.iter().map(|grade| grade.name.clone()).collect());
        self.node("Gather", [names, index])
    }

    /// Each factor's place in the list of all reasons, sorted. The place past its end is the empty text.
    fn reasons(&mut self, Reasons { cases, listed }: &Reasons) -> String {
        let none = listed.len() as f64;
        let mut places = Vec::new();
        for (factor, case) in cases.iter().enumerate() {
            self.define(case);
            let own = listed.iter().enumerate().filter(|(_, reason)| reason.factor == factor);
            let own =
                own.map(|(place, reason)| (reason.case as f64, place as f64)).sorted_by(|a, b| a.0.total_cmp(&b.0));
            let steps = own.flat_map(|(case, place)| [(case, place), (case + 0.5, none)]);
            places.push(self.number(&staircase(&case.name, [(-1.0, none)].into_iter().chain(steps))));
        }
        if places.is_empty() {
            places.push(self.constant(none));
        }
        let count = self.whole(places.len());
        let places = self.side_by_side(places);
        let sorted = self.node_with("TopK", [places, count], &[("axis", 1), ("largest", 0)]);
        let order = self.variable("order");
        self.graph.node.last_mut().into_iter().for_each(|node| node.output.push(order.clone()));
        let sorted = self.node_with("Cast", [sorted], &[("to", INT64.into())]);
        let texts = self.strings(listed.iter().map(|reason| reason.json.clone()).chain([String::new()]).collect());
        self.node("Gather", [texts, sorted])
    }
}
