//! The plots of a time to an event: Kaplan-Meier curves by band of the score, and calibration at each horizon.

use itertools::Itertools;
use maud::{Markup, html};

use super::axes::{Axes, Axis};
use super::figure_sets::FigureSet;
use super::format::{amount, count, whole_percent};
use super::plots::calibration;
use crate::decimal::format;
use crate::model::Definition;
use crate::validate::RiskCurve;

/// The steps of the axis of time, at each of which the rows at risk are counted.
const TICKS: usize = 5;

pub fn section(model: &Definition, sets: &[FigureSet]) -> Markup {
    let mut with_curves = sets.iter().filter_map(|own| Some((own.rows, own.figures.for_survival()?)));
    let Some((rows, figures)) = with_curves.find(|(_, own)| !own.curves.is_empty()) else { return html! {} };
    html! {
        section.plots {
            h2 { "Events over time" }
            div { (curves(&figures.curves, rows)) (numbers_at_risk(&figures.curves)) }
        }
        section.plots {
            h2 { "Calibration at each horizon" }
            div.several {
                @for own in figures.by_horizon.iter().filter(|own| !own.calibration.is_empty()) {
                    (calibration(&model.target, &own.calibration, &format!("by {}, on {rows}", format(own.horizon))))
                }
            }
        }
    }
}

/// The style of a band's curve, from the lowest band's.
fn class_of(band: usize, bands: usize) -> String {
    format!("band-{}", 1 + 4 * band / (bands - 1).max(1))
}

fn curves(curves: &[RiskCurve], rows: &str) -> Markup {
    let last = curves[0].times.last().copied().unwrap_or(1.0);
    let time = Axis { low: 0.0, step: last / TICKS as f64, steps: TICKS, spell: amount };
    let risks = curves.iter().flat_map(|curve| curve.risks.iter().copied());
    let axes = Axes([time, Axis::around(risks.chain([0.0]), whole_percent)]);
    let stairs = |curve: &RiskCurve| {
        let points = curve.times.iter().zip(&curve.risks).map(|(&time, &risk)| [time, risk]);
        points
            .tuple_windows()
            .flat_map(|(before, [time, risk])| [before, [time, before[1]], [time, risk]])
            .collect_vec()
    };
    let marks = html! {
        @for (band, curve) in curves.iter().enumerate() {
            (axes.line(&format!("stairs {}", class_of(band, curves.len())), stairs(curve)))
        }
    };
    html! {
        figure {
            (axes.plot("Kaplan-Meier curves", ["time", "share with the event"], marks))
            figcaption { "Kaplan-Meier curves on " (rows) ", for bands of the score." }
        }
    }
}

/// An imported model's curves may be of any length.
fn numbers_at_risk(curves: &[RiskCurve]) -> Markup {
    let stride = (curves[0].times.len() / TICKS).max(1);
    let name = |band: usize| match curves[band].scores {
        Some(ends) => format!("total {}", ends.into_iter().map(format).dedup().join(" to ")),
        None => format!("band {} of {}", band + 1, curves.len()),
    };
    html! {
        figure.at-risk {
            div.wide { table {
                thead { tr { th { "at risk at" } @for &time in curves[0].times.iter().step_by(stride) { th.figure { (amount(time)) } } } }
                tbody {
                    @for (band, curve) in curves.iter().enumerate().rev() {
                        tr {
                            td { span class=(format!("key {}", class_of(band, curves.len()))) {} (name(band)) }
                            @for &rows in curve.at_risk.iter().step_by(stride) { td.figure { (count(rows)) } }
                        }
                    }
                }
            } }
            figcaption { "The rows that were still followed, and had not had their event." }
        }
    }
}
