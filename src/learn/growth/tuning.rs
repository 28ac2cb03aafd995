//! Every constant that was chosen by measurement. docs/benchmarks.md says what each device gains.
//!
//! Losses, gains and prices are in nats of log-likelihood.

/// A number is cut at the edges of about so many equally full bins.
pub const BINS: usize = 45;
/// The quantiles at which a ramp may begin and end.
pub const RAMP_ENDS: [f64; 8] = [0.01, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9, 0.99];

/// The prior's precision for a line's effect in log-odds.
pub const RIDGE: f64 = 1.5;
/// Past an effect of this size the prior gives way, so that no clean cut is shared out among near copies of itself.
pub const LARGE_EFFECT: f64 = 2.0;
/// The prior's precision for the effect of one level of a whole category is sought between these.
pub const LEVEL_RIDGES: [f64; 2] = [2.0, 80.0];

/// Shares of a line's full price, which is about what the best of so many candidates would gain on noise.
#[derive(Clone, Copy)]
pub struct Strictness {
    /// The share of the price for choosing the line's column.
    pub column: f64,
    /// The share of the price for choosing its shape on that column.
    pub shape: f64,
    /// What the second line pays on top. The third pays half of it, and so on.
    pub early: f64,
    /// What a column pays on top if its effect runs against its own rates.
    pub reversal: f64,
}

impl Strictness {
    pub const FULL: Self = Self { column: 1.0, shape: 1.0, early: 0.0, reversal: 0.0 };
    /// Most columns of a real table matter a little, while most bends and steps in them are luck.
    pub const ADDITIVE: Self = Self { column: 0.2, shape: 0.8, early: 0.5, reversal: 3.0 };
    /// A teacher's risks hold little noise.
    pub const TAUGHT: Self = Self { column: 0.1, shape: 0.1, early: 0.0, reversal: 1.0 };

    /// CPNet's. A small table does better with some doubtful neurons than without, and a large one needs none.
    pub fn for_rows(rows: f64) -> Self {
        let share = (0.5 + 0.25 * (rows / 150.0).ln()).clamp(0.5, 1.3);
        Self { column: share, shape: share, early: 1.0, ..Self::ADDITIVE }
    }
}

/// The price of each end of a ramp that lies inside its column's range.
pub const INNER_END_PRICE: f64 = 0.5;
/// The price of each class past the second, since its own coefficient also gains on noise.
pub const CLASS_PRICE: f64 = 1.0;
/// The price of each degree of freedom of a whole category.
pub const FREEDOM_PRICE: f64 = 0.9;
/// The price of giving a gap the value of one end of a line, in place of the line's mean.
pub const GAP_PRICE: f64 = 2.0;
/// A line that sets apart less than this share of the rows pays the logarithm of how many times less.
pub const THIN_SHARE: f64 = 0.05;
/// If it also has fewer rows than this, it pays a price that only an overwhelming effect can.
pub const FEWEST_RANGE_ROWS: f64 = 4.0;
pub const OUTLIER_PRICE: f64 = 200.0;
/// By how much the first lines must beat their full prices, or the model stays constant.
pub const NOISE_MARGIN: f64 = 2.5;

/// Growth ends after so many lines in a row that do not pay. A later line can redeem an earlier one.
pub const LOOK_AHEAD: usize = 2;

/// What each further significant digit of a printed number must earn.
pub const DIGIT_PRICE: f64 = 0.5;
/// A fit that loses more than this pays for a digit in proportion, since no reader would notice less.
pub const NOTICED_LOSS: f64 = 200.0;
/// Draws a cut toward the median of its likely places. It multiplies the squared distance, in quantiles.
pub const OFF_CENTRE_PRICE: f64 = 16.0;

/// The lines of a table with more than twice so many rows are chosen on so many.
pub const SUBSAMPLE_ROWS: usize = 1 << 16;

/// The most rows in a table of risks.
pub const MOST_RISKS: usize = 20;
/// A gap with too few rows to be evidence by itself still earns a row of its own with at least so many, and with a gain
/// of so much over the average.
pub const FEWEST_GAP_ROWS: usize = 3;
pub const EVIDENT_GAIN: f64 = 2.0;

/// The additive card: the lines that it may grow for each column that it may have.
pub const LINES_A_COLUMN: f64 = 1.75;
/// For an amount, each line past the eighth also needs so many rows.
pub const ROWS_A_LINE: f64 = 12.0;
/// What each further range, and each further digit of a boundary, must gain. An amount loses more to coarse steps.
pub const RANGE_PRICE: f64 = 0.3;
pub const RANGE_PRICE_FOR_AN_AMOUNT: f64 = 0.1;
/// It must also gain this share of the loss.
pub const RANGE_SHARE: f64 = 2e-4;
/// The share of a line's price for thinness that a range pays. Its curve has paid in full already.
pub const THIN_RANGE_SHARE: f64 = 0.5;
/// When ranges are chosen, a row counts by at least this share with its label, and else with its risk on the curve.
pub const LABEL_SHARE: f64 = 0.2;
/// The prior that holds the step between two ranges near the curve's: its precision, and where it gives way.
pub const CURVE_PRECISION: f64 = 100.0;
pub const CURVE_SCALE: f64 = 0.5;
/// The prior's precision for how far a gap lies from its column's mean.
pub const GAP_RIDGE: f64 = 4.0;

/// CPNet: the full price for the freedom to turn a pair's line, and what a pair always pays for being harder to read.
pub const SUM_FREEDOM: f64 = 5.0;
pub const SUM_PRICE: f64 = 1.5;
/// What each further point on a card must earn, so that of near equals the smaller wins.
pub const POINT_PRICE: f64 = 0.05;
/// Points that must make the fewest errors are sought up to this size at least, which leaves room to rank rows too.
pub const FINE_POINTS: i64 = 20;
/// The terms of the additive card that teaches, and the most rows that need it.
pub const TEACHER_TERMS: usize = 16;
pub const TAUGHT_ROWS: f64 = 10_000.0;
/// The prior's precision in the regression that teaches with it.
pub const TEACHER_RIDGE: f64 = 3.0;
/// At so many rows the regression and the card weigh the same in the teacher. The regression is steadier, but linear.
pub const REGRESSION_ROWS: f64 = 400.0;
/// What each line pays beyond its full price, when it is asked whether a table has a gradual effect.
pub const DOUBT_PRICE: f64 = 1.0;
/// A pair costs two terms, so a search on a budget seeks only those that save this share more than the best single.
pub const PAIR_SAVING: f64 = 0.1;
/// The pairs of a table with more than twice so many rows are sought on so many.
pub const PAIR_ROWS: usize = 2000;
/// The rows that all exact searches of single pairs in one step may visit together.
pub const PAIR_WORK: usize = 1 << 18;
/// A total's risk is its own rows' rate, with so many more rows at the rate of one logistic curve.
pub const CURVE_ROWS: f64 = 40.0;
