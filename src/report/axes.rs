//! The frame of a plot in SVG, and the marks in it.

use itertools::Itertools;
use maud::{Markup, html};

use super::format::Format;
use crate::decimal::round_to_digits;

/// The side of the square that is plotted in, and the room for labels to its left and above it.
const SIDE: f64 = 270.0;
const LEFT: f64 = 62.0;
const TOP: f64 = 10.0;

/// A range in whole steps, and how its ticks are written.
#[derive(Clone, Copy)]
pub struct Axis {
    pub low: f64,
    pub step: f64,
    pub steps: usize,
    pub spell: Format,
}

/// The axis across, and the one up.
#[derive(Clone, Copy)]
pub struct Axes(pub [Axis; 2]);

impl Axis {
    pub fn around(values: impl Iterator<Item = f64>, spell: Format) -> Self {
        let (least, most) = values.filter(|value| value.is_finite()).minmax().into_option().unwrap_or((0.0, 1.0));
        let wanted =
            Some((most - least) / 5.0).filter(|wanted| wanted.is_normal()).unwrap_or(least.abs().max(1.0) / 5.0);
        let power = 10_f64.powf(wanted.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|step| *step >= wanted * 0.999)
            .unwrap_or(10.0 * power);
        let low = (least / step).floor() * step;
        Self { low, step, steps: (((most - low) / step - 1e-9).ceil() as usize).clamp(1, 10), spell }
    }

    fn ticks(self) -> Vec<f64> {
        (0..=self.steps).map(|step| round_to_digits(self.low + self.step * step as f64, 12)).collect()
    }

    fn pixels(self, value: f64) -> f64 {
        SIDE * ((value - self.low) / (self.step * self.steps as f64)).clamp(0.0, 1.0)
    }
}

impl Axes {
    fn place(self, [x, y]: [f64; 2]) -> [String; 2] {
        [LEFT + self.0[0].pixels(x), TOP + SIDE - self.0[1].pixels(y)].map(|pixels| format!("{pixels:.1}"))
    }

    pub fn line(self, class: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Markup {
        html! {
            polyline class=(class) points=(points.into_iter().map(|point| self.place(point).join(",")).join(" ")) {}
        }
    }

    /// From corner to corner.
    pub fn diagonal(self) -> Markup {
        self.line("diagonal", [[f64::MIN; 2], [f64::MAX; 2]])
    }

    pub fn dot(self, class: &str, point: [f64; 2], about: &str) -> Markup {
        let [x, y] = self.place(point);
        html! { circle class=(class) cx=(x) cy=(y) r="4" { title { (about) } } }
    }

    pub fn plot(self, name: &str, [across, up]: [&str; 2], marks: Markup) -> Markup {
        let [x_axis, y_axis] = self.0;
        html! {
            svg viewBox="0 0 350 328" role="img" aria-label=(name) {
                @for tick in x_axis.ticks() {
                    (self.line("grid", [[tick, f64::MIN], [tick, f64::MAX]]))
                    text x=(self.place([tick; 2])[0]) y=(TOP + SIDE + 16.0) text-anchor="middle" { ((x_axis.spell)(tick)) }
                }
                @for tick in y_axis.ticks() {
                    (self.line("grid", [[f64::MIN, tick], [f64::MAX, tick]]))
                    text x=(LEFT - 6.0) y=(self.place([tick; 2])[1]) dy="4" text-anchor="end" { ((y_axis.spell)(tick)) }
                }
                text x=(LEFT + SIDE / 2.0) y="320" text-anchor="middle" { (across) }
                text transform=(format!("translate(11 {}) rotate(-90)", TOP + SIDE / 2.0)) text-anchor="middle" { (up) }
                (marks)
            }
        }
    }
}
