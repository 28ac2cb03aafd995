//! Logistic regression on a few cells, which yields a proven lower bound on its loss.
//!
//! Give each cell any risk `q`. By Fenchel's inequality, coefficients `b` have a loss of at least the entropy of `q`,
//! plus `b` times the *residuals*: for each column, the cases that `q` expects less those that there are. Risks that
//! follow one Newton step along their tangents leave no residuals, so a bound needs no converged fit. Risks that this
//! would take past 0 or 1 are held there, which covers separable cells. A column that depends on others is left out of
//! the step. Nothing of this is trusted: the residuals are worked out, and the bound pays for them.

use multiversion::multiversion;

use super::problem::Problem;
use crate::lanes::{exp, ln};
use crate::separate::vector::{LANES, Vector};

/// No point needs to be worth more log-odds. At a steeper scale, at most one total has log-odds within half of this.
/// At this scale that total can keep its log-odds while all others stay beyond, on their sides. The rows on the wrong
/// side then lose less than before, and the others less than e^-25 each.
const STEEPEST: f64 = 50.0;
/// For each unit of weight: that e^-25, and the errors of `exp` and `ln`, which are under 1e-13.
const LOSS_MARGIN: f64 = 1e-10;
/// A risk is held at 0 or 1 once the step takes it this share of the way there.
pub const NEAR_THE_EDGE: f64 = 0.999;
/// A column counts as dependent if the others leave less than this share of its curvature.
pub const DEPENDENT: f64 = 1e-11;
const MAX_STEPS: usize = 300;
const MAX_HOLDING_ROUNDS: usize = 6;
/// The most that one step moves any log-odds: at first, and if that fails.
const LONG_STEP: f64 = 30.0;
const SHORT_STEP: f64 = 3.0;
/// So many vectors of every column stay in the cache together.
const CHUNK: usize = 64;

/// What a bound must give up, to hold for every network in spite of residuals and rounding.
#[derive(Clone, Copy)]
pub struct Margin {
    /// The greatest sum of the sizes of a network's coefficients, for columns that lie within -1 to 1. Its flags, its
    /// column of totals and its intercept each need at most `STEEPEST` times one more than the greatest total.
    reach: f64,
    total: f64,
}

impl Margin {
    pub fn new(problem: &Problem) -> Self {
        let greatest_total = problem.settings.max_flags as f64 * problem.settings.max_points as f64;
        Self { reach: 3.0 * STEEPEST * (greatest_total + 1.0), total: problem.rows.total }
    }

    /// For the largest residual, which is a sum of so many terms in turn. Each term is at most its cell's weight and
    /// takes under 16 operations, and each operation errs by at most half an epsilon of the total.
    #[inline(always)]
    pub fn at(self, residual: f64, terms: usize) -> f64 {
        self.reach * (residual + (terms + 16) as f64 * f64::EPSILON * self.total) + LOSS_MARGIN * self.total
    }
}

/// The state of eight cells.
#[derive(Clone, Copy, Default)]
pub struct Risks {
    pub log_odds: Vector,
    /// The chances of the negative and of the positive class. They are 0 and 1 for a cell that is held.
    pub chances: [Vector; 2],
    /// For each unit of weight. It is 0 for a cell that is held.
    pub entropy: Vector,
    /// By how much the Newton step changes the log-odds.
    pub change: Vector,
}

/// The share of its way to 0 or 1 that a risk goes along its tangent, if its log-odds `change` so much.
#[inline(always)]
pub fn share_of_the_way(chances: [Vector; 2], change: Vector) -> Vector {
    (chances[1] * change).max(chances[0] * change * -1.0)
}

