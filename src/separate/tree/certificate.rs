//! Proof that a row of the tableau is a conflict, despite any rounding errors in the tableau.
//!
//! The claim is that the row's example, plus a positive combination of some basic examples, is zero. Three checks are
//! tried, fastest first: integer coefficients, an error bound, exact elimination.

use super::subspace::Subspace;
use super::tableau::Tableau;
use crate::decimal::{EXACT_WHOLE, nearest_whole};
use crate::separate::Monitor;

pub struct Certifier {
    /// The largest coordinate, in the units that make it whole.
    largest_whole: f64,
    /// Each example's magnitude, to which the rounding error of a sum with it is proportional.
    sizes: Vec<f64>,
    sums: Vec<f64>,
    /// Work done, in tableau entries, so that slow checks count toward a task's budget.
    pub work: usize,
}

impl Certifier {
    pub fn new(subspace: &Subspace) -> Self {
        let examples = || (0..subspace.len()).map(|example| subspace.example(example));
        let whole = |units| {
            examples()
                .flat_map(|example| example.iter().zip(units))
                .map(|(part, unit): (&f64, &f64)| part.abs() * unit)
                .fold(1.0, f64::max)
        };
        let scalings = subspace.features.iter().map(|&feature| subspace.examples.scalings[feature]);
        let inexact: f64 = scalings.filter(|scaling| scaling.power.is_none()).map(|scaling| scaling.offset()).sum();
        Self {
            largest_whole: subspace.units.as_ref().map_or(f64::INFINITY, whole),
            sizes: examples().map(|example| example.iter().map(|part| part.abs()).sum::<f64>() + inexact).collect(),
            sums: vec![0.0; subspace.width],
            work: 0,
        }
    }

    /// `columns` are those where the row is negative; each must hold an example, not a unit vector.
    pub fn holds(
        &mut self,
        subspace: &Subspace,
        tableau: &Tableau,
        row: usize,
        columns: &[usize],
        monitor: &dyn Monitor,
    ) -> bool {
        self.by_whole_numbers(subspace, tableau, row, columns)
            || (columns.len() == tableau.width && self.by_error_bound(subspace, tableau, row))
            || self.by_elimination(subspace, tableau, row, columns, monitor)
    }

    fn add(&mut self, subspace: &Subspace, tableau: &Tableau, example: usize, factor: f64) {
        let factor = if tableau.flipped[example] { -factor } else { factor };
        self.sums.iter_mut().zip(subspace.example(example)).for_each(|(sum, part)| *sum += factor * part);
    }

    /// By Cramer's rule the coefficients are whole multiples of one over the determinant.
    /// While all products stay below `EXACT_WHOLE`, their sum in f64 is exact.
    fn by_whole_numbers(&mut self, subspace: &Subspace, tableau: &Tableau, row: usize, columns: &[usize]) -> bool {
        if !(0.5..EXACT_WHOLE / self.largest_whole).contains(&tableau.determinant) {
            return false;
        }
        let mut total = nearest_whole(tableau.determinant).max(1.0);
        self.sums.fill(0.0);
        self.add(subspace, tableau, row, total);
        for &column in columns {
            let coefficient = nearest_whole(-tableau.entry(row, column) * tableau.determinant);
            total += coefficient;
            self.add(subspace, tableau, tableau.basis[column], coefficient);
        }
        total * self.largest_whole < EXACT_WHOLE && self.sums.iter().all(|sum| *sum == 0.0)
    }

    /// With basis B and approximate inverse R, the true row differs from the computed one by its
    /// residual times (I - E)^-1 R, where E = I - RB. If that is less than every entry, all signs hold.
    fn by_error_bound(&mut self, subspace: &Subspace, tableau: &Tableau, row: usize) -> bool {
        self.work += tableau.width.pow(3);
        let rounding = 2.0 * (tableau.width + 4) as f64 * f64::EPSILON;
        let mut drift = 0.0_f64;
        for coordinate in 0..tableau.width {
            self.sums.fill(0.0);
            self.sums[coordinate] = -1.0;
            let size = self.add_basis(subspace, tableau, tableau.inverse_row(coordinate));
            let error = self.sums.iter().map(|sum| sum.abs()).sum::<f64>() + rounding * (size + 1.0);
            drift = if error <= drift { drift } else { error };
        }
        self.sums.fill(0.0);
        self.add(subspace, tableau, row, -1.0);
        let size = self.sizes[row] + self.add_basis(subspace, tableau, tableau.row(row));
        let residual = self.sums.iter().map(|sum| sum.abs()).sum::<f64>() + rounding * size;
        drift < 0.25
            && tableau.row(row).enumerate().all(|(column, entry)| {
                (0..tableau.width).all(|coordinate| {
                    -entry > 2.0 * residual * tableau.entry(subspace.len() + coordinate, column).abs()
                })
            })
    }

    /// Adds a combination of the basic examples to the sums, and returns the magnitude of what was added.
    fn add_basis(&mut self, subspace: &Subspace, tableau: &Tableau, mix: impl Iterator<Item = f64>) -> f64 {
        let mut size = 0.0;
        for (factor, &example) in mix.zip(&tableau.basis) {
            self.add(subspace, tableau, example, factor);
            size += factor.abs() * self.sizes[example];
        }
        size
    }

    fn by_elimination(
        &mut self,
        subspace: &Subspace,
        tableau: &Tableau,
        row: usize,
        columns: &[usize],
        monitor: &dyn Monitor,
    ) -> bool {
        let examples = columns.iter().map(|&column| tableau.basis[column]).chain([row]);
        let members: Vec<(usize, bool)> = examples
            .map(|example| (subspace.members[example], (subspace.weights[example] > 0) != tableau.flipped[example]))
            .collect();
        self.work += 400 * members.len().pow(2) * tableau.width;
        subspace.examples.witness(&members, &subspace.features, &|| monitor.should_stop()).is_some()
    }
}
