//! Whole points for the unknown of all a card's columns together.

use itertools::Itertools;

/// An empty row gets the least total only if the mean total lies within so many points of that.
const NEAR_THE_LEAST: f64 = 0.25;

/// A column's mean points over the training rows, and the least points that it gives.
#[derive(Clone, Copy)]
pub struct Average {
    pub mean: f64,
    pub least: i64,
}

/// Rounds each mean up or down, so that their sum is the rounded sum of the means. Rounding each alone could give a
/// row with many blanks the least points in all of them. Those with the largest fractions go up.
pub fn rounded_together(averages: &[Average]) -> Vec<i64> {
    let mut points = averages.iter().map(|own| (own.mean.floor() as i64).max(own.least)).collect_vec();
    let fractions = averages.iter().zip(&points).map(|(own, &points)| own.mean - points as f64).collect_vec();
    let left: f64 = fractions.iter().sum();
    let are_least = averages.iter().zip(&points).all(|(own, points)| own.least == *points);
    let raised = (left.round() as usize).max(usize::from(are_least && left > NEAR_THE_LEAST));
    for column in (0..points.len()).sorted_by(|&a, &b| fractions[b].total_cmp(&fractions[a])).take(raised) {
        points[column] += 1;
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rounded_means_add_up_to_the_mean_total() {
        let rounded =
            |means: &[f64]| rounded_together(&means.iter().map(|&mean| Average { mean, least: 0 }).collect_vec());
        assert_eq!(rounded(&[0.4, 0.45, 0.3, 0.4, 0.35]), [1, 1, 0, 0, 0]);
        assert_eq!([rounded(&[0.3]), rounded(&[0.2]), rounded(&[7.3]), rounded(&[7.6])], [[1], [0], [7], [8]]);
    }
}
