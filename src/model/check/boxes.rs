//! What imported boxes must satisfy.

use itertools::Itertools;

use super::coverage::covers_everything;
use super::{Checked, each, require};
use crate::model::{BoxShape, Boxes, Definition, Input};

const LARGEST_COUNT: f64 = 1e200;

impl Definition {
    pub(super) fn check_boxes(&self, boxes: &Boxes) -> Checked {
        let is_tight = boxes.shape == BoxShape::Tight;
        each("axes", &boxes.axes, |axis| {
            self.check_terms(&axis.terms).and(require(
                axis.weight > 0.0 && (is_tight || axis.weight == 1.0),
                "the weight must be positive, and 1 for cells",
            ))
        })?;
        let inputs = || boxes.axes.iter().flat_map(|axis| &axis.terms).map(|term| term.input);
        let fills = inputs()
            .filter(|input| !input.is_indicator())
            .map(|input| (input.feature(), input.value(f64::NAN).to_bits()))
            .unique();
        require(fills.map(|(feature, _)| feature).all_unique(), "a feature has two fills")?;
        let levels = inputs().filter(|input| matches!(input, Input::Level { .. }));
        let stand_ins = levels.into_group_map_by(|input| input.feature());
        let is_one_level = |inputs: &Vec<Input>| {
            inputs.iter().find(|input| input.stand_ins().is_some()).is_none_or(|chosen| {
                let agrees = |other: &Input| match other.without_stand_ins() == chosen.without_stand_ins() {
                    true => other == chosen,
                    false => other.stand_ins().is_none(),
                };
                matches!(chosen.stand_ins(), Some([0.0 | 1.0, 1.0])) && inputs.iter().all(agrees)
            })
        };
        require(
            stand_ins.values().all(is_one_level),
            "in boxes, one level of a category may have an if_new of 1, and then an if_missing of 0 or 1",
        )?;
        require(!boxes.axes.iter().array_combinations().any(|[a, b]| a.terms == b.terms), "two axes are the same")?;
        require(
            (1..=256).contains(&boxes.boxes.len()) && boxes.boxes.is_sorted_by_key(|hypercube| hypercube.class),
            "there must be 1 to 256 boxes, in the order of their classes",
        )?;
        require(
            if is_tight { (0.0..=1e-9).contains(&boxes.tie_step) } else { boxes.tie_step == 0.0 },
            "tie_step must be at most 1e-9, and 0 for cells",
        )?;
        each("boxes", &boxes.boxes, |hypercube| {
            require(
                hypercube.class < self.classes().len() && hypercube.counts.len() == self.classes().len(),
                "its class or its counts do not match the classes",
            )?;
            require(
                hypercube.counts.iter().all(|count| (0.0..=LARGEST_COUNT).contains(count)),
                "a count is out of range",
            )?;
            require(
                hypercube.sides.is_sorted_by(|a, b| a.axis < b.axis)
                    && (boxes.axes.is_empty() || !hypercube.sides.is_empty()),
                "it needs sides, in the order of the axes",
            )?;
            each("sides", &hypercube.sides, |side| {
                let axis = boxes.axes.get(side.axis).ok_or("there is no such axis")?;
                let ends = side.low.into_iter().chain(side.high);
                match axis.terms[0].input {
                    _ if side.low.zip(side.high).is_some_and(|(low, high)| low > high)
                        || ends.clone().next().is_none() =>
                    {
                        Err("it needs an end, and low at most high".to_owned())
                    }
                    _ if axis.is_projection() => Ok(()),
                    Input::Number { feature, .. } => {
                        ends.into_iter().try_for_each(|end| self.check_value(feature, end))
                    }
                    _ => require(
                        matches!((side.low, side.high), (Some(1.0), None) | (None, Some(0.0))),
                        "a statement has low 1, or high 0",
                    ),
                }
            })
        })?;
        let is_whole = |input: Input| input.is_indicator() || self.features[input.feature()].field.kind.is_time();
        let whole_axes =
            boxes.axes.iter().map(|axis| !axis.is_projection() && is_whole(axis.terms[0].input)).collect_vec();
        require(is_tight || covers_everything(boxes, &whole_axes), "the cells must cover every row")
    }
}
