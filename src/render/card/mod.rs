//! A card as prose: what to predict, its table of points, and what a total stands for.

mod events;
mod grades;
mod listing;
mod scale;
mod table;

use itertools::Itertools;

pub use grades::grades_as_a_sentence;
pub use listing::{CardRules, card_csv, card_rules};
use table::{TableRow, add_table, signed};

use super::phrase::{self, Phrases};
use super::prose::Align::Right;
use super::prose::{Prose, code};
use super::risks::add_risks;
use crate::decimal::format;
use crate::model::{AmountOutput, Card, ClassRisks, Definition, Output, RiskTable, Softmax};

/// A longer table of risks runs across the page, and leaves out its counts.
const MOST_RISKS_WITH_COUNTS: usize = 24;

struct Printer<'a> {
    words: Phrases<'a>,
    card: &'a Card,
    prose: Prose,
}

pub fn prose(model: &Definition, card: &Card) -> Prose {
    let mut printer = Printer { words: Phrases { model }, card, prose: Prose::default() };
    match &card.output {
        Output::Risk(table) => printer.two_classes(table),
        Output::RiskByClass(tables) => printer.by_class(tables),
        Output::Shares(softmax) => printer.shares(softmax),
        Output::Amount(output) => printer.amount(output),
        Output::Survival(table) => events::add_survival(&mut printer.prose, printer.words, card, table),
        Output::Rate(table) => events::add_rate(&mut printer.prose, printer.words, card, table),
    }
    let has_a_score = model.risk_card().is_some_and(|(_, table)| table.scaling.is_some() || card.start[0] != 0.0);
    grades::add_grades(&mut printer.prose, model, if has_a_score { "score" } else { "total" });
    printer.prose.paragraph(table::notes(printer.words, &card.characteristics));
    printer.prose
}

impl<'a> Printer<'a> {
    fn target(&self) -> String {
        code(phrase::name(&self.words.model.target_column))
    }

