//! A card's table for programs and spreadsheets: its rows as JSON or CSV, with the points that the text prints.

use itertools::{Itertools, chain, izip};
use serde::Serialize;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::decimal::format;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{
    AmountOutput, Attribute, Card, Characteristic, Definition, Edge, Output, RateTable, Risk, Scaling, Softmax, Span,
    SurvivalTable, Target,
};
use crate::render::labels::heading;
use crate::render::phrase::Phrases;
use crate::render::prose::plain;
use crate::render::spreadsheet::{inert, write_csv};

/// A card as the rule text prints it.
#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct CardRules {
    /// The points that every row starts with: one entry, or one for each class if there are more than two.
    start: Vec<f64>,
    /// A row of data takes one attribute from each.
    characteristics: Vec<CharacteristicRule>,
    /// With two classes: this score and all riskier ones predict the positive class.
    cutoff: Option<i64>,
    /// If the job had one. The risk then falls as the score rises.
    scaling: Option<Scaling>,
    /// With two classes: the positive one's. With more, where each has characteristics of its own: one for each, of
    /// which the highest chance times `weight` wins, and the first of equals.
    risk_tables: Vec<RiskTableRule>,
    /// With more classes, where each attribute has points for all of them.
    softmax: Option<Softmax>,
    /// For an amount.
    amount: Option<AmountOutput>,
    /// For a time to an event, with the `horizons` of its risks.
    survival: Option<SurvivalTable>,
    horizons: Option<Vec<f64>>,
    rate: Option<RateTable>,
    /// By rising risk.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    grades: Vec<GradeRule>,
}

