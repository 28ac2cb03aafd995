//! Predict's reply as CSV, with one line for each row.

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::value::RawValue;

use super::writer::{Writer, append};
use crate::decimal::format;
use crate::model::{Answer, Estimate, Predicted, Scorer, Scores};
use crate::render::reasons::Reason;

pub struct CsvWriter<'a> {
    scorer: &'a Scorer<'a>,
    /// The name of the column of ids, if the rows have any.
    id_column: Option<&'a str>,
    /// The titles between the id and the error.
    answer_titles: Vec<String>,
}

type Lines<'a> = csv::Writer<&'a mut Vec<u8>>;

impl Writer for CsvWriter<'_> {
    fn begin(&self, output: &mut Vec<u8>) {
        let titles = self.id_column.into_iter().chain(self.answer_titles.iter().map(String::as_str)).chain(["error"]);
        in_memory(output, |lines| lines.write_record(titles.map(|title| inert(title).into_owned())));
    }

    fn write(&self, scores: &Scores, output: &mut Vec<u8>) {
        in_memory(output, |lines| self.write_lines(scores, lines));
    }

    fn end(&self, _: &mut Vec<u8>) {}
}

fn in_memory(output: &mut Vec<u8>, write: impl FnOnce(&mut Lines) -> csv::Result<()>) {
    let mut lines = csv::Writer::from_writer(output);
    write(&mut lines).and_then(|()| Ok(lines.flush()?)).expect("lines of one width can be written to memory");
}

impl<'a> CsvWriter<'a> {
    pub fn new(scorer: &'a Scorer<'a>, id_column: Option<&'a str>) -> Self {
        let is_amount = scorer.model.tariff().is_some();
        let mut titles = if is_amount {
            ["value", "interval_low", "interval_high"].map(str::to_owned).into()
        } else {
            vec!["label".to_owned()]
        };
        titles.extend(scorer.model.classes.iter().map(|class| format!("probability_{class}")));
        titles.extend((!is_amount).then(|| "score".to_owned()));
        titles.push("training_rows".to_owned());
        titles.extend(scorer.gives_reasons().then(|| "reasons".to_owned()));
        titles.push("warnings".to_owned());
        Self { scorer, id_column, answer_titles: titles }
    }

    fn write_lines(&self, scores: &Scores, lines: &mut Lines) -> csv::Result<()> {
        let mut buffer = Vec::new();
        for row in scores.rows() {
            if let Some(id) = row.id {
                lines.write_field(inert(&id_as_text(id)).as_bytes())?;
            }
            match row.answer {
                Ok(answer) => {
                    self.write_answer(&answer, lines, &mut buffer)?;
                    lines.write_record([""])?;
                }
                Err(refusal) => {
                    let blanks = std::iter::repeat_n("", self.answer_titles.len());
                    lines.write_record(blanks.chain([&*inert(&refusal.detail)]))?;
                }
            }
        }
        Ok(())
    }

    fn write_answer(&self, answer: &Answer, lines: &mut Lines, buffer: &mut Vec<u8>) -> csv::Result<()> {
        let model = self.scorer.model;
        match answer.verdict.predicted {
            Predicted::Class(class) => {
                lines.write_field(inert(&model.classes[class]).as_bytes())?;
                for probability in answer.probabilities {
                    buffer.clear();
                    append(buffer, "", probability);
                    lines.write_field(&buffer)?;
                }
                lines.write_field(answer.verdict.score.map(format).unwrap_or_default())?;
            }
            Predicted::Amount(Estimate { value, interval: [low, high] }) => {
                [value, low, high].into_iter().try_for_each(|amount| lines.write_field(format(amount)))?;
            }
        }
        lines.write_field(answer.verdict.support.to_string())?;
        if self.scorer.gives_reasons() {
            lines.write_field(inert(&Reason::all(model, answer).iter().join("; ")).as_bytes())?;
        }
        lines.write_field(inert(&answer.warnings.iter().map(|warning| &warning.message).join(" ")).as_bytes())
    }
}

/// A string without its quotes, null as nothing, and any other value as its JSON.
pub fn id_as_text(id: &RawValue) -> String {
    serde_json::from_str::<Option<String>>(id.get()).map_or_else(|_| id.get().to_owned(), Option::unwrap_or_default)
}

/// Text that a spreadsheet will not run as a formula. A plain number such as -1 is left as it is.
fn inert(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠']);
    if is_formula && !text.parse::<f64>().is_ok_and(f64::is_finite) { format!("'{text}").into() } else { text.into() }
}
