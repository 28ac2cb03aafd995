//! Reads a target that counts events over a time at risk: a time to an event, or a rate.

use itertools::Itertools;

use super::horizons::horizons;
use super::labels::{Labels, named_class, settled_positive};
use super::settings::invalid;
use super::{Request, SpecialValues};
use crate::diagnostics::{ErrorCode, Refusal, listed, quoted};
use crate::model::{Survival, Target, label_key};
use crate::table::{Column, ColumnType};
use crate::validate::{ExposureColumns, Outcomes};

/// A column with more values than this does not say how each row's follow-up ended.
const MOST_ENDINGS: usize = 20;
/// The labels that say no and yes, for a target that has only one of them.
const NO_AND_YES: [[&str; 2]; 4] = [["0", "1"], ["false", "true"], ["no", "yes"], ["n", "y"]];
/// In a column with such a name, a 1 may as well mean that the event was not seen.
const DOUBTFUL_NAMES: [&str; 5] = ["cens", "cnsr", "alive", "living", "surviv"];

impl Labels {
    /// `rows` are those that count.
    pub(super) fn read_survival(
        request: &Request,
        column: &Column,
        durations: &ExposureColumns,
        rows: &[usize],
    ) -> Result<Self, Refusal> {
        let (event, censored) = endings(request, column, rows)?;
        let mut survival = Survival { event, censored, duration: durations.exposure(), horizons: Vec::new() };
        let times = read_times(request, durations, rows)?;
        let outcomes = Outcomes::read(&Target::Survival(survival.clone()), column, Some(times), rows, "target")?;
        survival.horizons = horizons(request, &outcomes, survival.duration.is_in_days)?;
        Ok(Self::of_rows(Target::Survival(survival), outcomes, rows, column))
    }

    pub(super) fn read_rates(
        request: &Request,
        column: &Column,
        exposures: Option<&ExposureColumns>,
        rows: &[usize],
    ) -> Result<Self, Refusal> {
        let name = quoted(&column.field.name);
        if column.field.kind != ColumnType::Number {
            return Err(invalid("target", format!("{name} does not hold numbers, which task \"rate\" needs.")));
        }
        let target = Target::Rate { exposure: exposures.map(ExposureColumns::exposure) };
        let times = exposures.map(|exposures| read_times(request, exposures, rows)).transpose()?;
        let outcomes = Outcomes::read(&target, column, times, rows, "target")?;
        if !outcomes.labels.contains(&1) {
            return Err(Refusal::new(ErrorCode::OneClass, format!("target: {name} is above 0 in no row that counts.")));
        }
        Ok(Self::of_rows(target, outcomes, rows, column))
    }
}

fn read_times(request: &Request, columns: &ExposureColumns, rows: &[usize]) -> Result<Vec<f64>, Refusal> {
    let codes = match &request.special_values {
        Some(SpecialValues::Everywhere(codes)) => &codes[..],
        Some(SpecialValues::ByColumn(_)) | None => &[],
    };
    columns.read(columns.exposure().is_in_days, rows, codes, request.exposure_field())
}

/// The label of the event, and those that count as censored. A wrong guess would invert the card, so none is made.
fn endings(request: &Request, column: &Column, rows: &[usize]) -> Result<(String, Vec<String>), Refusal> {
    let name = quoted(&column.field.name);
    let values = rows.iter().map(|&row| column.values[row]).unique_by(|value| value.to_bits()).take(MOST_ENDINGS + 1);
    let values = values.sorted_by(f64::total_cmp);
    if values.len() > MOST_ENDINGS {
        let detail = format!(
            "target: {name} has more than {MOST_ENDINGS} different values. It must say whether each row's event was \
             seen. The time goes in `duration_column`."
        );
        return Err(Refusal::new(ErrorCode::TooManyClasses, detail));
    }
    let seen = values.map(|value| column.field.spell(value)).unique_by(|label| label_key(label)).collect_vec();
    let mut labels = seen.clone();
    if let [only] = &seen[..] {
        let pair = NO_AND_YES.into_iter().find(|pair| pair.contains(&label_key(only).as_str()));
        labels.extend(pair.into_iter().flatten().filter(|label| *label != label_key(only)).map(str::to_owned));
    }
    let lower_name = column.field.name.to_lowercase();
    let is_plain = labels.len() == 2 && !DOUBTFUL_NAMES.iter().any(|part| lower_name.contains(part));
    let event = match (&request.positive_class, settled_positive(&labels).filter(|_| is_plain)) {
        _ if seen.is_empty() => 0,
        (Some(label), _) => named_class(&labels, label, "positive_class")?,
        (None, Some(event)) => event,
        (None, None) => {
            let detail = format!(
                "{name} has {}. Name the label that says the event was seen. All others then count as censored.",
                listed(seen.iter().map(String::as_str))
            );
            return Err(invalid("positive_class", detail));
        }
    };
    if event >= seen.len() {
        return Err(Refusal::new(ErrorCode::OneClass, format!("target: {name} shows an event in no row that counts.")));
    }
    Ok((labels.remove(event), labels))
}
