//! The cells of one column on which a model has no evidence.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnknownCells {
    pub blank: bool,
    /// Special values of a number.
    pub codes: Vec<f64>,
    /// For a category: the levels that are known, rising. Any other text is unknown.
    pub known_levels: Option<Vec<usize>>,
}

impl UnknownCells {
    #[inline]
    pub fn contains(&self, cell: f64) -> bool {
        match &self.known_levels {
            _ if cell.is_nan() => self.blank,
            Some(known) => cell < 0.0 || known.binary_search(&(cell as usize)).is_err(),
            None => self.codes.contains(&cell),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
