//! A model as a program in another language.
//!
//! Each language prints the same [`program::Program`], whose sums keep the model's order. So the
//! exports cannot drift apart, from each other or from predict.

mod onnx;
mod onnx_proto;
mod program;
mod python;
mod sql;

pub use onnx::onnx;
pub use python::python;
pub use sql::{SqlDialect, SqlOptions, sql};

/// The rule text, with each line made a comment. No user's text in it holds a line break.
fn rules_as_comment(model: &crate::model::Model, mark: &str) -> String {
    super::text(model).lines().map(|line| format!("{mark} {line}").trim_end().to_owned() + "\n").collect()
}
