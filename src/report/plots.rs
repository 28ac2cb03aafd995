//! The ROC curve and the calibration plot, as SVG.

use itertools::Itertools;
use maud::{Markup, html};

use super::figure_sets::FigureSet;
use super::format::{Format, amount, count, percent};
use crate::decimal::{format, round_to_digits};
use crate::model::{Definition, Target};
use crate::validate::{CalibrationBand, Measured, Screening};

/// The side of the square that is plotted in, and the room for labels to its left and above it.
const SIDE: f64 = 270.0;
const LEFT: f64 = 62.0;
const TOP: f64 = 10.0;

/// The range of both axes, in whole steps.
#[derive(Clone, Copy)]
struct Axes {
    low: f64,
    step: f64,
    steps: usize,
}

impl Axes {
    fn around(values: impl Iterator<Item = f64>) -> Self {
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
        Self { low, step, steps: (((most - low) / step - 1e-9).ceil() as usize).clamp(1, 10) }
    }

    fn place(self, [x, y]: [f64; 2]) -> [String; 2] {
        let along = |value: f64| SIDE * ((value - self.low) / (self.step * self.steps as f64)).clamp(0.0, 1.0);
        [LEFT + along(x), TOP + SIDE - along(y)].map(|pixels| format!("{pixels:.1}"))
    }

    fn line(self, class: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Markup {
        html! {
            polyline class=(class) points=(points.into_iter().map(|point| self.place(point).join(",")).join(" ")) {}
        }
    }

    fn dot(self, class: &str, point: [f64; 2], about: &str) -> Markup {
        let [x, y] = self.place(point);
        html! { circle class=(class) cx=(x) cy=(y) r="4" { title { (about) } } }
    }

    fn plot(self, name: &str, [across, up]: [&str; 2], spell: Format, marks: Markup) -> Markup {
        let at = |step: usize| round_to_digits(self.low + self.step * step as f64, 12);
        let [low, high] = [at(0), at(self.steps)];
        html! {
            svg viewBox="0 0 350 328" role="img" aria-label=(name) {
                @for tick in (0..=self.steps).map(at) {
                    @let [x, y] = self.place([tick; 2]);
                    (self.line("grid", [[tick, low], [tick, high]]))
                    (self.line("grid", [[low, tick], [high, tick]]))
                    text x=(x) y=(TOP + SIDE + 16.0) text-anchor="middle" { (spell(tick)) }
                    text x=(LEFT - 6.0) y=(y) dy="4" text-anchor="end" { (spell(tick)) }
                }
                (self.line("diagonal", [[low; 2], [high; 2]]))
                text x=(LEFT + SIDE / 2.0) y="320" text-anchor="middle" { (across) }
                text transform=(format!("translate(11 {}) rotate(-90)", TOP + SIDE / 2.0)) text-anchor="middle" { (up) }
                (marks)
            }
        }
    }
}

fn whole_percent(share: f64) -> String {
    format(round_to_digits(100.0 * share, 6)) + "%"
}

fn bands(measured: &Measured) -> &[CalibrationBand] {
    match measured {
        Measured::Classes(figures) => figures.calibration.as_ref().map_or(&[], |own| &own.calibration),
        Measured::Amount(figures) => &figures.calibration,
    }
}

pub fn section(model: &Definition, sets: &[FigureSet]) -> Markup {
    let curves =
        sets.iter().filter_map(|own| Some((own, own.screening().filter(|own| own.score_auc.is_some())?))).collect_vec();
    let calibrated = sets.iter().find(|own| !bands(own.figures).is_empty());
    html! {
        @if let Some(calibrated) = calibrated {
            section.plots {
                h2 { @if curves.is_empty() { "Calibration" } @else { "ROC and calibration" } }
                div { @if !curves.is_empty() { (roc(&curves)) } (calibration(model, calibrated)) }
                (calibration_table(model, bands(calibrated.figures)))
            }
        }
    }
}

fn roc(curves: &[(&FigureSet, &Screening)]) -> Markup {
    let axes = Axes::around([0.0, 1.0].into_iter());
    let point = |specificity: Option<f64>, sensitivity: Option<f64>| Some([1.0 - specificity?, sensitivity?]);
    let curve = |class: &str, own: &Screening| {
        axes.line(
            class,
            own.by_cutoff.iter().filter_map(|own| point(own.specificity, own.sensitivity)).chain([[0.0; 2]]),
        )
    };
    let (lead, own) = curves[0];
    let training = curves[1..].iter().rfind(|(sets, _)| sets.is_training);
    let marks = html! {
        @if let Some((_, training)) = training { (curve("faint", training)) }
        (curve("curve", own))
        @if let Some(chosen) = point(own.specificity, own.sensitivity) { (axes.dot("chosen", chosen, "The cut-off")) }
    };
    html! {
        figure {
            (axes.plot("ROC curve", ["negative rows flagged", "positive rows flagged"], whole_percent, marks))
            figcaption {
                "ROC on " (lead.rows) ". The dot is the cut-off." @if training.is_some() {
                    " The thin curve is that of training."
                }
            }
        }
    }
}

fn spelling(model: &Definition) -> Format {
    match model.target {
        Target::Binary { .. } | Target::Multiclass { .. } => percent,
        Target::Amount => amount,
    }
}

fn calibration(model: &Definition, sets: &FigureSet) -> Markup {
    let bands = bands(sets.figures);
    let (titles, ticks, origin): (_, Format, _) = match model.target {
        Target::Binary { .. } => (["predicted risk", "observed rate"], whole_percent, Some(0.0)),
        Target::Multiclass { .. } => {
            (["probability of the predicted class", "share that is right"], whole_percent, Some(0.0))
        }
        Target::Amount => (["predicted amount", "true amount"], amount, None),
    };
    let values = bands.iter().flat_map(|band| {
        [band.predicted, band.observed].into_iter().chain(band.observed_interval.into_iter().flatten())
    });
    let axes = Axes::around(values.chain(origin));
    let marks = html! {
        @for band in bands {
            @if let Some(ends) = band.observed_interval {
                (axes.line("interval", ends.map(|end| [band.predicted, end])))
            }
            (axes.dot("band", [band.predicted, band.observed], &format!("{} rows", count(band.rows))))
        }
    };
    html! {
        figure {
            (axes.plot("Calibration", titles, ticks, marks))
            figcaption {
                "Calibration on " (sets.rows) ", with 95% intervals. On the diagonal, things happen as predicted."
            }
        }
    }
}

fn calibration_table(model: &Definition, bands: &[CalibrationBand]) -> Markup {
    let spell = spelling(model);
    html! {
        h3 { "The calibration plot's bands" }
        table.narrow {
            thead { tr { @for title in ["rows", "predicted", "observed", "95% interval"] { th.figure { (title) } } } }
            tbody {
                @for band in bands {
                    @let interval = band.observed_interval.map(|ends| ends.map(spell).join(" to ")).unwrap_or_default();
                    tr {
                        @for cell in [count(band.rows), spell(band.predicted), spell(band.observed), interval] {
                            td.figure { (cell) }
                        }
                    }
                }
            }
        }
    }
}
