//! The decision curve: what acting on the model gains over acting on all rows or on none.

use itertools::Itertools;
use maud::{Markup, html};

use super::axes::{Axes, Axis};
use super::figure_sets::FigureSet;
use super::format::{amount, whole_percent};
use crate::decimal::format;
use crate::validate::{Measured, NetBenefit};

pub fn section(sets: &[FigureSet]) -> Markup {
    let Some((lead, (points, by))) = sets.iter().find_map(|own| Some((own, curve(own.figures)?))) else {
        return html! {};
    };
    // Past the highest risk the model flags no row, and the curve is flat.
    let shown = &points
        [..points.iter().rposition(|own| own.model != 0.0).map_or(points.len(), |last| points.len().min(last + 2))];
    let top = shown.iter().map(|own| own.model.max(own.all)).fold(0.0, f64::max);
    let thresholds = Axis::around(shown.iter().map(|own| own.threshold).chain([0.0]), whole_percent);
    let benefits = Axis::around([-top / 10.0, top].into_iter(), amount);
    let axes = Axes([thresholds, benefits]);
    let of_all =
        shown.iter().map(|own| [own.threshold, own.all]).take_while_inclusive(|[_, benefit]| *benefit > benefits.low);
    let marks = html! {
        (axes.line("diagonal", [[f64::MIN, 0.0], [f64::MAX, 0.0]]))
        (axes.line("faint", of_all))
        (axes.line("curve", shown.iter().map(|own| [own.threshold, own.model])))
    };
    let gains = |own: &NetBenefit| own.model > own.all.max(0.0) + 1e-12;
    let runs = points.chunk_by(|a, b| gains(a) == gains(b)).filter(|run| gains(&run[0]));
    let ends = |run: &[NetBenefit]| [&run[0], &run[run.len() - 1]].map(|own| whole_percent(own.threshold));
    let useful = runs.map(|run| ends(run).into_iter().dedup().join(" to ")).join(", ");
    html! {
        section.plots {
            h2 { "Decision curve" }
            div {
                figure {
                    (axes.plot("Decision curve", ["risk from which to act", "net benefit"], marks))
                    figcaption { "On " (lead.rows) (by) ". The thin line is acting on all rows, and the dashed one on none." }
                }
                figure {
                    p {
                        "The net benefit is the share of rows that are cases and are acted on, less the share of false "
                        "alarms. A false alarm counts by the odds of the threshold: at 10%, nine cancel one case."
                    }
                    @if useful.is_empty() {
                        p { b { "At no threshold does the model beat both acting on all rows and acting on none." } }
                    } @else {
                        p { "The model beats both acting on all rows and acting on none at thresholds of " b { (useful) } "." }
                    }
                }
            }
        }
    }
}

/// For a time to an event it is that of the decision's horizon, or else of the last, and comes with words for that.
fn curve(figures: &Measured) -> Option<(&[NetBenefit], String)> {
    let found = match figures.for_survival() {
        Some(own) => {
            let horizon = own.by_horizon.iter().find_or_last(|own| own.decision.is_some())?;
            (&horizon.net_benefit[..], format!(", for the event by {}", format(horizon.horizon)))
        }
        None => (&figures.screening()?.net_benefit[..], String::new()),
    };
    Some(found).filter(|(points, _)| !points.is_empty())
}
