//! Everything that can be worth a warning.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Something that did not stop the work, but that the user should know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    pub code: WarningCode,
    /// For people.
    pub message: String,
}

impl Warning {
    pub fn new(code: WarningCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// What a warning is about, for programs. A code keeps its meaning, and a later release may add more.
// Warnings are stored with datasets, jobs and models, so a released code is never renamed or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WarningCode {
    // The layout of a file
    GuessedEncoding,
    OtherSheets,
    HiddenRows,
    HiddenColumns,
    NoHeader,
    NumbersAsNames,
    TwoHeaderRows,
    RowNumbers,
    DuplicateNames,

    // Lines of a file that were left out
    TitleRows,
    UnitRows,
    RepeatedHeader,
    TotalsRow,
    EmptyRows,
    SkippedRows,

    // The cells of a column
    EmptyColumn,
    UnreadableColumn,
    BinaryCells,
    CodesAsText,
    NumbersAsText,
    MixedColumn,
    SimilarLevels,
    MergedLevels,
    NaBesideBlanks,
    UsualMissingReplaced,
    OptionOverruled,
    MixedDecimalMarks,
    AssumedDecimalMark,
    PercentAsFraction,
    DetectionLimit,
    ShortYears,
    MonthsAsDays,
    DurationAsCount,

    // A job's request
    UnusedColumns,
    UnusedParams,
    UnusedLabels,
    NotInherited,
    RowsWithoutTarget,
    RowsWithoutWeight,
    MergedLabels,
    TargetLooksLikeAmount,
    TargetLooksLikeRate,
    LooksCensored,
    ImbalancedClasses,
    FewCases,
    UndeclaredSpecialValues,

    // Training
    StepTimeLimit,
    TimingDecided,
    ShortOfProcessor,
    DualIgnoresConstraints,
    RareValuesUnproven,
    LineDropped,
    ReversedEffect,
    EffectChangesOverTime,
    PossibleLeak,
    ConstantModel,
    ClassNeverPredicted,

    // Figures on unseen rows
    NoBetterThanMajority,
    NoBetterThanMean,
    NoBetterThanChance,
    DecisionMissed,
    OperatingPointDiffers,
    EvaluationRushed,
    EvaluationIncomplete,
    HorizonNotTested,
    OverlappingRows,
    OverlapUnknown,
    RowsChoseRanges,
    OtherPositiveClass,
    RefusedRows,
    Miscalibrated,
    UnstableCard,

    // A row that is unlike the training rows
    UnexpectedMissing,
    UnseenCategory,
    UnseenSpecialValue,
    OutOfRange,

    // An imported or adjusted model, or an alias's new one
    AdjustedModel,
    EditedModel,
    UnverifiedModel,
    OtherColumns,
    OtherClasses,
    OtherScale,
    OtherDecisions,

    // Drift
    NoReference,
    FewRows,
    NotCounted,

    // Only in jobs and models that version 0.2.0 stored
    RepeatsParted,
    UnweightedFigures,
    WeightsIgnored,
}
