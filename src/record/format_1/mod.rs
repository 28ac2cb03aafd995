//! Turns a definition of format 1 into the present one. It gives every row the same answer as before.
//!
//! Conditions and ladders become ranges. A blank or an unseen value keeps the points that the lines gave it.

mod lines;
mod schema;

use schema::{ClassCard, Item, Line, Scale, Tally, Test};

use crate::model::{
    AmountOutput, Band, Card, Characteristic, ClassRisks, Definition, FORMAT_VERSION, Feature, Margin, Neuron, Output,
    RiskTable, Rule, Softmax, Target, Unit, tabulate,
};

/// The most memory that the table of an imported card may take.
const MOST_TABLE_BYTES: usize = 256 << 20;
/// No total or score of format 1 is larger.
const LARGEST_TOTAL: i64 = 1 << 50;

/// A card, and the range in which format 1 counted the drift of its score.
type Upgraded = (Card, Option<[f64; 2]>);

struct Reader<'a> {
    features: &'a [Feature],
    /// The memory that further tables may take, if there is a limit.
    room: Option<usize>,
}

pub fn upgrade(old: schema::Definition, is_from_outside: bool) -> Result<Definition, String> {
    let target = match (old.classes.len(), old.positive_class) {
        (0, None) => Target::Amount,
        (_, None) => Target::Multiclass { classes: old.classes },
        (_, Some(positive)) => Target::Binary { classes: old.classes, positive },
    };
    if is_from_outside {
        Definition::check_columns(&old.target, &target, &old.features)?;
    }
    let mut reader = Reader { features: &old.features, room: is_from_outside.then_some(MOST_TABLE_BYTES) };
    let card = |(card, drift_range): Upgraded| (Rule::Card(card), drift_range);
    let (rule, drift_range) = match old.rule {
        schema::Rule::Linear(linear) => (Rule::Linear(linear), None),
        schema::Rule::Boxes(boxes) => (Rule::Boxes(boxes), None),
        schema::Rule::Scorecard { tally: Tally { items, bands }, cutoff, scale } => {
            card(reader.with_risks(as_lines(items), cutoff, bands, scale)?)
        }
        schema::Rule::PerClass { cards } => card((reader.by_class(cards, target.classes())?, None)),
        schema::Rule::Additive { lines, output } => card(reader.additive(lines, output)?),
    };
    let mut definition = Definition {
        labels: Default::default(),
        grades: Vec::new(),
        recalibrated: None,
        format_version: FORMAT_VERSION,
        target_column: old.target,
        target,
        target_special_values: Vec::new(),
        features: old.features,
        rule,
        basis: old.basis,
        aim: old.aim,
        is_cut_on_other_rows: false,
        unknown: None,
        drift_range: None,
    };
    definition.bind()?;
    definition.trim_bands();
    definition.drift_range = drift_range.filter(|range| Some(*range) != definition.card().map(Card::score_range));
    Ok(definition)
}

fn as_lines(items: Vec<Item>) -> Vec<Line> {
    items.into_iter().map(|item| Line { test: Test::Condition(item.condition), points: vec![item.points] }).collect()
}

/// The least and the greatest total, as if each neuron could fire by itself.
fn outer_range(neurons: &[Neuron]) -> [i64; 2] {
    [i64::min, i64::max].map(|side| neurons.iter().map(|neuron| side(neuron.points[0], 0)).sum())
}

fn check_sizes(numbers: impl IntoIterator<Item = i64>, step: i64) -> Result<(), String> {
    let is_small = |number: i64| number.saturating_mul(step).saturating_abs() <= LARGEST_TOTAL;
    if step > 0 && numbers.into_iter().all(is_small) { Ok(()) } else { Err("a number is out of range".to_owned()) }
}

