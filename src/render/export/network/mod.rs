//! A program as layers of weights and biases, whose forward pass gives predict's label.
//!
//! `neurons` turns the program's expressions into single neurons, `layers` stacks those into
//! matrices, and `json` writes them.

mod affine;
mod json;
mod layers;
mod neurons;
mod tables;

pub use json::{NetworkJson, network_json};