/// At least the entropy that such a move takes away, for each unit of weight times curvature.
///
/// The entropy of the new risk is that of the old, less the move times the log-odds, less their Kullback-Leibler
/// divergence. That is a mean of `(1 + a) ln(1 + a) - a` over each chance's relative change `a`, which is at most
/// `a^2 / 2` for a rise and `a^2 (1 + |a|) / 2` for a fall. The mean of `a^2` is the curvature times `change^2`.
#[inline(always)]
pub fn entropy_lost(log_odds: Vector, change: Vector, share: Vector) -> Vector {
    change * (log_odds + change * (share + 1.0) * 0.5)
}

#[derive(Clone, Copy)]
pub struct Solved {
    /// That of some coefficients.
    pub loss: f64,
    /// No network has a lower loss, if the columns can express it.
    pub bound: f64,
}

#[derive(Default)]
pub struct Regression {
    /// The weights of the cells' negative and positive rows.
    classes: Vec<[Vector; 2]>,
    /// Column after column. The first is the intercept's.
    columns: Vec<Vector>,
    /// The next fit starts from these.
    pub coefficients: Vec<f64>,
    pub risks: Vec<Risks>,
    /// The curvature's factors `L D L'`, row after row, with `1 / D` on the diagonal, or 0 for a dependent column.
    pub factors: Vec<f64>,
    step: Vec<f64>,
    last_step: Vec<f64>,
    weighted: Vec<Vector>,
}

impl Regression {
    /// Starts anew with only an intercept.
    #[inline(always)]
    pub fn set_cells(&mut self, cells: usize, weights: impl Fn(usize) -> [f64; 2]) {
        self.classes.clear();
        self.classes.resize(cells.div_ceil(LANES), [Vector::default(); 2]);
        for cell in 0..cells {
            let [negative, positive] = &mut self.classes[cell / LANES];
            [negative.0[cell % LANES], positive.0[cell % LANES]] = weights(cell);
        }
        self.columns.clear();
        self.columns.resize(self.classes.len(), Vector::splat(1.0));
    }

    /// It has a value from -1 to 1 for each cell.
    #[inline(always)]
    pub fn add_column<T>(&mut self, cells: &[T], value: impl Fn(&T) -> f64) {
        let (whole, rest) = cells.as_chunks::<LANES>();
        self.columns.extend(whole.iter().map(|cells| Vector::from_fn(|lane| value(&cells[lane]))));
        if !rest.is_empty() {
            self.columns.push(Vector::from_fn(|lane| rest.get(lane).map_or(0.0, &value)));
        }
    }

    /// Columns past the end of `coefficients` start at 0.
    pub fn start_from(&mut self, coefficients: &[f64]) {
        self.coefficients.clear();
        self.coefficients.extend(coefficients);
        self.coefficients.resize(self.columns.len() / self.classes.len(), 0.0);
    }

    /// Fits until the bound is `enough` for the loss so far, or no step helps.
    pub fn solve(&mut self, margin: Margin, enough: &dyn Fn(f64) -> f64) -> Solved {
        let (quick, is_enough) = solve(self, margin, enough, LONG_STEP);
        if is_enough {
            return quick;
        }
        // A far start or a long step may leave cells deep on the wrong side, where they have no curvature to follow.
        self.coefficients.fill(0.0);
        let (careful, _) = solve(self, margin, enough, SHORT_STEP);
        Solved { loss: quick.loss.min(careful.loss), bound: quick.bound.max(careful.bound) }
    }

    #[inline(always)]
    fn column(&self, column: usize) -> &[Vector] {
        &self.columns[column * self.classes.len()..][..self.classes.len()]
    }

    /// The columns times some coefficients, for eight cells.
    #[inline(always)]
    fn combine(&self, coefficients: &[f64], place: usize) -> Vector {
        let mut sum = Vector::default();
        for (column, &coefficient) in coefficients.iter().enumerate() {
            sum += self.columns[column * self.classes.len() + place] * coefficient;
        }
        sum
    }

