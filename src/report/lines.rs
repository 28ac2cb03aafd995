//! Each range of a card, with its rows and what became of them.

use itertools::Itertools;
use maud::{Markup, html};

use super::figure_sets::FigureSet;
use super::format::{Format, NONE, amount, count, fraction, or_none, percent};
use crate::decimal::format;
use crate::model::{Definition, Output, Target};
use crate::validate::{LineFigures, Link, Mean};

pub fn section(model: &Definition, sets: &[FigureSet]) -> Markup {
    let sets = sets.iter().filter(|own| !own.by_line.is_empty()).rev().collect_vec();
    if sets.is_empty() {
        return html! {};
    }
    let key = |line: &LineFigures| (line.class.clone(), line.text.clone());
    let by_set = sets.iter().map(|own| own.by_line.iter().into_group_map_by(|line| key(line))).collect_vec();
    let lines = sets.iter().flat_map(|own| own.by_line).unique_by(|line| key(line));
    let by_column = lines.fold(indexmap::IndexMap::<_, Vec<_>>::new(), |mut groups, line| {
        groups.entry((&line.class, &line.columns)).or_default().push(line);
        groups
    });
    let (outcome, spell): (_, Format) = match model.target {
        Target::Binary { .. } | Target::Multiclass { .. } => ("rate", percent),
        Target::Amount => ("mean", amount),
        Target::Survival(_) => ("observed", percent),
        Target::Rate { .. } => ("observed", amount),
    };
    let has_expected = outcome == "observed";
    let has_woe = model.target.positive().is_some();
    let signed = |points: f64| if points > 0.0 { format!("+{}", format(points)) } else { format(points) };
    html! {
        section {
            h2 { "Rows and rates by line" }
            p {
                (about(model))
                @if has_woe { " The weight of evidence is that on " (sets[0].rows) ", and lies above 0 for the safer lines." }
            }
            div.wide { table.lines {
                thead {
                    @if sets.len() > 1 {
                        tr { th colspan=(2 + usize::from(has_woe)) {} @for own in &sets { th.figure colspan=(2 + usize::from(has_expected)) { (own.title) } } }
                    }
                    tr {
                        th { "when" } th.figure { "points" } @if has_woe { th.figure { "WoE" } }
                        @for _ in &sets {
                            th.figure { "rows" } th.figure { (outcome) } @if has_expected { th.figure { "expected" } }
                        }
                    }
                }
                @for lines in by_column.values() {
                    tbody {
                        @for line in lines {
                            tr {
                                td { @if let Some(class) = &line.class { code { (class) } ": " } (line.text) }
                                td.figure { (line.points.iter().copied().map(signed).join(" / ")) }
                                @if has_woe { td.figure { (or_none(weight_of_evidence(&line.text, &line.columns, sets[0].by_line), fraction)) } }
                                @for own in by_set.iter().map(|lines| lines.get(&key(line)).map(|found| found[0])) {
                                    @let observed = own.map_or(&[][..], |own| &own.observed);
                                    td.figure {
                                        @if let Some(share) = own.and_then(|own| own.share) {
                                            small { (percent(share)) " of the weight" } " "
                                        }
                                        (count(own.map_or(0, |own| own.rows)))
                                    }
                                    td.figure {
                                        @if observed.is_empty() {
                                            (NONE)
                                        } @else {
                                            (observed.iter().copied().map(spell).join(" / "))
                                        }
                                        @if let ([share], "rate") = (observed, outcome) {
                                            span.bar {
                                                span style=(format!("width:{:.0}%", 100.0 * share.clamp(0.0, 1.0))) {}
                                            }
                                        }
                                    }
                                    @if has_expected { td.figure { (or_none(own.and_then(|own| own.expected), spell)) } }
                                }
                            }
                        }
                    }
                }
            } }
        }
    }
}

/// The logarithm of a line's share of all non-cases over its share of all cases. None if it lacks either.
fn weight_of_evidence(text: &str, columns: &[String], all: &[LineFigures]) -> Option<f64> {
    let lines = || all.iter().filter(|line| line.columns == columns && !line.observed.is_empty());
    let overall = Mean::from_weighted(lines().map(|line| (line.observed[0], line.weight()))).value;
    let own = lines().find(|line| line.text == text)?.observed[0];
    Some(Link::Logit.apply(overall) - Link::Logit.apply(own)).filter(|woe| woe.is_finite())
}

fn about(model: &Definition) -> Markup {
    let is_by_class = model.card().is_some_and(|card| matches!(card.output, Output::RiskByClass(_)));
    html! {
        @match &model.target {
            Target::Amount => "The mean is that of the rows' true amounts.",
            Target::Rate { .. } => "Both rates are for one unit of exposure. The observed one is the rows' own.",
            Target::Survival(_) => {
                "Both risks are by " (model.target.probability_names().last().map_or("", String::as_str))
                ". The observed one is the rows' own, by Kaplan-Meier."
            },
            Target::Binary { classes, positive } => {
                "The rate is the share of the rows that are " code { (classes[*positive]) } "."
            },
            Target::Multiclass { .. } if is_by_class => {
                "The rate is the share of the rows that are of the card's class."
            },
            Target::Multiclass { classes } => {
                "Points and rates are for " @for (index, class) in classes.iter().enumerate() {
                    @if index > 0 { " / " } code { (class) }
                }
                "."
            },
        }
        " Unlike the points, it takes no account of the other columns."
    }
}
