//! Notices a classifier on rows that were followed for different times, whose risks would be wrong.

use itertools::Itertools;

use super::plan::Plan;
use crate::diagnostics::{Warning, WarningCode, quoted};
use crate::table::{ColumnType, TableSource};
use crate::validate::{Mean, WeightSum};

/// A name with one of these words is that of a follow-up, as in `os_months` or `fu_days`.
const FOLLOW_UP_WORDS: [&str; 13] = [
    "followup", "follow", "followed", "fu", "futime", "lenfol", "survival", "surv", "survtime", "tte", "os", "pfs",
    "rfs",
];
/// A name of only these words may be that of a follow-up, but also that of a loan's term or a call's length.
const TIME_WORDS: [&str; 8] = ["time", "duration", "tenure", "days", "week", "weeks", "months", "years"];
const FILLING_WORDS: [&str; 8] = ["in", "to", "until", "at", "risk", "of", "observed", "observation"];
const EVENT_WORDS: [&str; 11] =
    ["event", "status", "fstat", "death", "dead", "died", "relapse", "recurrence", "censored", "censor", "cens"];
/// An event ends its row's follow-up, so the cases' times must be shorter: by so many standard errors if the names speak
/// of a follow-up or an event, and by the second number if they leave a doubt.
const STANDARD_ERRORS: [f64; 2] = [2.0, 3.0];
/// A follow-up has at least so many different values.
const FEWEST_TIMES: usize = 4;
/// Each of the columns that are named so must be read.
const MOST_CANDIDATES: usize = 8;

/// It also looks at the columns that are not learned from, since leaving the time out does not mend the risks.
pub fn looks_censored<T: TableSource>(plan: &Plan, table: &T) -> Result<Option<Warning>, T::Error> {
    let Some(positive) = plan.task.target.positive() else { return Ok(None) };
    let target_words = words(&plan.task.target_column);
    let is_event = target_words.iter().any(|word| EVENT_WORDS.contains(&word.as_str()));
    let is_follow_up = |name: &str| words(name).iter().any(|word| FOLLOW_UP_WORDS.contains(&word.as_str()));
    let is_time = |name: &str| {
        let words = words(name);
        let is_of_the_event = |word: &String| EVENT_WORDS.contains(&word.as_str()) || target_words.contains(word);
        let names_a_time = words.iter().any(|word| TIME_WORDS.contains(&word.as_str()));
        names_a_time
            && words.iter().all(|word| {
                TIME_WORDS.contains(&word.as_str()) || FILLING_WORDS.contains(&word.as_str()) || is_of_the_event(word)
            })
    };
    let candidates = table.profiles().iter().enumerate().filter(|(_, own)| {
        own.kind == ColumnType::Number
            && own.name != plan.task.target_column
            && (is_follow_up(&own.name) || is_time(&own.name))
    });
    for (position, profile) in candidates.take(MOST_CANDIDATES) {
        let column = table.column(position)?;
        if column.present().any(|time| time < 0.0)
            || column.present().map(f64::to_bits).unique().nth(FEWEST_TIMES - 1).is_none()
        {
            continue;
        }
        let mut times = [Mean::default(); 2];
        for (&row, &label) in
            plan.rows.iter().zip(&plan.outcomes.labels).filter(|(row, _)| !column.values[**row].is_nan())
        {
            times[usize::from(label as usize == positive)].add(column.values[row], WeightSum::new(1, 1.0));
        }
        let shorter = (times[0].value - times[1].value) / (times[0].variance() + times[1].variance()).sqrt();
        if shorter > STANDARD_ERRORS[usize::from(!is_event && !is_follow_up(&profile.name))] {
            let name = quoted(&profile.name);
            let message = format!(
                "{name} looks like the time for which each row was followed. If so, a row without the event may only \
                 have been followed too briefly, and a classifier's risks are wrong, with or without that column. Set \
                 task to \"survival\", with {name} as the `duration_column`."
            );
            return Ok(Some(Warning::new(WarningCode::LooksCensored, message)));
        }
    }
    Ok(None)
}

/// The words of a name in lower case, as in `time_to_event` or `timeToEvent`.
fn words(name: &str) -> Vec<String> {
    let letters = name.chars().collect_vec();
    let runs =
        letters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()));
    runs.filter(|run| run[0].is_alphabetic()).map(|run| String::from_iter(run).to_lowercase()).collect()
}
