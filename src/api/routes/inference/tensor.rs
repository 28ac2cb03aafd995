//! One input tensor, as cells.

use std::fmt::Formatter;
use std::marker::PhantomData;

use half::{bf16, f16};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::decimal::round_to_digits;
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::table::{Cell, elements};

#[derive(Deserialize, ToSchema)]
pub struct InputTensor<'a> {
    pub name: String,
    #[serde(deserialize_with = "at_most::<_, _, 32>")]
    pub shape: Vec<usize>,
    /// BOOL, BYTES, FP16, BF16, FP32, FP64, or INT or UINT with 8, 16, 32 or 64.
    datatype: String,
    #[serde(borrow)]
    #[schema(value_type = Option<Vec<serde_json::Value>>)]
    data: Option<&'a RawValue>,
    pub parameters: Option<TensorParameters>,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, ToSchema)]
pub struct TensorParameters {
    /// On a tensor: the number of its bytes, which follow the JSON.
    pub binary_data_size: Option<usize>,
    /// On a requested output: whether to send it in binary.
    #[serde(skip_serializing)]
    pub binary_data: Option<bool>,
    /// On the request: whether to send all outputs in binary.
    #[serde(skip_serializing)]
    pub binary_data_output: Option<bool>,
}

#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Datatype {
    Bool,
    Bytes,
    Fp16,
    Bf16,
    Fp32,
    Fp64,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
}

/// An item is `None` where the bytes hold no whole value.
pub type Cells<'a> = Box<dyn Iterator<Item = Option<Cell<'a>>> + 'a>;

impl<'a> InputTensor<'a> {
    pub fn fault(&self, what: &str) -> Refusal {
        Refusal::new(ErrorCode::InvalidParameter, format!("Input {}: {what}.", quoted(&self.name)))
    }

    pub fn broken(&self) -> Refusal {
        self.fault(&format!("its bytes are not whole {} values", self.datatype))
    }

    pub fn datatype(&self) -> Result<Datatype, Refusal> {
        let unknown =
            |_| self.fault(&format!("the datatype {} is not supported; use FP64 or BYTES", quoted(&self.datatype)));
        self.datatype.parse().map_err(unknown)
    }

    pub fn cells(&self, binary: Option<&'a [u8]>) -> Result<Cells<'a>, Refusal> {
        let datatype = self.datatype()?;
        match (binary, self.data) {
            (Some(bytes), _) => Ok(binary_cells(datatype, bytes)),
            (None, Some(array)) if array.get().starts_with('[') => {
                Ok(Box::new(elements(array).map(move |value| Some(json_cell(datatype, value)))))
            }
            (None, Some(_)) => Err(self.fault("its data must be an array")),
            (None, None) => Err(self.fault("it has neither data nor a binary_data_size")),
        }
    }
}

fn json_cell(datatype: Datatype, value: &RawValue) -> Cell<'_> {
    let nested =
        value.get().starts_with('[').then(|| serde_json::from_str::<[&RawValue; 1]>(value.get()).ok()).flatten();
    // A client widens the float 0.1 to 0.10000000149, which would fall on the wrong side of `<= 0.1`.
    let widened = |text: &str, narrow: fn(f64) -> f64| {
        text.parse().ok().filter(|&value| narrow(value) == value).map(|value| shortest(value, narrow))
    };
    match (Cell::from_json(nested.map_or(value, |[only]| only)), datatype) {
        (Cell::Literal(text), Datatype::Fp32) => text.parse::<f32>().map_or(Cell::Unreadable, literal),
        (Cell::Literal(text), Datatype::Fp16) => widened(&text, as_fp16).unwrap_or(Cell::Literal(text)),
        (Cell::Literal(text), Datatype::Bf16) => widened(&text, as_bf16).unwrap_or(Cell::Literal(text)),
        (cell, _) => cell,
    }
}

