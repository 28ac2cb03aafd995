//! What a model does with the *unknown*: a blank, a level or a special value on which training gave no evidence.
//!
//! The rule itself scores such a cell, by a card's last attribute or by an input's stand-in. So `average` and
//! `riskiest` only say how those numbers were chosen. `refuse` is enforced where rows are read, and by each export.

use itertools::Itertools;

use super::{Definition, Feature, Input, UnknownPolicy};
use crate::table::{BatchReader, UnknownCells};

impl Definition {
    pub fn refuses_unknown(&self) -> bool {
        self.unknown == Some(UnknownPolicy::Refuse)
    }

    /// One for each feature. On a card, these are the cells that have the unknown attribute in some characteristic.
    pub fn unknown_cells(&self) -> Vec<UnknownCells> {
        let unless_listed = |feature: &Feature| UnknownCells {
            blank: self.card().is_none() && !feature.knows_blanks(),
            codes: Vec::new(),
            known_levels: (!feature.field.is_number()).then(|| (0..feature.field.levels.len()).collect()),
        };
        let mut all = self.features.iter().map(unless_listed).collect_vec();
        for characteristic in self.card().into_iter().flat_map(|card| &card.characteristics) {
            for feature in characteristic.features() {
                all[feature].blank |= characteristic.blank() == characteristic.unknown();
                if let Some(known) = &mut all[feature].known_levels {
                    known.retain(|&level| characteristic.index_of(|_| level as f64) != characteristic.unknown());
                }
            }
            for code in characteristic.codes().iter().filter(|code| code.attribute == characteristic.unknown()) {
                if !all[code.feature].codes.contains(&code.value) {
                    all[code.feature].codes.push(code.value);
                }
            }
        }
        all
    }

    /// As [`Self::unknown_cells`] if the model refuses them, and else an empty list.
    pub fn refused_cells(&self) -> Vec<UnknownCells> {
        if self.refuses_unknown() { self.unknown_cells() } else { Vec::new() }
    }

    /// Reads rows as training read its table, and fails at the first cell that is bad or refused.
    pub fn reader(&self) -> BatchReader<'_> {
        let fields = self.features.iter().map(|feature| &feature.field);
        BatchReader { refused: self.refused_cells(), ..BatchReader::plain(fields) }
    }

    /// The categories whose new levels have a stand-in, rising. Only a hyperplane or boxes have any.
    pub fn features_with_stand_ins(&self) -> Vec<usize> {
        let inputs = self.rule.inputs().into_iter().filter(|input| input.stand_ins().is_some());
        inputs.map(Input::feature).sorted_unstable().dedup().collect()
    }

    /// For each feature, the levels that the model tells from a new one, rising.
    pub fn named_levels(&self) -> Vec<Vec<usize>> {
        let mut named = vec![Vec::new(); self.features.len()];
        for characteristic in self.card().into_iter().flat_map(|card| &card.characteristics) {
            named[characteristic.terms()[0].feature].extend(characteristic.listed_levels());
        }
        for input in self.rule.inputs() {
            if let Input::Level { feature, level, .. } = input {
                named[feature].push(level);
            }
        }
        let refusing = (0..self.features.len()).filter(|_| self.refuses_unknown());
        for feature in self.features_with_stand_ins().into_iter().chain(refusing) {
            named[feature].extend(0..self.features[feature].field.levels.len());
        }
        named.into_iter().map(|levels| levels.into_iter().sorted_unstable().dedup().collect()).collect()
    }
}
