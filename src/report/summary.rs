//! What a validator reads first: the leading figures, a sentence on each finding, and the warnings.

use itertools::Itertools;
use maud::{Markup, html};

use super::figure_list::leading;
use super::figure_sets::{FigureSet, GIVEN_LINES};
use super::format::{count, fraction, interval, of_predictions, or_none, percent};
use super::grades::SIGNIFICANT;
use super::groups::{FOUR_FIFTHS, differences, group_name};
use crate::decimal::format;
use crate::diagnostics::{WarningCode, counted};
use crate::record::{ModelEvaluation, ModelRecord};
use crate::validate::{CalibrationLine, Measured, TableFigures};

pub fn section(record: &ModelRecord, sets: &[FigureSet], test: Option<&ModelEvaluation>) -> Markup {
    let unseen = sets.first().filter(|lead| !lead.is_training);
    let findings = [
        ("Data", data(record)),
        ("Test table", test.and_then(|test| without_outcomes(record, test))),
        ("Calibration", unseen.and_then(|lead| calibration(lead.figures))),
        ("Grades", unseen.and_then(|lead| grades(lead.figures))),
        ("Stability", stability(record)),
        ("Groups", test.and_then(groups)),
        ("Comparison", test.and_then(comparison)),
    ];
    // That warning asks for the figures that a test table gives.
    let own = record.origin.warnings.iter().filter(|own| test.is_none() || own.code != WarningCode::AdjustedModel);
    let warnings = own.chain(test.iter().flat_map(|test| &test.warnings));
    let warnings = warnings.unique_by(|warning| &warning.message).collect_vec();
    html! {
        section {
            h2 { "Summary" }
            (headline(record, sets))
            dl.findings {
                @for (topic, finding) in findings { @if let Some(finding) = finding { dt { (topic) } dd { (finding) } } }
            }
            @if !warnings.is_empty() {
                h3 { "Warnings" }
                ul.warnings { @for warning in warnings { li { (warning.message) " " code.soft { (warning.code) } } } }
            }
        }
    }
}

fn headline(record: &ModelRecord, sets: &[FigureSet]) -> Markup {
    let parent_evaluation = record.origin.metrics.as_ref().and_then(|metrics| metrics.parent_evaluation.as_ref());
    html! {
        @if let Some(lead) = sets.first() {
            div.tiles {
                @for figure in leading(lead.figures) {
                    div {
                        span { (figure.name) } strong { (or_none(figure.value, figure.format)) }
                        small { (interval(figure.interval, figure.format)) }
                    }
                }
            }
            p.soft {
                "On " (lead.rows) ". Intervals are of 95%."
                @if lead.has_given_lines { " " (GIVEN_LINES) }
                @if lead.is_training {
                    " " b { "Training figures flatter a model, and this one was not tested on unseen rows." }
                    @if let Some((name, value)) = parent_evaluation.and_then(|own| own.figures.headline()) {
                        " The model that chose its ranges had " (name) " of " (fraction(value)) " on unseen rows."
                    }
                }
            }
        } @else {
            p { b { "This model has no figures. Refit it, or make its report on a table." } }
        }
    }
}

fn data(record: &ModelRecord) -> Option<String> {
    let summary = record.origin.training_summary.as_ref()?;
    let (rows, used) = (count(summary.groups.first()?.rows), counted(record.definition.features.len(), "column"));
    Some(match record.origin.request.refit {
        Some(_) => format!("It was refitted on {rows} rows, and uses {used}."),
        None => {
            format!("It was trained on {rows} rows, and uses {used} of {} candidates.", count(summary.candidate_count))
        }
    })
}

fn without_outcomes(record: &ModelRecord, test: &ModelEvaluation) -> Option<String> {
    let TableFigures::Unlabelled(own) = &test.figures else { return None };
    let spell = of_predictions(&record.definition.target);
    let flagged = own.positive_rate.map(|share| format!(" The model flags {} of them.", percent(share)));
    let mean = own.mean_prediction.map(|mean| format!(" Their mean prediction is {}.", spell(mean)));
    Some(format!("It has {} rows without outcomes.{}", count(own.rows), flagged.into_iter().chain(mean).join("")))
}

fn calibration(figures: &Measured) -> Option<String> {
    let (line, by): (&CalibrationLine, _) = match figures {
        Measured::Classes(own) => (&own.calibration.as_ref()?.line, String::new()),
        Measured::Amount(own) => (&own.line, String::new()),
        Measured::Rate(own) => (&own.line, String::new()),
        Measured::Survival(own) => {
            own.by_horizon.last().map(|own| (&own.line, format!(" by {}", format(own.horizon))))?
        }
    };
    let stated = |name: String, value: Option<f64>, ends: Option<[f64; 2]>| {
        let around = ends.map(|_| format!(" ({})", interval(ends, fraction))).unwrap_or_default();
        Some(format!("{name} is {}{around}.", fraction(value?)))
    };
    let sentences = [
        stated(format!("Observed over expected{by}"), line.observed_to_expected, line.observed_to_expected_interval),
        stated(format!("The slope{by}"), line.calibration_slope, line.calibration_slope_interval),
    ];
    Some(sentences.into_iter().flatten().join(" "))
        .filter(|text| !text.is_empty())
        .map(|text| text + " The ideal is 1.")
}

fn grades(figures: &Measured) -> Option<String> {
    let tested = figures.by_grade().iter().filter_map(|own| Some((&own.grade, own.p_value?))).collect_vec();
    let failing = tested.iter().filter(|(_, p_value)| *p_value < SIGNIFICANT).map(|(grade, _)| grade).join(", ");
    (!tested.is_empty()).then(|| match failing.as_str() {
        "" => "No grade's risk is too low, by the Jeffreys test at 5%.".to_owned(),
        _ => format!("By the Jeffreys test at 5%, the risk is too low in: {failing}."),
    })
}

fn stability(record: &ModelRecord) -> Option<String> {
    let metrics = record.origin.metrics.as_ref()?;
    let bootstrap = metrics.bootstrap.as_ref()?;
    let corrected = bootstrap.corrected.get(metrics.train.headline_name()).zip(metrics.train.headline());
    let corrected =
        corrected.map(|(value, (name, _))| format!(" Corrected for optimism, it has {name} of {}.", fraction(*value)));
    Some(format!(
        "{} of {} resamples chose just its columns.{}",
        bootstrap.same_columns,
        bootstrap.resamples,
        corrected.unwrap_or_default()
    ))
}

fn groups(test: &ModelEvaluation) -> Option<String> {
    let ratios = test.groups.as_ref()?.iter().filter_map(|own| Some((own, own.adverse_impact_ratio?)));
    let (group, lowest) = ratios.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let side = if lowest < FOUR_FIFTHS { "below" } else { "not below" };
    Some(format!(
        "By {}, the lowest adverse-impact ratio is {}, for {}. That is {side} four fifths.",
        test.group_by.as_ref()?,
        fraction(lowest),
        group_name(group),
    ))
}

fn comparison(test: &ModelEvaluation) -> Option<String> {
    let first = differences(&test.against.as_ref()?.differences).into_iter().next()?;
    let around = first.interval.map(|ends| format!(" ({})", interval(Some(ends), first.format))).unwrap_or_default();
    let is_in_doubt = first.interval.is_none_or(|[low, high]| (low..=high).contains(&0.0));
    let verdict = if is_in_doubt { " These rows do not tell the two apart." } else { "" };
    Some(format!(
        "Its {} less the other model's is {}{around}.{verdict}",
        first.name,
        or_none(first.value, first.format)
    ))
}
