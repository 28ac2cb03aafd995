//! The rows that a model with the policy `refuse` would not answer.

use super::rows::columns_for;
use super::test_set::TestSet;
use crate::diagnostics::{Warning, WarningCode, listed};
use crate::model::Definition;

impl TestSet<'_> {
    /// Warns that the figures count such rows, if there are any. `noun` says which rows these are.
    pub fn refused_rows(&self, model: &Definition, noun: &str) -> Option<Warning> {
        let refused = Some(model.refused_cells()).filter(|refused| !refused.is_empty())?;
        let mut is_refused = vec![false; self.rows()];
        let mut names = Vec::new();
        for ((cells, refused), feature) in
            columns_for(model, &self.columns).into_iter().zip(refused).zip(&model.features)
        {
            if cells.iter().any(|&cell| refused.contains(cell)) {
                is_refused.iter_mut().zip(cells).for_each(|(is_refused, &cell)| *is_refused |= refused.contains(cell));
                names.push(feature.field.name.as_str());
            }
        }
        let count = |is_counted: &dyn Fn(usize) -> bool| -> usize {
            (0..self.rows()).filter(|&row| is_counted(row)).map(|row| self.repeats(row)).sum()
        };
        let refused_rows = Some(count(&|row| is_refused[row])).filter(|rows| *rows > 0)?;
        let message = format!(
            "The model refuses {refused_rows} of the {} {noun}, for an unknown value in {}. The figures still count \
             them, scored as they would be without `refuse`.",
            count(&|_| true),
            listed(names),
        );
        Some(Warning::new(WarningCode::RefusedRows, message))
    }
}
