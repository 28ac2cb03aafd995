//! What an export is asked to give for each row.

use itertools::Itertools;

use super::reasons::{ReasonOptions, Reasons};
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::{Definition, Rule, Target};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The value, for a regression.
    Label,
    Score,
    Probability,
    /// The risks, for a time to an event.
    Probabilities,
    Rate,
    Flagged,
    Grade,
    Reasons,
}

pub struct Outputs {
    /// With their names, in the order asked.
    pub(super) wanted: Vec<(Kind, String)>,
    pub(super) reasons: Option<Reasons>,
}

impl Outputs {
    /// `list` has commas between its outputs, and a colon before a new name.
    pub fn parse(model: &Definition, list: Option<&str>, asked: ReasonOptions) -> Result<Self, Refusal> {
        let invalid = |detail: String| Refusal::new(ErrorCode::InvalidParameter, detail);
        let offered = offered(model);
        let parse = |entry: &str| {
            let (word, name) =
                entry.split_once(':').map_or((entry.trim(), None), |(word, name)| (word.trim(), Some(name.trim())));
            let Some(&(_, kind)) = offered.iter().find(|(own, _)| *own == word) else {
                let words = offered.iter().map(|(word, _)| word).join(", ");
                return Err(invalid(format!("outputs: this model has no {}. It has {words}.", quoted(word))));
            };
            match name.unwrap_or(word) {
                "" => Err(invalid(format!("outputs: the new name of {word} is empty."))),
                name => Ok((kind, name.to_owned())),
            }
        };
        let wanted: Vec<(Kind, String)> = list.unwrap_or(offered[0].0).split(',').map(parse).try_collect()?;
        if !wanted.iter().map(|(kind, _)| kind).all_unique() || !wanted.iter().map(|(_, name)| name).all_unique() {
            return Err(invalid("outputs: one is listed twice, or two have the same name.".to_owned()));
        }
        let reasons = match (wanted.iter().any(|(kind, _)| *kind == Kind::Reasons), asked.given()) {
            (true, _) => Some(Reasons::new(model, asked.outcome(model)?)?),
            (false, Some(field)) => return Err(invalid(format!("{field}: add reasons to `outputs`."))),
            (false, None) => None,
        };
        Ok(Self { wanted, reasons })
    }
}

/// The first is the default.
fn offered(model: &Definition) -> Vec<(&'static str, Kind)> {
    let score = ("score", Kind::Score);
    let mut offered = match model.target {
        Target::Binary { .. } | Target::Multiclass { .. } => {
            vec![
                ("label", Kind::Label),
                score,
                ("probability", Kind::Probability),
                ("probabilities", Kind::Probabilities),
            ]
        }
        Target::Amount => vec![("value", Kind::Label)],
        Target::Survival(_) => vec![("risks", Kind::Probabilities), score],
        Target::Rate { .. } => vec![("value", Kind::Rate), score],
    };
    offered.retain(|own| *own != score || !matches!(model.rule, Rule::Boxes(_)));
    offered.extend(model.horizon_cutoff().map(|_| ("flagged", Kind::Flagged)));
    offered.extend(model.grades.first().map(|_| ("grade", Kind::Grade)));
    offered.extend(model.card().map(|_| ("reasons", Kind::Reasons)));
    offered
}