    /// Works out the risks at the coefficients, and returns the loss.
    #[inline(always)]
    fn evaluate(&mut self) -> f64 {
        let mut loss = Vector::default();
        self.risks.clear();
        for (place, &[negative, positive]) in self.classes.iter().enumerate() {
            let log_odds = self.combine(&self.coefficients, place);
            let odds = log_odds.map(|own| exp(-own.abs()));
            let (likelier, least_loss) = (odds.map(|own| 1.0 / (1.0 + own)), odds.map(|own| ln(1.0 + own)));
            let [high, low] = [likelier, odds * likelier];
            let chance = |sign: f64| {
                Vector::from_fn(
                    |lane| if (log_odds.0[lane] > 0.0) == (sign > 0.0) { high.0[lane] } else { low.0[lane] },
                )
            };
            let zero = Vector::default();
            loss += (negative + positive) * least_loss + negative * log_odds.max(zero) - positive * log_odds.min(zero);
            let entropy = least_loss + low * log_odds.abs();
            self.risks.push(Risks { log_odds, chances: [chance(-1.0), chance(1.0)], entropy, change: zero });
        }
        loss.sum()
    }

    /// Finds the Newton step and its changes, and returns the fall in the loss that it promises.
    #[inline(always)]
    fn newton(&mut self) -> f64 {
        let (width, length) = (self.coefficients.len(), self.classes.len());
        self.factors.clear();
        self.factors.resize(width * width, 0.0);
        self.step.clear();
        self.step.resize(width, 0.0);
        self.weighted.resize(length.min(CHUNK), Vector::default());
        for start in (0..length).step_by(CHUNK) {
            let count = CHUNK.min(length - start);
            let (classes, risks) = (&self.classes[start..][..count], &self.risks[start..][..count]);
            let weighted = &mut self.weighted[..count];
            for row in 0..width {
                let column = &self.columns[row * length + start..][..count];
                let mut slope = Vector::default();
                for place in 0..count {
                    let ([negative, positive], [no, yes]) = (classes[place], risks[place].chances);
                    slope += column[place] * (positive * no - negative * yes);
                    weighted[place] = column[place] * (negative + positive) * no * yes;
                }
                self.step[row] += slope.sum();
                for other in 0..=row {
                    self.factors[row * width + other] +=
                        dot(weighted, &self.columns[other * length + start..][..count]);
                }
            }
        }
        factor(&mut self.factors, width);
        let fall = solve_factored(&self.factors, &mut self.step) / 2.0;
        for place in 0..length {
            self.risks[place].change = self.combine(&self.step, place);
        }
        fall
    }

    /// Holds the risks that the step takes too far. Returns whether there were any.
    #[inline(always)]
    fn hold_strays(&mut self) -> bool {
        let mut has_strays = false;
        for (risks, &[negative, positive]) in self.risks.iter_mut().zip(&self.classes) {
            let is_free = (negative + positive) * risks.chances[0] * risks.chances[1];
            let shares = share_of_the_way(risks.chances, risks.change).where_positive(is_free);
            if shares.greatest() > NEAR_THE_EDGE {
                has_strays = true;
                for lane in (0..LANES).filter(|&lane| shares.0[lane] > NEAR_THE_EDGE) {
                    let edge = f64::from(risks.change.0[lane] > 0.0);
                    [risks.chances[0].0[lane], risks.chances[1].0[lane], risks.entropy.0[lane]] =
                        [1.0 - edge, edge, 0.0];
                }
            }
        }
        has_strays
    }

    /// The bound that the Newton step gives. It may hold some risks, and then takes the step again.
    #[inline(always)]
    fn bound(&mut self, margin: Margin) -> f64 {
        for _ in 0..MAX_HOLDING_ROUNDS {
            if self.hold_strays() {
                self.newton();
                continue;
            }
            let mut entropy = Vector::default();
            self.weighted.clear();
            for (risks, &[negative, positive]) in self.risks.iter().zip(&self.classes) {
                let ([no, yes], weight) = (risks.chances, negative + positive);
                let share = share_of_the_way(risks.chances, risks.change);
                entropy += weight * (risks.entropy - no * yes * entropy_lost(risks.log_odds, risks.change, share));
                self.weighted.push(negative * yes - positive * no + weight * no * yes * risks.change);
            }
            let mut residual = 0.0;
            for column in 0..self.coefficients.len() {
                residual += dot(self.column(column), &self.weighted).abs();
            }
            return entropy.sum() - margin.at(residual, self.classes.len());
        }
        0.0
    }
}

