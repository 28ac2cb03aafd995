//! Every reason for which something can fail.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Why something failed, for programs. A code keeps its meaning, and a later release may add more.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, strum::Display, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    // Requests
    /// The body or a header cannot be parsed.
    MalformedRequest,
    /// The API key is absent or unknown.
    Unauthorized,
    /// The API key may not do this.
    Forbidden,
    /// A page of another site called a server without keys.
    ForeignOrigin,
    /// A server without keys was called by a name that it does not know.
    ForeignHost,
    /// There is no such route, or nothing with that id.
    NotFound,
    /// The route does not take that method.
    MethodNotAllowed,
    /// The body came too slowly.
    RequestTimeout,
    /// Something else still needs what was to be deleted.
    InUse,
    /// The alias has no model to go back to.
    NoEarlierModel,
    /// The alias does not point where If-Match or If-None-Match expects.
    PreconditionFailed,
    /// The body or the file is past the limit on bytes.
    BodyTooLarge,
    /// The body has a compression or a charset that is not read.
    UnsupportedEncoding,
    /// A field or a query parameter does not exist.
    UnknownField,
    /// A field or a query parameter has a value that it cannot have.
    InvalidParameter,
    /// The key was used before with another request.
    IdempotencyKeyReused,
    /// The body names a dataset that does not exist.
    UnknownDataset,
    /// The body names a model that does not exist.
    UnknownModel,

    // Tables
    /// The file is of a kind that is not read.
    UnsupportedFormat,
    /// The file is of a known kind, but broken.
    DamagedFile,
    /// The bytes are not text in the encoding.
    BadEncoding,
    /// A quote does not close.
    MalformedCsv,
    /// The file is not valid JSON, or is no table.
    MalformedJson,
    /// A line has too few or too many cells.
    RaggedLine,
    /// The file has no rows.
    EmptyTable,
    /// The table is past the limit on rows.
    TooManyRows,
    /// The table is past the limit on columns.
    TooManyColumns,
    /// A cell is past the limit on bytes.
    CellTooLong,
    /// A column that is needed occurs twice.
    DuplicateColumn,
    /// A column that the model uses is not there.
    AbsentColumn,
    /// A row is no object, or a cell is no single value.
    InvalidRow,
    /// A cell of a number column is no number.
    NotANumber,
    /// A cell of a date column is no date.
    NotADate,
    /// A number can be read in two ways.
    AmbiguousNumber,
    /// A date can be read in two ways.
    AmbiguousDate,
    /// The model refuses the unknown, and a cell is a blank, a level or a code on which it has no evidence.
    UnknownValue,

    // Training
    /// The request names a column that the table lacks.
    UnknownColumn,
    /// The request or a row names a class that the target lacks.
    UnknownClass,
    /// The target has fewer than two classes.
    OneClass,
    /// The target has more classes than the algorithm takes.
    TooManyClasses,
    /// No column can be learned from.
    NoUsableColumn,
    /// The job may need more memory than is allowed.
    JobTooLarge,
    /// CBC could not be started, or died.
    SolverFailed,
    /// The server went down too often while the job ran.
    Interrupted,

    // Models
    /// The model cannot be read, or contradicts itself.
    InvalidModel,
    /// The model is of a format that only a later release reads.
    UnsupportedFormatVersion,
    /// The model is too large to be written in that form.
    ExportTooLarge,

    // The server
    /// Too many jobs are waiting.
    QueueFull,
    /// Too many large requests are under way.
    TooManyRequests,
    /// The server is stopping, or its database does not answer.
    NotReady,
    /// The data folder refuses writes.
    DiskFull,
    /// A fault in hyperplain.
    InternalError,
}

impl ErrorCode {
    /// The code as the HTTP API spells it, such as `not_a_number`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
