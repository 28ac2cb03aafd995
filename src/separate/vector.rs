//! Eight numbers side by side, which the compiler keeps in vector registers.

use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

pub const LANES: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Vector(pub [f64; LANES]);

impl Vector {
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f64) -> Self {
        let mut lanes = [0.0; LANES];
        for (lane, own) in lanes.iter_mut().enumerate() {
            *own = value(lane);
        }
        Self(lanes)
    }

    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn map(self, value: impl Fn(f64) -> f64) -> Self {
        Self::from_fn(|lane| value(self.0[lane]))
    }

    #[inline(always)]
    pub fn zip(self, other: Self, value: impl Fn(f64, f64) -> f64) -> Self {
        Self::from_fn(|lane| value(self.0[lane], other.0[lane]))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.map(f64::abs)
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }

    /// Zero in the lanes where `test` is not above zero.
    #[inline(always)]
    pub fn where_positive(self, test: Self) -> Self {
        self.zip(test, |value, test| if test > 0.0 { value } else { 0.0 })
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.reduce(|a, b| a + b)
    }

    #[inline(always)]
    pub fn least(self) -> f64 {
        self.reduce(|a, b| if a < b { a } else { b })
    }

    #[inline(always)]
    pub fn greatest(self) -> f64 {
        self.reduce(|a, b| if a > b { a } else { b })
    }

    /// By halves, so that no step waits for more than one before it.
    #[inline(always)]
    fn reduce(self, join: impl Fn(f64, f64) -> f64) -> f64 {
        let [a, b, c, d, e, f, g, h] = self.0;
        join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)))
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, $name::$method)
            }
        }

        impl $name<f64> for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::splat(other))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);

impl AddAssign for Vector {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vector {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// The number at `index` of some vectors laid end to end.
#[inline(always)]
pub fn at(vectors: &[Vector], index: usize) -> f64 {
    vectors[index / LANES].0[index % LANES]
}
