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

/// Shares of a line's full price, which is about what the best of so many candidates would gain on noise.
#[derive(Clone, Copy)]
pub struct Strictness {
    /// The share of the price for choosing the line's column.
    pub column: f64,
    /// The same for a further line on a column that has one.
    pub further: f64,
    /// The share of the price for choosing its shape on that column.
    pub shape: f64,
    /// What the second line pays on top. The third pays half of it, and so on.
    pub early: f64,
    /// What a column pays on top if its effect runs against its own rates.
    pub reversal: f64,
}

impl Strictness {
    pub const FULL: Self = Self { column: 1.0, further: 1.0, shape: 1.0, early: 0.0, reversal: 0.0 };
    /// Most columns of a real table matter a little, while most bends and steps in them are luck.
    pub fn additive() -> Self {
        Self { column: *A_COLUMN, further: *A_FURTHER, shape: *A_SHAPE, early: 0.5, reversal: *REVERSAL_PRICE }
    }
    /// A teacher's risks hold little noise.
    pub const TAUGHT: Self = Self { column: 0.1, further: 0.1, shape: 0.1, early: 0.0, reversal: 1.0 };

    /// CPNet's. A small table does better with some doubtful neurons than without, and a large one needs none.
    pub fn for_rows(rows: f64) -> Self {
        let share = (0.5 + 0.25 * (rows / 150.0).ln()).clamp(0.5, 1.3);
        Self { column: share, further: share, shape: share, early: 1.0, reversal: *REVERSAL_PRICE }
    }
}

/// The price of each end of a ramp that lies inside its column's range.
pub const INNER_END_PRICE: f64 = 0.5;
/// The price of each class past the second, since its own coefficient also gains on noise.
pub const CLASS_PRICE: f64 = 1.0;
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
/// What each further point on a card must earn, so that of near equals the smaller wins.
pub const POINT_PRICE: f64 = 0.05;

/// The lines of a table with more than twice so many rows are chosen on so many.
pub const SUBSAMPLE_ROWS: usize = 1 << 16;

/// CPNet: the full price for the freedom to turn a pair's line, and what a pair always pays for being harder to read.
pub const SUM_FREEDOM: f64 = 5.0;
pub const SUM_PRICE: f64 = 1.5;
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

/// A gap has evidence of its own with so many rows, or with the fewest and a gain of so many nats over the average.
pub const EVIDENT_ROWS: usize = 20;
pub const FEWEST_GAP_ROWS: usize = 3;
pub const EVIDENT_GAIN: f64 = 2.0;

macro_rules! knobs { ($($name:ident = $value:expr;)*) => { $(pub static $name: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var(stringify!($name)).map_or($value, |text| text.parse().unwrap()));)* } }
knobs! {
A_COLUMN = 0.25; A_FURTHER = 0.25; A_SHAPE = 0.8; REVERSAL_PRICE = 3.0; THIN_SHARE = 0.05; THIN_PRICE = 1.0; GAP_PRICE = 2.0;
FREEDOM_PRICE = 0.9; LEAST_LEVEL_RIDGE = 2.0; MOST_LEVEL_RIDGE = 80.0; LINES_A_COLUMN = 2.5;
RANGE_PRICE = 0.3; RANGE_SHARE = 5000.0; RANGE_THIN = 0.5; ROUNDNESS_PRICE = 1.0; LABEL_SHARE = 0.2; GROUP_PRICE = 1.0;
CURVE_PRECISION = 60.0; CURVE_SCALE = 0.5; GAP_RIDGE = 4.0; GROUP_RIDGE = 1.0; GIVEN_RIDGE = 1.5; MOST_RISKS = 20.0; LEAST_UNIT = 0.05; BAND_RANKING = 0.0; FREEDOM = 1.0; J_NOTICED = 0.003; POINT_GAIN = 0.3;
}