    fn rows(&self) -> Vec<TableRow<'a>> {
        table::rows(self.words, self.card.characteristics.iter())
    }

    fn two_classes(&mut self, table: &RiskTable) {
        let [negative, positive] = self.words.model.target.sides();
        let outcome = |class| code(self.words.outcome(class));
        let start = self.card.start[0];
        let has_a_score = table.scaling.is_some() || start != 0.0;
        let opening = has_a_score.then(|| format!("The score is {}, plus the points that apply.", format(start)));
        let [safest, riskiest] = self.card.risk_range(0);
        let rule = if table.flags(safest) == table.flags(riskiest) {
            let class = if table.flags(safest) { positive } else { negative };
            let purpose =
                (safest != riskiest).then(|| format!("The points only rank the chance of {}.", outcome(positive)));
            [Some(format!("Predict {} for every row.", outcome(class))), purpose]
        } else {
            let subject = if has_a_score { "the score is" } else { "the points add up to" };
            let side = if table.direction() > 0 { "more" } else { "less" };
            let when = format!("Predict {} when {subject} {} or {side}.", outcome(positive), table.cutoff);
            [when, format!("Otherwise predict {}.", outcome(negative))].map(Some)
        };
        self.prose.paragraph(opening.into_iter().chain(rule.into_iter().flatten()));
        let rows = self.rows();
        add_table(&mut self.prose, &rows, &["points".to_owned()]);
        match table.scaling.filter(|&own| table.bands.len() > MOST_RISKS_WITH_COUNTS && scale::follows(self.card, own))
        {
            Some(scaling) => scale::add_scale(&mut self.prose, self.words, self.card, scaling, positive),
            None => self.risks(if has_a_score { "score" } else { "total" }, 0, positive),
        }
    }

    /// The risk of `class` at each value of a total, by rising value.
    fn risks(&mut self, title: &str, total: usize, class: usize) {
        let bands = self.card.bands_with_ends(total).into_iter().sorted_by_key(|(_, ends)| *ends);
        let risks = bands.map(|(band, ends)| (ends.into_iter().dedup().join(" to "), &band.risk));
        if risks.len() <= MOST_RISKS_WITH_COUNTS {
            return add_risks(&mut self.prose, self.words, title, class, risks);
        }
        let titles = [title.to_owned(), format!("chance of {}", code(self.words.class(class)))];
        self.prose.strip(titles, risks.map(|(scores, risk)| [scores, format!("{}%", format(risk.percent))]));
    }

    fn by_class(&mut self, tables: &[ClassRisks]) {
        let is_weighted = tables.iter().any(|table| table.weight != 1);
        self.prose.paragraph([
            "Add up the points on each card, and look up the chance that goes with the total.".to_owned(),
            format!(
                "Predict the {} with the highest chance{}. A tie goes to the first card.",
                self.target(),
                if is_weighted { " times its card's weight" } else { "" }
            ),
        ]);
        for (class, table) in tables.iter().enumerate() {
            let weight = if is_weighted { format!(", weight {}", table.weight) } else { String::new() };
            self.prose.paragraph([format!("Card for {}{weight}:", code(self.words.outcome(class)))]);
            let mut rows = table::rows(self.words, self.card.adding_to(class).map(|(own, _)| own));
            rows.splice(..0, (self.card.start[class] != 0.0).then(|| start_row(&self.card.start[class..=class])));
            add_table(&mut self.prose, &rows, &["points".to_owned()]);
            self.risks("total", class, class);
        }
    }

    fn shares(&mut self, softmax: &Softmax) {
        let classes = (0..self.card.start.len()).map(|class| code(self.words.class(class))).collect_vec();
        let has_bonus = softmax.bonus.iter().any(|bonus| *bonus != 0);
        self.prose.paragraph([
            "Add up the points of each class.".to_owned(),
            format!(
                "Predict {} as the class with the highest total{}. A tie goes to the first.",
                self.target(),
                if has_bonus { " plus bonus" } else { "" }
            ),
        ]);
        let mut rows = self.rows();
        rows.insert(0, start_row(&self.card.start));
        add_table(&mut self.prose, &rows, &classes);
        if has_bonus {
            let bonuses = classes.into_iter().zip(&softmax.bonus).map(|(class, &bonus)| [class, signed(bonus as f64)]);
            self.prose.strip(["class", "bonus"].map(str::to_owned), bonuses);
        }
        self.prose.paragraph([
            "For each class, look up how far its total lies behind the highest.".to_owned(),
            "Its probability is that share, divided by the sum of all classes' shares.".to_owned(),
        ]);
        let mut behind = 0;
        let shares = softmax.shares.chunk_by(|a, b| a == b).map(|same| {
            let from = behind;
            behind += same.len();
            let range = match same.len() {
                _ if behind == softmax.shares.len() => format!("{from} or more"),
                1 => from.to_string(),
                _ => format!("{from} to {}", behind - 1),
            };
            [range, same[0].to_string()]
        });
        self.prose.strip(["behind", "share"].map(str::to_owned), shares);
    }

    fn amount(&mut self, output: &AmountOutput) {
        let start = format(self.card.start[0]);
        let rows = self.rows();
        let rule = match rows[..] {
            [] => format!("Predict {} as {start} for every row.", self.target()),
            _ => format!("Predict {} as {start}, plus the amounts that apply.", self.target()),
        };
        let with_sides = |limits: [Option<f64>; 2]| {
            limits.into_iter().zip(["under", "over"]).filter_map(|(limit, side)| Some((format(limit?), side)))
        };
        let limits =
            with_sides(self.card.limits()).map(|(limit, side)| format!("If that is {side} {limit}, predict {limit}."));
        self.prose.paragraph([rule].into_iter().chain(limits));
        add_table(&mut self.prose, &rows, &["amount".to_owned()]);
        let coverage = format!(
            "For about {:.0}% of new rows, the true amount lies this near the prediction.",
            100.0 * output.coverage
        );
        let ends = with_sides([output.least, output.most])
            .map(|(limit, side)| format!("The interval never goes {side} {limit}."));
        self.prose.paragraph([coverage].into_iter().chain(ends));
        let margins = output.margins.iter().enumerate().map(|(index, margin)| {
            let low = (index > 0).then(|| format(margin.from));
            let range = match (low, output.margins.get(index + 1).map(|next| format(next.from))) {
                (None, None) => "any".to_owned(),
                (None, Some(high)) => format!("under {high}"),
                (Some(low), Some(high)) => format!("{low} to under {high}"),
                (Some(low), None) => format!("{low} or more"),
            };
            vec![range, format(margin.below), format(margin.above)]
        });
        self.prose.table([("prediction", Right), ("below", Right), ("above", Right)], margins);
    }
}

fn start_row(points: &[f64]) -> TableRow<'_> {
    TableRow { subject: "always".to_owned(), value: Some("any".to_owned()), points, is_refused: false }
}
