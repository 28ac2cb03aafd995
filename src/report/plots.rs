//! The ROC curve and the calibration plot, as SVG.

use itertools::Itertools;
use maud::{Markup, html};

use super::axes::{Axes, Axis};
use super::figure_sets::FigureSet;
use super::format::{Format, amount, count, interval, of_predictions, whole_percent};
use crate::model::{Definition, Target};
use crate::validate::{CalibrationBand, Measured, Screening};

fn bands(measured: &Measured) -> &[CalibrationBand] {
    match measured {
        Measured::Classes(figures) => figures.calibration.as_ref().map_or(&[], |own| &own.calibration),
        Measured::Amount(figures) => &figures.calibration,
        Measured::Rate(figures) => &figures.calibration,
        // It has a plot for each horizon, in a section of its own.
        Measured::Survival(_) => &[],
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
                div { @if !curves.is_empty() { (roc(&curves)) } (calibration(&model.target, bands(calibrated.figures), &format!("on {}", calibrated.rows))) }
                (calibration_table(model, bands(calibrated.figures)))
            }
        }
    }
}

fn roc(curves: &[(&FigureSet, &Screening)]) -> Markup {
    let axes = Axes([Axis::around([0.0, 1.0].into_iter(), whole_percent); 2]);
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
        (axes.diagonal())
        @if let Some((_, training)) = training { (curve("faint", training)) }
        (curve("curve", own))
        @if let Some(chosen) = point(own.specificity, own.sensitivity) { (axes.dot("chosen", chosen, "The cut-off")) }
    };
    html! {
        figure {
            (axes.plot("ROC curve", ["negative rows flagged", "positive rows flagged"], marks))
            figcaption {
                "ROC on " (lead.rows) ". The dot is the cut-off." @if training.is_some() {
                    " The thin curve is that of training."
                }
            }
        }
    }
}

/// `place` says where and when, as in "on the test table".
pub fn calibration(target: &Target, bands: &[CalibrationBand], place: &str) -> Markup {
    let (titles, ticks, origin): (_, Format, _) = match target {
        Target::Binary { .. } => (["predicted risk", "observed rate"], whole_percent, Some(0.0)),
        Target::Multiclass { .. } => {
            (["probability of the predicted class", "share that is right"], whole_percent, Some(0.0))
        }
        Target::Amount => (["predicted amount", "true amount"], amount, None),
        Target::Rate { .. } => (["predicted rate", "observed rate"], amount, Some(0.0)),
        Target::Survival(_) => (["predicted risk", "Kaplan-Meier risk"], whole_percent, Some(0.0)),
    };
    let values = bands.iter().flat_map(|band| {
        [band.predicted, band.observed].into_iter().chain(band.observed_interval.into_iter().flatten())
    });
    let axes = Axes([Axis::around(values.chain(origin), ticks); 2]);
    let marks = html! {
        (axes.diagonal())
        @for band in bands {
            @if let Some(ends) = band.observed_interval {
                (axes.line("interval", ends.map(|end| [band.predicted, end])))
            }
            (axes.dot("band", [band.predicted, band.observed], &format!("{} rows", count(band.rows))))
        }
    };
    html! {
        figure {
            (axes.plot("Calibration", titles, marks))
            figcaption {
                "Calibration " (place) ", with 95% intervals. On the diagonal, things happen as predicted."
            }
        }
    }
}

fn calibration_table(model: &Definition, bands: &[CalibrationBand]) -> Markup {
    let spell = of_predictions(&model.target);
    html! {
        h3 { "The calibration plot's bands" }
        table.narrow {
            thead { tr { @for title in ["rows", "predicted", "observed", "95% interval"] { th.figure { (title) } } } }
            tbody {
                @for band in bands {
                    @let interval = interval(band.observed_interval, spell);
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