fn binary_cells(datatype: Datatype, mut bytes: &[u8]) -> Cells<'_> {
    fn numbers<'c, const SIZE: usize>(bytes: &'c [u8], read: fn([u8; SIZE]) -> Cell<'c>) -> Cells<'c> {
        Box::new(bytes.chunks(SIZE).map(move |value| value.try_into().ok().map(read)))
    }
    match datatype {
        Datatype::Fp64 => numbers(bytes, |bytes| double(f64::from_le_bytes(bytes))),
        Datatype::Fp32 => numbers(bytes, |bytes| literal(f32::from_le_bytes(bytes))),
        Datatype::Fp16 => numbers(bytes, |bytes| shortest(f16::from_le_bytes(bytes).into(), as_fp16)),
        Datatype::Bf16 => numbers(bytes, |bytes| shortest(bf16::from_le_bytes(bytes).into(), as_bf16)),
        Datatype::Int64 => numbers(bytes, |bytes| literal(i64::from_le_bytes(bytes))),
        Datatype::Int32 => numbers(bytes, |bytes| double(i32::from_le_bytes(bytes).into())),
        Datatype::Int16 => numbers(bytes, |bytes| double(i16::from_le_bytes(bytes).into())),
        Datatype::Int8 => numbers(bytes, |bytes| double(i8::from_le_bytes(bytes).into())),
        Datatype::Uint64 => numbers(bytes, |bytes| literal(u64::from_le_bytes(bytes))),
        Datatype::Uint32 => numbers(bytes, |bytes| double(u32::from_le_bytes(bytes).into())),
        Datatype::Uint16 => numbers(bytes, |bytes| double(u16::from_le_bytes(bytes).into())),
        Datatype::Uint8 => numbers(bytes, |bytes| double(u8::from_le_bytes(bytes).into())),
        Datatype::Bool => numbers(bytes, |[byte]| literal(byte != 0)),
        Datatype::Bytes => Box::new(std::iter::from_fn(move || {
            (!bytes.is_empty()).then(|| {
                let length = u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?);
                Some(Cell::Text(std::str::from_utf8(bytes.split_off(..length as usize)?).ok()?.into()))
            })
        })),
    }
}

fn as_fp16(value: f64) -> f64 {
    f16::from_f64(value).into()
}

fn as_bf16(value: f64) -> f64 {
    bf16::from_f64(value).into()
}

/// The shortest decimal that `narrow` takes to this value. A whole number stands for itself.
fn shortest<'c>(value: f64, narrow: fn(f64) -> f64) -> Cell<'c> {
    if !value.is_finite() || value.fract() == 0.0 {
        return double(value);
    }
    let mut rounded = (1..=5).map(|digits| round_to_digits(value, digits));
    double(rounded.find(|&short| narrow(short) == value).unwrap_or(value))
}

fn double<'c>(value: f64) -> Cell<'c> {
    if value.is_nan() { Cell::Null } else { Cell::Double(value) }
}

fn literal<'c>(value: impl ToString) -> Cell<'c> {
    Some(value.to_string()).filter(|text| text != "NaN").map_or(Cell::Null, |text| Cell::Literal(text.into()))
}

/// A list of a bounded length, since its items take more memory than their text.
pub fn at_most<'j, D: Deserializer<'j>, T: Deserialize<'j>, const MOST: usize>(json: D) -> Result<Vec<T>, D::Error> {
    struct Bounded<T>(usize, PhantomData<T>);

    impl<'j, T: Deserialize<'j>> Visitor<'j> for Bounded<T> {
        type Value = Vec<T>;

        fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
            formatter.write_str("an array")
        }

        fn visit_unit<E: Error>(self) -> Result<Vec<T>, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'j>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
            let mut list = Vec::new();
            while let Some(item) = items.next_element()? {
                if list.len() == self.0 {
                    return Err(Error::custom(format_args!("it has more than {} items", self.0)));
                }
                list.push(item);
            }
            Ok(list)
        }
    }
    json.deserialize_any(Bounded(MOST, PhantomData))
}
