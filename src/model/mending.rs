//! What follows from an edit of a rule, which its editor need not work out.

use super::additive::{Additive, Output};
use super::definition::{Definition, Rule};
use super::ladder::MOST_RUNGS;
use super::line::Line;
use super::scorecard::{Band, Tally};

impl Definition {
    /// Drops the features that the rule no longer uses, and fits the table of risks to the totals that its lines
    /// can reach. What makes no sense is left for [`Definition::check`] to name.
    pub fn mend(&mut self) {
        let mut is_sound = true;
        self.rule.for_each_feature(&mut |feature| is_sound &= *feature < self.features.len());
        if is_sound {
            self.features =
                self.rule.keep_used_features().into_iter().map(|used| self.features[used].clone()).collect();
        }
        let mend_tally = |tally: &mut Tally| {
            let lines = tally.lines();
            mend_bands(&mut tally.bands, &lines);
        };
        match &mut self.rule {
            Rule::Scorecard(card) => mend_tally(&mut card.tally),
            Rule::PerClass(cards) => cards.cards.iter_mut().for_each(|card| mend_tally(&mut card.tally)),
            Rule::Additive(Additive { lines, output: Output::Risk(curve) }) => mend_bands(&mut curve.bands, lines),
            _ => {}
        }
    }
}

/// Every total keeps the risk that it had, or else gets the nearest.
fn mend_bands(bands: &mut Vec<Band>, lines: &[Line]) {
    let most = |line: &Line| {
        line.points.first().map_or(0, |points| points.saturating_mul(line.test.highest_count().min(MOST_RUNGS) as i64))
    };
    let [lowest, highest] =
        [i64::min, i64::max].map(|side| lines.iter().map(|line| side(most(line), 0)).fold(0, i64::saturating_add));
    if !bands.is_sorted_by(|a, b| a.from < b.from) || bands.is_empty() {
        return;
    }
    bands.truncate(bands.partition_point(|band| band.from <= highest).max(1));
    bands.drain(..bands.partition_point(|band| band.from <= lowest).saturating_sub(1));
    bands[0].from = lowest;
}
