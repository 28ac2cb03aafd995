//! The rows parted by some chosen flags, and the weight that each further flag has in each part.

use multiversion::multiversion;

use super::rows::Rows;
use crate::separate::vector::{LANES, Vector};

/// The rows for which the chosen flags are the same.
#[derive(Clone, Copy)]
pub struct Cell {
    /// A bit for each chosen flag, from the lowest.
    pub pattern: u32,
    /// Of its negative and of its positive rows.
    pub weights: [f64; 2],
}

/// Some rows of one of the `Rows::words`.
#[derive(Clone, Copy)]
struct Slice {
    mask: u64,
    word: u32,
    shift: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bits([u64; LANES]);

/// Some flags in *blocks* of eight, so that one vector instruction counts the rows of all eight.
pub struct Blocks<'a> {
    rows: &'a Rows,
    pub flags: Vec<usize>,
    /// Block after block, each with all words.
    bits: Vec<Bits>,
}

impl<'a> Blocks<'a> {
    pub fn new(rows: &'a Rows, flags: Vec<usize>) -> Self {
        let words = rows.words.len();
        let mut bits = vec![Bits::default(); flags.len().div_ceil(LANES) * words];
        for (place, &flag) in flags.iter().enumerate() {
            let block = &mut bits[place / LANES * words..][..words];
            block.iter_mut().zip(&rows.columns[flag]).for_each(|(block, bits)| block.0[place % LANES] = *bits);
        }
        Self { rows, flags, bits }
    }

    fn block(&self, block: usize) -> &[Bits] {
        &self.bits[block * self.rows.words.len()..][..self.rows.words.len()]
    }

    fn column(&self, place: usize) -> &[u64] {
        &self.rows.columns[self.flags[place]]
    }
}

#[derive(Default)]
pub struct Partition {
    /// The number of chosen flags.
    pub depth: usize,
    /// None is empty.
    pub cells: Vec<Cell>,
    /// For each block, and in it for each cell: the weight of each class's rows for which each flag holds.
    counts: Vec<[Vector; 2]>,
    /// The rows of each cell and class in turn, which start at `starts`. Only a partition that is split needs them.
    slices: Vec<Slice>,
    starts: Vec<usize>,
}

impl Partition {
    /// One cell of all rows.
    pub fn whole(blocks: &Blocks) -> Self {
        let rows = blocks.rows;
        let slices = rows.words.iter().zip(0..).map(|(own, word)| Slice { mask: own.mask, word, shift: own.shift });
        let weights = [0, 1].map(|class| rows.weights.iter().map(|own| own[class]).sum());
        let mut whole = Self {
            depth: 0,
            cells: vec![Cell { pattern: 0, weights }],
            counts: Vec::new(),
            slices: slices.collect(),
            starts: vec![0, rows.first_positive, rows.words.len()],
        };
        let all = vec![u64::MAX; rows.words.len()];
        let count = |block: usize| whole.count(0, blocks.block(block), &all, rows.units);
        whole.counts = (0..blocks.flags.len().div_ceil(LANES)).map(count).collect();
        whole
    }

    /// For each cell.
    #[inline(always)]
    pub fn counts(&self, block: usize) -> &[[Vector; 2]] {
        &self.counts[block * self.cells.len()..][..self.cells.len()]
    }

    /// Each cell's rows without and with the flag at `place`. Either may be empty.
    #[inline(always)]
    fn halves(&self, place: usize) -> impl Iterator<Item = [Cell; 2]> {
        self.cells.iter().zip(self.counts(place / LANES)).map(move |(cell, counts)| {
            let with = [counts[0].0[place % LANES], counts[1].0[place % LANES]];
            let without = [cell.weights[0] - with[0], cell.weights[1] - with[1]];
            [Cell { weights: without, ..*cell }, Cell { pattern: cell.pattern | 1 << self.depth, weights: with }]
        })
    }

    /// The cells once the flag at `place` is chosen too.
    pub fn cells_with(&self, place: usize, cells: &mut Vec<Cell>) {
        cells.clear();
        self.halves(place).for_each(|halves| cells.extend(halves));
        cells.retain(|cell| !cell.is_empty());
    }

    /// Makes `child` the partition in which the flag at `place` is chosen too, and counts the flags before that.
    pub fn split(&self, blocks: &Blocks, place: usize, child: &mut Self) {
        child.depth = self.depth + 1;
        self.cells_with(place, &mut child.cells);
        count_halves(self, blocks, place, child);
    }

    /// Gives that child its rows, so that it can be split in turn.
    pub fn split_rows(&self, blocks: &Blocks, place: usize, child: &mut Self) {
        let column = blocks.column(place);
        child.slices.resize(2 * self.slices.len() + 1, Slice { mask: 0, word: 0, shift: 0 });
        child.starts.clear();
        child.starts.push(0);
        let mut end = 0;
        for (cell, halves) in self.halves(place).enumerate() {
            for (_, flip) in halves.iter().zip([u64::MAX, 0]).filter(|(half, _)| !half.is_empty()) {
                for class in 0..2 {
                    for slice in self.slices_of(cell, class) {
                        let mask = slice.mask & (column[slice.word as usize] ^ flip);
                        child.slices[end] = Slice { mask, ..*slice };
                        end += usize::from(mask != 0);
                    }
                    child.starts.push(end);
                }
            }
        }
        child.slices.truncate(end);
    }

    #[inline(always)]
    fn slices_of(&self, cell: usize, class: usize) -> &[Slice] {
        &self.slices[self.starts[2 * cell + class]..self.starts[2 * cell + class + 1]]
    }

    /// The weights of a cell's rows that are in `column` and have each flag of a block.
    #[inline(always)]
    fn count(&self, cell: usize, block: &[Bits], column: &[u64], units: [f64; 2]) -> [Vector; 2] {
        let mut weights = [Vector::default(); 2];
        for class in 0..2 {
            let mut sums = [0_i64; LANES];
            for slice in self.slices_of(cell, class) {
                let mask = slice.mask & column[slice.word as usize];
                for (sum, bits) in sums.iter_mut().zip(&block[slice.word as usize].0) {
                    *sum += i64::from((bits & mask).count_ones()) << slice.shift;
                }
            }
            weights[class] = Vector::from_fn(|lane| sums[lane] as f64) * units[class];
        }
        weights
    }
}

/// Only the rows with the new flag are counted. The others are what those leave of the parent's counts.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn count_halves(parent: &Partition, blocks: &Blocks, place: usize, child: &mut Partition) {
    child.counts.clear();
    for block in 0..place.div_ceil(LANES) {
        for (cell, (halves, all)) in parent.halves(place).zip(parent.counts(block)).enumerate() {
            if halves[0].is_empty() || halves[1].is_empty() {
                child.counts.push(*all);
                continue;
            }
            let with = parent.count(cell, blocks.block(block), blocks.column(place), blocks.rows.units);
            child.counts.extend([[all[0] - with[0], all[1] - with[1]], with]);
        }
    }
}

impl Cell {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.weights[0] + self.weights[1] == 0.0
    }

    #[inline(always)]
    pub fn bit(&self, flag: usize) -> f64 {
        f64::from(self.pattern >> flag & 1)
    }
}
