//! An ONNX graph in doubles. It uses Mul and Add, since MatMul sums in an order of its own.

use std::collections::HashMap;

use itertools::Itertools;
use prost::Message;

use super::language::{Case, Language, Operator};
use super::onnx_proto::{self as proto, DOUBLE, INT64, STRING};
use super::program::{Decision, Rival};
use super::translation::program_of;
use crate::model::{Comparison, Definition};
use crate::render::text::text;
use crate::table::Field;

/// The first in which Equal takes strings, and the version of the file format that came with it.
const OPSET: i64 = 19;
const IR_VERSION: i64 = 9;

struct Builder<'a> {
    model: &'a Definition,
    graph: proto::Graph,
    /// Starts every inner name, and no column's.
    prefix: String,
    cells: Vec<String>,
    /// The node that says whether a category is missing, which takes one for each spelling.
    missing: HashMap<usize, String>,
}

/// One `[N, 1]` input for each column: double with NaN for missing, or string with "" for missing.
pub fn onnx(model: &Definition) -> Vec<u8> {
    let names = || model.features.iter().map(|feature| feature.field.name.as_str());
    let is_free = |prefix: &String| names().all(|name| !name.starts_with(prefix));
    let prefix = (0..).map(|number| format!("_{number}_")).find(is_free).unwrap_or_default();
    let mut builder = Builder {
        model,
        graph: proto::Graph { name: "hyperplain".to_owned(), ..Default::default() },
        prefix,
        cells: Vec::new(),
        missing: HashMap::new(),
    };
    builder.cells = model.features.iter().map(|feature| builder.add_column(&feature.field)).collect();
    if model.features.is_empty() {
        // A constant model still has to be told how many rows there are.
        builder.graph.input.push(tensor_info("row", DOUBLE, &[None, Some(1)]));
    }

    let program = program_of(model);
    for variable in program.layers.iter().flatten() {
        let value = builder.number(&variable.value);
        builder.node_named(builder.inner_name(&variable.name), "Identity", [value], &[]);
    }
    let label = builder.decision(&program.decision);
    let underscores = names().map(|name| name.len() - name.trim_start_matches('_').len()).max().unwrap_or(0) + 1;
    let (title, kind) = if model.tariff().is_some() { ("value", DOUBLE) } else { ("label", STRING) };
    let output = "_".repeat(if names().contains(title) { underscores } else { 0 }) + title;
    builder.node_named(output.clone(), "Identity", [label], &[]);
    builder.graph.output.push(tensor_info(&output, kind, &[None]));

    let producer_name = "hyperplain".to_owned();
    let doc_string = text(model);
    proto::ModelProto {
        ir_version: IR_VERSION,
        producer_name,
        doc_string,
        graph: builder.graph,
        opset_import: vec![proto::OperatorSet { version: OPSET }],
    }
    .encode_to_vec()
}

fn tensor_info(name: &str, elem_type: i32, sizes: &[Option<i64>]) -> proto::ValueInfo {
    let dim = sizes
        .iter()
        .map(|&size| proto::Dimension { dim_value: size, dim_param: size.is_none().then(|| "rows".to_owned()) })
        .collect();
    proto::ValueInfo {
        name: name.to_owned(),
        kind: proto::Type { tensor_type: proto::TensorType { elem_type, shape: proto::Shape { dim } } },
    }
}

/// The graph has no way to fold case, so it lists the ways that a word is usually written.
fn usual_cases(word: &str) -> Vec<String> {
    let capitalised = word.get(..1).map(|first| first.to_uppercase() + &word[1..]);
    let mixed = ["NaN", "NaT"].into_iter().filter(|mixed| mixed.eq_ignore_ascii_case(word)).map(str::to_owned);
    [word.to_owned(), word.to_uppercase()].into_iter().chain(capitalised).chain(mixed).unique().collect()
}

