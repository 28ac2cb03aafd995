//! An inference request's tensors, as rows.

use itertools::Itertools;
use serde::Deserialize;
use utoipa::ToSchema;

use super::tensor::{InputTensor, TensorParameters, at_most};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::Definition;
use crate::table::{BatchReader, BatchSink, Limits, ReadSummary, RowSource};

/// Clients add fields of their own, so unknown ones are passed over here.
#[derive(Deserialize, ToSchema)]
pub struct InferenceRequest<'a> {
    pub id: Option<String>,
    #[serde(borrow, deserialize_with = "at_most::<_, _, 100_000>")]
    inputs: Vec<InputTensor<'a>>,
    /// `label`, `probabilities`, or by default both.
    #[serde(default, deserialize_with = "at_most::<_, _, 1000>")]
    #[schema(value_type = Option<Vec<RequestedOutput>>)]
    pub outputs: Vec<RequestedOutput>,
    pub parameters: Option<TensorParameters>,
}

#[derive(Deserialize, ToSchema)]
pub struct RequestedOutput {
    pub name: String,
    pub parameters: Option<TensorParameters>,
}

pub struct TensorRows<'a> {
    reader: BatchReader<'a>,
    /// The input tensors in the order of the reader's fields, each with its bytes if it came in binary.
    columns: Vec<(&'a InputTensor<'a>, Option<&'a [u8]>)>,
    rows: usize,
}

impl<'a> InferenceRequest<'a> {
    pub fn rows(
        &'a self,
        model: &'a Definition,
        mut tensors: &'a [u8],
        limits: Limits,
    ) -> Result<TensorRows<'a>, Refusal> {
        let mut inputs = Vec::new();
        for input in &self.inputs {
            input.datatype()?;
            let size = input.parameters.and_then(|parameters| parameters.binary_data_size);
            let bytes =
                |size| tensors.split_off(..size).ok_or_else(|| input.fault("its bytes run past the end of the body"));
            inputs.push((input, size.map(bytes).transpose()?));
        }
        if !tensors.is_empty() {
            return Err(Refusal::new(ErrorCode::MalformedRequest, "The body goes on past the last input's bytes."));
        }
        let reader = model.reader();
        let mut used =
            reader.find(self.inputs.iter().map(|input| input.name.trim()), &|| "The list of inputs".to_owned())?;
        // A constant model uses no input, and still owes an answer for each row.
        used.extend((used.is_empty() && !self.inputs.is_empty()).then_some(0));
        let columns = used.into_iter().map(|index| inputs[index]).collect_vec();
        let rows = columns.first().and_then(|(first, _)| first.shape.first().copied()).unwrap_or(0);
        limits.check_rows(rows)?;
        match columns.iter().find(|(input, _)| input.shape != [rows] && input.shape != [rows, 1]) {
            Some((input, _)) => {
                Err(input.fault(&format!("its shape must be [{rows}] or [{rows}, 1], with one value for each row")))
            }
            None => Ok(TensorRows { reader, columns, rows }),
        }
    }
}

impl RowSource for TensorRows<'_> {
    fn reader(&self) -> &BatchReader<'_> {
        &self.reader
    }

    fn cache_budget(&self) -> usize {
        self.columns.iter().filter_map(|(_, binary)| *binary).map(<[u8]>::len).sum::<usize>() / 4 * 5
    }

    fn read_sequential(&self, sink: &mut BatchSink) -> Result<ReadSummary, Refusal> {
        let miscounted = |input: &InputTensor, values: usize| {
            input.fault(&format!("it has {values} values, and its shape says {}", self.rows))
        };
        let mut columns: Vec<_> = self
            .columns
            .iter()
            .map(|(input, binary)| input.cells(*binary).map(|cells| (input, cells)))
            .try_collect()?;
        let mut cells = Vec::with_capacity(columns.len());
        for row in 0..self.rows {
            for (input, column) in &mut columns {
                cells.push(column.next().ok_or_else(|| miscounted(input, row))?.ok_or_else(|| input.broken())?);
            }
            self.reader.push_row(&mut sink.batch, cells.drain(..), &|| format!("Row {}", row + 1))?;
            sink.end_row()?;
        }
        for (input, mut column) in columns {
            match column.try_fold(self.rows, |values, cell| cell.map(|_| values + 1)) {
                None => return Err(input.broken()),
                Some(values) if values > self.rows => return Err(miscounted(input, values)),
                Some(_) => {}
            }
        }
        Ok(ReadSummary::default())
    }
}
