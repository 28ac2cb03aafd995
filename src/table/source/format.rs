//! A file's format, by its content alone.

use std::io::Cursor;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::diagnostics::{ErrorCode, Refusal, quoted};

pub const GZIP: &[u8] = b"\x1F\x8B";
pub const ARROW_FILE: &[u8] = b"ARROW1\0";
const ARROW_STREAM: &[u8] = b"\xFF\xFF\xFF\xFF";
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
const PARQUET: &[u8] = b"PAR1";
const ZIP: &[u8] = b"PK\x03\x04";

const UNSUPPORTED: [(&[u8], &str); 19] = [
    (b"$FL2@(#)", "an SPSS file"),
    (b"$FL3@(#)", "an SPSS file"),
    (b"<stata_dta>", "a Stata file"),
    (b"\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60", "a SAS file"),
    (b"HEADER RECORD*******LIB", "a SAS transport file"),
    (b"RDX2\n", "an R data file"),
    (b"RDX3\n", "an R data file"),
    (b"X\n\0\0\0", "an R data file"),
    (b"FEA1\0", "a Feather file of version 1"),
    (b"Obj\x01", "an Avro file"),
    (b"%PDF-", "a PDF file"),
    (b"\x89PNG\r\n", "a picture"),
    (b"\xFF\xD8\xFF", "a picture"),
    (b"GIF87a", "a picture"),
    (b"GIF89a", "a picture"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd"),
    (b"\xFD7zXZ\0", "compressed with xz"),
    (b"BZh91AY", "compressed with bzip2"),
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = FileFormat)]
pub enum Format {
    Csv,
    Json,
    Parquet,
    Xlsx,
    Arrow,
    Xls,
    Ods,
}

impl Format {
    /// `None` for text.
    pub fn detect_binary(bytes: &[u8]) -> Result<Option<Self>, Refusal> {
        if let Some((_, what)) = UNSUPPORTED.iter().find(|(magic, _)| bytes.starts_with(magic)) {
            return Err(unsupported(what));
        }
        // A first column may well be called PAR1.
        let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        Ok(match bytes {
            // Stata before version 13 has no magic string, only the release, the byte order, and two fixed bytes.
            [102..=115, 1 | 2, 1, 0, ..] => return Err(unsupported("a Stata file")),
            _ if bytes.starts_with(ZIP) => Some(Self::detect_archive(bytes)?),
            _ if bytes.starts_with(COMPOUND_FILE) => Some(Self::Xls),
            _ if bytes.starts_with(ARROW_FILE) || bytes.starts_with(ARROW_STREAM) => Some(Self::Arrow),
            _ if bytes.starts_with(PARQUET) && bytes.get(PARQUET.len()).is_some_and(is_binary) => Some(Self::Parquet),
            _ => None,
        })
    }

    fn detect_archive(bytes: &[u8]) -> Result<Self, Refusal> {
        let archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged("xlsx or ods", &error))?;
        let has = |name: &str| archive.index_for_name(name).is_some();
        match () {
            () if has("xl/workbook.bin") => Err(unsupported("an xlsb workbook")),
            () if has("word/document.xml") => Err(unsupported("a Word document")),
            () if has("[Content_Types].xml") => Ok(Self::Xlsx),
            () if has("content.xml") => Ok(Self::Ods),
            () => Err(unsupported("a zip archive, but no workbook")),
        }
    }

    pub fn is_workbook(self) -> bool {
        matches!(self, Self::Xlsx | Self::Xls | Self::Ods)
    }

    pub(super) fn damaged(self, cause: &dyn std::fmt::Display) -> Refusal {
        let name = format!("{self:?}");
        damaged(&if self.is_workbook() { name.to_lowercase() } else { name }, cause)
    }
}

/// Whether the file is uncompressed text, whose reading time is proportional to its size.
pub fn is_plain_text(bytes: &[u8]) -> bool {
    ![GZIP, ZIP, PARQUET, ARROW_FILE, ARROW_STREAM, COMPOUND_FILE].iter().any(|magic| bytes.starts_with(magic))
}

pub fn damaged(format: &str, cause: &dyn std::fmt::Display) -> Refusal {
    let detail = format!("The {format} file cannot be read: {}. Save it again.", quoted(&cause.to_string()));
    Refusal::new(ErrorCode::DamagedFile, detail)
}

pub fn unsupported(what: &str) -> Refusal {
    let detail = format!(
        "The file is {what}. Save the table as CSV, JSON, Parquet, Arrow, xlsx, xls or ods, \
         and compress it with gzip if at all."
    );
    Refusal::new(ErrorCode::UnsupportedFormat, detail)
}
