//! One table means the same in every format.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_array::{TimestampMillisecondArray, TimestampSecondArray};
use fastrand::Rng;
use itertools::Itertools;
use jiff::Timestamp;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::{Map, Value, json};

use crate::support::Server;
use crate::support::tables::to_csv;

const SECONDS_PER_DAY: i64 = 86_400;

/// A cell is `None` where it is missing.
enum Cells {
    Decimals(Vec<Option<f64>>),
    Whole(Vec<Option<i64>>),
    Words(Vec<Option<&'static str>>),
    Truths(Vec<Option<bool>>),
    Days(Vec<Option<i32>>),
    Seconds(Vec<Option<i64>>),
}

struct Table {
    rows: usize,
    columns: Vec<(String, Cells)>,
}

fn drawn<T>(rng: &mut Rng, rows: usize, mut draw: impl FnMut(&mut Rng) -> T) -> Vec<Option<T>> {
    let missing_share = rng.choice([0.0, 0.1, 0.5]).unwrap();
    (0..rows).map(|row| (row < 3 || rng.f64() >= missing_share).then(|| draw(rng))).collect()
}

impl Cells {
    fn random(rng: &mut Rng, rows: usize) -> Self {
        let reach = rng.choice([2, 40, 3000, 10_000_000]).unwrap();
        match rng.u8(..7) {
            0 | 1 => {
                let exponent = rng.i32(-9..3);
                let draw = |rng: &mut Rng| format!("{}e{exponent}", rng.i64(-reach..reach)).parse().unwrap();
                Self::Decimals(drawn(rng, rows, draw))
            }
            2 => Self::Whole(drawn(rng, rows, |rng| rng.i64(-reach..reach))),
            3 => {
                let words: [&[&str]; 3] = [
                    &["red", "dark blue", "a, b", "say \"hi\"", "größe", "東京", "=1+1"],
                    &["007", "042", "0815"],
                    &["A1", "B22", "17", "C/3"],
                ];
                let words = rng.choice(words).unwrap();
                Self::Words(drawn(rng, rows, |rng| *rng.choice(words).unwrap()))
            }
            4 => Self::Truths(drawn(rng, rows, Rng::bool)),
            5 => Self::Days(drawn(rng, rows, |rng| rng.i32(-20_000..30_000))),
            _ => Self::Seconds(drawn(rng, rows, |rng| rng.i64(0..2_000_000_000))),
        }
    }

    fn moment(&self, row: usize) -> Option<i64> {
        match self {
            Self::Days(days) => days[row].map(|day| i64::from(day) * SECONDS_PER_DAY),
            Self::Seconds(seconds) => seconds[row],
            _ => None,
        }
    }

    fn json(&self, row: usize) -> Value {
        let moment = || self.moment(row).map(|second| Timestamp::from_second(second).unwrap().to_string());
        match self {
            Self::Decimals(cells) => json!(cells[row]),
            Self::Whole(cells) => json!(cells[row]),
            Self::Words(cells) => json!(cells[row]),
            Self::Truths(cells) => json!(cells[row]),
            Self::Days(_) => json!(moment().map(|moment| moment[..10].to_owned())),
            Self::Seconds(_) => json!(moment()),
        }
    }

