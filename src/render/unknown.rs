//! What a model does with a blank or a new value, in words.

use itertools::Itertools;

use super::phrase::Phrases;
use super::prose::Align::{Left, Right};
use super::prose::{PAGE, Prose, code, wrapped};
use crate::decimal::format;
use crate::model::{Definition, Input, Rule, Target, UnknownPolicy};
use crate::table::UnknownCells;

/// What the page leaves for a list of names or levels, after a short start of its line.
const LIST_WIDTH: usize = PAGE - 30;

/// What a reader must not miss: that the unknown is refused, or where it gains.
pub fn cautions(model: &Definition) -> Vec<String> {
    if model.refuses_unknown() && !model.features.is_empty() {
        return vec!["A row with an unknown value is refused: it gets no answer.".to_owned()];
    }
    let names = model.features_where_unknown_gains().into_iter().map(|feature| Phrases { model }.feature(feature));
    let names = wrapped(names.map(code), ", ", LIST_WIDTH);
    if names.is_empty() {
        return Vec::new();
    }
    let effect = match (&model.rule, &model.target) {
        (Rule::Boxes(_), _) => "It does not count as an average value, and may land in any box.",
        (_, Target::Binary { .. } | Target::Survival(_) | Target::Rate { .. }) => {
            "It scores as the safest value, or clearly safer than average."
        }
        (_, Target::Multiclass { .. } | Target::Amount) => "Its points lie at one end, or clearly off the average.",
    };
    let verb = if model.target.positive().is_some() && !matches!(model.rule, Rule::Boxes(_)) { "would" } else { "may" };
    let lines = sentence(&format!("A blank or a new value {verb} gain in "), names);
    let remedy = format!("To change that, {} the model with {}.", code("adjust"), code("unknown"));
    lines.into_iter().chain([effect.to_owned(), remedy]).collect()
}

/// How the unknown got its points or its stand-ins.
pub fn policy(model: &Definition) -> Option<String> {
    let sentence = match (model.unknown.filter(|_| !model.features.is_empty())?, model.card()) {
        (UnknownPolicy::Average, Some(_)) => "The unknown has the average points of its column.",
        (UnknownPolicy::Riskiest, Some(_)) => "The unknown has the riskiest points of its column.",
        (UnknownPolicy::Average, None) => "An unknown value counts as an average one of its column.",
        (UnknownPolicy::Riskiest, None) => "An unknown value counts as the riskiest one of its column.",
        (UnknownPolicy::Refuse, _) => return None,
    };
    Some(sentence.to_owned())
}

/// The end of the text of a hyperplane or of boxes, which have no rows for the unknown.
pub fn add_stand_ins(prose: &mut Prose, model: &Definition) {
    let words = Phrases { model };
    let spell = |stand_in: f64| match model.rule {
        Rule::Boxes(_) => if stand_in == 0.0 { "no" } else { "yes" }.to_owned(),
        Rule::Card(_) | Rule::Linear(_) => format(stand_in),
    };
    let row = |(input, stand_ins): (Input, [f64; 2])| {
        [code(words.input(input, false))].into_iter().chain(stand_ins.map(spell)).collect()
    };
    let rows = stand_ins(model).into_iter().map(row).collect_vec();
    if !rows.is_empty() {
        prose.table([("statement", Left), ("if missing", Right), ("if new", Right)], rows);
    }
    prose.paragraph(policy(model).into_iter().chain(known_levels(model)).chain(refusals(model)));
}

/// The same as sentences alone, for any rule.
pub fn notes_on_formulas(model: &Definition) -> Vec<String> {
    let stand_ins = stand_ins(model).into_iter().map(|(input, stand_ins)| {
        let [if_missing, if_new] = stand_ins.map(format);
        let statement = Phrases { model }.factor(input);
        format!("{statement} counts {if_missing} for a missing value, and {if_new} for a new one.")
    });
    policy(model).into_iter().chain(stand_ins).chain(known_levels(model)).chain(refusals(model)).collect()
}

/// Whether a blank of this feature is refused by a hyperplane or by boxes, so that its stand-in is not printed.
pub fn refuses_blank(model: &Definition, feature: usize) -> bool {
    model.refuses_unknown() && !model.features[feature].knows_blanks()
}

fn stand_ins(model: &Definition) -> Vec<(Input, [f64; 2])> {
    let inputs = model.rule.inputs().into_iter().filter(|_| !model.refuses_unknown());
    let with_stand_ins = inputs.filter_map(|input| Some((input, input.stand_ins()?)));
    with_stand_ins.unique_by(|(input, _)| Phrases { model }.input(*input, false)).collect()
}

fn known_levels(model: &Definition) -> Vec<String> {
    let words = Phrases { model };
    let features = model.features_with_stand_ins().into_iter().filter(|_| !model.refuses_unknown());
    let lines = features.flat_map(|feature| {
        let all = Vec::from_iter(0..model.features[feature].field.levels.len());
        sentence(&format!("{} is new unless it is ", code(words.feature(feature))), levels(words, feature, &all))
    });
    lines.collect()
}

fn refusals(model: &Definition) -> Vec<String> {
    let words = Phrases { model };
    let of_feature = |(feature, refused): (usize, UnknownCells)| {
        let start = format!("Refuse the row if {} is ", code(words.feature(feature)));
        let cells =
            refused.blank.then(|| "missing".to_owned()).into_iter().chain(refused.codes.into_iter().map(format));
        let cells = Some(cells.collect_vec()).filter(|cells| !cells.is_empty());
        let unlisted = refused.known_levels.map(|known| match known[..] {
            [] => vec![format!("{start}not missing.")],
            _ => sentence(&format!("{start}a value other than "), levels(words, feature, &known)),
        });
        cells.map(|cells| format!("{start}{}.", cells.join(" or "))).into_iter().chain(unlisted.into_iter().flatten())
    };
    model.refused_cells().into_iter().enumerate().flat_map(of_feature).collect()
}

fn levels(words: Phrases, feature: usize, levels: &[usize]) -> Vec<String> {
    wrapped(levels.iter().map(|&level| code(words.level(feature, level))), ", ", LIST_WIDTH / 2)
}

/// One sentence that ends in a list, which may take several lines.
fn sentence(start: &str, list: Vec<String>) -> Vec<String> {
    let last = list.len().saturating_sub(1);
    let line = |(index, part): (usize, String)| {
        format!("{}{part}{}", if index == 0 { start } else { "" }, if index == last { '.' } else { ',' })
    };
    list.into_iter().enumerate().map(line).collect()
}
