//! The construction: from the bounding box, the most gainful cut of any mixed box, again and again.

use itertools::Itertools;

use super::cut::{Cut, Cutter, Extent};
use super::space::Space;
use crate::learn::request::settings::HypercubeSettings;
use crate::learn::run::Search;
use crate::learn::sample::Sample;
use crate::separate::{Bounds, Monitor, Termination, Weight};
use crate::validate::RowWeights;

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Empty,
    Homogeneous,
    Inhomogeneous,
}

pub struct Cell {
    pub rows: Vec<usize>,
    pub extent: Extent,
    /// The heaviest class. An empty cell takes its parent's.
    pub class: usize,
    errors: Weight,
    /// The cut that it would get next.
    cut: Option<Cut>,
    halves: Option<Halves>,
}

/// What a cell was cut into.
#[derive(Clone, Copy)]
struct Halves {
    /// How many cuts came before.
    earlier_cuts: usize,
    /// The index of the lower half, which the upper follows.
    lower: usize,
}

impl Cell {
    fn new(cutter: &Cutter, rows: Vec<usize>, extent: Extent, parent_class: usize) -> Self {
        let mut weights = vec![0; cutter.sample.task.target.strata()];
        rows.iter()
            .for_each(|&row| weights[cutter.sample.outcomes.labels[row] as usize] += cutter.sample.weights.whole[row]);
        let class = (0..weights.len())
            .rev()
            .max_by_key(|&class| (weights[class], class == parent_class))
            .unwrap_or(parent_class);
        let mut cell = Self {
            rows,
            extent,
            class,
            errors: weights.iter().sum::<Weight>() - weights[class],
            cut: None,
            halves: None,
        };
        if cell.state() == State::Inhomogeneous {
            cell.cut = cutter.best_cut(&cell.rows, &cell.extent);
        }
        cell
    }

    fn state(&self) -> State {
        match (self.rows.len(), self.errors) {
            (0, _) => State::Empty,
            (_, 0) => State::Homogeneous,
            _ => State::Inhomogeneous,
        }
    }
}

/// Boxes of one or two rows make a model long and no better. Small or weighted tables, and rare classes, still need
/// them.
fn usual_min_rows(sample: &Sample) -> usize {
    let mut sizes = vec![0; sample.task.target.strata()];
    sample.outcomes.labels.iter().enumerate().for_each(|(row, &class)| sizes[class as usize] += sample.repeats(row));
    let rarest = sizes.iter().copied().filter(|&rows| rows > 0).min().unwrap_or(1);
    if matches!(sample.row_weights, RowWeights::Sampling(_)) {
        1
    } else {
        (sizes.iter().sum::<usize>() / 30).min(rarest).clamp(1, 3)
    }
}

pub struct Cover {
    cells: Vec<Cell>,
    pub errors: Weight,
}

impl Cover {
    /// The primal labels every box by its majority. A greedy run rules out no other boxes, so it raises no dual.
    pub fn build(sample: &Sample, space: &Space, settings: &HypercubeSettings, search: &Search) -> (Self, Termination) {
        let cutter = Cutter {
            sample,
            space,
            settings,
            monitor: search,
            min_rows: settings.min_rows.unwrap_or_else(|| usual_min_rows(sample)),
        };
        let bounding_box = Cell::new(
            &cutter,
            (0..sample.rows()).collect(),
            space.dimensions.iter().map(|dimension| dimension.range).collect(),
            0,
        );
        let mut cover = Self { errors: bounding_box.errors, cells: vec![bounding_box] };
        loop {
            search.set_step(cover.cuts());
            search.report(Bounds { primal: cover.errors, dual: 0 });
            if cover.errors > 0 && search.should_stop() {
                return (cover, Termination::Stopped);
            }
            let is_full = cover.cuts() + 1 >= settings.max_boxes;
            let open = cover
                .cells
                .iter()
                .enumerate()
                .filter_map(|(index, cell)| Some((index, cell.cut.filter(|_| cell.halves.is_none() && !is_full)?)));
            match open.min_by(|(_, a), (_, b)| b.gain.total_cmp(&a.gain)) {
                Some((index, cut)) => cover.bisect(&cutter, index, cut),
                None => return (cover, Termination::Converged),
            }
        }
    }

    pub fn cuts(&self) -> usize {
        self.cells.len() / 2
    }

    fn bisect(&mut self, cutter: &Cutter, index: usize, cut: Cut) {
        let parent = &self.cells[index];
        let (lower, upper) =
            parent.rows.iter().partition(|&&row| cutter.space.dimensions[cut.axis].values[row] < cut.at);
        let halves = [(lower, 1), (upper, 0)].map(|(rows, end)| {
            let mut extent = parent.extent.clone();
            extent[cut.axis][end] = cut.at;
            Cell::new(cutter, rows, extent, parent.class)
        });
        self.errors += halves[0].errors + halves[1].errors - parent.errors;
        self.cells[index].halves = Some(Halves { earlier_cuts: self.cuts(), lower: self.cells.len() });
        self.cells.extend(halves);
    }

    /// The boxes after so many cuts, by class. A cut that changed no label is undone.
    pub fn leaves(&self, cuts: usize) -> Vec<&Cell> {
        let mut leaves = self.leaves_below(0, cuts);
        leaves.sort_by_key(|cell| (cell.class, std::cmp::Reverse(cell.rows.len())));
        leaves
    }

    fn leaves_below(&self, index: usize, cuts: usize) -> Vec<&Cell> {
        let cell = &self.cells[index];
        let halves = cell
            .halves
            .filter(|halves| halves.earlier_cuts < cuts)
            .into_iter()
            .flat_map(|halves| [halves.lower, halves.lower + 1]);
        let leaves = halves.flat_map(|half| self.leaves_below(half, cuts)).collect_vec();
        if leaves.iter().all(|leaf| leaf.class == cell.class) { vec![cell] } else { leaves }
    }
}
