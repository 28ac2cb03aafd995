//! Weighted sums of a network's inputs and neurons.

use std::ops::{Add, AddAssign, Mul};

/// An index into the inputs, or into the neurons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unit {
    Input(usize),
    Neuron(usize),
}

/// A weighted sum of units, plus a bias.
#[derive(Clone, Debug, Default)]
pub struct Affine {
    pub weights: Vec<(Unit, f64)>,
    pub bias: f64,
}

impl Affine {
    pub fn from_unit(unit: Unit) -> Self {
        Self { weights: vec![(unit, 1.0)], bias: 0.0 }
    }

    pub fn constant(bias: f64) -> Self {
        Self { weights: Vec::new(), bias }
    }

    pub fn units(&self) -> impl Iterator<Item = Unit> {
        self.weights.iter().map(|&(unit, _)| unit)
    }

    pub fn as_unit(&self) -> Option<Unit> {
        if let ([(unit, 1.0)], 0.0) = (&self.weights[..], self.bias) { Some(*unit) } else { None }
    }
}

impl AddAssign for Affine {
    fn add_assign(&mut self, other: Self) {
        self.weights.extend(other.weights);
        self.bias += other.bias;
    }
}

impl Add for Affine {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Add<f64> for Affine {
    type Output = Self;

    fn add(self, bias: f64) -> Self {
        Self { bias: self.bias + bias, ..self }
    }
}

impl Mul<f64> for Affine {
    type Output = Self;

    fn mul(mut self, factor: f64) -> Self {
        self.weights.iter_mut().for_each(|(_, weight)| *weight *= factor);
        Self { bias: self.bias * factor, ..self }
    }
}
