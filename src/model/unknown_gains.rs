//! Where the unknown gains, in a model that has no policy for it: one of an earlier release, or an edited one.

use itertools::Itertools;

use super::{Card, Characteristic, Definition, Input, Linear, Output, Rule, Span};
use crate::table::UNSEEN;

/// Points lie clearly off the mean from this share of their characteristic's spread.
const CLEAR_SHARE: f64 = 0.1;

impl Definition {
    /// The features in which a blank or a new value scores as the safest, or clearly safer than average. A target
    /// without a safe side has those in which it lies at an end, or clearly off the average.
    pub fn features_where_unknown_gains(&self) -> Vec<usize> {
        let features = match &self.rule {
            _ if self.unknown.is_some() => Vec::new(),
            Rule::Card(card) => {
                card.characteristics.iter().filter(|own| gains(card, own)).flat_map(Characteristic::features).collect()
            }
            Rule::Linear(linear) => (0..self.features.len()).filter(|&own| self.is_safest(linear, own)).collect(),
            // A box has no points to compare. A new level fails every statement, and one blank may have won a box.
            Rule::Boxes(_) => {
                self.rule.inputs().into_iter().filter(|input| input.is_indicator()).map(Input::feature).collect()
            }
        };
        features.into_iter().sorted_unstable().dedup().collect()
    }

    fn is_safest(&self, linear: &Linear, feature: usize) -> bool {
        let terms = linear.terms.iter().filter(|term| term.input.feature() == feature).collect_vec();
        let added = |cell: f64| terms.iter().map(|term| term.coefficient * term.input.value(cell)).sum::<f64>();
        let own = &self.features[feature];
        let (known, unknown) = match own.range {
            Some(ends) => (ends.map(added).to_vec(), added(f64::NAN)),
            None => {
                let named = terms.iter().filter(|term| matches!(term.input, Input::Level { .. }));
                let unnamed = (named.clone().count() < own.field.levels.len()).then_some(0.0);
                (named.map(|term| term.coefficient).chain(unnamed).collect(), added(f64::NAN).min(added(UNSEEN)))
            }
        };
        known.iter().all(|known| unknown <= *known) && known.iter().any(|known| unknown < *known)
    }
}

fn gains(card: &Card, characteristic: &Characteristic) -> bool {
    let unknown = &characteristic.attributes[characteristic.unknown()].points;
    // 1 or -1, such that more points times it are less safe.
    let signs: &[f64] = match &card.output {
        Output::Risk(table) => &[table.direction() as f64],
        Output::RiskByClass(_) | Output::Shares(_) | Output::Amount(_) => &[1.0, -1.0],
        Output::Survival(_) | Output::Rate(_) => &[1.0],
    };
    (0..unknown.len()).cartesian_product(signs).any(|(place, sign)| {
        let ranges =
            characteristic.attributes.iter().filter(|own| matches!(own.span, Span::Range { .. } | Span::Levels(_)));
        let Some((safest, riskiest)) = ranges.map(|own| sign * own.points[place]).minmax().into_option() else {
            return false;
        };
        let own = sign * unknown[place];
        let is_clearly_under = |mean: &f64| sign * mean - own > CLEAR_SHARE * (riskiest - safest);
        own < riskiest && (own <= safest || characteristic.mean_points.get(place).is_some_and(is_clearly_under))
    })
}
