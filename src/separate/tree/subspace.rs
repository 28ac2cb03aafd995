//! A subset of the examples over a subset of the features, without linearly dependent features.

use foldhash::HashMap;
use itertools::Itertools;

use super::tableau::Tableau;
use crate::decimal::{EXACT_WHOLE, nearest_whole};
use crate::separate::{Examples, Monitor, Weight};

pub struct Subspace<'a> {
    pub examples: &'a Examples<'a>,
    /// For each example here, its index among all the examples.
    pub members: Vec<usize>,
    pub features: Vec<usize>,
    /// The number of features plus one, for the offset.
    pub width: usize,
    /// Each example's coordinates times the sign of its class: a normal is right where its product is positive.
    signed: Vec<f64>,
    /// Signed by class.
    pub weights: Vec<Weight>,
    /// Errors that no normal over these features avoids, and that `weights` leave out.
    pub unavoidable: Weight,
    /// What each coordinate must be multiplied by to be whole, if all can be.
    pub units: Option<Vec<f64>>,
}

impl<'a> Subspace<'a> {
    /// All examples, with those that are equal on `features` merged into one.
    pub fn merged(examples: &'a Examples, features: Vec<usize>, monitor: &dyn Monitor) -> Self {
        let mut members = (0..examples.len()).collect_vec();
        let mut weights = examples.weights.clone();
        if features.len() + 1 < examples.width() {
            let mut firsts = HashMap::default();
            for example in 0..examples.len() {
                let point = features.iter().map(|&feature| examples.value(example, feature).to_bits()).collect_vec();
                let first = *firsts.entry(point).or_insert(example);
                weights[first] += std::mem::take(&mut weights[example]);
            }
            members.retain(|&example| weights[example] != 0);
            weights.retain(|&weight| weight != 0);
        }
        let total = |weights: &[Weight]| weights.iter().map(|weight| weight.abs()).sum::<Weight>();
        let unavoidable = examples.unavoidable + (total(&examples.weights) - total(&weights)) / 2;
        Self::new(examples, members, weights, features, unavoidable).without_dependent_features(monitor)
    }

    pub fn from_members(
        examples: &'a Examples,
        members: Vec<usize>,
        features: Vec<usize>,
        monitor: &dyn Monitor,
    ) -> Self {
        let weights = members.iter().map(|&example| examples.weights[example]).collect();
        Self::new(examples, members, weights, features, 0).without_dependent_features(monitor)
    }

    fn new(
        examples: &'a Examples,
        members: Vec<usize>,
        weights: Vec<Weight>,
        mut features: Vec<usize>,
        unavoidable: Weight,
    ) -> Self {
        features.retain(|&feature| !members.iter().map(|&example| examples.value(example, feature)).all_equal());
        let mut signed = Vec::with_capacity(members.len() * (features.len() + 1));
        for (&example, weight) in members.iter().zip(&weights) {
            let coordinates = features.iter().map(|&feature| examples.example(example)[feature]).chain([1.0]);
            signed.extend(coordinates.map(|coordinate| coordinate * weight.signum() as f64));
        }
        let unit =
            |&feature: &usize| examples.scalings[feature].power.map(|_| examples.scalings[feature].scale.recip());
        let units = features.iter().map(unit).chain([Some(1.0)]).collect();
        Self { examples, members, width: features.len() + 1, features, signed, weights, unavoidable, units }
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn example(&self, example: usize) -> &[f64] {
        &self.signed[example * self.width..][..self.width]
    }

    /// The first tableau, whose basis is the unit vectors.
    pub fn tableau(&self) -> Tableau {
        Tableau::new(&self.signed, self.width, self.units.iter().flatten().product())
    }

    /// Drops the features that are exact linear combinations of others. The same splits remain possible, and the fast
    /// certificates need a full basis.
    fn without_dependent_features(self, monitor: &dyn Monitor) -> Self {
        let mut tableau = self.tableau();
        let mut dependent = Vec::new();
        for column in (0..self.width).rev().take_while(|_| !monitor.should_stop()) {
            if !tableau.fill_column(column)
                && column + 1 < self.width
                && self.is_exactly_null(&tableau.null_vector(column), column)
            {
                dependent.push(self.features[column]);
            }
        }
        if dependent.is_empty() {
            return self;
        }
        let features = self.features.into_iter().filter(|feature| !dependent.contains(feature)).collect();
        Self::new(self.examples, self.members, self.weights, features, self.unavoidable)
    }

    /// Whether some integer multiple of `vector`, rounded, is orthogonal to every example in exact arithmetic.
    fn is_exactly_null(&self, vector: &[f64], column: usize) -> bool {
        let unit = |index: usize| match self.features.get(index).map(|&feature| self.examples.scalings[feature]) {
            Some(scaling) => scaling.power.map(|_| scaling.scale.recip()),
            None => Some(1.0),
        };
        let used = vector.iter().positions(|part| part.abs() > 1e-9);
        let Some(used) = used.map(|index| Some((index, unit(index)?))).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let own_unit = unit(column).unwrap_or(1.0);
        (1..=100).any(|multiple| {
            let whole = |&(index, unit): &(usize, f64)| {
                (index, unit * nearest_whole(f64::from(multiple) * vector[index] * own_unit / unit))
            };
            let factors = used.iter().map(whole).collect_vec();
            (0..self.len()).all(|example| {
                let products = factors.iter().map(|&(index, factor)| factor * self.example(example)[index]);
                products.clone().map(f64::abs).sum::<f64>() < EXACT_WHOLE && products.sum::<f64>() == 0.0
            })
        })
    }
}
