//! A request's `labels`, checked against the columns and put in the spelling that a model keeps.

use std::collections::BTreeMap;

use super::settings::invalid;
use crate::decimal::format;
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, quoted};
use crate::model::{ColumnLabel, ColumnLabels, Outcome, Target, class_of};
use crate::table::Field;

/// The columns that labels may speak of.
pub struct LabelledColumns<'a> {
    pub features: &'a [Field],
    pub target_column: &'a str,
    pub target: &'a Target,
    /// The target's special values.
    pub target_codes: &'a [f64],
}

type Texts = BTreeMap<String, String>;

impl LabelledColumns<'_> {
    /// Labels for other columns are left out. The warning names the levels that their column lacks.
    pub fn resolve(&self, given: &ColumnLabels) -> Result<(ColumnLabels, Option<Warning>), Refusal> {
        let mut labels = ColumnLabels::new();
        let mut absent = Vec::new();
        for (name, label) in given.iter().map(|(name, label)| (name.trim(), label)) {
            let field = self.features.iter().find(|field| field.name == name);
            if field.is_none() && name != self.target_column {
                continue;
            }
            let refuse = |fault: String| invalid(&format!("labels[{}]", quoted(name)), fault);
            let (levels, lacking) = self.levels(field, &label.levels).map_err(refuse)?;
            absent.extend(lacking.into_iter().map(|level| format!("{} of {}", quoted(level), quoted(name))));
            let codes = field.map_or(self.target_codes, |field| &field.special_values);
            let special_values = special_values(codes, &label.special_values).map_err(refuse)?;
            let own = ColumnLabel { levels, special_values, reason_for: self.reason_for(label)?, ..label.clone() };
            if labels.insert(name.to_owned(), own).is_some() {
                return Err(refuse("the column is named twice.".to_owned()));
            }
        }
        // A column without a label has its name as its code.
        let unlabelled = self.features.iter().map(|field| (field.name.clone(), ColumnLabel::default()));
        ColumnLabel::check_all(&unlabelled.chain(labels.clone()).collect())
            .map_err(|fault| invalid("labels", format!("{fault}.")))?;
        let shown = absent.iter().take(12).cloned().collect::<Vec<_>>().join(", ");
        let message = format!("These levels have a label and do not occur in training: {shown}.");
        Ok((labels, (!absent.is_empty()).then(|| Warning::new(WarningCode::UnusedLabels, message))))
    }

    /// The texts under the column's own spellings, and the levels that it lacks. The target has no field.
    fn levels<'t>(&self, field: Option<&Field>, given: &'t Texts) -> Result<(Texts, Vec<&'t str>), String> {
        let (mut texts, mut lacking) = (Texts::new(), Vec::new());
        for (written, text) in given {
            let level = match field.map(|field| (field, field.read(written.trim()))) {
                None => self.target_label(written),
                Some((field, Ok(flag @ (0.0 | 1.0)))) if field.is_number() => Some(format(flag)),
                Some((field, _)) if field.is_number() => {
                    return Err("the column holds numbers, so only 0 and 1 can be among its `levels`.".to_owned());
                }
                Some((field, cell)) => cell.ok().filter(|cell| *cell >= 0.0).map(|cell| field.spell(cell)),
            };
            match level {
                Some(level) if texts.contains_key(&level) => {
                    return Err(format!("the level {} has two labels.", quoted(&level)));
                }
                Some(level) => drop(texts.insert(level, text.clone())),
                None => lacking.push(written.as_str()),
            }
        }
        Ok((texts, lacking))
    }

    fn target_label(&self, written: &str) -> Option<String> {
        let labels = match self.target {
            Target::Survival(own) => [&own.event].into_iter().chain(&own.censored).cloned().collect(),
            other => other.classes().to_vec(),
        };
        class_of(&labels, written).map(|index| labels[index].clone())
    }

    fn reason_for(&self, label: &ColumnLabel) -> Result<Option<String>, Refusal> {
        let outcomes = Outcome::labels(self.target);
        match &label.reason_for {
            Some(written) => class_of(&outcomes, written).map(|index| Some(outcomes[index].clone())).ok_or_else(|| {
                let known = outcomes.iter().map(String::as_str);
                Refusal::unknown(ErrorCode::UnknownClass, "labels.reason_for", written, "outcomes", known)
            }),
            None if label.words_a_reason() && self.target.totals() > 1 => {
                Err(invalid("labels", "with more than two classes, a reason needs `reason_for` to name its class."))
            }
            None => Ok(None),
        }
    }
}

fn special_values(codes: &[f64], given: &Texts) -> Result<Texts, String> {
    let entry = |(written, text): (&String, &String)| match written.trim().parse::<f64>() {
        Ok(code) if codes.contains(&code) => Ok((format(code + 0.0), text.clone())),
        _ => Err(format!("{} is not among the column's `special_values`. Declare it there.", quoted(written))),
    };
    given.iter().map(entry).collect()
}

/// Whether some wording speaks of the positive class without naming it.
pub fn words_the_positive_class(labels: Option<&ColumnLabels>) -> bool {
    labels.into_iter().flatten().any(|(_, label)| label.words_a_reason() && label.reason_for.is_none())
}