#[derive(Serialize, ToSchema)]
struct GradeRule {
    name: String,
    /// Its lowest and its highest score. Null if no score has it.
    scores: Option<[i64; 2]>,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
struct CharacteristicRule {
    /// The column's name with its label, or the sum, as printed.
    text: String,
    /// Where each class has characteristics of its own.
    class: Option<String>,
    columns: Vec<String>,
    /// For a sum: one for each column.
    coefficients: Option<Vec<f64>>,
    attributes: Vec<AttributeRule>,
}

#[skip_serializing_none]
#[derive(Default, Serialize, ToSchema)]
struct AttributeRule {
    /// As printed.
    text: String,
    /// `range`, `levels`, `special`, `missing`, or `unknown` for any cell that no other attribute lists.
    kind: &'static str,
    /// The ends of a range. A date is in days from 1970, and a time in seconds.
    at_least: Option<f64>,
    over: Option<f64>,
    under: Option<f64>,
    at_most: Option<f64>,
    levels: Option<Vec<String>>,
    special_value: Option<f64>,
    /// As printed: one entry, or one for each class.
    points: Vec<f64>,
    /// For a rate: the factor that the points stand for.
    relativity: Option<f64>,
    /// True of the unknown in a model that refuses it. Its points then count only in the model's figures.
    refused: Option<bool>,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
struct RiskTableRule {
    class: String,
    weight: Option<i64>,
    /// By rising risk.
    bands: Vec<BandRule>,
}

/// The scores from `from` to `to`, both included.
#[derive(Serialize, ToSchema)]
struct BandRule {
    from: i64,
    to: i64,
    risk: Risk,
}

pub fn card_rules(model: &Definition, card: &Card) -> CardRules {
    let risk_table = |total: usize, class: usize, weight: Option<i64>| {
        let bands =
            card.bands_with_ends(total).into_iter().map(|(band, [from, to])| BandRule { from, to, risk: band.risk });
        RiskTableRule { class: model.classes()[class].clone(), weight, bands: bands.collect() }
    };
    let table = CardRules {
        start: card.start.clone(),
        characteristics: card.characteristics.iter().map(|own| characteristic_rule(model, own)).collect(),
        cutoff: None,
        scaling: None,
        risk_tables: Vec::new(),
        softmax: None,
        amount: None,
        survival: None,
        horizons: None,
        rate: None,
        grades: izip!(&model.grades, model.scores_by_grade())
            .map(|(grade, scores)| GradeRule { name: grade.name.clone(), scores })
            .collect(),
    };
    match &card.output {
        Output::Risk(risks) => CardRules {
            cutoff: Some(risks.cutoff),
            scaling: risks.scaling,
            risk_tables: vec![risk_table(0, model.target.sides()[1], None)],
            ..table
        },
        Output::RiskByClass(tables) => {
            let each = tables.iter().enumerate().map(|(class, own)| risk_table(class, class, Some(own.weight)));
            CardRules { risk_tables: each.collect(), ..table }
        }
        Output::Shares(softmax) => CardRules { softmax: Some(softmax.clone()), ..table },
        Output::Amount(output) => CardRules { amount: Some(output.clone()), ..table },
        Output::Survival(own) => {
            CardRules { survival: Some(own.clone()), horizons: Some(model.target.horizons().to_vec()), ..table }
        }
        Output::Rate(own) => CardRules { rate: Some(own.clone()), ..table },
    }
}

fn characteristic_rule(model: &Definition, characteristic: &Characteristic) -> CharacteristicRule {
    let words = Phrases { model };
    let levels = &model.features[characteristic.terms()[0].feature].field.levels;
    let rates = model.card().and_then(|card| if let Output::Rate(rates) = &card.output { Some(rates) } else { None });
    let attribute = |Attribute { span, points, .. }: &Attribute| {
        let rule = AttributeRule {
            text: words.printed_cell(characteristic, span),
            points: points.clone(),
            relativity: rates.map(|rates| rates.relativity(points[0])),
            ..Default::default()
        };
        let at = |edge: &Option<Edge>, is_over: bool| edge.filter(|edge| edge.is_over == is_over).map(|edge| edge.at);
        match span {
            Span::Range { low, high } => AttributeRule {
                kind: "range",
                at_least: at(low, false),
                over: at(low, true),
                under: at(high, false),
                at_most: at(high, true),
                ..rule
            },
            Span::Levels(own) => AttributeRule {
                kind: "levels",
                levels: Some(own.iter().map(|&level| levels[level].clone()).collect()),
                ..rule
            },
            Span::Special(value) => AttributeRule { kind: "special", special_value: Some(*value), ..rule },
            Span::Missing => AttributeRule { kind: "missing", ..rule },
            Span::Unknown => {
                AttributeRule { kind: "unknown", refused: model.refuses_unknown().then_some(true), ..rule }
            }
        }
    };
    let coefficients = characteristic.terms().iter().map(|term| term.coefficient);
    CharacteristicRule {
        text: plain(&heading(words.label_of(characteristic), words.subject(characteristic))),
        class: characteristic.class.clone(),
        columns: characteristic.columns().cloned().collect(),
        coefficients: characteristic.column.is_none().then(|| coefficients.collect()),
        attributes: characteristic.attributes.iter().map(attribute).collect(),
    }
}

/// A line for the start, and one for each attribute. The ends of a range stand as the column's cells are written.
/// The unknown's lines name the policy, and have no points if that is to refuse. A grade's line has its scores as ends.
pub fn card_csv(model: &Definition) -> Result<Vec<u8>, Refusal> {
    let card = model.card().ok_or_else(|| {
        Refusal::new(ErrorCode::InvalidParameter, "format: only a card is a table of ranges. Use text or json.")
    })?;
    let points_titles = match &model.target {
        Target::Binary { .. } | Target::Survival(_) => vec!["points".to_owned()],
        Target::Rate { .. } => vec!["points".to_owned(), "relativity".to_owned()],
        Target::Multiclass { classes } => classes.iter().map(|class| format!("points_{class}")).collect(),
        Target::Amount => vec!["amount".to_owned()],
    };
    let titles = ["column", "value", "kind", "at_least", "over", "under", "at_most", "policy"].map(str::to_owned);
    let start = ["", "", "start", "", "", "", "", ""].map(str::to_owned);
    let width = points_titles.len();
    // Only a model with labels has this last column.
    let last = |cell: &str| (!model.labels.is_empty()).then(|| inert(cell).into_owned());
    let blanks = |cells: usize| std::iter::repeat_n(String::new(), cells);
    let mut output = Vec::new();
    write_csv(&mut output, |lines| {
        lines.write_record(titles.into_iter().chain(points_titles).chain(last("label")))?;
        lines.write_record(
            start
                .into_iter()
                .chain(card.start.iter().copied().map(format).pad_using(width, |_| String::new()))
                .chain(last("")),
        )?;
        for characteristic in &card.characteristics {
            let rule = characteristic_rule(model, characteristic);
            let field = &model.features[characteristic.terms()[0].feature].field;
            let subject =
                characteristic.column.clone().unwrap_or_else(|| Phrases { model }.sum_of(characteristic.terms()));
            for own in rule.attributes {
                let ends = [own.at_least, own.over, own.under, own.at_most];
                let ends = ends.map(|end| end.map(|end| field.spell(end)).unwrap_or_default());
                let mut points = vec![String::new(); width];
                let totals = points[characteristic.class_index().unwrap_or(0)..].iter_mut();
                totals
                    .zip(own.points.into_iter().chain(own.relativity))
                    .filter(|_| own.refused.is_none())
                    .for_each(|(cell, points)| *cell = format(points));
                let words = [&subject, &own.text, own.kind].map(|text| inert(text).into_owned());
                let policy = model.unknown.filter(|_| own.kind == "unknown").map(|policy| policy.to_string());
                lines.write_record(
                    words
                        .into_iter()
                        .chain(ends)
                        .chain([policy.unwrap_or_default()])
                        .chain(points)
                        .chain(last(&rule.text)),
                )?;
            }
        }
        for (kind, limit) in ["least", "most"].into_iter().zip(card.limits()) {
            let Some(limit) = limit else { continue };
            lines.write_record(chain!(blanks(2), [kind.to_owned()], blanks(5), [format(limit)], last("")))?;
        }
        for (grade, scores) in izip!(&model.grades, model.scores_by_grade()) {
            let [low, high] = scores.map(|ends| ends.map(|end| end.to_string())).unwrap_or_default();
            let name = [inert(&grade.name).into_owned(), "grade".to_owned(), low];
            lines.write_record(chain!(blanks(1), name, blanks(2), [high], blanks(1 + width), last("")))?;
        }
        Ok(())
    });
    Ok(output)
}
