//! A program's expressions in PMML.

use super::element::Element;
use crate::model::{Comparison, Definition};
use crate::render::export::language::{Case, Language, Operator};
use crate::render::export::names::texts_of_levels;
use crate::render::export::program::Stair;

pub struct Pmml<'a> {
    pub model: &'a Definition,
    /// Starts every inner name.
    pub prefix: String,
}

pub fn apply(function: &str, arguments: impl IntoIterator<Item = Element>) -> Element {
    Element::new("Apply", [("function", function)]).with(arguments)
}

pub fn field(name: &str) -> Element {
    Element::new("FieldRef", [("field", name)])
}

pub fn literal(kind: &str, text: &str) -> Element {
    Element::new("Constant", [("dataType", kind)]).saying(text)
}

pub fn double(value: f64) -> String {
    format!("{:?}", value + 0.0)
}

impl Pmml<'_> {
    pub fn inner(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// The field that holds a feature's cell. A date or a 4-byte float has one that is derived.
    pub fn cell_name(&self, feature: usize) -> String {
        let field = &self.model.features[feature].field;
        if field.kind.is_time() || field.float_scale().is_some() {
            self.inner(&format!("x{}", feature + 1))
        } else {
            field.name.clone()
        }
    }

    pub fn derived_field(&self, name: &str, value: Element) -> Element {
        Element::new("DerivedField", [("name", name), ("optype", "continuous"), ("dataType", "double")]).with([value])
    }
}

impl Language for Pmml<'_> {
    type Value = Element;

    fn constant(&mut self, value: f64) -> Element {
        literal("double", &double(value))
    }

    fn cell(&mut self, feature: usize) -> Element {
        field(&self.cell_name(feature))
    }

    fn variable(&mut self, name: &str) -> Element {
        field(&self.inner(name))
    }

    fn binary(&mut self, left: Element, operator: Operator, right: Element) -> Element {
        let (function, is_comparison) = match operator {
            Operator::Multiply => ("*", false),
            Operator::Divide => ("/", false),
            Operator::Add => ("+", false),
            Operator::Compare(Comparison::AtLeast) => ("greaterOrEqual", true),
            Operator::Compare(Comparison::Below) => ("lessThan", true),
            Operator::Compare(Comparison::Above) => ("greaterThan", true),
            Operator::Compare(Comparison::AtMost) => ("lessOrEqual", true),
            Operator::Equal => ("equal", true),
        };
        let applied = apply(function, [left, right]);
        if is_comparison { applied.set("mapMissingTo", "false") } else { applied }
    }

    fn extreme(&mut self, values: Vec<Element>, is_greatest: bool) -> Element {
        apply(if is_greatest { "max" } else { "min" }, values)
    }

    fn cases(&mut self, cases: Vec<Case<Element>>, otherwise: Element) -> Element {
        cases.into_iter().rev().fold(otherwise, |rest, Case { when, then }| apply("if", [when, then, rest]))
    }

    fn staircase(&mut self, variable: &str, floor: f64, stairs: &[Stair]) -> Element {
        let bin = |stair: &Stair| {
            let interval = Element::new("Interval", [("closure", "closedOpen"), ("leftMargin", &double(stair.from))]);
            (Element::new("DiscretizeBin", [("binValue", &double(stair.value))]), interval)
        };
        let ends = stairs[1..].iter().map(|next| Some(double(next.from))).chain([None]);
        let bins = stairs.iter().map(bin).zip(ends).map(|((bin, interval), end)| {
            bin.with([end.iter().fold(interval, |interval, end| interval.set("rightMargin", end))])
        });
        Element::new(
            "Discretize",
            [("field", &self.inner(variable)), ("dataType", "double"), ("defaultValue", &double(floor))],
        )
        .with(bins)
    }

    fn is_missing(&mut self, feature: usize) -> Element {
        apply("isMissing", [self.cell(feature)])
    }

    fn is_one_of(&mut self, feature: usize, levels: &[usize]) -> Element {
        let texts = texts_of_levels(&self.model.features[feature].field, levels);
        apply("isIn", [self.cell(feature)])
            .with(texts.iter().map(|text| literal("string", text)))
            .set("mapMissingTo", "false")
    }

    /// One call with all operands, so that a long sum is not as deep.
    fn sum(&mut self, mut operands: Vec<Element>) -> Element {
        match operands.len() {
            0 => self.constant(0.0),
            1 => operands.remove(0),
            // A pair's sum must be missing with either cell, and `sum` leaves out what is missing.
            2 => apply("+", operands),
            _ => apply("sum", operands),
        }
    }
}
