//! A card's grades, with the scores that each takes.

use itertools::{Itertools, izip};

use crate::decimal::{format, round_to_digits};
use crate::model::{Definition, Grade, Target};
use crate::render::phrase;
use crate::render::prose::Align::{Left, Right};
use crate::render::prose::{Prose, code};

fn limit(grade: &Grade) -> Option<String> {
    let percent =
        grade.max_probability.filter(|own| *own < 1.0).map(|own| format(round_to_digits(100.0 * own, 12)) + "%");
    percent.or(grade.max_rate.map(format))
}

fn scores(ends: Option<[i64; 2]>) -> String {
    ends.map_or("none".to_owned(), |ends| ends.into_iter().dedup().join(" to "))
}

/// `title` is what the card calls its total.
pub fn add_grades(prose: &mut Prose, model: &Definition, title: &str) {
    if model.grades.is_empty() {
        return;
    }
    let measure = match (&model.target, model.main_horizon()) {
        (Target::Rate { .. }, _) => "rate".to_owned(),
        (target, Some(horizon)) => format!("risk by {}", format(target.horizons()[horizon])),
        (_, None) => "chance".to_owned(),
    };
    let before = [None].into_iter().chain(model.grades.iter().map(limit));
    let rows = izip!(&model.grades, before, model.scores_by_grade()).map(|(grade, before, ends)| {
        let range = match (before, limit(grade)) {
            (Some(low), Some(high)) => format!("over {low} to {high}"),
            (Some(low), None) => format!("over {low}"),
            (None, Some(high)) => format!("at most {high}"),
            (None, None) => "any".to_owned(),
        };
        vec![code(phrase::value(&grade.name)), scores(ends), range]
    });
    prose.table([("grade".to_owned(), Left), (title.to_owned(), Right), (measure, Right)], rows);
}

/// The same as a sentence, for a formula.
pub fn grades_as_a_sentence(model: &Definition) -> Option<String> {
    let each = izip!(&model.grades, model.scores_by_grade()).filter(|(_, ends)| ends.is_some());
    let each = each.map(|(grade, ends)| format!("{} for {}", phrase::value(&grade.name), scores(ends))).join(", ");
    (!each.is_empty()).then(|| format!("The grade is {each}."))
}
