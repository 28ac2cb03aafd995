//! The population stability index (PSI) between two distributions, and the bins behind it.

use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use super::counting::Distribution;
use super::slots::{Axis, Kind, MISSING, MOST_LEVELS, Slots, UNSEEN};
use crate::decimal;
use crate::model::{Definition, Feature};

/// Numbers are merged into bins that hold about one part in so many of the reference.
const DECILES: u64 = 10;
/// The most common levels get a bin each, if they hold one row in a hundred.
const LEVEL_BINS: usize = 20;

#[derive(Serialize, ToSchema)]
#[schema(as = DriftBin)]
pub struct Bin {
    text: String,
    rows: u64,
    /// Null without rows.
    share: Option<f64>,
    /// Null without a reference.
    reference_share: Option<f64>,
}

pub struct ScoreDrift {
    pub psi: Option<f64>,
    pub bins: Vec<Bin>,
}

#[derive(Serialize, ToSchema)]
pub struct ColumnDrift {
    pub name: String,
    /// Null without rows, or without a reference.
    #[schema(required)]
    pub psi: Option<f64>,
    /// Rows without a value.
    missing: u64,
    /// Rows with a category that training never saw.
    unseen: u64,
    /// Rows with a number below all that training saw.
    below_range: u64,
    above_range: u64,
    bins: Vec<Bin>,
}

/// One axis's counts, in the rows that are judged and in the reference.
struct Compared<'a> {
    axis: &'a Axis,
    seen: Vec<u64>,
    expected: Vec<u64>,
}

/// A bin's text and its slots.
type Merged = (String, Vec<usize>);

impl Slots {
    /// `reference` is empty if there is none.
    pub fn score_drift(&self, model: &Definition, seen: &Distribution, reference: &Distribution) -> ScoreDrift {
        let compared = Compared::on(&self.score, seen, reference);
        compared.over(compared.merged(model.classes(), decimal::format))
    }

    pub fn column_drifts(&self, model: &Definition, seen: &Distribution, reference: &Distribution) -> Vec<ColumnDrift> {
        let of_column = |(Feature { field, range, .. }, axis): (&Feature, &Axis)| {
            let compared = Compared::on(axis, seen, reference);
            let ScoreDrift { psi, bins } = compared.over(compared.merged(&field.levels, |edge| field.spell(edge)));
            let seen = &compared.seen;
            let (unseen, below_range, above_range) = match &axis.kind {
                Kind::Levels(_) => (seen[UNSEEN], 0, 0),
                Kind::Numbers { specials, .. } if range.is_some() => {
                    (0, seen[1 + specials.len()], seen[seen.len() - 1])
                }
                Kind::Numbers { .. } => (0, 0, 0),
            };
            ColumnDrift {
                name: field.name.clone(),
                psi,
                missing: seen[MISSING],
                unseen,
                below_range,
                above_range,
                bins,
            }
        };
        model.features.iter().zip(&self.columns).map(of_column).collect()
    }
}

impl<'a> Compared<'a> {
    fn on(axis: &'a Axis, seen: &Distribution, reference: &Distribution) -> Self {
        let [seen, expected] = [seen, reference].map(|whole| {
            let own = whole.counts.iter().copied().skip(axis.first).take(axis.kind.slots());
            own.pad_using(axis.kind.slots(), |_| 0).collect()
        });
        Self { axis, seen, expected }
    }

    fn merged(&self, levels: &[String], spell: impl Fn(f64) -> String) -> Vec<Merged> {
        let guide = if self.expected.iter().any(|&count| count > 0) { &self.expected } else { &self.seen };
        let mut merged = match &self.axis.kind {
            Kind::Levels(_) => by_level(levels, guide),
            Kind::Numbers { specials, edges } => {
                let codes = specials.iter().zip(1..).map(|(&code, slot)| (format!("code {}", spell(code)), vec![slot]));
                by_decile(edges, 1 + specials.len(), guide, &spell).into_iter().chain(codes).collect()
            }
        };
        merged.push(("missing".to_owned(), vec![MISSING]));
        merged
    }

    fn over(&self, merged: Vec<Merged>) -> ScoreDrift {
        let sides = [&self.seen, &self.expected];
        let totals: [u64; 2] = sides.map(|counts| counts.iter().sum());
        let counted = merged.into_iter().map(|(text, slots)| {
            let counts: [u64; 2] = sides.map(|counts| slots.iter().map(|&slot| counts[slot]).sum());
            (text, counts)
        });
        let counted = counted.filter(|(_, counts)| *counts != [0, 0]).collect_vec();
        let psi = (!totals.contains(&0)).then(|| counted.iter().map(|(_, counts)| term(*counts, totals)).sum());
        let bin = |(text, counts): (String, [u64; 2])| {
            let [share, reference_share] =
                [0, 1].map(|side| (totals[side] > 0).then(|| counts[side] as f64 / totals[side] as f64));
            Bin { text, rows: counts[0], share, reference_share }
        };
        ScoreDrift { psi, bins: counted.into_iter().map(bin).collect() }
    }
}

/// One bin's part of the PSI. An empty side counts as half a row, but never as a greater share than the other side's.
fn term(counts: [u64; 2], totals: [u64; 2]) -> f64 {
    let share = |side: usize| (counts[side] as f64).max(0.5) / totals[side] as f64;
    let [seen, expected] = [0, 1].map(|side| if counts[side] == 0 { share(0).min(share(1)) } else { share(side) });
    (seen - expected) * (seen / expected).ln()
}

fn by_level(levels: &[String], guide: &[u64]) -> Vec<Merged> {
    let least = guide.iter().sum::<u64>().div_ceil(100).max(1);
    let named = (2..2 + levels.len().min(MOST_LEVELS)).filter(|&slot| guide[slot] >= least);
    let common = named.sorted_by_key(|&slot| std::cmp::Reverse(guide[slot])).take(LEVEL_BINS).collect_vec();
    let others = (2..guide.len()).filter(|slot| !common.contains(slot)).collect();
    let rest = [("other levels".to_owned(), others), ("unseen in training".to_owned(), vec![UNSEEN])];
    common.iter().map(|&slot| (levels[slot - 2].clone(), vec![slot])).chain(rest).collect()
}

/// `below` is the slot under the first edge. That one, and the one past the last edge, are bins of their own.
fn by_decile(edges: &[f64], below: usize, guide: &[u64], spell: &impl Fn(f64) -> String) -> Vec<Merged> {
    let inside = &guide[below + 1..guide.len() - 1];
    let decile = inside.iter().sum::<u64>().div_ceil(DECILES);
    let mut starts = vec![0];
    let mut held = 0;
    for (index, &count) in inside.iter().enumerate().filter(|(_, count)| **count > 0) {
        // A common value starts a bin, or the rare side of a flag would be lost in it.
        if held >= decile || (held > 0 && count >= decile) {
            starts.push(index);
            held = 0;
        }
        held += count;
    }
    let most = edges[inside.len()].next_down();
    let bin = |(start, end): (usize, usize)| {
        let text = match spell(edges[start]) {
            from if end < inside.len() => format!("{from} to under {}", spell(edges[end])),
            from if edges[start] == most => from,
            from => format!("{from} to {}", spell(most)),
        };
        (text, (below + 1 + start..below + 1 + end).collect())
    };
    let mut merged = vec![(format!("under {}", spell(edges[0])), vec![below])];
    merged.extend(starts.into_iter().chain([inside.len()]).tuple_windows().map(bin));
    merged.push((format!("over {}", spell(most)), vec![guide.len() - 1]));
    merged
}
