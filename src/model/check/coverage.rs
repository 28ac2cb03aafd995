//! Whether cells leave no gap. Their rule text says that one always fits, so an import must show it.

use crate::model::{Boxes, Hypercube};

/// `is_whole` says for each axis whether it has no value between two whole numbers.
pub fn covers_everything(boxes: &Boxes, is_whole: &[bool]) -> bool {
    covers(
        is_whole,
        &boxes.boxes.iter().collect::<Vec<_>>(),
        &vec![[f64::NEG_INFINITY, f64::INFINITY]; boxes.axes.len()],
    )
}

/// Cells come from cutting in two, so some cut parts them all, and each half is such a cover again.
fn covers(is_whole: &[bool], cells: &[&Hypercube], region: &[[f64; 2]]) -> bool {
    let ends = |cell: &Hypercube, axis: usize| {
        let side = cell.sides.binary_search_by_key(&axis, |side| side.axis).ok().map(|index| &cell.sides[index]);
        [
            side.and_then(|side| side.low).unwrap_or(f64::NEG_INFINITY),
            side.and_then(|side| side.high).unwrap_or(f64::INFINITY),
        ]
    };
    if let [cell] = cells {
        return region
            .iter()
            .enumerate()
            .all(|(axis, [low, high])| ends(cell, axis)[0] <= *low && *high <= ends(cell, axis)[1]);
    }
    let halves = cells.iter().flat_map(|cell| &cell.sides).find_map(|side| {
        let below = side.high?;
        let (lower, upper): (Vec<&Hypercube>, Vec<&Hypercube>) =
            cells.iter().partition(|cell| ends(cell, side.axis)[1] <= below);
        let above = upper.iter().map(|cell| ends(cell, side.axis)[0]).reduce(f64::min)?;
        (above >= below).then_some((side.axis, lower, below, upper, above))
    });
    halves.is_some_and(|(axis, lower, below, upper, above)| {
        let half = |end: usize, at: f64| {
            let mut region = region.to_vec();
            region[axis][end] = at;
            region
        };
        (above == below || (above == below + 1.0 && is_whole[axis]))
            && covers(is_whole, &lower, &half(1, below))
            && covers(is_whole, &upper, &half(0, above))
    })
}
