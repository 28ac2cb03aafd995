//! A screened table as plain text.

use itertools::Itertools;

use super::format::{Format, amount, count, fraction, or_none, percent};
use crate::learn::{ScreenedBin, ScreenedColumn, ScreenedTable};
use crate::render::Align::{Left, Right};
use crate::render::{Prose, name_in_rules, value_in_rules};

pub fn screening_text(table: &ScreenedTable) -> String {
    let mut prose = Prose::default();
    prose.paragraph(
        table.positive_class.iter().map(|label| format!("The cases are the rows that are {}.", value_in_rules(label))),
    );
    for column in &table.columns {
        prose.paragraph([format!(
            "{}: information value {}, {} missing",
            name_in_rules(&column.name),
            fraction(column.information_value),
            percent(column.missing_share)
        )]);
        add_bins(&mut prose, column, &table.classes);
    }
    prose.to_text()
}

fn add_bins(prose: &mut Prose, column: &ScreenedColumn, classes: &[String]) {
    let has_cases = column.bins.iter().any(|bin| bin.cases.is_some());
    let rate: Format = if classes.is_empty() { amount } else { percent };
    let titles = match classes {
        [_, _, _, ..] => classes.iter().map(|class| value_in_rules(class)).collect_vec(),
        _ if has_cases => ["cases", "rate", "WoE"].map(str::to_owned).into(),
        _ => ["mean", "less the table's"].map(str::to_owned).into(),
    };
    let row = |bin: &ScreenedBin| {
        let figures = match &bin.rate_by_class {
            Some(rates) => rates.iter().copied().map(percent).collect_vec(),
            None => {
                let woe = or_none(bin.woe, if has_cases { fraction } else { amount });
                bin.cases.map(count).into_iter().chain([or_none(bin.rate, rate), woe]).collect()
            }
        };
        [bin.text.clone(), count(bin.rows)].into_iter().chain(figures).collect()
    };
    let header = [("when".to_owned(), Left), ("rows".to_owned(), Right)];
    prose.table(header.into_iter().chain(titles.into_iter().map(|title| (title, Right))), column.bins.iter().map(row));
}
