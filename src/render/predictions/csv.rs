//! Predict's reply as CSV, with one line for each row.

use csv::ByteRecord;
use itertools::Itertools;
use serde_json::json;
use serde_json::value::RawValue;

use super::writer::{AnswerCache, Writer, append};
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
            Target::Rate { .. } => ["value", "score"].map(str::to_owned).into(),
            target @ Target::Survival(_) => {
                let risks = target.probability_names().into_iter().map(|horizon| format!("risk_{horizon}"));
                risks.chain(scorer.cutoff().map(|_| "flagged".to_owned())).chain(["score".to_owned()]).collect()
            }
        };
        titles.extend(scorer.model.grades.first().map(|_| "grade".to_owned()));
        titles.push("training_rows".to_owned());
        titles.extend(scorer.gives_reasons().then(|| "reasons".to_owned()));
        titles.push("warnings".to_owned());
        Self { scorer, id_column, answer_titles: titles }
    }

    fn write_lines(&self, scores: &Scores, lines: &mut Lines) -> csv::Result<()> {
        let mut cache = AnswerCache::<ByteRecord>::default();
        let mut line = ByteRecord::new();
        let mut digits = Vec::new();
        for row in scores.rows() {
            line.clear();
            line.extend(row.id.map(|id| inert(&id_as_text(id)).into_owned()));
            match row.answer {
                Ok(answer) => {
                    line.extend(cache.get_or_make(&answer, || self.leading_cells(&answer)));
                    self.push_particular_cells(&answer, &mut line, &mut digits);
                    line.push_field(b"");
                }
                Err(refusal) => {
                    line.extend(std::iter::repeat_n("", self.answer_titles.len()));
                    line.push_field(inert(&refusal.detail).as_bytes());
                }
            }
            lines.write_byte_record(&line)?;
        }
        Ok(())
    }

    /// Those before the score, which many rows have in common.
    fn leading_cells(&self, answer: &Answer) -> ByteRecord {
        match answer.verdict.predicted {
            Predicted::Class(class) => {
                let label = inert(&self.scorer.model.classes()[class]).into_owned();
                [label].into_iter().chain(answer.probabilities.iter().map(|own| json!(own).to_string())).collect()
            }
            Predicted::Amount(Estimate { value, interval: [low, high] }) => {
                [value, low, high].into_iter().map(format).collect()
            }
            Predicted::Rate(rate) => [format(rate)].into_iter().collect(),
            Predicted::Survival { is_flagged } => {
                answer.probabilities.iter().copied().map(format).chain(is_flagged.map(|own| own.to_string())).collect()
            }
        }
    }

    /// `digits` is a buffer, which spares each number an allocation.
    fn push_particular_cells(&self, answer: &Answer, line: &mut ByteRecord, digits: &mut Vec<u8>) {
        let mut push_whole = |line: &mut ByteRecord, whole: i64| {
            digits.clear();
            append(digits, "", &whole);
            line.push_field(digits);
        };
        match (answer.verdict.predicted, answer.verdict.score) {
            (Predicted::Amount(_), _) => {}
            (_, Some(whole)) if f64::from(whole as i32) == whole => push_whole(line, whole as i64),
            (_, score) => line.push_field(score.map(format).unwrap_or_default().as_bytes()),
        }
        line.extend(self.scorer.model.grade(answer.verdict, answer.probabilities).map(|name| inert(name).into_owned()));
        push_whole(line, answer.verdict.support as i64);
        if self.scorer.gives_reasons() {
            line.push_field(inert(&Reason::all(self.scorer.model, answer).iter().join("; ")).as_bytes());
        }
        line.push_field(inert(&answer.warnings.iter().map(|warning| &warning.message).join(" ")).as_bytes());
    }
}

/// A string without its quotes, null as nothing, and any other value as its JSON.
pub fn id_as_text(id: &RawValue) -> String {
    serde_json::from_str::<Option<String>>(id.get()).map_or_else(|_| id.get().to_owned(), Option::unwrap_or_default)
}
