//! Predict's reply as CSV, with one line for each row.

use itertools::Itertools;
use serde_json::value::RawValue;

use super::writer::{Writer, append};
use crate::decimal::format;
use crate::model::{Answer, Estimate, Predicted, Scorer, Scores, Target};
use crate::render::reasons::Reason;
use crate::render::spreadsheet::{Lines, inert, write_csv};

pub struct CsvWriter<'a> {
    scorer: &'a Scorer<'a>,
    /// The name of the column of ids, if the rows have any.
    id_column: Option<&'a str>,
    /// The titles between the id and the error.
    answer_titles: Vec<String>,
}

impl Writer for CsvWriter<'_> {
    fn begin(&self, output: &mut Vec<u8>) {
        let titles = self.id_column.into_iter().chain(self.answer_titles.iter().map(String::as_str)).chain(["error"]);
        write_csv(output, |lines| lines.write_record(titles.map(|title| inert(title).into_owned())));
    }

    fn write(&self, scores: &Scores, output: &mut Vec<u8>) {
        write_csv(output, |lines| self.write_lines(scores, lines));
    }

    fn end(&self, _: &mut Vec<u8>) {}
}

impl<'a> CsvWriter<'a> {
    pub fn new(scorer: &'a Scorer<'a>, id_column: Option<&'a str>) -> Self {
        let mut titles: Vec<String> = match &scorer.model.target {
            Target::Binary { classes, .. } | Target::Multiclass { classes } => {
                let probabilities = classes.iter().map(|class| format!("probability_{class}"));
                ["label".to_owned()].into_iter().chain(probabilities).chain(["score".to_owned()]).collect()
            }
            Target::Amount => ["value", "interval_low", "interval_high"].map(str::to_owned).into(),
        };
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
                lines.write_field(inert(&model.classes()[class]).as_bytes())?;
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