impl Builder<'_> {
    fn inner_name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn node_named(
        &mut self,
        output: String,
        operator: &str,
        inputs: impl IntoIterator<Item = String>,
        attributes: &[(&str, i64)],
    ) -> String {
        let attribute = attributes
            .iter()
            .map(|&(name, i)| proto::Attribute { name: name.to_owned(), i, kind: proto::INT_ATTRIBUTE })
            .collect();
        self.graph.node.push(proto::Node {
            input: inputs.into_iter().collect(),
            output: vec![output.clone()],
            op_type: operator.to_owned(),
            attribute,
        });
        output
    }

    fn node(&mut self, operator: &str, inputs: impl IntoIterator<Item = String>) -> String {
        self.node_named(self.inner_name(&self.graph.node.len().to_string()), operator, inputs, &[])
    }

    fn tensor(&mut self, tensor: proto::Tensor) -> String {
        let name = self.inner_name(&format!("constant_{}", self.graph.initializer.len()));
        self.graph.initializer.push(proto::Tensor { name: name.clone(), ..tensor });
        name
    }

    fn strings(&mut self, texts: Vec<String>) -> String {
        self.tensor(proto::Tensor {
            data_type: STRING,
            dims: vec![texts.len() as i64],
            string_data: texts,
            ..Default::default()
        })
    }

    fn add_column(&mut self, field: &Field) -> String {
        self.graph.input.push(tensor_info(
            &field.name,
            if field.is_number() { DOUBLE } else { STRING },
            &[None, Some(1)],
        ));
        field.missing_spellings().numbers.into_iter().fold(field.name.clone(), |cell, sentinel| {
            let sentinel = self.constant(sentinel);
            let missing = self.constant(f64::NAN);
            let is_sentinel = self.node("Equal", [cell.clone(), sentinel]);
            self.node("Where", [is_sentinel, missing, cell])
        })
    }

    /// The node of the label. Every class is the place of the best among some values.
    fn decision(&mut self, decision: &Decision) -> String {
        let of_rivals =
            |rivals: &[Rival]| rivals.iter().map(|rival| (self.inner_name(&rival.variable), rival.class)).unzip();
        let (values, classes): (Vec<String>, Vec<usize>) = match decision {
            Decision::Greatest(rivals) | Decision::Least(rivals) => of_rivals(rivals),
            Decision::Amount(scaled) => {
                let amount = self.amount(scaled);
                let shape = self.node("Shape", [self.graph.input[0].name.clone()]);
                let column = self.node("Expand", [amount, shape]);
                let axis = self.tensor(proto::Tensor {
                    data_type: INT64,
                    dims: vec![1],
                    int64_data: vec![1],
                    ..Default::default()
                });
                return self.node("Squeeze", [column, axis]);
            }
            Decision::Threshold { score, threshold, negative, positive } => {
                let is_positive = self.reaches(score, *threshold);
                (vec![self.constant(0.5), self.points(1.0, is_positive)], vec![*negative, *positive])
            }
        };
        let shape = self.node("Shape", [self.graph.input[0].name.clone()]);
        let columns = values.into_iter().map(|value| self.node("Expand", [value, shape.clone()])).collect_vec();
        let side_by_side = self.node_named(self.inner_name("rivals"), "Concat", columns, &[("axis", 1)]);
        let operator = if matches!(decision, Decision::Least(_)) { "ArgMin" } else { "ArgMax" };
        let winner =
            self.node_named(self.inner_name("winner"), operator, [side_by_side], &[("axis", 1), ("keepdims", 0)]);
        let labels = self.strings(classes.into_iter().map(|class| self.model.classes[class].clone()).collect());
        self.node("Gather", [labels, winner])
    }

    fn is_among(&mut self, feature: usize, texts: Vec<String>) -> String {
        let matches = texts.into_iter().map(|text| {
            let text = self.strings(vec![text]);
            self.node("Equal", [self.cells[feature].clone(), text])
        });
        let matches = matches.collect();
        self.chain(Operator::Or, matches)
    }
}

/// A value is the name of a node's output.
impl Language for Builder<'_> {
    type Value = String;

    fn constant(&mut self, value: f64) -> String {
        self.tensor(proto::Tensor { data_type: DOUBLE, double_data: vec![value], ..Default::default() })
    }

    fn cell(&mut self, feature: usize) -> String {
        self.cells[feature].clone()
    }

    fn variable(&mut self, name: &str) -> String {
        self.inner_name(name)
    }

    fn binary(&mut self, left: String, operator: Operator, right: String) -> String {
        let operator = match operator {
            Operator::Multiply => "Mul",
            Operator::Divide => "Div",
            Operator::Add => "Add",
            Operator::Compare(Comparison::AtLeast) => "GreaterOrEqual",
            Operator::Compare(Comparison::Below) => "Less",
            Operator::And => "And",
            Operator::Or => "Or",
        };
        self.node(operator, [left, right])
    }

    fn positive_part(&mut self, value: String) -> String {
        let zero = self.constant(0.0);
        self.node("Max", [value, zero])
    }

    fn cases(&mut self, cases: Vec<Case<String>>, otherwise: String) -> String {
        cases
            .into_iter()
            .rev()
            .fold(otherwise, |otherwise, Case { when, then }| self.node("Where", [when, then, otherwise]))
    }

    fn is_missing(&mut self, feature: usize) -> String {
        let field = &self.model.features[feature].field;
        if field.is_number() {
            return self.node("IsNaN", [self.cells[feature].clone()]);
        }
        if let Some(known) = self.missing.get(&feature) {
            return known.clone();
        }
        let spellings = field.missing_spellings();
        let words = spellings.usual.into_iter().flat_map(usual_cases).chain(spellings.named);
        let words = words.filter(|word| !spellings.exceptions.contains(word));
        let node = self.is_among(feature, words.chain([String::new()]).collect());
        self.missing.insert(feature, node.clone());
        node
    }

    fn is_one_of(&mut self, feature: usize, levels: &[usize]) -> String {
        let field = &self.model.features[feature].field;
        let levels = levels.iter().map(|&level| field.levels[level].clone()).collect_vec();
        let synonyms = field.synonyms().into_iter().filter(|(_, level)| levels.iter().any(|listed| listed == level));
        let synonyms = synonyms.flat_map(|(word, _)| match word {
            "0" | "1" => vec![word.to_owned(), format!("{word}.0")],
            _ => usual_cases(word),
        });
        let texts = synonyms.chain(levels.iter().flat_map(|level| field.spellings_of(level))).unique().collect();
        self.is_among(feature, texts)
    }

    fn not(&mut self, predicate: String) -> String {
        self.node("Not", [predicate])
    }
}
