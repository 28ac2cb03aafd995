//! The examples that a node of the cone search has not yet decided.

use std::borrow::Cow;
use std::rc::Rc;

use crate::separate::Weight;

/// A value on each of a pair's two axes.
pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub at: Point,
    pub weight: Weight,
}

/// The examples that may still lie on either side of the line, and the boundary points that confine the line.
pub struct Window<'a> {
    pub examples: Cow<'a, [Example]>,
    /// Points on which every line of the window fires.
    pub ceilings: Vec<Point>,
    /// Points on which no line of the window fires.
    pub floors: Vec<Point>,
    /// The weight of the dropped examples that fire.
    pub fired: Weight,
    /// The largest magnitude of each coordinate, over the examples and the boundary points.
    pub extent: Point,
}

impl<'a> Window<'a> {
    pub fn new(examples: Cow<'a, [Example]>, ceilings: Vec<Point>, floors: Vec<Point>, fired: Weight) -> Rc<Self> {
        let points = examples.iter().map(|example| &example.at).chain(&ceilings).chain(&floors);
        let larger = |extent: f64, value: f64| if value.abs() > extent { value.abs() } else { extent };
        let extent = points.fold([0.0; 2], |extent, at| [larger(extent[0], at[0]), larger(extent[1], at[1])]);
        Rc::new(Self { examples, ceilings, floors, fired, extent })
    }
}
