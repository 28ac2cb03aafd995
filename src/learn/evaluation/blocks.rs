//! Splits by group or by time, which keep the rows with one value of a column together.

use std::cmp::Reverse;

use fastrand::Rng;
use itertools::Itertools;

use crate::learn::sample::Sample;

/// The group or the time of each row of the dataset.
pub enum SplitColumn {
    Groups(Vec<f64>),
    Times(Vec<f64>),
}

impl SplitColumn {
    /// Each row's group, unless the rows are parted by time.
    pub fn groups(&self) -> Option<&[f64]> {
        if let Self::Groups(groups) = self { Some(groups) } else { None }
    }

    /// The training part and the test part. By time, the latest rows are tested.
    pub fn split_off(&self, sample: &Sample, share: f64, seed: u64) -> [Sample; 2] {
        let blocks = self.blocks(sample, &[1.0 - share, share], seed);
        [0, 1].map(|own| part(sample, &blocks, |block| block == own))
    }

    /// By time, the first block is only trained on, and each later one is tested by those before it.
    pub fn folds<'a>(&'a self, sample: &'a Sample, count: usize, seed: u64) -> impl Iterator<Item = [Sample; 2]> {
        let is_chained = matches!(self, Self::Times(_));
        let all = count + usize::from(is_chained);
        let blocks = self.blocks(sample, &vec![1.0 / all as f64; all], seed);
        (all - count..all).map(move |tested| {
            let is_trained_on = |block: usize| if is_chained { block < tested } else { block != tested };
            [part(sample, &blocks, is_trained_on), part(sample, &blocks, |block| block == tested)]
        })
    }

    /// Each row's block. The blocks take about these shares of the rows, and none is empty.
    fn blocks(&self, sample: &Sample, shares: &[f64], seed: u64) -> Vec<usize> {
        let (Self::Groups(cells) | Self::Times(cells)) = self;
        let key = |row: usize| cells[sample.source_rows[row]] + 0.0;
        let rows = (0..sample.rows()).sorted_by(|&a, &b| key(a).total_cmp(&key(b))).collect_vec();
        let mut groups = rows.chunk_by(|&a, &b| key(a) == key(b)).collect_vec();
        let dealt = match self {
            Self::Times(_) => in_order(sample, &groups, shares),
            Self::Groups(_) => {
                Rng::with_seed(seed).shuffle(&mut groups);
                // Small groups come last and even things out. Among those of about one size, the seed decides.
                groups.sort_by_cached_key(|rows| Reverse(size(sample, rows).ilog2()));
                stratified(sample, &groups, shares)
            }
        };
        let mut blocks = vec![0; sample.rows()];
        groups.iter().zip(dealt).for_each(|(rows, block)| rows.iter().for_each(|&row| blocks[row] = block));
        blocks
    }
}

fn part(sample: &Sample, blocks: &[usize], is_in: impl Fn(usize) -> bool) -> Sample {
    sample.part(&blocks.iter().positions(|&block| is_in(block)).collect_vec())
}

fn size(sample: &Sample, rows: &[usize]) -> usize {
    rows.iter().map(|&row| sample.repeats(row)).sum()
}

fn in_order(sample: &Sample, groups: &[&[usize]], shares: &[f64]) -> Vec<usize> {
    let all = groups.iter().map(|rows| size(sample, rows)).sum::<usize>() as f64;
    let mut block = 0;
    let mut passed = 0.0;
    let block_of = |(index, rows): (usize, &&[usize])| {
        let share = size(sample, rows) as f64 / all;
        let is_full = passed + share / 2.0 > shares[..=block].iter().sum();
        let later_blocks = shares.len() - 1 - block;
        block += usize::from(index > 0 && later_blocks > 0 && (is_full || groups.len() - index <= later_blocks));
        passed += share;
        block
    };
    groups.iter().enumerate().map(block_of).collect()
}

/// Each group goes to the block that is furthest below its share of the group's classes.
fn stratified(sample: &Sample, groups: &[&[usize]], shares: &[f64]) -> Vec<usize> {
    let by_class = |rows: &[usize]| {
        let mut sizes = vec![0.0; sample.task.target.strata()];
        rows.iter().for_each(|&row| sizes[sample.outcomes.labels[row] as usize] += sample.repeats(row) as f64);
        sizes
    };
    let all = by_class(&groups.concat());
    let mut filled = vec![vec![0.0; all.len()]; shares.len()];
    let mut empty = (0..shares.len()).collect_vec();
    let block_of = |(index, rows): (usize, &&[usize])| {
        let own = by_class(rows);
        let load = |block: usize| {
            let classes = (0..own.len()).filter(|&class| own[class] > 0.0);
            classes
                .map(|class| (filled[block][class] + own[class] / 2.0) * own[class] / all[class].powi(2))
                .sum::<f64>()
                / shares[block]
        };
        let lightest = (0..shares.len()).map(load).position_min_by(f64::total_cmp).unwrap_or(0);
        let block = if groups.len() - index <= empty.len() { empty[0] } else { lightest };
        empty.retain(|&other| other != block);
        filled[block].iter_mut().zip(own).for_each(|(sum, rows)| *sum += rows);
        block
    };
    groups.iter().enumerate().map(block_of).collect()
}
