//! Column names, made unique and non-empty.

use foldhash::{HashMap, HashSet};

use super::cell;
use crate::diagnostics::{Warning, WarningCode, listed};

#[derive(Default)]
pub struct Names {
    /// All different, and none empty.
    pub unique: Vec<String>,
    written: Vec<String>,
    /// The names that occur more than once in the file.
    shared: HashSet<String>,
}

/// Whether two names are equal, ignoring letter case and Unicode normalisation.
pub fn names_match(name: &str, wanted: &str) -> bool {
    match name.is_ascii() && wanted.is_ascii() && !name.contains('\r') {
        true => name.eq_ignore_ascii_case(wanted),
        false => cell::normalised(name).to_lowercase() == cell::normalised(wanted).to_lowercase(),
    }
}

pub fn normalised_name(name: &str) -> String {
    cell::normalised(cell::trimmed(name)).into_owned()
}

impl Names {
    pub fn new(written: Vec<String>) -> Self {
        let mut unique = Vec::new();
        let mut shared = HashSet::default();
        let mut taken: HashSet<String> = written.iter().cloned().collect();
        let mut seen = HashSet::default();
        let mut copies = HashMap::<String, usize>::default();
        for (column, own) in written.iter().enumerate() {
            let base = if own.is_empty() { format!("column_{}", column + 1) } else { own.clone() };
            let is_free = if own.is_empty() { taken.insert(base.clone()) } else { seen.insert(own) };
            let mut name = base.clone();
            let copy = copies.entry(base.clone()).or_insert(1);
            while !is_free && !taken.insert(name.clone()) {
                *copy += 1;
                name = format!("{base}_{copy}");
            }
            shared.extend((!is_free && !own.is_empty()).then_some(base));
            unique.push(name);
        }
        Self { unique, written, shared }
    }

    /// Whether the file gave this column no name.
    pub fn is_unnamed(&self, column: usize) -> bool {
        self.written[column].is_empty()
    }

    /// Whether a later column has the same name in the file.
    pub fn is_shared(&self, column: usize) -> bool {
        self.shared.contains(&self.written[column]) && self.written[column] == self.unique[column]
    }

    pub fn warning(&self) -> Option<Warning> {
        let pairs = self.written.iter().zip(&self.unique);
        let renamed =
            pairs.filter(|(written, name)| !written.is_empty() && written != name).map(|(_, name)| name.as_str());
        let message = format!("Columns that repeat an earlier name are called {}.", listed(renamed));
        (!self.shared.is_empty()).then(|| Warning::new(WarningCode::DuplicateNames, message))
    }
}
