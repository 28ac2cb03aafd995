//! A program's expressions as nodes in doubles. It uses Mul and Add, since MatMul sums in an order of its own.

use std::collections::HashMap;

use super::proto::{self, DOUBLE, INT64, STRING};
use crate::model::{Comparison, Definition};
use crate::render::export::language::{Case, Language, Operator};
use crate::render::export::names::{texts_of_levels, texts_of_missing};
use crate::table::{FLOAT_ERROR, Field};

pub struct Builder<'a> {
    pub model: &'a Definition,
    pub graph: proto::Graph,
    /// Starts every inner name.
    prefix: String,
    cells: Vec<String>,
    /// The node that says whether a category is missing, which takes one for each spelling.
    missing: HashMap<usize, String>,
}

pub fn tensor_info(name: &str, elem_type: i32, sizes: &[Option<i64>]) -> proto::ValueInfo {
    let dim = sizes
        .iter()
        .map(|&size| proto::Dimension { dim_value: size, dim_param: size.is_none().then(|| "rows".to_owned()) })
        .collect();
    proto::ValueInfo {
        name: name.to_owned(),
        kind: proto::Type { tensor_type: proto::TensorType { elem_type, shape: proto::Shape { dim } } },
    }
}

impl<'a> Builder<'a> {
    /// With one `[N, 1]` input for each column: double with NaN for missing, or string with "" for missing.
    pub fn new(model: &'a Definition, prefix: String) -> Self {
        let graph = proto::Graph { name: "hyperplain".to_owned(), ..Default::default() };
        let mut builder = Self { model, graph, prefix, cells: Vec::new(), missing: HashMap::new() };
        builder.cells = model.features.iter().map(|feature| builder.add_column(&feature.field)).collect();
        if model.features.is_empty() {
            // A constant model still has to be told how many rows there are.
            builder.graph.input.push(tensor_info("row", DOUBLE, &[None, Some(1)]));
        }
        builder
    }

    fn inner_name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    pub fn node_named(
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

    pub fn node(&mut self, operator: &str, inputs: impl IntoIterator<Item = String>) -> String {
        self.node_with(operator, inputs, &[])
    }

    fn tensor(&mut self, tensor: proto::Tensor) -> String {
        let name = self.inner_name(&format!("constant_{}", self.graph.initializer.len()));
        self.graph.initializer.push(proto::Tensor { name: name.clone(), ..tensor });
        name
    }

    pub fn strings(&mut self, texts: Vec<String>) -> String {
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
        let cell = field.float_scale().into_iter().fold(field.name.clone(), |cell, scale| self.as_decimal(cell, scale));
        field.missing_spellings().numbers.into_iter().fold(cell, |cell, sentinel| {
            let sentinel = self.constant(sentinel);
            let missing = self.constant(f64::NAN);
            let is_sentinel = self.node("Equal", [cell.clone(), sentinel]);
            self.node("Where", [is_sentinel, missing, cell])
        })
    }

    /// Rounds a 4-byte float to the decimal that it stands for, as predict does.
    fn as_decimal(&mut self, cell: String, scale: f64) -> String {
        let [scale, share] = [scale, FLOAT_ERROR].map(|number| self.constant(number));
        let scaled = self.node("Mul", [cell.clone(), scale.clone()]);
        let whole = self.node("Round", [scaled]);
        let rounded = self.node("Div", [whole, scale]);
        let difference = self.node("Sub", [rounded.clone(), cell.clone()]);
        let [error, size] = [difference, cell.clone()].map(|value| self.node("Abs", [value]));
        let allowed = self.node("Mul", [size, share]);
        let is_near = self.node("LessOrEqual", [error, allowed]);
        self.node("Where", [is_near, rounded, cell])
    }

    pub fn node_with(
        &mut self,
        operator: &str,
        inputs: impl IntoIterator<Item = String>,
        attributes: &[(&str, i64)],
    ) -> String {
        self.node_named(self.inner_name(&self.graph.node.len().to_string()), operator, inputs, attributes)
    }

    pub fn whole(&mut self, value: usize) -> String {
        self.tensor(proto::Tensor {
            data_type: INT64,
            dims: vec![1],
            int64_data: vec![value as i64],
            ..Default::default()
        })
    }

    /// `[N, values]`, also of values that are the same in every row.
    pub fn side_by_side(&mut self, values: Vec<String>) -> String {
        let shape = self.node("Shape", [self.graph.input[0].name.clone()]);
        let columns: Vec<String> =
            values.into_iter().map(|value| self.node("Expand", [value, shape.clone()])).collect();
        self.node_with("Concat", columns, &[("axis", 1)])
    }

    /// `[N]`.
    pub fn flat(&mut self, value: String) -> String {
        let inputs = [self.side_by_side(vec![value]), self.whole(1)];
        self.node("Squeeze", inputs)
    }

    fn is_spelled_as(&mut self, feature: usize, texts: Vec<String>) -> String {
        let matches = texts.into_iter().map(|text| {
            let text = self.strings(vec![text]);
            self.node("Equal", [self.cells[feature].clone(), text])
        });
        let matches: Vec<String> = matches.collect();
        matches.into_iter().reduce(|one, other| self.node("Or", [one, other])).expect("a text is listed")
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
            Operator::Compare(Comparison::Above) => "Greater",
            Operator::Compare(Comparison::AtMost) => "LessOrEqual",
            Operator::Equal => "Equal",
        };
        self.node(operator, [left, right])
    }

    fn extreme(&mut self, values: Vec<String>, is_greatest: bool) -> String {
        self.node(if is_greatest { "Max" } else { "Min" }, values)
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
        let node = self.is_spelled_as(feature, texts_of_missing(field));
        self.missing.insert(feature, node.clone());
        node
    }

    fn is_one_of(&mut self, feature: usize, levels: &[usize]) -> String {
        self.is_spelled_as(feature, texts_of_levels(&self.model.features[feature].field, levels))
    }
}
