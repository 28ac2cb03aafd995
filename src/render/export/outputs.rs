//! What an export is asked to give for each row.

use itertools::Itertools;

use super::reasons::Reasons;
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::{Definition, Outcome, Rule, Target};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The value, for a regression.
    Label,
    Score,
    Probability,
    Probabilities,
    Reasons,
}

pub struct Outputs {
    /// With their names, in the order asked.
    pub(super) wanted: Vec<(Kind, String)>,
    pub(super) reasons: Option<Reasons>,
}

impl Outputs {
    /// `list` has commas between its outputs, and a colon before a new name.
    pub fn parse(model: &Definition, list: Option<&str>, reasons_for: Option<&str>) -> Result<Self, Refusal> {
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
        let reasons = match (wanted.iter().any(|(kind, _)| *kind == Kind::Reasons), reasons_for) {
            (true, label) => Some(Reasons::new(model, Outcome::named(model, label)?)?),
            (false, Some(_)) => return Err(invalid("reasons_for: add reasons to `outputs`.".to_owned())),
            (false, None) => None,
        };
        Ok(Self { wanted, reasons })
    }
}

fn offered(model: &Definition) -> Vec<(&'static str, Kind)> {
    let has_classes = match model.target {
        Target::Binary { .. } | Target::Multiclass { .. } => true,
        Target::Amount => false,
    };
    let all = [
        (if has_classes { "label" } else { "value" }, Kind::Label, true),
        ("score", Kind::Score, has_classes && !matches!(model.rule, Rule::Boxes(_))),
        ("probability", Kind::Probability, has_classes),
        ("probabilities", Kind::Probabilities, has_classes),
        ("reasons", Kind::Reasons, model.card().is_some()),
    ];
    all.into_iter().filter(|(_, _, is_offered)| *is_offered).map(|(word, kind, _)| (word, kind)).collect()
}
