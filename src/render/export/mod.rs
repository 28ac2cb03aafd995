//! A model as a program in another language.
//!
//! A rule becomes one [`program::Program`], whose sums keep the model's order, and every export
//! prints that. So the exports cannot drift apart, from each other or from predict. A new kind of
//! rule needs only `translation` and `answers`, and a new language only its printer.

mod answers;
mod expression;
mod language;
mod names;
mod network;
mod onnx;
mod outputs;
mod pmml;
mod program;
mod python;
mod reasons;
mod sql;
mod translation;

pub use network::{NetworkJson, network_json};
pub use onnx::onnx;
pub use outputs::Outputs;
pub use pmml::pmml;
pub use python::python;
pub use reasons::ReasonOptions;
pub use sql::{SqlDialect, SqlOptions, sql};
