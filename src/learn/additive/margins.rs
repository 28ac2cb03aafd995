//! What a card's total stands for if the target is an amount: its base, its limits, and the interval around it.

use itertools::{Itertools, izip};

use crate::learn::sample::Sample;
use crate::model::{AmountOutput, FEW_ROWS, Margin, Unit};

const COVERAGE: f64 = 0.95;
/// Errors often grow with the amount, so totals have margins of their own, as far as rows are enough to measure them.
const MOST_MARGINS: usize = 5;
const FEWEST_ROWS_A_MARGIN: f64 = 250.0;
/// The least or the greatest amount is a limit if this share of the rows has it, as the ends of a rating do.
const PILED_UP: f64 = 0.01;
/// The most that a share can be, as a fraction and as a percent.
const WHOLE_SHARES: [f64; 2] = [1.0, 100.0];

/// The base, and the output around it. `points` are each row's, in units, and `span` is the most that a row can have.
/// `freedom` counts the degrees of freedom that were fitted.
pub fn amount_output(sample: &Sample, points: &[i64], span: i64, unit: Unit, freedom: usize) -> (i64, AmountOutput) {
    let [least, most] = limits(sample, unit);
    let mut output = AmountOutput { unit, coverage: COVERAGE, margins: Vec::new(), least, most };
    let base = balanced_base(sample, points, span, &output);
    let totals = points.iter().map(|points| output.limited(base + points)).collect_vec();
    output.margins = margins(sample, &totals, unit, freedom);
    // A limit that nothing can pass is not worth a reader's time.
    let widest = |side: fn(&Margin) -> f64| unit.count(output.margins.iter().map(side).fold(0.0, f64::max));
    [output.least, output.most] =
        output.limits_within([base - widest(|own| own.below), base + span + widest(|own| own.above)]);
    (base, output)
}

/// What the target can be, as far as its rows tell. No limit is the cell of a single row, which it would give away.
fn limits(sample: &Sample, unit: Unit) -> [Option<f64>; 2] {
    let Some((least, most)) = crate::table::range(&sample.outcomes.amounts) else { return [None; 2] };
    let rows_where = |holds: &dyn Fn(f64) -> bool| -> usize {
        sample.outcomes.amounts.iter().positions(|&amount| holds(amount)).map(|row| sample.repeats(row)).sum()
    };
    let enough = FEW_ROWS.max((PILED_UP * rows_where(&|_| true) as f64) as usize);
    let piled_up = |end: f64| (rows_where(&|amount| amount == end) >= enough).then_some(end);
    let as_a_share = WHOLE_SHARES.into_iter().find(|whole| least >= 0.0 && (0.9 * whole..=*whole).contains(&most));
    let lower = piled_up(least).or((least >= 0.0).then_some(0.0));
    let upper = piled_up(most).or((most <= 0.0).then_some(0.0)).or(as_a_share);
    let outward = |limit: f64, side: i64| {
        let nearest = unit.count(limit);
        unit.amount(nearest + if (unit.amount(nearest) - limit) * (side as f64) < 0.0 { side } else { 0 })
    };
    [lower.map(|limit| outward(limit, -1)), upper.map(|limit| outward(limit, 1))]
}

/// The base at which the predictions, once limited, have the mean of the amounts.
fn balanced_base(sample: &Sample, points: &[i64], span: i64, output: &AmountOutput) -> i64 {
    let weights = &sample.weights.frequencies;
    let all: f64 = weights.iter().sum();
    let mean_error = |total_of: &dyn Fn(i64) -> i64| {
        let errors =
            izip!(&sample.outcomes.amounts, points).map(|(amount, &own)| amount / output.unit.0 - total_of(own) as f64);
        errors.zip(weights).map(|(error, weight)| error * (weight / all)).sum::<f64>()
    };
    let plain = mean_error(&|points| points).round() as i64;
    if points.iter().all(|points| output.limited(plain + points) == plain + points) {
        return plain;
    }
    let error_at = |base: i64| mean_error(&|points| output.limited(base + points));
    let [mut low, mut high] = [plain - span, plain + span];
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if error_at(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    if error_at(low).abs() < error_at(high).abs() { low } else { high }
}

/// From the errors of training. `totals` are each row's prediction, in units.
fn margins(sample: &Sample, totals: &[i64], unit: Unit, freedom: usize) -> Vec<Margin> {
    let weights = &sample.weights.frequencies;
    let all: f64 = weights.iter().sum();
    // The points and their boundaries were fitted to the training rows, so new rows err more than those do. The
    // heavier a row is, the more it drew the fit toward itself.
    let error_if_new = |row: usize| {
        let leverage = ((freedom as f64 + 1.0) * weights[row] / sample.repeats(row) as f64 / all).min(1.0);
        (sample.outcomes.amounts[row] / unit.0 - totals[row] as f64) * (1.0 + leverage) / (1.0 - leverage).max(0.25)
    };
    let margin = |group: Vec<usize>| {
        let mut own = group.iter().map(|&row| (error_if_new(row), weights[row])).collect_vec();
        own.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
        // The weight beyond each end, as in conformal prediction. Where uneven weights leave few effective rows that is
        // none, and the floor then keeps the very lightest rows from setting the ends.
        let (outside, size) = ((1.0 - COVERAGE) / 2.0, own.iter().map(|(_, weight)| weight).sum::<f64>());
        let tail = (outside * (size + 1.0) - 1.0).max(outside * size / 5.0);
        let reach = |outermost_first: &mut dyn Iterator<Item = &(f64, f64)>, sign: f64| {
            let mut passed = 0.0;
            let mut within = outermost_first.filter(|(_, weight)| {
                passed += weight;
                passed > tail
            });
            rounded_up(within.next().map_or(0.0, |(error, _)| sign * error))
        };
        Margin {
            from: unit.amount(totals[group[0]]),
            below: unit.amount(reach(&mut own.iter(), -1.0)),
            above: unit.amount(reach(&mut own.iter().rev(), 1.0)),
            rows: group.iter().map(|&row| sample.repeats(row)).sum(),
        }
    };
    by_total(totals, weights).into_iter().map(margin).collect()
}

/// The rows in a few groups of about equal weight, by rising total.
fn by_total(totals: &[i64], weights: &[f64]) -> Vec<Vec<usize>> {
    let rows = (0..totals.len()).sorted_unstable_by_key(|&row| totals[row]).collect_vec();
    let mut left: f64 = weights.iter().sum();
    let enough = (left / (MOST_MARGINS as f64 + 0.5)).max(FEWEST_ROWS_A_MARGIN);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut filled = enough;
    for equals in rows.chunk_by(|&a, &b| totals[a] == totals[b]) {
        if groups.is_empty() || (filled >= enough && left >= enough) {
            groups.push(Vec::new());
            filled = 0.0;
        }
        let weight: f64 = equals.iter().map(|&row| weights[row]).sum();
        filled += weight;
        left -= weight;
        groups.last_mut().into_iter().for_each(|group| group.extend(equals));
    }
    groups
}

/// To a whole number of three significant digits, and at least 0.
fn rounded_up(units: f64) -> i64 {
    let whole = (units - 1e-6).ceil().min(1e15) as u64;
    whole.next_multiple_of(10_u64.pow(whole.checked_ilog10().unwrap_or(0).saturating_sub(2))) as i64
}
