use fastrand::Rng;
use itertools::Itertools;
use proptest::prelude::*;

use super::sheet::SheetRows;
use super::{BatchReader, BatchSink, CheckedRows, ReadSummary, RowSource};
use crate::diagnostics::Refusal;
use crate::table::sheet::Sheet;
use crate::table::source::Decoded;
use crate::table::{ColumnType, Field, Layout, Limits};
use crate::testing::seeded;

fn fields() -> [Field; 2] {
    let levels = ["a", "b"].map(str::to_owned).into();
    [
        Field { name: "x".into(), ..Field::default() },
        Field { name: "kind".into(), kind: ColumnType::Category, levels, ..Field::default() },
    ]
}

fn reader<'a>(fields: &'a [Field], rng: &mut Rng) -> BatchReader<'a> {
    BatchReader { id_column: rng.bool().then_some("id"), keep_going: rng.bool(), ..BatchReader::plain(fields.iter()) }
}

/// All that a caller sees of the rows, when up to `max_bytes` of batches may be kept.
fn seen(source: &dyn RowSource, limits: Limits, max_bytes: usize) -> Result<String, Refusal> {
    let checked = CheckedRows::check_keeping(source, limits, max_bytes)?;
    let mut rows = Vec::new();
    checked.for_each(|batches| {
        for (batch, row) in batches.iter().flat_map(|batch| (0..batch.rows).map(move |row| (batch, row))) {
            assert_eq!(batch.first_row + row, rows.len());
            rows.push(format!(
                "{:?}",
                (batch.row(row), batch.ids.get(row), batch.unseen.get(&(row, 1)), batch.failure(row))
            ));
        }
        Ok(())
    })?;
    assert_eq!(checked.rows, rows.len());
    Ok(format!("{rows:?} {:?}", checked.ending.warnings))
}

/// Wraps a source to disable its parallel read.
struct InOrder<'a>(&'a dyn RowSource);

impl RowSource for InOrder<'_> {
    fn reader(&self) -> &BatchReader<'_> {
        self.0.reader()
    }

    fn cache_budget(&self) -> usize {
        0
    }

    fn read_sequential(&self, sink: &mut BatchSink) -> Result<ReadSummary, Refusal> {
        self.0.read_sequential(sink)
    }
}

/// Usually one of the first `sound` choices, which are valid, and rarely any of them.
fn pick<'a>(rng: &mut Rng, choices: &[&'a str], sound: usize) -> &'a str {
    let among = if rng.u8(..12) == 0 { choices.len() } else { sound };
    choices[rng.usize(..among)]
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_file_read_in_parts_is_the_file_read_whole(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let fields = fields();
        let reader = reader(&fields, &mut rng);
        let lines = [
            "1.5;a;7", "2;b;8", ";new;9", "1.234;a;é", ";;", "", "x;kind;id", "3;\"two\n4;a;lines\";1", "2,5;a;1",
            "word;a;1", "1;a", "Total;;", "4;\"open;1",
        ];
        let line_end = rng.choice(["\n", "\r\n", "\r"]).unwrap();
        let file = format!("x;kind;id{line_end}{}", (0..rng.usize(..30)).map(|_| pick(&mut rng, &lines, 7)).join(line_end));
        let layout = Layout { limits: Limits { rows: rng.usize(10..100), ..Limits::DEFAULT }, ..Layout::default() };
        let text = Decoded { text: file.as_str().into(), encoding: "UTF-8", warnings: Vec::new() };
        let sheet = Sheet::from_text(text, &layout, &["x", "kind"]).unwrap();
        let mut rows = SheetRows::new(reader, sheet, rng.bool()).unwrap();
        rows.chunk_bytes = rng.usize(5..60);
        let whole = seen(&InOrder(&rows), layout.limits, usize::MAX);
        for max_bytes in [0, usize::MAX] {
            prop_assert_eq!(&seen(&rows, layout.limits, max_bytes), &whole, "{:?}", file);
        }
    }
}