impl Reader<'_> {
    fn neurons(&mut self, lines: Vec<Line>, totals: usize) -> Result<Vec<Neuron>, String> {
        for line in &lines {
            let Some(room) = self.room else { break };
            let left = room.checked_sub(lines::table_bytes(line, self.features));
            self.room = Some(left.ok_or("as a table of ranges, the card is too large")?);
        }
        lines::neurons(lines, self.features, totals)
    }

    fn table(&self, neurons: Vec<Neuron>, printed: impl Fn(i64) -> f64) -> Vec<Characteristic> {
        tabulate(neurons, &|index| &self.features[index], &printed)
    }

    fn additive(&mut self, lines: Vec<Line>, output: schema::Output) -> Result<Upgraded, String> {
        match output {
            schema::Output::Risk { cutoff, bands, scale } => self.with_risks(lines, cutoff, bands, scale),
            schema::Output::Classes { start, shares, bonus, rows } => {
                check_sizes(start.iter().copied(), 1)?;
                let neurons = self.neurons(lines, start.len())?;
                let card = Card {
                    start: start.into_iter().map(|points| points as f64).collect(),
                    characteristics: self.table(neurons, |points| points as f64),
                    output: Output::Shares(Softmax { shares, bonus, rows }),
                };
                Ok((card, None))
            }
            schema::Output::Amount { unit, base, coverage, margins } => {
                check_sizes([base], 1)?;
                let unit = Unit(unit);
                let neurons = self.neurons(lines, 1)?;
                let drift_range = outer_range(&neurons).map(|total| unit.amount(base + total));
                let margin = |schema::Margin { from, below, above, rows }| {
                    let [from, below, above] = [from, below, above].map(|units| unit.amount(units));
                    Margin { from, below, above, rows }
                };
                let card = Card {
                    start: vec![unit.amount(base)],
                    characteristics: self.table(neurons, |units| unit.amount(units)),
                    output: Output::Amount(AmountOutput {
                        least: None,
                        most: None,
                        unit,
                        coverage,
                        margins: margins.into_iter().map(margin).collect(),
                    }),
                };
                Ok((card, Some(drift_range)))
            }
        }
    }

    fn with_risks(
        &mut self,
        lines: Vec<Line>,
        cutoff: i64,
        bands: Vec<Band>,
        scale: Option<Scale>,
    ) -> Result<Upgraded, String> {
        let neurons = self.neurons(lines, 1)?;
        let totals = outer_range(&neurons);
        check_sizes(bands.iter().map(|band| band.from).chain(totals).chain([cutoff]), scale.map_or(1, |own| own.step))?;
        check_sizes(scale.map(|scale| scale.base), 1)?;
        let table = RiskTable { cutoff, bands, scaling: None };
        let (table, start, per_point) = match scale {
            Some(Scale { base, step, scaling }) => (table.on_scale(scaling, base, step), base, -step),
            None => (table, 0, 1),
        };
        let [one, other] = totals.map(|total| (start + per_point * total) as f64);
        let card = Card {
            start: vec![start as f64],
            characteristics: self.table(neurons, |points| (per_point * points) as f64),
            output: Output::Risk(table),
        };
        Ok((card, Some([one.min(other), one.max(other)])))
    }

    fn by_class(&mut self, cards: Vec<ClassCard>, classes: &[String]) -> Result<Card, String> {
        if cards.len() != classes.len() || classes.len() < 3 {
            return Err("there must be one card for each of three or more classes".to_owned());
        }
        let mut characteristics = Vec::new();
        let mut tables = Vec::new();
        for (ClassCard { tally: Tally { items, bands }, weight }, class) in cards.into_iter().zip(classes) {
            let neurons = self.neurons(as_lines(items), 1)?;
            characteristics
                .extend(self.table(neurons, |points| points as f64).into_iter().map(|own| own.for_class(class)));
            tables.push(ClassRisks { weight, bands });
        }
        Ok(Card { start: vec![0.0; classes.len()], characteristics, output: Output::RiskByClass(tables) })
    }
}