/// Also returns whether the bound is enough.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn solve(fit: &mut Regression, margin: Margin, enough: &dyn Fn(f64) -> f64, longest_step: f64) -> (Solved, bool) {
    let mut solved = Solved { loss: f64::INFINITY, bound: 0.0 };
    for _ in 0..MAX_STEPS {
        let loss = fit.evaluate();
        // A start that is far worse than even odds is dropped. A step that overshoots is halved.
        if solved.loss == f64::INFINITY && (loss.is_nan() || loss > margin.total) {
            fit.coefficients.fill(0.0);
            continue;
        }
        if loss.is_nan() || loss > solved.loss + 1e-13 * margin.total {
            for (coefficient, step) in fit.coefficients.iter_mut().zip(&mut fit.last_step) {
                *step /= 2.0;
                *coefficient -= *step;
            }
            continue;
        }
        let (is_stuck, enough) = (loss > solved.loss - 1e-14 * margin.total, enough(loss));
        solved.loss = loss;
        let fall = fit.newton();
        let mut longest = Vector::splat(longest_step);
        for risks in &fit.risks {
            longest = longest.max(risks.change.abs());
        }
        let share = longest_step / longest.greatest();
        fit.last_step.clear();
        fit.last_step.extend(fit.step.iter().map(|step| share * step));
        if solved.bound < enough && (is_stuck || loss - fall >= enough) {
            // Of a number and NaN, `max` takes the number.
            solved.bound = solved.bound.max(fit.bound(margin));
        }
        fit.coefficients.iter_mut().zip(&fit.last_step).for_each(|(coefficient, step)| *coefficient += step);
        if is_stuck || solved.bound >= enough {
            return (solved, solved.bound >= enough);
        }
    }
    (solved, false)
}

#[inline(always)]
fn dot(left: &[Vector], right: &[Vector]) -> f64 {
    let mut sum = Vector::default();
    for (&left, &right) in left.iter().zip(right) {
        sum += left * right;
    }
    sum.sum()
}

/// Turns the lower triangle of a symmetric matrix into `Regression::factors`.
#[inline(always)]
fn factor(matrix: &mut [f64], width: usize) {
    for row in 0..width {
        let (above, own) = matrix[..(row + 1) * width].split_at_mut(row * width);
        for other in 0..row {
            let earlier: f64 = own[..other].iter().zip(&above[other * width..]).map(|(a, b)| a * b).sum();
            own[other] -= earlier;
        }
        let mut pivot = own[row];
        for other in 0..row {
            let scaled = own[other] * above[other * width + other];
            pivot -= scaled * own[other];
            own[other] = scaled;
        }
        own[row] = if pivot > DEPENDENT * own[row] + 1e-200 { 1.0 / pivot } else { 0.0 };
    }
}

/// Replaces `values` by the matrix's inverse times them, and returns the product of the two.
#[inline(always)]
fn solve_factored(factors: &[f64], values: &mut [f64]) -> f64 {
    let width = values.len();
    let mut product = 0.0;
    for row in 0..width {
        values[row] -= factors[row * width..][..row].iter().zip(&*values).map(|(a, b)| a * b).sum::<f64>();
    }
    for row in 0..width {
        let scaled = values[row] * factors[row * width + row];
        product += scaled * values[row];
        values[row] = scaled;
    }
    for row in (0..width).rev() {
        let (before, own) = values.split_at_mut(row);
        before.iter_mut().zip(&factors[row * width..]).for_each(|(value, factor)| *value -= factor * own[0]);
    }
    product
}