    fn array(&self, rng: &mut Rng) -> ArrayRef {
        match self {
            Self::Decimals(cells) => Arc::new(Float64Array::from(cells.clone())),
            Self::Whole(cells) => Arc::new(Int64Array::from(cells.clone())),
            Self::Words(cells) => Arc::new(StringArray::from(cells.clone())),
            Self::Truths(cells) => Arc::new(BooleanArray::from(cells.clone())),
            Self::Days(cells) => Arc::new(Date32Array::from(cells.clone())),
            Self::Seconds(cells) if rng.bool() => Arc::new(TimestampSecondArray::from(cells.clone())),
            Self::Seconds(cells) => Arc::new(
                cells.iter().map(|cell| cell.map(|second| second * 1000)).collect::<TimestampMillisecondArray>(),
            ),
        }
    }
}

impl Table {
    /// The label follows the first column's cells, with some noise.
    fn random(rng: &mut Rng) -> Self {
        // Past 256 distinct cells, a column is held in another way.
        let rows = rng.choice([30, 120, 700]).unwrap();
        let mut columns =
            (0..rng.usize(2..7)).map(|place| (format!("x{place}"), Cells::random(rng, rows))).collect_vec();
        let texts = (0..rows).map(|row| columns[0].1.json(row).to_string()).collect_vec();
        let is_high = |row: usize| if row < 2 { row == 0 } else { (texts[row] > texts[2]) != (rng.u8(..8) == 0) };
        let labels = (0..rows).map(is_high).map(|is_high| Some(if is_high { "high" } else { "low" })).collect();
        columns.push(("y".to_owned(), Cells::Words(labels)));
        Self { rows, columns }
    }

    fn json(&self) -> Vec<Value> {
        let row = |row| self.columns.iter().map(|(name, cells)| (name.clone(), cells.json(row))).collect::<Map<_, _>>();
        (0..self.rows).map(row).map(Value::Object).collect()
    }

    fn batch(&self, rng: &mut Rng) -> RecordBatch {
        RecordBatch::try_from_iter(self.columns.iter().map(|(name, cells)| (name, cells.array(rng)))).unwrap()
    }

    fn parquet(&self, rng: &mut Rng) -> Vec<u8> {
        let batch = self.batch(rng);
        let mut writer = parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
        for half in [batch.slice(0, self.rows / 2), batch.slice(self.rows / 2, self.rows / 2)] {
            writer.write(&half).unwrap();
            writer.flush().unwrap();
        }
        writer.into_inner().unwrap()
    }

    fn arrow(&self, rng: &mut Rng) -> Vec<u8> {
        let batch = self.batch(rng);
        let mut writer = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        writer.write(&batch).unwrap();
        writer.into_inner().unwrap()
    }

    fn xlsx(&self) -> Vec<u8> {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet();
        let as_time = Format::new().set_num_format("dd/mm/yy hh:mm");
        for (column, (name, cells)) in (0..).zip(&self.columns) {
            sheet.write(0, column, name).unwrap();
            for (row, line) in (0..self.rows).zip(1..) {
                match (cells.moment(row), cells.json(row)) {
                    (Some(second), _) => {
                        sheet.write_with_format(line, column, ExcelDateTime::from_timestamp(second).unwrap(), &as_time)
                    }
                    (_, Value::String(text)) => sheet.write_string(line, column, text),
                    (_, Value::Bool(truth)) => sheet.write(line, column, truth),
                    (_, number) => sheet.write(line, column, number.as_f64()),
                }
                .unwrap();
            }
        }
        workbook.save_to_buffer().unwrap()
    }
}

#[test]
fn a_random_table_has_the_same_columns_rules_and_predictions_in_every_format() {
    let server = Server::start();
    let request = json!({"algorithm": "additive"});
    for seed in 0..25 {
        let rng = &mut Rng::with_seed(seed);
        let table = Table::random(rng);
        let rows = table.json();
        let first = server.upload(to_csv(&rows));
        let trained = server.train_on(&first, request.clone());
        let predictions = json!(trained.predict(&rows));
        for (format, file) in [
            ("csv", to_csv(&rows).into_bytes()),
            ("json", json!(rows).to_string().into_bytes()),
            ("parquet", table.parquet(rng)),
            ("arrow", table.arrow(rng)),
            ("xlsx", table.xlsx()),
        ] {
            let dataset = server.upload(&file);
            assert_eq!(dataset["dialect"]["format"], format);
            assert_eq!(dataset["columns"], first["columns"], "{format}, seed {seed}");
            assert_eq!(server.rows(&dataset), server.rows(&first), "{format}, seed {seed}");
            assert_eq!(server.train_on(&dataset, request.clone()).rules(), trained.rules(), "{format}, seed {seed}");
            assert_eq!(trained.predict_file("", &file).json()["predictions"], predictions, "{format}, seed {seed}");
        }
    }
}
