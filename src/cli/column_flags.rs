//! The flags that say what a table's columns are, which training and screening share.

use clap::Args;
use serde_json::Value;

#[derive(Args)]
pub struct ColumnFlags {
    /// The column to predict.
    #[arg(long)]
    pub target: String,
    /// regression if the target is an amount, survival if it says whether an event was seen, or rate if it is a count.
    #[arg(long)]
    task: Option<String>,
    /// For survival: how long each row was followed.
    #[arg(long)]
    duration_column: Option<String>,
    /// For rate: how long each row was at risk.
    #[arg(long)]
    exposure_column: Option<String>,
    /// With --end-column: two dates, between which lies the duration or the exposure, in days.
    #[arg(long)]
    start_column: Option<String>,
    /// The later of the two dates.
    #[arg(long)]
    end_column: Option<String>,
    /// Codes that are no amounts, as JSON: [-7,-8], or by column, {"months":[-7]}.
    #[arg(long, value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    special_values: Option<Value>,
    /// Categories' levels in their order, as JSON: {"stage":["I","II","III"]}.
    #[arg(long, value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    ordered: Option<Value>,
    /// For additive: your own ranges, as JSON: {"age":[30,50],"home":[["rents"],["owns","mortgage"]]}.
    #[arg(long, value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    bins: Option<Value>,
    /// The only columns to learn from.
    #[arg(long, value_delimiter = ',')]
    features: Option<Vec<String>>,
    /// Columns not to learn from.
    #[arg(long, value_delimiter = ',')]
    exclude: Option<Vec<String>>,
    /// The class that points count toward, or for survival the label of the event.
    #[arg(long)]
    positive_class: Option<String>,
    /// A number column that weights the rows.
    #[arg(long)]
    weight_column: Option<String>,
    /// sampling, or counts if each row stands for so many equal ones. Whole weights need it.
    #[arg(long)]
    weight_kind: Option<String>,
}

impl ColumnFlags {
    /// The request's fields beside the target. Those without a flag are null.
    pub fn fields(&self) -> [(&'static str, Value); 13] {
        [
            ("task", self.task.clone().into()),
            ("duration_column", self.duration_column.clone().into()),
            ("exposure_column", self.exposure_column.clone().into()),
            ("start_column", self.start_column.clone().into()),
            ("end_column", self.end_column.clone().into()),
            ("special_values", self.special_values.clone().into()),
            ("ordered", self.ordered.clone().into()),
            ("bins", self.bins.clone().into()),
            ("features", self.features.clone().into()),
            ("exclude", self.exclude.clone().into()),
            ("positive_class", self.positive_class.clone().into()),
            ("weight_column", self.weight_column.clone().into()),
            ("weight_kind", self.weight_kind.clone().into()),
        ]
    }
}
